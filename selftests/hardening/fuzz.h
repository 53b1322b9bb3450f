/* SPDX-License-Identifier: GPL-2.0-only */
/* The fuzzer's three targets. Each step makes some operations and counts their results. */
#ifndef SELFTESTS_FUZZ_H
#define SELFTESTS_FUZZ_H

#include "hardening.h"

struct tally {
	uint64_t accepted, refused;
};

static inline void tally_add(struct tally *tally, int result)
{
	tally->accepted += result >= 0;
	tally->refused += result < 0;
}

static inline bool one_in(uint64_t *seed, uint64_t n)
{
	return !random_below(seed, n);
}

#define random_pick(seed, array) ((array)[random_below(seed, ARRAY_SIZE(array))])

/* Random, or near a power of two, where checks tend to be wrong. */
static inline uint64_t random_edge(uint64_t *seed)
{
	if (one_in(seed, 4))
		return one_in(seed, 2) ? random_next(seed) : -random_below(seed, 3);
	return (1ULL << random_below(seed, one_in(seed, 2) ? 8 : 64)) + random_below(seed, 3) - 1;
}

void rings_start(uint64_t seed);
void rings_step(uint64_t *seed, struct tally *tally);
bool rings_guards_intact(void);
void rings_stop(void);

void ioctls_step(uint64_t *seed, struct tally *tally);
void ioctls_stop(void);

void messages_step(uint64_t *seed, struct tally *tally);

#endif
