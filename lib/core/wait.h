/* SPDX-License-Identifier: MIT */
/*
 * The one wait loop. It spins, yields, then sleeps. While it sleeps it tells the status record what
 * it waits for, and ends with an error if that can no longer happen.
 */
#ifndef CORE_WAIT_H
#define CORE_WAIT_H

#include "base/clock.h"
#include "base/cpu.h"
#include "base/text.h"
#include "core/instance.h"

enum wait_flags {
	/* The call can return an error, so one is logged, not raised; a PE's failure excepted. */
	WAIT_RETURNS_ERRORS = 1,
	/* A timed form: the program expects errors, and a PE's failure is returned too. */
	WAIT_TIMED = 2 | WAIT_RETURNS_ERRORS,
	/* Reaching the deadline is no fault, so it is logged only as information. */
	WAIT_MAY_EXPIRE = 4,
	/* In a program that survives failures, only hopeless() says whether a dead PE matters. */
	WAIT_KNOWS_ITS_PES = 8,
	/* Waits for a thread of this process, and so may outlast the instance. */
	WAIT_IN_PROCESS = 16 | WAIT_KNOWS_ITS_PES,
	/* The event's wakers have no fence, and whoever stops waiting wakes the other sleepers. */
	WAIT_FENCES_WAKERS = 32,
};

/* Why a wait can never end. */
struct verdict {
	struct text reason;
	int pe; /* with ACLSHMEMX_PEER_FAILED: whose fault it is; the reason may then stay empty */
};

/* Embed it, and fill in what applies. */
struct wait {
	const char *call;
	struct instance *instance; /* live, unless WAIT_IN_PROCESS; then it may also be NULL */
	unsigned int flags;
	uint64_t timeout; /* nanoseconds; 0 and NO_DEADLINE both mean none */
	/* Woken when the condition may have changed. NULL waits for a write to this PE's heaps. */
	struct event *event;

	bool (*ready)(struct wait *wait);
	/* Adds "waiting for ...". NULL marks a thread that is merely idle, and can never fail. */
	void (*describe)(struct wait *wait, struct text *text);
	/* Optional. Returns an error code if the wait can never end. It must not raise. */
	int (*hopeless)(struct wait *wait, struct verdict *verdict);
	/* Optional, for a crowded host. Whether keeping the CPU now holds nobody up. */
	bool (*may_keep_cpu)(struct wait *wait);
	/* Optional. Sleeps until @deadline at most, in place of @event. */
	void (*sleep)(struct wait *wait, uint64_t deadline);
};

static inline bool wait_has(const struct wait *wait, unsigned int flags)
{
	return (wait->flags & flags) == flags;
}

/* The network that the waiter serves, or NULL. */
static inline struct remote *wait_network(const struct wait *wait)
{
	return wait_has(wait, WAIT_IN_PROCESS) ? NULL : wait->instance->remote;
}

/* Returns 0 once ready() has been true, or an error that it has logged or raised. */
int wait_until_ready(struct wait *wait);

#define WAIT_SPIN_TURNS 32
/*
 * Looks with no pause between, for a word in a line of its own: a ping-pong gains 10%. On a line that
 * others must also write, as in a round, they only get in the way.
 */
#define WAIT_EAGER_TURNS 256

/*
 * Whether @condition becomes true during the spin with which a wait begins. The hottest callers try
 * this first, since filling in a struct wait takes as long as a line takes to cross CPUs.
 */
#define WAIT_BRIEFLY(instance, eager_turns, condition)                            \
	({                                                                        \
		int turns = instance_is_crowded(instance) || (instance)->remote ? \
				    0 :                                           \
				    (eager_turns) + WAIT_SPIN_TURNS;              \
		bool met;                                                         \
                                                                                  \
		while (!(met = (condition)) && turns--)                           \
			if (turns < WAIT_SPIN_TURNS)                              \
				cpu_relax();                                      \
			else                                                      \
				cpu_await_load();                                 \
		met;                                                              \
	})

/* Logs or raises an error as a wait with these @flags would. Returns @code. */
int wait_fail(struct instance *instance, unsigned int flags, int code, int culprit,
	      const char *message);

/* A timeout that a program gave in milliseconds, where 0 means to look only once. */
static inline uint64_t wait_timeout_ms(uint32_t ms)
{
	return ms ? ms * NS_PER_MS : 1;
}

/* Whether nothing in this process can run until the caller does. */
bool wait_is_only_thread(void);

#endif
