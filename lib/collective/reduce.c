// SPDX-License-Identifier: MIT
/*
 * Reductions. On one host every algorithm combines the members in rank order, so the choice does
 * not change the result:
 *
 *   small   the values travel with one round, and each member combines them all;
 *   large   each member combines one slice, reading every source and writing every dest.
 *
 * Across hosts, each leader first combines its own host's members, in the wide type.
 */
#include "base/copy.h"
#include "collective/run.h"
#include "core/remote.h"

/* Past this, reading every member's payload costs more than a second round. */
#define ALL_PAYLOADS_BYTES (8 * KIB)
#define WINDOW_PIECES 16
#define SLICE_PIECE (4 * KIB)
#define STREAMED_PIECE (64 * KIB)

static struct reduction job_of(const struct run *run, const char *const *sources,
			       char *const *dests, int dest_count)
{
	return (struct reduction){ .op = run->args->op,
				   .source_type = run->args->type,
				   .dest_type = run->args->type,
				   .source_count = run->team->n_local,
				   .dest_count = dest_count,
				   .sources = sources,
				   .dests = dests };
}

static void find_on_host(const struct team *team, const char *symmetric, const char **addresses)
{
	for (int i = 0; i < team->n_local; i++)
		addresses[i] = team_address_on(team, symmetric, team->local[i].rank);
}

static size_t piece_count(const struct run *run)
{
	return HOST_PIECE / scalar_size(reduce_wide_type(run->args->type));
}

static void combine_host(const struct run *run, const char *const *sources, char *wide,
			 size_t count)
{
	struct reduction job = job_of(run, sources, &wide, 1);

	job.dest_type = reduce_wide_type(job.source_type);
	reduce(&job, 0, count);
}

/* For leaders. Only the first gets the total, so the hosts' CPUs cannot make results differ. */
static int combine_hosts(const struct run *run, const char *const *sources, char *dest,
			 size_t count)
{
	const enum scalar_type type = run->args->type, wide_type = reduce_wide_type(type);
	char wide[HOST_PIECE];
	int error;

	combine_host(run, sources, wide, count);
	error = hosts_reduce(run, wide, count, wide_type, run->args->op);
	if (!error && run->team->host_rank == 0)
		reduce_convert(dest, type, wide, wide_type, count);
	return error;
}

static int reduce_payloads(struct run *run)
{
	const struct collective *args = run->args;
	const struct team *team = run->team;
	const char *sources[team->n_local];
	struct reduction job = job_of(run, sources, &args->dest, 1);
	int error = run_swap(run, args->source, run->bytes);

	if (unlikely(error))
		return error;
	for (int i = 0; i < team->n_local; i++)
		sources[i] = run_payload(run, i, run->bytes);
	if (!run_spans_hosts(run)) {
		reduce(&job, 0, args->count);
		return 0;
	}
	if (run_is_leader(run))
		error = combine_hosts(run, sources, args->dest, args->count) ?:
				hosts_broadcast(run, args->dest, run->bytes, 0);
	return error ?: host_spread(run, args->dest, run->bytes);
}

/* Slices start on cache lines of dest, so that no two members write to one. */
static size_t slice_start(const struct run *run, size_t rank)
{
	size_t lead = (uintptr_t)run->args->dest % CACHE_LINE;
	size_t lines = (lead + run->bytes + CACHE_LINE - 1) / CACHE_LINE;
	size_t start = lines * rank / run->team->size * CACHE_LINE;

	return MIN((MAX(start, lead) - lead) / run->size, run->args->count);
}

/* Storing a cached piece to one dest at a time is quicker than writing to all of them at once. */
static void reduce_slice(const struct run *run)
{
	const struct team *team = run->team;
	/* When all the buffers together overflow the cache, the peers' results go past it. */
	const bool streams = copy_streams(2 * run->bytes * team->size);
	const size_t piece = (streams ? STREAMED_PIECE : SLICE_PIECE) / run->size,
		     end = slice_start(run, team->rank + 1);
	char *const own = run->args->dest;
	const char *sources[team->size], *dests[team->size];
	struct reduction job = job_of(run, sources, &own, 1);

	find_on_host(team, run->args->source, sources);
	find_on_host(team, own, dests);
	for (size_t at = slice_start(run, team->rank); at < end; at += piece) {
		const size_t count = MIN(piece, end - at), offset = at * run->size;

		reduce(&job, at, at + count);
		for (int i = 0; i < team->size; i++)
			if (i != team->rank)
				(streams ? copy_streaming : copy_bytes)(
					(char *)dests[i] + offset, own + offset, count * run->size);
	}
}

