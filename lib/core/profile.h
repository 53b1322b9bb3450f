/* SPDX-License-Identifier: MIT */
/* Profile counters. instance->profile is NULL except on the PE that collects them. */
#ifndef CORE_PROFILE_H
#define CORE_PROFILE_H

#include "aclshmem/profile.h"
#include "core/instance.h"

/* Each block writes only its own counters. */
struct profile {
	aclshmem_prof_pe_t counters, snapshot;
	uint64_t started[ACLSHMEM_MAX_AIV_PER_NPU][ACLSHMEM_CYCLE_PROF_FRAME_CNT];
};

/* Returns 0 or a logged error. */
int profile_open(struct instance *instance);
void profile_start(struct profile *profile, int block, int frame);
void profile_end(struct profile *profile, int block, int frame);
aclshmem_prof_pe_t *profile_snapshot(struct profile *profile);
void profile_print(const aclshmem_prof_pe_t *snapshot);

#endif
