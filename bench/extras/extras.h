/* SPDX-License-Identifier: MIT */
/* This folder has the works that only aclshmem can do. */
#ifndef BENCH_EXTRAS_H
#define BENCH_EXTRAS_H

#include <err.h>

#include "../work.h"

static inline void must(int result, const char *what)
{
	if (result)
		errx(1, "%s failed with %d", what, result);
}

#endif
