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
	/* Optional, on all members or none: how much of the outbox is in use. It saves time. */
	size_t payload_bytes;
	struct summary summary; /* the result */
};

int team_begin_slowly(const struct round *round);

/*
 * A collective's rounds lie between team_begin() and team_end(), which keep other threads off the
 * team. If team_begin() fails there is nothing to end. It uses the round's call, flags and timeout.
 */
static inline int team_begin(const struct round *round)
{
	if (likely(!round->team->broken && biased_lock_try_favoured(&round->team->turn)))
		return 0;
	return team_begin_slowly(round);
}

static inline void team_end(struct team *team)
{
	/* Pairs with the load in readers_are_done(). */
	atomic_store_explicit(&team_own_slot(team)->finished, team->round, memory_order_release);
	biased_lock_release(&team->turn);
}

/*
 * Returns 0 once all members have arrived, with their earlier CPU stores visible, or an error that
 * it has logged or raised. Arguments that differ give ACLSHMEMX_MISMATCH on all members and leave
 * the team usable; any other error breaks it. A member's own failure is only in the summary.
 */
int round_run(struct round *round);
/* team_begin(), round_run() and team_end(). */
int round_run_alone(struct round *round);
/* The same for a ROUND_BARRIER, which with a @timeout is WAIT_TIMED. */
int round_barrier(struct team *team, const char *call, uint64_t timeout);

/*
 * Room for SLOT_PAYLOAD bytes that travel with a round among this host's members. Fill your own
 * before round_run(); read member @i's after it, until you start the next round or end.
 */
static inline void *round_outbox(const struct team *team)
{
	return team_own_slot(team)->letters[(team->round + 1) & 1].payload;
}

static inline const char *round_inbox(const struct team *team, int i)
{
	return team->local[i].slot->letters[team->round & 1].payload;
}

/* A round among this host's members alone. It does not judge the summary. */
int round_on_host(struct round *round);
void summary_merge(struct summary *summary, const struct summary *other);
const char *round_kind_name(unsigned int kind);

#endif
