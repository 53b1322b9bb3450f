/* SPDX-License-Identifier: MIT */
/*
 * Finds that a PE has exited without finalize and all that remain wait for each other. Nobody knows
 * which PE a wait on a value needs, so no single PE can tell that its own is hopeless.
 */
#ifndef CORE_STANDSTILL_H
#define CORE_STANDSTILL_H

#include "core/instance.h"

/*
 * For the only thread that can run in its PE, in a wait with no timeout. *@epoch starts as 0.
 * Returns a digest of the waits that the remaining PEs are in, or 0 if any is in none.
 */
uint64_t standstill_view(struct instance *instance, uint32_t *epoch);
/* Follows a look, made after the view, that found the condition false. */
bool standstill_confirm(struct instance *instance, uint64_t view);
/* Follows the wait, if it has an epoch. */
void standstill_leave(struct instance *instance);

#endif
