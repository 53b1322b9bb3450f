// SPDX-License-Identifier: MIT
/*
 * The two all-to-alls. Each member reads its blocks straight from the peers, except small ones from
 * other hosts. For those, each host has one member, its relay for that receiver, pack them all in
 * one bundle. The members take the receivers in turn, so that none does all the work.
 */
#include <stdlib.h>

#include "base/copy.h"
#include "collective/run.h"

/* What an alltoall in place holds aside at a time; it stays in the cache. */
#define ASIDE_BYTES (256 * KIB)
/* The largest block that goes in a bundle. A larger one is worth a get, which copies less. */
#define BUNDLE_BLOCK KIB

/* Where a member of an alltoallv has put its block for one peer. */
struct extent {
	uint64_t heap_offset;
	uint64_t count;
};

#define PAYLOAD_EXTENTS ((int)(SLOT_PAYLOAD / sizeof(struct extent)))

struct bundles {
	struct roster roster;
	char *bytes; /* room for one */
};

/* The members of another host, and the one that sends us their bundle. */
struct senders {
	const int *ranks;
	int count, relay;
};

static bool bundles_open(struct bundles *bundles, const struct team *team)
{
	bundles->bytes = roster_open(&bundles->roster, team) ?
				 malloc(bundles->roster.largest_host * BUNDLE_BLOCK) :
				 NULL;
	return bundles->bytes;
}

static void bundles_close(struct bundles *bundles)
{
	roster_close(&bundles->roster);
	free(bundles->bytes);
}

static bool is_relay_for(const struct team *team, int rank)
{
	return rank % team->n_local == team->local_rank && !team_is_on_host(team, rank);
}

static struct senders senders_on(const struct team *team, const struct roster *roster, int host)
{
	const int *ranks = &roster->ranks[roster->starts[host]];
	int count = roster->starts[host + 1] - roster->starts[host];

	return (struct senders){ ranks, count, ranks[team->rank % count] };
}

static void pack_blocks(const struct run *run, char *bundle, int rank)
{
	const char *block = run->args->source + rank * run->args->source_stride * run->size;
	const struct team *team = run->team;

	for (int i = 0; i < team->n_local; i++)
		copy_bytes(bundle + i * run->bytes,
			   team_address_on(team, block, team->local[i].rank), run->bytes);
}

static int swap_bundles(struct run *run, const struct bundles *bundles)
{
	const struct collective *args = run->args;
	const struct team *team = run->team;
	char *bundle = bundles->bytes;
	int error = 0;

	for (int i = 1; i < team->size && !error; i++) {
		int rank = (team->rank + i) % team->size;

		if (!is_relay_for(team, rank))
			continue;
		pack_blocks(run, bundle, rank);
		error = hosts_send(run, rank, bundle, team->n_local * run->bytes);
	}
	pack_blocks(run, bundle, team->rank);
	/* After this nobody reads a source, so a call in place may overwrite it. */
	error = error ?: run_meet_host(run);
	for (int i = 0; i < team->n_hosts && !error; i++) {
		struct senders from =
			senders_on(team, &bundles->roster, (team->host_rank + i) % team->n_hosts);

		if (i)
			error = hosts_receive(run, from.relay, bundle, from.count * run->bytes);
		for (int k = 0; k < from.count && !error; k++)
			if (from.ranks[k] != team->rank || !args->skip_own)
				copy_bytes(args->dest +
						   from.ranks[k] * args->dest_stride * run->size,
					   bundle + k * run->bytes, run->bytes);
	}
	return error;
}

static NOINLINE int exchange_bundles(struct run *run)
{
	struct bundles bundles;
	int error = bundles_open(&bundles, run->team) ? swap_bundles(run, &bundles) :
							run_out_of_memory(run);

	bundles_close(&bundles);
	return error;
}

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

	/* Every byte is then copied twice, so a parcel pays only up to half its size. */
	if (run->team->size * run->bytes <= MAX(SLOT_PAYLOAD, run_swap_limit(run) / 2) &&
	    !run_spans_hosts(run) && run_is_packed(run))
		return exchange_payloads(run);
	if (run_spans_hosts(run) && run->bytes <= BUNDLE_BLOCK)
		return exchange_bundles(run);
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

