// SPDX-License-Identifier: GPL-2.0-only
/* Misuse is caught at the call, which names itself and the argument, and changes nothing. */
#include "harness.h"

#define HEAP (2 * MIB)
#define SET ACLSHMEM_SIGNAL_SET
#define EQ ACLSHMEM_CMP_EQ

/* The whole heap, zeroed. */
static char *heap, *end;
static int32_t *word, *odd, source[64], *outside = source;

BEFORE_MAIN(choose_heap_size)
{
	setenv("ACLSHMEM_HEAP_SIZE", "2M", 1);
	memset(source, 1, sizeof(source));
}

static void take_heap(void)
{
	heap = symmetric_zeros(HEAP);
	end = heap + HEAP;
	word = (int32_t *)heap;
	odd = (int32_t *)(heap + 2);
}

static void check_nothing_changed(void)
{
	aclshmem_barrier_all();
	CHECK_FILLED(heap, HEAP, 0);
	CHECK_FILLED(source, sizeof(source), 1);
	aclshmem_free(heap);
}

/* The message has the call's name, and after it @regex. */
#define REFUSED(regex, call, ...) CHECK_RAISES(call(__VA_ARGS__), text_of(#call ": .*%s", regex))

/* Every kind of call that takes a symmetric address and a PE. */
static void check_target_refused(const char *regex, int32_t *target, int pe)
{
	non_contiguous_copy_param rows = { 1, 1, 1, 1 };

	REFUSED(regex, aclshmem_int32_p, target, 1, pe);
	REFUSED(regex, aclshmem_int32_g, target, pe);
	REFUSED(regex, aclshmem_int32_put, target, source, 1, pe);
	REFUSED(regex, aclshmem_int32_get_nbi, source, target, 1, pe);
	REFUSED(regex, aclshmem_putmem_nbi, target, source, sizeof(source), pe);
	REFUSED(regex, aclshmem_get32, source, target, 1, pe);
	REFUSED(regex, aclshmem_int32_iput, target, source, 1, 1, 1, pe);
	REFUSED(regex, aclshmem_iget32, source, target, 1, 1, 1, pe);
	REFUSED(regex, aclshmemx_int32_put_2d, target, source, &rows, pe);
	REFUSED(regex, aclshmemx_int32_get_2d, source, target, &rows, pe);
	REFUSED(regex, aclshmem_int32_put_signal, target, source, 1, word, 1, SET, pe);
	REFUSED(regex, aclshmem_putmem_signal_nbi, word, source, 4, target, 1, SET, pe);
	REFUSED(regex, aclshmemx_int32_put_signal_2d, word, source, &rows, target, 1, SET, pe);
	REFUSED(regex, aclshmemx_signal_op, target, 1, SET, pe);
	REFUSED(regex, aclshmem_int32_atomic_add, target, 1, pe);
	REFUSED(regex, aclshmem_int32_atomic_fetch, target, pe);
	REFUSED(regex, aclshmem_int32_atomic_compare_swap, target, 0, 1, pe);
	REFUSED(regex, aclshmemx_mte_put_nbi, target, source, 1, pe, 0);
	REFUSED(regex, aclshmemx_sdma_put_nbi, target, source, NULL, 0, 1, pe, 0);
	REFUSED(regex, aclshmemx_udma_get_nbi, source, target, NULL, 1, pe);
	REFUSED(regex, aclshmemx_roce_put_nbi, target, source, NULL, 1, pe);
	REFUSED(regex, aclshmemx_udma_put_signal_nbi, word, source, 1, (uint64_t *)target, 1, pe);
	REFUSED(regex, aclshmemx_putmem_on_stream, target, source, 4, pe, NULL);
	REFUSED(regex, aclshmemx_getmem_on_stream, source, target, 4, pe, NULL);
	REFUSED(regex, aclshmemx_signal_op_on_stream, target, 1, SET, pe, NULL);
}

PE_TEST(a_bad_pe)
{
	int bad[] = { -1, n_pes, ACLSHMEM_MAX_PES, INT_MIN };
	char regex[64];

	take_heap();
	for (size_t i = 0; i < COUNT_OF(bad); i++) {
		snprintf(regex, sizeof(regex), "(pe|PE).* %d\\b", bad[i]);
		check_target_refused(regex, word, bad[i]);
		REFUSED(regex, aclshmemx_udma_quiet, bad[i]);
		REFUSED(regex, aclshmemx_roce_quiet, bad[i], NULL, 0);
		CHECK(raised_code < 0);
	}
	check_nothing_changed();
}

