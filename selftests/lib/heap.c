// SPDX-License-Identifier: GPL-2.0-only
/* The symmetric heaps. Tests named dN hold a case that CANN SHMEM gets wrong. */
#include "harness.h"

#define HEAP (4 * MIB)
#define UNIT 16

BEFORE_MAIN(choose_heap_size)
{
	setenv("ACLSHMEM_HEAP_SIZE", "4M", 1);
}

static size_t offset_of(const void *block, aclshmem_mem_type_t side)
{
	return (const char *)block - (char *)aclshmemx_get_heap_base(side);
}

static void check_heap_is_empty(aclshmem_mem_type_t side)
{
	void *all = aclshmemx_malloc(HEAP, side);

	CHECK(all && all == aclshmemx_get_heap_base(side));
	aclshmemx_free(all, side);
}

PE_TEST(host_side_is_a_second_heap_made_on_first_use)
{
	char *device, *host;

	CHECK(!aclshmemx_get_heap_base(HOST_SIDE));
	device = aclshmem_malloc(HEAP);
	host = aclshmemx_malloc(HEAP, HOST_SIDE);
	CHECK(device && host && host == aclshmemx_get_heap_base(HOST_SIDE));
	fill_pattern(device, HEAP, my_pe);
	aclshmem_putmem_nbi(host, device, HEAP, next_pe);
	aclshmem_barrier_all();
	CHECK_PATTERN(host, HEAP, prev_pe);
	CHECK_PATTERN(device, HEAP, my_pe);
	aclshmem_barrier_all();

	*(int64_t *)host = 0;
	aclshmem_barrier_all();
	aclshmem_int32_p((int32_t *)host, my_pe + 1, next_pe);
	aclshmemx_signal_op((int32_t *)host + 1, 5, ACLSHMEM_SIGNAL_ADD, next_pe);
	aclshmem_int32_wait_until((int32_t *)host, ACLSHMEM_CMP_EQ, prev_pe + 1);
	CHECK_EQ(aclshmem_signal_wait_until((int32_t *)host + 1, ACLSHMEM_CMP_NE, 0), 5);
	aclshmem_free(device);
	aclshmemx_free(host, HOST_SIDE);
}

PE_TEST(exactly_the_heap_size_is_the_programs)
{
	char *all = aclshmem_malloc(HEAP), *last = all + HEAP - 1;

	CHECK(all);
	memset(all, 0xff, HEAP);
	CHECK_LOGS(CHECK(!aclshmem_malloc(1)), "ACLSHMEM_HEAP_SIZE");
	aclshmem_char_p(last, my_pe, next_pe);
	aclshmem_barrier_all();
	CHECK_EQ(*last, prev_pe);
	CHECK_EQ(aclshmem_char_g(last, next_pe), my_pe);
	aclshmem_free(all);
	CHECK_LOGS(CHECK(!aclshmem_malloc(HEAP + 1)), "4194305.*ACLSHMEM_HEAP_SIZE");
}

PE_TEST(holes_do_not_add_up_but_neighbours_merge)
{
	void *blocks[4];

	for (int i = 0; i < 4; i++)
		CHECK((blocks[i] = aclshmem_malloc(MIB)));
	aclshmem_free(blocks[1]);
	aclshmem_free(blocks[3]);
	CHECK_LOGS(CHECK(!aclshmem_malloc(2 * MIB)), "2097152");
	aclshmem_free(blocks[2]);
	CHECK(aclshmem_malloc(3 * MIB) == blocks[1]);
	aclshmem_free(blocks[0]);
	aclshmem_free(blocks[1]);
}

PE_TEST(impossible_requests_give_null)
{
	capture_begin(STDERR_FILENO);
	CHECK(!aclshmem_malloc(SIZE_MAX) && !aclshmem_malloc(SIZE_MAX - UNIT));
	CHECK(!aclshmem_calloc(SIZE_MAX / 2 + 2, 2) && !aclshmem_calloc(HEAP, 2));
	CHECK(!aclshmem_align(0, 8) && !aclshmem_align(24, 8) && !aclshmem_align(SIZE_MAX, 8));
	CHECK(!aclshmem_align(4096, SIZE_MAX - 4000));
	capture_end();
	check_heap_is_empty(DEVICE_SIDE);
}

PE_TEST(large_alignments_hold_on_every_pe)
{
	void *first = aclshmem_malloc(1);

	capture_begin(STDERR_FILENO);
	for (size_t alignment = 1; alignment; alignment *= 2) {
		void *block = aclshmem_align(alignment, 8);

		CHECK_THAT(block || alignment > 2 * MIB, "no block aligned to %zu", alignment);
		CHECK_EQ((uintptr_t)block % alignment, 0);
		aclshmem_free(block);
	}
	capture_end();
	aclshmem_free(first);
}

