// SPDX-License-Identifier: GPL-2.0-only
/* The tile wait scheduler. */
#include <pthread.h>
#include <signal.h>
#include <time.h>

#include "tiles.h"

#define TASKS ACLSHMEMX_TILE_MAX_TASKS
#define LANE 3

static aclshmemx_tile_signal_t *counters;
static aclshmemx_tile_sched_t *sched;
static aclshmemx_tile_task_t tasks[TASKS + 1];
/* What the callback has been given. */
static uint64_t finished[TASKS];
static int finished_count;

/* Task i has id i, and waits for tile i to be 1, with a reset. */
static void set_up(unsigned int flags)
{
	aclshmemx_tile_layout_t layout = layout_row(TASKS + 1);

	counters = create(&layout);
	CHECK_OK(aclshmemx_tile_sched_create(flags, &sched));
	for (int i = 0; i <= TASKS; i++)
		tasks[i] = (aclshmemx_tile_task_t){
			.id = i, .signal = counters, .at = { i }, .expected = 1, .reset = true
		};
	finished_count = 0;
}

static void tear_down(void)
{
	aclshmemx_tile_sched_destroy(sched);
	CHECK_OK(aclshmemx_tile_signal_destroy(counters));
}

static void load(int lane, int n)
{
	aclshmemx_tile_batch_t *batch;

	CHECK_OK(aclshmemx_tile_sched_prepare(tasks, n, &batch));
	CHECK_OK(aclshmemx_tile_sched_load(sched, lane, batch));
	aclshmemx_tile_batch_destroy(batch);
}

static void start(int n)
{
	load(LANE, n);
	for (int i = 0; i < n; i++)
		CHECK_OK(aclshmemx_tile_sched_enqueue(sched, LANE, tasks[i].id));
}

static int32_t *counter(int tile)
{
	return aclshmemx_tile_counter(counters, 0, AT(tile));
}

static void add(int tile, int pe)
{
	CHECK_OK(aclshmemx_tile_signal(counters, REGION(tile, 0, 1, 1), 0, pe, 1,
				       ACLSHMEM_SIGNAL_ADD));
}

static int record(uint64_t id, void *result)
{
	int at = __atomic_fetch_add(&finished_count, 1, __ATOMIC_RELAXED);

	CHECK(at < TASKS);
	finished[at] = id;
	return result ? *(int *)result : 0;
}

/* Returns how many tasks one pass finished. */
static int poll_once(void)
{
	finished_count = 0;
	CHECK_OK(aclshmemx_tile_sched_poll(sched, LANE, record, NULL));
	return finished_count;
}

static int pending(void)
{
	return aclshmemx_tile_sched_pending(sched, LANE);
}

static void check_each_finished_once(int n)
{
	bool seen[TASKS] = { false };

	CHECK_EQ(finished_count, n);
	for (int i = 0; i < n; i++) {
		CHECK(finished[i] < (uint64_t)n && !seen[finished[i]]);
		seen[finished[i]] = true;
	}
}

/* These need one PE, and run in a job of their own. */
#define LOCAL_TEST(name)                       \
	static void name(void);                \
	JOB_TEST(name)                         \
	{                                      \
		CHECK_OK(aclshmem_init());     \
		set_up(0);                     \
		name();                        \
		tear_down();                   \
		CHECK_OK(aclshmem_finalize()); \
	}                                      \
	static void name(void)

LOCAL_TEST(only_enqueued_tasks_are_watched_and_early_signals_count)
{
	load(LANE, 3);
	add(1, 0);
	CHECK_EQ(poll_once(), 0);
	CHECK_OK(aclshmemx_tile_sched_enqueue(sched, LANE, 1));
	CHECK_EQ(poll_once(), 1);
	CHECK(finished[0] == 1 && *counter(1) == 0 && pending() == 0);
	CHECK_OK(aclshmemx_tile_sched_enqueue(sched, LANE, 1));
	CHECK_EQ(poll_once(), 0);
	add(1, 0);
	CHECK_EQ(poll_once(), 1);
}

LOCAL_TEST(a_pass_is_not_first_in_first_out)
{
	start(3);
	add(2, 0);
	CHECK_EQ(poll_once(), 1);
	add(0, 0);
	add(1, 0);
	CHECK_EQ(poll_once(), 2);
	CHECK(finished[0] == 1 && finished[1] == 0);
}

