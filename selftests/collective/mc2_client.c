// SPDX-License-Identifier: GPL-2.0-only
/* MC2's client: rounds, steps, queues, limits and failures. */
#include <signal.h>

#include "mc2.h"

#define ALLREDUCE(send, recv, repeat, commit) \
	aclshmemx_mc2_allreduce(ctx, send, recv, 1, INT32, SUM, repeat, commit)

static void await_rounds(aclshmemx_mc2_ctx_t *context, int handle, int rounds)
{
	int done;

	while ((done = aclshmemx_mc2_query(context, handle)) < rounds) {
		CHECK(done >= 0);
		sleep_ms(1);
	}
}

PE_TEST(a_round_runs_once_committed_and_without_the_caller)
{
	int32_t send[3] = { 0 }, recv[3] = { -1, -1, -1 };

	open_context();
	begin_client();
	CHECK(aclshmemx_mc2_rank_id(ctx) == my_pe && aclshmemx_mc2_rank_dim(ctx) == n_pes);
	CHECK_EQ(ALLREDUCE(send, recv, 3, false), 0);
	for (int round = 0; round < 3; round++) {
		REFUSED(aclshmemx_mc2_wait(ctx, 0), "not committed");
		/* The program's own collectives on the team go on beside the server's. */
		aclshmem_barrier_all();
		CHECK(aclshmemx_mc2_query(ctx, 0) == round && recv[round] == -1);
		send[round] = round + 1;
		CHECK_OK(aclshmemx_mc2_commit(ctx, 0));
		aclshmem_barrier_all();
		await_rounds(ctx, 0, round + 1);
		CHECK_EQ(recv[round], (round + 1) * n_pes);
		CHECK_OK(aclshmemx_mc2_wait(ctx, 0));
	}
	CHECK_OK(aclshmemx_mc2_commit(ctx, 0));
	REFUSED(aclshmemx_mc2_wait(ctx, 0), "has only 3");
	CHECK_EQ(aclshmemx_mc2_query(ctx, 0), 3);
	close_context();
}

PE_TEST(bad_calls_are_refused_and_take_no_handle)
{
	int32_t send = 1, recv;

	open_context();
	REFUSED(ALLREDUCE(&send, &recv, 1, true), "no client");
	write_all_records();
	write_record(ACLSHMEMX_MC2_CMD_BROADCAST);
	SET(group_name, "other");
	write_record(ACLSHMEMX_MC2_CMD_ALLREDUCE);
	tiling.header.count = 9;
	REFUSED(aclshmemx_mc2_init(ctx, &tiling.header), "count 9");
	tiling.header.count = 8;
	init_and_bind(ctx, 0);
	REFUSED(aclshmemx_mc2_init(ctx, &tiling.header), "already has a client");
	REFUSED(ALLREDUCE(&send, &recv, 1, true), "no record is bound");
	REFUSED(aclshmemx_mc2_set_cc_tiling(ctx, 65), "offset 65");
	REFUSED(aclshmemx_mc2_set_cc_tiling(ctx, tiling.header.offset[6]), "op_type 1 ");
	REFUSED(aclshmemx_mc2_set_cc_tiling(ctx, tiling.header.offset[7]), "\"other\"");
	CHECK_OK(aclshmemx_mc2_set_cc_tiling(ctx, tiling.header.offset[0]));

	REFUSED(ALLREDUCE(NULL, &recv, 1, true), "send is NULL");
	REFUSED(ALLREDUCE(&send, &recv, 0, true), "repeat 0");
	REFUSED(ALLREDUCE(&send, &recv, 256, true), "repeat 256");
#define PREPARE(count, type, op) \
	aclshmemx_mc2_allreduce(ctx, &send, &recv, count, type, op, 2, true)
	REFUSED(PREPARE(0, INT32, SUM), "count is 0");
	REFUSED(PREPARE(UINT64_MAX / 2 + 2, INT32, SUM), "too large");
	REFUSED(PREPARE(1, ACLSHMEMX_MC2_INT128, SUM), "type 12");
	REFUSED(PREPARE(1, 13, SUM), "type 13");
	REFUSED(PREPARE(1, ACLSHMEMX_MC2_FP8E4M3, SUM), "type 15");
	REFUSED(PREPARE(1, INT32, 4), "op 4");
	REFUSED(aclshmemx_mc2_commit(ctx, 0), "handle 0");
	REFUSED(aclshmemx_mc2_wait(ctx, -1), "handle -1");
	REFUSED(aclshmemx_mc2_query(ctx, 63), "handle 63");
	CHECK(!aclshmemx_mc2_window_in(ctx, n_pes) && !aclshmemx_mc2_window_out(ctx, -1));

	for (int i = 0; i < 63; i++)
		CHECK_EQ(ALLREDUCE(&send, &recv, 1, true), i);
	REFUSED(ALLREDUCE(&send, &recv, 1, true), "63");
	REFUSED(aclshmemx_mc2_group_sync(ctx, ctx, 0), "63");
	close_context();
	CHECK_EQ(recv, n_pes);
}

