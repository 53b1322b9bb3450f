// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs a queue: issues its requests in order, and posts their completions in order. Whoever holds
 * run_lock does so, be it the task at the doorbell or a worker, and only for a bounded slice.
 *
 * Nobody waits for the lock to run the queue: its holder may be a task that is not being scheduled,
 * and there are few workers. Nothing is forgotten because the holder kicks the worker if it leaves
 * work that could go on, or if someone found the lock taken.
 */
#include <linux/sched/signal.h>
#include <linux/sizes.h>

#include "engine.h"
#include "ioctl.h"
#include "trace.h"

/* Slices are measured in bytes copied. This much is quicker to do than to hand to a worker. */
#define BRIEF_SLICE SZ_64K
#define FULL_SLICE SZ_1M
/* What it costs to look at a request, in the same unit. */
#define REQUEST_COST 128

static enum aclshmem_engine_type engine_of(struct aclshmem_request *request)
{
	if (atomic64_read(&request->bytes[ACLSHMEM_ENGINE_TYPE_DMA]) ||
	    (request->used_dma && request->error))
		return ACLSHMEM_ENGINE_TYPE_DMA;
	return request->started ? ACLSHMEM_ENGINE_TYPE_CPU : ACLSHMEM_ENGINE_TYPE_NONE;
}

static void complete_request(struct aclshmem_queue *queue, struct aclshmem_request *request)
{
	struct aclshmem_cqe *cqe = &queue->cqes[request - queue->requests];
	enum aclshmem_engine_type engine = engine_of(request);
	struct aclshmem_object *object = &queue->object;

	WRITE_ONCE(cqe->user_data, request->sqe.user_data);
	WRITE_ONCE(cqe->result, request->error);
	WRITE_ONCE(cqe->engine, engine);
	trace_aclshmem_complete(request, engine);

	aclshmem_count(object, ACLSHMEM_COMPLETED, 1);
	aclshmem_count(object, ACLSHMEM_ERRORS, !!request->error);
	aclshmem_count(object, ACLSHMEM_CPU_BYTES,
		       atomic64_read(&request->bytes[ACLSHMEM_ENGINE_TYPE_CPU]));
	aclshmem_count(object, ACLSHMEM_DMA_BYTES,
		       atomic64_read(&request->bytes[ACLSHMEM_ENGINE_TYPE_DMA]));
	aclshmem_request_release(request);
}

/* Posts completions, up to the first request that is still in progress. */
static void retire(struct aclshmem_queue *queue)
{
	struct aclshmem_seat *written = NULL;
	u32 index;

	for (index = queue->completed; index != queue->issued; index++) {
		struct aclshmem_request *request = aclshmem_queue_request(queue, index);

		/* Pairs with aclshmem_transfer_end(): the data and the error are in place. */
		if (atomic_read_acquire(&request->transfers))
			break;
		/* One wake-up serves a run of writes to the same PE. */
		if (request->started && request->dst.seat && request->dst.seat != written) {
			if (written)
				aclshmem_seat_wake(written);
			written = request->dst.seat;
		}
		complete_request(queue, request);
	}
	if (index == queue->completed)
		return;
	if (written)
		aclshmem_seat_wake(written);

	/*
	 * User space may reuse a slot as soon as it sees cq_tail, so submit() must know first.
	 * Pairs with the acquire there.
	 */
	smp_store_release(&queue->completed, index);
	/* Pairs with user space's acquire. */
	smp_store_release(&queue->ring->cq_tail, index);
	/* Pairs with the acquire in reached(), which must imply both stores above. */
	smp_store_release(&queue->posted, index);
	if (wq_has_sleeper(&queue->waiters))
		wake_up_all(&queue->waiters);
}

static int issue(struct aclshmem_queue *queue, struct aclshmem_request *request, long *budget)
{
	int error = READ_ONCE(request->error);

	if (!error && aclshmem_request_is_ordered(request)) {
		retire(queue);
		if (queue->completed != queue->issued)
			return ACLSHMEM_BLOCKED;
	}
	/* After the wait above, this sees the failure of any earlier request. */
	if (READ_ONCE(queue->failed))
		return -ECANCELED;
	if (error)
		return error;

	request->started = true;
	return aclshmem_request_issue(request, budget);
}

