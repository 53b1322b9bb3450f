/* SPDX-License-Identifier: GPL-2.0-only */
/* Reductions done one element at a time, and the data that the tests give them. */
#ifndef SELFTESTS_COLLECTIVE_MODEL_H
#define SELFTESTS_COLLECTIVE_MODEL_H

#include "lib/harness.h"

enum op {
	OP_sum,
	OP_prod,
	OP_min,
	OP_max,
	OP_and,
	OP_or,
	OP_xor,
};

#define TYPE_ID(NAME, TYPE) TYPE_##NAME,
enum type {
	ACLSHMEMX_RMA_TYPES(TYPE_ID) TYPES
};

size_t type_size(enum type type);

/* Whether some PE is out of reach of loads and stores. Collective. */
bool spans_hosts(void);

/*
 * Values that depend on @key and on their position. Sums and products of the floats round, and so
 * depend on their order, unless @exact.
 */
void model_fill(void *values, size_t n, enum type type, uint64_t key, bool exact);
/* Combines, in order, @count arrays of @n elements that start @apart elements from each other. */
void model_reduce(void *result, const void *values, size_t n, size_t apart, int count,
		  enum type type, enum op op);

/* A random strided team, the same on every PE. Those outside it get a rank of -1. */
struct test_team {
	aclshmem_team_t handle;
	int rank;
	int size;
};

struct test_team random_team(void);
/* Mostly small, often 0 or odd, and sometimes up to @most. */
size_t random_count(size_t most);
void check_bytes(const char *what, const void *got, const void *want, size_t bytes);

#endif
