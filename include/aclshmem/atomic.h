/* SPDX-License-Identifier: MIT */
/* Atomic operations on another PE's heap. */
#ifndef ACLSHMEM_ATOMIC_H
#define ACLSHMEM_ATOMIC_H

#include "types.h"

ACLSHMEMX_BEGIN_DECLS

/* clang-format off */
/**
 * aclshmem_NAME_atomic_add - add atomically
 *
 * NAME runs over ACLSHMEMX_ATOMIC_ADD_TYPES. @dst is symmetric and aligned to its size. On a PE of
 * another host, the sum may need aclshmem_quiet() to be complete.
 */
#define ACLSHMEMX_DECLARE_ATOMIC_ADD(NAME, TYPE)						\
	ACLSHMEM_HOST_API void aclshmem_##NAME##_atomic_add(TYPE *dst, TYPE value, int pe);

/**
 * aclshmem_NAME_atomic_fetch, aclshmem_NAME_atomic_set, aclshmem_NAME_atomic_swap,
 * aclshmem_NAME_atomic_inc, aclshmem_NAME_atomic_fetch_inc,
 * aclshmem_NAME_atomic_fetch_add - read, write and count atomically
 *
 * NAME runs over ACLSHMEMX_ATOMIC_TYPES. The target is symmetric and aligned to its size. Calls with
 * a result give the old value. The others may need aclshmem_quiet() on a PE of another host.
 */
#define ACLSHMEMX_DECLARE_ATOMIC(NAME, TYPE)							\
	ACLSHMEM_HOST_API TYPE aclshmem_##NAME##_atomic_fetch(const TYPE *src, int pe);		\
	ACLSHMEM_HOST_API void aclshmem_##NAME##_atomic_set(TYPE *dst, TYPE value, int pe);	\
	ACLSHMEM_HOST_API TYPE aclshmem_##NAME##_atomic_swap(TYPE *dst, TYPE value, int pe);	\
	ACLSHMEM_HOST_API void aclshmem_##NAME##_atomic_inc(TYPE *dst, int pe);			\
	ACLSHMEM_HOST_API TYPE aclshmem_##NAME##_atomic_fetch_inc(TYPE *dst, int pe);		\
	ACLSHMEM_HOST_API TYPE aclshmem_##NAME##_atomic_fetch_add(TYPE *dst, TYPE value, int pe);

/**
 * aclshmem_NAME_atomic_and, aclshmem_NAME_atomic_or, aclshmem_NAME_atomic_xor,
 * aclshmem_NAME_atomic_fetch_and, aclshmem_NAME_atomic_fetch_or, aclshmem_NAME_atomic_fetch_xor,
 * aclshmem_NAME_atomic_compare_swap - change bits, or compare and swap, atomically
 *
 * NAME runs over ACLSHMEMX_ATOMIC_BITWISE_TYPES. @dst is symmetric and aligned to its size. Calls
 * with a result give the old value. compare_swap stores @value if that equals @expected.
 */
#define ACLSHMEMX_DECLARE_ATOMIC_BITWISE(NAME, TYPE)						\
	ACLSHMEM_HOST_API void aclshmem_##NAME##_atomic_and(TYPE *dst, TYPE value, int pe);	\
	ACLSHMEM_HOST_API void aclshmem_##NAME##_atomic_or(TYPE *dst, TYPE value, int pe);	\
	ACLSHMEM_HOST_API void aclshmem_##NAME##_atomic_xor(TYPE *dst, TYPE value, int pe);	\
	ACLSHMEM_HOST_API TYPE aclshmem_##NAME##_atomic_fetch_and(TYPE *dst, TYPE value, int pe); \
	ACLSHMEM_HOST_API TYPE aclshmem_##NAME##_atomic_fetch_or(TYPE *dst, TYPE value, int pe);  \
	ACLSHMEM_HOST_API TYPE aclshmem_##NAME##_atomic_fetch_xor(TYPE *dst, TYPE value, int pe); \
	ACLSHMEM_HOST_API TYPE aclshmem_##NAME##_atomic_compare_swap(TYPE *dst, TYPE expected,	\
								     TYPE value, int pe);

ACLSHMEMX_ATOMIC_ADD_TYPES(ACLSHMEMX_DECLARE_ATOMIC_ADD)
ACLSHMEMX_ATOMIC_TYPES(ACLSHMEMX_DECLARE_ATOMIC)
ACLSHMEMX_ATOMIC_BITWISE_TYPES(ACLSHMEMX_DECLARE_ATOMIC_BITWISE)
/* clang-format on */

ACLSHMEMX_END_DECLS

#endif
