// SPDX-License-Identifier: MIT
#include "core/queue.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/copy.h"
#include "base/log.h"
#include "core/wait.h"
#include "core/window.h"
#include "transport/ring.h"

/* A copy and its signal. */
#define MOST_PUSHES 2

struct queue {
	pthread_mutex_t lock; /* guards all of this, and the ring */
	struct ring *_Atomic ring;
	bool refused;
	bool needs_quiet; /* counted in aclshmemx_abi.quiet_has_work */
	uint64_t completed;
	int error;
};

struct progress {
	struct wait wait;
	struct queue *queue;
	uint64_t mark, completed;
	bool failed;
};

int queue_open(struct instance *instance)
{
	if (!instance->backend.ops->open_ring)
		return 0;
	instance->queue = calloc(1, sizeof(*instance->queue));
	if (!instance->queue)
		return error_report(ACLSHMEM_MALLOC_FAILED, "init: out of memory");
	pthread_mutex_init(&instance->queue->lock, NULL);
	return 0;
}

static void set_needs_quiet(struct queue *queue, bool needed)
{
	if (queue->needs_quiet != needed)
		window_add_quiet_work(needed ? 1 : -1);
	queue->needs_quiet = needed;
}

void queue_close(struct instance *instance)
{
	struct queue *queue = instance->queue;

	if (!queue)
		return;
	set_needs_quiet(queue, false);
	if (queue->ring)
		ring_close(queue->ring);
	free(queue);
}

static bool has_ring(struct instance *instance)
{
	struct queue *queue = instance->queue;
	int error = 0;

	if (!queue || queue->ring)
		return queue;
	pthread_mutex_lock(&queue->lock);
	if (!queue->ring && !queue->refused) {
		queue->ring = instance->backend.ops->open_ring(&instance->backend);
		queue->refused = !queue->ring;
		error = queue->refused ? errno : 0;
	}
	pthread_mutex_unlock(&queue->lock);
	if (error)
		log_message(
			LOG_WARN,
			"cannot create a copy queue (%s), so the CPU does its copies; see the module's user_max_queues and user_pin_limit",
			strerror(error));
	return queue->ring;
}

static bool in_one_pe(const struct backend *backend, const void *address, size_t bytes)
{
	size_t offset = (uintptr_t)address - (uintptr_t)backend->heaps;
	size_t stride = backend_stride(backend);

	return offset / stride < (size_t)backend->n_pes && bytes <= stride - offset % stride;
}

bool queue_reaches(struct instance *instance, const struct transfer *transfer)
{
	size_t dst_bytes = transfer_extent(transfer, transfer->dst_pitch);
	size_t src_bytes = transfer_extent(transfer, transfer->src_pitch);

	return instance->queue && transfer->rows <= UINT32_MAX &&
	       !ranges_overlap(transfer->dst, dst_bytes, transfer->src, src_bytes) &&
	       in_one_pe(&instance->backend, transfer->dst, dst_bytes) &&
	       in_one_pe(&instance->backend, transfer->src, src_bytes) && has_ring(instance);
}

/* Takes the lock, and brings the queue's state up to date. */
static void lock_and_reap(struct queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	queue->completed = ring_reap(queue->ring, &queue->error);
}

static void unlock(struct queue *queue)
{
	set_needs_quiet(queue, queue->error || queue->completed != ring_pushed(queue->ring));
	pthread_mutex_unlock(&queue->lock);
}

int queue_take_error(struct instance *instance, struct text *why)
{
	struct queue *queue = instance->queue;
	int error;

	if (!queue || !queue->ring)
		return 0;
	lock_and_reap(queue);
	error = queue->error;
	queue->error = 0;
	unlock(queue);
	if (!error)
		return 0;
	text_add(why, "a transfer in the copy queue failed (%s), and those after it were cancelled",
		 strerror(-error));
	return ACLSHMEM_SMEM_ERROR;
}

static COLD int raise_error(struct instance *instance, const char *call)
{
	struct text why = { 0 };
	int code = queue_take_error(instance, &why);

	return code ? error_raise(code, "%s: %s", call, why.chars) : 0;
}

