/* SPDX-License-Identifier: MIT */
/* Teams: ordered sets of PEs. */
#ifndef ACLSHMEM_TEAM_H
#define ACLSHMEM_TEAM_H

#include "types.h"

#define TEAM_CONFIG_PADDING 48

typedef uint64_t aclshmemx_team_uniqueid_t;

typedef struct aclshmem_team_config_t {
	int32_t version;
	int32_t num_contexts;
	aclshmemx_team_uniqueid_t uniqueid;
	char padding[TEAM_CONFIG_PADDING];
} aclshmem_team_config_t;

typedef struct aclshmemx_team_t {
	int mype;
	int start; /* in world ranks, as is the stride */
	int stride;
	int size;
	int team_idx;
	aclshmem_team_config_t config;
	/* Team rank to world rank, then world rank to team rank; -1 where there is none. */
	int32_t pe_mapping[2 * ACLSHMEM_MAX_PES];
} aclshmemx_team_t;

ACLSHMEMX_BEGIN_DECLS

/**
 * aclshmem_my_pe, aclshmem_n_pes, aclshmem_team_my_pe, aclshmem_team_n_pes,
 * aclshmem_team_translate_pe, aclshmem_team_pe_mapping - ranks and sizes
 *
 * aclshmem_team_translate_pe() gives the rank in @to of rank @pe of @from, and
 * aclshmem_team_pe_mapping() its world rank. All give -1 before init, for a bad team or rank, and
 * for a PE that is not a member. Instance 0 keeps its world rank and size after finalize.
 */
ACLSHMEM_HOST_API int aclshmem_my_pe(void);
ACLSHMEM_HOST_API int aclshmem_n_pes(void);
ACLSHMEM_HOST_API int aclshmem_team_my_pe(aclshmem_team_t team);
ACLSHMEM_HOST_API int aclshmem_team_n_pes(aclshmem_team_t team);
ACLSHMEM_HOST_API int aclshmem_team_translate_pe(aclshmem_team_t from, int pe, aclshmem_team_t to);
ACLSHMEM_HOST_API int aclshmem_team_pe_mapping(aclshmem_team_t team, int pe);

/**
 * aclshmem_team_split_strided, aclshmem_team_split_2d, aclshmem_team_destroy - make and end teams
 *
 * In a strided split, new rank i is rank @start + i * @stride of @parent. Only the new members wait
 * for each other, and all succeed or all fail. Other PEs need not call; they get 0 and
 * ACLSHMEM_TEAM_INVALID at once. A 2-D split is collective over @parent: rank r gets rank
 * r % @x_range in its row *@x and r / @x_range in its column *@y.
 *
 * A range that leaves @parent gives ACLSHMEM_INVALID_PARAM. A PE can be in 2047 teams besides the
 * world; one more gives ACLSHMEM_INNER_ERROR. Handles may differ between PEs. Destroy does not wait
 * for the other members to call it, and ignores the world and bad handles.
 */
ACLSHMEM_HOST_API int aclshmem_team_split_strided(aclshmem_team_t parent, int start, int stride,
						  int size, aclshmem_team_t *team);
ACLSHMEM_HOST_API int aclshmem_team_split_2d(aclshmem_team_t parent, int x_range,
					     aclshmem_team_t *x, aclshmem_team_t *y);
ACLSHMEM_HOST_API void aclshmem_team_destroy(aclshmem_team_t team);

/**
 * aclshmem_team_get_config, aclshmemx_team_ptr - describe a team
 *
 * A team's configuration is all zero. aclshmemx_team_ptr() gives the description that the RoCE
 * barriers take, valid until the team is destroyed, or NULL for a bad handle.
 */
ACLSHMEM_HOST_API int aclshmem_team_get_config(aclshmem_team_t team,
					       aclshmem_team_config_t *config);
ACLSHMEM_HOST_API aclshmemx_team_t *aclshmemx_team_ptr(aclshmem_team_t team);

ACLSHMEMX_END_DECLS

#endif
