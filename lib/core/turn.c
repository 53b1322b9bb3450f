// SPDX-License-Identifier: MIT
/* The start of a collective whose team another thread has used, or that is broken. */
#include "core/liveness.h"
#include "core/round.h"

struct turn {
	struct wait wait;
	struct team *team;
};

static bool take_turn(struct wait *wait)
{
	return biased_lock_try(&container_of(wait, struct turn, wait)->team->turn);
}

static void describe_turn(struct wait *wait, struct text *text)
{
	text_add(text, "waiting for another thread's collective over ");
	team_describe(container_of(wait, struct turn, wait)->team, text);
}

static int wait_for_turn(const struct round *round)
{
	struct turn turn = {
		.wait = { .call = round->call,
			  .instance = round->team->instance,
			  .flags = round->flags | WAIT_IN_PROCESS,
			  .timeout = round->timeout,
			  .event = &round->team->turn.released,
			  .ready = take_turn,
			  .describe = describe_turn },
		.team = round->team,
	};

	return wait_until_ready(&turn.wait);
}

static int refuse_broken(const struct round *round)
{
	struct instance *instance = round->team->instance;
	int pe = liveness_find(instance, FATE_EXITED);
	struct text message = { 0 };

	text_add(&message, "%s: an earlier collective over ", round->call);
	team_describe(round->team, &message);
	text_add(&message, " failed, so that team is unusable");
	if (pe < 0)
		return wait_fail(instance, round->flags, ACLSHMEM_INNER_ERROR, -1, message.chars);
	pe = liveness_culprit(instance, pe);
	text_add(&message, "; ");
	liveness_describe(instance, pe, &message);
	return wait_fail(instance, round->flags, ACLSHMEMX_PEER_FAILED, pe, message.chars);
}

int team_begin_slowly(const struct round *round)
{
	int error = biased_lock_try(&round->team->turn) ? 0 : wait_for_turn(round);

	if (error || !round->team->broken)
		return error;
	team_end(round->team);
	return refuse_broken(round);
}
