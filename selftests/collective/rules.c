// SPDX-License-Identifier: GPL-2.0-only
/* What the collectives promise besides their results, and what they refuse. */
#include <pthread.h>
#include <signal.h>

#include "model.h"

#define WORLD ACLSHMEM_TEAM_WORLD
#define REFUSED(call, regex) CHECK_LOGS(CHECK_EQ(call, ACLSHMEM_INVALID_PARAM), regex)

/* In half, 2048 + 1 is 2048 again; in bfloat16, 256 + 1 is 256. */
PE_TEST_FROM(3, short_floats_are_accumulated_in_float)
{
	const size_t most = 5000;
	half *halves = symmetric_zeros(most * sizeof(half));
	bfloat16_t *bfloats = symmetric_zeros(most * sizeof(bfloat16_t));

	for (size_t n = 5; n <= most; n *= 1000) {
		for (size_t i = 0; i < n; i++) {
			halves[i] = aclshmemx_half_from_float(my_pe ? 1 : 2048);
			bfloats[i] = aclshmemx_bfloat16_from_float(my_pe ? 1 : 256);
		}
		CHECK_OK(aclshmem_half_sum_reduce(WORLD, halves, halves, n));
		CHECK_OK(aclshmem_bfloat16_sum_reduce(WORLD, bfloats, bfloats, n));
		CHECK_EQ(halves[n - 1].bits, aclshmemx_half_encode(2047 + n_pes));
		CHECK_EQ(bfloats[n - 1].bits, aclshmemx_bfloat16_encode(255 + n_pes));
	}
	aclshmem_free(halves);
	aclshmem_free(bfloats);
}

PE_TEST_FROM(2, rounded_sums_have_the_same_bits_on_every_pe_and_run)
{
	const size_t most = 30000;
	float *source = symmetric_zeros(3 * most * sizeof(float));
	float *sum = source + most, *first = sum + most;

	model_fill(source, most, TYPE_float, my_pe + 1, false);
	for (size_t n = 3; n <= most; n *= 10) {
		for (int run = 0; run < 3; run++) {
			if (test_random_below(n_pes) == (uint64_t)my_pe)
				sleep_ms(2);
			CHECK_OK(aclshmem_float_sum_reduce(WORLD, sum, source, n));
			if (!run)
				CHECK_OK(aclshmem_float_broadcast(WORLD, first, sum, n, 0));
			check_bytes("the sum", sum, first, n * sizeof(float));
		}
	}
	aclshmem_free(source);
}

/* On most machines these buffers overflow the cache, and the results are streamed. */
PE_TEST_FROM(2, a_sum_larger_than_the_cache)
{
	const size_t n = scaled(8 * MIB) / n_pes + 3;
	int32_t *source = symmetric_zeros((2 * n + 1) * sizeof(*source)), *sums = source + n;

	for (size_t i = 0; i < n; i++)
		source[i] = (int32_t)i + my_pe;
	CHECK_OK(aclshmem_int32_sum_reduce(WORLD, sums, source, n));
	for (size_t i = 0; i < n; i++)
		CHECK_EQ(sums[i], i * n_pes + n_pes * (n_pes - 1) / 2);
	CHECK_EQ(sums[n], 0);
	aclshmem_free(source);
}

/* Small collectives store few arrival words, and an old one must not pass for a new one. */
PE_TEST_FROM(2, a_barrier_holds_after_any_number_of_small_collectives)
{
	int64_t *values = symmetric_zeros(2 * sizeof(*values));

	for (int count = 120; count < 136; count++) {
		for (int i = 0; i < count; i++)
			CHECK_OK(aclshmem_int64_max_reduce(WORLD, values, values, 1));
		if (my_pe == 1) {
			sleep_ms(1);
			aclshmem_int64_p(&values[1], count, 0);
		}
		aclshmem_barrier_all();
		CHECK_EQ(values[1], my_pe ? 0 : count);
	}
	aclshmem_free(values);
}

