/* SPDX-License-Identifier: MIT */
/* A zeroed symmetric block that the members of a team set up together, for tile signals or MC2. */
#ifndef COLLECTIVE_BLOCK_H
#define COLLECTIVE_BLOCK_H

#include "core/round.h"

struct team_block {
	struct instance *instance;
	struct team *team;
	aclshmem_team_t handle;
	uint64_t job_id, team_id; /* a later team may get the same handle and address */
	int rank, size;
	char *base;
	bool allocated;
};

/*
 * Collective. @memory may be NULL if the team has every PE. @round gives the team, call and kind,
 * and as its argument a checksum of whatever else the members must agree on.
 */
int team_block_open(struct team_block *block, struct round *round, void *memory, size_t bytes);
/* The check of @memory that opening makes first. */
int team_block_check_memory(const struct team *team, const void *memory, size_t bytes,
			    const char *call);
/* Collective. Afterwards no peer touches the block. @round gives the call, kind and timeout. */
int team_block_close(struct team_block *block, struct round *round);
/* Logs an error if the block's team or instance has ended. */
int team_block_check(const struct team_block *block, const char *call);

#endif
