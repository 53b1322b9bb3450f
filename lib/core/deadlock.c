// SPDX-License-Identifier: MIT
/*
 * A PE that is stuck in a collective, and has no other thread that could enter one, publishes a
 * fresh epoch. Later it adds an edge: a missing member that is stuck too, with the epoch that it
 * read before it saw that member missing. While the member keeps that epoch it cannot have arrived,
 * so edges that lead back to the reader are a deadlock, however late anyone runs.
 *
 * A PE enters collectives over the world one at a time, so among those its other threads do not
 * matter. Streams do: a stream's barrier may be pending during a heap call.
 *
 * An edge stays true however old it is, so those of other hosts may be copies. Only a PE that waits
 * for a message asks for them: every cycle through several hosts has one.
 */
#include "core/deadlock.h"

#include "core/liveness.h"
#include "core/remote.h"
#include "core/stream.h"

#define EPOCHS (1U << 18)

union edge {
	uint64_t bits;
	struct {
		uint64_t epoch : 18; /* 0 if not stuck */
		uint64_t target_epoch : 18; /* 0 if there is no edge yet */
		uint64_t target : 14; /* a world rank */
		uint64_t kind : 8;
		uint64_t only_thread : 1;
	};
};

_Static_assert(ACLSHMEM_MAX_PES <= 1 << 14, "an edge can name any PE");

static union edge far_edge_of(const struct stuck *stuck, int pe)
{
	if (!stuck->may_ask)
		return (union edge){ 0 };
	return (union edge){ .bits = remote_report(stuck->team->instance, pe, 0).stuck };
}

static union edge edge_of(const struct stuck *stuck, int pe)
{
	const struct instance *instance = stuck->team->instance;
	int local = instance_local_rank(instance, pe);

	if (local < 0)
		return far_edge_of(stuck, pe);
	return (union edge){ .bits = instance->control.records[local].stuck };
}

static bool spans_world(const struct team *team)
{
	return team->handle == ACLSHMEM_TEAM_WORLD;
}

static bool leads_back(const struct stuck *stuck, union edge edge)
{
	const struct instance *instance = stuck->team->instance;

	for (int steps = 0; edge.target_epoch && steps < instance->n_pes; steps++) {
		union edge next = edge_of(stuck, edge.target);

		if (next.epoch != edge.target_epoch)
			return false;
		if (edge.target == instance->my_pe)
			return true;
		edge = next;
	}
	return false;
}

/* @far_pe is the PE whose message is awaited, or -1 in a wait for this host's members. */
static int find_cycle(struct stuck *stuck, int far_pe, struct verdict *verdict)
{
	static atomic_uint epochs;
	struct team *team = stuck->team;
	union edge own = { .kind = stuck->kind, .only_thread = wait_is_only_thread() };
	int candidates = far_pe < 0 ? team->n_local : 1;
	union edge other = { 0 };

	if (stuck->timed || !(own.only_thread || (spans_world(team) && stream_all_idle()))) {
		deadlock_leave(stuck);
		return 0;
	}
	if (!stuck->epoch)
		stuck->epoch = epochs++ % (EPOCHS - 1) + 1;
	own.epoch = stuck->epoch;
	for (int i = 0; !own.target_epoch && i < candidates; i++) {
		own.target = far_pe < 0 ? team->local[i].pe : far_pe;
		/* A report comes after the messages that were sent before it, even within a host. */
		other = far_pe < 0 ? edge_of(stuck, own.target) : far_edge_of(stuck, far_pe);
		if ((other.only_thread || spans_world(team)) && stuck->missing(stuck, i))
			own.target_epoch = other.epoch;
	}
	instance_own_record(team->instance)->stuck = own.bits;
	if (!own.target_epoch || !leads_back(stuck, own))
		return 0;
	text_add(
		&verdict->reason,
		"mismatched collectives: PE %d is in %s while PE %d is in %s%s, and neither can finish",
		team->instance->my_pe, round_kind_name(stuck->kind), (int)own.target,
		round_kind_name(other.kind),
		other.kind == stuck->kind ? " with another team or other arguments" : "");
	return ACLSHMEMX_MISMATCH;
}

int deadlock_blame(const struct instance *instance, int pe, struct verdict *verdict)
{
	/* A survivor gives up a team because of a PE that failed, so that is the cause to name. */
	verdict->pe = liveness_find(instance, FATE_EXITED);
	if (verdict->pe >= 0)
		return ACLSHMEMX_PEER_FAILED;
	text_add(&verdict->reason, "mismatched collectives: ");
	if (liveness_fate(instance, pe) != FATE_RUNNING)
		liveness_describe(instance, pe, &verdict->reason);
	else
		text_add(&verdict->reason,
			 "PE %d has destroyed this team, or a call on it failed there", pe);
	return ACLSHMEMX_MISMATCH;
}

int deadlock_check_far(struct stuck *stuck, int pe, struct verdict *verdict)
{
	stuck->may_ask = remote_may_ask(&stuck->checks);
	return find_cycle(stuck, pe, verdict);
}

int deadlock_check(struct stuck *stuck, struct verdict *verdict)
{
	struct team *team = stuck->team;
	int gone = -1;

	for (int i = 0; i < team->n_local; i++) {
		const struct member *member = &team->local[i];
		enum fate fate = liveness_fate(team->instance, member->pe);
		/* Finalize is itself a round of the heap calls' team. */
		bool leaving = fate == FATE_LEAVING && team != team_for_heap(team->instance);

		if (fate < FATE_LEFT && !leaving && member_has_team(member))
			continue;
		if (!stuck->missing(stuck, i))
			continue;
		if (fate > FATE_LEFT) {
			verdict->pe = member->pe;
			return ACLSHMEMX_PEER_FAILED;
		}
		gone = i;
	}
	if (gone < 0)
		return find_cycle(stuck, -1, verdict);
	return deadlock_blame(team->instance, team->local[gone].pe, verdict);
}

static int missing_pe(const void *context, int i)
{
	const struct stuck *stuck = context;

	return stuck->missing(stuck, i) ? stuck->team->local[i].pe : -1;
}

void deadlock_describe(const struct stuck *stuck, struct text *text)
{
	text_add(text, "waiting for ");
	text_add_pes(text, stuck->team->n_local, missing_pe, stuck);
	text_add(text, " to arrive, of ");
	team_describe(stuck->team, text);
}

void deadlock_leave(struct stuck *stuck)
{
	if (stuck->epoch)
		instance_own_record(stuck->team->instance)->stuck = 0;
	stuck->epoch = 0;
}
