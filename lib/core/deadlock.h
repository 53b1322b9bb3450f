/* SPDX-License-Identifier: MIT */
/* Finds PEs that wait for each other in different collectives. */
#ifndef CORE_DEADLOCK_H
#define CORE_DEADLOCK_H

#include "core/round.h"

/* One thread's wait in a collective. Starts as zero but for the first four fields. */
struct stuck {
	struct team *team;
	enum round_kind kind;
	/* Whether member @i of those on this host has yet to do its part. */
	bool (*missing)(const struct stuck *stuck, int i);
	bool timed; /* it will end by itself, so it is in no deadlock */
	uint32_t epoch;
	int checks;
	bool may_ask; /* other hosts */
};

static inline struct stuck stuck_in(const struct round *round,
				    bool (*missing)(const struct stuck *stuck, int i))
{
	return (struct stuck){ .team = round->team,
			       .kind = round->kind,
			       .missing = missing,
			       .timed = (round->flags & WAIT_TIMED) == WAIT_TIMED };
}

/*
 * The hopeless() of a wait for a team's members: an error if a missing one has ended, has destroyed
 * or given up the team, or waits in turn for the caller.
 */
int deadlock_check(struct stuck *stuck, struct verdict *verdict);
/* Only the last of those, for a wait on a message from world rank @pe; missing() gets @i of 0. */
int deadlock_check_far(struct stuck *stuck, int pe, struct verdict *verdict);
/* The verdict when world rank @pe has left or has given the team up. Returns its code. */
int deadlock_blame(const struct instance *instance, int pe, struct verdict *verdict);
/* Adds "waiting for PEs 2, 3 ...". */
void deadlock_describe(const struct stuck *stuck, struct text *text);
/* Follows the wait, however it ended. */
void deadlock_leave(struct stuck *stuck);

#endif
