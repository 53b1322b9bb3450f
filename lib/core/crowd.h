/* SPDX-License-Identifier: MIT */
/*
 * On a host with more PEs than CPUs, tells a waiter whether keeping its CPU holds anyone up. All of
 * this is a hint: a wrong answer costs a few microseconds.
 */
#ifndef CORE_CROWD_H
#define CORE_CROWD_H

#include "core/instance.h"

/* Publishes the CPU that the caller runs on, and returns it. */
int crowd_note_cpu(struct instance *instance);

/* Publishes that the caller is waiting until the @size bytes at @word differ from @bits. */
void crowd_wait_for(struct instance *instance, const void *word, size_t size, uint64_t bits);
void crowd_stop_waiting(struct instance *instance);

/*
 * Whether the other PEs on the caller's CPU all wait for words that have not changed, and began
 * after it did. In a ring or pipeline, it is then the next to have work.
 */
bool crowd_is_next(struct instance *instance);

#endif
