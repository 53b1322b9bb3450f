// SPDX-License-Identifier: MIT
#include "collective/block.h"

#include <string.h>

#include "collective/collective.h"
#include "core/heap.h"
#include "core/rma.h"

int team_block_check_memory(const struct team *team, const void *memory, size_t bytes,
			    const char *call)
{
	struct text why = { 0 };

	if (!memory && team->size < team->instance->n_pes)
		text_add(
			&why,
			"memory is NULL, but only all PEs together can allocate; give a block of %zu bytes from aclshmem_malloc",
			bytes);
	else if ((uintptr_t)memory % sizeof(uint64_t))
		text_add(&why, "memory %p is not aligned to 8 bytes", memory);
	else if (!memory || rma_range_is_valid(team->instance, "memory", memory, bytes, &why))
		return 0;
	return error_report(ACLSHMEM_INVALID_PARAM, "%s: %s", call, why.chars);
}

int team_block_open(struct team_block *block, struct round *round, void *memory, size_t bytes)
{
	const struct heap_request request = { .call = round->call,
					      .side = DEVICE_SIDE,
					      .bytes = bytes,
					      .alignment = 2 * CACHE_LINE,
					      .zeroed = true };
	struct team *team = round->team;
	int error = team_block_check_memory(team, memory, bytes, round->call);

	*block = (struct team_block){ .instance = team->instance,
				      .team = team,
				      .handle = team->handle,
				      .job_id = team->instance->job->id,
				      .team_id = team->id,
				      .rank = team->rank,
				      .size = team->size,
				      .base = memory,
				      .allocated = !memory };
	round->flags = WAIT_RETURNS_ERRORS;
	round->arg =
		checksum_add(checksum_add(round->arg, bytes), team_offset_of(team, memory, bytes)) &
		ROUND_ARG_MASK;
	error = error ?: round_run_alone(round);
	if (error)
		return error;
	if (memory) {
		memset(memory, 0, bytes);
		return round_run_alone(round);
	}
	block->base = heap_allocate(team->instance, &request);
	return block->base ? 0 : ACLSHMEM_MALLOC_FAILED;
}

int team_block_check(const struct team_block *block, const char *call)
{
	const struct team *team = team_find(block->instance, block->handle);

	if (likely(team && team->id == block->team_id && team->instance->job->id == block->job_id))
		return 0;
	return error_report(ACLSHMEM_NOT_INITED, "%s: the team that this was created on has ended",
			    call);
}

int team_block_close(struct team_block *block, struct round *round)
{
	int error = team_block_check(block, round->call);

	if (error)
		return error;
	if (block->allocated) {
		heap_free(block->instance, round->call, block->base);
		return 0;
	}
	round->team = block->team;
	round->flags = WAIT_RETURNS_ERRORS;
	return rma_quiet(block->instance, round->call) ?: round_run_alone(round);
}
