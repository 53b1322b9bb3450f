/* SPDX-License-Identifier: MIT */
/* A counter for each tile of a symmetric tensor, and a scheduler that watches many of them. */
#ifndef ACLSHMEM_TILE_H
#define ACLSHMEM_TILE_H

#include "types.h"

#define ACLSHMEMX_TILE_MAX_DIMS 4
#define ACLSHMEMX_TILE_STRIDE 8 /* words from one counter to the next, by default */
#define ACLSHMEMX_TILE_LANES 8
#define ACLSHMEMX_TILE_MAX_TASKS 1024 /* in a batch */
#define ACLSHMEMX_TILE_TIMEOUT_MS 10000 /* what a timeout of 0 stands for */
#define ACLSHMEMX_TILE_PROFILE 1 /* a flag of aclshmemx_tile_sched_create() */

/* Results, besides those of aclshmem_error_code_t. */
enum {
	ACLSHMEMX_TILE_BAD_DIMS = -210, /* not 2 to 4, or views that do not divide the tensor */
	ACLSHMEMX_TILE_BAD_SHAPE = -211, /* a tensor or view extent below 1 */
	ACLSHMEMX_TILE_BAD_TILE = -212, /* a tile extent below 1 */
	ACLSHMEMX_TILE_TOO_LARGE = -213, /* the counters would not fit in any heap */
	ACLSHMEMX_TILE_OUT_OF_RANGE = -214, /* a coordinate, row, PE or lane */
	ACLSHMEMX_TILE_MISALIGNED = -215, /* a region that cuts a tile or leaves its view */
	ACLSHMEMX_TILE_TOO_MANY_TASKS = -216,
	ACLSHMEMX_TILE_DUPLICATE_TASK = -217,
	ACLSHMEMX_TILE_UNKNOWN_TASK = -218,
	ACLSHMEMX_TILE_ALREADY_PENDING = -219,
	ACLSHMEMX_TILE_LANE_UNLOADED = -220,
	ACLSHMEMX_TILE_LANE_BUSY = -221,
	ACLSHMEMX_TILE_NO_CALLBACK = -222,
};

/* Filled in by aclshmemx_tile_layout_init(). Dimension 0 varies fastest. */
typedef struct aclshmemx_tile_layout_t {
	int32_t dims;
	int32_t stride;
	int64_t tensor[ACLSHMEMX_TILE_MAX_DIMS];
	int64_t view[ACLSHMEMX_TILE_MAX_DIMS];
	int64_t tile[ACLSHMEMX_TILE_MAX_DIMS];
	int64_t view_tile_strides[ACLSHMEMX_TILE_MAX_DIMS];
	int64_t view_index_strides[ACLSHMEMX_TILE_MAX_DIMS];
	int64_t view_tiles;
	int64_t total_tiles;
} aclshmemx_tile_layout_t;

/* A view, or some whole tiles of one, in elements of the tensor. */
typedef struct aclshmemx_tile_region_t {
	int64_t origin[ACLSHMEMX_TILE_MAX_DIMS];
	int64_t shape[ACLSHMEMX_TILE_MAX_DIMS];
} aclshmemx_tile_region_t;

typedef struct aclshmemx_tile_signal_t aclshmemx_tile_signal_t;
typedef struct aclshmemx_tile_batch_t aclshmemx_tile_batch_t;
typedef struct aclshmemx_tile_sched_t aclshmemx_tile_sched_t;

/* The wait for one tile, as aclshmemx_tile_wait_until() would make it. */
typedef struct aclshmemx_tile_task_t {
	uint64_t id;
	const aclshmemx_tile_signal_t *signal;
	int64_t at[ACLSHMEMX_TILE_MAX_DIMS]; /* any element of the tile */
	int32_t row;
	int32_t cmp;
	int32_t expected;
	bool reset;
} aclshmemx_tile_task_t;

