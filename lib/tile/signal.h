/* SPDX-License-Identifier: MIT */
/* The counters of a tensor. */
#ifndef TILE_SIGNAL_H
#define TILE_SIGNAL_H

#include "aclshmem/tile.h"
#include "collective/block.h"

struct aclshmemx_tile_signal_t {
	struct team_block block;
	aclshmemx_tile_layout_t layout;
};

/* Finds the caller's counter for the element @at, or logs an error. */
int signal_counter(const aclshmemx_tile_signal_t *signal, int row, const int64_t *at,
		   int32_t **counter, const char *call);

static inline uint64_t tile_timeout(uint32_t timeout_ms)
{
	return (timeout_ms ?: ACLSHMEMX_TILE_TIMEOUT_MS) * NS_PER_MS;
}

#endif
