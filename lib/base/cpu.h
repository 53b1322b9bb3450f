/* SPDX-License-Identifier: MIT */
/* What the running CPU offers. The kernels choose their code and thresholds from this alone. */
#ifndef BASE_CPU_H
#define BASE_CPU_H

#include "base/common.h"

/* Each level includes those before it. */
enum cpu_vectors {
	CPU_VECTORS_PORTABLE,
	CPU_VECTORS_AVX2,
	CPU_VECTORS_AVX512,
};

struct cpu {
	enum cpu_vectors vectors;
	size_t l1_bytes;
	size_t l2_bytes;
	size_t last_level_bytes;
};

/* Filled in before main(). Only tests write to it, to reach the paths of lesser CPUs. */
extern struct cpu cpu __attribute__((visibility("hidden")));

#ifdef __x86_64__
#define CPU_TARGET_AVX2 __attribute__((target("avx2")))
#define CPU_TARGET_AVX512 __attribute__((target("avx2,avx512f,avx512bw,avx512dq,avx512vl")))
#endif

static inline void cpu_prefetch_to_write(const char *address)
{
#ifdef __x86_64__
	/* The compiler would emit a read's prefetch. Every CPU with AVX2 accepts this one. */
	if (cpu.vectors >= CPU_VECTORS_AVX2)
		__asm__ volatile("prefetchw %0" : : "m"(*address));
#else
	__builtin_prefetch(address, 1);
#endif
}

/* One turn of a spin loop. */
static inline void cpu_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
	__builtin_ia32_pause();
#elif defined(__aarch64__)
	__asm__ volatile("yield" ::: "memory");
#else
	__asm__ volatile("" ::: "memory");
#endif
}

/*
 * A shorter turn. It keeps the CPU from queueing up later looks, which it would have to throw away
 * when the word changes.
 */
static inline void cpu_await_load(void)
{
#ifdef __x86_64__
	__builtin_ia32_lfence();
#endif
}

#endif
