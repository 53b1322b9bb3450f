/* SPDX-License-Identifier: MIT */
/*
 * The calls that an optimised program inlines, unless it defines ACLSHMEM_NO_INLINE. The library
 * compiles this same text, with ACLSHMEMX_INLINE empty, to export them.
 */
#ifndef ACLSHMEM_INLINE_H
#define ACLSHMEM_INLINE_H

#include "atomic.h"
#include "fast_path.h"
#include "rma.h"
#include "sync.h"

#ifndef ACLSHMEMX_INLINE
#define ACLSHMEMX_INLINE ACLSHMEMX_HELPER
#endif

ACLSHMEMX_BEGIN_DECLS

/* clang-format off */
#define ACLSHMEMX_DEFINE_COPY(FUNCTION, TYPE, SIZE, HOW)					\
	ACLSHMEMX_INLINE void FUNCTION(TYPE *dst, const TYPE *src, size_t n, int pe)		\
	{											\
		aclshmemx_fast_copy(dst, src, n, pe, SIZE, HOW, #FUNCTION);			\
	}

#define ACLSHMEMX_DEFINE_COPIES(PUT, GET, TYPE, SIZE)						\
	ACLSHMEMX_DEFINE_COPY(PUT, TYPE, SIZE, ACLSHMEMX_ABI_PUT)				\
	ACLSHMEMX_DEFINE_COPY(GET, TYPE, SIZE, ACLSHMEMX_ABI_GET)				\
	ACLSHMEMX_DEFINE_COPY(PUT##_nbi, TYPE, SIZE, ACLSHMEMX_ABI_PUT | ACLSHMEMX_ABI_NBI)	\
	ACLSHMEMX_DEFINE_COPY(GET##_nbi, TYPE, SIZE, ACLSHMEMX_ABI_GET | ACLSHMEMX_ABI_NBI)

#define ACLSHMEMX_DEFINE_SIZED_RMA(BITS)							\
	ACLSHMEMX_DEFINE_COPIES(aclshmem_put##BITS, aclshmem_get##BITS, void, (BITS) / 8)

#define ACLSHMEMX_BITS(value) aclshmemx_fast_pack(&(value), sizeof(value))

#define ACLSHMEMX_DEFINE_TYPED_RMA(NAME, TYPE)							\
	ACLSHMEMX_DEFINE_COPIES(aclshmem_##NAME##_put, aclshmem_##NAME##_get, TYPE, sizeof(TYPE)) \
	ACLSHMEMX_INLINE void aclshmem_##NAME##_p(TYPE *dst, TYPE value, int pe)		\
	{											\
		const struct aclshmemx_abi_peer *peer;						\
		char *remote;									\
												\
		if (aclshmemx_fast_find(dst, pe, &peer, &remote)) {				\
			__atomic_store((TYPE *)(void *)remote, &value, __ATOMIC_RELAXED);	\
			aclshmemx_fast_wake(peer);						\
		} else {									\
			aclshmemx_abi_p(dst, ACLSHMEMX_BITS(value), pe, sizeof(TYPE), __func__); \
		}										\
	}											\
	ACLSHMEMX_INLINE TYPE aclshmem_##NAME##_g(const TYPE *src, int pe)			\
	{											\
		const struct aclshmemx_abi_peer *peer;						\
		char *remote;									\
		uint64_t bits;									\
		TYPE value;									\
												\
		if (aclshmemx_fast_find(src, pe, &peer, &remote))				\
			bits = aclshmemx_fast_apply(remote, 0, 0, sizeof(TYPE), ACLSHMEMX_ABI_FETCH); \
		else										\
			bits = aclshmemx_abi_g(src, pe, sizeof(TYPE), __func__);		\
		aclshmemx_fast_unpack(&value, bits, sizeof(TYPE));				\
		return value;									\
	}

/* Bodies of atomics without and with a result. VALUE and EXPECTED are bits. */
#define ACLSHMEMX_UPDATE(TYPE, OP, VALUE)							\
	{											\
		aclshmemx_fast_atomic(dst, VALUE, 0, pe, sizeof(TYPE),				\
				      (OP) | ACLSHMEMX_ABI_NO_RESULT, __func__);		\
	}
#define ACLSHMEMX_FETCH(TYPE, OP, TARGET, VALUE, EXPECTED)					\
	{											\
		TYPE old;									\
												\
		aclshmemx_fast_unpack(&old, aclshmemx_fast_atomic(TARGET, VALUE, EXPECTED, pe,	\
				      sizeof(TYPE), OP, __func__), sizeof(TYPE));		\
		return old;									\
	}

#ifdef __cplusplus
#define ACLSHMEMX_SAME_TYPE(A, B) __is_same(A, B)
#else
#define ACLSHMEMX_SAME_TYPE(A, B) __builtin_types_compatible_p(A, B)
#endif
#define ACLSHMEMX_ADD_OP(TYPE)									\
	(ACLSHMEMX_SAME_TYPE(TYPE, float) ? ACLSHMEMX_ABI_ADD_FLOAT :				\
	 ACLSHMEMX_SAME_TYPE(TYPE, half) ? ACLSHMEMX_ABI_ADD_HALF :				\
	 ACLSHMEMX_SAME_TYPE(TYPE, bfloat16_t) ? ACLSHMEMX_ABI_ADD_BFLOAT16 : ACLSHMEMX_ABI_ADD)
#define ACLSHMEMX_ONE(TYPE) (ACLSHMEMX_SAME_TYPE(TYPE, float) ? aclshmemx_float_bits(1) : 1)

#define ACLSHMEMX_DEFINE_UPDATE(FUNCTION, TYPE, OP)						\
	ACLSHMEMX_INLINE void FUNCTION(TYPE *dst, TYPE value, int pe)				\
	ACLSHMEMX_UPDATE(TYPE, OP, ACLSHMEMX_BITS(value))
#define ACLSHMEMX_DEFINE_FETCH(FUNCTION, TYPE, OP)						\
	ACLSHMEMX_INLINE TYPE FUNCTION(TYPE *dst, TYPE value, int pe)				\
	ACLSHMEMX_FETCH(TYPE, OP, dst, ACLSHMEMX_BITS(value), 0)

#define ACLSHMEMX_DEFINE_ATOMIC_ADD(NAME, TYPE)							\
	ACLSHMEMX_DEFINE_UPDATE(aclshmem_##NAME##_atomic_add, TYPE, ACLSHMEMX_ADD_OP(TYPE))

#define ACLSHMEMX_DEFINE_ATOMIC(NAME, TYPE)							\
	ACLSHMEMX_DEFINE_UPDATE(aclshmem_##NAME##_atomic_set, TYPE, ACLSHMEMX_ABI_SET)		\
	ACLSHMEMX_DEFINE_FETCH(aclshmem_##NAME##_atomic_swap, TYPE, ACLSHMEMX_ABI_SWAP)		\
	ACLSHMEMX_DEFINE_FETCH(aclshmem_##NAME##_atomic_fetch_add, TYPE, ACLSHMEMX_ADD_OP(TYPE)) \
	ACLSHMEMX_INLINE TYPE aclshmem_##NAME##_atomic_fetch(const TYPE *src, int pe)		\
	ACLSHMEMX_FETCH(TYPE, ACLSHMEMX_ABI_FETCH, src, 0, 0)					\
	ACLSHMEMX_INLINE void aclshmem_##NAME##_atomic_inc(TYPE *dst, int pe)			\
	ACLSHMEMX_UPDATE(TYPE, ACLSHMEMX_ADD_OP(TYPE), ACLSHMEMX_ONE(TYPE))			\
	ACLSHMEMX_INLINE TYPE aclshmem_##NAME##_atomic_fetch_inc(TYPE *dst, int pe)		\
	ACLSHMEMX_FETCH(TYPE, ACLSHMEMX_ADD_OP(TYPE), dst, ACLSHMEMX_ONE(TYPE), 0)

#define ACLSHMEMX_DEFINE_ATOMIC_BITWISE(NAME, TYPE)						\
	ACLSHMEMX_DEFINE_UPDATE(aclshmem_##NAME##_atomic_and, TYPE, ACLSHMEMX_ABI_AND)		\
	ACLSHMEMX_DEFINE_UPDATE(aclshmem_##NAME##_atomic_or, TYPE, ACLSHMEMX_ABI_OR)		\
	ACLSHMEMX_DEFINE_UPDATE(aclshmem_##NAME##_atomic_xor, TYPE, ACLSHMEMX_ABI_XOR)		\
	ACLSHMEMX_DEFINE_FETCH(aclshmem_##NAME##_atomic_fetch_and, TYPE, ACLSHMEMX_ABI_AND)	\
	ACLSHMEMX_DEFINE_FETCH(aclshmem_##NAME##_atomic_fetch_or, TYPE, ACLSHMEMX_ABI_OR)	\
	ACLSHMEMX_DEFINE_FETCH(aclshmem_##NAME##_atomic_fetch_xor, TYPE, ACLSHMEMX_ABI_XOR)	\
	ACLSHMEMX_INLINE TYPE aclshmem_##NAME##_atomic_compare_swap(TYPE *dst, TYPE expected,	\
								    TYPE value, int pe)		\
	ACLSHMEMX_FETCH(TYPE, ACLSHMEMX_ABI_COMPARE_SWAP, dst, ACLSHMEMX_BITS(value),		\
			ACLSHMEMX_BITS(expected))

#define ACLSHMEMX_DEFINE_QUIET(FUNCTION)							\
	ACLSHMEMX_INLINE void FUNCTION(void)							\
	{											\
		if (!ACLSHMEMX_LIKELY(!__atomic_load_n(&aclshmemx_abi.quiet_has_work,		\
						       __ATOMIC_ACQUIRE)))			\
			aclshmemx_abi_quiet(#FUNCTION);						\
		aclshmemx_abi_fence();								\
	}

ACLSHMEMX_RMA_TYPES(ACLSHMEMX_DEFINE_TYPED_RMA)
ACLSHMEMX_RMA_BITS(ACLSHMEMX_DEFINE_SIZED_RMA)
ACLSHMEMX_DEFINE_COPIES(aclshmem_putmem, aclshmem_getmem, void, 1)
ACLSHMEMX_ATOMIC_ADD_TYPES(ACLSHMEMX_DEFINE_ATOMIC_ADD)
ACLSHMEMX_ATOMIC_TYPES(ACLSHMEMX_DEFINE_ATOMIC)
ACLSHMEMX_ATOMIC_BITWISE_TYPES(ACLSHMEMX_DEFINE_ATOMIC_BITWISE)
ACLSHMEMX_DEFINE_QUIET(aclshmem_quiet)
ACLSHMEMX_DEFINE_QUIET(aclshmem_fence)

ACLSHMEMX_INLINE void aclshmemx_signal_op(int32_t *sig, int32_t value, int op, int pe)
{
	if (op == ACLSHMEM_SIGNAL_SET)
		aclshmemx_fast_atomic(sig, (uint32_t)value, 0, pe, sizeof(*sig),
				      ACLSHMEMX_ABI_SET | ACLSHMEMX_ABI_NO_RESULT, __func__);
	else if (op == ACLSHMEM_SIGNAL_ADD)
		aclshmemx_fast_atomic(sig, (uint32_t)value, 0, pe, sizeof(*sig),
				      ACLSHMEMX_ABI_ADD | ACLSHMEMX_ABI_NO_RESULT, __func__);
	else
		aclshmemx_abi_signal(sig, value, op, pe, __func__);
}
/* clang-format on */

ACLSHMEMX_END_DECLS

#endif
