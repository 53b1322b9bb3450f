// SPDX-License-Identifier: MIT
#include "core/rma.h"

#include "aclshmem/fast_path.h"
#include "base/copy.h"
#include "base/cpu.h"
#include "core/heap.h"
#include "core/queue.h"
#include "core/remote.h"
#include "core/spare.h"
#include "core/window.h"

int rma_check_pe(const struct instance *instance, const char *call, const char *name, int pe)
{
	if (likely((unsigned int)pe < (unsigned int)instance->n_pes))
		return 0;
	return error_raise(ACLSHMEM_INVALID_PARAM, "%s: %s %d is not in 0..%d", call, name, pe,
			   instance->n_pes - 1);
}

bool rma_range_is_valid(struct instance *instance, const char *name, const void *address,
			size_t bytes, struct text *why)
{
	bool inside = rma_is_symmetric(instance, address, bytes);
	size_t offset = rma_offset(instance, address);
	struct text reason;

	text_clear(&reason);
	if (inside &&
	    (!instance->check_blocks || heap_block_holds(instance, offset, bytes, &reason)))
		return true;
	if (!inside)
		text_add(&reason, "%s the symmetric heap of %zu bytes at %p",
			 offset < instance->reach ? "runs past the end of" : "is outside",
			 instance->heap_size, (void *)instance->own_heap);
	text_add(why, "%s %p (%zu bytes) %s", name, address, bytes, reason.chars);
	return false;
}

static NOINLINE int check_range_closely(struct instance *instance, const char *call,
					const char *name, const void *address, size_t bytes)
{
	struct text why;

	text_clear(&why);
	if (rma_range_is_valid(instance, name, address, bytes, &why))
		return 0;
	return error_raise(ACLSHMEM_INVALID_PARAM, "%s: %s", call, why.chars);
}

static ALWAYS_INLINE int check_range(struct instance *instance, const char *call, const char *name,
				     const void *address, size_t bytes)
{
	if (likely(rma_is_symmetric(instance, address, bytes) && !instance->check_blocks))
		return 0;
	return check_range_closely(instance, call, name, address, bytes);
}

static ALWAYS_INLINE int check_word(struct instance *instance, const char *call, const char *name,
				    const struct update *update)
{
	if (unlikely((uintptr_t)update->word & (update->size - 1)))
		return error_raise(ACLSHMEM_INVALID_PARAM, "%s: %s %p is not aligned to %zu bytes",
				   call, name, update->word, update->size);
	return check_range(instance, call, name, update->word, update->size);
}

int rma_check_update(struct instance *instance, const char *call, const struct update *update,
		     int pe)
{
	return rma_check_pe(instance, call, "pe", pe) ?:
							check_word(instance, call, "address", update);
}

static ALWAYS_INLINE bool has_data(const struct transfer *transfer)
{
	return transfer->row_bytes && transfer->rows;
}

static ALWAYS_INLINE bool extent_overflows(const struct transfer *transfer, size_t pitch)
{
	ptrdiff_t extent;

	return __builtin_mul_overflow(transfer->rows - 1, pitch, &extent) ||
	       __builtin_add_overflow(extent, transfer->row_bytes, &extent);
}

/* A local buffer that starts in the heap must end there, or it would reach another heap. */
static ALWAYS_INLINE int check_local(struct instance *instance, const char *call, const char *name,
				     const void *address, size_t bytes)
{
	if (unlikely(!address))
		return error_raise(ACLSHMEM_INVALID_PARAM, "%s: %s is NULL", call, name);
	if (rma_is_symmetric(instance, address, 1))
		return check_range(instance, call, name, address, bytes);
	return 0;
}

static ALWAYS_INLINE int check_transfer(struct instance *instance, const struct transfer *transfer)
{
	size_t dst_bytes = transfer_extent(transfer, transfer->dst_pitch);
	size_t src_bytes = transfer_extent(transfer, transfer->src_pitch);
	const char *call = transfer->call;
	int error = rma_check_pe(instance, call, "pe", transfer->pe);

	if (!error && transfer->signal.size)
		error = check_word(instance, call, "sig", &transfer->signal);
	if (unlikely(error || !has_data(transfer)))
		return error;
	if (unlikely(extent_overflows(transfer, transfer->dst_pitch) ||
		     extent_overflows(transfer, transfer->src_pitch)))
		return error_raise(ACLSHMEM_INVALID_PARAM,
				   "%s: a count of %zu x %zu bytes overflows the address space",
				   call, transfer->rows, transfer->row_bytes);
	if (transfer->how & ACLSHMEMX_ABI_GET)
		return check_range(instance, call, "src", transfer->src, src_bytes) ?:
			       check_local(instance, call, "dst", transfer->dst, dst_bytes);
	return check_range(instance, call, "dst", transfer->dst, dst_bytes) ?:
		       check_local(instance, call, "src", transfer->src, src_bytes);
}

