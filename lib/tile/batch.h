/* SPDX-License-Identifier: MIT */
/*
 * A batch of tasks, which never changes once prepared. Tasks are numbered by counter address and
 * polled in groups, one to a word of a lane's pending set.
 */
#ifndef TILE_BATCH_H
#define TILE_BATCH_H

#include <stdatomic.h>

#include "tile/watch.h"

#define GROUP_TASKS 64
#define BATCH_GROUPS (ACLSHMEMX_TILE_MAX_TASKS / GROUP_TASKS)

struct tile_task {
	uint64_t id;
	struct tile_watch watch;
};

/* All that a poll reads of a task. Any comparison is "counter - low <= span", without sign. */
struct tile_probe {
	const int32_t *counter;
	uint32_t low;
	uint32_t span;
};

struct tile_id {
	uint64_t id;
	int task;
};

struct aclshmemx_tile_batch_t {
	atomic_int references;
	int count;
	struct instance *instance; /* of all the counters */
	/* If a group's counters are evenly spaced and share a condition, their distance in words. */
	size_t strides[BATCH_GROUPS];
	struct tile_probe *probes;
	struct tile_id *ids; /* ascending */
	struct tile_task tasks[];
};

/* The number of the task with @id, or -1. */
int batch_find(const aclshmemx_tile_batch_t *batch, uint64_t id);
/* Those of a group's @pending tasks that may match; watch_take() decides. */
uint64_t batch_probe(const aclshmemx_tile_batch_t *batch, int group, uint64_t pending);

#endif
