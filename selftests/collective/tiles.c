// SPDX-License-Identifier: GPL-2.0-only
/* Tile geometry, signals and blocking waits. */
#include "tiles.h"

static void check_extents(const int64_t *got, const int64_t *want, int dims)
{
	for (int i = 0; i < dims; i++)
		CHECK_EQ(got[i], want[i]);
}

static aclshmemx_tile_layout_t layout_b(void)
{
	aclshmemx_tile_layout_t layout;

	CHECK_OK(aclshmemx_tile_layout_init(&layout, 3, AT(4, 6, 8), AT(2, 6, 4), AT(1, 4, 4), 0));
	return layout;
}

JOB_TEST(worked_geometry)
{
	aclshmemx_tile_layout_t a = layout_a(0), b = layout_b();

	check_extents(a.view_tile_strides, AT(1, 2), 2);
	check_extents(a.view_index_strides, AT(1, 2), 2);
	CHECK(a.view_tiles == 6 && a.total_tiles == 24);
	CHECK_EQ(aclshmemx_tile_index(&a, AT(48, 88)), 23);
	for (int i = 0; i < 3; i++) {
		CHECK_EQ(aclshmemx_tile_index(&a, AT(32, 48 + 20 * i)), 18 + 2 * i);
		CHECK_EQ(aclshmemx_tile_index(&a, AT(48, 48 + 20 * i)), 19 + 2 * i);
	}
	CHECK_EQ(aclshmemx_tile_signal_size(&a, 4), 3072);

	check_extents(b.view_tile_strides, AT(1, 2, 4), 3);
	check_extents(b.view_index_strides, AT(1, 2, 2), 3);
	CHECK(b.view_tiles == 4 && b.total_tiles == 16);
	CHECK_EQ(aclshmemx_tile_index(&b, AT(3, 4, 4)), 15);
	CHECK_EQ(aclshmemx_tile_signal_size(&b, 3), 1536);
	CHECK_EQ(aclshmemx_tile_signal_size(NULL, 17), 1024);
}

static ptrdiff_t byte_of(aclshmemx_tile_layout_t layout, int row, const int64_t *at)
{
	aclshmemx_tile_signal_t *signal = create(&layout);
	ptrdiff_t words =
		aclshmemx_tile_counter(signal, row, at) - aclshmemx_tile_counter(signal, 0, AT(0));

	CHECK_OK(aclshmemx_tile_signal_destroy(signal));
	return words * (ptrdiff_t)sizeof(int32_t);
}

PE_TEST_FROM(3, worked_addresses)
{
	CHECK_EQ(byte_of(layout_a(0), 2, AT(48, 88)), 2272);
	CHECK_EQ(byte_of(layout_a(16), 2, AT(48, 88)), 2 * 2272);
	CHECK_EQ(byte_of(layout_b(), 1, AT(3, 4, 4)), 992);
}

