// SPDX-License-Identifier: MIT
#include "base/handle.h"

#include <pthread.h>
#include <search.h>
#include <stdint.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_handles(void)
{
	pthread_mutex_lock(&lock);
}

static void unlock_handles(void)
{
	pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void keep_whole_across_fork(void)
{
	pthread_atfork(lock_handles, unlock_handles, unlock_handles);
}

static int by_address(const void *a, const void *b)
{
	return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

bool handle_add(struct handles *handles, void *object)
{
	bool added;

	lock_handles();
	added = tsearch(object, &handles->tree, by_address);
	unlock_handles();
	return added;
}

bool handle_exists(struct handles *handles, const void *object)
{
	bool found;

	lock_handles();
	found = tfind(object, &handles->tree, by_address);
	unlock_handles();
	return found;
}

bool handle_remove(struct handles *handles, const void *object)
{
	bool found;

	lock_handles();
	found = tdelete(object, &handles->tree, by_address);
	unlock_handles();
	return found;
}
