// SPDX-License-Identifier: GPL-2.0-only
/* What MC2's collectives leave in memory. */
#include <math.h>

#include "lib/proc.h"
#include "mc2.h"

#define MOST_PES 16

enum kind {
	ALLREDUCE,
	ALLGATHER,
	REDUCE_SCATTER,
	ALLTOALL,
	ALLTOALLV,
};

struct trial {
	enum kind kind;
	struct test_team team;
	enum type type;
	int mc2_type, op, repeat;
	size_t count, stride, size;
	bool skip_own;
	int step_size;
	uint64_t key;
	uint64_t counts[MOST_PES][MOST_PES]; /* from, to */
};

static int prepare(const struct trial *t, const void *send, void *recv, bool commit)
{
	uint64_t sends[MOST_PES], receives[MOST_PES], offsets[MOST_PES];

	if (t->kind == ALLREDUCE)
		return aclshmemx_mc2_allreduce(ctx, send, recv, t->count, t->mc2_type, t->op,
					       t->repeat, commit);
	if (t->kind == REDUCE_SCATTER)
		return aclshmemx_mc2_reduce_scatter(ctx, send, recv, t->count, t->mc2_type, t->op,
						    t->stride, t->repeat, commit);
	if (t->kind != ALLTOALLV)
		return (t->kind == ALLGATHER ? aclshmemx_mc2_allgather : aclshmemx_mc2_alltoall)(
			ctx, send, recv, t->count, t->mc2_type, t->stride, t->repeat, commit);
	for (int p = 0; p < t->team.size; p++) {
		sends[p] = t->counts[t->team.rank][p];
		receives[p] = t->counts[p][t->team.rank];
		offsets[p] = p * t->stride;
	}
	return aclshmemx_mc2_alltoallv(ctx, send, sends, offsets, recv, receives, offsets,
				       t->mc2_type, t->repeat, commit);
}

PE_TEST_FROM(2, worked_example)
{
	static const int32_t results[][8] = { { 10, 12, 14, 16 },
					      { 0, 1, 2, 3, 10, 11, 12, 13 },
					      { 18, 20, 22, 24 },
					      { 4, 5, 6, 7, 14, 15, 16, 17 } };
	struct trial trial = { .mc2_type = INT32, .repeat = 2, .count = 2, .stride = 4 };
	void *memory = symmetric_zeros(aclshmemx_mc2_ctx_size(WINDOW));
	int32_t send[8], recv[4][8] = { { 0 } };
	aclshmem_team_t pair;

	CHECK_OK(aclshmem_team_split_strided(ACLSHMEM_TEAM_WORLD, 0, 1, 2, &pair));
	if (my_pe < 2) {
		open_context_on(pair, memory);
		begin_client();
		for (int i = 0; i < 8; i++)
			send[i] = 10 * my_pe + i;
		for (trial.kind = ALLREDUCE; trial.kind <= ALLTOALL; trial.kind++)
			CHECK_EQ(prepare(&trial, send, recv[trial.kind], true), trial.kind);
		REFUSED(aclshmemx_mc2_allgather(ctx, send, recv, 2, INT32, 0, 2, true),
			"stride 0 .* 2 rounds of 2");
		close_context();
		if (my_pe == 1)
			check_bytes("the results", recv, results, sizeof(results));
		aclshmem_team_destroy(pair);
	}
	aclshmem_free(memory);
}

static void model(const struct trial *t, const char *inputs, size_t apart, char *out)
{
	static const enum op ops[] = { OP_sum, OP_prod, OP_max, OP_min };
	size_t block = t->stride * t->size, n = t->count * t->repeat;
	int me = t->team.rank;

	if (t->kind == ALLREDUCE || t->kind == REDUCE_SCATTER) {
		model_reduce(out, inputs + (t->kind == ALLREDUCE ? 0 : me * block), n,
			     apart / t->size, t->team.size, t->type, ops[t->op]);
		return;
	}
	for (int p = 0; p < t->team.size; p++) {
		if (t->kind == ALLTOALLV)
			n = t->counts[p][me] * t->repeat;
		else if (p == me && t->skip_own)
			continue;
		memcpy(out + p * block,
		       inputs + p * apart + (t->kind == ALLGATHER ? 0 : me * block), n * t->size);
	}
}

