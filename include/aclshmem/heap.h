/* SPDX-License-Identifier: MIT */
/* The symmetric heaps. */
#ifndef ACLSHMEM_HEAP_H
#define ACLSHMEM_HEAP_H

#include "types.h"

typedef enum aclshmem_mem_type_t {
	HOST_SIDE,
	DEVICE_SIDE,
} aclshmem_mem_type_t;

ACLSHMEMX_BEGIN_DECLS

/**
 * aclshmem_malloc, aclshmem_calloc, aclshmem_align, aclshmem_free, aclshmemx_malloc,
 * aclshmemx_calloc, aclshmemx_align, aclshmemx_free - allocate symmetric memory
 *
 * Collective over all PEs, with the same arguments. A block has the same offset in every PE's heap
 * and is aligned to at least 16 bytes. The result is NULL on every PE, with a message, if the heap
 * or the machine has no room, the sizes differ or @alignment is not a power of two. Zero bytes give
 * NULL at once, and freeing NULL returns at once. A free first completes the PE's transfers.
 *
 * HOST_SIDE is a second heap of the same size. @side may be left out and is then DEVICE_SIDE.
 */
ACLSHMEM_HOST_API void *aclshmem_malloc(size_t bytes);
ACLSHMEM_HOST_API void *aclshmem_calloc(size_t n, size_t size);
ACLSHMEM_HOST_API void *aclshmem_align(size_t alignment, size_t bytes);
ACLSHMEM_HOST_API void aclshmem_free(void *block);
ACLSHMEM_HOST_API void *aclshmemx_malloc(size_t bytes,
					 aclshmem_mem_type_t side ACLSHMEMX_DEFAULT(DEVICE_SIDE));
ACLSHMEM_HOST_API void *aclshmemx_calloc(size_t n, size_t size,
					 aclshmem_mem_type_t side ACLSHMEMX_DEFAULT(DEVICE_SIDE));
ACLSHMEM_HOST_API void *aclshmemx_align(size_t alignment, size_t bytes,
					aclshmem_mem_type_t side ACLSHMEMX_DEFAULT(DEVICE_SIDE));
ACLSHMEM_HOST_API void aclshmemx_free(void *block,
				      aclshmem_mem_type_t side ACLSHMEMX_DEFAULT(DEVICE_SIDE));

/**
 * aclshmem_ptr, aclshmem_roce_ptr, aclshmemx_get_heap_base - addresses in the heaps
 *
 * aclshmem_ptr() and aclshmem_roce_ptr() give the address, in this process, of @symmetric on @pe,
 * for plain loads and stores. They give NULL for a bad PE, a PE on another host, an address outside
 * the heaps, or before init. aclshmemx_get_heap_base() gives the start of the caller's heap; for
 * HOST_SIDE it is NULL until the first allocation there.
 */
ACLSHMEM_HOST_API void *aclshmem_ptr(const void *symmetric, int pe);
ACLSHMEM_HOST_API void *aclshmem_roce_ptr(const void *symmetric, int pe);
ACLSHMEM_HOST_API void *aclshmemx_get_heap_base(
	aclshmem_mem_type_t side ACLSHMEMX_DEFAULT(DEVICE_SIDE));

ACLSHMEMX_END_DECLS

#endif
