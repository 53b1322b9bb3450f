// SPDX-License-Identifier: MIT
#include "measure.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "api.h"

static int64_t *shared_word;

bool measure_init(void)
{
	shared_word = sym_align(128, 128);
	return shared_word;
}

int64_t measure_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

int64_t value_of_pe(int pe, int64_t value)
{
	*shared_word = value;
	sym_barrier();
	value = sym_g(shared_word, pe);
	sym_barrier();
	return value;
}

bool true_on_all_pes(bool mine)
{
	bool all = true;

	for (int pe = 0; pe < sym_n_pes(); pe++)
		all &= value_of_pe(pe, mine);
	return all;
}

static int64_t time_sample(measured_fn *run, void *arg, size_t count)
{
	int64_t start;

	sym_barrier();
	start = measure_now();
	run(arg, count);
	return value_of_pe(0, measure_now() - start);
}

static size_t count_that_fills(int64_t sample_ns, measured_fn *run, void *arg)
{
	for (size_t count = 1;; count *= 4) {
		int64_t ns = time_sample(run, arg, count);

		if (ns < sample_ns / 4)
			continue;
		/* Twice, so that one preemption does not leave every sample too short. */
		ns = time_sample(run, arg, count);
		if (ns >= sample_ns / 4)
			return count * sample_ns / ns + 1;
	}
}

static int by_value(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

struct timing measure(const struct plan *plan, measured_fn *run, void *arg)
{
	double ns[MEASURE_MAX_SAMPLES];
	size_t count;

	/* Page faults and first connections are not part of the figure. */
	time_sample(run, arg, 1);
	count = plan->count ? plan->count : count_that_fills(plan->sample_ns, run, arg);
	for (int i = 0; i < plan->samples; i++)
		ns[i] = (double)time_sample(run, arg, count) / (double)count;
	qsort(ns, plan->samples, sizeof(ns[0]), by_value);
	return (struct timing){ .median = ns[plan->samples / 2], .best = ns[0] };
}

/* A prime, so that no likely misplacement maps the pattern onto itself. */
#define PERIOD 65521

/* The pattern from position at on. Shortens *bytes to what follows without a break. */
static const char *pattern_at(size_t at, unsigned int seed, size_t *bytes)
{
	static char period[PERIOD];
	const size_t phase = (at + seed * 4099UL) % PERIOD;

	if (!period[0])
		for (uint32_t i = 0, random = 1; i < PERIOD; i++) {
			random = random * 1664525 + 1013904223;
			period[i] = (char)(random >> 24 | 1);
		}
	if (*bytes > PERIOD - phase)
		*bytes = PERIOD - phase;
	return period + phase;
}

void pattern_fill(void *buffer, size_t bytes, unsigned int seed)
{
	for (size_t done = 0, part; (part = bytes - done); done += part) {
		const char *pattern = pattern_at(done, seed, &part);

		memcpy((char *)buffer + done, pattern, part);
	}
}

bool pattern_matches(const void *buffer, size_t start, size_t bytes, unsigned int seed)
{
	for (size_t done = 0, part; (part = bytes - done); done += part) {
		const char *pattern = pattern_at(start + done, seed, &part);

		if (memcmp((const char *)buffer + done, pattern, part) != 0)
			return false;
	}
	return true;
}