PE_TEST(finalize_cancels_uncommitted_rounds)
{
	int32_t send[2] = { 1, 1 }, recv[3] = { 0 };

	open_context();
	begin_client();
	CHECK_EQ(ALLREDUCE(send, recv, 2, false), 0);
	CHECK_EQ(ALLREDUCE(send, recv + 2, 1, true), 1);
	CHECK_OK(aclshmemx_mc2_commit(ctx, 0));
	REFUSED(aclshmemx_mc2_wait(ctx, 1), "task 0");
	REFUSED(aclshmemx_mc2_finalize(ctx, false), "BatchWrite");
	REFUSED(aclshmemx_mc2_finalize(ctx, true), "task 0 .*1 of 2");
	CHECK(recv[0] == n_pes && recv[1] == 0 && recv[2] == n_pes);
	begin_client();
	CHECK_EQ(ALLREDUCE(send, recv + 1, 1, true), 0);
	close_context();
	CHECK_EQ(recv[1], n_pes);
}

static void steps_body(int step_size)
{
	static const uint16_t sources[] = { 1, 0, 3, 2 }, destinations[] = { 1, 2, 3, 0 };
	const uint64_t counts[] = { 1, 1, 1, 1 }, offsets[] = { 0, 2, 4, 6 };
	int32_t send[8], recv[8];
	uint16_t peers[4];

#define ALLTOALLV(commit) \
	aclshmemx_mc2_alltoallv(ctx, send, counts, offsets, recv, counts, offsets, INT32, 2, commit)
	open_context();
	SET(step_size, step_size);
	write_all_records();
	SET(step_size, 3);
	write_record(ACLSHMEMX_MC2_CMD_ALLTOALLV);
	init_and_bind(ctx, 6);
	CHECK_EQ(ALLTOALLV(false), 0);
	CHECK_EQ(ALLTOALLV(true), 1);
	/* The two handles keep their step size. */
	CHECK_OK(aclshmemx_mc2_set_cc_tiling(ctx, tiling.header.offset[6]));
	REFUSED(ALLTOALLV(true), "step_size 3 does not divide 4");
	REFUSED(aclshmemx_mc2_iterate(ctx, 0, false, peers, step_size + 1), "len");
	REFUSED(aclshmemx_mc2_iterate(ctx, 0, true, peers, step_size), "not committed");

	for (int handle = 0; handle < 2; handle++) {
		for (int step = 0; step < 8; step += step_size) {
			CHECK_EQ(aclshmemx_mc2_iterate(ctx, handle, handle, peers, step_size),
				 step_size);
			if (my_pe == 1)
				CHECK(!memcmp(peers, (handle ? sources : destinations) + step % 4,
					      step_size * sizeof(*peers)));
			for (int i = 0; i < step_size; i++)
				if (handle)
					CHECK_EQ(recv[2 * peers[i] + step / 4],
						 10 * peers[i] + my_pe);
				else
					send[2 * peers[i] + step / 4] = 10 * my_pe + peers[i];
			if (handle)
				continue;
			CHECK_OK(aclshmemx_mc2_commit(ctx, 0));
			CHECK_OK(aclshmemx_mc2_wait(ctx, 0));
			CHECK_EQ(aclshmemx_mc2_query(ctx, 0), step + step_size);
		}
		CHECK_EQ(aclshmemx_mc2_iterate(ctx, handle, handle, peers, step_size), 0);
		/* The second task writes the same values again. */
		await_rounds(ctx, 1, 8);
	}
	close_context();
}

JOB_TEST(steps_of_an_alltoallv)
{
	for (int step_size = 1; step_size <= 4; step_size *= 2)
		CHECK_JOB_OK(job_run(4, steps_body, step_size, 0));
}

static aclshmemx_mc2_write_item_t item_of(const void *from, const void *to, size_t count, int rank)
{
	return (aclshmemx_mc2_write_item_t){ (uintptr_t)from, (uintptr_t)to, count,
					     ACLSHMEMX_MC2_UINT16, rank };
}

