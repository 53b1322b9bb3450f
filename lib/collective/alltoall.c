// SPDX-License-Identifier: MIT
/* The two all-to-alls. Each member reads its blocks straight from the peers. */
#include <stdlib.h>

#include "base/copy.h"
#include "collective/run.h"
#include "core/remote.h"

/* What an alltoall in place holds aside at a time; it stays in the cache. */
#define ASIDE_BYTES (256 * KIB)

/* Where a member of an alltoallv has put its block for one peer. */
struct extent {
	uint64_t heap_offset;
	uint64_t count;
};

#define PAYLOAD_EXTENTS ((int)(SLOT_PAYLOAD / sizeof(struct extent)))

/* Fetches @bytes from @at in each peer's block for us, to places @pitch bytes apart. */
static int fetch_blocks(const struct run *run, char *dest, size_t pitch, size_t at, size_t bytes)
{
	const struct team *team = run->team;
	const char *source = run->args->source + team->rank * run->args->source_stride * run->size;
	int error = 0;

	for (int i = 1; i <= team->size - run->args->skip_own && !error; i++) {
		int rank = (team->rank + i) % team->size;

		error = run_fetch(run, dest + rank * pitch, source + at, bytes, rank);
	}
	return error;
}

/* A piece of every block is overwritten only after a round shows that all have read it. */
static int exchange_in_place(struct run *run)
{
	const size_t members = run->team->size;
	const size_t piece = MIN(run->bytes, roundup(ASIDE_BYTES / members, CACHE_LINE));
	char *aside = malloc(members * piece);
	int error = aside ? run_meet_host(run) : run_out_of_memory(run);

	for (size_t at = 0; at < run->bytes && !error; at += piece) {
		size_t bytes = MIN(piece, run->bytes - at);

		error = fetch_blocks(run, aside, piece, at, bytes) ?: run_finish(run);
		if (!error)
			copy_rows(run->args->dest + at, aside, run->bytes, piece, bytes, members);
	}
	/* After an error, fetches may still be on their way here. */
	if (error && aside)
		rma_quiet(run->team->instance, run->args->call);
	free(aside);
	return error;
}

static int exchange_payloads(struct run *run)
{
	const struct team *team = run->team;
	const size_t all = team->size * run->bytes;
	int error = run_swap(run, run->args->source, all);

	for (int rank = 0; rank < team->size && !error; rank++)
		copy_bytes(run->args->dest + rank * run->bytes,
			   run_payload(run, rank, all) + team->rank * run->bytes, run->bytes);
	return error;
}

int run_alltoall(struct run *run)
{
	const struct collective *args = run->args;

	if (run->team->size * run->bytes <= run_swap_limit(run) && !run_spans_hosts(run) &&
	    run_is_packed(run))
		return exchange_payloads(run);
	if (args->in_place)
		return exchange_in_place(run);
	return run_meet_host(run) ?:
		       fetch_blocks(run, args->dest, args->dest_stride * run->size, 0, run->bytes) ?:
		       run_finish(run);
}

static struct extent extent_for(const struct run *run, int rank)
{
	const struct blocks *blocks = &run->args->source_blocks;

	return (struct extent){ rma_offset(run->team->instance, run->args->source) +
					blocks->offsets[rank] * run->size,
				blocks->counts[rank] };
}

static int swap_extents_on_host(struct run *run, struct extent *extents)
{
	const struct team *team = run->team;
	int error = 0;

	for (int first = 0; first < team->n_local && !error; first += PAYLOAD_EXTENTS) {
		int own = team->local_rank - first;
		struct extent *outbox = round_outbox(team);

		for (int i = 0; i < MIN(PAYLOAD_EXTENTS, team->n_local - first); i++)
			outbox[i] = extent_for(run, team->local[first + i].rank);
		error = run_meet_host(run);
		if (error || own < 0 || own >= PAYLOAD_EXTENTS)
			continue;
		for (int i = 0; i < team->n_local; i++)
			extents[team->local[i].rank] =
				((const struct extent *)round_inbox(team, i))[own];
	}
	return error;
}

static int swap_extents_between_hosts(struct run *run, struct extent *extents)
{
	const struct team *team = run->team;
	int error = 0;

	for (int rank = 0; rank < team->size && !error; rank++) {
		struct extent extent = extent_for(run, rank);

		if (!team_is_on_host(team, rank))
			error = remote_send(&run->round, team_world_rank(team, rank), &extent,
					    sizeof(extent));
	}
	for (int rank = 0; rank < team->size && !error; rank++)
		if (!team_is_on_host(team, rank))
			error = remote_receive(&run->round, team_world_rank(team, rank),
					       &extents[rank], sizeof(*extents));
	return error;
}

/* @wrong is a member whose count is not the one that the caller expects, or -1. */
static COLD int report_counts(const struct run *run, const struct extent *extents, int wrong)
{
	struct text why = { 0 };

	if (wrong < 0)
		text_add(&why, "PE %d expects a count that is not the one sent to it",
			 run->round.summary.failed_pe);
	else
		text_add(&why, "dest_counts[%d] is %zu, but PE %d sends %zu", wrong,
			 run->args->dest_blocks.counts[wrong], team_world_rank(run->team, wrong),
			 (size_t)extents[wrong].count);
	return run_fail(run, ACLSHMEMX_MISMATCH, why.chars);
}

static int exchange_varying(struct run *run, struct extent *extents)
{
	const struct blocks *blocks = &run->args->dest_blocks;
	const struct team *team = run->team;
	int error = swap_extents_on_host(run, extents), wrong = -1;

	if (!error && run_spans_hosts(run))
		error = swap_extents_between_hosts(run, extents);
	for (int i = 1; i <= team->size && !error; i++) {
		int rank = (team->rank + i) % team->size;

		if (extents[rank].count != blocks->counts[rank])
			wrong = rank;
		else if (extents[rank].count)
			error = run_fetch(run, run->args->dest + blocks->offsets[rank] * run->size,
					  team->instance->own_heap + extents[rank].heap_offset,
					  extents[rank].count * run->size, rank);
	}
	run->round.failed = wrong >= 0;
	error = error ?: run_finish(run);
	return error || run->round.summary.failed_pe < 0 ? error :
							   report_counts(run, extents, wrong);
}

int run_alltoallv(struct run *run)
{
	struct extent *extents = calloc(run->team->size, sizeof(*extents));
	int error = extents ? exchange_varying(run, extents) : run_out_of_memory(run);

	free(extents);
	return error;
}
