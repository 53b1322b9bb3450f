// SPDX-License-Identifier: MIT
#include "core/heap.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/allocator.h"
#include "core/remote.h"
#include "core/rma.h"
#include "core/round.h"
#include "core/stream.h"

/* An allocation's argument in its round: the side, the alignment's logarithm, then the size. */
#define SIZE_BITS 42
#define MOST_SIZE ((1ULL << SIZE_BITS) - 1)
#define HOST_SIDE_BIT (1ULL << (SIZE_BITS + 6))
/* A free's argument is the block's offset, or this. */
#define NO_BLOCK ROUND_ARG_MASK

/* Huge pages that a back end may populate unasked: programs often allocate much and touch little. */
#define MOST_HUGE_PAGE_BYTES (512 * MIB)
#define HUGE_PAGE_SHARE_OF_MEMORY 8

struct heap {
	struct allocator allocator;
	size_t committed_end; /* an offset; the heap from here on has never been handed out */
};

/* The heap calls' team keeps writers apart. The lock is for ACLSHMEM_CHECK's readers. */
struct heaps {
	struct heap sides[BACKEND_HEAPS];
	pthread_rwlock_t lock;
};

int heaps_open(struct instance *instance)
{
	uint64_t memory = MIN(instance->memory.machine, instance->memory.cgroup);
	struct heaps *heaps = calloc(1, sizeof(*heaps));
	int error = !heaps;

	instance->heaps = heaps;
	instance->reach = instance->heap_size;
	instance->backend.huge_page_budget = MIN(
		MOST_HUGE_PAGE_BYTES, memory / HUGE_PAGE_SHARE_OF_MEMORY / instance->job->n_local);
	for (int i = 0; !error && i < BACKEND_HEAPS; i++) {
		heaps->sides[i].committed_end = i * instance->heap_size;
		error = allocator_init(&heaps->sides[i].allocator, i * instance->heap_size,
				       instance->heap_size, instance->check_blocks);
	}
	if (error)
		return error_report(ACLSHMEM_MALLOC_FAILED, "init: out of memory");
	pthread_rwlock_init(&heaps->lock, NULL);
	return 0;
}

void heaps_close(struct instance *instance)
{
	for (int i = 0; instance->heaps && i < BACKEND_HEAPS; i++)
		allocator_destroy(&instance->heaps->sides[i].allocator);
	free(instance->heaps);
}

static void lock_blocks(struct instance *instance)
{
	if (instance->check_blocks)
		pthread_rwlock_wrlock(&instance->heaps->lock);
}

static void unlock_blocks(struct instance *instance)
{
	if (instance->check_blocks)
		pthread_rwlock_unlock(&instance->heaps->lock);
}

static struct heap *heap_at(const struct instance *instance, size_t offset)
{
	return &instance->heaps->sides[offset >= instance->heap_size];
}

static void give_back(struct instance *instance, struct block *block)
{
	lock_blocks(instance);
	allocator_give_back(&heap_at(instance, block->offset)->allocator, block);
	unlock_blocks(instance);
}

bool heap_block_holds(struct instance *instance, size_t offset, size_t bytes, struct text *why)
{
	const struct block *block;
	bool holds;

	pthread_rwlock_rdlock(&instance->heaps->lock);
	block = allocator_find(&heap_at(instance, offset)->allocator, offset);
	holds = block && offset + bytes <= block->offset + block->requested;
	if (!block)
		text_add(why, "is in no allocated block: it was freed, or never allocated");
	else if (!holds)
		text_add(why, "runs %zu bytes past the end of its block of %zu bytes at %p",
			 offset + bytes - block->offset - block->requested, block->requested,
			 (void *)(instance->own_heap + block->offset));
	pthread_rwlock_unlock(&instance->heaps->lock);
	return holds;
}

/* Every PE grows alike. Without this check the OOM killer would answer, at some later touch. */
static bool memory_has_room(const struct instance *instance, size_t growth, struct text *why)
{
	const struct heap *sides = instance->heaps->sides;
	uint64_t own =
		growth + sides[0].committed_end + sides[1].committed_end - instance->heap_size;
	int n_local = instance->job->n_local, in_cgroup = 0;

	for (int i = 0; i < n_local; i++)
		in_cgroup += instance->control.records[i].cgroup_id == instance->memory.cgroup_id;
	if (own * n_local > instance->memory.machine)
		text_add(why,
			 "%d PEs with %" PRIu64 " MiB each exceed the machine's %" PRIu64
			 " MiB of memory; allocate less or run fewer PEs here",
			 n_local, own >> 20, instance->memory.machine >> 20);
	else if (own * in_cgroup > instance->memory.cgroup)
		text_add(why,
			 "%d PEs with %" PRIu64 " MiB each exceed their cgroup's %" PRIu64
			 " MiB; raise its memory.max",
			 in_cgroup, own >> 20, instance->memory.cgroup >> 20);
	return !why->length;
}

static bool commit(struct instance *instance, struct heap *heap, const struct block *block,
		   struct text *why)
{
	size_t end = roundup(block->offset + block->size, ACLSHMEM_PAGE_SIZE);
	size_t start = heap->committed_end;
	int error;

