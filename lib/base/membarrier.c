// SPDX-License-Identifier: MIT
#include "base/membarrier.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool registered;

/* Registering takes microseconds before the process has threads, and milliseconds after. */
__attribute__((constructor)) static void register_early(void)
{
	registered = !syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED, 0, 0);
}

bool membarrier_works(void)
{
	return registered;
}

void membarrier_all(void)
{
	syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL_EXPEDITED, 0, 0);
}