/* For leaders. Pieces stream up the tree; waiting for their result bounds what peers must buffer. */
static int reduce_window(const struct run *run, size_t first, size_t count)
{
	const struct collective *args = run->args;
	const size_t piece = piece_count(run), end = first + count;
	const char *sources[run->team->n_local];
	int error = 0;

	for (size_t at = first; at < end && !error; at += piece) {
		find_on_host(run->team, args->source + at * run->size, sources);
		error = combine_hosts(run, sources, args->dest + at * run->size,
				      MIN(piece, end - at));
	}
	return error ?: hosts_broadcast(run, args->dest + first * run->size, count * run->size, 0);
}

static int reduce_across_hosts(struct run *run)
{
	const struct collective *args = run->args;
	const struct team *team = run->team;
	const size_t window = WINDOW_PIECES * piece_count(run);
	int error = 0;

	for (size_t at = 0; run_is_leader(run) && at < args->count && !error; at += window)
		error = reduce_window(run, at, MIN(window, args->count - at));
	error = error ?: run_meet_host(run);
	error = error ?: run_fetch(run, args->dest, args->dest, run->bytes, team->local[0].rank);
	return error ?: run_finish_on_host(run);
}

static bool is_small(const struct run *run)
{
	size_t limit;

	if (likely(run->bytes <= COLLECTIVE_PRIVATE_BYTES))
		return true;
	limit = run_spans_hosts(run) ? SLOT_PAYLOAD : run_swap_limit(run);
	return run->bytes <= limit &&
	       run->bytes * run->team->size <= MAX(limit, ALL_PAYLOADS_BYTES);
}

int run_reduce(struct run *run)
{
	int error;

	if (is_small(run))
		return reduce_payloads(run);
	if (run_spans_hosts(run))
		return reduce_across_hosts(run);
	error = run_meet_host(run);
	if (error)
		return error;
	reduce_slice(run);
	return run_meet_host(run);
}

static const char *block_of(const struct run *run, int rank)
{
	return run->args->source + rank * run->args->source_stride * run->size;
}

/* Each leader sends its host's part to the block's owner, who combines the hosts in order. */
static int scatter_piece(const struct run *run, char *dest, size_t at, size_t count)
{
	const enum scalar_type type = run->args->type, wide_type = reduce_wide_type(type);
	const size_t wide_bytes = count * scalar_size(wide_type);
	const struct team *team = run->team;
	char total[HOST_PIECE], part[HOST_PIECE];
	const char *sources[team->n_local];
	int error = 0;

	for (int rank = 0; run_is_leader(run) && rank < team->size && !error; rank++) {
		if (team_is_on_host(team, rank))
			continue;
		find_on_host(team, block_of(run, rank) + at * run->size, sources);
		combine_host(run, sources, part, count);
		error = remote_send(&run->round, team_world_rank(team, rank), part, wide_bytes);
	}
	find_on_host(team, block_of(run, team->rank) + at * run->size, sources);
	for (int host = 0; host < team->n_hosts && !error; host++) {
		if (host == team->host_rank)
			combine_host(run, sources, host ? part : total, count);
		else
			error = remote_receive(&run->round, team->leaders[host],
					       host ? part : total, wide_bytes);
		if (host && !error)
			reduce_into(total, part, count, wide_type, run->args->op);
	}
	if (!error)
		reduce_convert(dest + at * run->size, type, total, wide_type, count);
	return error;
}

int run_reduce_scatter(struct run *run)
{
	const struct collective *args = run->args;
	const struct team *team = run->team;
	const size_t piece = piece_count(run);
	/* Of the caller's source, peers read all but its own block, which can so take the result. */
	char *dest = args->in_place ? (char *)block_of(run, team->rank) : args->dest;
	const char *sources[team->n_local];
	struct reduction job = job_of(run, sources, &dest, 1);
	int error = run_meet_host(run);

	if (run_spans_hosts(run)) {
		for (size_t at = 0; at < args->count && !error; at += piece)
			error = scatter_piece(run, dest, at, MIN(piece, args->count - at));
	} else if (!error) {
		find_on_host(team, block_of(run, team->rank), sources);
		reduce(&job, 0, args->count);
	}
	error = error ?: run_meet_host(run);
	if (!error && dest != args->dest)
		copy_bytes(args->dest, dest, run->bytes);
	return error;
}
