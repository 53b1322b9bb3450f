/* SPDX-License-Identifier: MIT */
/*
 * The benchmark's one source calls sym_*(). Each header below maps those names straight onto one
 * implementation, so that the timed loops hold what a user of that implementation would write.
 */
#ifndef BENCH_API_H
#define BENCH_API_H

#include <stddef.h>
#include <stdint.h>

#if defined(BENCH_OPENSHMEM)
#include "api/openshmem.h"
#elif defined(BENCH_BARE)
#include "api/bare.h"
#else
#include "api/aclshmem.h"
#endif

#endif
