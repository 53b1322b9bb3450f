// SPDX-License-Identifier: MIT
/* The wait scheduler. A lane's lock is never held while the program's callback runs. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/window.h"
#include "tile/batch.h"
#include "tile/signal.h"

#define DESCRIBED_TASKS 8

struct lane {
	APART pthread_mutex_t lock;
	aclshmemx_tile_batch_t *batch;
	uint64_t loads;
	int count;
	int drains;
	uint64_t pending[BATCH_GROUPS]; /* a bit for each task of the batch */
	aclshmemx_tile_timing_t *timings; /* NULL unless profiling */
};

struct aclshmemx_tile_sched_t {
	struct lane lanes[ACLSHMEMX_TILE_LANES];
	aclshmemx_tile_timing_t timings[][ACLSHMEMX_TILE_MAX_TASKS];
};

int aclshmemx_tile_sched_create(unsigned int flags, aclshmemx_tile_sched_t **result)
{
	aclshmemx_tile_sched_t *sched;
	size_t bytes =
		sizeof(*sched) + (flags ? ACLSHMEMX_TILE_LANES * sizeof(*sched->timings) : 0);

	if (!result)
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: sched is NULL", __func__);
	*result = NULL;
	if (flags & ~ACLSHMEMX_TILE_PROFILE)
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: flags %#x has unknown bits",
				    __func__, flags);
	sched = aligned_alloc(alignof(*sched), bytes);
	if (!sched)
		return error_report(ACLSHMEM_MALLOC_FAILED, "%s: out of memory", __func__);
	for (int i = 0; i < ACLSHMEMX_TILE_LANES; i++)
		sched->lanes[i] = (struct lane){ .lock = PTHREAD_MUTEX_INITIALIZER,
						 .timings = flags ? sched->timings[i] : NULL };
	*result = sched;
	return 0;
}

void aclshmemx_tile_sched_destroy(aclshmemx_tile_sched_t *sched)
{
	for (int i = 0; sched && i < ACLSHMEMX_TILE_LANES; i++)
		aclshmemx_tile_batch_destroy(sched->lanes[i].batch);
	free(sched);
}

static int lock_lane(aclshmemx_tile_sched_t *sched, int number, struct lane **lane,
		     const char *call)
{
	if (unlikely(!sched)) {
		error_report(ACLSHMEM_INVALID_PARAM, "%s: sched is NULL", call);
		return ACLSHMEM_INVALID_PARAM;
	}
	if (unlikely((unsigned int)number >= ACLSHMEMX_TILE_LANES)) {
		error_report(ACLSHMEMX_TILE_OUT_OF_RANGE, "%s: lane %d is not in 0..%d", call,
			     number, ACLSHMEMX_TILE_LANES - 1);
		return ACLSHMEMX_TILE_OUT_OF_RANGE;
	}
	*lane = &sched->lanes[number];
	pthread_mutex_lock(&(*lane)->lock);
	return 0;
}

static int unlock(struct lane *lane, int result)
{
	pthread_mutex_unlock(&lane->lock);
	return result;
}

int aclshmemx_tile_sched_load(aclshmemx_tile_sched_t *sched, int number,
			      aclshmemx_tile_batch_t *batch)
{
	struct lane *lane;
	int error = lock_lane(sched, number, &lane, __func__);

	if (error)
		return error;
	if (!batch)
		return unlock(lane, 0);
	if (lane->count)
		return unlock(lane, error_report(ACLSHMEMX_TILE_LANE_BUSY,
						 "%s: lane %d has %d pending tasks", __func__,
						 number, lane->count));
	batch->references++;
	aclshmemx_tile_batch_destroy(lane->batch);
	lane->batch = batch;
	lane->loads++;
	for (int task = 0; lane->timings && task < batch->count; task++)
		lane->timings[task] = (aclshmemx_tile_timing_t){ 0 };
	return unlock(lane, 0);
}

