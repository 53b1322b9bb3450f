/* SPDX-License-Identifier: MIT */
#ifndef TOOLS_PERFTEST_H
#define TOOLS_PERFTEST_H

#include "../../bench/measure.h"

#define EXIT_USAGE 2
#define EXIT_WRONG_DATA 3

enum engine {
	ENGINE_MTE,
	ENGINE_SDMA,
	ENGINE_ROCE,
	ENGINES
};
enum test_id {
	TEST_LATENCY,
	TEST_POST,
	TEST_BANDWIDTH,
	TEST_MIXED,
	TEST_CROSSOVER,
	TESTS
};

struct test {
	const char *name;
	const char *title;
	const char *unit;
	unsigned int engines; /* the bits of those that it always uses; 0 for those chosen */
	/* Collective. Sets the figure of each of engines. Returns whether all data arrived intact. */
	bool (*run)(size_t bytes, unsigned int engines, double figures[ENGINES]);
};

extern const char *const engine_names[ENGINES];
extern const struct test tests[TESTS];

/* Collective. Returns false if the heap is too small. Tests run between PE 0 and the last PE. */
bool tests_init(size_t most_bytes);

struct options {
	unsigned int tests, engines; /* bit sets */
	size_t least_bytes, most_bytes;
	bool csv;
};

/* Exits after --help, --version or a mistake. */
struct options parse_options(int argc, char **argv);

#endif
