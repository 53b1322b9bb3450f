// SPDX-License-Identifier: MIT
#include "core/team.h"

#include <stdlib.h>

#include "core/liveness.h"

static int take_bit(struct teams *teams, uint64_t *bitmap, int bits)
{
	int word = 0, bit = -1;

	pthread_mutex_lock(&teams->lock);
	while (word * 64 < bits && bitmap[word] == UINT64_MAX)
		word++;
	if (word * 64 < bits && word * 64 + __builtin_ctzll(~bitmap[word]) < bits) {
		bit = word * 64 + __builtin_ctzll(~bitmap[word]);
		bitmap[word] |= 1ULL << bit % 64;
	}
	pthread_mutex_unlock(&teams->lock);
	return bit;
}

static void return_bit(struct teams *teams, uint64_t *bitmap, int bit)
{
	pthread_mutex_lock(&teams->lock);
	bitmap[bit / 64] &= ~(1ULL << bit % 64);
	pthread_mutex_unlock(&teams->lock);
}

aclshmem_team_t team_take_handle(struct instance *instance)
{
	return take_bit(instance->teams, instance->teams->handles_taken, ACLSHMEM_MAX_TEAMS);
}

void team_return_handle(struct instance *instance, aclshmem_team_t handle)
{
	if (handle != ACLSHMEM_TEAM_INVALID)
		return_bit(instance->teams, instance->teams->handles_taken, handle);
}

void team_missing(const char *call, aclshmem_team_t handle, bool raise)
{
	if (!instance_is_live(instance_current()))
		instance_missing(call, raise);
	else
		(raise ? error_raise : error_report)(
			ACLSHMEM_INVALID_PARAM, "%s: team %d does not exist, or has been destroyed",
			call, handle);
}

int team_rank_of(const struct team *team, int pe)
{
	int distance = pe - team->start;

	if (distance < 0 || distance % team->stride || distance / team->stride >= team->size)
		return -1;
	return distance / team->stride;
}

void team_describe(const struct team *team, struct text *text)
{
	if (team->handle == ACLSHMEM_TEAM_WORLD)
		text_add(text, "the world's %d PEs", team->size);
	else
		text_add(text, "the team of %d PEs from %d in steps of %d", team->size, team->start,
			 team->stride);
}

static void list_members(struct team *team)
{
	const struct bootstrap_job *job = team->instance->job;
	const int my_host = team_host_of(team, team->rank);
	uint64_t hosts_seen[ACLSHMEM_MAX_PES / 64];

	for (int word = 0; word * 64 < job->n_pes; word++)
		hosts_seen[word] = 0;
	for (int rank = 0; rank < team->size; rank++) {
		int pe = team_world_rank(team, rank), host = team_host_of(team, rank);

		if (!(hosts_seen[host / 64] & 1ULL << host % 64)) {
			hosts_seen[host / 64] |= 1ULL << host % 64;
			if (host == my_host)
				team->host_rank = team->n_hosts;
			team->leaders[team->n_hosts++] = pe;
		}
		if (rank == team->rank)
			team->local_rank = team->n_local;
		if (host == my_host)
			team->local[team->n_local++] = (struct member){
				.rank = rank, .pe = pe, .local = job->local_of[pe]
			};
	}
}

static void team_free(struct team *team)
{
	if (!team)
		return;
	free(team->description);
	free(team->leaders);
	free(team->local);
	free(team);
}

struct team *team_new(struct instance *instance, int start, int stride, int size)
{
	int most_hosts = instance->job->network_only ? size : MIN(size, instance->job->n_hosts);
	struct team *team = malloc(sizeof(*team));
	struct member *self;

	if (!team)
		return NULL;
	*team = (struct team){
		.instance = instance,
		.start = start,
		.stride = stride,
		.size = size,
		.rank = (instance->my_pe - start) / stride,
		.handle = ACLSHMEM_TEAM_INVALID,
		.local = malloc(MIN(size, instance->job->n_local) * sizeof(*team->local)),
		.leaders = malloc(most_hosts * sizeof(*team->leaders)),
		.slot_index = -1,
		.references = 1,
	};
	if (team->local && team->leaders)
		team->slot_index =
			take_bit(instance->teams, instance->teams->slots_taken, CONTROL_SLOTS);
	if (team->slot_index < 0) {
		team_free(team);
		return NULL;
	}
	biased_lock_init(&team->turn);
	list_members(team);
	self = &team->local[team->local_rank];
	self->slot = control_slot(&instance->control, instance->backend.pe, team->slot_index);
	self->generation = self->slot->generation;
	return team;
}

