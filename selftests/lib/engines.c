// SPDX-License-Identifier: GPL-2.0-only
/* Which transfers the driver's queue carries, by the driver's own counters. */
#include "proc.h"

#define BYTES (512 * KIB)

static char *src, *dst;
static int32_t *sig;

static void by_put(void)
{
	aclshmem_putmem(dst, src, BYTES, next_pe);
}

static void by_get(void)
{
	aclshmem_getmem(dst, src, BYTES, prev_pe);
}

static void by_put_nbi(void)
{
	aclshmem_putmem_nbi(dst, src, BYTES, next_pe);
}

static void by_small_puts(void)
{
	for (size_t at = 0; at < 64 * KIB; at += 64)
		aclshmem_putmem_nbi(dst + at, src + at, 64, next_pe);
	aclshmem_putmem_nbi(dst + 64 * KIB, src + 64 * KIB, BYTES - 64 * KIB, next_pe);
}

static void by_put_signal(void)
{
	aclshmem_putmem_signal(dst, src, BYTES, sig, 1, ACLSHMEM_SIGNAL_SET, next_pe);
}

static void by_rows(void)
{
	non_contiguous_copy_param rows = { BYTES / 8192, 4096, 8192, 8192 };

	aclshmem_char_put_nbi(dst, src, &rows, next_pe);
	aclshmem_char_put_nbi(dst + 4096, src + 4096, &rows, next_pe);
}

static void by_stream(void)
{
	aclshmemx_putmem_on_stream(dst, src, BYTES, next_pe, NULL);
}

static void by_sdma_put(void)
{
	aclshmemx_sdma_put_nbi(dst, src, NULL, 0, BYTES, next_pe, 0);
}

static void by_sdma_get(void)
{
	aclshmemx_sdma_get_nbi(dst, src, NULL, 0, BYTES, prev_pe, 0);
}

static void by_udma_put(void)
{
	aclshmemx_udma_put_nbi(dst, src, NULL, BYTES, next_pe);
}

enum {
	PLAIN,
	NAMES_THE_QUEUE
};

/* clang-format off */
#define WAY(function, kind) { #function, function, kind }
/* clang-format on */
static const struct way {
	const char *name;
	void (*transfer)(void);
	int kind;
} ways[] = {
	WAY(by_put, PLAIN),
	WAY(by_get, PLAIN),
	WAY(by_put_nbi, PLAIN),
	WAY(by_small_puts, PLAIN),
	WAY(by_put_signal, PLAIN),
	WAY(by_rows, PLAIN),
	WAY(by_stream, PLAIN),
	WAY(by_sdma_put, NAMES_THE_QUEUE),
	WAY(by_sdma_get, NAMES_THE_QUEUE),
	WAY(by_udma_put, NAMES_THE_QUEUE),
};

/* A descriptor may count the PE's bytes or the whole job's, so only PE 0 transfers. */
static long bytes_queued_by(const struct way *way)
{
	bool get = strstr(way->name, "get");
	long before = queue_bytes();

	fill_pattern(src, BYTES, my_pe);
	memset(dst, 0, BYTES);
	aclshmem_barrier_all();
	if (!my_pe)
		way->transfer();
	aclshmem_barrier_all();
	if (my_pe == (get ? 0 : 1))
		CHECK_PATTERN(dst, BYTES, prev_pe);
	return queue_bytes() - before;
}

static void check_routes(int all_by_queue)
{
	CHECK(on_device());
	src = symmetric_zeros(BYTES);
	dst = symmetric_zeros(BYTES);
	sig = symmetric_zeros(sizeof(*sig));
	for (const struct way *way = ways; way < ways + COUNT_OF(ways); way++) {
		long want = all_by_queue || way->kind == NAMES_THE_QUEUE ? BYTES : 0;
		long got = bytes_queued_by(way);

		/* Whether the queue is a gain for these is the library's choice. */
		if (!want && (way->transfer == by_put_nbi || way->transfer == by_small_puts))
			continue;
		CHECK_THAT(my_pe || got == want, "%s: the queue moved %ld bytes, not %ld",
			   way->name, got, want);
	}
}

JOB_TEST(engine_sdma_sends_everything_through_the_queue)
{
	setenv("ACLSHMEM_ENGINE", "sdma", 1);
	CHECK_JOB_OK(job_run(2, check_routes, true, 0));
}

JOB_TEST(by_default_blocking_calls_use_the_cpu_and_sdma_calls_the_queue)
{
	unsetenv("ACLSHMEM_ENGINE");
	CHECK_JOB_OK(job_run(2, check_routes, false, 0));
}

static void check_pinned(int unused)
{
	long before = proc_number("/proc/self/fdinfo/*", "pinned_bytes");

	(void)unused;
	CHECK(before >= 0 && before < 16 * (long)MIB);
	CHECK(aclshmem_malloc(32 * MIB));
	CHECK(proc_number("/proc/self/fdinfo/*", "pinned_bytes") >= before + 30 * (long)MIB);
}

JOB_TEST(an_allocation_pins_its_pages)
{
	CHECK_JOB_OK(job_run(1, check_pinned, 0, 0));
}