/* The task's number, or an error. */
static int find_task(const struct lane *lane, int number, uint64_t id, const char *call)
{
	int task;

	if (!lane->batch)
		return error_report(ACLSHMEMX_TILE_LANE_UNLOADED, "%s: lane %d has no batch", call,
				    number);
	task = batch_find(lane->batch, id);
	if (task >= 0)
		return task;
	return error_report(ACLSHMEMX_TILE_UNKNOWN_TASK,
			    "%s: the batch in lane %d has no task %" PRIu64, call, number, id);
}

static uint64_t bit_of(int task)
{
	return 1ULL << (unsigned int)task % GROUP_TASKS;
}

static bool is_pending(const struct lane *lane, int task)
{
	return lane->pending[task / GROUP_TASKS] & bit_of(task);
}

/* A drain in another thread may be asleep, and no signal need follow this change to its lane. */
static void wake_drains(const struct lane *lane)
{
	struct instance *instance = lane->batch->instance;

	if (lane->drains)
		window_wake_local(instance, instance->backend.pe);
}

int aclshmemx_tile_sched_enqueue(aclshmemx_tile_sched_t *sched, int number, uint64_t id)
{
	struct lane *lane;
	int task = lock_lane(sched, number, &lane, __func__);

	if (task)
		return task;
	task = find_task(lane, number, id, __func__);
	if (task < 0)
		return unlock(lane, task);
	if (is_pending(lane, task))
		return unlock(lane,
			      error_report(ACLSHMEMX_TILE_ALREADY_PENDING,
					   "%s: task %" PRIu64 " is already pending in lane %d",
					   __func__, id, number));
	lane->pending[task / GROUP_TASKS] |= bit_of(task);
	lane->count++;
	if (lane->timings)
		lane->timings[task] = (aclshmemx_tile_timing_t){ .enqueued_ns = clock_now() };
	wake_drains(lane);
	return unlock(lane, 0);
}

/* Takes the task out of the lane before the callback runs, so that it is reported exactly once. */
static int release(struct lane *lane, int task, aclshmemx_tile_callback_t done, void *arg)
{
	uint64_t id = lane->batch->tasks[task].id;
	int32_t taken;
	int result;

	if (!is_pending(lane, task) || !watch_take(&lane->batch->tasks[task].watch, &taken))
		return 0;
	lane->pending[task / GROUP_TASKS] &= ~bit_of(task);
	if (lane->timings)
		lane->timings[task].matched_ns = clock_now();
	if (!--lane->count)
		wake_drains(lane);
	pthread_mutex_unlock(&lane->lock);
	result = done(id, arg);
	pthread_mutex_lock(&lane->lock);
	return result;
}

static int poll_lane(struct lane *lane, aclshmemx_tile_callback_t done, void *arg, const char *call)
{
	const uint64_t loads = lane->loads;

	if (unlikely(!done))
		return error_report(ACLSHMEMX_TILE_NO_CALLBACK, "%s: done is NULL", call);
	if (!lane->count)
		return 0;
	if (unlikely(!instance_is_live(lane->batch->instance)))
		return instance_missing(call, false);
	for (int group = (lane->batch->count - 1) / GROUP_TASKS; group >= 0; group--) {
		uint64_t hits = batch_probe(lane->batch, group, lane->pending[group]);

		while (unlikely(hits)) {
			int task = group * GROUP_TASKS + 63 - __builtin_clzll(hits);
			int result = release(lane, task, done, arg);

			if (result || lane->loads != loads)
				return result;
			hits &= ~bit_of(task);
		}
	}
	return 0;
}

int aclshmemx_tile_sched_poll(aclshmemx_tile_sched_t *sched, int number,
			      aclshmemx_tile_callback_t done, void *arg)
{
	struct lane *lane;
	int error = lock_lane(sched, number, &lane, __func__);

	return error ?: unlock(lane, poll_lane(lane, done, arg, __func__));
}