PE_TEST(batch_write_is_committed_and_awaited_like_the_rest)
{
	char data[100], *in, *out, *far;
	aclshmemx_mc2_write_item_t items[2];

	open_context();
	SET(queue_num, 2);
	begin_client();
	CHECK_EQ(aclshmemx_mc2_queue_num(ctx), 2);
	in = aclshmemx_mc2_window_in(ctx, my_pe);
	out = aclshmemx_mc2_window_out(ctx, my_pe);
	far = aclshmemx_mc2_window_out(ctx, next_pe) ?: out;
	items[0] = item_of(data, in + WINDOW - 100, 51, next_pe);
	REFUSED(aclshmemx_mc2_batch_write(ctx, items, 1, 0, true), "items.0.*window");
	items[0] = item_of(data, in, 1, n_pes);
	REFUSED(aclshmemx_mc2_batch_write(ctx, items, 1, 0, true), "remote_rank");
	items[0] = item_of(data, in + WINDOW - 100, 50, next_pe);
	items[1] = item_of(data, far + 2, 50, next_pe);
	REFUSED(aclshmemx_mc2_batch_write(ctx, items, 2048, 0, true), "n 2048");
	REFUSED(aclshmemx_mc2_batch_write(ctx, items, 2, 2, true), "queue 2");
	CHECK_EQ(aclshmemx_mc2_batch_write(ctx, items, 2, 1, false), 0);
	memset(items, 0, sizeof(items));
	REFUSED(aclshmemx_mc2_wait(ctx, 0), "not committed");
	fill_pattern(data, sizeof(data), my_pe);
	CHECK_OK(aclshmemx_mc2_commit(ctx, 0));
	CHECK_OK(aclshmemx_mc2_wait(ctx, 0));
	CHECK_EQ(aclshmemx_mc2_query(ctx, 0), 1);
	aclshmem_barrier_all();
	CHECK_PATTERN(in + WINDOW - 100, 100, prev_pe);
	CHECK_PATTERN(out + 2, 100, prev_pe);
	CHECK(!out[0] && !out[1] && !out[102]);
	close_context();
}

PE_TEST(a_queue_barrier_holds_writes_and_they_outlive_an_unsynced_finalize)
{
	const uint16_t early = 1, late = 2;
	aclshmemx_mc2_write_item_t item;
	uint16_t *window;

	open_context();
	SET(queue_num, 2);
	begin_client();
	window = aclshmemx_mc2_window_in(ctx, my_pe);
	CHECK_OK(aclshmemx_mc2_queue_barrier(ctx, 0));
	item = item_of(&late, window, 1, my_pe);
	CHECK_EQ(aclshmemx_mc2_batch_write(ctx, &item, 1, 0, true), 0);
	item = item_of(&early, window, 1, my_pe);
	CHECK_EQ(aclshmemx_mc2_batch_write(ctx, &item, 1, 1, true), 1);
	CHECK_OK(aclshmemx_mc2_wait(ctx, 1));
	REFUSED(aclshmemx_mc2_wait(ctx, 0), "queue barrier");
	CHECK(aclshmemx_mc2_query(ctx, 0) == 0 && *window == early);
	CHECK_OK(aclshmemx_mc2_queue_barrier(ctx, 1));
	CHECK_OK(aclshmemx_mc2_finalize(ctx, false));
	begin_client();
	CHECK_EQ(*window, late);

	CHECK_OK(aclshmemx_mc2_queue_barrier(ctx, 0));
	CHECK_EQ(aclshmemx_mc2_batch_write(ctx, &item, 1, 0, true), 0);
	REFUSED(aclshmemx_mc2_finalize(ctx, true), "queue barrier");
	CHECK_OK(aclshmemx_mc2_ctx_destroy(ctx));
}

PE_TEST(a_group_sync_holds_later_tasks)
{
	int32_t first = 1, second = 0, third = 0;
	aclshmemx_mc2_ctx_t *other;

	open_context();
	other = ctx;
	begin_client();
	CHECK_EQ(ALLREDUCE(&first, &second, 1, false), 0);
	open_context();
	begin_client();
	REFUSED(aclshmemx_mc2_group_sync(ctx, other, 1), "handle 1");
	CHECK_OK(aclshmemx_mc2_group_sync(ctx, other, 0));
	CHECK_EQ(ALLREDUCE(&second, &third, 1, true), 0);
	sleep_ms(20);
	CHECK_EQ(aclshmemx_mc2_query(ctx, 0), 0);
	CHECK_OK(aclshmemx_mc2_commit(other, 0));
	CHECK_OK(aclshmemx_mc2_ctx_destroy(other));
	CHECK_OK(aclshmemx_mc2_wait(ctx, 0));
	CHECK_EQ(third, n_pes * n_pes);
	/* A task that has ended holds nobody. */
	CHECK_OK(aclshmemx_mc2_group_sync(ctx, ctx, 0));
	CHECK_EQ(ALLREDUCE(&first, &third, 1, true), 1);
	close_context();
}

