/* SPDX-License-Identifier: MIT */
/* The machine types that the API's many type names come down to. */
#ifndef BASE_SCALAR_H
#define BASE_SCALAR_H

#include <stddef.h>

enum scalar_type {
	SCALAR_INT8,
	SCALAR_INT16,
	SCALAR_INT32,
	SCALAR_INT64,
	SCALAR_UINT8,
	SCALAR_UINT16,
	SCALAR_UINT32,
	SCALAR_UINT64,
	SCALAR_HALF,
	SCALAR_BFLOAT16,
	SCALAR_FLOAT,
	SCALAR_DOUBLE,
};

#define SCALAR_TYPES (SCALAR_DOUBLE + 1)
/* Room for any value that scalar_format() writes. */
#define SCALAR_TEXT_SIZE 32

static inline size_t scalar_size(enum scalar_type type)
{
	static const unsigned char sizes[SCALAR_TYPES] = {
		[SCALAR_INT8] = 1,  [SCALAR_INT16] = 2,	   [SCALAR_INT32] = 4,	[SCALAR_INT64] = 8,
		[SCALAR_UINT8] = 1, [SCALAR_UINT16] = 2,   [SCALAR_UINT32] = 4, [SCALAR_UINT64] = 8,
		[SCALAR_HALF] = 2,  [SCALAR_BFLOAT16] = 2, [SCALAR_FLOAT] = 4,	[SCALAR_DOUBLE] = 8,
	};

	return sizes[type];
}

/* Writes *value in decimal, for a message. Another process may be writing to it. */
void scalar_format(char *text, size_t size, enum scalar_type type, const void *value);

#endif
