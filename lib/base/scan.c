// SPDX-License-Identifier: MIT
/*
 * A sieve, written so that the compiler vectorises it, passes over blocks with no match. Only in
 * the other blocks are elements loaded one by one, atomically, and those loads give the answer.
 */
#include "base/scan.h"

#include <stdint.h>

#include "base/cpu.h"

#define BLOCK 64
#define SHORT_BLOCK 16

/* The sieve's plain loads race with writers by design. */
#define RACY __attribute__((no_sanitize("thread")))

struct search {
	const struct scan *scan;
	size_t from, to;
	bool wanted;
	size_t *indices;
	size_t limit;
};

/* Returns the number of indices stored. */
typedef size_t search_fn(const struct search *search);

/* clang-format off */
/* Advances i while match is zero in all lanes of a block. The last block overlaps the one before. */
#define SKIP_BLOCKS(block, lane, match)							\
	for (; i < to; i += (block)) {							\
		const size_t at = i < count - (block) ? i : count - (block);		\
		lane any = 0;								\
											\
		_Pragma("GCC unroll 4")							\
		for (int k = 0; k < (block); k++)					\
			any |= (match);							\
		if (any)								\
			break;								\
	}
/* clang-format on */

/* All ones in a lane whose comparison is as wanted, or that takes part. */
#define AS_WANTED(lane, op, value) ((lane)(-(lane)(ivars[at + k] op(value)) ^ flip))
#define TAKES_PART(lane) ((lane)(-(lane)(status[at + k] == 0)))

#define DEFINE_SEARCH(name, target, type, lane, op)                                           \
	target RACY static size_t name(const struct search *search)                           \
	{                                                                                     \
		const type *ivars = search->scan->ivars, *values = search->scan->values;      \
		const int *status = search->scan->status;                                     \
		const bool vector = search->scan->vector, wanted = search->wanted;            \
		const size_t to = search->to, count = search->scan->count;                    \
		const lane flip = wanted ? 0 : -1;                                            \
		size_t found = 0;                                                             \
                                                                                              \
		for (size_t i = search->from; i < to;) {                                      \
			if (count >= BLOCK && !status && !vector)                             \
				SKIP_BLOCKS(BLOCK, lane, AS_WANTED(lane, op, *values))        \
			else if (count >= BLOCK && !status)                                   \
				SKIP_BLOCKS(BLOCK, lane, AS_WANTED(lane, op, values[at + k])) \
			else if (count >= BLOCK && !vector)                                   \
				SKIP_BLOCKS(BLOCK, lane,                                      \
					    AS_WANTED(lane, op, *values) & TAKES_PART(lane))  \
			else if (count >= BLOCK)                                              \
				SKIP_BLOCKS(BLOCK, lane,                                      \
					    AS_WANTED(lane, op, values[at + k]) &             \
						    TAKES_PART(lane))                         \
			else if (count >= SHORT_BLOCK && !vector)                             \
				SKIP_BLOCKS(SHORT_BLOCK, lane, AS_WANTED(lane, op, *values))  \
			for (size_t end = i + BLOCK < to ? i + BLOCK : to; i < end; i++) {    \
				type seen;                                                    \
                                                                                              \
				__atomic_load(&ivars[i], &seen, __ATOMIC_RELAXED);            \
				if ((seen op values[vector ? i : 0]) != wanted ||             \
				    (status && status[i]))                                    \
					continue;                                             \
				search->indices[found++] = i;                                 \
				if (found == search->limit)                                   \
					return found;                                         \
			}                                                                     \
		}                                                                             \
		return found;                                                                 \
	}

/*
 * The searches that exist. Every other one is the opposite of one of these, or differs only in
 * a sign that equality ignores: see run_search().
 */