struct chain {
	aclshmem_team_t team;
	int64_t *values;
	size_t n;
};

/* Each call feeds the next, so one that ends early or late changes the result. */
static void *run_chain(void *arg)
{
	const struct chain *chain = arg;
	int64_t *values = chain->values, want = 0;

	for (int i = 0; i < 300; i++) {
		values[chain->n - 1] += my_pe == i % n_pes ? i : 0;
		CHECK_OK(aclshmem_int64_max_reduce(chain->team, values, values, chain->n));
		values[chain->n - 1] += my_pe;
		CHECK_OK(
			aclshmem_int64_broadcast(chain->team, values, values, chain->n, i % n_pes));
		want += i + i % n_pes;
		CHECK_EQ(values[chain->n - 1], want);
	}
	return NULL;
}

PE_TEST(back_to_back_on_two_teams_at_once)
{
	int64_t *values = symmetric_zeros(1001 * sizeof(int64_t));
	struct chain small = { WORLD, values, 1 }, large = { .values = values + 1, .n = 1000 };
	pthread_t thread;

	CHECK_OK(aclshmem_team_split_strided(WORLD, 0, 1, n_pes, &large.team));
	CHECK_OK(pthread_create(&thread, NULL, run_chain, &large));
	run_chain(&small);
	CHECK_OK(pthread_join(thread, NULL));
	aclshmem_team_destroy(large.team);
	aclshmem_free(values);
}

static void sum_blocks(void *arg)
{
	int32_t *values = arg;

	values[aclshmemx_block_index()] = aclshmemx_block_index() + 1;
	CHECK_OK(aclshmem_int32_sum_reduce(WORLD, values, values, aclshmemx_block_count()));
	for (int block = 0; block < aclshmemx_block_count(); block++)
		CHECK_EQ(values[block], (block + 1) * n_pes);
}

static void sum_own_value(void *arg)
{
	int32_t *value = (int32_t *)arg + aclshmemx_block_index();

	*value = aclshmemx_block_index() + 1;
	CHECK_OK(aclshmem_int32_sum_reduce(WORLD, value, value, 1));
	CHECK_EQ(*value, (aclshmemx_block_index() + 1) * n_pes);
}

PE_TEST(blocks_of_a_launch_share_a_run_only_of_the_same_call)
{
	int32_t *values = symmetric_zeros(3 * sizeof(int32_t));

	CHECK_OK(aclshmemx_launch(sum_blocks, values, 3, NULL));
	CHECK_OK(aclshmemx_launch(sum_own_value, values, 3, NULL));
	CHECK_OK(aclrtSynchronizeStream(NULL));
	aclshmem_free(values);
}

PE_TEST(a_stream_keeps_order_and_copies_the_arrays)
{
	int32_t *gate = symmetric_zeros((1 + 2 * n_pes) * sizeof(int32_t));
	int32_t *source = gate + 1, *dest = source + n_pes;
	size_t counts[n_pes], offsets[n_pes];
	aclrtStream stream;

	CHECK_OK(aclrtCreateStream(&stream));
	for (int pe = 0; pe < n_pes; pe++) {
		counts[pe] = 1;
		offsets[pe] = pe;
	}
	aclshmemx_signal_wait_until_on_stream(gate, ACLSHMEM_CMP_EQ, 1, stream);
	CHECK_OK(aclshmemx_int32_alltoallv_on_stream(WORLD, dest, counts, offsets, source, counts,
						     offsets, stream));
	CHECK_OK(aclshmemx_int32_sum_reduce_on_stream(WORLD, dest, dest, n_pes, stream));
	memset(counts, 0xff, sizeof(counts));
	for (int pe = 0; pe < n_pes; pe++)
		source[pe] = 100 * my_pe + 1;
	aclshmemx_signal_op(gate, 1, ACLSHMEM_SIGNAL_SET, my_pe);
	CHECK_OK(aclrtDestroyStream(stream));
	for (int pe = 0; pe < n_pes; pe++)
		CHECK_EQ(dest[pe], n_pes * (100 * pe + 1));
	aclshmem_free(gate);
}

