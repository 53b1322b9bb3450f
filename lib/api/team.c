// SPDX-License-Identifier: MIT
#include "aclshmem/team.h"

#include <stdlib.h>
#include <string.h>

#include "core/split.h"

static struct team *find(aclshmem_team_t handle)
{
	return team_find(instance_current(), handle);
}

int aclshmem_my_pe(void)
{
	return instance_current()->my_pe;
}

int aclshmem_n_pes(void)
{
	return instance_current()->n_pes;
}

int aclshmem_team_my_pe(aclshmem_team_t handle)
{
	struct team *team = find(handle);

	return team ? team->rank : -1;
}

int aclshmem_team_n_pes(aclshmem_team_t handle)
{
	struct team *team = find(handle);

	return team ? team->size : -1;
}

int aclshmem_team_pe_mapping(aclshmem_team_t handle, int pe)
{
	struct team *team = find(handle);

	return team && pe >= 0 && pe < team->size ? team_world_rank(team, pe) : -1;
}

int aclshmem_team_translate_pe(aclshmem_team_t from, int pe, aclshmem_team_t to)
{
	struct team *target = find(to);

	return target ? team_rank_of(target, aclshmem_team_pe_mapping(from, pe)) : -1;
}

int aclshmem_team_split_strided(aclshmem_team_t handle, int start, int stride, int size,
				aclshmem_team_t *team)
{
	struct team *parent;

	if (!team)
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: the output is NULL", __func__);
	*team = ACLSHMEM_TEAM_INVALID;
	parent = team_require(__func__, handle, false);
	if (!parent)
		return ACLSHMEM_INVALID_PARAM;
	if (start < 0 || size < 1 || stride < 1 || stride >= ACLSHMEM_MAX_PES ||
	    start + (int64_t)(size - 1) * stride >= parent->size)
		return error_report(
			ACLSHMEM_INVALID_PARAM,
			"%s: start %d, stride %d and size %d do not fit a parent of %d PEs",
			__func__, start, stride, size, parent->size);
	return split_strided(parent, start, stride, size, team);
}

int aclshmem_team_split_2d(aclshmem_team_t handle, int x_range, aclshmem_team_t *x,
			   aclshmem_team_t *y)
{
	struct team *parent;

	if (x)
		*x = ACLSHMEM_TEAM_INVALID;
	if (y)
		*y = ACLSHMEM_TEAM_INVALID;
	if (!x || !y)
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: an output is NULL", __func__);
	if (x_range < 1)
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: x_range %d is less than 1",
				    __func__, x_range);
	parent = team_require(__func__, handle, false);
	return parent ? split_2d(parent, MIN(x_range, parent->size), x, y) : ACLSHMEM_INVALID_PARAM;
}

void aclshmem_team_destroy(aclshmem_team_t handle)
{
	struct team *team = find(handle);

	if (team && handle != ACLSHMEM_TEAM_WORLD)
		team_destroy(team);
}

int aclshmem_team_get_config(aclshmem_team_t handle, aclshmem_team_config_t *config)
{
	if (!config)
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: config is NULL", __func__);
	if (!team_require(__func__, handle, false))
		return ACLSHMEM_INVALID_PARAM;
	memset(config, 0, sizeof(*config));
	return 0;
}

static aclshmemx_team_t *describe(const struct team *team)
{
	aclshmemx_team_t *description = calloc(1, sizeof(*description));

	if (!description)
		return NULL;
	description->mype = team->rank;
	description->start = team->start;
	description->stride = team->stride;
	description->size = team->size;
	description->team_idx = team->handle;
	memset(description->pe_mapping, -1, sizeof(description->pe_mapping));
	for (int rank = 0; rank < team->size; rank++) {
		description->pe_mapping[rank] = team_world_rank(team, rank);
		description->pe_mapping[ACLSHMEM_MAX_PES + team_world_rank(team, rank)] = rank;
	}
	return description;
}

/* At 128 KiB each, descriptions are made only for those who ask. */
aclshmemx_team_t *aclshmemx_team_ptr(aclshmem_team_t handle)
{
	struct team *team = find(handle);
	aclshmemx_team_t *description;

	if (!team)
		return NULL;
	pthread_mutex_lock(&team->instance->teams->lock);
	if (!team->description)
		team->description = describe(team);
	description = team->description;
	pthread_mutex_unlock(&team->instance->teams->lock);
	return description;
}
