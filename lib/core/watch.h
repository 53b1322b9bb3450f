/* SPDX-License-Identifier: MIT */
/* Waits and tests on values in memory. Each checks its arguments, and raises what is wrong. */
#ifndef CORE_WATCH_H
#define CORE_WATCH_H

#include "base/scan.h"
#include "core/wait.h"

/* Returns 0 if the current instance is live and @scan is well formed. */
int watch_check(const char *call, const struct scan *scan);

/*
 * Waits on one element, and stores at @seen the value that ended the wait. With a @timeout, errors
 * are returned and not raised.
 */
int watch_one(const char *call, const struct scan *scan, uint64_t timeout, void *seen);

/* Each looks once, or with @block waits. On an error they give the result of "none is true". */
bool watch_all(const char *call, const struct scan *scan, bool block);
size_t watch_any(const char *call, const struct scan *scan, bool block);
size_t watch_some(const char *call, const struct scan *scan, size_t *indices, bool block);

#endif