PE_TEST(debug_mode_1_moves_nothing_and_never_blocks)
{
	int32_t send = 1, recv = 0;

	open_context();
	SET(debug_mode, 1);
	begin_client();
	if (my_pe == 0) {
		CHECK_EQ(ALLREDUCE(&send, &recv, 1, true), 0);
		CHECK_OK(aclshmemx_mc2_wait(ctx, 0));
	}
	close_context();
	CHECK_EQ(recv, 0);
}

/* Exits with the number of the first call that failed, after checking its code. */
static void debug_body(int mode)
{
	int want = mode == 255 ? ACLSHMEM_INNER_ERROR : ACLSHMEM_TIMEOUT_ERROR, calls = 0, error;
	int32_t send[30] = { 7 }, recv[30];

	open_context();
	SET(debug_mode, mode);
	begin_client();
	error = ALLREDUCE(send, recv, 30, false);
	for (int round = 0; round < 30 && !error; round++) {
		calls = 1;
		error = aclshmemx_mc2_commit(ctx, 0);
		calls += !error;
		error = error ?: aclshmemx_mc2_wait(ctx, 0);
	}
	calls += !error;
	error = error ?: aclshmemx_mc2_finalize(ctx, true);
	CHECK_EQ(error, mode < 250 ? 0 : want);
	job_post(0, calls);
	aclshmemx_mc2_ctx_destroy(ctx);
}

JOB_TEST(debug_modes_log_or_inject_a_failure)
{
	static const struct {
		int mode, last_call; /* prepare, commit, wait, finalize */
		const char *regex;
	} rows[] = {
		{ 2, 3, "AllReduce task 0, round 30 of 30" },
		{ 3, 3, "send 07 00 00 00.*recv 07 00 00 00" },
		{ 4, 3, "30 rounds took" },
		{ 250, 0, "allreduce: .*debug_mode 250" },
		{ 251, 1, "commit: .*debug_mode 251" },
		{ 252, 2, "debug_mode 252" },
		{ 253, 2, "wait: .*debug_mode 253" },
		{ 254, 3, "finalize: .*debug_mode 254" },
		{ 255, 2, "debug_mode 255" },
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		struct job *job = job_run(1, debug_body, rows[i].mode, 0);

		CHECK_JOB_OK(job);
		CHECK_EQ(job_shared[0], rows[i].last_call);
		CHECK_SAID(job, 0, rows[i].regex);
	}
}

enum trouble {
	ABSENT,
	DIFFERENT,
	DEAD,
};

static void trouble_body(int trouble)
{
	int32_t send[2] = { 0 }, recv[2];

	open_context();
	begin_client();
	if (my_pe == 1 && trouble == DEAD)
		raise(SIGKILL);
	if (trouble == ABSENT)
		CHECK_OK(aclshmemx_mc2_set_timeout(ctx, 50));
	if (my_pe == 0 || trouble == DIFFERENT) {
		CHECK_OK(aclshmemx_mc2_allreduce(ctx, send, recv, my_pe + 1, INT32, SUM, 1, true));
		CHECK_EQ(aclshmemx_mc2_wait(ctx, 0),
			 trouble == ABSENT ? ACLSHMEM_TIMEOUT_ERROR : ACLSHMEMX_MISMATCH);
		CHECK(aclshmemx_mc2_finalize(ctx, true) < 0);
	}
	aclshmem_barrier_all();
	aclshmemx_mc2_ctx_destroy(ctx);
}

JOB_TEST(an_absent_rank_is_a_timeout_that_names_it)
{
	struct job *job = job_run(2, trouble_body, ABSENT, 0);

	CHECK_JOB_OK(job);
	CHECK_SAID(job, 0, "PE 1");
}

JOB_TEST(different_tasks_are_a_mismatch)
{
	CHECK_JOB_OK(job_run(2, trouble_body, DIFFERENT, 0));
}

JOB_TEST(a_dead_rank_is_named)
{
	struct job *job = job_run(2, trouble_body, DEAD, 0);

	CHECK_EXIT(job, 0, 69);
	CHECK_SAID(job, 0, "PE 1");
}
