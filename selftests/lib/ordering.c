// SPDX-License-Identifier: GPL-2.0-only
/* When transfers are complete, and what waits see. Tests named dN are faults of CANN SHMEM. */
#include "copy_model.h"

#include <math.h>
#include <pthread.h>
#include <sys/mman.h>

#define LARGE scaled(256 * KIB)

/* clang-format off */
#define LARGE_COPIES(C)										\
	C(put, 1, PUT, aclshmem_putmem(a->dst, a->src, a->n, a->pe))				\
	C(get, 1, GET, aclshmem_getmem(a->dst, a->src, a->n, a->pe))				\
	C(put_nbi, 1, PUT, aclshmem_putmem_nbi(a->dst, a->src, a->n, a->pe))			\
	C(get_nbi, 1, GET, aclshmem_getmem_nbi(a->dst, a->src, a->n, a->pe); aclshmem_quiet())	\
	C(signal, 1, SIGNAL,									\
	  aclshmem_putmem_signal_nbi(a->dst, a->src, a->n, a->sig, a->value, a->op, a->pe))	\
	C(sdma_put, 1, PUT, aclshmemx_sdma_put_nbi((char *)a->dst, a->src, NULL, 0, a->n, a->pe, 0)) \
	C(udma_signal, 1, SIGNAL64, aclshmemx_udma_put_signal_nbi((char *)a->dst, a->src, a->n,	\
								  a->sig, a->value, a->pe))
