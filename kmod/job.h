/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ACLSHMEM_JOB_H
#define ACLSHMEM_JOB_H

#include <linux/nospec.h>
#include <linux/wait.h>

#include "heap.h"
#include "registry.h"

/*
 * Each object lives exactly as long as its file. A queue holds its PE's file, and a PE and each
 * mapping of the heaps hold the job's file, so files are released leaves first.
 *
 * Lock order:
 *   queue->submit_lock
 *     region->commit_lock (also inside mmap_lock)
 *   queue->run_lock
 *     the pool's supply_lock
 *       the lock of a channel's class device
 *         the pool's lock (inside which the one above is only tried)
 *           channel->lock
 *         the lock of the long-lived DMA mappings
 *   the lock of the folio charges
 *     the lock of the accounts, which is innermost among the mutexes
 * aclshmem_registry_lock nests with none of these.
 */

struct aclshmem_call;

/* What others can do to a PE, whether or not it has joined. */
struct aclshmem_seat {
	atomic64_t wake_count;
	wait_queue_head_t sleepers;
	atomic_t taken;
} ____cacheline_aligned_in_smp;

struct aclshmem_job {
	struct aclshmem_object object;
	struct aclshmem_creator creator;
	kuid_t uid;
	u32 nr_pes;
	u32 nr_heaps;
	u64 heap_size;
	struct aclshmem_seat *seats;
	struct aclshmem_heaps heaps;
};

struct aclshmem_pe {
	struct aclshmem_object object;
	struct aclshmem_creator creator;
	struct aclshmem_job *job;
	struct file *job_file;
	u32 number;

	struct xarray buffers; /* its lock covers the three fields below */
	u32 next_buffer_id;
	u32 nr_buffers;
	u64 buffer_bytes;
};

/* @pe comes from user space and has been checked. */
static inline struct aclshmem_seat *aclshmem_job_seat(struct aclshmem_job *job, u32 pe)
{
	return &job->seats[array_index_nospec(pe, job->nr_pes)];
}

static inline void aclshmem_seat_wake(struct aclshmem_seat *seat)
{
	/*
	 * A full barrier: the caller's stores come before the count, and the count before the
	 * look at the list. Pairs with the barrier in prepare_to_wait() and in hold_queue().
	 */
	atomic64_inc_return(&seat->wake_count);
	if (waitqueue_active(&seat->sleepers)) /* ordered by the line above */
		wake_up_all(&seat->sleepers);
}

static inline u64 aclshmem_pe_pinned_bytes(const struct aclshmem_pe *pe)
{
	return READ_ONCE(pe->job->heaps.regions[pe->number].pinned_bytes);
}

int aclshmem_job_create_ioctl(struct aclshmem_call *call);
int aclshmem_join_ioctl(struct aclshmem_call *call);

#endif
