// SPDX-License-Identifier: MIT
#include "base/copy.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/cpu.h"

#define SHORT_BYTES 64

/* Copies between width and twice width bytes. Both loads come first, so overlap is harmless. */
static ALWAYS_INLINE void copy_ends(char *dst, const char *src, size_t bytes, size_t width)
{
	char head[16], tail[16];

	memcpy(head, src, width);
	memcpy(tail, src + bytes - width, width);
	memcpy(dst, head, width);
	memcpy(dst + bytes - width, tail, width);
}

static ALWAYS_INLINE void copy_short(char *dst, const char *src, size_t bytes)
{
	if (bytes > 32) {
		char first[16], second[16];

		memcpy(first, src, 16);
		memcpy(second, src + 16, 16);
		copy_ends(dst + bytes - 32, src + bytes - 32, 32, 16);
		memcpy(dst, first, 16);
		memcpy(dst + 16, second, 16);
	} else if (bytes >= 16) {
		copy_ends(dst, src, bytes, 16);
	} else if (bytes >= 8) {
		copy_ends(dst, src, bytes, 8);
	} else if (bytes >= 4) {
		copy_ends(dst, src, bytes, 4);
	} else if (bytes >= 2) {
		copy_ends(dst, src, bytes, 2);
	} else if (bytes) {
		*dst = *src;
	}
}

bool copy_streams(size_t bytes)
{
	/* Below this, enough of the data stays cached that a reader gains from ordinary stores. */
	return bytes >= cpu.last_level_bytes / 4 * 3;
}

#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR sizeof(__m256i)
#define STEP (4 * VECTOR)
#define ALIAS_PERIOD 4096

struct step {
	__m256i a, b, c, d;
};

CPU_TARGET_AVX2 static ALWAYS_INLINE __m256i load(const char *src)
{
	return _mm256_loadu_si256((const __m256i_u *)src);
}

CPU_TARGET_AVX2 static ALWAYS_INLINE void store(char *dst, __m256i value)
{
	_mm256_storeu_si256((__m256i_u *)dst, value);
}

CPU_TARGET_AVX2 static ALWAYS_INLINE struct step load_step(const char *src)
{
	return (struct step){ load(src), load(src + VECTOR), load(src + 2 * VECTOR),
			      load(src + 3 * VECTOR) };
}

CPU_TARGET_AVX2 static ALWAYS_INLINE void store_step(char *dst, struct step step)
{
	store(dst, step.a);
	store(dst + VECTOR, step.b);
	store(dst + 2 * VECTOR, step.c);
	store(dst + 3 * VECTOR, step.d);
}

CPU_TARGET_AVX2 static ALWAYS_INLINE void stream_step(char *dst, struct step step)
{
	_mm256_stream_si256((__m256i *)dst, step.a);
	_mm256_stream_si256((__m256i *)dst + 1, step.b);
	_mm256_stream_si256((__m256i *)dst + 2, step.c);
	_mm256_stream_si256((__m256i *)dst + 3, step.d);
}

/*
 * A load stalls behind an earlier store to the same offset in another page. So a copy runs away
 * from its stores: downwards if the destination is a little above the source, modulo a page.
 */
static bool stores_lie_above(const void *dst, const void *src)
{
	return ((uintptr_t)dst - (uintptr_t)src) % ALIAS_PERIOD < ALIAS_PERIOD / 2;
}

/*
 * In both directions the ends are loaded first and stored last, in case of overlap. The very last
 * store is to the last bytes, so that a ping-pong that polls them times the whole copy.
 */
CPU_TARGET_AVX2 static void copy_upwards(char *dst, const char *src, size_t bytes)
{
	__m256i head = load(src);
	struct step tail = load_step(src + bytes - STEP);

	for (size_t at = -(uintptr_t)dst % VECTOR; at < bytes - STEP; at += STEP)
		store_step(dst + at, load_step(src + at));
	store(dst, head);
	store_step(dst + bytes - STEP, tail);
}

CPU_TARGET_AVX2 static void copy_downwards(char *dst, const char *src, size_t bytes)
{
	struct step head = load_step(src);
	__m256i tail = load(src + bytes - VECTOR);

	for (size_t end = bytes - 1 - ((uintptr_t)dst + bytes - 1) % VECTOR; end > STEP;
	     end -= STEP)
		store_step(dst + end - STEP, load_step(src + end - STEP));
	store_step(dst, head);
	store(dst + bytes - VECTOR, tail);
}

