/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds any put or get against one model: rows of elements, then perhaps a signal. */
#ifndef SELFTESTS_LIB_COPY_MODEL_H
#define SELFTESTS_LIB_COPY_MODEL_H

#include "harness.h"

ACLSHMEMX_BEGIN_DECLS

enum {
	PUT = 0,
	GET = 1, /* complete when the wrapper returns */
	ONE = 2,
	STRIDED = 4,
	ROWS = 8,
	SIGNAL = 16,
	SIGNAL64 = 32,
	RELAY = 64,
};

struct copy_arguments {
	void *dst, *src;
	size_t n;
	non_contiguous_copy_param rows; /* its two ld fields are also the strides */
	void *sig;
	int32_t value;
	int op, pe, relay_pe;
};

struct copy_call {
	const char *name;
	size_t element_size;
	int kind;
	void (*wrapper)(const struct copy_arguments *a);
};

/* Collective. Tries each call with random shapes of up to @most_bytes, from heap and other memory. */
void check_copy_calls(const struct copy_call *calls, size_t count, size_t most_bytes);

ACLSHMEMX_END_DECLS

#endif
