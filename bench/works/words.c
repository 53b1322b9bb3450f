// SPDX-License-Identifier: MIT
/* Single words: p, g and atomics. */
#include "../work.h"

#define WORDS 64

static size_t room_for_words(const struct trial *trial)
{
	(void)trial;
	return WORDS * sizeof(int64_t);
}

static void run_p(struct trial *trial, int64_t count)
{
	int64_t *words = (int64_t *)trial->dst;
	const int pe = trial->next;

	FOR_EACH_TURN(turn, trial, count)
		sym_p(&words[turn & (WORDS - 1)], turn, pe);
	sym_quiet();
}

static bool check_p(struct trial *trial)
{
	return trial->me != 1 || ((int64_t *)trial->dst)[trial->done % WORDS] == trial->done;
}

WORK(p, .one_sided = true, .room = room_for_words, .run = run_p, .check = check_p)

static void prepare_g(struct trial *trial)
{
	for (int i = 0; i < WORDS; i++)
		((int64_t *)trial->src)[i] = 3L * trial->me;
}

static void run_g(struct trial *trial, int64_t count)
{
	int64_t *words = (int64_t *)trial->src, sum = 0;
	const int pe = trial->next;

	FOR_EACH_TURN(turn, trial, count)
		sum += sym_g(&words[turn & (WORDS - 1)], pe);
	trial->wrong |= sum != 3 * count;
}

WORK(g, .one_sided = true, .room = room_for_words, .prepare = prepare_g, .run = run_g)

static void run_fetch_add(struct trial *trial, int64_t count)
{
	int64_t *counter = trial->flag, astray = 0;
	const int pe = trial->next;

	FOR_EACH_TURN(turn, trial, count)
		astray |= sym_fetch_add(counter, 1, pe) ^ (turn - 1);
	trial->wrong |= astray != 0;
}

WORK(fetch_add, .one_sided = true, .run = run_fetch_add)

static void run_compare_swap(struct trial *trial, int64_t count)
{
	int64_t *counter = trial->flag, astray = 0;
	const int pe = trial->next;

	FOR_EACH_TURN(turn, trial, count)
		astray |= sym_compare_swap(counter, turn - 1, turn, pe) ^ (turn - 1);
	trial->wrong |= astray != 0;
}

WORK(compare_swap, .one_sided = true, .run = run_compare_swap)

/* Adds 1 to words all over size bytes. */
static void run_random_add(struct trial *trial, int64_t count)
{
	int64_t *words = (int64_t *)trial->dst;
	const uint64_t length = trial->size / sizeof(*words);
	const int pe = trial->next;
	uint64_t random = trial->tally;

	for (int64_t i = 0; i < count; i++) {
		random = random * 6364136223846793005U + 1442695040888963407U;
		sym_add(&words[(random >> 32) * length >> 32], 1, pe);
	}
	sym_quiet();
	trial->tally = (int64_t)random;
}

WORK(random_add, .one_sided = true, .least_size = 8, .run = run_random_add, .check = counted_on_pe1)
