// SPDX-License-Identifier: MIT
/*
 * Only a new team's members take part in a split, so they cannot use the parent's rounds. Each puts
 * a request in its slot of the parent, saying which team it wants and which slot it has taken, and
 * collects the others' requests. After the new team's first round all have collected, and each
 * takes its request back. After the second, no request is left for the next split to mistake.
 */
#include "core/split.h"

#include "core/deadlock.h"

#define SLOT_BITS 13
#define RANK_BITS 15

struct handshake {
	struct wait wait;
	struct stuck stuck; /* about the parent, whose slots are known */
	struct team *team;
	uint64_t key;
	int next; /* the members before this one are known */
	int next_in_parent;
};

static uint64_t key_of(const struct team *team)
{
	return ((uint64_t)team->size << RANK_BITS | team->stride) << RANK_BITS | team->start;
}

/* Both lists are in rank order, so a search can go on from where the last one ended. */
static const struct member *in_parent(const struct team *parent, int pe, int *from)
{
	while (parent->local[*from].pe != pe)
		++*from;
	return &parent->local[*from];
}

static bool collect_requests(struct wait *wait)
{
	struct handshake *handshake = container_of(wait, struct handshake, wait);
	struct team *team = handshake->team;

	for (; handshake->next < team->n_local; handshake->next++) {
		struct member *member = &team->local[handshake->next];
		const struct member *old =
			in_parent(handshake->stuck.team, member->pe, &handshake->next_in_parent);
		uint64_t request = old->slot->split_request;
		struct slot *slot = control_slot(&team->instance->control, member->local,
						 (int)(request & ((1 << SLOT_BITS) - 1)));

		if (request >> SLOT_BITS != handshake->key)
			return false;
		member->generation = slot->generation;
		/* A member that gives up takes its request back before it changes that. */
		if (old->slot->split_request != request || !member_has_team(old))
			return false;
		member->slot = slot;
	}
	return true;
}

static bool has_not_asked(const struct stuck *stuck, int i)
{
	const struct handshake *handshake = container_of(stuck, struct handshake, stuck);
	const struct member *old = &stuck->team->local[i];

	return team_rank_of(handshake->team, old->pe) >= 0 &&
	       (old->slot->split_request >> SLOT_BITS != handshake->key || !member_has_team(old));
}

static void describe_handshake(struct wait *wait, struct text *text)
{
	struct handshake *handshake = container_of(wait, struct handshake, wait);

	deadlock_describe(&handshake->stuck, text);
	text_add(text, ", to form ");
	team_describe(handshake->team, text);
}

static int handshake_is_hopeless(struct wait *wait, struct verdict *verdict)
{
	return deadlock_check(&container_of(wait, struct handshake, wait)->stuck, verdict);
}

static int shake_hands(struct team *parent, const struct round *round)
{
	struct handshake handshake = {
		.wait = { .call = round->call,
			  .instance = parent->instance,
			  .flags = round->flags | WAIT_KNOWS_ITS_PES,
			  .event = &parent->local[0].slot->split_event,
			  .ready = collect_requests,
			  .describe = describe_handshake,
			  .hopeless = handshake_is_hopeless },
		.stuck = { .team = parent, .kind = round->kind, .missing = has_not_asked },
		.team = round->team,
		.key = key_of(round->team),
	};
	int error;

	team_own_slot(parent)->split_request = handshake.key << SLOT_BITS | round->team->slot_index;
	error = wait_until_ready(&handshake.wait);
	deadlock_leave(&handshake.stuck);
	event_wake(handshake.wait.event);
	return error;
}

static int out_of_handles(const char *call, int pe)
{
	return error_report(
		ACLSHMEM_INNER_ERROR,
		"%s: PE %d has no free team handle; a PE can be in %d teams besides the world",
		call, pe, ACLSHMEM_MAX_TEAMS - 1);
}

