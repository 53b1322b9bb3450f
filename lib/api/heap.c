// SPDX-License-Identifier: MIT
#include "aclshmem/heap.h"

#include "core/heap.h"
#include "core/rma.h"

static void *allocate(const char *call, size_t n, size_t size, size_t alignment,
		      aclshmem_mem_type_t side, bool zeroed)
{
	struct heap_request request = {
		.call = call, .side = side, .alignment = alignment, .zeroed = zeroed
	};
	struct instance *instance = n && size ? instance_request(call) : NULL;

	if (!instance)
		return NULL;
	if (side != HOST_SIDE && side != DEVICE_SIDE)
		error_report(ACLSHMEM_INVALID_PARAM,
			     "%s: side %d is neither HOST_SIDE nor DEVICE_SIDE", call, side);
	else if (!alignment || (alignment & (alignment - 1)))
		error_report(ACLSHMEM_INVALID_PARAM, "%s: alignment %zu is not a power of two",
			     call, alignment);
	else if (__builtin_mul_overflow(n, size, &request.bytes) ||
		 (zeroed && request.bytes > instance->heap_size))
		error_report(
			ACLSHMEM_MALLOC_FAILED,
			"%s: cannot allocate %zu x %zu bytes: the heap has %zu; raise local_mem_size or ACLSHMEM_HEAP_SIZE",
			call, n, size, instance->heap_size);
	else
		return heap_allocate(instance, &request);
	return NULL;
}

static void release(const char *call, void *block)
{
	struct instance *instance = block ? instance_require(call) : NULL;

	if (instance)
		heap_free(instance, call, block);
}

void *aclshmem_malloc(size_t bytes)
{
	return allocate(__func__, 1, bytes, 1, DEVICE_SIDE, false);
}

void *aclshmem_calloc(size_t n, size_t size)
{
	return allocate(__func__, n, size, 1, DEVICE_SIDE, true);
}

void *aclshmem_align(size_t alignment, size_t bytes)
{
	return allocate(__func__, 1, bytes, alignment, DEVICE_SIDE, false);
}

void aclshmem_free(void *block)
{
	release(__func__, block);
}

void *aclshmemx_malloc(size_t bytes, aclshmem_mem_type_t side)
{
	return allocate(__func__, 1, bytes, 1, side, false);
}

void *aclshmemx_calloc(size_t n, size_t size, aclshmem_mem_type_t side)
{
	return allocate(__func__, n, size, 1, side, true);
}

void *aclshmemx_align(size_t alignment, size_t bytes, aclshmem_mem_type_t side)
{
	return allocate(__func__, 1, bytes, alignment, side, false);
}

/* The address says which heap it is. */
void aclshmemx_free(void *block, aclshmem_mem_type_t side)
{
	(void)side;
	release(__func__, block);
}

void *aclshmem_ptr(const void *symmetric, int pe)
{
	struct instance *instance = instance_current();
	int local;

	if (!instance_is_live(instance) || (unsigned int)pe >= (unsigned int)instance->n_pes ||
	    !rma_is_symmetric(instance, symmetric, 1))
		return NULL;
	local = instance_local_rank(instance, pe);
	return local < 0 ? NULL : rma_translate(instance, symmetric, local);
}

void *aclshmem_roce_ptr(const void *symmetric, int pe)
{
	return aclshmem_ptr(symmetric, pe);
}

void *aclshmemx_get_heap_base(aclshmem_mem_type_t side)
{
	struct instance *instance = instance_current();

	if (!instance_is_live(instance))
		return NULL;
	if (side == HOST_SIDE && instance->reach > instance->heap_size)
		return instance->own_heap + instance->heap_size;
	return side == DEVICE_SIDE ? instance->own_heap : NULL;
}