PE_TEST(an_address_outside_the_heap)
{
	static uint64_t in_data;
	uint64_t on_stack;
	char regex[64];

	take_heap();
	void *bad[] = { &in_data, &on_stack, heap - 8, end + HEAP, (void *)8, (void *)-8L };

	for (size_t i = 0; i < COUNT_OF(bad); i++) {
		/* The other heap may lie there, but does not exist yet. */
		snprintf(regex, sizeof(regex), "%p.*heap", bad[i]);
		check_target_refused(regex, bad[i], next_pe);
	}
	check_target_refused("heap", (int32_t *)end, next_pe);
	check_target_refused("heap|NULL", NULL, next_pe);
	if (n_pes > 1 && aclshmem_ptr(word, next_pe))
		check_target_refused("heap", aclshmem_ptr(word, next_pe), next_pe);
	check_nothing_changed();
}

PE_TEST(a_range_that_leaves_the_heap)
{
	non_contiguous_copy_param rows = { 3, 1, 1, HEAP / 2 };

	take_heap();
	for (size_t bytes = 2; bytes <= sizeof(source); bytes *= 2) {
		REFUSED("heap", aclshmem_putmem, end - bytes + 1, source, bytes, next_pe);
		REFUSED("heap", aclshmem_getmem, source, end - bytes + 1, bytes, next_pe);
	}
	REFUSED("2097153", aclshmem_putmem, heap, heap, HEAP + 1, next_pe);
	REFUSED("heap", aclshmem_getmem, end - 256, heap, 512, next_pe);
	REFUSED("heap", aclshmem_iget8, end - 256, heap, 256, 1, 2, next_pe);
	REFUSED("heap", aclshmem_int64_p, (int64_t *)(end - 4), 1, next_pe);
	REFUSED("heap", aclshmem_iput8, heap, source, HEAP, 1, 2, next_pe);
	REFUSED("heap", aclshmem_iget8, source, heap + 2, 1, HEAP / 2 - 1, 3, next_pe);
	REFUSED("heap", aclshmemx_char_put_2d, heap, (char *)source, &rows, next_pe);
	REFUSED("heap", aclshmem_putmem_signal, end - 1, source, 2, word, 1, SET, next_pe);
	REFUSED("heap", aclshmemx_sdma_put_nbi, end - 1, heap, NULL, 0, 2, next_pe, 0);
	check_nothing_changed();
}

PE_TEST(a_count_that_overflows)
{
	non_contiguous_copy_param rows = { UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX };
	size_t wraps = SIZE_MAX / 4 + 2;
	const char *count = "4611686018427387905";

	take_heap();
	REFUSED(count, aclshmem_int32_put, word, source, wraps, next_pe);
	REFUSED(count, aclshmem_get32_nbi, source, word, wraps, next_pe);
	REFUSED(count, aclshmem_int32_put_signal, word, source, wraps, word, 1, SET, next_pe);
	REFUSED(count, aclshmemx_sdma_put_nbi, word, source, NULL, 0, wraps, next_pe, 0);
	REFUSED(count, aclshmem_int32_iput, word, source, 1, 1, wraps, next_pe);
	REFUSED(count, aclshmem_int32_iput, word, source, wraps, 1, 2, next_pe);
	REFUSED(count, aclshmem_int32_iput, word, source, 1, wraps, 2, next_pe);
	REFUSED(count, aclshmem_int32_test_any, word, wraps, NULL, EQ, 1);
	REFUSED("18446744073709551615", aclshmem_putmem, word, source, SIZE_MAX, next_pe);
	REFUSED("4294967295", aclshmemx_int32_put_2d, word, source, &rows, next_pe);
	check_nothing_changed();
}

PE_TEST(a_bad_stride)
{
	non_contiguous_copy_param narrow_src = { 2, 5, 4, 5 }, narrow_dst = { 2, 5, 5, 4 };

	take_heap();
	REFUSED("stride.* 0", aclshmem_int32_iput, word, source, 0, 1, 2, next_pe);
	REFUSED("stride.* -1", aclshmem_int32_iget, source, word + 8, 1, -1, 2, next_pe);
	REFUSED("src_ld.* 4", aclshmemx_int32_put_2d, word, source, &narrow_src, next_pe);
	REFUSED("dst_ld.* 4", aclshmemx_int32_get_2d, source, word, &narrow_dst, next_pe);
	check_nothing_changed();
}

