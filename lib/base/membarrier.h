/* SPDX-License-Identifier: MIT */
/* Lets a rare path pay for the fence that a hot path leaves out. */
#ifndef BASE_MEMBARRIER_H
#define BASE_MEMBARRIER_H

#include <stdbool.h>

/*
 * Every running thread of every process that uses the library passes a full fence during the call,
 * at some place where its code has at least a compiler barrier. It takes a few microseconds.
 */
void membarrier_all(void);

/* False if the kernel or a sandbox refuses the call, which then does nothing. */
bool membarrier_works(void);

#endif
