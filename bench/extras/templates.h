/* SPDX-License-Identifier: MIT */
/* Loops of calls that templates.cpp makes from C++, for the works in cxx.c. */
#ifndef BENCH_EXTRAS_TEMPLATES_H
#define BENCH_EXTRAS_TEMPLATES_H

#include <shmem.h>

ACLSHMEMX_BEGIN_DECLS

typedef void cxx_copies(char *dst, const char *src, size_t bytes, int pe, int64_t count);

cxx_copies cxx_mte_puts, cxx_mte_gets, cxx_sdma_puts, cxx_row_puts;
void cxx_fetch_adds(int64_t *counter, int pe, int64_t count);

ACLSHMEMX_END_DECLS

#endif
