// SPDX-License-Identifier: GPL-2.0-only
/* The PE file: joining, committing, sleeping and waking. */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "buffer.h"
#include "ioctl.h"
#include "job.h"
#include "netlink.h"
#include "queue.h"
#include "settings.h"

static int commit_ioctl(struct aclshmem_call *call)
{
	const struct aclshmem_ioc_commit *args = &call->args.commit;
	struct aclshmem_pe *pe = call->file->private_data;
	struct aclshmem_job *job = pe->job;
	u64 heap_start;

	if (args->reserved)
		return -EOPNOTSUPP;
	if (args->heap >= job->nr_heaps)
		return -ENXIO;
	if (!aclshmem_range_fits(args->offset, args->length, job->heap_size))
		return -ERANGE;

	heap_start = pe->number * job->heaps.stride + args->heap * job->heap_size;
	return aclshmem_heaps_commit(&job->heaps, heap_start + args->offset, args->length);
}

static int sleep_ioctl(struct aclshmem_call *call)
{
	struct aclshmem_ioc_sleep *args = &call->args.sleep;
	struct aclshmem_pe *pe = call->file->private_data;
	struct aclshmem_seat *seat = &pe->job->seats[pe->number];
	ktime_t timeout = aclshmem_time_left(aclshmem_deadline(args->deadline_ns));

	if (timeout && wait_event_interruptible_hrtimeout(
			       seat->sleepers, atomic64_read(&seat->wake_count) != args->seen,
			       timeout) == -ERESTARTSYS)
		return -ERESTARTSYS;

	/* Pairs with aclshmem_seat_wake(): whoever sees the count sees the waker's stores. */
	args->seen = atomic64_read_acquire(&seat->wake_count);
	return aclshmem_reply(call);
}

static int wake_ioctl(struct aclshmem_call *call)
{
	const struct aclshmem_ioc_wake *args = &call->args.wake;
	struct aclshmem_pe *pe = call->file->private_data;

	if (args->reserved)
		return -EOPNOTSUPP;
	if (args->pe >= pe->job->nr_pes)
		return -ENXIO;
	aclshmem_seat_wake(aclshmem_job_seat(pe->job, args->pe));
	return 0;
}

static long pe_ioctl(struct file *file, unsigned int number, unsigned long argument)
{
	static const struct aclshmem_command commands[] = {
		ACLSHMEM_COMMAND(WAKE, wake, reserved, 0, wake_ioctl),
		ACLSHMEM_COMMAND(SLEEP, sleep, deadline_ns, 0, sleep_ioctl),
		ACLSHMEM_COMMAND(COMMIT, commit, length, 0, commit_ioctl),
		ACLSHMEM_COMMAND(BUFFER_REGISTER, buffer_register, reserved,
				 ACLSHMEM_BUFFER_READ_ONLY, aclshmem_buffer_register_ioctl),
		ACLSHMEM_COMMAND(BUFFER_UNREGISTER, buffer_unregister, reserved, 0,
				 aclshmem_buffer_unregister_ioctl),
		ACLSHMEM_COMMAND(QUEUE_CREATE, queue_create, cq_offset, 0,
				 aclshmem_queue_create_ioctl),
		ACLSHMEM_COMMAND(INFO, info, pin_limit, 0, aclshmem_info_ioctl),
		{}
	};

	return aclshmem_ioctl(commands, file, number, argument);
}

static void pe_show_fdinfo(struct seq_file *out, struct file *file)
{
	struct aclshmem_pe *pe = file->private_data;
	u64 buffer_bytes;

	seq_printf(out, "job:\t%u\n", pe->job->object.id);
	seq_printf(out, "pe:\t%u\n", pe->number);
	seq_printf(out, "pinned_bytes:\t%llu\n", aclshmem_pe_pinned_bytes(pe));
	seq_printf(out, "buffers:\t%u\n", aclshmem_buffers_count(pe, &buffer_bytes));
	seq_printf(out, "buffer_bytes:\t%llu\n", buffer_bytes);
	aclshmem_object_show(&pe->object, out);
}

static void pe_free(struct aclshmem_pe *pe)
{
	aclshmem_buffers_destroy(pe);
	atomic_set(&pe->job->seats[pe->number].taken, 0);
	put_pid(pe->creator.pid);
	fput(pe->job_file);
	kfree(pe);
}

static int pe_release(struct inode *inode, struct file *file)
{
	struct aclshmem_pe *pe = file->private_data;

	aclshmem_object_remove(&pe->object);
	aclshmem_notify_object(ACLSHMEM_CMD_PE_EXIT, &pe->object);
	pe_free(pe);
	return 0;
}

static const struct file_operations pe_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = pe_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.show_fdinfo = pe_show_fdinfo,
	.release = pe_release,
};

int aclshmem_join_ioctl(struct aclshmem_call *call)
{
	const struct aclshmem_ioc_join *args = &call->args.join;
	struct aclshmem_job *job = call->file->private_data;
	struct aclshmem_pe *pe;
	int result;

	if (args->reserved)
		return -EOPNOTSUPP;
	if (args->pe >= job->nr_pes)
		return -ENXIO;

	pe = kzalloc(sizeof(*pe), GFP_KERNEL_ACCOUNT);
	if (!pe)
		return -ENOMEM;
	pe->number = array_index_nospec(args->pe, job->nr_pes);
	if (atomic_xchg(&job->seats[pe->number].taken, 1)) {
		kfree(pe);
		return -EBUSY;
	}
	pe->job = job;
	pe->job_file = get_file(call->file);
	xa_init_flags(&pe->buffers, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	aclshmem_creator_init(&pe->creator);

	result = aclshmem_object_add(&pe->object, ACLSHMEM_KIND_PE, &job->object);
	if (result)
		goto free;
	result = anon_inode_getfd("[aclshmem-pe]", &pe_fops, pe, O_RDWR | O_CLOEXEC);
	if (result >= 0)
		return result;

	aclshmem_object_remove(&pe->object);
free:
	pe_free(pe);
	return result;
}
