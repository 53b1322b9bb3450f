/* SPDX-License-Identifier: MIT */
/* Memory, time, arguments and untrusted text, for the command-line tools. */
#ifndef TOOLS_COMMON_TOOL_H
#define TOOLS_COMMON_TOOL_H

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

#include "base/common.h"

/* These exit if memory runs out. */
void *allocate(size_t count, size_t size);
void *grow(void *items, size_t count, size_t size);

/* Adds an element to a struct with the members items and count, and returns its address. */
#define APPEND(list)                                                                        \
	({                                                                                  \
		(list)->items = grow((list)->items, (list)->count, sizeof(*(list)->items)); \
		&(list)->items[(list)->count++];                                            \
	})

/* CLOCK_MONOTONIC, in seconds. */
double now(void);
struct timespec to_timespec(double seconds);

/* For --help and --version. Exits with 0, or with @failure if it cannot write. */
_Noreturn void print_and_exit(const char *text, int failure);
/* Exits with EXIT_FAILURE if anything could not be written. */
void flush_output(void);

/* A decimal number from @min to @max, with any white space around it. */
bool parse_integer(const char *text, long min, long max, long *value);

/* A duration, not negative, with an optional unit: 1.5, 90s, 200ms, 5m, 2h or 1d. */
bool parse_seconds(const char *text, double *seconds);

/*
 * Copies @text, which ends at a NUL or after @length bytes. Bytes that are not printable
 * in the current locale become '?'. @out has room for @length + 1 bytes.
 */
void copy_printable(char *out, const char *text, size_t length);

#endif