/* How much of a block between hosts goes in the bundle: all or nothing. */
static size_t bundled_bytes(const struct run *run, const struct extent *extent)
{
	return extent->count <= BUNDLE_BLOCK / run->size ? extent->count * run->size : 0;
}

static const struct extent *extent_from(const struct team *team, int i, int rank)
{
	return (const struct extent *)round_inbox(team, i) + rank % PAYLOAD_EXTENTS;
}

/* This host's extents for @rank, which the last round has brought, and then its small blocks. */
static int send_varying(const struct run *run, char *bundle, int rank)
{
	const struct team *team = run->team;
	size_t size = 0;
	int error;

	for (int i = 0; i < team->n_local; i++)
		((struct extent *)bundle)[i] = *extent_from(team, i, rank);
	error = hosts_send(run, rank, bundle, team->n_local * sizeof(struct extent));
	for (int i = 0; i < team->n_local; i++) {
		const struct extent *extent = extent_from(team, i, rank);
		size_t bytes = bundled_bytes(run, extent);

		if (bytes)
			copy_bytes(bundle + size,
				   team_address_on(team,
						   team->instance->own_heap + extent->heap_offset,
						   team->local[i].rank),
				   bytes);
		size += bytes;
	}
	return error ?: hosts_send(run, rank, bundle, size);
}

static int receive_varying(const struct run *run, char *bundle, struct senders from,
			   struct extent *extents)
{
	const struct blocks *blocks = &run->args->dest_blocks;
	int error = hosts_receive(run, from.relay, bundle, from.count * sizeof(*extents));
	size_t size = 0;

	for (int i = 0; i < from.count && !error; i++) {
		extents[from.ranks[i]] = ((struct extent *)bundle)[i];
		size += bundled_bytes(run, &extents[from.ranks[i]]);
	}
	error = error ?: hosts_receive(run, from.relay, bundle, size);
	for (int i = 0; i < from.count && !error; i++) {
		int rank = from.ranks[i];
		size_t bytes = bundled_bytes(run, &extents[rank]);

		if (bytes && extents[rank].count == blocks->counts[rank])
			copy_bytes(run->args->dest + blocks->offsets[rank] * run->size, bundle,
				   bytes);
		bundle += bytes;
	}
	return error;
}

/* @bundle is needed only if there are other hosts. */
static int send_extents(struct run *run, struct extent *extents, char *bundle)
{
	const struct team *team = run->team;
	int error = 0;

	for (int first = 0; first < team->size && !error; first += PAYLOAD_EXTENTS) {
		int end = MIN(first + PAYLOAD_EXTENTS, team->size);
		struct extent *outbox = round_outbox(team);

		for (int rank = first; rank < end; rank++)
			outbox[rank - first] = extent_for(run, rank);
		error = run_meet_host(run);
		for (int i = 0;
		     first <= team->rank && team->rank < end && i < team->n_local && !error; i++)
			extents[team->local[i].rank] = *extent_from(team, i, team->rank);
		for (int rank = first; bundle && rank < end && !error; rank++)
			if (is_relay_for(team, rank))
				error = send_varying(run, bundle, rank);
	}
	return error;
}

static int swap_varying_bundles(struct run *run, struct extent *extents)
{
	const struct team *team = run->team;
	struct bundles bundles;
	int error = bundles_open(&bundles, team) ? send_extents(run, extents, bundles.bytes) :
						   run_out_of_memory(run);

	for (int host = 0; bundles.bytes && host < team->n_hosts && !error; host++)
		if (host != team->host_rank)
			error = receive_varying(run, bundles.bytes,
						senders_on(team, &bundles.roster, host), extents);
	bundles_close(&bundles);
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
	int error = run_spans_hosts(run) ? swap_varying_bundles(run, extents) :
					   send_extents(run, extents, NULL);
	int wrong = -1;

	for (int i = 1; i <= team->size && !error; i++) {
		int rank = (team->rank + i) % team->size;

		if (extents[rank].count != blocks->counts[rank])
			wrong = rank;
		else if (extents[rank].count &&
			 (team_is_on_host(team, rank) || !bundled_bytes(run, &extents[rank])))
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