struct drain {
	struct wait wait;
	struct lane *lane;
	int number;
};

/* Only looks: callbacks must not run inside the wait loop, where a hang report would blame it. */
static bool is_worth_a_poll(struct wait *wait)
{
	struct lane *lane = container_of(wait, struct drain, wait)->lane;
	bool worth;

	pthread_mutex_lock(&lane->lock);
	worth = !lane->count;
	for (int group = 0; group * GROUP_TASKS < lane->batch->count && !worth; group++) {
		const struct tile_task *tasks = lane->batch->tasks + group * GROUP_TASKS;
		uint64_t hits = batch_probe(lane->batch, group, lane->pending[group]);

		for (; hits && !worth; hits &= hits - 1)
			worth = watch_holds(&tasks[__builtin_ctzll(hits)].watch);
	}
	return unlock(lane, worth);
}

static void describe_pending(struct wait *wait, struct text *text)
{
	const struct drain *drain = container_of(wait, struct drain, wait);
	struct lane *lane = drain->lane;
	int described = 0;

	pthread_mutex_lock(&lane->lock);
	text_add(text, "waiting in lane %d with %d pending", drain->number, lane->count);
	for (int task = 0; task < lane->batch->count && described < DESCRIBED_TASKS; task++) {
		if (!is_pending(lane, task))
			continue;
		text_add(text, "%s task %" PRIu64 " ", described++ ? ";" : ":",
			 lane->batch->tasks[task].id);
		watch_describe(&lane->batch->tasks[task].watch, text);
	}
	if (lane->count > described)
		text_add(text, "; and %d more", lane->count - described);
	pthread_mutex_unlock(&lane->lock);
}

int aclshmemx_tile_sched_drain(aclshmemx_tile_sched_t *sched, int number,
			       aclshmemx_tile_callback_t done, void *arg, uint32_t timeout_ms)
{
	struct drain drain = { .wait = { .call = __func__,
					 .flags = WAIT_RETURNS_ERRORS,
					 .ready = is_worth_a_poll,
					 .describe = describe_pending },
			       .number = number };
	const uint64_t deadline = clock_now() + tile_timeout(timeout_ms);
	int error = lock_lane(sched, number, &drain.lane, __func__);
	struct lane *lane = drain.lane;

	if (error)
		return error;
	while (!error) {
		uint64_t now;

		error = poll_lane(lane, done, arg, __func__);
		if (error || !lane->count)
			break;
		now = clock_now();
		drain.wait.instance = lane->batch->instance;
		drain.wait.timeout = deadline > now ? roundup(deadline - now, NS_PER_MS) : 1;
		lane->drains++;
		pthread_mutex_unlock(&lane->lock);
		error = wait_until_ready(&drain.wait);
		pthread_mutex_lock(&lane->lock);
		lane->drains--;
	}
	return unlock(lane, error);
}

int aclshmemx_tile_sched_pending(aclshmemx_tile_sched_t *sched, int number)
{
	struct lane *lane;
	int error = lock_lane(sched, number, &lane, __func__);

	return error ?: unlock(lane, lane->count);
}

int aclshmemx_tile_sched_timing(aclshmemx_tile_sched_t *sched, int number, uint64_t id,
				aclshmemx_tile_timing_t *timing)
{
	struct lane *lane;
	int task;

	if (!timing)
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: timing is NULL", __func__);
	task = lock_lane(sched, number, &lane, __func__);
	if (task)
		return task;
	if (!lane->timings)
		return unlock(lane, error_report(ACLSHMEM_NOT_SUPPORTED,
						 "%s: the scheduler lacks ACLSHMEMX_TILE_PROFILE",
						 __func__));
	task = find_task(lane, number, id, __func__);
	if (task >= 0)
		*timing = lane->timings[task];
	return unlock(lane, MIN(task, 0));
}
