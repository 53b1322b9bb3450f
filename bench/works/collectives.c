// SPDX-License-Identifier: MIT
/* Collectives, called back to back on buffers that stay the same. */
#include "../work.h"

/* size floats. The addends are small integers, so any order of adding gives the same sum. */
static size_t room_for_floats(const struct trial *trial)
{
	return trial->size * sizeof(float);
}

static void prepare_sum(struct trial *trial)
{
	for (size_t i = 0; i < trial->size; i++)
		((float *)trial->src)[i] = (float)((i % 1000 + 1) * (trial->me + 1));
}

static void run_sum(struct trial *trial, int64_t count)
{
	for (int64_t i = 0; i < count; i++)
		sym_sum((float *)trial->dst, (float *)trial->src, trial->size);
}

static bool check_sum(struct trial *trial)
{
	const size_t ranks = trial->pes * (trial->pes + 1) / 2;

	for (size_t i = 0; i < trial->size; i++)
		if (((float *)trial->dst)[i] != (float)((i % 1000 + 1) * ranks))
			return false;
	return true;
}

WORK(sum, .room = room_for_floats, .prepare = prepare_sum, .run = run_sum, .check = check_sum)

static void run_all_gather(struct trial *trial, int64_t count)
{
	for (int64_t i = 0; i < count; i++)
		sym_all_gather(trial->dst, trial->src, trial->size);
}

static bool check_all_gather(struct trial *trial)
{
	return has_block_of_each_pe(trial, 0);
}

WORK(all_gather, .room = room_for_all_pes, .run = run_all_gather, .check = check_all_gather)

static void run_all_to_all(struct trial *trial, int64_t count)
{
	for (int64_t i = 0; i < count; i++)
		sym_all_to_all(trial->dst, trial->src, trial->size);
}

static bool check_all_to_all(struct trial *trial)
{
	return has_block_of_each_pe(trial, trial->me * trial->size);
}

WORK(all_to_all, .room = room_for_all_pes, .run = run_all_to_all, .check = check_all_to_all)

/* The barrier keeps the root from finishing its sample ahead of the receivers. */
static void run_broadcast(struct trial *trial, int64_t count)
{
	for (int64_t i = 0; i < count; i++)
		sym_broadcast(trial->dst, trial->src, trial->size);
	sym_barrier();
}

WORK(broadcast, .run = run_broadcast, .check = received_on_pe1)
