// SPDX-License-Identifier: MIT
/*
 * Broadcast and the two gathers. A few bytes travel with one round. More are read straight from
 * the peers, and cross the network only once for each host.
 */
#include <stdlib.h>
#include <string.h>

#include "base/copy.h"
#include "collective/run.h"
#include "core/rma.h"

/* Between hosts, leaders pass on every member's payload, so only the smallest are worth it. */
#define SHARED_ACROSS_HOSTS 64

static int broadcast_payload(struct run *run)
{
	const struct collective *args = run->args;
	int error = run_swap(run, run->team->rank == args->root ? args->source : NULL, run->bytes);

	if (!error)
		copy_bytes(args->dest, run_payload(run, args->root, run->bytes), run->bytes);
	return error;
}

int run_broadcast(struct run *run)
{
	const struct collective *args = run->args;
	const char *source = args->source;
	int from = args->root, error;

	if (run->bytes <= run_swap_limit(run) && !run_spans_hosts(run))
		return broadcast_payload(run);
	if (run_spans_hosts(run)) {
		char *roots = team_address_on(run->team, source, from);

		error = !run_is_leader(run) ? 0 :
					      hosts_broadcast(run, roots ?: args->dest, run->bytes,
							      hosts_find(run->team, from));
		if (error)
			return error;
		if (!roots) {
			source = args->dest;
			from = run->team->local[0].rank;
		}
	}
	return run_meet_host(run)					    ?:
		       run_fetch(run, args->dest, source, run->bytes, from) ?:
									      run_finish_on_host(run);
}

/* The leaders' arrays are zero but for their own hosts' entries, so an OR merges them. */
static int merge_hosts(struct run *run, char *all, size_t bytes)
{
	int error = 0;

	for (size_t at = 0; run_is_leader(run) && at < bytes && !error; at += HOST_PIECE) {
		size_t piece = MIN(HOST_PIECE, bytes - at);

		error = hosts_reduce(run, all + at, piece, SCALAR_UINT8, REDUCE_OR) ?:
				hosts_broadcast(run, all + at, piece, 0);
	}
	return error ?: host_spread(run, all, bytes);
}

/* Gathers a payload of @bytes from each member. Neither buffer need be symmetric. */
static int share(struct run *run, char *all, const void *own, size_t bytes)
{
	const struct team *team = run->team;
	int error = run_swap(run, own, bytes);

	if (error)
		return error;
	if (run_spans_hosts(run))
		memset(all, 0, team->size * bytes);
	for (int i = 0; i < team->n_local; i++)
		copy_bytes(all + team->local[i].rank * bytes, run_payload(run, i, bytes), bytes);
	return run_spans_hosts(run) ? merge_hosts(run, all, team->size * bytes) : 0;
}

struct block {
	char *dest;
	size_t bytes;
};

/* @ends has the end of each member's block in bytes, or is NULL if the blocks are equal. */
static struct block block_of(const struct run *run, const size_t *ends, int rank)
{
	size_t start = !ends ? rank * run->args->dest_stride * run->size :
		       rank  ? ends[rank - 1] :
			       0;

	return (struct block){ run->args->dest + start, ends ? ends[rank] - start : run->bytes };
}

/* The member of this host that fetches @rank's block for all the others, or -1. */
static int relay_of(const struct run *run, int rank)
{
	const struct team *team = run->team;

	if (!run_spans_hosts(run) || run->args->private_dest || team_is_on_host(team, rank))
		return -1;
	return team->local[rank % team->n_local].rank;
}

/* With @in_place, each member first puts its block where it belongs, and peers read it there. */
static int gather(struct run *run, const size_t *ends, bool in_place)
{
	const struct collective *args = run->args;
	const struct team *team = run->team;
	int error;

	if (in_place)
		copy_bytes(block_of(run, ends, team->rank).dest, args->source, run->bytes);
	error = in_place && run_spans_hosts(run) ? round_run(&run->round) : run_meet_host(run);
	/* Each starts with its neighbour, so that they do not all read from one member at once. */
	for (int i = 1; i <= team->size - args->skip_own && !error; i++) {
		int rank = (team->rank + i) % team->size, relay = relay_of(run, rank);
		struct block block = block_of(run, ends, rank);

		if (relay < 0 || relay == team->rank)
			error = run_fetch(run, block.dest, in_place ? block.dest : args->source,
					  block.bytes, rank);
	}
	if (error || !run_spans_hosts(run))
		return error ?: run_finish(run);
	error = run_finish_on_host(run);
	for (int rank = 0; rank < team->size && !error; rank++) {
		struct block block = block_of(run, ends, rank);
		int relay = relay_of(run, rank);

		if (relay >= 0)
			error = run_fetch(run, block.dest, block.dest, block.bytes, relay);
	}
	return error ?: run_finish(run);
}

int run_fcollect(struct run *run)
{
	const struct collective *args = run->args;

	if (run->bytes <= (run_spans_hosts(run) ? SHARED_ACROSS_HOSTS : run_swap_limit(run)) &&
	    run_is_packed(run))
		return share(run, args->dest, args->source, run->bytes);
	return gather(run, NULL, args->in_place);
}

static int collect(struct run *run, size_t *ends)
{
	const struct team *team = run->team;
	int error = share(run, (char *)ends, &run->bytes, sizeof(run->bytes));
	struct text why;

	if (error)
		return error;
	for (int rank = 1; rank < team->size; rank++)
		ends[rank] += ends[rank - 1];
	if (!ends[team->size - 1])
		return 0;
	text_clear(&why);
	if (!rma_range_is_valid(team->instance, "dest", run->args->dest, ends[team->size - 1],
				&why))
		return run_fail(run, ACLSHMEM_INVALID_PARAM, why.chars);
	return gather(run, ends, true);
}

int run_collect(struct run *run)
{
	size_t *ends = calloc(run->team->size, sizeof(*ends));
	int error = ends ? collect(run, ends) : run_out_of_memory(run);

	free(ends);
	return error;
}
