/* SPDX-License-Identifier: MIT */
/*
 * A lock that its favourite, the thread that made it, takes with plain loads and stores. The first
 * other thread to try it ends that favour for good, and from then on all use an exchange.
 *
 *   favourite: set favourite_holds; look at favourite
 *   other:     clear favourite; membarrier_all(); look at favourite_holds
 *
 * One of the two sees the other's store. A thread that fails to take the lock sleeps on @released.
 */
#ifndef BASE_BIASED_LOCK_H
#define BASE_BIASED_LOCK_H

#include "base/common.h"
#include "base/event.h"

struct biased_lock {
	const void *_Atomic favourite;
	atomic_bool favourite_holds;
	atomic_bool shared; /* the favour has ended, and the favourite can see that */
	atomic_bool taken; /* by exchange */
	struct event released;
};

/* Its address names the thread. */
extern THREAD_LOCAL char biased_lock_thread __attribute__((visibility("hidden")));

void biased_lock_init(struct biased_lock *lock);
bool biased_lock_try(struct biased_lock *lock);

static inline void biased_lock_release_favoured(struct biased_lock *lock)
{
	atomic_store_explicit(&lock->favourite_holds, false, memory_order_release);
	atomic_signal_fence(memory_order_seq_cst);
	if (unlikely(!atomic_load_explicit(&lock->favourite, memory_order_relaxed)))
		event_wake(&lock->released);
}

/* Fails for all but the favourite. */
static inline bool biased_lock_try_favoured(struct biased_lock *lock)
{
	if (atomic_load_explicit(&lock->favourite, memory_order_relaxed) != &biased_lock_thread ||
	    atomic_load_explicit(&lock->favourite_holds, memory_order_relaxed))
		return false;
	atomic_store_explicit(&lock->favourite_holds, true, memory_order_relaxed);
	atomic_signal_fence(memory_order_seq_cst);
	if (likely(atomic_load_explicit(&lock->favourite, memory_order_acquire)))
		return true;
	biased_lock_release_favoured(lock);
	return false;
}

static inline void biased_lock_release(struct biased_lock *lock)
{
	if (likely(!atomic_load_explicit(&lock->taken, memory_order_relaxed))) {
		biased_lock_release_favoured(lock);
		return;
	}
	atomic_store_explicit(&lock->taken, false, memory_order_release);
	event_wake(&lock->released);
}

#endif
