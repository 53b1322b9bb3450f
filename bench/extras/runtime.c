// SPDX-License-Identifier: MIT
/* Teams, streams, launches and instances. */
#include "extras.h"

static aclshmem_team_t split_whole_world(const struct trial *trial)
{
	aclshmem_team_t team;

	must(aclshmem_team_split_strided(ACLSHMEM_TEAM_WORLD, 0, 1, trial->pes, &team), "a split");
	return team;
}

/* size teams stay alive during the runs. */
static size_t room_for_teams(const struct trial *trial)
{
	return trial->size * sizeof(aclshmem_team_t);
}

static void make_teams(struct trial *trial)
{
	for (size_t i = 0; i < trial->size; i++)
		((aclshmem_team_t *)trial->src)[i] = split_whole_world(trial);
}

static bool destroy_teams(struct trial *trial)
{
	for (size_t i = 0; i < trial->size; i++)
		aclshmem_team_destroy(((aclshmem_team_t *)trial->src)[i]);
	return true;
}

static void run_team_split(struct trial *trial, int64_t count)
{
	for (int64_t i = 0; i < count; i++) {
		aclshmem_team_t team = split_whole_world(trial);

		trial->wrong |= aclshmem_team_my_pe(team) != trial->me;
		aclshmem_team_destroy(team);
	}
}

WORK(team_split, .room = room_for_teams, .prepare = make_teams, .run = run_team_split,
     .check = destroy_teams)

static void run_team_barrier(struct trial *trial, int64_t count)
{
	const aclshmem_team_t team = ((aclshmem_team_t *)trial->src)[trial->size - 1];

	for (int64_t i = 1; i < count; i++)
		aclshmem_barrier(team);
	sym_p(trial->flag, trial->done + count, trial->next);
	aclshmem_barrier(team);
	trial->wrong |= *trial->flag != trial->done + count;
}

WORK(team_barrier, .least_size = 1, .room = room_for_teams, .prepare = make_teams,
     .run = run_team_barrier, .check = destroy_teams)

static void synchronize(void)
{
	must(aclrtSynchronizeStream(NULL), "a stream");
}

/* Many puts are queued, then waited for once. */
static void run_stream_put(struct trial *trial, int64_t count)
{
	for (int64_t i = 0; i < count; i++)
		aclshmemx_putmem_on_stream(trial->dst, trial->src, trial->size, trial->next, NULL);
	synchronize();
}

WORK(stream_put, .one_sided = true, .run = run_stream_put, .check = received_on_pe1)

static void run_stream_put_sync(struct trial *trial, int64_t count)
{
	for (int64_t i = 0; i < count; i++)
		run_stream_put(trial, 1);
}

WORK(stream_put_sync, .one_sided = true, .run = run_stream_put_sync, .check = received_on_pe1)

static void run_stream_event(struct trial *trial, int64_t count)
{
	aclrtEvent event;

	must(aclrtCreateEvent(&event), "creating an event");
	for (int64_t i = 0; i < count; i++) {
		aclshmemx_putmem_on_stream(trial->dst, trial->src, trial->size, trial->next, NULL);
		must(aclrtRecordEvent(event, NULL) || aclrtSynchronizeEvent(event), "an event");
	}
	must(aclrtDestroyEvent(event), "destroying an event");
}

WORK(stream_event, .one_sided = true, .run = run_stream_event, .check = received_on_pe1)

static void run_stream_barrier(struct trial *trial, int64_t count)
{
	aclshmemx_putmem_on_stream(trial->dst, trial->src, trial->size, trial->next, NULL);
	for (int64_t i = 0; i < count; i++)
		aclshmemx_barrier_all_on_stream(NULL);
	synchronize();
}

WORK(stream_barrier, .run = run_stream_barrier, .check = received_on_pe1)

static void count_block(void *arg)
{
	const struct trial *trial = arg;

	sym_add(trial->flag, 1, trial->next);
}

/* A launch of size blocks, and the wait for it. */
static void run_kernel(struct trial *trial, int64_t count)
{
	for (int64_t i = 0; i < count; i++) {
		must(aclshmemx_launch(count_block, trial, (int)trial->size, NULL), "a launch");
		synchronize();
	}
}

static bool check_kernel(struct trial *trial)
{
	return trial->me != 1 || *trial->flag == trial->done * (int64_t)trial->size;
}

WORK(kernel, .one_sided = true, .least_size = 1, .run = run_kernel, .check = check_kernel)

/* size threads share the fetch-adds, each on a line of its own. */
static size_t room_for_threads(const struct trial *trial)
{
	return trial->size * 128;
}

static void add_in_block(void *arg)
{
	const struct trial *trial = arg;
	const int block = aclshmemx_block_index(), blocks = aclshmemx_block_count();
	int64_t *counter = (int64_t *)(trial->dst + 128L * block);

	for (int64_t i = block; i < trial->tally; i += blocks)
		sym_fetch_add(counter, 1, trial->next);
}

static void run_threads(struct trial *trial, int64_t count)
{
	trial->tally = count;
	must(aclshmemx_launch(add_in_block, trial, (int)trial->size, NULL), "a launch");
	synchronize();
}

WORK(threads, .one_sided = true, .least_size = 1, .room = room_for_threads, .run = run_threads,
     .check = counted_on_pe1)

/* 8-byte p in a second instance, which is chosen anew for every size of them. */
static void start_instance(struct trial *trial)
{
	aclshmemx_init_attr_t attr = ACLSHMEMX_INIT_ATTR_INITIALIZER;
	aclshmemx_uniqueid_t *id = (aclshmemx_uniqueid_t *)trial->flag;

	if (!trial->me)
		must(aclshmemx_get_uniqueid(id), "making an id");
	sym_barrier();
	sym_get(id, id, sizeof(*id), 0);
	aclshmemx_set_attr_uniqueid_args(trial->me, trial->pes, ACLSHMEM_PAGE_SIZE, id, &attr);
	attr.instance_id = 1;
	must(aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_UNIQUEID, &attr), "a second init");
	trial->state = aclshmem_calloc(1, sizeof(int64_t));
	must(!trial->state || aclshmemx_instance_ctx_set(0), "the second heap");
}

static void run_instance(struct trial *trial, int64_t count)
{
	int64_t *word = trial->state;
	const int pe = trial->next;

	for (int64_t turn = trial->done, last = turn + count; turn < last;) {
		int64_t stop =
			turn + (int64_t)trial->size < last ? turn + (int64_t)trial->size : last;

		aclshmemx_instance_ctx_set(1);
		while (turn < stop)
			sym_p(word, ++turn, pe);
		aclshmemx_instance_ctx_set(0);
	}
}

static bool end_instance(struct trial *trial)
{
	bool right = trial->me != 1 || *(int64_t *)trial->state == trial->done;

	return !aclshmemx_finalize(1) && right;
}

WORK(instance, .one_sided = true, .least_size = 1, .prepare = start_instance, .run = run_instance,
     .check = end_instance)
