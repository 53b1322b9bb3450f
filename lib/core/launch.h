/* SPDX-License-Identifier: MIT */
/* Running a kernel as blocks. Block 0 is the stream's thread, which keeps threads for the others. */
#ifndef CORE_LAUNCH_H
#define CORE_LAUNCH_H

#include "core/stream.h"

struct launch {
	void (*kernel)(void *arg);
	void *arg;
	int blocks;
};

/* On a stream's thread. Returns 0, or an error that a block raised. */
int launch_run(const struct launch *launch);
/* On a stream's thread, as it ends. */
void launch_end_blocks(void);

int launch_block_index(void);
int launch_block_count(void);

/*
 * For a collective. Outside a launch this is @run(@args). Inside, it waits for every block to call,
 * has one of them run it once for each different @team, and gives each block its team's result.
 * A block with no collective to run passes NULL for all three.
 */
int launch_together(const char *call, const void *team, int (*run)(void *args), void *args);

#endif
