// SPDX-License-Identifier: GPL-2.0-only
/* Sizes and offsets that do not fit in 32 bits. */
#include "proc.h"

#define FOUR_GIB (4 * GIB)
#define MARGIN 4096

/* Each page is marked with its own number, which is quick even when emulated. */
static void mark(char *block, size_t bytes, uint64_t key)
{
	for (size_t at = 0; at < bytes; at += 4096)
		fill_pattern(block + at, bytes - at < 16 ? bytes - at : 16, key + at);
}

static void check_marks(const char *block, size_t bytes, uint64_t key)
{
	for (size_t at = 0; at < bytes; at += 4096)
		CHECK_PATTERN(block + at, bytes - at < 16 ? bytes - at : 16, key + at);
}

static void check_arrived(const char *block, size_t bytes, uint64_t key)
{
	check_marks(block, bytes, key);
	CHECK_FILLED(block - MARGIN, MARGIN, 0xa0 + my_pe);
	CHECK_FILLED(block + bytes, MARGIN, 0xa0 + my_pe);
}

static void move_whole(char *block)
{
	long queued = queue_bytes();

	memset(block - MARGIN, 0xa0 + my_pe, MARGIN);
	memset(block + FOUR_GIB + 1, 0xa0 + my_pe, MARGIN);
	if (!my_pe)
		mark(block, FOUR_GIB + 1, 1);
	aclshmem_barrier_all();
	if (!my_pe)
		aclshmem_putmem(block, block, FOUR_GIB + 1, 1);
	aclshmem_barrier_all();
	check_arrived(block, FOUR_GIB + 1, 1);

	if (my_pe)
		mark(block, FOUR_GIB + 1, 2);
	aclshmem_barrier_all();
	if (!my_pe) {
		aclshmemx_sdma_get_nbi(block, block, NULL, 0, FOUR_GIB + 1, 1, 0);
		aclshmemx_sdma_quiet(NULL, 0, 0);
		check_arrived(block, FOUR_GIB + 1, 2);
		CHECK(!on_device() || queue_bytes() - queued > (long)FOUR_GIB);
	}
	aclshmem_barrier_all();
}

/* A 32-bit offset would land at the start of the heap. */
static void move_at_high_offsets(char *low)
{
	int32_t *words = symmetric_zeros(MIB), *source = words + 1024, pair[2] = { 7, 8 };
	size_t offset = (char *)words - low;
	non_contiguous_copy_param rows = { 2, 1, 1, offset / sizeof(*words) + 6 };

	CHECK(offset > FOUR_GIB);
	memset(low, 0, 4 * MIB);
	memcpy(source, pair, sizeof(pair));
	aclshmem_barrier_all();
	aclshmem_int32_p(&words[0], 1, next_pe);
	aclshmem_int32_atomic_add(&words[1], 2, next_pe);
	aclshmem_int32_put_signal_nbi(&words[2], source, 1, &words[3], 4, ACLSHMEM_SIGNAL_SET,
				      next_pe);
	aclshmemx_sdma_put_nbi(&words[4], source + 1, NULL, 0, 1, next_pe, 0);
	aclshmem_int32_iput((int32_t *)low, source, offset / sizeof(*words) + 5, 1, 2, next_pe);
	aclshmem_int32_put_nbi((int32_t *)low, source, &rows, next_pe);
	aclshmem_barrier_all();
	CHECK(!memcmp(words, (int32_t[]){ 1, 2, 7, 4, 8, 8, 8, 0 }, 8 * sizeof(*words)));
	CHECK_EQ(aclshmem_int32_g(&words[3], next_pe), 4);
	CHECK_EQ(*(int32_t *)low, 7);
	CHECK_FILLED(low + 4, 4 * MIB - 4, 0);
}

static void use_huge_block(int unused)
{
	char *block = aclshmem_malloc(FOUR_GIB + 3 * MARGIN);

	(void)unused;
	CHECK(block);
	move_whole(block + MARGIN + 3);
	move_at_high_offsets(block);
}

JOB_TEST(d17_four_gib_and_one_byte_and_offsets_beyond)
{
	if (proc_number("/proc/meminfo", "MemAvailable") < (long)(9 * GIB / KIB))
		SKIP("needs 9 GiB of free memory");
	setenv("ACLSHMEM_HEAP_SIZE", "5G", 1);
	CHECK_JOB_OK(job_run(2, use_huge_block, 0, 0));
}