	if (end <= start)
		return true;
	if (!memory_has_room(instance, end - start, why))
		return false;
	error = instance->backend.ops->commit(&instance->backend, start, end - start);
	if (error == -EDQUOT)
		text_add(
			why,
			"the driver's limit on pinned memory is reached; raise the module's pin_limit and user_pin_limit, or set ACLSHMEM_BACKEND=memfd");
	else if (error)
		text_add(why, "cannot commit heap memory: %s", strerror(-error));
	else if (!instance->remote || remote_expose(instance, start, end - start, why))
		heap->committed_end = end;
	return heap->committed_end == end;
}

static struct block *take(struct instance *instance, const struct heap_request *request,
			  struct text *why)
{
	struct heap *heap = &instance->heaps->sides[request->side == HOST_SIDE];
	size_t fresh = heap->committed_end;
	struct block *block = NULL;
	int error = -ENOSPC;

	lock_blocks(instance);
	if (request->alignment <= backend_alignment(&instance->backend))
		error = allocator_take(&heap->allocator, request->bytes, request->alignment,
				       &block);
	unlock_blocks(instance);
	if (error == -ENOSPC)
		text_add(
			why,
			"the heap of %zu bytes has %zu free, and no piece that fits; raise local_mem_size or ACLSHMEM_HEAP_SIZE",
			instance->heap_size, heap->allocator.free_bytes);
	else if (error)
		text_add(why, "no memory is left for the heap's records");
	if (error)
		return NULL;
	if (!commit(instance, heap, block, why)) {
		give_back(instance, block);
		return NULL;
	}
	if (request->zeroed && block->offset < fresh)
		memset(instance->own_heap + block->offset, 0,
		       MIN(block->size, fresh - block->offset));
	return block;
}

static void describe_request(struct text *text, uint64_t arg)
{
	uint64_t alignment = 1ULL << (arg >> SIZE_BITS & 63);

	text_add(text, "%s%" PRIu64 " bytes", (arg & MOST_SIZE) == MOST_SIZE ? "at least " : "",
		 (uint64_t)(arg & MOST_SIZE));
	if (alignment > ALLOCATOR_UNIT)
		text_add(text, " aligned to %" PRIu64, alignment);
	if (arg & HOST_SIDE_BIT)
		text_add(text, " of HOST_SIDE");
}

void *heap_allocate(struct instance *instance, const struct heap_request *request)
{
	struct round round = {
		.team = team_for_heap(instance),
		.call = request->call,
		.kind = ROUND_MALLOC,
		.arg = (request->side == HOST_SIDE ? HOST_SIDE_BIT : 0) |
		       (uint64_t)__builtin_ctzll(MAX(request->alignment, ALLOCATOR_UNIT))
			       << SIZE_BITS |
		       MIN(request->bytes, MOST_SIZE),
		.flags = WAIT_RETURNS_ERRORS,
		.timeout = instance->control_timeout,
		.describe_arg = describe_request,
	};
	void *address = NULL;
	struct block *block;
	struct text why;
	int error;

	text_clear(&why);
	if (team_begin(&round))
		return NULL;
	block = take(instance, request, &why);
	round.failed = !block;
	error = round_run(&round);
	if (block && !error && round.summary.failed_pe < 0) {
		address = instance->own_heap + block->offset;
		if (request->side == HOST_SIDE)
			instance->reach = BACKEND_HEAPS * instance->heap_size;
	} else if (block) {
		give_back(instance, block);
	}
	team_end(round.team);
	if (address || error)
		return address;
	if (!round.failed)
		text_add(&why, "it failed on PE %d, whose message names the setting to change",
			 round.summary.failed_pe);
	error_report(ACLSHMEM_MALLOC_FAILED, "%s: cannot allocate %zu bytes: %s", request->call,
		     request->bytes, why.chars);
	return NULL;
}

static void describe_block(struct text *text, uint64_t arg)
{
	if (arg == NO_BLOCK)
		text_add(text, "an address that is not a live block");
	else
		text_add(text, "the block at heap offset %" PRIu64, arg);
}

void heap_free(struct instance *instance, const char *call, void *address)
{
	size_t offset = (uintptr_t)address - (uintptr_t)instance->own_heap;
	struct round round = {
		.team = team_for_heap(instance),
		.call = call,
		.kind = ROUND_FREE,
		.timeout = instance->control_timeout,
		.describe_arg = describe_block,
	};
	struct block *block = NULL;
	int error;

	if (stream_settle(call) || rma_quiet(instance, call) || team_begin(&round))
		return;
	if (offset < instance->reach) {
		const struct allocator *allocator = &heap_at(instance, offset)->allocator;

		block = allocator_at(allocator, offset) ?: allocator_find(allocator, offset);
	}
	round.arg = block && block->offset == offset ? offset : NO_BLOCK;
	error = round_run(&round);
	if (block && !error && round.arg != NO_BLOCK)
		give_back(instance, block);
	team_end(round.team);
	if (!error && round.arg == NO_BLOCK)
		error_raise(ACLSHMEM_INVALID_PARAM, "%s: %p is not a live block: it is %s", call,
			    address,
			    block		     ? "inside one" :
			    offset < instance->reach ? "already freed, or was never allocated" :
						       "outside the heap");
}
