/* SPDX-License-Identifier: MIT */
/* Timing and checking, for the benchmark and aclshmem-perftest. Every PE makes the same calls. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MEASURE_MAX_SAMPLES 255

struct plan {
	int samples;
	size_t count; /* operations in a sample; 0 for as many as fill sample_ns */
	int64_t sample_ns;
};

/* Nanoseconds per operation on PE 0. All PEs get the same figures. */
struct timing {
	double median;
	double best;
};

/* Does count operations, and returns once they are complete. */
typedef void measured_fn(void *arg, size_t count);

/* Takes a word of the heap. Returns false if there is none. */
bool measure_init(void);
int64_t measure_now(void);
struct timing measure(const struct plan *plan, measured_fn *run, void *arg);

int64_t value_of_pe(int pe, int64_t value);
bool true_on_all_pes(bool mine);

/* Bytes that depend on their position and the seed, and are never zero. Not collective. */
void pattern_fill(void *buffer, size_t bytes, unsigned int seed);
/* Whether buffer holds the bytes of that pattern from position start on. */
bool pattern_matches(const void *buffer, size_t start, size_t bytes, unsigned int seed);

#endif
