// SPDX-License-Identifier: GPL-2.0-only
/*
 * What registered buffers cost against the pin limits and RLIMIT_MEMLOCK. Pinning one page of a
 * large folio keeps all of it in memory, so the whole folio is charged: once per payer, however
 * many buffers share it.
 */
#include <linux/cred.h>
#include <linux/sched/signal.h>
#include <linux/sched/user.h>
#include <linux/slab.h>

#include "account.h"
#include "buffer.h"
#include "settings.h"

struct folio_charge {
	struct folio_charge *next; /* another payer's, for the same folio */
	struct folio *folio;
	struct aclshmem_payer payer;
	unsigned long users;
};

struct aclshmem_buffer_charge {
	struct aclshmem_payer payer;
	unsigned long nr_small_pages;
	unsigned int nr_folios;
	struct folio_charge *folios[];
};

static DEFINE_MUTEX(folios_lock);
static DEFINE_XARRAY(folios); /* by PFN */

static bool fits_memlock(long locked, unsigned long nr_pages)
{
	return locked + nr_pages <= rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT;
}

/* Refuses at once a buffer that is larger than a limit. A smaller one may be paid for already. */
int aclshmem_buffer_may_charge(const struct aclshmem_payer *payer, unsigned long nr_pages)
{
	u64 bytes = nr_pages << PAGE_SHIFT;

	if (payer->locked_by && !fits_memlock(0, nr_pages))
		return -ENOBUFS;
	if (bytes > aclshmem_setting(user_pin_limit) || bytes > aclshmem_setting(pin_limit))
		return -EDQUOT;
	return 0;
}

/* RLIMIT_MEMLOCK is counted per user, in the total that io_uring and iommufd also use. */
static int charge_pages(const struct aclshmem_payer *payer, unsigned long nr_pages)
{
	struct user_struct *user = payer->locked_by;
	long locked;
	int error;

	error = aclshmem_charge(payer->uid, ACLSHMEM_PINNED_BYTES, nr_pages << PAGE_SHIFT);
	if (error || !user)
		return error;

	locked = atomic_long_read(&user->locked_vm);
	while (fits_memlock(locked, nr_pages))
		if (atomic_long_try_cmpxchg(&user->locked_vm, &locked, locked + nr_pages))
			return 0;
	aclshmem_uncharge(payer->uid, ACLSHMEM_PINNED_BYTES, nr_pages << PAGE_SHIFT);
	return -ENOBUFS;
}

static void uncharge_pages(const struct aclshmem_payer *payer, unsigned long nr_pages)
{
	aclshmem_uncharge(payer->uid, ACLSHMEM_PINNED_BYTES, nr_pages << PAGE_SHIFT);
	if (payer->locked_by)
		atomic_long_sub(nr_pages, &payer->locked_by->locked_vm);
}

static struct folio_charge *get_folio_charge(const struct aclshmem_payer *payer,
					     struct folio *folio)
{
	struct folio_charge *first = xa_load(&folios, folio_pfn(folio)), *charge;
	int error;

	for (charge = first; charge; charge = charge->next) {
		if (uid_eq(charge->payer.uid, payer->uid) &&
		    charge->payer.locked_by == payer->locked_by) {
			charge->users++;
			return charge;
		}
	}

	/* Not accounted: a cgroup at its limit would keep everyone waiting for the lock. */
	charge = kmalloc(sizeof(*charge), GFP_KERNEL);
	if (!charge)
		return ERR_PTR(-ENOMEM);
	*charge = (struct folio_charge){ first, folio, *payer, 1 };
	error = charge_pages(payer, folio_nr_pages(folio));
	if (error)
		goto free;
	error = xa_err(xa_store(&folios, folio_pfn(folio), charge, GFP_KERNEL));
	if (!error)
		return charge;

	uncharge_pages(payer, folio_nr_pages(folio));
free:
	kfree(charge);
	return ERR_PTR(error);
}

static void put_folio_charge(struct folio_charge *charge)
{
	unsigned long pfn = folio_pfn(charge->folio);
	struct folio_charge *first = xa_load(&folios, pfn), **link = &first;

	if (--charge->users)
		return;
	while (*link != charge)
		link = &(*link)->next;
	*link = charge->next;
	/* The slot exists, so this needs no memory and cannot fail. */
	xa_store(&folios, pfn, first, GFP_NOWAIT);
	uncharge_pages(&charge->payer, folio_nr_pages(charge->folio));
	kfree(charge);
}

static bool starts_large_folio(struct page **pages, unsigned int i)
{
	struct folio *folio = page_folio(pages[i]);

	return folio_test_large(folio) && (!i || folio != page_folio(pages[i - 1]));
}

/* The pages are pinned, so their folios keep their sizes. */
struct aclshmem_buffer_charge *aclshmem_buffer_charge(const struct aclshmem_payer *payer,
						      struct page **pages, unsigned int nr_pages)
{
	unsigned int i, nr_folios = 0, nr_small_pages = 0;
	struct aclshmem_buffer_charge *charge;
	int error = 0;

	for (i = 0; i < nr_pages; i++) {
		nr_folios += starts_large_folio(pages, i);
		nr_small_pages += !folio_test_large(page_folio(pages[i]));
	}
	charge = kzalloc(struct_size(charge, folios, nr_folios), GFP_KERNEL_ACCOUNT);
	if (!charge)
		return ERR_PTR(-ENOMEM);
	charge->payer = *payer;
	if (payer->locked_by)
		get_uid(payer->locked_by);

	if (nr_small_pages)
		error = charge_pages(payer, nr_small_pages);
	if (!error)
		charge->nr_small_pages = nr_small_pages;

	mutex_lock(&folios_lock);
	for (i = 0; !error && i < nr_pages && charge->nr_folios < nr_folios; i++) {
		struct folio_charge *folio;

		if (!starts_large_folio(pages, i))
			continue;
		folio = get_folio_charge(payer, page_folio(pages[i]));
		error = PTR_ERR_OR_ZERO(folio);
		if (!error)
			charge->folios[charge->nr_folios++] = folio;
	}
	mutex_unlock(&folios_lock);

	if (!error)
		return charge;
	aclshmem_buffer_uncharge(charge);
	return ERR_PTR(error);
}

/* Call it while the pages are still pinned. */
void aclshmem_buffer_uncharge(struct aclshmem_buffer_charge *charge)
{
	unsigned int i;

	mutex_lock(&folios_lock);
	for (i = 0; i < charge->nr_folios; i++)
		put_folio_charge(charge->folios[i]);
	mutex_unlock(&folios_lock);
	uncharge_pages(&charge->payer, charge->nr_small_pages);
	free_uid(charge->payer.locked_by);
	kfree(charge);
}
