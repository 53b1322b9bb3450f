// SPDX-License-Identifier: GPL-2.0-only
/* Streams, launches and notifications, inside a job. */
#include "harness.h"

#include <pthread.h>

#define BYTES (64 * KIB)

static aclrtStream new_stream(void)
{
	aclrtStream stream;

	CHECK_OK(aclrtCreateStream(&stream));
	return stream;
}

/* The stream is held until open_gate(). */
static int32_t *new_gate(aclrtStream stream)
{
	int32_t *gate = symmetric_zeros(sizeof(*gate));

	aclshmemx_signal_wait_until_on_stream(gate, ACLSHMEM_CMP_EQ, 1, stream);
	return gate;
}

static void open_gate(int32_t *gate)
{
	aclshmemx_signal_op(gate, 1, ACLSHMEM_SIGNAL_SET, my_pe);
}

static void check_held(aclrtStream stream)
{
	CHECK_EQ(aclrtSynchronizeStreamWithTimeout(stream, 5), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
}

PE_TEST(work_runs_in_order)
{
	enum {
		ROUNDS = 50
	};
	char *dst = symmetric_zeros(BYTES), *sent = malloc(ROUNDS * KIB),
	     *got = malloc(ROUNDS * KIB);
	int32_t *full = symmetric_zeros(2 * sizeof(*full)), *empty = full + 1;
	aclrtStream stream = new_stream();

	fill_pattern(sent, ROUNDS * KIB, my_pe);
	for (int i = 0; i < ROUNDS; i++) {
		aclshmemx_putmem_on_stream(dst, sent + i * KIB, KIB, next_pe, stream);
		aclshmemx_quiet_on_stream(stream);
		aclshmemx_signal_op_on_stream(full, i + 1, ACLSHMEM_SIGNAL_SET, next_pe, stream);
		aclshmemx_signal_wait_until_on_stream(full, ACLSHMEM_CMP_GT, i, stream);
		aclshmemx_getmem_on_stream(got + i * KIB, dst, KIB, my_pe, stream);
		aclshmemx_signal_op_on_stream(empty, 1, ACLSHMEM_SIGNAL_ADD, prev_pe, stream);
		aclshmemx_signal_wait_until_on_stream(empty, ACLSHMEM_CMP_GE, i + 1, stream);
	}
	/* Destroy waits for the work. */
	CHECK_OK(aclrtDestroyStream(stream));
	CHECK_PATTERN(got, ROUNDS * KIB, prev_pe);
	free(sent);
	free(got);
	aclshmem_free(full);
	aclshmem_free(dst);
}

PE_TEST(a_held_stream_holds_nobody_else)
{
	aclrtStream held = new_stream(), other = new_stream();
	int32_t *words = symmetric_zeros(3 * sizeof(*words)), *gate = new_gate(held);

	aclshmemx_signal_op_on_stream(&words[0], 1, ACLSHMEM_SIGNAL_SET, my_pe, held);
	aclshmemx_signal_op_on_stream(&words[1], 1, ACLSHMEM_SIGNAL_SET, my_pe, other);
	aclshmemx_signal_op_on_stream(&words[2], 1, ACLSHMEM_SIGNAL_SET, my_pe, NULL);
	CHECK_OK(aclrtSynchronizeStream(other));
	aclshmem_barrier_all();
	check_held(held);
	CHECK(!aclshmem_int32_g(&words[0], my_pe) && words[1] && words[2]);
	aclshmem_barrier_all();
	aclshmemx_signal_op_on_stream(gate, 1, ACLSHMEM_SIGNAL_SET, next_pe, other);
	CHECK_OK(aclrtSynchronizeStreamWithTimeout(held, -1));
	CHECK_EQ(words[0], 1);
	CHECK_OK(aclrtDestroyStream(held) ?: aclrtDestroyStream(other));
	aclshmem_free(gate);
	aclshmem_free(words);
}

PE_TEST(a_held_stream_takes_any_amount_of_work)
{
	aclrtStream stream = new_stream();
	int32_t *count = symmetric_zeros(sizeof(*count)), *gate = new_gate(stream);

	for (int i = 0; i < (int)scaled(20000); i++)
		aclshmemx_signal_op_on_stream(count, 1, ACLSHMEM_SIGNAL_ADD, my_pe, stream);
	open_gate(gate);
	CHECK_OK(aclrtDestroyStream(stream));
	CHECK_EQ(*count, scaled(20000));
	aclshmem_free(gate);
	aclshmem_free(count);
}

static void pause_kernel(void *unused)
{
	(void)unused;
	sleep_ms(10);
}

static void set_late_on_default_stream(int32_t *word, int pe)
{
	CHECK_OK(aclshmemx_launch(pause_kernel, NULL, 1, NULL));
	aclshmemx_signal_op_on_stream(word, 1, ACLSHMEM_SIGNAL_SET, pe, NULL);
}

PE_TEST(barriers_and_host_forms_drain_the_default_stream)
{
	int32_t *words = symmetric_zeros(2 * sizeof(*words));
	int result;

	set_late_on_default_stream(&words[0], next_pe);
	aclshmem_barrier_all();
	CHECK_EQ(words[0], 1);
	set_late_on_default_stream(&words[1], my_pe);
	aclshmem_int32_test(&words[1], ACLSHMEM_CMP_EQ, 1, &result);
	CHECK_EQ(result, 1);
	aclshmem_free(words);
}

/* PE 0's barrier is pending during the heap calls; the others have not yet entered theirs. */
PE_TEST_FROM(2, heap_calls_pass_a_pending_stream_barrier)
{
	aclrtStream stream = new_stream();
	int32_t *gate = new_gate(stream);

	if (!my_pe)
		open_gate(gate);
	aclshmemx_barrier_all_on_stream(stream);
	check_held(stream);
	aclshmem_free(symmetric_zeros(64));
	open_gate(gate);
	CHECK_OK(aclrtDestroyStream(stream));
	aclshmem_free(gate);
}

PE_TEST(events_order_streams)
{
	aclrtStream first = new_stream(), second = new_stream();
	int32_t *gate = new_gate(first), one = 1, middle = 0, last = 0;
	aclrtEvent event;

	CHECK_OK(aclrtCreateEvent(&event));
	CHECK_OK(aclrtMemcpyAsync(&middle, 4, &one, 4, ACL_MEMCPY_DEFAULT, first));
	CHECK_OK(aclrtRecordEvent(event, first));
	CHECK_OK(aclrtStreamWaitEvent(second, event));
	CHECK_OK(aclrtMemcpyAsync(&last, 4, &middle, 4, ACL_MEMCPY_DEFAULT, second));
	/* Neither a later record nor destroying the event releases the wait. */
	CHECK_OK(aclrtRecordEvent(event, NULL));
	CHECK_OK(aclrtSynchronizeEvent(event));
	CHECK_OK(aclrtDestroyEvent(event));
	check_held(second);
	open_gate(gate);
	CHECK_OK(aclrtSynchronizeStream(second));
	CHECK_EQ(last, 1);
	CHECK_OK(aclrtDestroyStream(first) ?: aclrtDestroyStream(second));
	aclshmem_free(gate);
}

static struct counters {
	int32_t seen[ACLSHMEM_MAX_AIV_PER_NPU], local, global;
} * counters;

static void counting_kernel(void *arg)
{
	int blocks = *(int *)arg, index = aclshmemx_block_index();

	CHECK_EQ(aclshmemx_block_count(), blocks);
	CHECK(index >= 0 && index < blocks);
	counters->seen[index]++;
	for (int round = 1; round <= 3; round++) {
		aclshmem_int32_atomic_inc(&counters->local, my_pe);
		aclshmemx_sync_blocks();
		CHECK_EQ(aclshmem_int32_atomic_fetch(&counters->local, my_pe), round * blocks);
		aclshmem_int32_atomic_inc(&counters->global, next_pe);
		aclshmem_barrier_all();
		CHECK_EQ(aclshmem_int32_atomic_fetch(&counters->global, my_pe), round * blocks);
		aclshmem_sync(ACLSHMEM_TEAM_WORLD);
	}
}

PE_TEST(barriers_span_blocks_and_pes)
{
	int sizes[] = { 1, 2, 5, n_pes > 3 ? 7 : ACLSHMEM_MAX_AIV_PER_NPU, 3 };
	aclrtStream stream = new_stream();

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		counters = symmetric_zeros(sizeof(*counters));
		CHECK_OK(aclshmemx_launch(counting_kernel, &sizes[i], sizes[i],
					  i % 2 ? stream : NULL));
		CHECK_OK(aclrtSynchronizeStream(i % 2 ? stream : NULL));
		for (int block = 0; block < ACLSHMEM_MAX_AIV_PER_NPU; block++)
			CHECK_EQ(counters->seen[block], block < sizes[i]);
		aclshmem_free(counters);
	}
	CHECK(aclshmemx_block_index() == 0 && aclshmemx_block_count() == 1);
	aclshmemx_sync_blocks();
	CHECK_OK(aclrtDestroyStream(stream));
}