PE_TEST(d10_nothing_is_no_collective)
{
	if (my_pe)
		return;
	CHECK(!aclshmem_malloc(0) && !aclshmem_align(64, 0) && !aclshmemx_malloc(0, HOST_SIDE));
	CHECK(!aclshmem_calloc(0, 8) && !aclshmem_calloc(8, 0));
	aclshmem_free(NULL);
	aclshmemx_free(NULL, HOST_SIDE);
}

PE_TEST(d10_free_completes_puts)
{
	char *src = aclshmem_malloc(MIB), *dst = aclshmem_malloc(MIB);

	fill_pattern(src, MIB, my_pe);
	aclshmemx_sdma_put_nbi(dst, src, NULL, 0, MIB, next_pe, 0);
	aclshmem_free(src);
	CHECK_PATTERN(dst, MIB, prev_pe);
	aclshmem_free(dst);
}

PE_TEST(d16_align_leaves_no_stale_hole)
{
	void *a = aclshmem_malloc(MIB), *b = aclshmem_align(16, MIB);

	CHECK(a && b);
	aclshmem_free(a);
	CHECK_LOGS(CHECK(!aclshmem_malloc(4 * MIB)), "4194304");
	aclshmem_free(b);
}

/* A peer may write as soon as its own calloc returns, so the zeroing must come before that. */
PE_TEST(calloc_zeroes_before_anyone_returns)
{
	for (int round = 0; round < (int)scaled(20); round++) {
		size_t bytes = 1 + test_random_below(256 * KIB);
		char *block = aclshmem_calloc(1, bytes + 1);

		aclshmem_char_p(block + bytes, 1, next_pe);
		aclshmem_barrier_all();
		CHECK_FILLED(block, bytes, 0);
		CHECK_EQ(block[bytes], 1);
		memset(block, 0xff, bytes);
		aclshmem_free(block);
	}
}

PE_TEST_FROM(2, unequal_requests_give_null_everywhere)
{
	size_t bytes = my_pe == n_pes - 1 ? 2002 : 1001;
	const char *both = "1001.*2002|2002.*1001";

	CHECK_LOGS(CHECK(!aclshmem_malloc(bytes)), both);
	CHECK_LOGS(CHECK(!aclshmem_calloc(bytes, 1)), both);
	CHECK_LOGS(CHECK(!aclshmem_align(64, bytes)), both);
	CHECK_LOGS(CHECK(!aclshmemx_malloc(bytes, HOST_SIDE)), both);
	CHECK_LOGS(CHECK(!aclshmem_malloc(my_pe ? 1001 : 1002)), "1001.*1002|1002.*1001");
	CHECK_LOGS(CHECK(!aclshmem_malloc(my_pe ? 8 : 2 * HEAP)), "8388608");
	CHECK_LOGS(CHECK(!aclshmem_align(my_pe ? 64 : 4096, 8)), "64.*4096|4096.*64");
	CHECK_LOGS(CHECK(!aclshmemx_malloc(8, my_pe ? HOST_SIDE : DEVICE_SIDE)), "HOST_SIDE");
	check_heap_is_empty(DEVICE_SIDE);
	check_heap_is_empty(HOST_SIDE);
}

static void check_pointers(aclshmem_mem_type_t side)
{
	int *block = aclshmemx_calloc(n_pes, sizeof(*block), side), local;

	CHECK(aclshmem_ptr(block, my_pe) == block);
	CHECK(!aclshmem_ptr(block, -1) && !aclshmem_ptr(block, n_pes));
	CHECK(!aclshmem_ptr(&local, my_pe) && !aclshmem_ptr(NULL, my_pe));
	for (int pe = 0; pe < n_pes; pe++) {
		int *remote = aclshmem_ptr(&block[my_pe], pe);

		CHECK(remote == aclshmem_roce_ptr(&block[my_pe], pe));
		/* Only a job that a launcher started can span hosts. */
		CHECK(remote || !job_shared);
		if (remote)
			*remote = my_pe + 1;
		else
			aclshmem_int32_p(&block[my_pe], my_pe + 1, pe);
	}
	aclshmem_barrier_all();
	for (int pe = 0; pe < n_pes; pe++)
		CHECK_EQ(block[pe], pe + 1);
	aclshmemx_free(block, side);
}

PE_TEST(ptr_reaches_both_heaps)
{
	check_pointers(DEVICE_SIDE);
	check_pointers(HOST_SIDE);
}

/* Live blocks in address order, and after them an empty one at the heap's end. */
enum {
	MOST_BLOCKS = 40
};
struct model {
	aclshmem_mem_type_t side;
	int count;
	struct block {
		size_t start, end;
		uint64_t key;
	} blocks[MOST_BLOCKS + 1];
};

