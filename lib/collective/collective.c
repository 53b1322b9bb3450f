// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "collective/run.h"

/* The round's argument: the count, as far as it fits, below a checksum of all that must agree. */
#define COUNT_BITS 22
#define MOST_COUNT ((1ULL << COUNT_BITS) - 1)

void *team_address_on(const struct team *team, const void *symmetric, int rank)
{
	int local = instance_local_rank(team->instance, team_world_rank(team, rank));

	if (rank == team->rank)
		return (void *)symmetric;
	return team_is_on_host(team, rank) ? rma_translate(team->instance, symmetric, local) : NULL;
}

static bool varies(const struct collective *args)
{
	return args->kind == ROUND_COLLECT || args->kind == ROUND_ALLTOALLV;
}

/* An address counts only where peers use it. */
static uint64_t argument_of(const struct collective *args)
{
	const enum round_kind kind = args->kind;
	bool uses_dest = kind == ROUND_COLLECT || kind == ROUND_BROADCAST || kind == ROUND_REDUCE ||
			 (kind == ROUND_FCOLLECT && !args->private_dest);
	bool uses_source = !varies(args) && !(kind == ROUND_FCOLLECT && args->in_place);
	bool in_place = kind == ROUND_ALLTOALL && args->in_place;
	uint64_t count = varies(args) ? 0 : args->count;
	uint64_t shape = count << 24 | (uint64_t)args->root << 8 | in_place << 7 | args->op << 4 |
			 args->type;
	/* Three products that need not wait for each other. Their high bits depend on all others. */
	uint64_t sum = shape * 0x9e3779b97f4a7c15ULL;

	if (uses_dest && (count || varies(args)))
		sum += team_offset_of(args->team, args->dest, 1) * 0xd1b54a32d192ed03ULL;
	if (uses_source && count)
		sum += team_offset_of(args->team, args->source, 1) * 0x8cb92ba72f3d8dd7ULL;
	return (sum >> (64 - ROUND_ARG_BITS) & ~MOST_COUNT) | MIN(count, MOST_COUNT);
}

static void describe_argument(struct text *text, uint64_t arg)
{
	uint64_t count = arg & MOST_COUNT;

	if (count)
		text_add(text, "n %" PRIu64 "%s and ", count,
			 count == MOST_COUNT ? " or more" : "");
	text_add(text, "a type, operation, root and addresses whose checksum is %" PRIx64,
		 arg >> COUNT_BITS);
}

int run_fetch(const struct run *run, void *dest, const void *source, size_t bytes, int rank)
{
	int engine = run->args->by_queue ? ACLSHMEMX_ABI_BY_QUEUE : ACLSHMEMX_ABI_BY_CPU;

	if (rank == run->team->rank && dest == source)
		return 0;
	return rma_copy(run->team->instance, dest, source, bytes, team_world_rank(run->team, rank),
			ACLSHMEMX_ABI_GET | ACLSHMEMX_ABI_NBI | engine, run->args->call);
}

int run_finish(struct run *run)
{
	return rma_quiet(run->team->instance, run->args->call) ?: round_run(&run->round);
}

int run_finish_on_host(struct run *run)
{
	return rma_quiet(run->team->instance, run->args->call) ?: run_meet_host(run);
}

int run_fail(const struct run *run, int code, const char *why)
{
	struct text message = { 0 };

	text_add(&message, "%s: %s", run->args->call, why);
	return wait_fail(NULL, run->args->flags, code, -1, message.chars);
}

int run_out_of_memory(const struct run *run)
{
	return run_fail(run, ACLSHMEM_MALLOC_FAILED, "out of memory");
}

/* Field by field: zeroing all of it first costs a fifth of a small collective. */
static void run_init(struct run *run, const struct collective *args)
{
	struct round *round = &run->round;

	run->args = args;
	run->team = round->team = args->team;
	run->size = scalar_size(args->type);
	run->bytes = args->count * run->size;
	round->call = args->call;
	round->kind = args->kind;
	round->arg = argument_of(args);
	round->failed = false;
	round->flags = args->flags;
	round->timeout = args->timeout;
	round->describe_arg = describe_argument;
	round->payload_bytes = 0;
}

int collective_run(const struct collective *args)
{
	static int (*const algorithms[ROUND_KIND_COUNT])(struct run * run) = {
		[ROUND_BROADCAST] = run_broadcast,
		[ROUND_FCOLLECT] = run_fcollect,
		[ROUND_COLLECT] = run_collect,
		[ROUND_ALLTOALL] = run_alltoall,
		[ROUND_ALLTOALLV] = run_alltoallv,
		[ROUND_REDUCE] = run_reduce,
		[ROUND_REDUCE_SCATTER] = run_reduce_scatter,
	};
	struct run run;
	int error;

	run_init(&run, args);
	error = team_begin(&run.round);
	if (unlikely(error))
		return error;
	/* Messages between hosts would wait for ever for a member that is in another call. */
	if (run_spans_hosts(&run))
		error = round_run(&run.round);
	if (likely(!error))
		error = args->count || varies(args) ? algorithms[args->kind](&run) :
						      run_meet_host(&run);
	/* All members get those two together. After any other, some may be waiting for this one. */
	if (unlikely(error) && error != ACLSHMEMX_MISMATCH && error != ACLSHMEM_INVALID_PARAM)
		team_break(run.team);
	team_end(run.team);
	return error;
}
