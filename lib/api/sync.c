// SPDX-License-Identifier: MIT
/* Every spelling of the barrier. */
#include "aclshmem/sync.h"

#include "aclshmem/engine.h"
#include "core/barrier.h"

static int barrier_of(const char *call, aclshmem_team_t handle, uint64_t timeout)
{
	struct team *team;

	if (unlikely(handle == ACLSHMEM_TEAM_INVALID))
		return 0;
	team = team_require(call, handle, !timeout);
	if (unlikely(!team))
		return instance_is_live(instance_current()) ? ACLSHMEM_INVALID_PARAM :
							      ACLSHMEM_NOT_INITED;
	return barrier(team, call, timeout);
}

static int barrier_of_description(const char *call, const aclshmemx_team_t *team)
{
	if (!team)
		return error_raise(ACLSHMEM_INVALID_PARAM, "%s: team is NULL", call);
	return barrier_of(call, team->team_idx, 0);
}

void aclshmem_barrier(aclshmem_team_t team)
{
	barrier_of(__func__, team, 0);
}

void aclshmem_barrier_all(void)
{
	barrier_of(__func__, ACLSHMEM_TEAM_WORLD, 0);
}

void aclshmem_sync(aclshmem_team_t team)
{
	barrier_of(__func__, team, 0);
}

void aclshmem_sync_all(void)
{
	barrier_of(__func__, ACLSHMEM_TEAM_WORLD, 0);
}

void aclshmemx_barrier_vec(aclshmem_team_t team)
{
	barrier_of(__func__, team, 0);
}

void aclshmemx_barrier_all_vec(void)
{
	barrier_of(__func__, ACLSHMEM_TEAM_WORLD, 0);
}

int aclshmemx_barrier_timed(aclshmem_team_t team, uint32_t timeout_ms)
{
	return barrier_of(__func__, team, wait_timeout_ms(timeout_ms));
}

int aclshmemx_roce_barrier(aclshmemx_team_t *team)
{
	return barrier_of_description(__func__, team);
}

int aclshmemx_roce_team_sync(aclshmemx_team_t *team)
{
	return barrier_of_description(__func__, team);
}

int aclshmemx_roce_barrier_all(void)
{
	return barrier_of(__func__, ACLSHMEM_TEAM_WORLD, 0);
}

int aclshmemx_roce_sync_all(void)
{
	return barrier_of(__func__, ACLSHMEM_TEAM_WORLD, 0);
}
