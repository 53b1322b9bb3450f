// SPDX-License-Identifier: MIT
/* The typed collectives, blocking and on a stream. */
#include "aclshmem/collective.h"

#include <stdlib.h>
#include <string.h>

#include "api/api.h"
#include "collective/collective.h"
#include "core/launch.h"

static int check(struct collective *args, aclshmem_team_t handle)
{
	return team_request(args->call, handle, &args->team) ?: collective_check(args);
}

static int run(void *args)
{
	return collective_run(args);
}

/* Blocks of a launch that make the same call share one run of it; other calls run in turn. */
static const void *launch_key(const struct collective *args)
{
	const uint64_t parts[] = { (uintptr_t)args->team, (uintptr_t)args->call,
				   (uintptr_t)args->dest, (uintptr_t)args->source,
				   args->count,		  args->root };

	return (const void *)(uintptr_t)checksum_of_all(parts, ARRAY_SIZE(parts));
}

static int call_now(struct collective *args, aclshmem_team_t handle)
{
	int error = check(args, handle);

	if (unlikely(error))
		return error;
	if (likely(stream_all_idle()))
		return collective_run(args);
	error = stream_drain(args->call, args->flags, 0);
	if (!error)
		return launch_together(args->call, launch_key(args), run, args);
	team_break(args->team);
	return error;
}

static void finish_queued(void *queued)
{
	struct collective *args = queued;

	free((void *)args->dest_blocks.counts);
	team_release(args->team);
}

/* Moves the four arrays of an alltoallv into one block, which starts with the dest counts. */
static int keep_arrays(struct collective *args)
{
	const size_t **arrays[] = { &args->dest_blocks.counts, &args->dest_blocks.offsets,
				    &args->source_blocks.counts, &args->source_blocks.offsets };
	const size_t members = args->team->size;
	size_t *copy = calloc(ARRAY_SIZE(arrays) * members, sizeof(*copy));

	if (!copy)
		return error_report(ACLSHMEM_MALLOC_FAILED, "%s: out of memory", args->call);
	for (size_t i = 0; i < ARRAY_SIZE(arrays); i++)
		*arrays[i] = memcpy(copy + i * members, *arrays[i], members * sizeof(*copy));
	return 0;
}

static int call_later(struct collective *args, aclshmem_team_t handle, aclrtStream stream)
{
	static const struct work_type type = { run, finish_queued, WORK_HOLDS };
	int error = check(args, handle);

	if (!error && args->kind == ROUND_ALLTOALLV)
		error = keep_arrays(args);
	if (error)
		return error;
	team_hold(args->team);
	return stream_submit(args->call, stream, &type, args, sizeof(*args), false);
}

/* Types stop here: each public call only passes its arguments on, with the shape of its kind. */
struct shape {
	enum round_kind kind : 8;
	enum scalar_type type : 8;
	enum reduce_op op : 8;
	bool on_stream : 1;
};

static NOINLINE int start(const char *call, struct shape shape, aclshmem_team_t team, void *dest,
			  const void *source, size_t n, int root, const struct blocks *blocks,
			  aclrtStream stream)
{
	static const struct blocks none[2];
	/* Naming every field spares a small collective the compiler's slow way of zeroing. */
	struct collective args = { .call = call,
				   .team = NULL,
				   .kind = shape.kind,
				   .type = shape.type,
				   .root = root,
				   .op = shape.op,
				   .dest = dest,
				   .source = source,
				   .count = n,
				   .dest_stride = 0,
				   .source_stride = 0,
				   .dest_blocks = (blocks ?: none)[0],
				   .source_blocks = (blocks ?: none)[1],
				   .in_place = false,
				   .skip_own = false,
				   .private_dest = false,
				   .by_queue = false,
				   .flags = shape.on_stream ? 0 : WAIT_RETURNS_ERRORS,
				   .timeout = 0 };

	return shape.on_stream ? call_later(&args, team, stream) : call_now(&args, team);
}