/* Whole groups of equal tasks and lone ones are probed by different code. */
LOCAL_TEST(all_six_comparisons_at_the_ends_of_the_range)
{
	static const int32_t values[] = { INT32_MIN, INT32_MIN + 1, -1,	      0,
					  1,	     INT32_MAX - 1, INT32_MAX };
	const int count = COUNT_OF(values);

	for (int i = 0; i < 6 * count * count; i++) {
		int32_t a = values[i / 6 % count], b = values[i / 6 / count];
		bool holds[] = { a == b, a != b, (a > b), a >= b, (a < b), a <= b };

		for (int t = 0; t < 65; t++) {
			tasks[t].cmp = i % 6;
			tasks[t].expected = b;
			tasks[t].reset = false;
			*counter(t) = a;
		}
		start(65);
		CHECK_EQ(poll_once(), holds[i % 6] ? 65 : 0);
		CHECK_EQ(*counter(64), a);
		aclshmemx_tile_sched_destroy(sched);
		CHECK_OK(aclshmemx_tile_sched_create(0, &sched));
	}
}

LOCAL_TEST(equality_can_be_skipped_but_at_least_keeps_the_surplus)
{
	tasks[0].expected = tasks[1].expected = 2;
	tasks[0].id = 77;
	tasks[1].cmp = ACLSHMEM_CMP_GE;
	tasks[2].cmp = ACLSHMEM_CMP_GT;
	*counter(0) = *counter(1) = *counter(2) = 3;
	start(3);
	CHECK_LOGS(CHECK_EQ(aclshmemx_tile_sched_drain(sched, LANE, record, NULL, 5),
			    ACLSHMEM_TIMEOUT_ERROR),
		   "lane 3 .*task 77 is 3, waiting for == 2");
	CHECK(finished_count == 2 && pending() == 1);
	CHECK(*counter(0) == 3 && *counter(1) == 1 && *counter(2) == 0);
}

LOCAL_TEST(a_lane_holds_1024_tasks_and_refuses_more)
{
	aclshmemx_tile_batch_t *batch;

	FAILS(aclshmemx_tile_sched_prepare(tasks, TASKS + 1, &batch), TOO_MANY_TASKS, "1025");
	start(TASKS);
	FAILS(aclshmemx_tile_sched_enqueue(sched, LANE, 5), ALREADY_PENDING, "task 5");
	FAILS(aclshmemx_tile_sched_enqueue(sched, LANE, TASKS), UNKNOWN_TASK, "1024");
	CHECK_EQ(pending(), TASKS);
	for (int i = 0; i < TASKS; i++) {
		add(i, 0);
		CHECK(poll_once() == 1 && finished[0] == (uint64_t)i);
		CHECK_OK(aclshmemx_tile_sched_enqueue(sched, LANE, i));
	}
	CHECK_OK(aclshmemx_tile_signal(counters, NULL, 0, 0, 1, ACLSHMEM_SIGNAL_SET));
	poll_once();
	check_each_finished_once(TASKS);
}

LOCAL_TEST(a_failed_release_is_reported_once)
{
	int failure = 42;

	start(2);
	add(0, 0);
	add(1, 0);
	FAILS(aclshmemx_tile_sched_poll(sched, LANE, NULL, NULL), NO_CALLBACK, "done is NULL");
	CHECK_EQ(aclshmemx_tile_sched_poll(sched, LANE, record, &failure), 42);
	CHECK(finished_count == 1 && pending() == 1 && *counter(0) + *counter(1) == 1);
	CHECK_EQ(aclshmemx_tile_sched_drain(sched, LANE, record, &failure, LONG), 42);
	check_each_finished_once(2);
	CHECK_EQ(pending(), 0);
}

LOCAL_TEST(ids_have_64_bits_and_lanes_are_checked)
{
	aclshmemx_tile_timing_t timing;
	aclshmemx_tile_batch_t *batch;

	FAILS(aclshmemx_tile_sched_enqueue(sched, LANE, 0), LANE_UNLOADED, "lane 3");
	FAILS(aclshmemx_tile_sched_enqueue(sched, 8, 0), OUT_OF_RANGE, "lane 8");
	FAILS(aclshmemx_tile_sched_poll(sched, -1, record, NULL), OUT_OF_RANGE, "lane -1");
	CHECK_EQ(poll_once(), 0);
	tasks[0].id = 5;
	FAILS(aclshmemx_tile_sched_prepare(tasks, 6, &batch), DUPLICATE_TASK, "id 5");
	tasks[0].id = 0x100000005;
	tasks[6].row = 1;
	FAILS(aclshmemx_tile_sched_prepare(tasks, 7, &batch), OUT_OF_RANGE, "tasks.6.");
	start(6);
	FAILS(aclshmemx_tile_sched_enqueue(sched, LANE, 0x200000005), UNKNOWN_TASK, "8589934597");
	CHECK_OK(aclshmemx_tile_sched_prepare(tasks, 1, &batch));
	FAILS(aclshmemx_tile_sched_load(sched, LANE, batch), LANE_BUSY, "6 pending");
	CHECK_OK(aclshmemx_tile_sched_load(sched, LANE + 1, batch));
	CHECK_OK(aclshmemx_tile_sched_load(sched, LANE, NULL));
	aclshmemx_tile_batch_destroy(batch);
	CHECK_EQ(aclshmemx_tile_sched_pending(sched, LANE + 1), 0);
	add(0, 0);
	CHECK(poll_once() == 1 && finished[0] == 0x100000005);
	CHECK_LOGS(CHECK_EQ(aclshmemx_tile_sched_timing(sched, LANE, 1, &timing),
			    ACLSHMEM_NOT_SUPPORTED),
		   "ACLSHMEMX_TILE_PROFILE");
}