/* These two take the same slot on every PE, so they need no handshake. */
static struct team *new_world(struct instance *instance)
{
	struct team *team = team_new(instance, 0, 1, instance->n_pes);

	if (!team)
		return NULL;
	team->handle = ACLSHMEM_TEAM_WORLD;
	team->id = team->slot_index;
	for (int i = 0; i < team->n_local; i++)
		team->local[i].slot =
			control_slot(&instance->control, team->local[i].local, team->slot_index);
	return team;
}

int teams_open(struct instance *instance)
{
	struct teams *teams = calloc(1, sizeof(*teams));

	instance->teams = teams;
	if (teams) {
		pthread_mutex_init(&teams->lock, NULL);
		teams->by_handle[team_take_handle(instance)] = new_world(instance);
		teams->for_heap = new_world(instance);
		if (teams->by_handle[ACLSHMEM_TEAM_WORLD] && teams->for_heap)
			return 0;
	}
	return error_report(ACLSHMEM_MALLOC_FAILED, "init: out of memory");
}

void teams_close(struct instance *instance)
{
	if (!instance->teams)
		return;
	for (int handle = 0; handle < ACLSHMEM_MAX_TEAMS; handle++)
		team_free(instance->teams->by_handle[handle]);
	team_free(instance->teams->for_heap);
	free(instance->teams);
}

void team_break(struct team *team)
{
	if (!atomic_exchange(&team->broken, true))
		team_own_slot(team)->generation++;
}

struct readers {
	struct wait wait;
	struct team *team;
	int next;
};

/* Every member has arrived at our last round, so each will soon be done with it. */
static bool readers_are_done(struct wait *wait)
{
	struct readers *readers = container_of(wait, struct readers, wait);
	struct team *team = readers->team;

	for (; readers->next < team->n_local; readers->next++) {
		const struct member *member = &team->local[readers->next];

		/* In this order: a slot that is cleared has its new generation already. */
		if (member->slot->finished < team->round && member_has_team(member) &&
		    liveness_fate(team->instance, member->pe) < FATE_LEFT)
			return false;
	}
	return true;
}

static void describe_readers(struct wait *wait, struct text *text)
{
	struct readers *readers = container_of(wait, struct readers, wait);

	text_add(text, "waiting for PE %d to return from the team's last collective",
		 readers->team->local[readers->next].pe);
}

static bool wait_for_readers(struct team *team)
{
	struct readers readers = {
		.wait = { .call = "aclshmem_team_destroy",
			  .instance = team->instance,
			  .flags = WAIT_KNOWS_ITS_PES,
			  .ready = readers_are_done,
			  .describe = describe_readers },
		.team = team,
	};

	return !wait_until_ready(&readers.wait);
}

void team_hold(struct team *team)
{
	team->references++;
}

/* A broken team's slot is never used again: members may still be writing to it. */
void team_release(struct team *team)
{
	struct teams *teams = team->instance->teams;
	struct slot *slot = team_own_slot(team);

	if (--team->references)
		return;
	if (!team->broken && wait_for_readers(team)) {
		slot->generation++;
		atomic_store_explicit(&slot->finished, 0, memory_order_release);
		for (int i = 0; i < 2 * SLOT_ARRIVALS; i++)
			atomic_store_explicit(&slot->arrivals[i / 2][i % 2], 0,
					      memory_order_release);
		return_bit(teams, teams->slots_taken, team->slot_index);
	} else {
		team_break(team);
	}
	team_free(team);
}

void team_destroy(struct team *team)
{
	team->instance->teams->by_handle[team->handle] = NULL;
	team_return_handle(team->instance, team->handle);
	team_release(team);
}
