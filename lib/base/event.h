/* SPDX-License-Identifier: MIT */
/*
 * A futex word on which threads, of any process that maps it, sleep until something changes. It is
 * odd while someone may be asleep, so a wake with no sleeper costs one load.
 *
 *   sleeper: ticket = event_arm(); look at the condition; event_sleep(ticket)
 *   waker:   change the condition; event_wake()
 *
 * The fence in event_arm() pairs with the one in event_wake(): either the sleeper sees the change
 * or the waker sees the odd word.
 */
#ifndef BASE_EVENT_H
#define BASE_EVENT_H

#include <stdatomic.h>

#include "aclshmem/abi.h"
#include "base/common.h"

struct event {
	_Atomic uint32_t word;
};

static inline uint32_t event_arm(struct event *event)
{
	uint32_t ticket = atomic_fetch_or(&event->word, 1) | 1;

	aclshmemx_abi_fence();
	return ticket;
}

/* Returns whether the caller, and not another waker, must now wake the sleepers. */
static inline bool event_disarm(struct event *event)
{
	uint32_t word = atomic_load_explicit(&event->word, memory_order_relaxed);

	return (word & 1) && atomic_compare_exchange_strong(&event->word, &word, word + 1);
}

/* Returns at a wake, at @deadline or spuriously. */
void event_sleep(struct event *event, uint32_t ticket, uint64_t deadline);
void event_wake_sleepers(struct event *event);

/* For sleepers that call membarrier_all() between arming and looking. */
static inline void event_wake_unfenced(struct event *event)
{
	atomic_signal_fence(memory_order_seq_cst);
	if (unlikely(event_disarm(event)))
		event_wake_sleepers(event);
}

static inline void event_wake(struct event *event)
{
	aclshmemx_abi_fence();
	event_wake_unfenced(event);
}

#endif
