// SPDX-License-Identifier: MIT
#include "base/cpu.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Modest sizes stand in where the kernel does not know the caches. */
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

static size_t cache_bytes(int index, size_t assumed)
{
	char path[64], text[32] = "";
	size_t kib;
	int fd;

	/* Not sysconf(): it knows no arm64 cache, and adds up the separate L3s of an AMD package. */
	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu0/cache/index%d/size", index);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return assumed;
	kib = read(fd, text, sizeof(text) - 1) > 0 ? strtoul(text, NULL, 10) : 0;
	close(fd);
	return kib ? kib << 10 : assumed;
}

__attribute__((constructor)) static void cpu_detect(void)
{
	int caller_errno = errno;

	cpu.vectors = best_vectors();
	cpu.l1_bytes = cache_bytes(0, cpu.l1_bytes);
	cpu.l2_bytes = cache_bytes(2, cpu.l2_bytes);
	cpu.last_level_bytes = cache_bytes(3, cpu.last_level_bytes);
	errno = caller_errno;
}