JOB_TEST(bad_geometry_has_a_code_per_cause)
{
	const int64_t *ok = AT(4, 4, 4, 4), huge = INT64_MAX;
	aclshmemx_tile_layout_t layout = layout_a(0), before = layout;

#define INIT(...) aclshmemx_tile_layout_init(&layout, __VA_ARGS__)
	FAILS(INIT(1, ok, ok, ok, 0), BAD_DIMS, "dims 1");
	FAILS(INIT(5, ok, ok, ok, 0), BAD_DIMS, "dims 5");
	FAILS(INIT(2, ok, AT(4, 3), ok, 0), BAD_DIMS, "view.1. 3 does not divide");
	FAILS(INIT(2, AT(4, 0), ok, ok, 0), BAD_SHAPE, "tensor.1. 0");
	FAILS(INIT(2, ok, AT(-4, 4), ok, 0), BAD_SHAPE, "view.0. -4");
	FAILS(INIT(2, ok, ok, AT(1, 0), 0), BAD_TILE, "tile.1. 0");
	FAILS(INIT(2, ok, ok, NULL, 0), BAD_TILE, "NULL");
	FAILS(INIT(2, AT(huge, huge), NULL, AT(1, 1), 0), TOO_LARGE, "largest heap");
	FAILS(INIT(2, AT(1LL << 32, 1LL << 32), AT(1, 1), AT(1, 1), 0), TOO_LARGE, "largest heap");
	CHECK_LOGS(CHECK_EQ(INIT(2, ok, ok, ok, -1), ACLSHMEM_INVALID_PARAM), "stride -1");
	CHECK(!memcmp(&layout, &before, sizeof(layout)));
	FAILS(aclshmemx_tile_index(&layout, AT(64, 0)), OUT_OF_RANGE, "coordinate 64");
	FAILS(aclshmemx_tile_index(&layout, AT(0, -1)), OUT_OF_RANGE, "coordinate -1");
	CHECK_LOGS(CHECK_EQ(aclshmemx_tile_signal_size(&layout, 0), ACLSHMEM_INVALID_PARAM),
		   "pes 0");

	CHECK_OK(INIT(2, AT(huge, huge), NULL, AT(huge, huge - 1), 0));
	CHECK_EQ(aclshmemx_tile_index(&layout, AT(huge - 1, huge - 1)), 1);
	CHECK_OK(INIT(2, AT(1 << 15, 1 << 15), NULL, AT(1, 1), 0));
	CHECK_EQ(aclshmemx_tile_signal_size(&layout, 1), 32 * GIB);
	FAILS(aclshmemx_tile_signal_size(&layout, 2), TOO_LARGE, "largest heap");
}

/* A region's signal reaches the counter of each of its elements, and no other, exactly once. */
static void random_region(void)
{
	int64_t tensor[4], view[4], tile[4], elements = 1;
	int dims = 2 + (int)test_random_below(3), row = (int)test_random_below(n_pes);
	aclshmemx_tile_region_t region;
	aclshmemx_tile_layout_t layout;
	aclshmemx_tile_signal_t *signal;

	for (int i = 0; i < dims; i++) {
		int64_t start, room;

		view[i] = 1 + (int64_t)test_random_below(5);
		tensor[i] = view[i] * (1 + (int64_t)test_random_below(2));
		tile[i] = 1 + (int64_t)test_random_below(view[i] + 1);
		start = (int64_t)test_random_below(view[i]) / tile[i] * tile[i];
		room = view[i] - start;
		region.origin[i] =
			(int64_t)test_random_below(tensor[i]) / view[i] * view[i] + start;
		region.shape[i] = room > tile[i] && test_random_below(2) ? tile[i] : room;
		elements *= tensor[i];
	}
	CHECK_OK(aclshmemx_tile_layout_init(&layout, dims, tensor, view, tile,
					    (int)test_random_below(3)));
	signal = create(&layout);
	CHECK_OK(aclshmemx_tile_signal(signal, &region, row, next_pe, 3, ACLSHMEM_SIGNAL_ADD));
	CHECK_OK(aclshmemx_tile_wait_until(signal, &region, row, ACLSHMEM_CMP_EQ, 3, false, LONG));
	for (int64_t element = 0; element < elements; element++) {
		int64_t at[4], rest = element;
		bool inside = true;

		for (int i = 0; i < dims; rest /= tensor[i++]) {
			at[i] = rest % tensor[i];
			inside &= at[i] >= region.origin[i] &&
				  at[i] < region.origin[i] + region.shape[i];
		}
		for (int r = 0; r < n_pes; r++)
			CHECK_EQ(*aclshmemx_tile_counter(signal, r, at),
				 inside && r == row ? 3 : 0);
	}
	CHECK_OK(aclshmemx_tile_signal_destroy(signal));
}

PE_TEST(a_region_is_exactly_its_tiles)
{
	for (int i = 0; i < 20; i++)
		random_region();
}

