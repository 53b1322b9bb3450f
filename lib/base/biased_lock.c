// SPDX-License-Identifier: MIT
#include "base/biased_lock.h"

#include "base/membarrier.h"

THREAD_LOCAL char biased_lock_thread;

void biased_lock_init(struct biased_lock *lock)
{
	*lock = (struct biased_lock){ .favourite =
					      membarrier_works() ? &biased_lock_thread : NULL };
}

bool biased_lock_try(struct biased_lock *lock)
{
	if (biased_lock_try_favoured(lock))
		return true;
	if (unlikely(!lock->shared)) {
		lock->favourite = NULL;
		membarrier_all();
		lock->shared = true;
	}
	return !lock->favourite_holds && !atomic_exchange(&lock->taken, true);
}