static void barrier_kernel(void *team)
{
	aclshmem_barrier(*(aclshmem_team_t *)team);
}

PE_TEST_FROM(2, pes_may_launch_different_numbers_of_blocks)
{
	aclshmem_team_t world = ACLSHMEM_TEAM_WORLD;

	if (my_pe)
		CHECK_OK(aclshmemx_launch(barrier_kernel, &world, my_pe + 1, NULL));
	else
		aclshmem_barrier_all();
	CHECK_OK(aclrtSynchronizeStream(NULL));
}

static void step_kernel(void *arg)
{
	int *steps = arg, before = __atomic_fetch_add(steps, 1, __ATOMIC_RELAXED);

	usleep(aclshmemx_block_index() * 100);
	CHECK_EQ((__atomic_load_n(steps, __ATOMIC_RELAXED) - 1) / 4, before / 4);
}

PE_TEST(a_launch_ends_before_the_next_starts)
{
	aclrtStream stream = new_stream();
	int32_t *gate = new_gate(stream);
	int steps = 0;

	for (int i = 0; i < 20; i++)
		CHECK_OK(aclshmemx_launch(step_kernel, &steps, 4, stream));
	check_held(stream);
	CHECK_EQ(steps, 0);
	open_gate(gate);
	CHECK_OK(aclrtDestroyStream(stream));
	CHECK_EQ(steps, 80);
	aclshmem_free(gate);
}

