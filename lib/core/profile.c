// SPDX-License-Identifier: MIT
#include "core/profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/settings.h"

int profile_open(struct instance *instance)
{
	long pe = -1;
	int error = setting_integer(SETTING_CYCLE_PROF_PE, -1, ACLSHMEM_MAX_PES - 1, &pe);

	if (error || pe != instance->my_pe)
		return error;
	instance->profile = calloc(1, sizeof(*instance->profile));
	if (!instance->profile)
		return error_report(ACLSHMEM_MALLOC_FAILED, "init: out of memory");
	instance->profile->counters.pe_id = instance->my_pe;
	return 0;
}

void profile_start(struct profile *profile, int block, int frame)
{
	profile->started[block][frame] = clock_now();
}

void profile_end(struct profile *profile, int block, int frame)
{
	aclshmem_prof_block_t *counters = &profile->counters.block_prof[block];

	if (!profile->started[block][frame])
		return;
	counters->cycles[frame] += (int64_t)(clock_now() - profile->started[block][frame]);
	counters->ccount[frame]++;
	profile->started[block][frame] = 0;
}

aclshmem_prof_pe_t *profile_snapshot(struct profile *profile)
{
	profile->snapshot = profile->counters;
	return &profile->snapshot;
}

void profile_print(const aclshmem_prof_pe_t *snapshot)
{
	printf("profile of PE %d\n%5s %5s %16s %12s %12s\n", snapshot->pe_id, "block", "frame",
	       "cycles", "count", "mean us");
	for (int block = 0; block < ACLSHMEM_CYCLE_PROF_MAX_BLOCK; block++) {
		for (int frame = 0; frame < ACLSHMEM_CYCLE_PROF_FRAME_CNT; frame++) {
			int64_t cycles = snapshot->block_prof[block].cycles[frame];
			int64_t count = snapshot->block_prof[block].ccount[frame];

			if (count)
				printf("%5d %5d %16" PRId64 " %12" PRId64 " %12.3f\n", block, frame,
				       cycles, count, (double)cycles / (double)count / NS_PER_US);
		}
	}
	fflush(stdout);
}
