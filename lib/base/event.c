// SPDX-License-Identifier: MIT
#include "base/event.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

void event_sleep(struct event *event, uint32_t ticket, uint64_t deadline)
{
	struct timespec until = clock_timespec(deadline);

	syscall(SYS_futex, &event->word, FUTEX_WAIT_BITSET, ticket,
		deadline == NO_DEADLINE ? NULL : &until, NULL, FUTEX_BITSET_MATCH_ANY);
}

void event_wake_sleepers(struct event *event)
{
	syscall(SYS_futex, &event->word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}
