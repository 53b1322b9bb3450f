/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds any wait or test against one model. */
#ifndef SELFTESTS_LIB_WAIT_MODEL_H
#define SELFTESTS_LIB_WAIT_MODEL_H

#include "harness.h"

ACLSHMEMX_BEGIN_DECLS

enum {
	/* The result: 1 or 0, an index, or a count with indices. A wait with no result gives 1. */
	ALL = 0,
	ANY = 1,
	SOME = 2,
	BLOCKS = 4,
	VECTOR = 8,
	SINGLE = 16, /* one element and no status */
	UNEQUAL = 32, /* the comparison is fixed */
};

struct wait_arguments {
	void *ivars;
	size_t n, *indices;
	const int *status;
	int cmp;
	void *values;
};

struct wait_call {
	const char *name;
	size_t size;
	bool (*holds)(const void *ivar, int cmp, const void *value);
	int kind;
	size_t (*wrapper)(const struct wait_arguments *a);
};

/* Collective. Tries random sets, and then has each wait ended by another PE's put. */
void check_wait_calls(const struct wait_call *calls, size_t count);

ACLSHMEMX_END_DECLS

#endif
