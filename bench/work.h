/* SPDX-License-Identifier: MIT */
/* A work is one thing to time. The files in works/ register theirs with WORK(). */
#ifndef BENCH_WORK_H
#define BENCH_WORK_H

#include "api.h"
#include "measure.h"

/* One work at one size, as a PE sees it. */
struct trial {
	int me, pes;
	int next; /* the PE after this one, in a ring */
	size_t size; /* bytes or elements, as the work says */
	size_t room; /* bytes in src and in dst */
	char *src; /* symmetric, page-aligned; holds the pattern whose seed is the PE's number */
	char *dst; /* symmetric, zeroed; starts at the page offset that was asked for */
	int64_t *flag; /* symmetric, zeroed, a page of its own */
	int64_t done; /* operations in the earlier runs */
	int64_t tally; /* for the work's own use */
	bool wrong; /* set by a run that saw a wrong result */
	void *state;
};

struct work {
	const char *name;
	bool one_sided; /* only PE 0 runs; the others wait in a barrier */
	size_t least_size;
	size_t (*room)(const struct trial *trial); /* if NULL, size bytes */
	void (*prepare)(struct trial *trial); /* optional */
	void (*run)(struct trial *trial, int64_t count);
	/* On every PE, after a barrier. Also undoes prepare(). Optional if run() sets wrong. */
	bool (*check)(struct trial *trial);
	struct work *next;
};

void work_register(struct work *work);

#define WORK(id, ...)                                                \
	static struct work work_##id = { .name = #id, __VA_ARGS__ }; \
	__attribute__((constructor)) static void register_##id(void) \
	{                                                            \
		work_register(&work_##id);                           \
	}

/* Numbers the operations of all runs from 1 up. */
#define FOR_EACH_TURN(turn, trial, count) \
	for (int64_t turn = (trial)->done + 1, last = (trial)->done + (count); turn <= last; turn++)

/* The check of a work in which PE 0 sends its source to PE 1. */
static inline bool received_on_pe1(struct trial *trial)
{
	return trial->me != 1 || pattern_matches(trial->dst, 0, trial->size, 0);
}

static inline bool fetched_by_pe0(struct trial *trial)
{
	return trial->me || pattern_matches(trial->dst, 0, trial->size, 1);
}

/* The check of a work in which each operation of PE 0 adds 1 to some word on PE 1. */
static inline bool counted_on_pe1(struct trial *trial)
{
	int64_t sum = 0;

	for (size_t i = 0; i < trial->room / sizeof(sum); i++)
		sum += ((int64_t *)trial->dst)[i];
	return sum == (trial->me == 1 ? trial->done : 0);
}

/* For size bytes from each PE to each PE. */
static inline size_t room_for_all_pes(const struct trial *trial)
{
	return trial->size * trial->pes;
}

static inline bool has_block_of_each_pe(const struct trial *trial, size_t start)
{
	for (int pe = 0; pe < trial->pes; pe++)
		if (!pattern_matches(trial->dst + pe * trial->size, start, trial->size, pe))
			return false;
	return true;
}

#endif