PE_TEST(a_misaligned_atomic_or_signal)
{
	take_heap();
	REFUSED("align", aclshmem_int32_atomic_inc, odd, next_pe);
	REFUSED("align", aclshmem_int32_atomic_fetch, odd, next_pe);
	REFUSED("align", aclshmem_int16_atomic_add, (int16_t *)(heap + 1), 1, next_pe);
	REFUSED("align", aclshmem_uint64_atomic_swap, (uint64_t *)(heap + 4), 1, next_pe);
	REFUSED("align", aclshmemx_signal_op, odd, 1, SET, next_pe);
	REFUSED("align", aclshmemx_signal_op_on_stream, odd, 1, SET, next_pe, NULL);
	REFUSED("align", aclshmem_putmem_signal, word + 4, source, 4, odd, 1, SET, next_pe);
	REFUSED("align", aclshmemx_udma_put_signal_nbi, word + 4, source, 1, (uint64_t *)(heap + 4),
		1, next_pe);
	REFUSED("align", aclshmem_int32_wait_until, odd, EQ, 1);
	REFUSED("align", aclshmemx_signal_wait_until_on_stream, odd, EQ, 1, NULL);
	check_nothing_changed();
}

PE_TEST(a_bad_comparison_or_signal_operation)
{
	size_t indices[2], result = 77;

	take_heap();
	REFUSED("cmp.* 6", aclshmem_int32_wait_until, word, 6, 1);
	REFUSED("cmp.* -1", aclshmem_signal_wait_until, word, -1, 1);
	REFUSED("cmp.* 6", aclshmem_int32_wait_until_all, word, 2, NULL, 6, 1);
	REFUSED("cmp.* 6", aclshmemx_signal_wait_until_on_stream, word, 6, 1, NULL);
	CHECK_RAISES(CHECK_EQ(aclshmem_int32_test(word, 6, 0), 0), "cmp.* 6");
	CHECK_RAISES(CHECK_EQ(aclshmem_int32_wait_until_any(word, 2, NULL, 6, 0), SIZE_MAX), "cmp");
	CHECK_RAISES(CHECK_EQ(aclshmem_int32_test_all_vector(word, 2, NULL, 6, word), 0), "cmp");
	CHECK_RAISES(aclshmem_int32_wait_until_some(word, 2, indices, NULL, 6, 0, &result), "cmp");
	CHECK_EQ(result, 0);
	REFUSED("op.* 2", aclshmemx_signal_op, word, 1, 2, next_pe);
	REFUSED("op.* 2", aclshmemx_signal_op_on_stream, word, 1, 2, next_pe, NULL);
	REFUSED("op.* -1", aclshmem_putmem_signal, word + 4, source, 4, word, 1, -1, next_pe);
	check_nothing_changed();
}

PE_TEST(a_null_pointer)
{
	take_heap();
	REFUSED("src.*NULL", aclshmem_putmem, word, NULL, 4, next_pe);
	REFUSED("dst.*NULL", aclshmem_getmem, NULL, word, 4, next_pe);
	REFUSED("NULL", aclshmem_iput32, word, NULL, 2, 2, 2, next_pe);
	REFUSED("NULL", aclshmemx_putmem_on_stream, word, NULL, 4, next_pe, NULL);
	REFUSED("NULL", aclshmemx_int32_put_2d, word, source, NULL, next_pe);
	REFUSED("NULL", aclshmem_int32_wait_until, NULL, EQ, 0);
	REFUSED("NULL", aclshmem_int32_test_some, word, 2, NULL, NULL, EQ, 0);
	REFUSED("NULL", aclshmem_int32_test_any_vector, word, 2, NULL, EQ, NULL);
	REFUSED("res_out.*NULL", aclshmem_int32_test, word, EQ, 0, NULL);
	check_nothing_changed();
}

PE_TEST(zero_counts_are_harmless)
{
	non_contiguous_copy_param no_rows = { 0, 4, 4, 4 }, empty_rows = { 4, 0, 0, 0 };

	take_heap();
	aclshmem_putmem(NULL, NULL, 0, next_pe);
	aclshmem_int32_get_nbi(NULL, NULL, 0, next_pe);
	aclshmem_putmem(end, source, 0, next_pe);
	aclshmem_int32_iput(NULL, NULL, 1, 1, 0, next_pe);
	aclshmem_int32_put_nbi(word, source, &no_rows, next_pe);
	aclshmem_int32_put_nbi(word, source, &empty_rows, next_pe);
	aclshmemx_sdma_put_nbi(word, word, NULL, 0, 0, next_pe, 0);
	aclshmemx_putmem_on_stream(NULL, NULL, 0, next_pe, NULL);
	aclshmem_int32_wait_until_all(NULL, 0, NULL, EQ, 1);
	CHECK_EQ(aclshmem_int32_wait_until_some(NULL, 0, NULL, NULL, EQ, 1), 0);
	check_nothing_changed();
}

PE_TEST_FROM(3, a_relay_needs_three_pes)
{
	int trios[][2] = { { next_pe, next_pe },
			   { next_pe, my_pe },
			   { my_pe, next_pe },
			   { next_pe, n_pes },
			   { next_pe, -1 } };

	take_heap();
	for (size_t i = 0; i < COUNT_OF(trios); i++)
		REFUSED("relay_pe", aclshmemx_udma_relay_put_nbi, word, source, NULL, 1,
			trios[i][0], trios[i][1]);
	check_nothing_changed();
}

