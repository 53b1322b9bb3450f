/* SPDX-License-Identifier: MIT */
/* Element-wise reductions. Every CPU path gives the same bits, but for the payload of a NaN. */
#ifndef BASE_REDUCE_H
#define BASE_REDUCE_H

#include "base/scalar.h"

enum reduce_op {
	REDUCE_SUM,
	REDUCE_PROD,
	REDUCE_MIN,
	REDUCE_MAX,
	REDUCE_AND, /* this and those after it are for integers */
	REDUCE_OR,
	REDUCE_XOR,
};

#define REDUCE_OPS (REDUCE_XOR + 1)

/* Combines the sources from first to last and stores the result in every destination. */
struct reduction {
	enum reduce_op op;
	enum scalar_type source_type;
	/* The same, or for half, bfloat16 and float any of those three. */
	enum scalar_type dest_type;
	int source_count; /* at least 1 */
	int dest_count;
	const char *const *sources;
	char *const *dests; /* each apart from the sources, or equal to one of the same type */
};

/* The type in which values are combined, and in which a partial result loses nothing. */
static inline enum scalar_type reduce_wide_type(enum scalar_type type)
{
	return type == SCALAR_HALF || type == SCALAR_BFLOAT16 ? SCALAR_FLOAT : type;
}

/* Does the elements from @first up to @end. Nothing needs to be aligned. */
void reduce(const struct reduction *job, size_t first, size_t end);

/* Combines @count elements of @values with those of @more. */
void reduce_into(void *values, const void *more, size_t count, enum scalar_type type,
		 enum reduce_op op);
/* Copies @count elements, or converts them between half, bfloat16 and float. */
void reduce_convert(void *dest, enum scalar_type dest_type, const void *source,
		    enum scalar_type source_type, size_t count);

/* The code for each CPU, from reduce_kernels.h. */
typedef void (*reduce_kernel)(const struct reduction *job, size_t first, size_t end);
extern const reduce_kernel reduce_kernels_avx2[SCALAR_TYPES][REDUCE_OPS];

#endif