static void handshake_kernel(void *count)
{
	aclshmem_int32_atomic_inc(count, my_pe);
	aclshmem_int32_wait_until(count, ACLSHMEM_CMP_EQ, 6);
	aclshmemx_sync_blocks();
}

PE_TEST(launches_on_two_streams_run_at_once)
{
	int32_t *count = symmetric_zeros(sizeof(*count));
	aclrtStream stream = new_stream();

	CHECK_OK(aclshmemx_launch(handshake_kernel, count, 2, stream));
	CHECK_OK(aclshmemx_launch(handshake_kernel, count, 4, NULL));
	CHECK_OK(aclrtDestroyStream(stream) ?: aclrtSynchronizeStream(NULL));
	aclshmem_free(count);
}

PE_TEST(bad_launches_are_refused)
{
	CHECK_LOGS(CHECK(aclshmemx_launch(pause_kernel, NULL, 0, NULL) < 0), "aclshmemx_launch");
	CHECK_LOGS(CHECK(aclshmemx_launch(pause_kernel, NULL, 49, NULL) < 0), "49");
	CHECK_LOGS(CHECK(aclshmemx_launch(NULL, NULL, 1, NULL) < 0), "NULL");
}

static void notifying_kernel(void *arg)
{
	char *dst = (char *)arg + aclshmemx_block_index() * BYTES;

	aclshmemx_sdma_get_nbi(dst, (char *)arg + 3 * BYTES, NULL, 0, BYTES, next_pe, 0);
	aclshmemx_sdma_notify_record(NULL, 0, 0);
}