bool queue_is_idle(struct instance *instance)
{
	struct queue *queue = instance->queue;
	bool idle;

	if (!queue || !queue->ring)
		return true;
	lock_and_reap(queue);
	idle = queue->completed == ring_pushed(queue->ring);
	unlock(queue);
	return idle;
}

static bool reached(struct wait *wait)
{
	struct progress *progress = container_of(wait, struct progress, wait);

	lock_and_reap(progress->queue);
	progress->completed = progress->queue->completed;
	progress->failed = progress->queue->error;
	unlock(progress->queue);
	return progress->completed >= progress->mark;
}

static void sleep_in_driver(struct wait *wait, uint64_t deadline)
{
	struct progress *progress = container_of(wait, struct progress, wait);
	int error = ring_sleep(progress->queue->ring, progress->mark, deadline);

	if (!error)
		return;
	pthread_mutex_lock(&progress->queue->lock);
	progress->queue->error = error;
	unlock(progress->queue);
}

static void describe_progress(struct wait *wait, struct text *text)
{
	struct progress *progress = container_of(wait, struct progress, wait);

	text_add(text, "waiting for %" PRIu64 " operations in the copy queue",
		 progress->mark - progress->completed);
}

static int wait_for_mark(struct instance *instance, const char *call, uint64_t mark)
{
	struct progress progress = {
		.wait = { .call = call,
			  .instance = instance,
			  .flags = WAIT_KNOWS_ITS_PES,
			  .ready = reached,
			  .describe = describe_progress,
			  .sleep = sleep_in_driver },
		.queue = instance->queue,
		.mark = mark,
	};

	return wait_until_ready(&progress.wait) ?:
		       progress.failed		? raise_error(instance, call) :
						  0;
}

/*
 * Returns 0 with the lock held. An earlier failure is raised first: the ring has been reset since,
 * and would let a new signal overtake the data that was lost.
 */
static int lock_with_room(struct instance *instance, const char *call)
{
	struct queue *queue = instance->queue;

	for (;;) {
		uint64_t mark;
		int error;

		lock_and_reap(queue);
		if (!queue->error && ring_room(queue->ring) >= MOST_PUSHES)
			return 0;
		mark = (queue->completed + ring_pushed(queue->ring)) / 2;
		unlock(queue);
		error = wait_for_mark(instance, call, mark);
		if (error)
			return error;
	}
}

static int start(struct queue *queue, const char *call)
{
	int error = ring_start(queue->ring);

	return error ? error_raise(ACLSHMEM_SMEM_ERROR, "%s: the copy queue's doorbell failed: %s",
				   call, strerror(-error)) :
		       0;
}

int queue_transfer(struct instance *instance, const struct transfer *transfer)
{
	const struct update *signal = &transfer->signal;
	int error = lock_with_room(instance, transfer->call);
	struct queue *queue = instance->queue;
	uint64_t mark;

	if (error)
		return error;
	ring_push_copy(queue->ring, transfer->dst, transfer->src, transfer->dst_pitch,
		       transfer->src_pitch, transfer->row_bytes, transfer->rows);
	if (signal->size)
		ring_push_signal(queue->ring, (void *)signal->word, signal->size, signal->value,
				 (signal->op & ~ACLSHMEMX_ABI_NO_RESULT) == ACLSHMEMX_ABI_ADD);
	mark = ring_pushed(queue->ring);
	unlock(queue);
	if (transfer->how & ACLSHMEMX_ABI_NBI)
		return start(queue, transfer->call);
	return wait_for_mark(instance, transfer->call, mark);
}

bool queue_prefetch(struct instance *instance, const char *call, const void *src, size_t bytes)
{
	if (!in_one_pe(&instance->backend, src, bytes) || !has_ring(instance))
		return false;
	if (!lock_with_room(instance, call)) {
		ring_push_prefetch(instance->queue->ring, src, bytes);
		unlock(instance->queue);
		start(instance->queue, call);
	}
	return true;
}

int queue_drain(struct instance *instance, const char *call)
{
	struct queue *queue = instance->queue;
	uint64_t mark;

	if (!queue || !queue->ring)
		return 0;
	pthread_mutex_lock(&queue->lock);
	mark = ring_pushed(queue->ring);
	pthread_mutex_unlock(&queue->lock);
	return wait_for_mark(instance, call, mark);
}