int rma_check_transfer(struct instance *instance, const struct transfer *transfer)
{
	return check_transfer(instance, transfer);
}

/* The rank on this host through which @pe is reached, or -1 for the network. */
static ALWAYS_INLINE int route(const struct instance *instance, int pe)
{
	if (unlikely(instance->engine == ENGINE_ROCE) && pe != instance->my_pe)
		return -1;
	return instance_local_rank(instance, pe);
}

static ALWAYS_INLINE bool wants_queue(const struct instance *instance,
				      const struct transfer *transfer)
{
	if (instance->engine != ENGINE_AUTO)
		return instance->engine == ENGINE_SDMA;
	if (transfer->how & ACLSHMEMX_ABI_BY_QUEUE)
		return true;
	return transfer->row_bytes >= instance->offload_size &&
	       (transfer->how & (ACLSHMEMX_ABI_NBI | ACLSHMEMX_ABI_BY_CPU)) == ACLSHMEMX_ABI_NBI;
}

static ALWAYS_INLINE int run_transfer(struct instance *instance, const struct transfer *transfer)
{
	const struct update *signal = &transfer->signal;
	bool get = transfer->how & ACLSHMEMX_ABI_GET;
	int error = check_transfer(instance, transfer), local;
	const void *src = transfer->src;
	void *dst = transfer->dst, *word = NULL;

	if (unlikely(error))
		return error;
	local = route(instance, transfer->pe);
	if (unlikely(local < 0)) {
		struct transfer copy = *transfer;

		return remote_transfer(instance, &copy);
	}
	if (signal->size)
		word = rma_translate(instance, signal->word, local);
	if (likely(has_data(transfer))) {
		if (get)
			src = rma_translate(instance, src, local);
		else
			dst = rma_translate(instance, dst, local);
		if (unlikely(wants_queue(instance, transfer))) {
			struct transfer mapped = *transfer;

			mapped.dst = dst;
			mapped.src = src;
			mapped.signal.word = word;
			if (queue_reaches(instance, &mapped))
				return queue_transfer(instance, &mapped);
		}
		if (transfer->rows == 1 && unlikely(copy_streams(transfer->row_bytes)))
			spare_copy(instance, dst, src, transfer->row_bytes);
		else if (transfer->rows == 1)
			copy_bytes(dst, src, transfer->row_bytes);
		else
			copy_rows(dst, src, transfer->dst_pitch, transfer->src_pitch,
				  transfer->row_bytes, transfer->rows);
	}
	if (word)
		aclshmemx_fast_apply(word, signal->value, 0, signal->size, signal->op);
	if (!get)
		window_wake_local(instance, local);
	return 0;
}

int rma_transfer(struct instance *instance, const struct transfer *transfer)
{
	return run_transfer(instance, transfer);
}

int rma_copy(struct instance *instance, void *dst, const void *src, size_t bytes, int pe, int how,
	     const char *call)
{
	const struct transfer transfer = {
		.call = call,
		.dst = dst,
		.src = src,
		.row_bytes = bytes,
		.rows = 1,
		.pe = pe,
		.how = how,
	};

	return run_transfer(instance, &transfer);
}

int rma_update(struct instance *instance, const char *call, const struct update *update, int pe,
	       uint64_t *old)
{
	int error = rma_check_update(instance, call, update, pe), local;

	if (unlikely(error))
		return error;
	local = route(instance, pe);
	if (unlikely(local < 0))
		return remote_update(instance, call, update, pe, old);
	*old = aclshmemx_fast_apply(rma_translate(instance, update->word, local), update->value,
				    update->expected, update->size, update->op);
	if (update->op != ACLSHMEMX_ABI_FETCH)
		window_wake_local(instance, local);
	return 0;
}

void rma_prefetch(struct instance *instance, const char *call, const void *src, size_t bytes)
{
	/* More than the cache holds would only push the start out again. */
	bytes = MIN(bytes, cpu.last_level_bytes);
	if (instance && instance->engine != ENGINE_MTE &&
	    queue_prefetch(instance, call, src, bytes))
		return;
	for (size_t at = 0; at < bytes; at += CACHE_LINE)
		__builtin_prefetch((const char *)src + at, 0, 1);
}

int rma_drain(struct instance *instance, const char *call)
{
	return queue_drain(instance, call) ?: instance->remote ? remote_quiet(instance, call) : 0;
}
