// SPDX-License-Identifier: GPL-2.0-only
/*
 * The queue file: its rings, the doorbell and reset. run.c takes over after submission.
 *
 * Barriers on the shared ring:
 *   sq_tail  user space releases it after writing descriptors; submit() acquires it.
 *   cq_tail  retire() releases it after the data and the completions; user space acquires it.
 *   cq_head  user space releases it after reading completions; submit() acquires it before it
 *            accepts descriptors whose completions will reuse those slots.
 */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/log2.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "account.h"
#include "ioctl.h"
#include "queue.h"
#include "settings.h"
#include "trace.h"

static_assert(sizeof(struct aclshmem_ring) == 256);
static_assert(sizeof(struct aclshmem_sqe) == 96);
static_assert(sizeof(struct aclshmem_cqe) == 16);

/* Fails only if the caller is being killed; any other error is the descriptor's result. */
static int submit_one(struct aclshmem_queue *queue)
{
	struct aclshmem_request *request = aclshmem_queue_request(queue, queue->submitted);
	int error = -ECANCELED;

	*request = (struct aclshmem_request){ .queue = queue, .index = queue->submitted };
	memcpy(&request->sqe, &queue->sqes[request - queue->requests], sizeof(request->sqe));
	/* User space may be rewriting the slot: from here on, only the copy may be read. */
	barrier();

	if (!queue->refusing && !READ_ONCE(queue->failed))
		error = aclshmem_request_prepare(request);
	if (error == -EINTR)
		return error;
	if (error)
		queue->refusing = true;
	request->error = error;
	trace_aclshmem_submit(request);

	/* Pairs with the acquire in run(). */
	smp_store_release(&queue->submitted, queue->submitted + 1);
	return 0;
}

static int submit(struct aclshmem_queue *queue, const struct aclshmem_ioc_doorbell *args)
{
	u32 first = queue->submitted, tail, head, completed;
	int error = 0;

	/* See the top of the file. Read in this order, an honest cq_head is never too old. */
	tail = smp_load_acquire(&queue->ring->sq_tail);
	head = smp_load_acquire(&queue->ring->cq_head); /* likewise */
	/* Pairs with the release in retire(): the requests before it can be reused. */
	completed = smp_load_acquire(&queue->completed);

	if (tail - first > queue->entries - (first - completed) || tail - head > queue->entries)
		return -EOVERFLOW;
	if ((args->flags & ACLSHMEM_DOORBELL_WAIT) && (s32)(args->wait_for - tail) > 0)
		return -EINVAL;

	while (!error && queue->submitted != tail) {
		error = fatal_signal_pending(current) ? -EINTR : submit_one(queue);
		cond_resched();
	}
	WRITE_ONCE(queue->ring->sq_head, queue->submitted);
	aclshmem_count(&queue->object, ACLSHMEM_DOORBELLS, 1);
	aclshmem_count(&queue->object, ACLSHMEM_SUBMITTED, queue->submitted - first);
	return error;
}

static int doorbell_ioctl(struct aclshmem_call *call)
{
	const struct aclshmem_ioc_doorbell *args = &call->args.doorbell;
	struct aclshmem_queue *queue = call->file->private_data;
	bool wait = args->flags & ACLSHMEM_DOORBELL_WAIT;
	int error;

	if (args->reserved || (!wait && (args->wait_for || args->deadline_ns)))
		return -EOPNOTSUPP;

	if (mutex_lock_interruptible(&queue->submit_lock))
		return -ERESTARTSYS;
	error = submit(queue, args);
	mutex_unlock(&queue->submit_lock);

	if (!error && wait)
		return aclshmem_queue_wait(queue, args->wait_for,
					   aclshmem_deadline(args->deadline_ns));
	aclshmem_queue_run_briefly(queue);
	return error;
}

