/* SPDX-License-Identifier: MIT */
/* How much memory this process could ever have. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdint.h>

struct memory_limits {
	uint64_t machine; /* RAM and swap */
	uint64_t cgroup; /* the tightest one above this process, or UINT64_MAX */
	uint64_t cgroup_id; /* equal in processes that share that limit */
};

struct memory_limits memory_limits(void);

#endif