static int agree(struct team *parent, struct round *round)
{
	struct team *team = round->team;
	int error = shake_hands(parent, round);

	/* Until the members have chosen an id, this one tells their messages from others'. */
	team->id = (parent->id * 0x9e3779b97f4a7c15ULL + key_of(team)) | 1ULL << 63;
	if (!error)
		error = round_run(round);
	team_own_slot(parent)->split_request = 0;
	if (error)
		return error;
	round->arg = (uint64_t)(team->instance->my_pe + 1) << 32 | team->instance->teams->splits++;
	error = round_run(round);
	team->id = round->summary.high & ROUND_ARG_MASK;
	team_end(team);
	return error;
}

/* Takes over @handle, which is ACLSHMEM_TEAM_INVALID if there was none to be had. */
static int form(struct team *parent, enum round_kind kind, int start, int stride, int size,
		aclshmem_team_t handle)
{
	struct instance *instance = parent->instance;
	struct round round = {
		.team = team_new(instance, team_world_rank(parent, start),
				 size > 1 ? parent->stride * stride : 1, size),
		.call = round_kind_name(kind),
		.kind = kind,
		.failed = handle == ACLSHMEM_TEAM_INVALID,
		.flags = WAIT_RETURNS_ERRORS,
	};
	int error;

	if (!round.team) {
		/* The members wait for this PE, and only a broken parent can tell them. */
		team_return_handle(instance, handle);
		team_break(parent);
		return error_report(ACLSHMEM_MALLOC_FAILED, "%s: out of memory", round.call);
	}
	error = agree(parent, &round);
	if (error) {
		team_break(parent);
		team_break(round.team);
	} else if (round.summary.failed_pe >= 0) {
		error = out_of_handles(round.call, round.summary.failed_pe);
	}
	if (error) {
		team_return_handle(instance, handle);
		team_release(round.team);
		return error;
	}
	round.team->handle = handle;
	instance->teams->by_handle[handle] = round.team;
	return 0;
}

int split_strided(struct team *parent, int start, int stride, int size, aclshmem_team_t *handle)
{
	struct round use = { .team = parent,
			     .call = round_kind_name(ROUND_SPLIT_STRIDED),
			     .flags = WAIT_RETURNS_ERRORS };
	int distance = parent->rank - start, error;
	aclshmem_team_t taken;

	if (distance < 0 || distance % stride || distance / stride >= size)
		return 0;
	if (parent->broken)
		return team_begin(&use);
	taken = team_take_handle(parent->instance);
	error = form(parent, ROUND_SPLIT_STRIDED, start, stride, size, taken);
	if (!error)
		*handle = taken;
	return error;
}

static void describe_x_range(struct text *text, uint64_t x_range)
{
	text_add(text, "x_range %d", (int)x_range);
}

int split_2d(struct team *parent, int x_range, aclshmem_team_t *x, aclshmem_team_t *y)
{
	struct instance *instance = parent->instance;
	int column = parent->rank % x_range, row_start = parent->rank - column;
	aclshmem_team_t row_handle = team_take_handle(instance);
	aclshmem_team_t column_handle = team_take_handle(instance);
	struct round round = {
		.team = parent,
		.call = round_kind_name(ROUND_SPLIT_2D),
		.kind = ROUND_SPLIT_2D,
		.arg = x_range,
		.failed = row_handle < 0 || column_handle < 0,
		.flags = WAIT_RETURNS_ERRORS,
		.describe_arg = describe_x_range,
	};
	int error = round_run_alone(&round);

	if (!error && round.summary.failed_pe >= 0)
		error = out_of_handles(round.call, round.summary.failed_pe);
	if (error)
		team_return_handle(instance, row_handle);
	else
		error = form(parent, ROUND_SPLIT_2D, row_start, 1,
			     MIN(x_range, parent->size - row_start), row_handle);
	if (error) {
		team_return_handle(instance, column_handle);
		return error;
	}
	error = form(parent, ROUND_SPLIT_2D, column, x_range,
		     (parent->size - column - 1) / x_range + 1, column_handle);
	if (error) {
		team_destroy(team_find(instance, row_handle));
		return error;
	}
	*x = row_handle;
	*y = column_handle;
	return 0;
}