static int reset_ioctl(struct aclshmem_call *call)
{
	struct aclshmem_queue *queue = call->file->private_data;
	int error;

	if (mutex_lock_interruptible(&queue->submit_lock))
		return -ERESTARTSYS;
	WRITE_ONCE(queue->failed, true);
	/* This ends: transfers in flight complete, or their channel is retired. */
	error = aclshmem_queue_wait(queue, queue->submitted, KTIME_MAX);
	if (!error) {
		WRITE_ONCE(queue->failed, false);
		queue->refusing = false;
	}
	mutex_unlock(&queue->submit_lock);
	return error;
}

static long queue_ioctl(struct file *file, unsigned int number, unsigned long argument)
{
	static const struct aclshmem_command commands[] = {
		ACLSHMEM_COMMAND(DOORBELL, doorbell, deadline_ns, ACLSHMEM_DOORBELL_WAIT,
				 doorbell_ioctl),
		ACLSHMEM_COMMAND(QUEUE_RESET, queue_reset, flags, 0, reset_ioctl),
		{}
	};

	return aclshmem_ioctl(commands, file, number, argument);
}

static __poll_t queue_poll(struct file *file, poll_table *table)
{
	struct aclshmem_queue *queue = file->private_data;

	poll_wait(file, &queue->waiters, table);
	/* Pairs with wq_has_sleeper() in retire(). */
	smp_mb();
	/* Pairs with the release in retire(), so that the caller then finds cq_tail as new. */
	if (smp_load_acquire(&queue->ring->cq_tail) != READ_ONCE(queue->ring->cq_head))
		return EPOLLIN | EPOLLRDNORM;
	return 0;
}

/* remap_vmalloc_range() takes only vmalloc_user() memory, which no cgroup pays for. */
static vm_fault_t ring_fault(struct vm_fault *vmf)
{
	struct aclshmem_queue *queue = vmf->vma->vm_file->private_data;

	vmf->page = vmalloc_to_page((void *)queue->ring + (vmf->pgoff << PAGE_SHIFT));
	get_page(vmf->page);
	return 0;
}

static const struct vm_operations_struct ring_vm_ops = {
	.fault = ring_fault,
};

static int queue_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct aclshmem_queue *queue = file->private_data;

	return aclshmem_memory_map(vma, queue->map_size, &ring_vm_ops);
}

enum aclshmem_queue_state aclshmem_queue_state(struct aclshmem_queue *queue)
{
	if (READ_ONCE(queue->failed))
		return ACLSHMEM_QUEUE_FAILED;
	if (READ_ONCE(queue->hold->request))
		return ACLSHMEM_QUEUE_HELD;
	if (READ_ONCE(queue->completed) != READ_ONCE(queue->submitted))
		return ACLSHMEM_QUEUE_RUNNING;
	return ACLSHMEM_QUEUE_IDLE;
}

static void queue_show_fdinfo(struct seq_file *out, struct file *file)
{
	static const char *const states[] = {
		[ACLSHMEM_QUEUE_IDLE] = "idle",
		[ACLSHMEM_QUEUE_RUNNING] = "running",
		[ACLSHMEM_QUEUE_HELD] = "held",
		[ACLSHMEM_QUEUE_FAILED] = "failed",
	};
	struct aclshmem_queue *queue = file->private_data;

	seq_printf(out, "job:\t%u\n", queue->pe->job->object.id);
	seq_printf(out, "pe:\t%u\n", queue->pe->number);
	seq_printf(out, "queue:\t%u\n", queue->object.id);
	seq_printf(out, "entries:\t%u\n", queue->entries);
	seq_printf(out, "state:\t%s\n", states[aclshmem_queue_state(queue)]);
	aclshmem_object_show(&queue->object, out);
}

static size_t cq_offset(u32 entries)
{
	return sizeof(struct aclshmem_ring) + L1_CACHE_ALIGN(entries * sizeof(struct aclshmem_sqe));
}

