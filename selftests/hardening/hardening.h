/* SPDX-License-Identifier: GPL-2.0-only */
/* Shared by the hardening tests. Most of their checking is done by the debug rig's kernel. */
#ifndef SELFTESTS_HARDENING_H
#define SELFTESTS_HARDENING_H

#include <signal.h>
#include <sys/wait.h>

#include <kselftest.h>

#include "dma/mock.h"

/* For code that runs in a child or a thread, where the harness's assertions do not work. */
#define REQUIRE(condition)                                                           \
	do {                                                                         \
		if (!(condition)) {                                                  \
			dprintf(2, "# %s:%d: %s\n", __FILE__, __LINE__, #condition); \
			_exit(KSFT_FAIL);                                            \
		}                                                                    \
	} while (0)

static inline uint64_t number_from_environment(const char *name, uint64_t otherwise)
{
	const char *text = getenv(name);

	return text ? strtoull(text, NULL, 0) : otherwise;
}

static inline uint64_t random_below(uint64_t *seed, uint64_t bound)
{
	return random_next(seed) % bound;
}

/* The child's wait status, or -1 if it does not end. */
static inline int reap(pid_t child)
{
	int status;

	return eventually(waitpid(child, &status, WNOHANG) == child) ? status : -1;
}

#endif
