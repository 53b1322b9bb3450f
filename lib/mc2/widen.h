/* SPDX-License-Identifier: MIT */
/* The 8-bit input of a ReduceScatter that widens. */
#ifndef MC2_WIDEN_H
#define MC2_WIDEN_H

#include "aclshmem/mc2.h"

/* @type is INT8, UINT8 or one of the three FP8 types. */
void widen(float *dest, const uint8_t *source, size_t count, int type);

#endif
