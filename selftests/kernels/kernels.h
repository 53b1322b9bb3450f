/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SELFTESTS_KERNELS_H
#define SELFTESTS_KERNELS_H

#include <stdint.h>
#include <sys/mman.h>

#include "base/cpu.h"

/* Last, since it defines ARRAY_SIZE only if nobody has. */
#include <kselftest.h>

/* Seeded by its first value, so every run draws the same cases. */
static inline size_t random_below(size_t bound)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005U + 1442695040888963407U;
	return (state >> 33) % bound;
}

/* Memory that faults on both sides. bytes is a multiple of 64 KiB, the largest page size. */
static inline char *map_between_guards(size_t bytes)
{
	const size_t guard = 64 << 10;
	char *area = mmap(NULL, bytes + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (area == MAP_FAILED || mprotect(area + guard, bytes, PROT_READ | PROT_WRITE))
		ksft_exit_fail_perror("mapping a test area");
	return area + guard;
}

struct property {
	const char *name;
	bool (*holds)(void);
};

/* Tests each property with this CPU's best code, then with the portable code. */
static inline void test_on_both_paths(const struct property *properties, unsigned int count)
{
	ksft_print_header();
	ksft_set_plan(2 * count);
	for (int pass = 0; pass < 2; pass++) {
		for (unsigned int i = 0; i < count; i++)
			ksft_test_result(properties[i].holds(), "%s: %s\n",
					 pass ? "portable" : "best", properties[i].name);
		cpu.vectors = CPU_VECTORS_PORTABLE;
	}
	ksft_finished();
}

#endif