/* CLOCK_MONOTONIC times; 0 for what has not happened. */
typedef struct aclshmemx_tile_timing_t {
	uint64_t enqueued_ns;
	uint64_t matched_ns;
} aclshmemx_tile_timing_t;

typedef int (*aclshmemx_tile_callback_t)(uint64_t id, void *arg);

ACLSHMEMX_BEGIN_DECLS

/**
 * aclshmemx_tile_layout_init, aclshmemx_tile_index, aclshmemx_tile_signal_size - tile geometry
 *
 * Equal views partition a tensor of 2 to 4 @dims, and tiles start afresh in each view, so a view's
 * last tile may be short. A NULL @view is the whole tensor. Counters lie @stride words apart; 0 means
 * ACLSHMEMX_TILE_STRIDE, and 16 gives each a cache line. None of these calls needs an init.
 *
 * aclshmemx_tile_index() gives the number of the tile that holds the element @at.
 * aclshmemx_tile_signal_size() gives the bytes that each member of a team of @pes needs for its
 * counters. Errors are negative.
 */
ACLSHMEM_HOST_API int aclshmemx_tile_layout_init(aclshmemx_tile_layout_t *layout, int dims,
						 const int64_t *tensor, const int64_t *view,
						 const int64_t *tile, int stride);
ACLSHMEM_HOST_API int64_t aclshmemx_tile_index(const aclshmemx_tile_layout_t *layout,
					       const int64_t *at);
ACLSHMEM_HOST_API int64_t aclshmemx_tile_signal_size(const aclshmemx_tile_layout_t *layout,
						     int pes);

/**
 * aclshmemx_tile_signal_create, aclshmemx_tile_signal_destroy, aclshmemx_tile_signal_clear,
 * aclshmemx_tile_counter - the counters of a tensor
 *
 * Create and destroy are collective over @team, whose members must give the same @layout. NULL is a
 * layout of one tile, 1x8. Every member holds one row of zeroed counters per member. @memory is a
 * symmetric block of aclshmemx_tile_signal_size() bytes; if @team has every PE it may be NULL, and
 * the block is then allocated. Destroy the counters after the tasks that watch them have ended, and
 * before @team.
 *
 * Clear zeroes the caller's counters and waits for nobody. aclshmemx_tile_counter() gives the
 * symmetric address of one counter, as a put with signal needs it, or NULL.
 */
ACLSHMEM_HOST_API int aclshmemx_tile_signal_create(aclshmem_team_t team,
						   const aclshmemx_tile_layout_t *layout,
						   void *memory, aclshmemx_tile_signal_t **signal);
ACLSHMEM_HOST_API int aclshmemx_tile_signal_destroy(aclshmemx_tile_signal_t *signal);
ACLSHMEM_HOST_API int aclshmemx_tile_signal_clear(aclshmemx_tile_signal_t *signal);
ACLSHMEM_HOST_API int32_t *aclshmemx_tile_counter(const aclshmemx_tile_signal_t *signal, int row,
						  const int64_t *at);

/**
 * aclshmemx_tile_signal, aclshmemx_tile_signal_all, aclshmemx_tile_wait_until - signal and await tiles
 *
 * Each acts once on every tile of @region in @row; a NULL @region is the whole tensor. A signal
 * applies ACLSHMEM_SIGNAL_SET or ADD on team rank @pe, or on every member, after the caller's earlier
 * stores and transfers.
 *
 * A wait ends when each of the caller's counters has met "counter @cmp @expected", where @cmp is an
 * ACLSHMEM_CMP_ value. With @reset, the test and the reset are one atomic step: EQ and GE subtract
 * @expected, so that an early add for the next round is kept, and the others store 0. After
 * @timeout_ms (0 for 10 s) the result is ACLSHMEM_TIMEOUT_ERROR, and no counter has lost a signal.
 */
ACLSHMEM_HOST_API int aclshmemx_tile_signal(const aclshmemx_tile_signal_t *signal,
					    const aclshmemx_tile_region_t *region, int row, int pe,
					    int32_t value, int op);
