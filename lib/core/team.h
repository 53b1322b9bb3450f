/* SPDX-License-Identifier: MIT */
/* Teams, their handles and their slots. Every team is a strided set of world ranks. */
#ifndef CORE_TEAM_H
#define CORE_TEAM_H

#include "aclshmem/team.h"
#include "base/biased_lock.h"
#include "core/wait.h"

/* A member that runs on this host. */
struct member {
	struct slot *slot;
	uint32_t generation; /* of that slot, while it serves this team */
	int rank; /* in the team */
	int pe; /* in the world */
	int local; /* on the host */
};

struct team {
	struct instance *instance;
	int start, stride, size; /* in world ranks */
	int rank;
	/* The heap calls have a team of their own, which also counts as the world. */
	aclshmem_team_t handle;
	uint64_t id; /* the same on every member, and unique in the job */

	/* In rank order. The first is this host's leader. */
	struct member *local;
	int n_local, local_rank;
	/* The world rank of each host's leader, in rank order. */
	int *leaders;
	int n_hosts, host_rank;

	/* Held from team_begin() to team_end(); it guards the round number. */
	struct biased_lock turn;
	uint64_t round;
	atomic_bool broken;

	int slot_index;
	_Atomic uint32_t references;
	aclshmemx_team_t *description;
};

struct teams {
	struct team *_Atomic by_handle[ACLSHMEM_MAX_TEAMS];
	struct team *for_heap;
	pthread_mutex_t lock; /* guards the two bitmaps */
	uint64_t handles_taken[ACLSHMEM_MAX_TEAMS / 64];
	uint64_t slots_taken[CONTROL_SLOTS / 64 + 1];
	_Atomic uint32_t splits;
};

/* Makes the world and the heap calls' team. Returns 0 or a logged error. */
int teams_open(struct instance *instance);
void teams_close(struct instance *instance);

/* NULL for a bad handle or an instance that is not live. */
static inline struct team *team_find(const struct instance *instance, aclshmem_team_t handle)
{
	if (!instance_is_live(instance) || (unsigned int)handle >= ACLSHMEM_MAX_TEAMS)
		return NULL;
	return atomic_load_explicit(&instance->teams->by_handle[handle], memory_order_acquire);
}

void team_missing(const char *call, aclshmem_team_t handle, bool raise) COLD;

/* The current instance's team, or NULL after logging or, as @raise says, raising an error. */
static inline struct team *team_require(const char *call, aclshmem_team_t handle, bool raise)
{
	struct team *team = team_find(instance_current(), handle);

	if (unlikely(!team))
		team_missing(call, handle, raise);
	return team;
}

static inline struct team *team_for_heap(const struct instance *instance)
{
	return instance->teams->for_heap;
}

static inline int team_world_rank(const struct team *team, int rank)
{
	return team->start + rank * team->stride;
}

/* Below n_pes. Where all must go by the network, a team takes each PE for a host of its own. */
static inline int team_host_of(const struct team *team, int rank)
{
	const struct bootstrap_job *job = team->instance->job;
	int pe = team_world_rank(team, rank);

	return unlikely(job->network_only) ? pe : job->host_of[pe];
}

static inline bool team_is_on_host(const struct team *team, int rank)
{
	return likely(team->n_hosts == 1) ||
	       team_host_of(team, rank) == team_host_of(team, team->rank);
}

/* The team rank of world rank @pe, or -1. */
int team_rank_of(const struct team *team, int pe);

static inline struct slot *team_own_slot(const struct team *team)
{
	return team->local[team->local_rank].slot;
}

/* Rounds take turns, or each member that leaves one would wake all who sleep in the next. */
static inline struct event *team_event(const struct team *team)
{
	return &team->local[0].slot->round_events[team->round & 1];
}

static inline bool member_has_team(const struct member *member)
{
	return member->slot->generation == member->generation;
}

/* Adds "the world's 8 PEs" or "the team of 4 PEs from 1 in steps of 2". */
void team_describe(const struct team *team, struct text *text);

/* A free handle, or ACLSHMEM_TEAM_INVALID. */
aclshmem_team_t team_take_handle(struct instance *instance);
void team_return_handle(struct instance *instance, aclshmem_team_t handle);
/* A team with no handle, that knows only its own slot. NULL if memory or slots have run out. */
struct team *team_new(struct instance *instance, int start, int stride, int size);
/* Makes the team unusable, and lets the members that wait for this PE know. */
void team_break(struct team *team);

/* Stream work holds its team, so that a destroy need not wait for it. */
void team_hold(struct team *team);
void team_release(struct team *team);
void team_destroy(struct team *team);

#endif
