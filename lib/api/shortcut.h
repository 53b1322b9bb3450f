/* SPDX-License-Identifier: MIT */
/*
 * Copies through the inline code's window, at a third of the fixed cost of a struct transfer. What
 * is not plainly valid and for the CPU is left to the core, which does it or says what is wrong.
 */
#ifndef API_SHORTCUT_H
#define API_SHORTCUT_H

#include "aclshmem/fast_path.h"
#include "base/copy.h"
#include "core/instance.h"

/* No product or sum of a few numbers below this overflows. */
#define SHORTCUT_LIMIT (1U << 20)

/* Whether these bytes lie in the DEVICE_SIDE heap, or else start in neither heap. */
static inline bool shortcut_fits(const struct aclshmemx_abi_peer *peer, const void *address,
				 size_t bytes)
{
	const size_t offset = (uintptr_t)address - peer->own_heap;
	const size_t heap_size = peer->limit + ACLSHMEMX_ABI_SMALL - 1;

	return offset >= BACKEND_HEAPS * heap_size || offset + bytes <= heap_size;
}

/*
 * Copies @rows rows of @length elements of @size bytes; strides are in elements. Returns the PE's
 * entry, for the wake that must follow a put, or NULL if it has done nothing.
 */
static ALWAYS_INLINE const struct aclshmemx_abi_peer *shortcut_move(void *dst, const void *src,
								    size_t dst_stride,
								    size_t src_stride,
								    size_t length, size_t rows,
								    size_t size, int pe, int how)
{
	const bool get = how & ACLSHMEMX_ABI_GET;
	const size_t dst_bytes = ((rows - 1) * dst_stride + length) * size;
	const size_t src_bytes = ((rows - 1) * src_stride + length) * size;
	const struct aclshmemx_abi_peer *peer;
	char *remote;

	if (unlikely((dst_stride | src_stride | (length - 1) | (rows - 1) | size) >=
		     SHORTCUT_LIMIT))
		return NULL;
	if (unlikely(how & ACLSHMEMX_ABI_BY_QUEUE) ||
	    ((how & ACLSHMEMX_ABI_NBI) && length * size >= instance_current()->offload_size))
		return NULL;
	if (unlikely(!(get ? dst : src) ||
		     !aclshmemx_fast_find(get ? src : dst, pe, &peer, &remote) ||
		     !shortcut_fits(peer, dst, dst_bytes) || !shortcut_fits(peer, src, src_bytes)))
		return NULL;
	if (rows == 1)
		copy_bytes(get ? dst : remote, get ? remote : src, dst_bytes);
	else
		copy_rows(get ? dst : remote, get ? remote : src, dst_stride * size,
			  src_stride * size, length * size, rows);
	return peer;
}

/* The same with the wake. Returns whether it has copied. */
static ALWAYS_INLINE bool shortcut_copy(void *dst, const void *src, size_t dst_stride,
					size_t src_stride, size_t length, size_t rows, size_t size,
					int pe, int how)
{
	const struct aclshmemx_abi_peer *peer =
		shortcut_move(dst, src, dst_stride, src_stride, length, rows, size, pe, how);

	if (peer && !(how & ACLSHMEMX_ABI_GET))
		aclshmemx_fast_wake(peer);
	return peer;
}

#endif
