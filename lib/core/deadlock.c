// SPDX-License-Identifier: MIT
/*
 * A PE that is stuck in a collective, and has no other thread that could enter one, publishes a
 * fresh epoch. Later it adds an edge: a missing member that is stuck too, with the epoch that it
 * read before it saw that member missing. While the member keeps that epoch it cannot have arrived,
 * so edges that lead back to the reader are a deadlock, however late anyone runs.
 *
 * A PE enters collectives over the world one at a time, so among those its other threads do not
 * matter. Streams do: a stream's barrier may be pending during a heap call.
 */
#include "core/deadlock.h"

#include "core/liveness.h"
#include "core/stream.h"

#define EPOCHS (1U << 18)

union edge {
	uint64_t bits;
	struct {
		uint64_t epoch : 18; /* 0 if not stuck */
		uint64_t target_epoch : 18; /* 0 if there is no edge yet */
		uint64_t target : 14; /* a rank on this host */
		uint64_t kind : 8;
		uint64_t only_thread : 1;
	};
};

static union edge edge_of(const struct instance *instance, int local)
{
	return (union edge){ .bits = instance->control.records[local].stuck };
}

static bool spans_world(const struct team *team)
{
	return team->handle == ACLSHMEM_TEAM_WORLD;
}

static bool leads_back(const struct instance *instance, union edge edge)
{
	for (int steps = 0; edge.target_epoch && steps < instance->control.n_pes; steps++) {
		union edge next = edge_of(instance, edge.target);

		if (next.epoch != edge.target_epoch)
			return false;
		if (edge.target == instance->backend.pe)
			return true;
		edge = next;
	}
	return false;
}

static int find_cycle(struct stuck *stuck, struct verdict *verdict)
{
	static atomic_uint epochs;
	struct team *team = stuck->team;
	union edge own = { .kind = stuck->kind, .only_thread = wait_is_only_thread() };
	int member = -1;
	union edge other = { 0 };

	if (stuck->timed || !(own.only_thread || (spans_world(team) && stream_all_idle()))) {
		deadlock_leave(stuck);
		return 0;
	}
	if (!stuck->epoch)
		stuck->epoch = epochs++ % (EPOCHS - 1) + 1;
	own.epoch = stuck->epoch;
	while (!own.target_epoch && ++member < team->n_local) {
		own.target = team->local[member].local;
		other = edge_of(team->instance, own.target);
		if ((other.only_thread || spans_world(team)) && stuck->missing(stuck, member))
			own.target_epoch = other.epoch;
	}
	instance_own_record(team->instance)->stuck = own.bits;
	if (!own.target_epoch || !leads_back(team->instance, own))
		return 0;
	text_add(
		&verdict->reason,
		"mismatched collectives: PE %d is in %s while PE %d is in %s%s, and neither can finish",
		team->instance->my_pe, round_kind_name(stuck->kind), team->local[member].pe,
		round_kind_name(other.kind),
		other.kind == stuck->kind ? " with another team or other arguments" : "");
	return ACLSHMEMX_MISMATCH;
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
		return find_cycle(stuck, verdict);
	/* A survivor gives up a team because of a PE that failed, so that is the cause to name. */
	verdict->pe = liveness_find(team->instance, FATE_EXITED);
	if (verdict->pe >= 0)
		return ACLSHMEMX_PEER_FAILED;
	text_add(&verdict->reason, "mismatched collectives: ");
	if (liveness_fate(team->instance, team->local[gone].pe) != FATE_RUNNING)
		liveness_describe(team->instance, team->local[gone].pe, &verdict->reason);
	else
		text_add(&verdict->reason,
			 "PE %d has destroyed this team, or a call on it failed there",
			 team->local[gone].pe);
	return ACLSHMEMX_MISMATCH;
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