ACLSHMEM_HOST_API int aclshmemx_tile_signal_all(const aclshmemx_tile_signal_t *signal,
						const aclshmemx_tile_region_t *region, int row,
						int32_t value, int op);
ACLSHMEM_HOST_API int aclshmemx_tile_wait_until(const aclshmemx_tile_signal_t *signal,
						const aclshmemx_tile_region_t *region, int row,
						int cmp, int32_t expected, bool reset,
						uint32_t timeout_ms);

/**
 * aclshmemx_tile_sched_create, aclshmemx_tile_sched_destroy, aclshmemx_tile_sched_prepare,
 * aclshmemx_tile_batch_destroy, aclshmemx_tile_sched_load - set up a wait scheduler
 *
 * A scheduler has ACLSHMEMX_TILE_LANES independent lanes, which any thread may use. @flags is 0 or
 * ACLSHMEMX_TILE_PROFILE. Prepare checks up to ACLSHMEMX_TILE_MAX_TASKS @tasks with distinct ids and
 * makes a batch of them. Load gives a lane with no pending task a new batch, and ignores NULL. A
 * batch may be in several lanes, and may be destroyed while it is.
 */
ACLSHMEM_HOST_API int aclshmemx_tile_sched_create(unsigned int flags,
						  aclshmemx_tile_sched_t **sched);
ACLSHMEM_HOST_API void aclshmemx_tile_sched_destroy(aclshmemx_tile_sched_t *sched);
ACLSHMEM_HOST_API int aclshmemx_tile_sched_prepare(const aclshmemx_tile_task_t *tasks, size_t n,
						   aclshmemx_tile_batch_t **batch);
ACLSHMEM_HOST_API void aclshmemx_tile_batch_destroy(aclshmemx_tile_batch_t *batch);
ACLSHMEM_HOST_API int aclshmemx_tile_sched_load(aclshmemx_tile_sched_t *sched, int lane,
						aclshmemx_tile_batch_t *batch);

/**
 * aclshmemx_tile_sched_enqueue, aclshmemx_tile_sched_poll, aclshmemx_tile_sched_drain,
 * aclshmemx_tile_sched_pending, aclshmemx_tile_sched_timing - run a lane
 *
 * Enqueue makes a task of the lane's batch pending; a signal that came earlier still counts, and a
 * finished task may be enqueued again. Poll tests each pending task once, in no promised order. A
 * task that matches is reset if it asks for that, leaves the lane, and goes to @done exactly once.
 * @done may call the scheduler. If it returns non-zero, the pass ends with that result.
 *
 * Drain polls until the lane is empty, and sleeps like any wait. After @timeout_ms (0 for 10 s) it
 * logs the pending tasks, which stay so, and gives ACLSHMEM_TIMEOUT_ERROR.
 * aclshmemx_tile_sched_pending() counts them. Timing needs ACLSHMEMX_TILE_PROFILE.
 */
ACLSHMEM_HOST_API int aclshmemx_tile_sched_enqueue(aclshmemx_tile_sched_t *sched, int lane,
						   uint64_t id);
ACLSHMEM_HOST_API int aclshmemx_tile_sched_poll(aclshmemx_tile_sched_t *sched, int lane,
						aclshmemx_tile_callback_t done, void *arg);
ACLSHMEM_HOST_API int aclshmemx_tile_sched_drain(aclshmemx_tile_sched_t *sched, int lane,
						 aclshmemx_tile_callback_t done, void *arg,
						 uint32_t timeout_ms);
ACLSHMEM_HOST_API int aclshmemx_tile_sched_pending(aclshmemx_tile_sched_t *sched, int lane);
ACLSHMEM_HOST_API int aclshmemx_tile_sched_timing(aclshmemx_tile_sched_t *sched, int lane,
						  uint64_t id, aclshmemx_tile_timing_t *timing);

ACLSHMEMX_END_DECLS

#endif
