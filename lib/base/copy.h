/* SPDX-License-Identifier: MIT */
/* Copies by the calling CPU. A release store made after any of them orders the copied bytes. */
#ifndef BASE_COPY_H
#define BASE_COPY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline bool ranges_overlap(const void *a, size_t a_bytes, const void *b, size_t b_bytes)
{
	return a_bytes && b_bytes &&
	       ((uintptr_t)b - (uintptr_t)a < a_bytes || (uintptr_t)a - (uintptr_t)b < b_bytes);
}

/* The ranges may overlap. With no bytes to copy, the pointers may be NULL. */
void copy_bytes(void *dst, const void *src, size_t bytes);

/* Whether a copy of this size is better written past the caches, as copy_bytes() then does. */
bool copy_streams(size_t bytes);

/* For a part of such a copy. */
void copy_streaming(void *dst, const void *src, size_t bytes);

/* Copies rows in ascending order, each as copy_bytes() would. Pitches are in bytes. */
void copy_rows(void *dst, const void *src, size_t dst_pitch, size_t src_pitch, size_t row_bytes,
	       size_t rows);

#endif