PE_TEST(a_bad_free)
{
	void *freed = symmetric_zeros(16);

	aclshmem_free(freed);
	REFUSED(text_of("%p", freed), aclshmem_free, freed);
	take_heap();
	REFUSED(text_of("%p", heap + 16), aclshmem_free, heap + 16);
	REFUSED(text_of("%p", (void *)outside), aclshmem_free, outside);
	CHECK_LOGS(CHECK(!aclshmem_malloc(16)), "heap");
	check_nothing_changed();
}

PE_TEST(a_dead_team_or_stream)
{
	aclshmem_team_t team;
	aclrtStream stream;

	CHECK_OK(aclshmem_team_split_strided(ACLSHMEM_TEAM_WORLD, 0, 1, n_pes, &team));
	aclshmem_team_destroy(team);
	REFUSED(text_of("team.* %d", team), aclshmem_barrier, team);
	REFUSED("team.* 5000", aclshmem_sync, 5000);
	REFUSED("team", aclshmemx_barrier_on_stream, team, NULL);
	CHECK_OK(aclrtCreateStream(&stream) ?: aclrtDestroyStream(stream));
	REFUSED("stream", aclshmemx_quiet_on_stream, stream);
}

static void check_all_refused(const char *regex, int32_t *target)
{
	word = target;
	check_target_refused(regex, target, 0);
	REFUSED(regex, aclshmem_barrier, ACLSHMEM_TEAM_WORLD);
	CHECK_RAISES(aclshmem_barrier_all(), regex);
	REFUSED(regex, aclshmem_free, target);
	REFUSED(regex, aclshmemx_barrier_all_on_stream, NULL);
	CHECK_EQ(raised_code, ACLSHMEM_NOT_INITED);
}

JOB_TEST(use_before_init_or_after_finalize)
{
	static uint64_t anywhere;

	check_all_refused("init", (int32_t *)&anywhere);
	CHECK_OK(aclshmem_init());
	take_heap();
	CHECK_OK(aclshmem_finalize());
	check_all_refused("finalize", word);
}

static void put_to_bad_pe(int unused)
{
	(void)unused;
	take_heap();
	if (my_pe == 1) {
		printf("last words");
		aclshmem_int32_p(word, 1, 7);
		FAIL("the call returned");
	}
	aclshmem_barrier_all();
}

JOB_TEST(without_a_handler_misuse_ends_the_job)
{
	for (int flags = 0; flags <= JOB_LAUNCHER; flags += JOB_LAUNCHER) {
		struct job *job = job_run(3, put_to_bad_pe, 0, flags);

		CHECK(!flags || job->status == 1);
		CHECK_EXIT(job, 1, 1);
		CHECK_SAID(job, 1, "PE 1: fatal: aclshmem_int32_p: .*(pe|PE).* 7");
		CHECK_SAID(job, 1, "last words");
		for (int pe = 0; pe < 3; pe += 2) {
			CHECK_EXIT(job, pe, 69);
			CHECK_SAID(job, pe, "aclshmem_barrier_all.*PE 1");
		}
	}
}

static void overrun_blocks(int unused)
{
	int32_t *first = symmetric_zeros(40), *freed = symmetric_zeros(64),
		*last = symmetric_zeros(64);
	int32_t *host = aclshmemx_calloc(1, 40, HOST_SIDE);

	(void)unused;
	word = last;
	aclshmem_free(freed);
	check_target_refused("(free|block|alloc)", freed, next_pe);
	check_target_refused("(free|block|alloc)", last + 1024, next_pe);
	REFUSED("40", aclshmem_int32_put, first, source, 11, next_pe);
	REFUSED("40", aclshmem_int32_put, host, source, 11, next_pe);
	REFUSED("40", aclshmem_int32_iget, source, first, 1, 5, 3, next_pe);
	REFUSED("(block|alloc)", aclshmem_int32_p, first + 10, 1, next_pe);
	aclshmem_barrier_all();
	CHECK_FILLED(first, 64, 0);
	CHECK_FILLED(last, 64, 0);
	aclshmem_barrier_all();

	aclshmem_int32_put(first, source, 10, next_pe);
	aclshmem_int32_iput(last, source, 5, 1, 4, next_pe);
	aclshmem_barrier_all();
	CHECK(first[9] == source[0] && last[15] == source[0]);
}

JOB_TEST(check_mode_catches_overruns_and_freed_blocks)
{
	setenv("ACLSHMEM_CHECK", "1", 1);
	CHECK_JOB_OK(job_run(2, overrun_blocks, 0, 0));
}