CPU_TARGET_AVX2 static void stream_avx2(char *dst, const char *src, size_t bytes)
{
	size_t head = -(uintptr_t)dst % CACHE_LINE;
	size_t half = (bytes - head - 1) / (2 * STEP) * STEP;
	size_t done = head + 2 * half;
	bool downwards = stores_lie_above(dst, src);
	size_t at = downwards ? done - half - STEP : head;

	/* Two runs at once keep more of the memory system busy than one. */
	for (size_t left = half; left; left -= STEP, at += downwards ? -STEP : STEP) {
		struct step low = load_step(src + at), high = load_step(src + at + half);

		stream_step(dst + at, low);
		stream_step(dst + at + half, high);
	}
	/* Streaming stores are the only ones that a later release store could overtake. */
	_mm_sfence();
	memcpy(dst, src, head);
	memcpy(dst + done, src + done, bytes - done);
}

CPU_TARGET_AVX2 static void copy_avx2(char *dst, const char *src, size_t bytes)
{
	if (bytes <= STEP) {
		__m256i a = load(src), b = load(src + VECTOR);
		__m256i c = load(src + bytes - 2 * VECTOR), d = load(src + bytes - VECTOR);

		store(dst, a);
		store(dst + VECTOR, b);
		store(dst + bytes - 2 * VECTOR, c);
		store(dst + bytes - VECTOR, d);
	} else if (bytes <= 2 * STEP) {
		struct step head = load_step(src), tail = load_step(src + bytes - STEP);

		store_step(dst, head);
		store_step(dst + bytes - STEP, tail);
	} else if (ranges_overlap(dst, bytes, src, bytes) ? dst > src :
							    stores_lie_above(dst, src)) {
		copy_downwards(dst, src, bytes);
	} else {
		copy_upwards(dst, src, bytes);
	}
}
#endif

static ALWAYS_INLINE void copy_cached(void *dst, const void *src, size_t bytes)
{
	if (bytes <= SHORT_BYTES)
		copy_short(dst, src, bytes);
#ifdef __x86_64__
	else if (cpu.vectors >= CPU_VECTORS_AVX2)
		copy_avx2(dst, src, bytes);
#endif
	else
		memmove(dst, src, bytes);
}

void copy_streaming(void *dst, const void *src, size_t bytes)
{
#ifdef __x86_64__
	if (cpu.vectors >= CPU_VECTORS_AVX2 && bytes >= 4 * STEP &&
	    !ranges_overlap(dst, bytes, src, bytes)) {
		stream_avx2(dst, src, bytes);
		return;
	}
#endif
	copy_cached(dst, src, bytes);
}

void copy_bytes(void *dst, const void *src, size_t bytes)
{
	if (bytes > SHORT_BYTES && copy_streams(bytes))
		copy_streaming(dst, src, bytes);
	else
		copy_cached(dst, src, bytes);
}

/* Inlined with a constant row_bytes, each row is one load and one store. */
static ALWAYS_INLINE void copy_short_rows(char *dst, const char *src, size_t dst_pitch,
					  size_t src_pitch, size_t row_bytes, size_t rows)
{
#pragma GCC unroll 4
	for (size_t row = 0; row < rows; row++)
		copy_short(dst + row * dst_pitch, src + row * src_pitch, row_bytes);
}

void copy_rows(void *dst, const void *src, size_t dst_pitch, size_t src_pitch, size_t row_bytes,
	       size_t rows)
{
	size_t bytes = row_bytes * rows;

	if (!bytes)
		return;
	if (dst_pitch == row_bytes && src_pitch == row_bytes &&
	    !ranges_overlap(dst, bytes, src, bytes)) {
		copy_bytes(dst, src, bytes);
		return;
	}
	switch (row_bytes) {
	case 1:
		copy_short_rows(dst, src, dst_pitch, src_pitch, 1, rows);
		break;
	case 2:
		copy_short_rows(dst, src, dst_pitch, src_pitch, 2, rows);
		break;
	case 4:
		copy_short_rows(dst, src, dst_pitch, src_pitch, 4, rows);
		break;
	case 8:
		copy_short_rows(dst, src, dst_pitch, src_pitch, 8, rows);
		break;
	case 16:
		copy_short_rows(dst, src, dst_pitch, src_pitch, 16, rows);
		break;
	default:
		for (size_t row = 0; row < rows; row++)
			copy_bytes((char *)dst + row * dst_pitch,
				   (const char *)src + row * src_pitch, row_bytes);
	}
}