static size_t hole_start(const struct model *model, int i)
{
	return i ? model->blocks[i - 1].end : 0;
}

static size_t smallest_hole_for(const struct model *model, size_t bytes)
{
	size_t best = SIZE_MAX;

	for (int i = 0; i <= model->count; i++) {
		size_t hole = model->blocks[i].start - hole_start(model, i);

		if (hole >= bytes && hole < best)
			best = hole;
	}
	return best;
}

static void allocate_at_random(struct model *model)
{
	size_t bytes = 1 + test_random_below(2 << test_random_below(21));
	size_t alignment = test_random_below(3) ? 0 : (size_t)1 << test_random_below(17);
	size_t rounded = ALIGN_TO(bytes, UNIT), best = smallest_hole_for(model, rounded), start;
	char *block = alignment ? aclshmemx_align(alignment, bytes, model->side) :
				  aclshmemx_malloc(bytes, model->side);
	uint64_t key = test_random();
	int i = 0;

	if (!block) {
		CHECK_EQ(smallest_hole_for(model, rounded + alignment), SIZE_MAX);
		return;
	}
	CHECK(!((uintptr_t)block % UNIT) && !((uintptr_t)block % (alignment ?: 1)));
	start = offset_of(block, model->side);
	while (i < model->count && model->blocks[i].start < start)
		i++;
	CHECK(start >= hole_start(model, i) && start + rounded <= model->blocks[i].start);
	if (!alignment)
		CHECK_EQ(model->blocks[i].start - hole_start(model, i), best);
	memmove(&model->blocks[i + 1], &model->blocks[i],
		(++model->count - i) * sizeof(struct block));
	model->blocks[i] = (struct block){ start, start + rounded, key };
	/* Found again at the free only if the block has this offset on the next PE too. */
	aclshmem_uint64_p((uint64_t *)block, key, next_pe);
	aclshmem_uint64_p((uint64_t *)(block + rounded) - 1, ~key, next_pe);
}

static void free_block(struct model *model, int i)
{
	char *base = aclshmemx_get_heap_base(model->side);
	struct block *block = &model->blocks[i];

	aclshmem_barrier_all();
	CHECK_EQ(*(uint64_t *)(base + block->start), block->key);
	CHECK_EQ(*(uint64_t *)(base + block->end - 8), ~block->key);
	aclshmemx_free(base + block->start, model->side);
	memmove(block, block + 1, (model->count-- - i) * sizeof(*block));
}

PE_TEST(allocator_is_best_fit_with_merging)
{
	struct model models[] = { { HOST_SIDE, 0, { { HEAP, HEAP, 0 } } },
				  { DEVICE_SIDE, 0, { { HEAP, HEAP, 0 } } } };

	capture_begin(STDERR_FILENO);
	for (int step = 0; step < (int)scaled(4000 / n_pes); step++) {
		struct model *model = &models[test_random_below(2)];

		if ((int)test_random_below(2 * MOST_BLOCKS) < 2 * model->count)
			free_block(model, test_random_below(model->count));
		else
			allocate_at_random(model);
	}
	capture_end();
	for (size_t i = 0; i < COUNT_OF(models); i++) {
		while (models[i].count)
			free_block(&models[i], 0);
		check_heap_is_empty(models[i].side);
	}
}

/* A search through every block or hole would take some 10^10 steps here, and time out. */
static void use_many_blocks(int unused)
{
	enum {
		BLOCKS = 100000
	};
	static char *blocks[BLOCKS];

	(void)unused;
	for (int i = 0; i < BLOCKS; i++) {
		CHECK((blocks[i] = aclshmem_malloc(i % 2 ? UNIT : 2 * UNIT)));
		CHECK(!i || blocks[i] > blocks[i - 1]);
	}
	for (int i = 1; i < BLOCKS - 1; i += 2)
		aclshmem_free(blocks[i]);
	/* Every hole is too small for the first, and most are misaligned for the second. */
	for (int i = 0; i < BLOCKS / 2; i++) {
		char *block = i % 2 ? aclshmem_malloc(2 * UNIT) : aclshmem_align(MIB, UNIT);

		CHECK(block && (i % 2 == 0 || block > blocks[BLOCKS - 1]));
		aclshmem_free(block);
	}
	for (int i = 0; i < BLOCKS; i += 2)
		aclshmem_free(blocks[i]);
	aclshmem_free(blocks[BLOCKS - 1]);
	CHECK(aclshmem_malloc(8 * MIB));
}

JOB_TEST(a_hundred_thousand_blocks)
{
	setenv("ACLSHMEM_HEAP_SIZE", "8M", 1);
	CHECK_JOB_OK(job_run(1, use_many_blocks, 0, 0));
}
