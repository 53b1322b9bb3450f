// SPDX-License-Identifier: MIT
/* Tile signals, on a tensor of size tiles. */
#include "extras.h"

static aclshmemx_tile_signal_t *counters;
static aclshmemx_tile_sched_t *sched;

static void create_counters(struct trial *trial)
{
	const int64_t tensor[] = { (int64_t)trial->size, 1 }, tile[] = { 1, 1 };
	aclshmemx_tile_layout_t layout;

	must(aclshmemx_tile_layout_init(&layout, 2, tensor, NULL, tile, 0), "a tile layout");
	must(aclshmemx_tile_signal_create(ACLSHMEM_TEAM_WORLD, &layout, NULL, &counters),
	     "creating tile counters");
}

static bool destroy_counters(struct trial *trial)
{
	(void)trial;
	return !aclshmemx_tile_signal_destroy(counters);
}

static void await_tiles(void)
{
	must(aclshmemx_tile_wait_until(counters, NULL, 0, ACLSHMEM_CMP_EQ, 1, true, 0), "a wait");
}

static void run_tile_ring(struct trial *trial, int64_t count)
{
	for (int64_t i = 0; i < count; i++) {
		if (trial->me)
			await_tiles();
		must(aclshmemx_tile_signal(counters, NULL, 0, trial->next, 1, ACLSHMEM_SIGNAL_ADD),
		     "a tile signal");
		if (!trial->me)
			await_tiles();
	}
}

WORK(tile_ring, .least_size = 1, .prepare = create_counters, .run = run_tile_ring,
     .check = destroy_counters)

static size_t room_for_tasks(const struct trial *trial)
{
	return trial->size * sizeof(aclshmemx_tile_task_t);
}

static void enqueue_tasks(struct trial *trial)
{
	aclshmemx_tile_task_t *tasks = (aclshmemx_tile_task_t *)trial->src;
	aclshmemx_tile_batch_t *batch;

	create_counters(trial);
	for (int64_t i = 0; i < (int64_t)trial->size; i++)
		tasks[i] = (aclshmemx_tile_task_t){ i, counters, { i }, .expected = 1 };
	must(aclshmemx_tile_sched_create(0, &sched), "creating a scheduler");
	must(aclshmemx_tile_sched_prepare(tasks, trial->size, &batch), "preparing a batch");
	must(aclshmemx_tile_sched_load(sched, 0, batch), "loading a batch");
	aclshmemx_tile_batch_destroy(batch);
	for (size_t i = 0; i < trial->size; i++)
		must(aclshmemx_tile_sched_enqueue(sched, 0, i), "enqueueing a task");
}

static int count_task(uint64_t id, void *arg)
{
	(void)id;
	((struct trial *)arg)->tally++;
	return 0;
}

static void run_tile_poll(struct trial *trial, int64_t count)
{
	for (int64_t i = 0; i < count; i++)
		trial->wrong |= aclshmemx_tile_sched_poll(sched, 0, count_task, trial) != 0;
}

/* No task has finished so far, and all do once they are signalled. */
static bool check_tile_poll(struct trial *trial)
{
	bool right = !trial->tally;

	must(aclshmemx_tile_signal(counters, NULL, 0, trial->me, 1, ACLSHMEM_SIGNAL_SET),
	     "a signal");
	run_tile_poll(trial, 1);
	aclshmemx_tile_sched_destroy(sched);
	return destroy_counters(trial) && right && trial->tally == (int64_t)trial->size;
}

WORK(tile_poll, .one_sided = true, .least_size = 1, .room = room_for_tasks,
     .prepare = enqueue_tasks, .run = run_tile_poll, .check = check_tile_poll)
