// SPDX-License-Identifier: MIT
#include "core/barrier.h"

#include "core/launch.h"
#include "core/rma.h"
#include "core/round.h"

static int quiet_and_meet(void *args)
{
	struct round *round = args;

	return rma_quiet(round->team->instance, round->call) ?: round_run_alone(round);
}

int barrier(struct team *team, const char *call, uint64_t timeout)
{
	struct round round = {
		.team = team,
		.call = call,
		.kind = ROUND_BARRIER,
		.flags = timeout ? WAIT_TIMED : 0,
		.timeout = timeout,
	};
	int error;

	if (likely(stream_all_idle()))
		return quiet_and_meet(&round);
	error = stream_drain(call, round.flags, timeout);
	if (!error)
		return launch_together(call, team, quiet_and_meet, &round);
	team_break(team);
	return error;
}
