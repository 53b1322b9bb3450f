// SPDX-License-Identifier: MIT
#include "aclshmem/profile.h"

#include "core/launch.h"
#include "core/profile.h"

static struct profile *current_profile(void)
{
	struct instance *instance = instance_current();

	return instance_is_live(instance) ? instance->profile : NULL;
}

static struct profile *profile_for(const char *call, int frame)
{
	if ((unsigned int)frame < ACLSHMEM_CYCLE_PROF_FRAME_CNT)
		return current_profile();
	error_raise(ACLSHMEM_INVALID_PARAM, "%s: frame %d is not in 0..%d", call, frame,
		    ACLSHMEM_CYCLE_PROF_FRAME_CNT - 1);
	return NULL;
}

void aclshmemx_prof_start(int frame)
{
	struct profile *profile = profile_for(__func__, frame);

	if (profile)
		profile_start(profile, launch_block_index(), frame);
}

void aclshmemx_prof_end(int frame)
{
	struct profile *profile = profile_for(__func__, frame);

	if (profile)
		profile_end(profile, launch_block_index(), frame);
}

void aclshmemx_get_prof(aclshmem_prof_pe_t **out, bool verbose)
{
	struct profile *profile = current_profile();
	aclshmem_prof_pe_t *snapshot;

	if (!profile)
		return;
	snapshot = profile_snapshot(profile);
	if (out)
		*out = snapshot;
	if (verbose)
		profile_print(snapshot);
}

void aclshmemx_show_prof(void)
{
	aclshmemx_get_prof(NULL, true);
}