static size_t map_size(u32 entries)
{
	return PAGE_ALIGN(cq_offset(entries) + entries * sizeof(struct aclshmem_cqe));
}

/* The shared rings and the private one all count as pinned. */
static size_t footprint(u32 entries)
{
	return map_size(entries) + PAGE_ALIGN(entries * sizeof(struct aclshmem_request));
}

static void queue_free(struct aclshmem_queue *queue)
{
	kfree(queue->hold);
	kvfree(queue->requests);
	vfree(queue->ring);
	fput(queue->pe_file);
	kfree(queue);
}

static struct aclshmem_queue *queue_alloc(struct file *pe_file, u32 entries)
{
	struct aclshmem_queue *queue = kzalloc(sizeof(*queue), GFP_KERNEL_ACCOUNT);

	if (!queue)
		return NULL;
	queue->pe = pe_file->private_data;
	queue->pe_file = get_file(pe_file);
	queue->entries = entries;
	queue->map_size = map_size(entries);
	mutex_init(&queue->submit_lock);
	mutex_init(&queue->run_lock);
	INIT_WORK(&queue->work, aclshmem_queue_work);
	init_waitqueue_head(&queue->waiters);

	queue->hold = kzalloc(sizeof(*queue->hold), GFP_KERNEL_ACCOUNT);
	/* submit_one() fills each request before anything reads it. */
	queue->requests = kvmalloc_array(entries, sizeof(*queue->requests), GFP_KERNEL_ACCOUNT);
	queue->ring = __vmalloc(queue->map_size, GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN);
	if (!queue->hold || !queue->requests || !queue->ring) {
		queue_free(queue);
		return NULL;
	}
	queue->sqes = (void *)(queue->ring + 1);
	queue->cqes = (void *)queue->ring + cq_offset(entries);
	return queue;
}

static int queue_release(struct inode *inode, struct file *file)
{
	struct aclshmem_queue *queue = file->private_data;

	aclshmem_queue_stop(queue);
	aclshmem_object_remove(&queue->object);
	aclshmem_uncharge_object(queue->pe->job->uid, ACLSHMEM_QUEUES, footprint(queue->entries));
	queue_free(queue);
	return 0;
}

static const struct file_operations queue_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = queue_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.poll = queue_poll,
	.mmap = queue_mmap,
	.show_fdinfo = queue_show_fdinfo,
	.release = queue_release,
};

int aclshmem_queue_create_ioctl(struct aclshmem_call *call)
{
	struct aclshmem_ioc_queue_create *args = &call->args.queue_create;
	struct aclshmem_pe *pe = call->file->private_data;
	struct aclshmem_queue *queue;
	int result;

	if (!is_power_of_2(args->entries))
		return -EINVAL;
	if (args->entries > aclshmem_setting(max_queue_entries))
		return -ENOSPC;

	result = aclshmem_charge_object(pe->job->uid, ACLSHMEM_QUEUES, footprint(args->entries));
	if (result)
		return result;
	queue = queue_alloc(call->file, args->entries);
	if (!queue) {
		result = -ENOMEM;
		goto uncharge;
	}
	result = aclshmem_object_add(&queue->object, ACLSHMEM_KIND_QUEUE, &pe->object);
	if (result)
		goto free;

	args->id = queue->object.id;
	args->map_size = queue->map_size;
	args->sq_offset = sizeof(struct aclshmem_ring);
	args->cq_offset = cq_offset(args->entries);
	result = aclshmem_reply(call);
	if (!result)
		result = anon_inode_getfd("[aclshmem-queue]", &queue_fops, queue,
					  O_RDWR | O_CLOEXEC);
	if (result >= 0)
		return result;

	aclshmem_object_remove(&queue->object);
free:
	queue_free(queue);
uncharge:
	aclshmem_uncharge_object(pe->job->uid, ACLSHMEM_QUEUES, footprint(args->entries));
	return result;
}
