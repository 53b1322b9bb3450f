/* SPDX-License-Identifier: MIT */
/* The barrier that programs call: the default stream, the blocks, a quiet, then one round. */
#ifndef CORE_BARRIER_H
#define CORE_BARRIER_H

#include "core/team.h"

/* With a @timeout, errors are returned and not raised. */
int barrier(struct team *team, const char *call, uint64_t timeout);

#endif
