/* SPDX-License-Identifier: MIT */
/*
 * The part of a wait that stays awake: it spins, serves the network and yields. For wait.c alone.
 * Each call returns whether the wait has become ready.
 */
#ifndef CORE_AWAKE_H
#define CORE_AWAKE_H

#include "core/wait.h"

/* A spin too short to be worth reading the clock for. */
bool awake_spin(struct wait *wait);
bool awake_at_first(struct wait *wait, uint64_t now, uint64_t deadline);
/* After a wake, when another is likely to follow. */
bool awake_again(struct wait *wait);
/* The caller has slept, and now goes back to the program. */
void awake_note_waking(void);

#endif
