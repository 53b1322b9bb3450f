// SPDX-License-Identifier: MIT
#include "distance.h"

#include <sched.h>

#include "api.h"
#include "measure.h"

#define SPINS_PER_YIELD 4096

struct rally {
	int64_t *mine, *theirs;
	int64_t turn;
};

static void await_turn(const struct rally *rally)
{
	for (unsigned int spins = 1; __atomic_load_n(rally->mine, __ATOMIC_RELAXED) != rally->turn;
	     spins++)
		if (spins % SPINS_PER_YIELD == 0)
			sched_yield();
}

static void run_rally(void *arg, size_t count)
{
	struct rally *rally = arg;
	const bool serves = !sym_my_pe();

	while (count--) {
		rally->turn++;
		if (!serves)
			await_turn(rally);
		__atomic_store_n(rally->theirs, rally->turn, __ATOMIC_RELAXED);
		if (serves)
			await_turn(rally);
	}
}

double measure_distance(int64_t *line)
{
	const struct plan plan = { .samples = 15, .count = 50 };
	struct rally rally = { line, sym_n_pes() == 2 ? sym_ptr(line, !sym_my_pe()) : NULL, 0 };

	*line = 0;
	return true_on_all_pes(rally.theirs) ? measure(&plan, run_rally, &rally).best : 0;
}