PE_TEST(bad_signals_and_waits_change_nothing)
{
	aclshmemx_tile_layout_t layout = layout_a(0);
	aclshmemx_tile_signal_t *signal = create(&layout);

#define SIGNAL(region, row, pe) \
	aclshmemx_tile_signal(signal, region, row, pe, 1, ACLSHMEM_SIGNAL_SET)
	FAILS(SIGNAL(REGION(64, 0, 16, 20), 0, 0), OUT_OF_RANGE, "coordinate 64");
	FAILS(SIGNAL(REGION(0, 10, 32, 48), 0, 0), MISALIGNED, "origin 10");
	FAILS(SIGNAL(REGION(0, 20, 32, 48), 0, 0), MISALIGNED, "origin 20");
	FAILS(SIGNAL(REGION(0, 0, 32, 30), 0, 0), MISALIGNED, "shape 30");
	FAILS(SIGNAL(REGION(0, 0, 0, 20), 0, 0), BAD_SHAPE, "shape.0. 0");
	FAILS(SIGNAL(NULL, n_pes, 0), OUT_OF_RANGE, "row");
	FAILS(SIGNAL(NULL, 0, n_pes), OUT_OF_RANGE, "pe");
	FAILS(SIGNAL(NULL, 0, -1), OUT_OF_RANGE, "pe -1");
	FAILS(aclshmemx_tile_wait_until(signal, NULL, -1, 0, 0, false, 1), OUT_OF_RANGE, "row -1");
	CHECK_LOGS(
		CHECK_EQ(aclshmemx_tile_signal_all(signal, NULL, 0, 1, 2), ACLSHMEM_INVALID_PARAM),
		"op 2");
	CHECK_LOGS(CHECK_EQ(aclshmemx_tile_wait_until(signal, NULL, 0, 6, 0, false, 1),
			    ACLSHMEM_INVALID_PARAM),
		   "cmp 6");
	CHECK_LOGS(CHECK_EQ(aclshmemx_tile_signal_clear(NULL), ACLSHMEM_INVALID_PARAM), "NULL");
	CHECK_LOGS(CHECK(!aclshmemx_tile_counter(signal, 0, AT(0, 96))), "coordinate 96");
	aclshmem_barrier_all();
	CHECK_FILLED(aclshmemx_tile_counter(signal, 0, AT(0)), (size_t)n_pes * 24 * 32, 0);
	CHECK_OK(aclshmemx_tile_signal_destroy(signal));
}

PE_TEST(clear_zeroes_every_slot_of_4096_tiles)
{
	aclshmemx_tile_layout_t layout = layout_row(4096);
	aclshmemx_tile_signal_t *signal = create(&layout);

	for (int row = 0; row < n_pes; row++)
		CHECK_OK(aclshmemx_tile_signal(signal, NULL, row, my_pe, 7, ACLSHMEM_SIGNAL_SET));
	CHECK_EQ(*aclshmemx_tile_counter(signal, n_pes - 1, AT(4095, 0)), 7);
	CHECK_OK(aclshmemx_tile_signal_clear(signal));
	CHECK_FILLED(aclshmemx_tile_counter(signal, 0, AT(0)), (size_t)n_pes * 4096 * 32, 0);
	CHECK_OK(aclshmemx_tile_signal_destroy(signal));
}

PE_TEST(a_full_heap_fails_the_creation)
{
	aclshmemx_tile_layout_t layout = layout_row(GIB / 16);
	aclshmemx_tile_signal_t *signal;

	CHECK_LOGS(
		CHECK_EQ(aclshmemx_tile_signal_create(ACLSHMEM_TEAM_WORLD, &layout, NULL, &signal),
			 ACLSHMEM_MALLOC_FAILED),
		"aclshmemx_tile_signal_create");
	CHECK(!signal);
}