static void draw(struct trial *t, size_t most_bytes)
{
	static const enum type types[] = { TYPE_int8,	TYPE_int16,  TYPE_int32,  TYPE_half,
					   TYPE_float,	TYPE_int64,  TYPE_uint64, TYPE_uint8,
					   TYPE_uint16, TYPE_uint32, TYPE_double, TYPE_bfloat16 };

	t->mc2_type = most_bytes > 8 * KIB ? ACLSHMEMX_MC2_INT64 :
					     (int)test_random_below(COUNT_OF(types));
	t->type = types[t->mc2_type];
	t->size = type_size(t->type);
	t->op = (int)test_random_below(4);
	t->repeat = most_bytes > 8 * KIB ? 1 : 1 + (int)test_random_below(3);
	t->count = most_bytes > 8 * KIB ? most_bytes / t->size - 3 :
					  1 + random_count(most_bytes / t->size / t->repeat - 4);
	t->stride = t->count * t->repeat + test_random_below(3);
	t->skip_own = test_random_below(2);
	t->step_size = (int[]){ 0, 1, t->team.size }[test_random_below(3)];
	t->key = test_random();
	for (int from = 0; from < t->team.size; from++)
		for (int to = 0; to < t->team.size; to++)
			t->counts[from][to] =
				test_random_below(4) ? test_random_below(t->count + 1) : 0;
}

/* Bit 0 of @private is for the input and bit 1 for the output. */
static void run(const struct trial *t, char *symmetric, int private, bool exact)
{
	size_t bytes = t->stride * t->size * t->team.size;
	size_t input_bytes = t->kind <= ALLGATHER ? t->stride * t->size : bytes;
	char *inputs = malloc(input_bytes * t->team.size), *want = malloc(bytes);
	char *own = malloc(2 * bytes);
	char *send = private & 1 ? own : symmetric, *recv = (private & 2 ? own : symmetric) + bytes;
	int handle, calls = t->repeat;

	CHECK(inputs && want && own);
	for (int p = 0; p < t->team.size; p++)
		model_fill(inputs + p * input_bytes, input_bytes / t->size, t->type, t->key + p,
			   exact);
	memset(want, 0xa5, bytes);
	memset(recv, 0xa5, bytes);
	model(t, inputs, input_bytes, want);
	if (t->kind == ALLTOALLV && t->step_size)
		calls *= t->team.size / t->step_size;

	SET(skip_local_rank_copy, t->skip_own);
	SET(step_size, t->step_size);
	begin_client();
	handle = prepare(t, send, recv, false);
	CHECK_EQ(handle, 0);
	memcpy(send, inputs + t->team.rank * input_bytes, input_bytes);
	for (int i = 0; i < calls; i++)
		CHECK_OK(aclshmemx_mc2_commit(ctx, handle));
	for (int i = 0; i < calls; i++)
		CHECK_OK(aclshmemx_mc2_wait(ctx, handle));
	memset(send, 0x3c, input_bytes);
	check_bytes(text_of("type %d op %d count %zu repeat %d step %d private %d", t->mc2_type,
			    t->op, t->count, t->repeat, t->step_size, private),
		    recv, want, bytes);
	CHECK_OK(aclshmemx_mc2_finalize(ctx, true));
	free(inputs);
	free(want);
	free(own);
}

static void matches_the_model(int kind)
{
	/* More than the server can stage at once. */
	const size_t large = kind <= ALLGATHER ? 1100 * KIB : 3 * MIB / n_pes / 8 * 8;
	char *symmetric = symmetric_zeros(2 * (size_t)n_pes * large);
	void *memory = symmetric_zeros(aclshmemx_mc2_ctx_size(WINDOW));
	struct trial trial = { .kind = kind, .team = random_team() };
	bool member = trial.team.rank >= 0, exact = spans_hosts();

	CHECK(n_pes <= MOST_PES);
	if (member)
		open_context_on(trial.team.handle, memory);
	for (int i = 0; i < 12; i++) {
		/* In the last third, the ranks' buffers are of different kinds. */
		int private = (i + (i >= 8 ? my_pe : 0)) % 4;

		draw(&trial, (i == 0 || i == 3) && n_pes <= 4 ? large : 8 * KIB);
		if (member)
			run(&trial, symmetric, private, exact);
	}
	if (member)
		CHECK_OK(aclshmemx_mc2_ctx_destroy(ctx));
	aclshmem_team_destroy(trial.team.handle);
	aclshmem_free(memory);
	aclshmem_free(symmetric);
}

BEFORE_MAIN(add_models)
{
	static const char *const names[] = { "allreduce", "allgather", "reduce_scatter", "alltoall",
					     "alltoallv" };

	for (int kind = ALLREDUCE; kind <= ALLTOALLV; kind++)
		test_add(matches_the_model, kind, 1, "%s_matches_the_model", names[kind]);
}