#define STRIDED_COPIES(C, BITS, NAME)								\
	C(iput##BITS, BITS / 8, STRIDED,							\
	  aclshmem_iput##BITS(a->dst, a->src, a->rows.dst_ld, a->rows.src_ld, a->n, a->pe))	\
	C(iget##BITS, BITS / 8, STRIDED | GET,							\
	  aclshmem_iget##BITS(a->dst, a->src, a->rows.dst_ld, a->rows.src_ld, a->n, a->pe))	\
	C(put_2d_##BITS, BITS / 8, ROWS, aclshmemx_##NAME##_put_2d(a->dst, a->src, &a->rows, a->pe)) \
	C(get_2d_##BITS, BITS / 8, ROWS | GET,							\
	  aclshmemx_##NAME##_get_2d(a->dst, a->src, &a->rows, a->pe))				\
	C(signal_2d_##BITS, BITS / 8, ROWS | SIGNAL, aclshmemx_##NAME##_put_signal_2d(a->dst,	\
	  a->src, &a->rows, a->sig, a->value, a->op, a->pe))
#define SHAPED_COPIES(C) \
	STRIDED_COPIES(C, 8, int8) STRIDED_COPIES(C, 16, half) STRIDED_COPIES(C, 32, float) \
	STRIDED_COPIES(C, 64, double)
#define WRAPPER(ID, SIZE, KIND, ...) static void ID##_call(const struct copy_arguments *a) { __VA_ARGS__; }
#define ROW(ID, SIZE, KIND, ...) { #ID, SIZE, KIND, ID##_call },

LARGE_COPIES(WRAPPER)
SHAPED_COPIES(WRAPPER)
static const struct copy_call large_copies[] = { LARGE_COPIES(ROW) };
static const struct copy_call shaped_copies[] = { SHAPED_COPIES(ROW) };
/* clang-format on */

PE_TEST(large_copies_match_a_model)
{
	check_copy_calls(large_copies, COUNT_OF(large_copies), scaled(MIB / n_pes) / 4096 * 4096);
}

PE_TEST(strided_and_2d_copies_match_a_model)
{
	for (size_t bytes = 512; bytes <= scaled(16 * KIB); bytes *= 2)
		check_copy_calls(shaped_copies, COUNT_OF(shaped_copies), bytes);
}

PE_TEST(every_small_size_and_alignment)
{
	enum {
		MOST = 300,
		ROOM = MOST + 32
	};
	char *remote = symmetric_zeros(ROOM), src[ROOM], expected[ROOM], got[ROOM];

	for (size_t bytes = 0; bytes <= MOST; bytes++) {
		size_t from = test_random_below(16), to = test_random_below(16);

		fill_pattern(src, ROOM, bytes);
		aclshmem_getmem(expected, remote, ROOM, next_pe);
		memcpy(expected + to, src + from, bytes);
		aclshmem_putmem(remote + to, src + from, bytes, next_pe);
		aclshmem_quiet();
		aclshmem_getmem(got, remote, ROOM, next_pe);
		CHECK_THAT(!memcmp(got, expected, ROOM), "put of %zu bytes", bytes);

		memset(got, 0, ROOM);
		aclshmem_getmem(got + from, remote + to, bytes, next_pe);
		CHECK_THAT(!memcmp(got + from, src + from, bytes), "get of %zu bytes", bytes);
		CHECK_FILLED(got, from, 0);
		CHECK_FILLED(got + from + bytes, ROOM - from - bytes, 0);
	}
	aclshmem_free(remote);
}

PE_TEST(a_read_only_source_is_accepted)
{
	char *src = mmap(NULL, LARGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *dst = symmetric_zeros(LARGE);

	fill_pattern(src, LARGE, my_pe);
	CHECK_OK(mprotect(src, LARGE, PROT_READ));
	aclshmemx_sdma_put_nbi(dst, src, NULL, 0, LARGE, next_pe, 0);
	aclshmem_barrier_all();
	CHECK_PATTERN(dst, LARGE, prev_pe);
	munmap(src, LARGE);
	aclshmem_free(dst);
}

PE_TEST(d8_blocking_calls_block)
{
	char *dst = symmetric_zeros(2 * LARGE), *src = dst + LARGE;

	for (size_t bytes = 8; bytes <= LARGE; bytes *= 8) {
		fill_pattern(src, bytes, my_pe);
		aclshmem_putmem(dst, src, bytes, next_pe);
		memset(src, 0, bytes);
		aclshmem_barrier_all();
		CHECK_PATTERN(dst, bytes, prev_pe);
		aclshmem_getmem(src, dst, bytes, next_pe);
		CHECK_PATTERN(src, bytes, my_pe);
		aclshmem_barrier_all();
	}
	aclshmem_free(dst);
}

enum {
	ENGINES = 4,
	QUIETS = 7
};

static void put_by(int engine, char *dst, const char *src)
{
	if (engine == 0)
		aclshmem_putmem_nbi(dst, src, LARGE, next_pe);
	else if (engine == 1)
		aclshmemx_sdma_put_nbi(dst, src, NULL, 0, LARGE, next_pe, 0);
	else if (engine == 2)
		aclshmemx_udma_put_nbi(dst, src, NULL, LARGE, next_pe);
	else
		aclshmemx_roce_put_nbi(dst, src, NULL, LARGE, next_pe);
}

static void *quiet_in_thread(void *unused)
{
	aclshmem_quiet();
	return unused;
}

static void quiet_by(int quiet)
{
	pthread_t thread;

	if (quiet == 0)
		aclshmem_quiet();
	else if (quiet == 1)
		aclshmem_fence();
	else if (quiet == 2)
		aclshmemx_mte_quiet();
	else if (quiet == 3)
		aclshmemx_sdma_quiet(NULL, 0, 0);
	else if (quiet == 4)
		aclshmemx_udma_quiet(next_pe);
	else if (quiet == 5)
		aclshmemx_roce_quiet(next_pe, NULL, 0);
	else
		CHECK_OK(pthread_create(&thread, NULL, quiet_in_thread, NULL) ?:
				 pthread_join(thread, NULL));
}

/* The source is spoilt at once after the quiet, and the target looks as soon as it has the flag. */
PE_TEST(d9_every_quiet_completes_every_engine)
{
	char *dst = symmetric_zeros(2 * LARGE), *src = dst + LARGE;
	int32_t *flag = symmetric_zeros(sizeof(*flag));

	for (int round = 1; round <= ENGINES * QUIETS; round++) {
		memset(src, round, LARGE);
		put_by(round % ENGINES, dst, src);
		quiet_by(round % QUIETS);
		src[LARGE - 1] = 0;
		aclshmem_int32_atomic_set(flag, round, next_pe);
		aclshmem_int32_wait_until(flag, ACLSHMEM_CMP_EQ, round);
		CHECK_FILLED(dst, LARGE, round);
		aclshmem_barrier_all();
	}
	aclshmem_free(flag);
	aclshmem_free(dst);
}

PE_TEST(a_put_arrives_without_a_quiet)
{
	char *dst = symmetric_zeros(2 * LARGE), *src = dst + LARGE;

	for (int engine = 0; engine < ENGINES; engine++) {
		memset(src, engine + 1, LARGE);
		put_by(engine, dst, src);
		while (((volatile char *)dst)[LARGE - 1] != engine + 1)
			sleep_ms(1);
		aclshmem_barrier_all();
	}
	aclshmem_free(dst);
}

/* More transfers than any ring holds, with no quiet between them. */
PE_TEST(thousands_of_transfers_in_flight)
{
	enum {
		PIECE = 40,
		BYTES = 5000 * PIECE
	};
	char *dst = symmetric_zeros(2 * BYTES), *src = dst + BYTES;

	fill_pattern(src, BYTES, my_pe);
	for (size_t at = 0; at < BYTES; at += PIECE)
		aclshmemx_sdma_put_nbi(dst + at, src + at, NULL, 0, PIECE, next_pe, 0);
	aclshmem_barrier_all();
	CHECK_PATTERN(dst, BYTES, prev_pe);
	aclshmem_free(dst);
}

PE_TEST(d14_any_takes_true_elements_in_turn)
{
	int32_t ones[2] = { 1, 1 }, others[3] = { 1, 1, 1 };
	unsigned int tested = 0, waited = 0, interleaved = 0;

	for (int i = 0; i < 100; i++)
		tested |= 1U << aclshmem_int32_test_any(ones, 2, NULL, ACLSHMEM_CMP_EQ, 1);
	for (int i = 0; i < 100; i++)
		waited |= 1U << aclshmem_int32_wait_until_any(ones, 2, NULL, ACLSHMEM_CMP_EQ, 1);
	/* Calls on another set in between must not starve an element either. */
	for (int i = 0; i < 100; i++) {
		interleaved |= 1U << aclshmem_int32_test_any(ones, 2, NULL, ACLSHMEM_CMP_EQ, 1);
		aclshmem_int32_test_any(others, 2 + i / 50, NULL, ACLSHMEM_CMP_EQ, 1);
	}
	CHECK(tested == 3 && waited == 3);
	CHECK_EQ(interleaved, 3);
}

PE_TEST_FROM(2, d15_signal_wait_gives_the_value_it_saw)
{
	int32_t *sig = symmetric_zeros(2 * sizeof(*sig)), *done = sig + 1;

	if (my_pe == 0) {
		for (int i = 0; !aclshmem_int32_test(done, ACLSHMEM_CMP_EQ, 1); i++)
			aclshmemx_signal_op(sig, 1 + i % 2, ACLSHMEM_SIGNAL_SET, 1);
	} else if (my_pe == 1) {
		double end = seconds_now() + 0.1;

		while (seconds_now() < end)
			CHECK_EQ(aclshmem_signal_wait_until(sig, ACLSHMEM_CMP_EQ, 1), 1);
		aclshmem_int32_p(done, 1, 0);
	}
	aclshmem_free(sig);
}

PE_TEST(d20_nan_meets_only_not_equal)
{
	float *value = symmetric_zeros(sizeof(*value));

	*value = NAN;
	for (int cmp = ACLSHMEM_CMP_EQ; cmp <= ACLSHMEM_CMP_LE; cmp++)
		CHECK_EQ(aclshmem_float_test(value, cmp, 0), cmp == ACLSHMEM_CMP_NE);
	aclshmem_barrier_all();
	if (!my_pe) {
		sleep_ms(10);
		aclshmem_float_p(value, 2, next_pe);
	}
	aclshmem_float_wait_until(value, ACLSHMEM_CMP_GT, 0);
	CHECK(*value == 2);
	if (my_pe)
		aclshmem_float_p(value, 2, next_pe);
	aclshmem_free(value);
}

static void *store_later(void *word)
{
	sleep_ms(20);
	__atomic_store_n((int64_t *)word, 9, __ATOMIC_RELEASE);
	return NULL;
}

PE_TEST(a_sleeping_wait_notices_a_plain_store_anywhere)
{
	int64_t *symmetric = symmetric_zeros(2 * sizeof(*symmetric)), on_stack = 0;
	int64_t *words[] = { symmetric, &on_stack, aclshmem_ptr(symmetric + 1, next_pe) };

	for (size_t i = 0; i < COUNT_OF(words) && words[i]; i++) {
		pthread_t storer;

		CHECK_OK(pthread_create(&storer, NULL, store_later, words[i]));
		aclshmem_int64_wait(words[i], 0);
		CHECK_EQ(*words[i], 9);
		CHECK_OK(pthread_join(storer, NULL));
	}
	aclshmem_free(symmetric);
}

/* Pauses of random length catch the waiter spinning, yielding, falling asleep and asleep. */
PE_TEST_FROM(2, a_token_goes_round_the_ring)
{
	int32_t *token = symmetric_zeros(sizeof(*token));

	for (int lap = 1; lap <= (int)scaled(400 / n_pes); lap++) {
		if (my_pe)
			aclshmem_signal_wait_until(token, ACLSHMEM_CMP_EQ, lap);
		usleep(test_random_below(1 << test_random_below(10)));
		aclshmemx_signal_op(token, 1, ACLSHMEM_SIGNAL_ADD, next_pe);
		aclshmem_signal_wait_until(token, ACLSHMEM_CMP_GE, lap);
	}
	aclshmem_free(token);
}

enum {
	THREADS = 4,
	TURNS = 32,
	MESSAGE = 4096
};

static struct lane {
	char src[MESSAGE], dst[MESSAGE];
	int32_t sent, read;
	uint64_t tickets, lock, guarded;
} * lanes;

static void add_under_lock(void)
{
	while (aclshmem_uint64_atomic_compare_swap(&lanes->lock, 0, 1, 0))
		sched_yield();
	aclshmem_uint64_p(&lanes->guarded, aclshmem_uint64_g(&lanes->guarded, 0) + 1, 0);
	aclshmem_quiet();
	aclshmem_uint64_atomic_set(&lanes->lock, 0, 0);
}

static void *talk(void *arg)
{
	struct lane *lane = arg;

	for (int turn = 1; turn <= TURNS; turn++) {
		size_t bytes = turn * (MESSAGE / TURNS);

		fill_pattern(lane->src, bytes, turn * n_pes + my_pe);
		aclshmem_putmem_signal_nbi(lane->dst, lane->src, bytes, &lane->sent, 1,
					   ACLSHMEM_SIGNAL_ADD, next_pe);
		aclshmem_uint64_atomic_fetch_inc(&lanes->tickets, 0);
		aclshmem_signal_wait_until(&lane->sent, ACLSHMEM_CMP_EQ, turn);
		CHECK_PATTERN(lane->dst, bytes, turn * n_pes + prev_pe);
		aclshmem_int32_atomic_inc(&lane->read, prev_pe);
		aclshmem_quiet();
		aclshmem_int32_wait_until(&lane->read, ACLSHMEM_CMP_EQ, turn);
	}
	add_under_lock();
	return NULL;
}

PE_TEST(threads_communicate_at_once)
{
	pthread_t threads[THREADS];

	lanes = symmetric_zeros(THREADS * sizeof(*lanes));
	for (int i = 0; i < THREADS; i++)
		CHECK_OK(pthread_create(&threads[i], NULL, talk, &lanes[i]));
	for (int i = 0; i < THREADS; i++)
		CHECK_OK(pthread_join(threads[i], NULL));
	aclshmem_barrier_all();
	CHECK_EQ(aclshmem_uint64_g(&lanes->tickets, 0), n_pes * THREADS * TURNS);
	CHECK_EQ(aclshmem_uint64_g(&lanes->guarded, 0), n_pes * THREADS);
	aclshmem_free(lanes);
}

PE_TEST(a_copy_within_one_pe_may_overlap)
{
	char *block = symmetric_zeros(2 * LARGE);

	for (size_t bytes = 3; bytes <= LARGE; bytes *= 3) {
		size_t shift = 1 + test_random_below(bytes - 1);

		fill_pattern(block, bytes, bytes);
		aclshmem_putmem(block + shift, block, bytes, my_pe);
		CHECK_PATTERN(block + shift, bytes, bytes);
		aclshmemx_sdma_get_nbi(block, block + shift, NULL, 0, bytes, my_pe, 0);
		aclshmem_quiet();
		CHECK_PATTERN(block, bytes, bytes);
	}
	aclshmem_free(block);
}

/* A fence orders transfers to one PE, whichever engines carry them. */
PE_TEST(a_fence_keeps_a_small_put_behind_a_large_one)
{
	char *dst = symmetric_zeros(2 * LARGE), *src = dst + LARGE;

	for (int engine = 0; engine < ENGINES; engine++) {
		put_by(engine, dst, src);
		aclshmem_fence();
		aclshmem_char_p(dst + LARGE - 1, 1, next_pe);
		aclshmem_barrier_all();
		CHECK_EQ(dst[LARGE - 1], 1);
		aclshmem_barrier_all();
	}
	aclshmem_free(dst);
}
