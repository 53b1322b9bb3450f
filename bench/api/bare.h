/* SPDX-License-Identifier: MIT */
/*
 * The limit: unchecked loads and stores on a shared huge-page mapping, waits that never sleep.
 * Blocks are moved by the library's copy loop, called directly, which beats the C library's.
 */
#ifndef BENCH_API_BARE_H
#define BENCH_API_BARE_H

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/copy.h"
#include "base/cpu.h"

#define BARE_HEAP_BYTES (1L << 29)

extern int bare_me, bare_pes;
extern bool bare_crowded;
/* Every PE has all the heaps in a row, at the same address. */
#define BARE_AT(address, pe) \
	((__typeof__(address))((char *)(address) + ((pe)-bare_me) * BARE_HEAP_BYTES))

int sym_init(void);
void sym_finalize(void);
#define sym_my_pe() bare_me
#define sym_n_pes() bare_pes
#define sym_malloc(bytes) sym_align(16, bytes)
void *sym_align(size_t alignment, size_t bytes);
void sym_free(void *block);
#define sym_ptr BARE_AT

#define sym_p(dst, value, pe) (*(volatile int64_t *)BARE_AT(dst, pe) = (value))
#define sym_g(src, pe) (*(volatile int64_t *)BARE_AT(src, pe))
#define sym_put(dst, src, bytes, pe) copy_bytes(BARE_AT(dst, pe), src, bytes)
#define sym_get(dst, src, bytes, pe) copy_bytes(dst, BARE_AT(src, pe), bytes)
#define sym_iput(bits) bare_iput##bits
#define sym_iget(bits) bare_iget##bits
#define sym_add sym_fetch_add
#define sym_fetch_add(dst, value, pe) __atomic_fetch_add(BARE_AT(dst, pe), value, __ATOMIC_SEQ_CST)
#define sym_compare_swap(dst, old, value, pe) \
	__sync_val_compare_and_swap(BARE_AT(dst, pe), old, value)
#define sym_quiet() __atomic_thread_fence(__ATOMIC_SEQ_CST)
void sym_barrier(void);

static inline void bare_rows(char *dst, const char *src, size_t dst_pitch, size_t src_pitch,
			     size_t row_bytes, size_t rows)
{
#pragma GCC unroll 4
	for (size_t row = 0; row < rows; row++)
		memcpy(dst + row * dst_pitch, src + row * src_pitch, row_bytes);
	__asm__ volatile("" ::: "memory");
}

#define BARE_STRIDED(op, bits, to, from)                                                           \
	static inline void bare_##op##bits(char *dst, char *src, size_t dst_stride,                \
					   size_t src_stride, size_t count, int pe)                \
	{                                                                                          \
		const size_t width = (bits) / 8;                                                   \
                                                                                                   \
		bare_rows(to, from, (dst_stride) * (width), (src_stride) * (width), width, count); \
	}
#define BARE_WIDTH(bits)                                \
	BARE_STRIDED(iput, bits, BARE_AT(dst, pe), src) \
	BARE_STRIDED(iget, bits, dst, BARE_AT(src, pe))

BARE_WIDTH(8)
BARE_WIDTH(16)
BARE_WIDTH(32)
BARE_WIDTH(64)
BARE_WIDTH(128)

#define sym_put_rows(dst, src, dst_pitch, src_pitch, row_bytes, rows, pe) \
	bare_rows(BARE_AT(dst, pe), src, dst_pitch, src_pitch, row_bytes, rows)

static inline void sym_put_signal(void *dst, const void *src, size_t bytes, int32_t *signal,
				  int32_t value, int pe)
{
	sym_put(dst, src, bytes, pe);
	__atomic_store_n(BARE_AT(signal, pe), value, __ATOMIC_RELEASE);
}

/* The quickest turn differs between a line that has one writer and a line that has several. */
static inline void bare_pause(bool one_writer)
{
	if (bare_crowded)
		sched_yield();
	else if (one_writer)
		cpu_await_load();
	else
		cpu_relax();
}

#define sym_wait(flag, value)                                              \
	do {                                                               \
		while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) != (value)) \
			bare_pause(true);                                  \
	} while (0)
#define sym_wait_signal sym_wait

#define SYM_FLAG_TYPES(X) \
	X(int8, int8_t) X(int16, int16_t) X(int32, int32_t) X(int64, int64_t) X(float, float)
/* The first loop has no exit, so the compiler vectorises it. */
#define FIRST_TRUE(name, flags, count, status, value)                                        \
	({                                                                                   \
		size_t at;                                                                   \
		__typeof__(_Generic(*(flags), float : 0, default : *(flags))) any = 0;       \
		__asm__ volatile("" ::: "memory");                                           \
		for (at = 0; at < (count); at++)                                             \
			any |= ((flags)[at] == (value)) & !((status) && (status)[at]);       \
		for (at = 0; any && ((flags)[at] != (value) || ((status) && (status)[at]));) \
			at++;                                                                \
		any ? at : SIZE_MAX;                                                         \
	})
#define sym_test_any FIRST_TRUE
#define sym_test_any_vector(name, flags, count, status, values) \
	FIRST_TRUE(name, flags, count, status, (values)[at])

void sym_sum(float *dst, const float *src, size_t count);
void sym_all_gather(char *dst, const char *src, size_t bytes);
void sym_all_to_all(char *dst, const char *src, size_t bytes);
void sym_broadcast(char *dst, const char *src, size_t bytes);

#endif
