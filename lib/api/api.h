/* SPDX-License-Identifier: MIT */
/* What the files that define the public calls share. */
#ifndef API_API_H
#define API_API_H

/* Not shmem.h: its macros and inline bodies have the names of the functions defined here. */
#include "aclshmem/type_lists.h"
#include "base/scalar.h"
#include "core/rma.h"

/* clang-format off */
#define SCALAR_OF(TYPE) _Generic((TYPE){ 0 },						\
	int8_t: SCALAR_INT8, int16_t: SCALAR_INT16, int32_t: SCALAR_INT32,		\
	int64_t: SCALAR_INT64, uint8_t: SCALAR_UINT8, uint16_t: SCALAR_UINT16,		\
	uint32_t: SCALAR_UINT32, uint64_t: SCALAR_UINT64, half: SCALAR_HALF,		\
	bfloat16_t: SCALAR_BFLOAT16, float: SCALAR_FLOAT, double: SCALAR_DOUBLE,	\
	char: CHAR_MIN ? SCALAR_INT8 : SCALAR_UINT8)
/* clang-format on */

/* These two return 0, or an error that they have raised. */
static inline int bytes_of(const char *call, size_t n, size_t size, size_t *bytes)
{
	if (likely(!__builtin_mul_overflow(n, size, bytes)))
		return 0;
	return error_raise(ACLSHMEM_INVALID_PARAM,
			   "%s: a count of %zu x %zu bytes overflows the address space", call, n,
			   size);
}

static inline int signal_of(const char *call, const void *sig, int32_t value, int op,
			    struct update *update)
{
	*update = (struct update){
		.word = sig,
		.size = sizeof(value),
		.op = (op == ACLSHMEM_SIGNAL_ADD ? ACLSHMEMX_ABI_ADD : ACLSHMEMX_ABI_SET) |
		      ACLSHMEMX_ABI_NO_RESULT,
		.value = (uint32_t)value,
	};
	if (likely(op == ACLSHMEM_SIGNAL_SET || op == ACLSHMEM_SIGNAL_ADD))
		return 0;
	return error_raise(ACLSHMEM_INVALID_PARAM,
			   "%s: op %d is neither ACLSHMEM_SIGNAL_SET nor ACLSHMEM_SIGNAL_ADD", call,
			   op);
}

#endif