PE_TEST(in_place_in_the_window_and_in_private_memory)
{
	int32_t *window, private = my_pe + 1, gathered[MOST_PES];

	open_context();
	window = aclshmemx_mc2_window_in(ctx, my_pe);
	*window = 2;
	gathered[my_pe] = my_pe;
	begin_client();
	CHECK_EQ(aclshmemx_mc2_allreduce(ctx, &private, &private, 1, INT32, SUM, 1, true), 0);
	CHECK_EQ(aclshmemx_mc2_allgather(ctx, &gathered[my_pe], gathered, 1, INT32, 0, 1, true), 1);
	REFUSED(aclshmemx_mc2_alltoall(ctx, window, window, 1, INT32, 0, 1, true), "overlap");
	CHECK_OK(aclshmemx_mc2_finalize(ctx, true));
	CHECK_EQ(private, n_pes * (n_pes + 1) / 2);
	for (int pe = 0; pe < n_pes; pe++)
		CHECK_EQ(gathered[pe], pe);

	SET(skip_buffer_window_copy, 2);
	begin_client();
	REFUSED(aclshmemx_mc2_allreduce(ctx, &private, window, 1, INT32, SUM, 1, true),
		"skip_buffer_window_copy");
	CHECK_EQ(aclshmemx_mc2_allreduce(ctx, window, window, 1, INT32, SUM, 1, true), 0);
	CHECK_OK(aclshmemx_mc2_wait(ctx, 0));
	CHECK_EQ(*window, 2 * n_pes);
	close_context();
}

PE_TEST(reduce_scatter_widens_8_bit_input)
{
	static const struct {
		int type;
		uint8_t bits[4];
		float values[4];
	} rows[] = {
		{ ACLSHMEMX_MC2_INT8, { 0x7f, 0x80, 0xff, 0 }, { 127, -128, -1, 0 } },
		{ ACLSHMEMX_MC2_UINT8, { 0x7f, 0x80, 0xff, 0 }, { 127, 128, 255, 0 } },
		{ ACLSHMEMX_MC2_FP8E4M3, { 0x7e, 0xbc, 0x01, 0x7f }, { 448, -1.5, 0x1p-9, NAN } },
		{ ACLSHMEMX_MC2_FP8E5M2,
		  { 0x7b, 0xbe, 0x01, 0x7c },
		  { 57344, -1.5, 0x1p-16, INFINITY } },
		{ ACLSHMEMX_MC2_FP8E8M0, { 127, 130, 0, 0xff }, { 1, 8, 0x1p-127, NAN } },
	};
	uint8_t send[MOST_PES][4];

	open_context();
	for (size_t i = 0; i < 2 * COUNT_OF(rows); i++) {
		__typeof__(rows[0]) *row = &rows[i / 2];
		bool narrow = i % 2;
		union {
			float floats[4];
			uint16_t bfloats[4];
		} recv;

		for (int pe = 0; pe < n_pes; pe++)
			memcpy(send[pe], row->bits, 4);
		SET(reduce_type, SUM, narrow ? ACLSHMEMX_MC2_BFP16 : ACLSHMEMX_MC2_FP32, row->type);
		CHECK_OK(aclshmemx_mc2_get_init_tiling(&config, &tiling.header));
		write_record(ACLSHMEMX_MC2_CMD_REDUCE_SCATTER);
		init_and_bind(ctx, 1);
		REFUSED(aclshmemx_mc2_reduce_scatter(ctx, send, &recv, 1, INT32, SUM, 0, 1, true),
			"src_data_type");
		CHECK_OK(aclshmemx_mc2_reduce_scatter(ctx, send, &recv, 2, row->type, SUM, 4, 2,
						      true));
		CHECK_OK(aclshmemx_mc2_finalize(ctx, true));
		for (int e = 0; e < 4; e++) {
			float want = row->values[e] * (float)n_pes;
			float got = narrow ? aclshmemx_bfloat16_decode(recv.bfloats[e]) :
					     recv.floats[e];

			if (narrow)
				want = aclshmemx_bfloat16_decode(aclshmemx_bfloat16_encode(want));
			CHECK_THAT(got == want || (isnan(got) && isnan(want)),
				   "type %d: %g is not %g", row->type, got, want);
		}
	}
	CHECK_OK(aclshmemx_mc2_ctx_destroy(ctx));
}

/* A named ACLSHMEM_ENGINE would override comm_engine. */
PE_TEST(comm_engine_chooses_the_copy_queue_where_there_is_one)
{
	bool has_choice = on_device() && !getenv("ACLSHMEM_ENGINE") && !spans_hosts();
	char *send = symmetric_zeros((n_pes + 1) * WINDOW), *recv = send + WINDOW;

	open_context();
	for (int engine = 0; engine <= ACLSHMEMX_MC2_ENGINE_CCU_SCHED; engine++) {
		long before = queue_bytes();

		fill_pattern(send, WINDOW, 10 * engine + my_pe);
		SET(comm_engine, engine);
		begin_client();
		CHECK_OK(aclshmemx_mc2_allgather(ctx, send, recv, WINDOW, ACLSHMEMX_MC2_HIF8, 0, 1,
						 true));
		CHECK_OK(aclshmemx_mc2_finalize(ctx, true));
		for (int pe = 0; pe < n_pes; pe++)
			CHECK_PATTERN(recv + pe * WINDOW, WINDOW, 10 * engine + pe);
		if (has_choice)
			CHECK_EQ(queue_bytes() > before, engine != 1 && engine != 3 && engine != 4);
		aclshmem_barrier_all();
	}
	CHECK_OK(aclshmemx_mc2_ctx_destroy(ctx));
	aclshmem_free(send);
}
