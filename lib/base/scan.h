/* SPDX-License-Identifier: MIT */
/*
 * One look over an array of flags that other PEs write. Loads are relaxed: the caller adds the
 * acquire. No element is torn and nothing outside the arrays is read.
 */
#ifndef BASE_SCAN_H
#define BASE_SCAN_H

#include <stdbool.h>
#include <stddef.h>

#include "base/scalar.h"

/* The values of ACLSHMEM_CMP_*. */
enum scan_cmp {
	SCAN_EQ,
	SCAN_NE,
	SCAN_GT,
	SCAN_GE,
	SCAN_LT,
	SCAN_LE
};

struct scan {
	const void *ivars; /* aligned to the element size */
	size_t count;
	const int *status; /* element i takes part if this is NULL or status[i] is 0 */
	const void *values; /* one value, or one per element if vector */
	bool vector;
	enum scalar_type type; /* an integer type or SCALAR_FLOAT, whose NaN compares as in C */
	int cmp; /* a valid enum scan_cmp */
};

/* "==" and so on, for a valid @cmp. */
const char *scan_cmp_symbol(int cmp);

/* The first index in [from, to) that takes part and whose comparison gives wanted, else to. */
size_t scan_find(const struct scan *scan, size_t from, size_t to, bool wanted);

/* Stores, ascending, every index that takes part and compares true. Returns how many. */
size_t scan_collect(const struct scan *scan, size_t *indices);

#endif
