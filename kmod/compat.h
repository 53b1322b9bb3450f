/* SPDX-License-Identifier: GPL-2.0-only */
/* All differences between kernels. Kbuild sets each HAVE_ name by searching the target's headers. */
#ifndef ACLSHMEM_COMPAT_H
#define ACLSHMEM_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/pagemap.h>
#include <net/genetlink.h>

#ifndef HAVE_VM_FLAGS_SET
static inline void vm_flags_set(struct vm_area_struct *vma, unsigned long flags)
{
	vma->vm_flags |= flags;
}
#endif

/*
 * Pins at least one page for reading, or fails. While linux/mm.h had gup_must_unshare(), such a pin
 * could take the zero page or a page of a privately mapped file, which the owner's next store
 * replaces. There the copy-on-write is forced first, wherever the mapping allows it.
 */
static inline int aclshmem_pin_for_reading(unsigned long address, int nr_pages, struct page **pages)
{
#ifdef HAVE_GUP_MUST_UNSHARE
	int pinned = pin_user_pages_fast(address, nr_pages, FOLL_LONGTERM | FOLL_WRITE, pages);

	if (pinned && pinned != -EFAULT)
		return pinned;
	/* FOLL_FORCE would also take a page that cannot be read. */
	if (fault_in_readable(u64_to_user_ptr((u64)address), 1))
		return -EFAULT;
	nr_pages = 1;
	pinned = pin_user_pages_fast(address, 1, FOLL_LONGTERM | FOLL_WRITE | FOLL_FORCE, pages);
	if (pinned && pinned != -EFAULT)
		return pinned;
#endif
	return pin_user_pages_fast(address, nr_pages, FOLL_LONGTERM, pages);
}

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef HAVE_GENL_INFO_DUMP
#define genl_info_dump genl_dumpit_info
#endif

#ifndef HAVE_GENL_MCAST_CAP_NET_ADMIN
#define GENL_MCAST_CAP_NET_ADMIN GENL_UNS_ADMIN_PERM
#endif

#endif
