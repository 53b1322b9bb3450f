// SPDX-License-Identifier: MIT
/* The limit of a tile poll: a loop that loads the counters and compares them. */
#include "../work.h"

#define COUNTER_STRIDE 8

static size_t room_for_counters(const struct trial *trial)
{
	return trial->size * COUNTER_STRIDE * sizeof(int32_t);
}

static void run_tile_poll(struct trial *trial, int64_t count)
{
	const volatile int32_t *counters = (int32_t *)trial->dst;
	const size_t tiles = trial->size;
	size_t matches = 0;

	for (int64_t i = 0; i < count; i++)
		for (size_t tile = 0; tile < tiles; tile++)
			matches += counters[tile * COUNTER_STRIDE] == 1;
	trial->wrong |= matches != 0;
}

WORK(tile_poll, .one_sided = true, .room = room_for_counters, .run = run_tile_poll)
