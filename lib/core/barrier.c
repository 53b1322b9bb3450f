// SPDX-License-Identifier: MIT
#include "core/barrier.h"

#include "core/launch.h"
#include "core/rma.h"
#include "core/round.h"

struct barrier {
	struct team *team;
	const char *call;
	uint64_t timeout;
};

static inline int quiet_and_meet(void *args)
{
	const struct barrier *barrier = args;

	return rma_quiet(barrier->team->instance, barrier->call) ?:
		       round_barrier(barrier->team, barrier->call, barrier->timeout);
}

static NOINLINE int follow_streams(struct team *team, const char *call, uint64_t timeout)
{
	int error = stream_drain(call, timeout ? WAIT_TIMED : 0, timeout);

	if (!error)
		return launch_together(call, team, quiet_and_meet,
				       &(struct barrier){ team, call, timeout });
	team_break(team);
	return error;
}

int barrier(struct team *team, const char *call, uint64_t timeout)
{
	if (likely(stream_all_idle()))
		return quiet_and_meet(&(struct barrier){ team, call, timeout });
	return follow_streams(team, call, timeout);
}
