// SPDX-License-Identifier: MIT
#include "base/cpu.h"

#include <unistd.h>

/* Modest sizes stand in where the C library does not know the caches. */
struct cpu cpu = {
	.vectors = CPU_VECTORS_PORTABLE,
	.l1_bytes = 32UL << 10,
	.l2_bytes = 512UL << 10,
	.last_level_bytes = 8UL << 20,
};

static enum cpu_vectors best_vectors(void)
{
#ifdef __x86_64__
	__builtin_cpu_init();
	/* VBMI2 marks the generations whose clock does not drop under 512-bit code. */
	if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
	    __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi2"))
		return CPU_VECTORS_AVX512;
	if (__builtin_cpu_supports("avx2"))
		return CPU_VECTORS_AVX2;
#endif
	return CPU_VECTORS_PORTABLE;
}

static size_t cache_bytes(int name, size_t assumed)
{
	long bytes = sysconf(name);

	return bytes > 0 ? (size_t)bytes : assumed;
}

__attribute__((constructor)) static void cpu_detect(void)
{
	cpu.vectors = best_vectors();
	cpu.l1_bytes = cache_bytes(_SC_LEVEL1_DCACHE_SIZE, cpu.l1_bytes);
	cpu.l2_bytes = cache_bytes(_SC_LEVEL2_CACHE_SIZE, cpu.l2_bytes);
	cpu.last_level_bytes = cache_bytes(_SC_LEVEL3_CACHE_SIZE, cpu.last_level_bytes);
}