/* clang-format off */
#define LIST(...) __VA_ARGS__
#define DEFINE(PREFIX, CALL, KIND, SCALAR, OP, PARAMETERS, ARGUMENTS)				\
	int PREFIX##_##CALL(aclshmem_team_t team, LIST PARAMETERS)				\
	{											\
		return start(__func__, (struct shape){ ROUND_##KIND, SCALAR, OP, false }, team,	\
			     dest, source, LIST ARGUMENTS, NULL);				\
	}											\
	int aclshmemx_##CALL##_on_stream(aclshmem_team_t team, LIST PARAMETERS,			\
					 aclrtStream stream)					\
	{											\
		return start(__func__, (struct shape){ ROUND_##KIND, SCALAR, OP, true }, team,	\
			     dest, source, LIST ARGUMENTS, stream);				\
	}
#define DEFINE_PLAIN(PREFIX, CALL, KIND, TYPE, SCALAR, OP) \
	DEFINE(PREFIX, CALL, KIND, SCALAR, OP, (TYPE *dest, const TYPE *source, size_t n), (n, 0, NULL))

#define DEFINE_MOVES(NAME_, MEM, TYPE, SCALAR)							\
	DEFINE(aclshmem, NAME_##broadcast##MEM, BROADCAST, SCALAR, 0,				\
	       (TYPE *dest, const TYPE *source, size_t n, int root), (n, root, NULL))		\
	DEFINE_PLAIN(aclshmem, NAME_##fcollect##MEM, FCOLLECT, TYPE, SCALAR, 0)			\
	DEFINE_PLAIN(aclshmem, NAME_##collect##MEM, COLLECT, TYPE, SCALAR, 0)			\
	DEFINE_PLAIN(aclshmem, NAME_##alltoall##MEM, ALLTOALL, TYPE, SCALAR, 0)			\
	DEFINE(aclshmemx, NAME_##alltoallv##MEM, ALLTOALLV, SCALAR, 0,				\
	       (TYPE *dest, const size_t *dest_counts, const size_t *dest_offsets,		\
		const TYPE *source, const size_t *source_counts, const size_t *source_offsets),	\
	       (0, 0, ((struct blocks[]){ { dest_counts, dest_offsets },			\
					  { source_counts, source_offsets } })))

#define DEFINE_REDUCTION(NAME_OP, TYPE, OP)							\
	DEFINE_PLAIN(aclshmem, NAME_OP##_reduce, REDUCE, TYPE, SCALAR_OF(TYPE), OP)		\
	DEFINE_PLAIN(aclshmemx, NAME_OP##_reduce_scatter, REDUCE_SCATTER, TYPE, SCALAR_OF(TYPE), OP)

#define DEFINE_COLLECTIVES(NAME, TYPE)								\
	DEFINE_MOVES(NAME##_, , TYPE, SCALAR_OF(TYPE))						\
	DEFINE_REDUCTION(NAME##_sum, TYPE, REDUCE_SUM)						\
	DEFINE_REDUCTION(NAME##_prod, TYPE, REDUCE_PROD)					\
	DEFINE_REDUCTION(NAME##_min, TYPE, REDUCE_MIN)						\
	DEFINE_REDUCTION(NAME##_max, TYPE, REDUCE_MAX)

#define DEFINE_BITWISE_COLLECTIVES(NAME, TYPE)							\
	DEFINE_REDUCTION(NAME##_and, TYPE, REDUCE_AND)						\
	DEFINE_REDUCTION(NAME##_or, TYPE, REDUCE_OR)						\
	DEFINE_REDUCTION(NAME##_xor, TYPE, REDUCE_XOR)

DEFINE_MOVES(, mem, void, SCALAR_UINT8)
ACLSHMEMX_RMA_TYPES(DEFINE_COLLECTIVES)
ACLSHMEMX_INTEGER_TYPES(DEFINE_BITWISE_COLLECTIVES)
/* clang-format on */