PE_TEST(a_notification_follows_its_blocks_transfers)
{
	aclrtStream producer = new_stream(), consumer = new_stream();
	char *buffers = symmetric_zeros(4 * BYTES);
	int32_t *gate;

	fill_pattern(buffers + 3 * BYTES, BYTES, my_pe);
	gate = new_gate(producer);
	CHECK_OK(aclshmemx_launch(notifying_kernel, buffers, 3, producer));
	for (int block = 0; block < 3; block++) {
		CHECK_OK(aclrtWaitAndResetNotify(aclshmemx_notify(block), consumer, 100));
		if (!block) {
			check_held(consumer);
			open_gate(gate);
		}
		CHECK_OK(aclrtSynchronizeStream(consumer));
		CHECK_PATTERN(buffers + block * BYTES, BYTES, next_pe);
	}
	/* The wait has used the notification up. */
	CHECK_OK(aclrtWaitAndResetNotify(aclshmemx_notify(0), consumer, 0));
	check_held(consumer);
	aclshmemx_sdma_notify_record(NULL, 0, 0);
	CHECK_OK(aclrtDestroyStream(consumer) ?: aclrtDestroyStream(producer));
	CHECK(aclshmemx_notify(47) && !aclshmemx_notify(48) && !aclshmemx_notify(-1));
	aclshmem_free(gate);
	aclshmem_free(buffers);
}

static void *feed_default_stream(void *count)
{
	for (int i = 0; i < 200; i++) {
		aclshmemx_signal_op_on_stream(count, 1, ACLSHMEM_SIGNAL_ADD, next_pe, NULL);
		if (i % 20 == 0)
			CHECK_OK(aclrtSynchronizeStream(NULL) ?: aclrtDestroyStream(new_stream()));
	}
	return NULL;
}

PE_TEST(threads_share_a_stream)
{
	int32_t *count = symmetric_zeros(sizeof(*count));
	pthread_t threads[3];

	for (size_t i = 0; i < COUNT_OF(threads); i++)
		CHECK_OK(pthread_create(&threads[i], NULL, feed_default_stream, count));
	for (size_t i = 0; i < COUNT_OF(threads); i++)
		CHECK_OK(pthread_join(threads[i], NULL));
	aclshmem_barrier_all();
	CHECK_EQ(*count, 600);
	aclshmem_free(count);
}

static void failing_kernel(void *word)
{
	aclshmem_int32_p(word, 1, n_pes);
}

PE_TEST(work_behind_failed_work_is_dropped_until_a_synchronize)
{
	aclrtStream stream = new_stream();
	int32_t *word = symmetric_zeros(sizeof(*word)), *gate = new_gate(stream);

	CHECK_OK(aclshmemx_launch(failing_kernel, word, 1, stream));
	aclshmemx_signal_op_on_stream(word, 1, ACLSHMEM_SIGNAL_ADD, my_pe, stream);
	capture_begin(STDERR_FILENO);
	CHECK_RAISES(open_gate(gate);
		     CHECK_EQ(aclrtSynchronizeStream(stream), ACL_ERROR_INTERNAL_ERROR),
		     "aclshmem_int32_p");
	CHECK_MATCH(capture_end(), "aclshmemx_signal_op_on_stream: dropped");
	aclshmemx_signal_op_on_stream(word, 2, ACLSHMEM_SIGNAL_ADD, my_pe, stream);
	CHECK_OK(aclrtDestroyStream(stream));
	CHECK_EQ(*word, 2);
	aclshmem_free(gate);
	aclshmem_free(word);
}

static void finalize_with_work_queued(int unused)
{
	aclrtStream stream = new_stream();
	int32_t *word, got = 0, copy = 0;

	(void)unused;
	CHECK_OK(aclshmem_init());
	word = symmetric_zeros(sizeof(*word));
	*word = 5;
	aclshmem_barrier_all();
	CHECK_OK(aclshmemx_launch(pause_kernel, NULL, 2, stream));
	aclshmemx_getmem_on_stream(&got, word, sizeof(got), next_pe, stream);
	CHECK_OK(aclshmem_finalize());
	CHECK_EQ(got, 5);
	CHECK_OK(aclrtMemcpyAsync(&copy, 4, &got, 4, ACL_MEMCPY_DEFAULT, stream));
	CHECK_OK(aclrtDestroyStream(stream));
	CHECK_EQ(copy, 5);
}

