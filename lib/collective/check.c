// SPDX-License-Identifier: MIT
/* A program's arguments to a collective. */
#include "collective/collective.h"

#define REFUSE(format, ...) \
	error_report(ACLSHMEM_INVALID_PARAM, "%s: " format, args->call, __VA_ARGS__)

static NOINLINE int check_closely(const struct collective *args, const char *name,
				  const void *address, size_t bytes)
{
	struct text why;

	text_clear(&why);
	if (!bytes || rma_range_is_valid(args->team->instance, name, address, bytes, &why))
		return 0;
	return REFUSE("%s", why.chars);
}

static inline int check_buffer(const struct collective *args, const char *name, const void *address,
			       size_t bytes)
{
	const struct instance *instance = args->team->instance;

	if (likely(rma_is_symmetric(instance, address, bytes) && !instance->check_blocks))
		return 0;
	return check_closely(args, name, address, bytes);
}

/* Stores the bytes from the buffer's start to where its first block starts and its last ends. */
static int check_blocks(const struct collective *args, const char *name, const char *buffer,
			const struct blocks *blocks, size_t *start, size_t *end)
{
	const size_t size = scalar_size(args->type), most = ACLSHMEM_MAX_LOCAL_SIZE / size;

	*start = SIZE_MAX;
	*end = 0;
	if (!blocks->counts || !blocks->offsets)
		return REFUSE("%s_%s is NULL", name, blocks->counts ? "offsets" : "counts");
	for (int rank = 0; rank < args->team->size; rank++) {
		size_t count = blocks->counts[rank], offset = blocks->offsets[rank];

		if (!count)
			continue;
		if (count > most || offset > most)
			return REFUSE("%s_counts[%d] %zu at %s_offsets[%d] %zu is beyond any heap",
				      name, rank, count, name, rank, offset);
		*start = MIN(*start, offset * size);
		*end = MAX(*end, (offset + count) * size);
	}
	*start = MIN(*start, *end);
	return *end ? check_buffer(args, name, buffer, *end) : 0;
}

static int refuse_overlap(const struct collective *args)
{
	return REFUSE("dest %p and source %p overlap, and not as a call in place does",
		      (void *)args->dest, (const void *)args->source);
}

static int check_varying(const struct collective *args)
{
	size_t dest_start, dest_end, source_start, source_end;
	int error =
		check_blocks(args, "dest", args->dest, &args->dest_blocks, &dest_start, &dest_end);

	if (error)
		return error;
	error = check_blocks(args, "source", args->source, &args->source_blocks, &source_start,
			     &source_end);
	if (!error && dest_end && source_end &&
	    ranges_overlap(args->dest + dest_start, dest_end - dest_start,
			   args->source + source_start, source_end - source_start))
		return refuse_overlap(args);
	return error;
}

int collective_check(struct collective *args)
{
	const enum round_kind kind = args->kind;
	const struct team *team = args->team;
	size_t bytes, dest_bytes, source_bytes;
	int error;

	if (kind == ROUND_ALLTOALLV)
		return check_varying(args);
	if ((unsigned int)args->root >= (unsigned int)team->size)
		return REFUSE("root %d is not in 0..%d", args->root, team->size - 1);
	if (args->count > ACLSHMEM_MAX_LOCAL_SIZE)
		return REFUSE("n %zu is more than any heap holds", args->count);
	if (kind == ROUND_FCOLLECT || kind == ROUND_ALLTOALL)
		args->dest_stride = args->count;
	if (kind == ROUND_REDUCE_SCATTER || kind == ROUND_ALLTOALL)
		args->source_stride = args->count;
	bytes = args->count * scalar_size(args->type);
	dest_bytes = args->dest_stride ? bytes * team->size : bytes;
	source_bytes = args->source_stride ? bytes * team->size : bytes;
	error = check_buffer(args, "dest", args->dest, dest_bytes) ?:
			check_buffer(args, "source", args->source, source_bytes);
	if (error || !ranges_overlap(args->dest, dest_bytes, args->source, source_bytes))
		return error;
	args->in_place = true;
	if (args->dest == args->source || kind == ROUND_FCOLLECT || kind == ROUND_COLLECT ||
	    (kind == ROUND_REDUCE_SCATTER && args->dest == args->source + team->rank * bytes))
		return 0;
	return refuse_overlap(args);
}
