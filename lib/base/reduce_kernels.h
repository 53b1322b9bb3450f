/* SPDX-License-Identifier: MIT */
/*
 * The reduce kernels, compiled once for each kind of CPU. The file that includes this first defines
 * VECTOR_BYTES and TARGET, the attribute that allows that width, and then the two conversions.
 *
 * A result stays in registers until every source is in it, so each byte is read or written once.
 */
#ifndef BASE_REDUCE_KERNELS_H
#define BASE_REDUCE_KERNELS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/common.h"
#include "base/reduce.h"

#define INLINE TARGET static ALWAYS_INLINE
#define SHARED TARGET static NOINLINE
#define UNROLL (VECTOR_BYTES / 8)
#define UNROLLED(i, statement) _Pragma("GCC unroll 4") for (size_t i = 0; i < UNROLL; i++) statement

typedef float floats __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t shorts __attribute__((vector_size(VECTOR_BYTES / 2)));

TARGET static floats widen_half(shorts bits);
TARGET static shorts narrow_half(floats values);

INLINE floats widen_bfloat16(shorts bits)
{
	return (floats)(__builtin_convertvector(bits, words) << 16);
}

INLINE shorts narrow_bfloat16(floats values)
{
	words bits = (words)values;
	words is_nan = (words)((bits & 0x7fffffff) > 0x7f800000);
	words rounded = bits + 0x7fff + ((bits >> 16) & 1);

	return __builtin_convertvector((((bits | 0x400000) & is_nan) | (rounded & ~is_nan)) >> 16,
				       shorts);
}

/* A vector of elements, as the type in which they are combined. */
INLINE words load(const void *from, enum scalar_type type)
{
	shorts bits;
	words wide;

	if (type == reduce_wide_type(type)) {
		memcpy(&wide, from, sizeof(wide));
		return wide;
	}
	memcpy(&bits, from, sizeof(bits));
	return (words)(type == SCALAR_HALF ? widen_half(bits) : widen_bfloat16(bits));
}

INLINE shorts narrow(words wide, enum scalar_type type)
{
	return type == SCALAR_HALF ? narrow_half((floats)wide) : narrow_bfloat16((floats)wide);
}

INLINE void store(const struct reduction *job, const words results[UNROLL], size_t at,
		  enum scalar_type type)
{
	bool is_wide = type == reduce_wide_type(type);
	shorts narrowed[UNROLL];

	UNROLLED(i, narrowed[i] = is_wide ? (shorts){ 0 } : narrow(results[i], type));
	for (int d = 0; d < job->dest_count; d++) {
		char *to = job->dests[d] + at * scalar_size(type);

		if (is_wide)
			UNROLLED(i, memcpy(to + i * sizeof(words), &results[i], sizeof(words)));
		else
			UNROLLED(i, memcpy(to + i * sizeof(shorts), &narrowed[i], sizeof(shorts)));
	}
}

/* These two do the last elements, up to a vector at a time. Every kernel shares their code. */
SHARED words load_last(const char *array, size_t at, size_t n, enum scalar_type type)
{
	size_t size = scalar_size(type);
	words bytes = { 0 };

	if (n * size == sizeof(words))
		return load(array + at * size, type);
	/* A vector that is put together in memory is slow to load, so the commonest sizes are not. */
	if (n * size == 4 || n * size == 8) {
		uint32_t first, last;
		words ends;

		memcpy(&first, array + at * size, sizeof(first));
		memcpy(&last, array + (at + n) * size - sizeof(last), sizeof(last));
		ends = (words){ first, last };
		return load(&ends, type);
	}
	memcpy(&bytes, array + at * size, n * size);
	return load(&bytes, type);
}

SHARED void store_last(const struct reduction *job, words result, size_t at, size_t n)
{
	size_t size = scalar_size(job->dest_type);

	if (job->dest_type != reduce_wide_type(job->dest_type)) {
		shorts narrowed = narrow(result, job->dest_type);

		memcpy(&result, &narrowed, sizeof(narrowed));
	}
	for (int d = 0; d < job->dest_count; d++) {
		if (n * size == sizeof(result))
			memcpy(job->dests[d] + at * size, &result, sizeof(result));
		else
			memcpy(job->dests[d] + at * size, &result, n * size);
	}
}

/* clang-format off */
/* WRAPPING is the type for sums and products, which must not overflow a signed one. */
#define COMBINE_AS(ORDERED, WRAPPING) do {						\
	typedef ORDERED ordered __attribute__((vector_size(VECTOR_BYTES)));		\
	typedef WRAPPING wrapping __attribute__((vector_size(VECTOR_BYTES)));		\
	ordered x = (ordered)a, y = (ordered)b;						\
											\
	if (op == REDUCE_SUM)								\
		return (words)((wrapping)a + (wrapping)b);				\
	if (op == REDUCE_PROD)								\
		return (words)((wrapping)a * (wrapping)b);				\
	/* A NaN differs from itself; once taken, it loses no comparison. */		\
	take_b = (words)((op == REDUCE_MIN ? y < x : y > x) | (y != (ordered)b));	\
} while (0)