JOB_TEST(finalize_waits_for_stream_work_and_streams_outlive_it)
{
	CHECK_JOB_OK(job_run(2, finalize_with_work_queued, 0, JOB_NO_INIT));
}

static void wait_for_no_notification(int unused)
{
	(void)unused;
	CHECK_OK(aclrtWaitAndResetNotify(aclshmemx_notify(0), NULL, 1));
	CHECK(aclrtSynchronizeStream(NULL));
}

JOB_TEST(a_notify_wait_that_runs_out_is_an_error)
{
	struct job *job = job_run(1, wait_for_no_notification, 0, 0);

	CHECK_JOB_OK(job);
	CHECK_SAID(job, 0, "aclrtWaitAndResetNotify.* 1 s");
}

PE_TEST(a_team_may_be_destroyed_with_its_barrier_queued)
{
	aclrtStream stream = new_stream();
	int32_t *arrived = symmetric_zeros(sizeof(*arrived)), *gate = new_gate(stream);
	aclshmem_team_t team, next;

	CHECK_OK(aclshmem_team_split_strided(ACLSHMEM_TEAM_WORLD, 0, 1, n_pes, &team));
	aclshmemx_signal_op_on_stream(arrived, 1, ACLSHMEM_SIGNAL_SET, next_pe, stream);
	aclshmemx_barrier_on_stream(team, stream);
	aclshmem_team_destroy(team);
	CHECK_OK(aclshmem_team_split_strided(ACLSHMEM_TEAM_WORLD, 0, 1, n_pes, &next));
	aclshmem_barrier(next);
	aclshmem_team_destroy(next);
	sleep_ms(my_pe);
	open_gate(gate);
	CHECK_OK(aclrtDestroyStream(stream));
	CHECK_EQ(*arrived, 1);
	aclshmem_free(gate);
	aclshmem_free(arrived);
}

static void skipping_kernel(void *unused)
{
	(void)unused;
	if (aclshmemx_block_index() != 2)
		aclshmem_barrier_all();
}

static void self_waiting_kernel(void *unused)
{
	(void)unused;
	if (!aclshmemx_block_index() && aclrtSynchronizeStream(NULL))
		exit(1);
}

static void launch_and_wait(int self_waiting)
{
	aclshmemx_launch(self_waiting ? self_waiting_kernel : skipping_kernel, NULL, 3, NULL);
	aclrtSynchronizeStream(NULL);
}

JOB_TEST(a_kernel_that_can_never_end_is_an_error)
{
	struct job *job = job_run(1, launch_and_wait, false, 0);

	CHECK_EXIT(job, 0, 1);
	CHECK_SAID(job, 0, "aclshmem_barrier_all.*block 2");
	job = job_run(1, launch_and_wait, true, 0);
	CHECK_EXIT(job, 0, 1);
	CHECK_SAID(job, 0, "aclrtSynchronizeStream.*stream");
}

static void fail_then_init_again(int unused)
{
	int32_t *word = symmetric_zeros(sizeof(*word));

	(void)unused;
	raised_begin();
	CHECK_OK(aclshmemx_launch(failing_kernel, word, 1, NULL));
	aclshmemx_signal_op_on_stream(word, 1, ACLSHMEM_SIGNAL_SET, my_pe, NULL);
	aclshmem_finalize();
	CHECK_OK(aclshmem_init());
	word = symmetric_zeros(sizeof(*word));
	aclshmemx_signal_op_on_stream(word, 2, ACLSHMEM_SIGNAL_SET, my_pe, NULL);
	CHECK_OK(aclrtSynchronizeStream(NULL));
	CHECK_EQ(*word, 2);
}

JOB_TEST(dropped_work_is_logged_and_the_error_ends_with_its_instance)
{
	struct job *job = job_run(1, fail_then_init_again, 0, 0);

	CHECK_JOB_OK(job);
	CHECK_SAID(job, 0, "warn: .*aclshmemx_signal_op_on_stream");
}