PE_TEST(a_refused_call_does_nothing)
{
	int32_t *block = symmetric_zeros(KIB), *other = block + 128, private = 0;
	size_t ones[n_pes], far[n_pes], zeros[n_pes];

	for (int pe = 0; pe < n_pes; pe++) {
		ones[pe] = 1;
		far[pe] = SIZE_MAX / 4;
		zeros[pe] = 0;
	}
	REFUSED(aclshmem_int32_sum_reduce(77, block, other, 1),
		"aclshmem_int32_sum_reduce: team 77");
	REFUSED(aclshmem_int32_sum_reduce(ACLSHMEM_TEAM_INVALID, block, other, 1), "team -1");
	REFUSED(aclshmem_int32_sum_reduce(WORLD, &private, other, 1), "dest .*heap");
	REFUSED(aclshmem_int32_sum_reduce(WORLD, block, NULL, 1), "source .*heap");
	REFUSED(aclshmem_int32_sum_reduce(WORLD, block, block + 1, 2), "overlap");
	REFUSED(aclshmem_int32_alltoall(WORLD, block + 1, block, 2), "overlap");
	REFUSED(aclshmem_int32_fcollect(WORLD, block, other, SIZE_MAX / 2), "n [0-9]+ ");
	REFUSED(aclshmem_fcollectmem(WORLD, block, other, 30 * GIB), "heap");
	REFUSED(aclshmem_broadcastmem(WORLD, block, other, 4, n_pes), "root [0-9]+ is not in");
	REFUSED(aclshmemx_broadcastmem_on_stream(WORLD, block, other, 4, -1, NULL), "root -1");
	REFUSED(aclshmemx_int32_alltoallv(WORLD, block, ones, NULL, other, ones, zeros), "NULL");
	REFUSED(aclshmemx_int32_alltoallv(WORLD, block, ones, zeros, other, ones, far),
		"source_offsets\\[0\\]");
	REFUSED(aclshmemx_int32_alltoallv(WORLD, block, ones, zeros, block, ones, zeros),
		"overlap");
	CHECK_FILLED(block, KIB, 0);
	CHECK_OK(aclshmem_int32_sum_reduce(WORLD, NULL, NULL, 0));
	*block = 1;
	CHECK_OK(aclshmem_int32_sum_reduce(WORLD, block, block, 1));
	CHECK_EQ(*block, n_pes);
	aclshmem_free(block);
}

/* Too many members for one payload to hold an alltoallv's counts, or for all to read all. */
static void many_members_body(int unused)
{
	int32_t *source = symmetric_zeros(4 * KIB), *dest = source + 512;
	size_t counts[n_pes], offsets[n_pes];

	(void)unused;
	for (int pe = 0; pe < n_pes; pe++) {
		counts[pe] = (pe + my_pe) % 3;
		offsets[pe] = 2 * (size_t)pe;
		source[2 * pe] = source[2 * pe + 1] = 100 * my_pe + pe + 1;
	}
	CHECK_OK(aclshmemx_int32_alltoallv(WORLD, dest, counts, offsets, source, counts, offsets));
	for (int i = 0; i < 2 * n_pes; i++)
		CHECK_EQ(dest[i], (size_t)i % 2 < counts[i / 2] ? 100 * (i / 2) + my_pe + 1 : 0);
	CHECK_OK(aclshmem_int32_max_reduce(WORLD, dest, source, 2 * (size_t)n_pes));
	for (int i = 0; i < 2 * n_pes; i++)
		CHECK_EQ(dest[i], 100 * (n_pes - 1) + i / 2 + 1);
}

JOB_TEST(a_team_of_40)
{
	CHECK_JOB_OK(job_run(40, many_members_body, 0, 0));
}

