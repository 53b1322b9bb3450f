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

static inline bool shortcut_find(const void *symmetric, size_t bytes, int pe,
				 const struct aclshmemx_abi_peer **peer, char **remote)
{
	return aclshmemx_fast_find(symmetric, pe, peer, remote) &&
	       (size_t)(*remote - (*peer)->heap) + bytes < (*peer)->limit + ACLSHMEMX_ABI_SMALL;
}

/*
 * Copies @rows rows of @length elements of @size bytes; strides are in elements. Returns the PE's
 * entry, for the wake that must follow a put, or NULL if it has done nothing.
 */
static inline __attribute__((always_inline)) const struct aclshmemx_abi_peer *shortcut_move(
	void *dst, const void *src, size_t dst_stride, size_t src_stride, size_t length,
	size_t rows, size_t size, int pe, int how)
{
	const bool get = how & ACLSHMEMX_ABI_GET;
	const size_t extent = ((rows - 1) * (get ? src_stride : dst_stride) + length) * size;
	const struct aclshmemx_abi_peer *peer;
	char *remote;

	if (unlikely((dst_stride | src_stride | (length - 1) | (rows - 1) | size) >=
		     SHORTCUT_LIMIT))
		return NULL;
	if (unlikely(how & ACLSHMEMX_ABI_BY_QUEUE) ||
	    ((how & ACLSHMEMX_ABI_NBI) && length * size >= instance_current()->offload_size))
		return NULL;
	if (unlikely(!(get ? dst : src) ||
		     !shortcut_find(get ? src : dst, extent, pe, &peer, &remote)))
		return NULL;
	if (rows == 1)
		copy_bytes(get ? dst : remote, get ? remote : src, extent);
	else
		copy_rows(get ? dst : remote, get ? remote : src, dst_stride * size,
			  src_stride * size, length * size, rows);
	return peer;
}

/* The same with the wake. Returns whether it has copied. */
static inline __attribute__((always_inline)) bool shortcut_copy(void *dst, const void *src,
								size_t dst_stride,
								size_t src_stride, size_t length,
								size_t rows, size_t size, int pe,
								int how)
{
	const struct aclshmemx_abi_peer *peer =
		shortcut_move(dst, src, dst_stride, src_stride, length, rows, size, pe, how);

	if (peer && !(how & ACLSHMEMX_ABI_GET))
		aclshmemx_fast_wake(peer);
	return peer;
}

#endif
