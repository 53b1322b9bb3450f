/* SPDX-License-Identifier: MIT */
/* Puts, gets and signals. NAME runs over ACLSHMEMX_RMA_TYPES, and BITS over ACLSHMEMX_RMA_BITS. */
#ifndef ACLSHMEM_RMA_H
#define ACLSHMEM_RMA_H

#include "types.h"

ACLSHMEMX_BEGIN_DECLS

/* clang-format off */
/**
 * aclshmem_NAME_put, aclshmem_NAME_put_nbi, aclshmem_NAME_get, aclshmem_NAME_get_nbi,
 * aclshmem_putBITS, aclshmem_putBITS_nbi, aclshmem_getBITS, aclshmem_getBITS_nbi, aclshmem_putmem,
 * aclshmem_putmem_nbi, aclshmem_getmem, aclshmem_getmem_nbi - copy to or from a PE
 *
 * A put writes symmetric @dst on @pe from local @src. A get reads symmetric @src on @pe into local
 * @dst. The local side may be any memory, and @pe, a world rank, may be the caller. @n counts
 * elements, or bytes in the mem forms. A blocking call is done on return. An _nbi call has started,
 * and needs aclshmem_quiet() or a barrier before either buffer is used.
 */
#define ACLSHMEMX_DECLARE_COPY(FUNCTION, TYPE)							\
	ACLSHMEM_HOST_API void FUNCTION(TYPE *dst, const TYPE *src, size_t n, int pe);		\
	ACLSHMEM_HOST_API void FUNCTION##_nbi(TYPE *dst, const TYPE *src, size_t n, int pe);

/**
 * aclshmem_NAME_p, aclshmem_NAME_g - write or read one element on a PE
 *
 * @dst and @src are symmetric.
 */
#define ACLSHMEMX_DECLARE_ELEMENT(NAME, TYPE)							\
	ACLSHMEM_HOST_API void aclshmem_##NAME##_p(TYPE *dst, TYPE value, int pe);		\
	ACLSHMEM_HOST_API TYPE aclshmem_##NAME##_g(const TYPE *src, int pe);

/**
 * aclshmem_NAME_iput, aclshmem_NAME_iget, aclshmem_iputBITS, aclshmem_igetBITS - strided copies
 *
 * @src[i * @src_stride] goes to @dst[i * @dst_stride] for each i below @n. Strides count elements
 * and are at least 1. The side on @pe is symmetric. The copy is done on return.
 */
#define ACLSHMEMX_DECLARE_STRIDED(FUNCTION, TYPE)						\
	ACLSHMEM_HOST_API void FUNCTION(TYPE *dst, const TYPE *src, ptrdiff_t dst_stride,	\
					ptrdiff_t src_stride, size_t n, int pe);

/**
 * aclshmem_NAME_put_signal, aclshmem_NAME_put_signal_nbi, aclshmem_putBITS_signal,
 * aclshmem_putBITS_signal_nbi, aclshmem_putmem_signal, aclshmem_putmem_signal_nbi,
 * aclshmemx_putmem_signal, aclshmemx_putmem_signal_nbi, aclshmemx_signal_op - put, then signal
 *
 * After the data has arrived, @op (ACLSHMEM_SIGNAL_SET or ACLSHMEM_SIGNAL_ADD) applies @value
 * atomically to the symmetric, aligned int32_t at @sig on @pe. aclshmemx_signal_op() only signals.
 */
#define ACLSHMEMX_DECLARE_SIGNAL(FUNCTION, TYPE)						\
	ACLSHMEM_HOST_API void FUNCTION(TYPE *dst, const TYPE *src, size_t n, void *sig,	\
					int32_t value, int op, int pe);				\
	ACLSHMEM_HOST_API void FUNCTION##_nbi(TYPE *dst, const TYPE *src, size_t n, void *sig,	\
					      int32_t value, int op, int pe);
ACLSHMEM_HOST_API void aclshmemx_signal_op(int32_t *sig, int32_t value, int op, int pe);

/**
 * aclshmemx_NAME_put_2d, aclshmemx_NAME_get_2d, aclshmemx_NAME_put_signal_2d - copy rows
 *
 * They copy @rows->repeat rows of @rows->length elements. Row r starts at @src + r * src_ld and at
 * @dst + r * dst_ld; each ld is at least the length. The copy is done on return.
 *
 * aclshmem_NAME_put_nbi(), aclshmem_NAME_get_nbi() and the typed puts with signal come here when
 * given a non_contiguous_copy_param in place of the count: a pointer in C, a reference in C++.
 */
#define ACLSHMEMX_DECLARE_2D(NAME, TYPE)							\
	ACLSHMEM_HOST_API void aclshmemx_##NAME##_put_2d(TYPE *dst, const TYPE *src,		\
		const non_contiguous_copy_param *rows, int pe);					\
	ACLSHMEM_HOST_API void aclshmemx_##NAME##_get_2d(TYPE *dst, const TYPE *src,		\
		const non_contiguous_copy_param *rows, int pe);					\
	ACLSHMEM_HOST_API void aclshmemx_##NAME##_put_signal_2d(TYPE *dst, const TYPE *src,	\
		const non_contiguous_copy_param *rows, void *sig, int32_t value, int op, int pe);

#define ACLSHMEMX_DECLARE_TYPED_RMA(NAME, TYPE)							\
	ACLSHMEMX_DECLARE_COPY(aclshmem_##NAME##_put, TYPE)					\
	ACLSHMEMX_DECLARE_COPY(aclshmem_##NAME##_get, TYPE)					\
	ACLSHMEMX_DECLARE_ELEMENT(NAME, TYPE)							\
	ACLSHMEMX_DECLARE_STRIDED(aclshmem_##NAME##_iput, TYPE)					\
	ACLSHMEMX_DECLARE_STRIDED(aclshmem_##NAME##_iget, TYPE)					\
	ACLSHMEMX_DECLARE_SIGNAL(aclshmem_##NAME##_put_signal, TYPE)				\
	ACLSHMEMX_DECLARE_2D(NAME, TYPE)

#define ACLSHMEMX_DECLARE_SIZED_RMA(BITS)							\
	ACLSHMEMX_DECLARE_COPY(aclshmem_put##BITS, void)					\
	ACLSHMEMX_DECLARE_COPY(aclshmem_get##BITS, void)					\
	ACLSHMEMX_DECLARE_STRIDED(aclshmem_iput##BITS, void)					\
	ACLSHMEMX_DECLARE_STRIDED(aclshmem_iget##BITS, void)					\
	ACLSHMEMX_DECLARE_SIGNAL(aclshmem_put##BITS##_signal, void)

ACLSHMEMX_RMA_TYPES(ACLSHMEMX_DECLARE_TYPED_RMA)
ACLSHMEMX_RMA_BITS(ACLSHMEMX_DECLARE_SIZED_RMA)
ACLSHMEMX_DECLARE_COPY(aclshmem_putmem, void)
ACLSHMEMX_DECLARE_COPY(aclshmem_getmem, void)
ACLSHMEMX_DECLARE_SIGNAL(aclshmem_putmem_signal, void)
ACLSHMEMX_DECLARE_SIGNAL(aclshmemx_putmem_signal, void)
/* clang-format on */

ACLSHMEMX_END_DECLS

#endif