/* A new team takes over the slot of the last, with what that left in it. */
PE_TEST_FROM(2, a_pair_never_takes_an_earlier_payload)
{
	int64_t *value = symmetric_zeros(sizeof(*value));

	for (int64_t i = 0; i < 20; i++) {
		aclshmem_team_t pair;

		CHECK_OK(aclshmem_team_split_strided(WORLD, 0, 1, 2, &pair));
		for (int repeat = 0; repeat < 2 && my_pe < 2; repeat++) {
			*value = i + repeat + my_pe;
			if (my_pe == i % 2)
				sleep_ms(1);
			CHECK_OK(aclshmem_int64_sum_reduce(pair, value, value, 1));
			CHECK_EQ(*value, 2 * (i + repeat) + 1);
			/* The round's number in a word comes round again. */
			for (int barrier = 0; barrier < 127; barrier++)
				aclshmem_barrier(pair);
		}
		aclshmem_team_destroy(pair);
	}
	aclshmem_free(value);
}

JOB_TEST(a_call_before_init_is_refused)
{
	CHECK_LOGS(CHECK_EQ(aclshmem_fcollectmem(WORLD, NULL, NULL, 0), ACLSHMEM_NOT_INITED),
		   "aclshmem_fcollectmem");
}

static void ignore(int code, const char *message, void *arg)
{
	(void)code;
	(void)arg;
	fprintf(stderr, "%s\n", message);
}

enum difference {
	COUNT,
	TYPE,
	OPERATION,
	ROOT,
	ADDRESS,
	KIND,
	VARYING_COUNT,
};

static int differ(enum difference difference, int32_t *block, bool odd)
{
	size_t counts[] = { 1, 1, 1 }, offsets[] = { 0, 2, 4 }, expected[] = { 1 + odd, 1, 1 };

	if (difference == ROOT)
		return aclshmem_int32_broadcast(WORLD, block, block, 4, odd);
	if (difference == VARYING_COUNT)
		return aclshmemx_int32_alltoallv(WORLD, block, expected, offsets, block + 8, counts,
						 offsets);
	if (odd && difference == TYPE)
		return aclshmem_float_sum_reduce(WORLD, (float *)block, (float *)block, 500);
	if (odd && difference == OPERATION)
		return aclshmem_int32_max_reduce(WORLD, block, block, 500);
	if (odd && difference == KIND)
		return aclshmem_int32_fcollect(WORLD, block, block, 500);
	block += odd && difference == ADDRESS;
	return aclshmem_int32_sum_reduce(WORLD, block, block, odd && difference == COUNT ? 2 : 500);
}

static void mismatch_body(int difference)
{
	int32_t *block = symmetric_zeros(8 * KIB);

	aclshmemx_set_error_handler(ignore, NULL);
	CHECK_EQ(differ(difference, block, my_pe == 1), ACLSHMEMX_MISMATCH);
}

static void mismatch(int difference)
{
	struct job *job = job_run(3, mismatch_body, difference, 0);

	for (int pe = 0; pe < 3; pe++)
		CHECK_THAT(job->process[pe].status != CHECK_FAILED_STATUS, "PE %d: %s", pe,
			   job_output(job, pe));
	CHECK_SAID(job, 1,
		   difference == VARYING_COUNT ? "dest_counts\\[0\\] is 2.* sends 1" : "PE [02]");
}

BEFORE_MAIN(add_mismatches)
{
	static const char *const names[] = { "count",	"type", "operation",	  "root",
					     "address", "kind", "alltoallv_count" };

	for (int i = 0; i < (int)COUNT_OF(names); i++)
		test_add(mismatch, i, 0, "every_member_hears_of_a_different_%s", names[i]);
}

static void death_body(int n)
{
	float *block = symmetric_zeros(n * sizeof(float));

	if (my_pe == 1)
		raise(SIGKILL);
	aclshmem_float_sum_reduce(WORLD, block, block, n);
}

JOB_TEST(a_dead_member_is_named)
{
	for (int n = 1; n <= 10000; n *= 10000) {
		struct job *job = job_run(3, death_body, n, 0);

		CHECK_EXIT(job, 0, 69);
		CHECK_SAID(job, 0, "PE 1");
	}
}
