// SPDX-License-Identifier: MIT
#include "tile/batch.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "tile/signal.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_counter(const void *a, const void *b)
{
	const struct tile_task *x = a, *y = b;

	return ORDER((uintptr_t)x->watch.counter, (uintptr_t)y->watch.counter) ?:
										 ORDER(x->id, y->id);
}

static int by_id(const void *a, const void *b)
{
	const struct tile_id *x = a, *y = b;

	return ORDER(x->id, y->id);
}

/* The two conditions that nothing meets come out as always worth a look. */
static struct tile_probe probe_of(const struct tile_watch *watch)
{
	const uint32_t least = (uint32_t)INT32_MIN, most = INT32_MAX, value = watch->expected;
	const uint32_t bounds[][2] = {
		[ACLSHMEM_CMP_EQ] = { value, value },
		[ACLSHMEM_CMP_NE] = { value + 1, value - 1 },
		[ACLSHMEM_CMP_GT] = { value + 1, most },
		[ACLSHMEM_CMP_GE] = { value, most },
		[ACLSHMEM_CMP_LT] = { least, value - 1 },
		[ACLSHMEM_CMP_LE] = { least, value },
	};
	const uint32_t *bound = bounds[watch->cmp];

	return (struct tile_probe){ watch->counter, bound[0], bound[1] - bound[0] };
}

static size_t even_stride(const struct tile_probe *group)
{
	uintptr_t apart = (uintptr_t)group[1].counter - (uintptr_t)group[0].counter;

	for (int i = 1; i < GROUP_TASKS; i++)
		if ((uintptr_t)group[i].counter - (uintptr_t)group[i - 1].counter != apart ||
		    group[i].low != group[0].low || group[i].span != group[0].span)
			return 0;
	return apart / sizeof(int32_t);
}

static int fill(aclshmemx_tile_batch_t *batch, const aclshmemx_tile_task_t *tasks, const char *call)
{
	for (int i = 0; i < batch->count; i++) {
		const aclshmemx_tile_task_t *task = &tasks[i];
		struct tile_watch *watch = &batch->tasks[i].watch;
		int error = watch_init(watch, task->cmp, task->expected, task->reset, call);

		if (!error)
			error = signal_counter(task->signal, task->row, task->at, &watch->counter,
					       call);
		if (error)
			return error_report(error, "%s: that is in tasks[%d], id %" PRIu64, call, i,
					    task->id);
		if (i && batch->instance != task->signal->block.instance)
			return error_report(ACLSHMEM_INVALID_PARAM,
					    "%s: tasks[%d] and tasks[0] are of different instances",
					    call, i);
		batch->instance = task->signal->block.instance;
		batch->tasks[i].id = task->id;
	}
	qsort(batch->tasks, batch->count, sizeof(*batch->tasks), by_counter);
	for (int i = 0; i < batch->count; i++) {
		batch->probes[i] = probe_of(&batch->tasks[i].watch);
		batch->ids[i] = (struct tile_id){ batch->tasks[i].id, i };
	}
	for (int group = 0; group < batch->count / GROUP_TASKS; group++)
		batch->strides[group] = even_stride(batch->probes + group * GROUP_TASKS);
	qsort(batch->ids, batch->count, sizeof(*batch->ids), by_id);
	for (int i = 1; i < batch->count; i++)
		if (batch->ids[i].id == batch->ids[i - 1].id)
			return error_report(ACLSHMEMX_TILE_DUPLICATE_TASK,
					    "%s: two tasks have id %" PRIu64, call,
					    batch->ids[i].id);
	return 0;
}

int aclshmemx_tile_sched_prepare(const aclshmemx_tile_task_t *tasks, size_t n,
				 aclshmemx_tile_batch_t **result)
{
	aclshmemx_tile_batch_t *batch;
	int error;

	if (!result || (n && !tasks))
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: %s is NULL", __func__,
				    result ? "tasks" : "batch");
	*result = NULL;
	if (n > ACLSHMEMX_TILE_MAX_TASKS)
		return error_report(ACLSHMEMX_TILE_TOO_MANY_TASKS, "%s: n %zu is more than %d",
				    __func__, n, ACLSHMEMX_TILE_MAX_TASKS);
	batch = calloc(1, sizeof(*batch) + n * (sizeof(*batch->tasks) + sizeof(*batch->probes) +
						sizeof(*batch->ids)));
	if (!batch)
		return error_report(ACLSHMEM_MALLOC_FAILED, "%s: out of memory", __func__);
	batch->references = 1;
	batch->count = (int)n;
	batch->probes = (struct tile_probe *)(batch->tasks + n);
	batch->ids = (struct tile_id *)(batch->probes + n);
	error = fill(batch, tasks, __func__);
	if (error)
		free(batch);
	else
		*result = batch;
	return error;
}

void aclshmemx_tile_batch_destroy(aclshmemx_tile_batch_t *batch)
{
	if (batch && atomic_fetch_sub(&batch->references, 1) == 1)
		free(batch);
}

int batch_find(const aclshmemx_tile_batch_t *batch, uint64_t id)
{
	const struct tile_id key = { .id = id };
	const struct tile_id *found = bsearch(&key, batch->ids, batch->count, sizeof(key), by_id);

	return found ? found->task : -1;
}

static inline bool in_range(const int32_t *counter, uint32_t low, uint32_t span)
{
	return (uint32_t)__atomic_load_n(counter, __ATOMIC_RELAXED) - low <= span;
}

/* Reads nothing but the counters, so a full batch of them still fits in the first-level cache. */
static bool any_in_range(struct tile_probe first, size_t stride)
{
#pragma GCC unroll 8
	for (int i = 0; i < GROUP_TASKS; i++)
		if (unlikely(in_range(first.counter + i * stride, first.low, first.span)))
			return true;
	return false;
}

uint64_t batch_probe(const aclshmemx_tile_batch_t *batch, int group, uint64_t pending)
{
	const struct tile_probe *probes = batch->probes + group * GROUP_TASKS;
	uint64_t hits = 0;

	if (pending == UINT64_MAX && batch->strides[group] &&
	    !any_in_range(probes[0], batch->strides[group]))
		return 0;
	for (; pending; pending &= pending - 1) {
		const struct tile_probe *probe = &probes[__builtin_ctzll(pending)];

		if (unlikely(in_range(probe->counter, probe->low, probe->span)))
			hits |= pending & -pending;
	}
	return hits;
}
