// SPDX-License-Identifier: MIT
/* The C++ templates and overloads. */
#include "extras.h"
#include "templates.h"

#define COPIES(name, loop, checker)                                            \
	static void run_##name(struct trial *trial, int64_t count)             \
	{                                                                      \
		loop(trial->dst, trial->src, trial->size, trial->next, count); \
		sym_quiet();                                                   \
	}                                                                      \
	WORK(name, .one_sided = true, .run = run_##name, .check = (checker))

COPIES(cxx_put, cxx_mte_puts, received_on_pe1)
COPIES(cxx_get, cxx_mte_gets, fetched_by_pe0)
COPIES(cxx_sdma_put, cxx_sdma_puts, received_on_pe1)
COPIES(cxx_rows, cxx_row_puts, received_on_pe1)

static void run_fetch_add(struct trial *trial, int64_t count)
{
	cxx_fetch_adds((int64_t *)trial->dst, trial->next, count);
}

WORK(cxx_fetch_add, .one_sided = true, .least_size = 8, .run = run_fetch_add,
     .check = counted_on_pe1)
