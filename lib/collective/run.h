/* SPDX-License-Identifier: MIT */
/*
 * What the algorithms share. Each starts with run_meet_host(), after which every member is in the
 * same call and its buffers may be used. Each that touches a peer's buffers ends with another
 * round, so that nobody returns while its own are still in use.
 */
#ifndef COLLECTIVE_RUN_H
#define COLLECTIVE_RUN_H

#include "base/copy.h"
#include "collective/collective.h"

/* The most that goes in one message between hosts. */
#define HOST_PIECE (32 * KIB)

struct run {
	const struct collective *args;
	struct team *team;
	size_t size; /* of an element */
	size_t bytes; /* of count elements */
	struct round round;
};

static inline bool run_spans_hosts(const struct run *run)
{
	return unlikely(run->team->n_hosts > 1);
}

static inline bool run_is_leader(const struct run *run)
{
	return run->team->local_rank == 0;
}

/* Whether the blocks follow each other with no gap, and all are wanted. */
static inline bool run_is_packed(const struct run *run)
{
	const struct collective *args = run->args;

	return args->dest_stride <= args->count && args->source_stride <= args->count &&
	       !args->skip_own;
}

/* A round of this host's members. */
static inline int run_meet_host(struct run *run)
{
	return run_spans_hosts(run) ? round_on_host(&run->round) : round_run(&run->round);
}

/* The most that run_swap() takes. On a crowded host a second round costs more than a copy. */
static inline size_t run_swap_limit(const struct run *run)
{
	const struct instance *instance = run->team->instance;

	return instance_is_crowded(instance) && instance->engine == ENGINE_AUTO &&
			       run->team == team_find(instance, ACLSHMEM_TEAM_WORLD) ?
		       PARCEL_BYTES :
		       SLOT_PAYLOAD;
}

static inline char *run_parcel(const struct run *run, int i, uint64_t round)
{
	return run->team->instance->control.parcels[run->team->local[i].local].payload[round & 1];
}

/* run_meet_host(), with @bytes from each member that has a @payload. */
static inline int run_swap(struct run *run, const void *payload, size_t bytes)
{
	const struct team *team = run->team;
	int error;

	if (payload)
		copy_bytes(likely(bytes <= SLOT_PAYLOAD) ?
				   round_outbox(team) :
				   run_parcel(run, team->local_rank, team->round + 1),
			   payload, bytes);
	run->round.payload_bytes = payload && bytes <= SLOT_PAYLOAD ? bytes : 1;
	error = run_meet_host(run);
	run->round.payload_bytes = 0;
	return error;
}

/* What this host's member @i brought to that, until the next round. */
static inline const char *run_payload(const struct run *run, int i, size_t bytes)
{
	return likely(bytes <= SLOT_PAYLOAD) ? round_inbox(run->team, i) :
					       run_parcel(run, i, run->team->round);
}

/* collective.c */
/* Starts to copy from a symmetric address of member @rank. */
int run_fetch(const struct run *run, void *dest, const void *source, size_t bytes, int rank);
/* Completes the fetches, then meets the whole team or this host's part. */
int run_finish(struct run *run);
int run_finish_on_host(struct run *run);
int run_fail(const struct run *run, int code, const char *why);
int run_out_of_memory(const struct run *run);

/* move.c, alltoall.c and reduce.c */
int run_broadcast(struct run *run);
int run_fcollect(struct run *run);
int run_collect(struct run *run);
int run_alltoall(struct run *run);
int run_alltoallv(struct run *run);
int run_reduce(struct run *run);
int run_reduce_scatter(struct run *run);

/* A team's ranks, host by host: those of host h are at @starts[h] and up to @starts[h + 1]. */
struct roster {
	int *starts, *ranks;
	int largest_host;
};

/* hosts.c */
/* False if memory has run out. */
bool roster_open(struct roster *roster, const struct team *team);
void roster_close(struct roster *roster);
/* Between members of different hosts, in as many messages as it takes. */
int hosts_send(const struct run *run, int rank, const void *bytes, size_t size);
int hosts_receive(const struct run *run, int rank, void *bytes, size_t size);
/* The place of member @rank's host among the team's hosts. */
int hosts_find(const struct team *team, int rank);
/* For leaders. Combines at most HOST_PIECE bytes of each into the first one's @values. */
int hosts_reduce(const struct run *run, void *values, size_t count, enum scalar_type type,
		 enum reduce_op op);
/* For leaders. @buffer is only read on @root_host. */
int hosts_broadcast(const struct run *run, void *buffer, size_t bytes, int root_host);
/* Copies the leader's @buffer to that of this host's other members. */
int host_spread(struct run *run, void *buffer, size_t bytes);

#endif
