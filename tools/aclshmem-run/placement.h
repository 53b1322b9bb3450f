/* SPDX-License-Identifier: MIT */
#ifndef ACLSHMEM_RUN_PLACEMENT_H
#define ACLSHMEM_RUN_PLACEMENT_H

#include <sched.h>

/*
 * Shares the @allowed CPUs among the PEs. Returns one set per PE, to be freed, or NULL if the
 * scheduler should place them.
 */
cpu_set_t *place_pes(const cpu_set_t *allowed, int n_pes);

#endif
