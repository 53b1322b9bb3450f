/* SPDX-License-Identifier: MIT */
/*
 * A round is the one barrier that every collective is made of. Each member brings the kind of its
 * call, an argument and whether it has failed, and all leave with the same summary of those.
 */
#ifndef CORE_ROUND_H
#define CORE_ROUND_H

#include "core/team.h"

/* clang-format off */
#define ROUND_KINDS(F) \
	F(BARRIER, "aclshmem_barrier") \
	F(MALLOC, "aclshmem_malloc") \
	F(FREE, "aclshmem_free") \
	F(FINALIZE, "aclshmem_finalize") \
	F(SPLIT_STRIDED, "aclshmem_team_split_strided") \
	F(SPLIT_2D, "aclshmem_team_split_2d") \
	F(BROADCAST, "a broadcast") \
	F(FCOLLECT, "an fcollect") \
	F(COLLECT, "a collect") \
	F(ALLTOALL, "an alltoall") \
	F(ALLTOALLV, "an alltoallv") \
	F(REDUCE, "a reduce") \
	F(REDUCE_SCATTER, "a reduce_scatter") \
	F(TILE_CREATE, "aclshmemx_tile_signal_create") \
	F(TILE_DESTROY, "aclshmemx_tile_signal_destroy") \
	F(MC2_CREATE, "aclshmemx_mc2_ctx_create") \
	F(MC2_DESTROY, "aclshmemx_mc2_ctx_destroy")

#define ROUND_KIND_ID(id, name) ROUND_##id,
enum round_kind { ROUND_KINDS(ROUND_KIND_ID) ROUND_KIND_COUNT };
/* clang-format on */

#define ROUND_ARG_BITS 50
#define ROUND_ARG_MASK ((1ULL << ROUND_ARG_BITS) - 1)

/* Merging is idempotent and commutative, so hosts may combine these in any pattern. */
struct summary {
	uint64_t low, high; /* of kind << ROUND_ARG_BITS | arg */
	int32_t low_pe, high_pe; /* the lowest world rank that brought each */
	int32_t failed_pe; /* the highest world rank that failed, or -1 */
	int32_t error; /* why the other hosts could not be heard, or 0 */
};

/* What the two members of a team on one host swap in a round, by rank. */
struct pair_payload {
	char bytes[2][PAIR_LINES * PAIR_CELL_BYTES];
};

struct round {
	struct team *team;
	const char *call;
	enum round_kind kind;
	uint64_t arg; /* at most ROUND_ARG_MASK */
	bool failed;
	unsigned int flags; /* enum wait_flags */
	uint64_t timeout;
	/* Adds what an argument means. If NULL, the members' arguments may differ. */
	void (*describe_arg)(struct text *text, uint64_t arg);
	struct pair_payload *pair; /* optional; about twice as quick as the outbox */
	struct summary summary; /* the result */
};

/*
 * A collective's rounds lie between team_begin() and team_end(), which keep other threads off the
 * team. If team_begin() fails there is nothing to end. It uses the round's call, flags and timeout.
 */
int team_begin(const struct round *round);
void team_end(struct team *team);

/*
 * Returns 0 once all members have arrived, with their earlier CPU stores visible, or an error that
 * it has logged or raised. Arguments that differ give ACLSHMEMX_MISMATCH on all members and leave
 * the team usable; any other error breaks it. A member's own failure is only in the summary.
 */
int round_run(struct round *round);
/* team_begin(), round_run() and team_end(). */
int round_run_alone(struct round *round);

/*
 * Room for SLOT_PAYLOAD bytes that travel with a round among this host's members. Fill your own
 * before round_run(); read member @i's after it, until you start the next round or end.
 */
static inline void *round_outbox(const struct team *team)
{
	return team_own_slot(team)->payload[(team->round + 1) & 1];
}

static inline const void *round_inbox(const struct team *team, int i)
{
	return team->local[i].slot->payload[team->round & 1];
}

/* A round among this host's members alone. It does not judge the summary. */
int round_on_host(struct round *round);
void summary_merge(struct summary *summary, const struct summary *other);
const char *round_kind_name(unsigned int kind);

#endif