PE_TEST_FROM(2, members_must_agree_on_the_geometry)
{
	aclshmemx_tile_layout_t layout = layout_a(0);
	aclshmemx_tile_signal_t *signal;

	if (my_pe == 1)
		CHECK_OK(aclshmemx_tile_layout_init(&layout, 2, AT(64, 96), AT(32, 48), AT(32, 48),
						    0));
	CHECK_LOGS(
		CHECK_EQ(aclshmemx_tile_signal_create(ACLSHMEM_TEAM_WORLD, &layout, NULL, &signal),
			 ACLSHMEMX_MISMATCH),
		"layout");
	CHECK(!signal);
}

PE_TEST_FROM(3, a_team_brings_its_own_memory_and_ranks)
{
	int size = n_pes / 2, rank;
	char *memory = symmetric_zeros(aclshmemx_tile_signal_size(NULL, size));
	aclshmemx_tile_signal_t *signal;
	aclshmem_team_t odd;

	CHECK_OK(aclshmem_team_split_strided(ACLSHMEM_TEAM_WORLD, 1, 2, size, &odd));
	rank = aclshmem_team_my_pe(odd);
	if (rank >= 0) {
		CHECK_LOGS(CHECK_EQ(aclshmemx_tile_signal_create(odd, NULL, NULL, &signal),
				    ACLSHMEM_INVALID_PARAM),
			   "memory is NULL");
		memset(memory, 0xff, aclshmemx_tile_signal_size(NULL, size));
		CHECK_OK(aclshmemx_tile_signal_create(odd, NULL, memory, &signal));
		CHECK_OK(aclshmemx_tile_signal_all(signal, NULL, rank, rank + 1,
						   ACLSHMEM_SIGNAL_ADD));
		for (int row = 0; row < size; row++)
			CHECK_OK(aclshmemx_tile_wait_until(signal, NULL, row, ACLSHMEM_CMP_EQ,
							   row + 1, true, LONG));
		CHECK_OK(aclshmemx_tile_signal_destroy(signal));
		aclshmem_team_destroy(odd);
	}
	aclshmem_barrier_all();
	CHECK_FILLED(memory, aclshmemx_tile_signal_size(NULL, size), 0);
	aclshmem_free(memory);
}

PE_TEST(a_wait_that_times_out_keeps_its_signals)
{
	aclshmemx_tile_layout_t layout = layout_row(3);
	aclshmemx_tile_signal_t *signal = create(&layout);

	CHECK_OK(aclshmemx_tile_signal(signal, REGION(0, 0, 2, 1), 0, my_pe, 5,
				       ACLSHMEM_SIGNAL_SET));
	CHECK_LOGS(CHECK_EQ(aclshmemx_tile_wait_until(signal, NULL, 0, ACLSHMEM_CMP_GT, 1, true, 5),
			    ACLSHMEM_TIMEOUT_ERROR),
		   "tile 2 of row 0 is 0, waiting for > 1");
	CHECK_EQ(*aclshmemx_tile_counter(signal, 0, AT(0, 0)), 5);
	CHECK_EQ(*aclshmemx_tile_counter(signal, 0, AT(1, 0)), 5);
	CHECK_OK(aclshmemx_tile_signal_destroy(signal));
}

static void await(aclshmemx_tile_signal_t *signal, const aclshmemx_tile_region_t *region, int row,
		  int expected)
{
	CHECK_OK(aclshmemx_tile_wait_until(signal, region, row, ACLSHMEM_CMP_GE, expected, true,
					   LONG));
}

/* Fast PEs add for the next barrier while slow ones still wait in this one. */
PE_TEST(barrier_protocol_loses_no_add)
{
	aclshmemx_tile_signal_t *signal = create(NULL);

	for (int i = 0; i < 300; i++) {
		CHECK_OK(aclshmemx_tile_signal_all(signal, NULL, 0, 1, ACLSHMEM_SIGNAL_ADD));
		await(signal, NULL, 0, n_pes);
	}
	CHECK_EQ(*aclshmemx_tile_counter(signal, 0, AT(0)), 0);
	CHECK_OK(aclshmemx_tile_signal_destroy(signal));
}