LOCAL_TEST(one_signal_releases_one_of_two_resetting_waits)
{
	tasks[1].at[0] = 0;
	start(2);
	for (int left = 1; left >= 0; left--) {
		add(0, 0);
		CHECK_EQ(poll_once(), 1);
		CHECK(pending() == left && *counter(0) == 0);
	}
}

static int release_next(uint64_t id, void *arg)
{
	if (id + 1 < 200)
		CHECK_OK(aclshmemx_tile_sched_enqueue(sched, LANE, id + 1));
	else
		load(LANE, 1);
	return record(id, arg);
}

LOCAL_TEST(a_callback_may_enqueue_and_load)
{
	load(LANE, 200);
	CHECK_OK(aclshmemx_tile_signal(counters, NULL, 0, 0, 1, ACLSHMEM_SIGNAL_SET));
	CHECK_OK(aclshmemx_tile_sched_enqueue(sched, LANE, 0));
	CHECK_OK(aclshmemx_tile_sched_drain(sched, LANE, release_next, NULL, 0));
	check_each_finished_once(200);
}

static double seconds_of(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

LOCAL_TEST(a_drain_sleeps)
{
	double before;

	start(1);
	before = seconds_of(CLOCK_THREAD_CPUTIME_ID);
	CHECK_LOGS(CHECK_EQ(aclshmemx_tile_sched_drain(sched, LANE, record, NULL, 600),
			    ACLSHMEM_TIMEOUT_ERROR),
		   "task 0");
	CHECK(seconds_of(CLOCK_THREAD_CPUTIME_ID) - before < 0.3);
}

PE_TEST(timing_brackets_the_wait)
{
	aclshmemx_tile_timing_t timing;
	double before = seconds_of(CLOCK_MONOTONIC);

	set_up(ACLSHMEMX_TILE_PROFILE);
	start(1);
	CHECK_OK(aclshmemx_tile_sched_timing(sched, LANE, 0, &timing));
	CHECK(timing.enqueued_ns / 1e9 >= before && !timing.matched_ns);
	sleep_ms(5);
	add(0, my_pe);
	CHECK_EQ(poll_once(), 1);
	CHECK_OK(aclshmemx_tile_sched_timing(sched, LANE, 0, &timing));
	CHECK(timing.matched_ns >= timing.enqueued_ns + 5000000);
	CHECK(timing.matched_ns / 1e9 <= seconds_of(CLOCK_MONOTONIC));
	tear_down();
}

static int check_tile(uint64_t id, void *data)
{
	CHECK_EQ(((int64_t *)data)[id], id + prev_pe + 1);
	return record(id, NULL);
}

static void *drain_tiles(void *data)
{
	CHECK_OK(aclshmemx_tile_sched_drain(sched, LANE, check_tile, data, LONG));
	return NULL;
}

PE_TEST(two_threads_drain_one_lane_and_see_each_tile)
{
	int64_t *data = symmetric_zeros(TASKS * sizeof(int64_t));
	pthread_t threads[2];

	set_up(0);
	start(TASKS);
	for (int i = 0; i < 2; i++)
		CHECK_OK(pthread_create(&threads[i], NULL, drain_tiles, data));
	for (int i = 0; i < TASKS; i++) {
		int tile = i * 389 % TASKS;

		aclshmem_int64_p(&data[tile], tile + my_pe + 1, next_pe);
		add(tile, next_pe);
	}
	for (int i = 0; i < 2; i++)
		CHECK_OK(pthread_join(threads[i], NULL));
	check_each_finished_once(TASKS);
	tear_down();
	aclshmem_free(data);
}

static void drain_beside_a_death(int arg)
{
	set_up(arg);
	start(1);
	if (my_pe == 1)
		raise(SIGKILL);
	aclshmemx_tile_sched_drain(sched, LANE, record, NULL, LONG);
}

JOB_TEST(a_drain_names_a_dead_pe)
{
	struct job *job = job_run(2, drain_beside_a_death, 0, 0);

	CHECK_EXIT(job, 0, 69);
	CHECK_SAID(job, 0, "PE 1");
}