INLINE words combine(words a, words b, enum scalar_type type, enum reduce_op op)
{
	words take_b;

	if (op >= REDUCE_AND)
		return op == REDUCE_AND ? a & b : op == REDUCE_OR ? a | b : a ^ b;
	switch (type) {
	case SCALAR_INT8:	COMBINE_AS(int8_t, uint8_t); break;
	case SCALAR_INT16:	COMBINE_AS(int16_t, uint16_t); break;
	case SCALAR_INT32:	COMBINE_AS(int32_t, uint32_t); break;
	case SCALAR_INT64:	COMBINE_AS(int64_t, uint64_t); break;
	case SCALAR_UINT8:	COMBINE_AS(uint8_t, uint8_t); break;
	case SCALAR_UINT16:	COMBINE_AS(uint16_t, uint16_t); break;
	case SCALAR_UINT32:	COMBINE_AS(uint32_t, uint32_t); break;
	case SCALAR_UINT64:	COMBINE_AS(uint64_t, uint64_t); break;
	case SCALAR_DOUBLE:	COMBINE_AS(double, double); break;
	default:		COMBINE_AS(float, float); break;
	}
	return (b & take_b) | (a & ~take_b);
}
/* clang-format on */

INLINE void step(const struct reduction *job, size_t at, size_t lanes, enum scalar_type type,
		 enum reduce_op op)
{
	const size_t size = scalar_size(type), apart = lanes * size;
	const char *from = job->sources[0] + at * size;
	words results[UNROLL];

	UNROLLED(i, results[i] = load(from + i * apart, type));
	for (int s = 1; s < job->source_count; s++) {
		from = job->sources[s] + at * size;
		UNROLLED(i,
			 results[i] = combine(results[i], load(from + i * apart, type), type, op));
	}
	if (reduce_wide_type(type) != SCALAR_FLOAT)
		store(job, results, at, type);
	else if (job->dest_type == SCALAR_FLOAT)
		store(job, results, at, SCALAR_FLOAT);
	else if (job->dest_type == SCALAR_HALF)
		store(job, results, at, SCALAR_HALF);
	else
		store(job, results, at, SCALAR_BFLOAT16);
}

INLINE void run(const struct reduction *job, size_t at, size_t end, enum scalar_type type,
		enum reduce_op op)
{
	const size_t lanes = VECTOR_BYTES / scalar_size(reduce_wide_type(type));
	/* The stores cannot alias a copy, so its fields stay in registers. */
	const struct reduction copy = *job;

	for (; end - at >= UNROLL * lanes; at += UNROLL * lanes)
		step(&copy, at, lanes, type, op);
	for (; at < end; at += lanes) {
		size_t n = end - at < lanes ? end - at : lanes;
		words result = load_last(job->sources[0], at, n, type);

		for (int s = 1; s < job->source_count; s++)
			result = combine(result, load_last(job->sources[s], at, n, type), type, op);
		store_last(job, result, at, n);
	}
}

/* clang-format off */
#define KERNEL(TYPE, name, OP)									\
	TARGET static void name##_##TYPE(const struct reduction *job, size_t first, size_t end)	\
	{											\
		run(job, first, end, SCALAR_##TYPE, OP);					\
	}
#define ORDER_KERNELS(TYPE) KERNEL(TYPE, min, REDUCE_MIN) KERNEL(TYPE, max, REDUCE_MAX)
#define NUMBER_KERNELS(TYPE) \
	KERNEL(TYPE, sum, REDUCE_SUM) KERNEL(TYPE, prod, REDUCE_PROD) ORDER_KERNELS(TYPE)
#define INTEGER_KERNELS(TYPE)									\
	ORDER_KERNELS(TYPE) NUMBER_KERNELS(U##TYPE) KERNEL(U##TYPE, and, REDUCE_AND)		\
	KERNEL(U##TYPE, or, REDUCE_OR) KERNEL(U##TYPE, xor, REDUCE_XOR)

INTEGER_KERNELS(INT8) INTEGER_KERNELS(INT16) INTEGER_KERNELS(INT32) INTEGER_KERNELS(INT64)
NUMBER_KERNELS(HALF) NUMBER_KERNELS(BFLOAT16) NUMBER_KERNELS(FLOAT) NUMBER_KERNELS(DOUBLE)

/* The sign matters only to min and max. */
#define INTEGER_ROW(TYPE, UNSIGNED)								\
	[SCALAR_##TYPE] = { sum_##UNSIGNED, prod_##UNSIGNED, min_##TYPE, max_##TYPE,		\
			    and_##UNSIGNED, or_##UNSIGNED, xor_##UNSIGNED }
#define FLOAT_ROW(TYPE) [SCALAR_##TYPE] = { sum_##TYPE, prod_##TYPE, min_##TYPE, max_##TYPE }

#define KERNEL_TABLE {										\
	INTEGER_ROW(INT8, UINT8), INTEGER_ROW(INT16, UINT16),					\
	INTEGER_ROW(INT32, UINT32), INTEGER_ROW(INT64, UINT64),					\
	INTEGER_ROW(UINT8, UINT8), INTEGER_ROW(UINT16, UINT16),					\
	INTEGER_ROW(UINT32, UINT32), INTEGER_ROW(UINT64, UINT64),				\
	FLOAT_ROW(HALF), FLOAT_ROW(BFLOAT16), FLOAT_ROW(FLOAT), FLOAT_ROW(DOUBLE),		\
}
/* clang-format on */

#endif