/* The puts do not block, so only the signal's ordering completes them. */
PE_TEST(all_gather_protocol_sees_whole_tiles)
{
	const int64_t block = 96 * KIB;
	char *gathered = symmetric_zeros(n_pes * block), *mine = symmetric_zeros(block);
	aclshmemx_tile_layout_t layout;
	aclshmemx_tile_signal_t *signal;

	CHECK_OK(aclshmemx_tile_layout_init(&layout, 2, AT(n_pes, block), AT(1, block),
					    AT(1, block / 2), 0));
	signal = create(&layout);
	for (int round = 0; round < 10; round++) {
		fill_pattern(mine, block, round * n_pes + my_pe);
		for (int d = 0; d < n_pes; d++) {
			aclshmem_putmem_nbi(gathered + my_pe * block, mine, block, d);
			CHECK_OK(aclshmemx_tile_signal(signal, REGION(my_pe, 0, 1, block), d, d, 1,
						       ACLSHMEM_SIGNAL_SET));
		}
		for (int p = 0; p < n_pes; p++) {
			await(signal, REGION(p, 0, 1, block), my_pe, 1);
			CHECK_PATTERN(gathered + p * block, block, round * n_pes + p);
		}
		aclshmem_barrier_all();
	}
	CHECK_OK(aclshmemx_tile_signal_destroy(signal));
	aclshmem_free(gathered);
	aclshmem_free(mine);
}

enum protocol {
	REDUCE_SCATTER,
	ONE_SHOT,
	TWO_SHOT,
};

/* Chunk c of PE p is the one value 10 * p + c. */
static void reduction_protocol(int protocol)
{
	int32_t *data = symmetric_zeros(n_pes * sizeof(int32_t));
	aclshmemx_tile_signal_t *signal = create(NULL);

	for (int d = 0; d < n_pes; d++) {
		for (int c = 0; c < n_pes; c++)
			if (protocol == ONE_SHOT || c == d)
				aclshmem_int32_atomic_add(&data[c], 10 * my_pe + c, d);
		CHECK_OK(
			protocol == TWO_SHOT ?
				aclshmemx_tile_signal_all(signal, NULL, d, 1, ACLSHMEM_SIGNAL_ADD) :
				aclshmemx_tile_signal(signal, NULL, d, d, 1, ACLSHMEM_SIGNAL_ADD));
	}
	if (protocol != TWO_SHOT)
		await(signal, NULL, my_pe, n_pes);
	for (int c = 0; c < n_pes; c++) {
		if (protocol == TWO_SHOT)
			await(signal, NULL, c, n_pes);
		if (protocol != REDUCE_SCATTER || c == my_pe)
			CHECK_EQ(aclshmem_int32_g(&data[c], protocol == TWO_SHOT ? c : my_pe),
				 n_pes * (5 * (n_pes - 1) + c));
	}
	CHECK_OK(aclshmemx_tile_signal_destroy(signal));
	aclshmem_free(data);
}

BEFORE_MAIN(add_protocols)
{
	test_add(reduction_protocol, REDUCE_SCATTER, 1, "reduce_scatter_protocol");
	test_add(reduction_protocol, ONE_SHOT, 1, "one_shot_all_reduce_protocol");
	test_add(reduction_protocol, TWO_SHOT, 1, "two_shot_all_reduce_protocol");
}

static void keep_across_finalize(int unused)
{
	aclshmemx_tile_signal_t *signal = create(NULL);

	CHECK_OK(aclshmem_finalize());
	CHECK_OK(aclshmem_init());
	CHECK_EQ(aclshmemx_tile_signal_clear(signal), ACLSHMEM_NOT_INITED);
	CHECK_EQ(aclshmemx_tile_signal_destroy(signal), ACLSHMEM_NOT_INITED);
	(void)unused;
}

JOB_TEST(an_object_of_an_earlier_job_is_refused)
{
	CHECK_JOB_OK(job_run(2, keep_across_finalize, 0, 0));
}
