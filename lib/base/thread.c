// SPDX-License-Identifier: MIT
#include "base/thread.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>

/* Counted after a start and before a join, so never more than really exist. */
static atomic_uint own_threads;

int thread_start(pthread_t *thread, const char *name, void *(*run)(void *arg), void *arg)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS };
	sigset_t blocked, saved;
	int error;

	/* A fault in a launched kernel must still reach the program's crash handler. */
	sigfillset(&blocked);
	for (size_t i = 0; i < sizeof(faults) / sizeof(faults[0]); i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, &saved);
	error = pthread_create(thread, NULL, run, arg);
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	if (error)
		return error;
	own_threads++;
	pthread_setname_np(*thread, name);
	return 0;
}

void thread_join(pthread_t thread)
{
	own_threads--;
	pthread_join(thread, NULL);
}

void thread_adopt(int count)
{
	own_threads += count;
}

bool thread_program_has_one(void)
{
	struct stat tasks;

	/* The folder has a link for each thread, besides its own two. */
	return !stat("/proc/self/task", &tasks) && tasks.st_nlink == own_threads + 3;
}

void thread_forget_all(void)
{
	own_threads = 0;
}
