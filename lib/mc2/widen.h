/* SPDX-License-Identifier: MIT */
/* The 8-bit input of a ReduceScatter that widens. */
#ifndef MC2_WIDEN_H
#define MC2_WIDEN_H

#include "aclshmem/mc2.h"

/* Fills in the value of each byte as @type: INT8, UINT8 or one of the three FP8 types. */
void widen_table(float values[256], int type);

#endif
