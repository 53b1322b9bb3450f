/* SPDX-License-Identifier: MIT */
/* Making teams. Arguments are checked already. Both return 0 or an error that they have reported. */
#ifndef CORE_SPLIT_H
#define CORE_SPLIT_H

#include "core/team.h"

/* Leaves *@handle alone on a PE that is no member, and on failure. */
int split_strided(struct team *parent, int start, int stride, int size, aclshmem_team_t *handle);
int split_2d(struct team *parent, int x_range, aclshmem_team_t *x, aclshmem_team_t *y);

#endif
