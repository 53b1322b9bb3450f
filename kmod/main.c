// SPDX-License-Identifier: GPL-2.0-only
/* /dev/aclshmem, and the module's start and end. docs/driver.md is the manual. */
#include <linux/cred.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "account.h"
#include "dma.h"
#include "ioctl.h"
#include "netlink.h"
#include "settings.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

struct workqueue_struct *aclshmem_workqueue;
/* Apart from the queues' workers, so that no amount of copying delays a channel or its review. */
struct workqueue_struct *aclshmem_dma_workqueue;

static long device_ioctl(struct file *file, unsigned int number, unsigned long argument)
{
	static const struct aclshmem_command commands[] = {
		ACLSHMEM_COMMAND(JOB_CREATE, job_create, heap_size, 0, aclshmem_job_create_ioctl),
		ACLSHMEM_COMMAND(INFO, info, pin_limit, 0, aclshmem_info_ioctl),
		{}
	};

	return aclshmem_ioctl(commands, file, number, argument);
}

/* What ACLSHMEM_CMD_STATUS_GET would tell whoever opened the file. */
static void device_show_fdinfo(struct seq_file *out, struct file *file)
{
	bool sees_all = file_ns_capable(file, &init_user_ns, CAP_NET_ADMIN);
	struct aclshmem_usage usage = aclshmem_usage(sees_all ? INVALID_UID : file->f_cred->uid);

	seq_printf(out, "pinned_bytes:\t%llu\n", usage.of[ACLSHMEM_PINNED_BYTES]);
	seq_printf(out, "jobs:\t%llu\n", usage.of[ACLSHMEM_JOBS]);
	seq_printf(out, "queues:\t%llu\n", usage.of[ACLSHMEM_QUEUES]);
	seq_printf(out, "buffers:\t%llu\n", usage.of[ACLSHMEM_BUFFERS]);
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.show_fdinfo = device_show_fdinfo,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &device_fops,
	.mode = 0660,
};

static int __init aclshmem_init(void)
{
	int error = -ENOMEM;

	aclshmem_settings_init();
	aclshmem_hold_init();

	/*
	 * No cgroup pays for these workers, so however many queues are busy there is at most one
	 * per CPU. WQ_SYSFS lets an administrator confine them further.
	 */
	aclshmem_workqueue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND | WQ_SYSFS,
					     min_t(int, num_online_cpus(), WQ_MAX_ACTIVE));
	if (!aclshmem_workqueue)
		return error;
	aclshmem_dma_workqueue = alloc_workqueue(KBUILD_MODNAME "-dma", WQ_UNBOUND, 0);
	if (!aclshmem_dma_workqueue)
		goto destroy_workqueue;
	error = aclshmem_heap_mount();
	if (error)
		goto destroy_dma_workqueue;
	error = aclshmem_netlink_init();
	if (error)
		goto unmount;
	error = misc_register(&device);
	if (error)
		goto exit_netlink;
	return 0;

exit_netlink:
	aclshmem_netlink_exit();
unmount:
	aclshmem_heap_unmount();
destroy_dma_workqueue:
	destroy_workqueue(aclshmem_dma_workqueue);
destroy_workqueue:
	destroy_workqueue(aclshmem_workqueue);
	return error;
}
module_init(aclshmem_init);

static void __exit aclshmem_exit(void)
{
	misc_deregister(&device);
	aclshmem_pool_exit();
	aclshmem_hold_exit();
	aclshmem_netlink_exit();
	aclshmem_heap_unmount();
	destroy_workqueue(aclshmem_dma_workqueue);
	destroy_workqueue(aclshmem_workqueue);
}
module_exit(aclshmem_exit);

MODULE_DESCRIPTION("Pinned symmetric heaps and DMA copy queues for ACLSHMEM");
MODULE_LICENSE("GPL");
