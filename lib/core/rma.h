/* SPDX-License-Identifier: MIT */
/*
 * Remote memory access in bytes: checks each argument, then goes by CPU, copy queue or network.
 * Calls return 0, or an error that they have raised; a refused call has done nothing.
 */
#ifndef CORE_RMA_H
#define CORE_RMA_H

#include "base/text.h"
#include "core/instance.h"

/* An atomic operation on one aligned word. */
struct update {
	const void *word; /* symmetric */
	size_t size;
	int op; /* enum aclshmemx_abi_op */
	uint64_t value, expected;
};

/* A contiguous copy is one row. Pitches are in bytes. */
struct transfer {
	const char *call;
	void *dst;
	const void *src;
	size_t row_bytes, rows;
	size_t dst_pitch, src_pitch;
	int pe;
	int how; /* ACLSHMEMX_ABI_GET and the like */
	struct update signal; /* a SET or ADD that follows a put's data, unless its size is 0 */
};

static inline size_t transfer_extent(const struct transfer *transfer, size_t pitch)
{
	return (transfer->rows - 1) * pitch + transfer->row_bytes;
}

static inline size_t rma_offset(const struct instance *instance, const void *symmetric)
{
	return (uintptr_t)symmetric - (uintptr_t)instance->own_heap;
}

/* Whether these bytes, at least one, lie within one of the caller's heaps. */
static inline bool rma_is_symmetric(const struct instance *instance, const void *address,
				    size_t bytes)
{
	size_t offset = rma_offset(instance, address);

	if (likely(offset < instance->heap_size))
		return bytes <= instance->heap_size - offset;
	return offset < instance->reach && bytes <= instance->reach - offset;
}

/* Where this process maps a symmetric address of the PE whose rank on this host is @local. */
static inline void *rma_translate(const struct instance *instance, const void *symmetric, int local)
{
	return backend_heaps_of(&instance->backend, local) + rma_offset(instance, symmetric);
}

int rma_check_pe(const struct instance *instance, const char *call, const char *name, int pe);
/* Whether a symmetric range is in bounds, ACLSHMEM_CHECK included; if not, adds why. */
bool rma_range_is_valid(struct instance *instance, const char *name, const void *address,
			size_t bytes, struct text *why);
int rma_check_update(struct instance *instance, const char *call, const struct update *update,
		     int pe);
int rma_check_transfer(struct instance *instance, const struct transfer *transfer);

int rma_transfer(struct instance *instance, const struct transfer *transfer);
/* rma_transfer() of one row with no signal, made quicker by knowing that. */
int rma_copy(struct instance *instance, void *dst, const void *src, size_t bytes, int pe, int how,
	     const char *call);
/* Sets *@old unless the operation has ACLSHMEMX_ABI_NO_RESULT or fails. */
int rma_update(struct instance *instance, const char *call, const struct update *update, int pe,
	       uint64_t *old);
void rma_prefetch(struct instance *instance, const char *call, const void *src, size_t bytes);

int rma_drain(struct instance *instance, const char *call);

/* Completes what the queue and the network still hold. CPU stores need only a release after it. */
static inline int rma_quiet(struct instance *instance, const char *call)
{
	if (likely(!__atomic_load_n(&aclshmemx_abi.quiet_has_work, __ATOMIC_ACQUIRE)))
		return 0;
	return rma_drain(instance, call);
}

#endif