/* Returns true if the budget ran out while there was more to do. */
static bool run(struct aclshmem_queue *queue, long budget)
{
	/* Pairs with the release in submit_one(). */
	u32 submitted = smp_load_acquire(&queue->submitted);
	int progress = ACLSHMEM_ISSUED;

	lockdep_assert_held(&queue->run_lock);
	aclshmem_unhold(queue);

	while (queue->issued != submitted) {
		struct aclshmem_request *request = aclshmem_queue_request(queue, queue->issued);

		progress = budget > 0 ? issue(queue, request, &budget) : ACLSHMEM_MORE;
		if (progress < 0)
			aclshmem_request_fail(request, progress);
		else if (progress != ACLSHMEM_ISSUED)
			break;
		budget -= REQUEST_COST;
		queue->issued++;
	}
	retire(queue);
	return progress == ACLSHMEM_MORE;
}

/* Runs a slice, unless someone else is doing so. Returns true if the caller must see to the rest. */
static bool try_to_run(struct aclshmem_queue *queue, long budget)
{
	bool more;

	/* Pairs with the barrier below: either this gets the lock or its holder sees the flag. */
	smp_store_mb(queue->rerun, true);
	if (!mutex_trylock(&queue->run_lock))
		return false;
	/* Pairs with the line above: the run sees whatever made others set the flag. */
	smp_store_mb(queue->rerun, false);
	more = !READ_ONCE(queue->closing) && run(queue, budget);
	mutex_unlock(&queue->run_lock);
	smp_mb(); /* pairs with the first barrier */
	return more || READ_ONCE(queue->rerun);
}

void aclshmem_queue_work(struct work_struct *work)
{
	struct aclshmem_queue *queue = container_of(work, struct aclshmem_queue, work);

	/* Going to the back of the line after each slice is fair to other queues. */
	if (try_to_run(queue, FULL_SLICE))
		aclshmem_queue_kick(queue);
	cond_resched();
}

/* Does small work now, and leaves the rest to the worker. */
void aclshmem_queue_run_briefly(struct aclshmem_queue *queue)
{
	if (try_to_run(queue, BRIEF_SLICE))
		aclshmem_queue_kick(queue);
}

static bool reached(struct aclshmem_queue *queue, u32 target)
{
	/* Pairs with the last release in retire(). */
	return (s32)(smp_load_acquire(&queue->posted) - target) >= 0;
}

/*
 * Waits until @target requests have completed. A task that would only sleep does the work itself,
 * which saves two context switches and charges the time to it.
 */
int aclshmem_queue_wait(struct aclshmem_queue *queue, u32 target, ktime_t deadline)
{
	ktime_t timeout;
	int error;

	while (try_to_run(queue, FULL_SLICE)) {
		if (reached(queue, target) || signal_pending(current) ||
		    !aclshmem_time_left(deadline)) {
			aclshmem_queue_kick(queue);
			break;
		}
		cond_resched();
	}
	if (reached(queue, target))
		return 0;

	timeout = aclshmem_time_left(deadline);
	error = wait_event_interruptible_hrtimeout(queue->waiters, reached(queue, target), timeout);
	return error == -ETIME ? -ETIMEDOUT : error;
}

/* Abandons all work. It waits for one slice at most, and never for a DMA channel. */
void aclshmem_queue_stop(struct aclshmem_queue *queue)
{
	u32 index;

	/* Before the lock, or the worker would keep taking it for new slices. */
	WRITE_ONCE(queue->closing, true);
	mutex_lock(&queue->run_lock);
	aclshmem_unhold(queue);
	mutex_unlock(&queue->run_lock);

	/* After this nothing but the worker itself can kick the queue. */
	if (queue->had_transfers)
		aclshmem_engines_disown(queue);
	cancel_work_sync(&queue->work);

	for (index = queue->completed; index != queue->submitted; index++)
		aclshmem_request_release(aclshmem_queue_request(queue, index));
}
