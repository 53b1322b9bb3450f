/* SPDX-License-Identifier: MIT */
/* The wait for one counter, which blocking waits and the scheduler share. */
#ifndef TILE_WATCH_H
#define TILE_WATCH_H

#include "aclshmem/tile.h"
#include "base/text.h"

struct tile_watch {
	int32_t *counter;
	int32_t expected;
	uint8_t cmp;
	bool reset;
};

/* Leaves the counter for the caller to set. */
int watch_init(struct tile_watch *watch, int cmp, int32_t expected, bool reset, const char *call);
bool watch_holds(const struct tile_watch *watch);
/*
 * Tests and, if asked, resets in one atomic step, and stores what the reset took off the counter.
 * Its acquire pairs with the signal's release, so after a match the tile can be read.
 */
bool watch_take(const struct tile_watch *watch, int32_t *taken);
/* Adds "is 3, waiting for == 2". */
void watch_describe(const struct tile_watch *watch, struct text *text);

#endif