#define SEARCHES(X, ...)                                   \
	X(UINT8, EQ, uint8_t, int8_t, ==, __VA_ARGS__)     \
	X(UINT16, EQ, uint16_t, int16_t, ==, __VA_ARGS__)  \
	X(UINT32, EQ, uint32_t, int32_t, ==, __VA_ARGS__)  \
	X(UINT64, EQ, uint64_t, int64_t, ==, __VA_ARGS__)  \
	X(FLOAT, EQ, float, int32_t, ==, __VA_ARGS__)      \
	X(FLOAT, GE, float, int32_t, >=, __VA_ARGS__)      \
	X(FLOAT, LE, float, int32_t, <=, __VA_ARGS__)      \
	ORDERED(X, INT8, int8_t, int8_t, __VA_ARGS__)      \
	ORDERED(X, INT16, int16_t, int16_t, __VA_ARGS__)   \
	ORDERED(X, INT32, int32_t, int32_t, __VA_ARGS__)   \
	ORDERED(X, INT64, int64_t, int64_t, __VA_ARGS__)   \
	ORDERED(X, UINT8, uint8_t, int8_t, __VA_ARGS__)    \
	ORDERED(X, UINT16, uint16_t, int16_t, __VA_ARGS__) \
	ORDERED(X, UINT32, uint32_t, int32_t, __VA_ARGS__) \
	ORDERED(X, UINT64, uint64_t, int64_t, __VA_ARGS__) \
	ORDERED(X, FLOAT, float, int32_t, __VA_ARGS__)
#define ORDERED(X, scalar, type, lane, ...) \
	X(scalar, GT, type, lane, >, __VA_ARGS__) X(scalar, LT, type, lane, <, __VA_ARGS__)

#define DEFINE(scalar, cmp, type, lane, op, isa, target) \
	DEFINE_SEARCH(isa##_##scalar##_##cmp, target, type, lane, op)
#define LIST(scalar, cmp, type, lane, op, isa) \
	[SCALAR_##scalar][SCAN_##cmp] = isa##_##scalar##_##cmp,

SEARCHES(DEFINE, portable, )
static search_fn *const portable_searches[SCALAR_TYPES][SCAN_LE + 1] = { SEARCHES(LIST, portable) };

#ifdef __x86_64__
SEARCHES(DEFINE, avx2, CPU_TARGET_AVX2)
static search_fn *const avx2_searches[SCALAR_TYPES][SCAN_LE + 1] = { SEARCHES(LIST, avx2) };
#endif

/* Inlined, since a copy of the struct would stall on the stores that made it. */
static ALWAYS_INLINE size_t run_search(struct search search)
{
	static const unsigned char opposite[] = {
		[SCAN_NE] = SCAN_EQ,
		[SCAN_GE] = SCAN_LT,
		[SCAN_LE] = SCAN_GT,
	};
	enum scalar_type type = search.scan->type;
	int cmp = search.scan->cmp;

	/* With a NaN, >= and < are both false, so floats have their own >= and <=. */
	if (cmp == SCAN_NE || (type != SCALAR_FLOAT && (cmp == SCAN_GE || cmp == SCAN_LE))) {
		cmp = opposite[cmp];
		search.wanted = !search.wanted;
	}
	if (cmp == SCAN_EQ && type <= SCALAR_INT64)
		type += SCALAR_UINT8 - SCALAR_INT8;
#ifdef __x86_64__
	if (cpu.vectors >= CPU_VECTORS_AVX2)
		return avx2_searches[type][cmp](&search);
#endif
	return portable_searches[type][cmp](&search);
}

const char *scan_cmp_symbol(int cmp)
{
	static const char *const symbols[] = { "==", "!=", ">", ">=", "<", "<=" };

	return symbols[cmp];
}

size_t scan_find(const struct scan *scan, size_t from, size_t to, bool wanted)
{
	size_t index = to;

	run_search((struct search){ scan, from, to, wanted, &index, 1 });
	return index;
}

size_t scan_collect(const struct scan *scan, size_t *indices)
{
	return run_search((struct search){ scan, 0, scan->count, true, indices, SIZE_MAX });
}
