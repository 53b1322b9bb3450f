/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SELFTESTS_COLLECTIVE_TILES_H
#define SELFTESTS_COLLECTIVE_TILES_H

#include "lib/harness.h"

#define AT(...) ((const int64_t[ACLSHMEMX_TILE_MAX_DIMS]){ __VA_ARGS__ })
#define REGION(x, y, width, height) (&(aclshmemx_tile_region_t){ { x, y }, { width, height } })
#define FAILS(call, CODE, regex) CHECK_LOGS(CHECK_EQ(call, ACLSHMEMX_TILE_##CODE), regex)
/* A timeout that a loaded machine does not reach. */
#define LONG 100000

static inline aclshmemx_tile_layout_t layout_a(int stride)
{
	aclshmemx_tile_layout_t layout;

	CHECK_OK(
		aclshmemx_tile_layout_init(&layout, 2, AT(64, 96), AT(32, 48), AT(16, 20), stride));
	return layout;
}

/* Tile i is the element (i, 0). */
static inline aclshmemx_tile_layout_t layout_row(int64_t tiles)
{
	aclshmemx_tile_layout_t layout;

	CHECK_OK(aclshmemx_tile_layout_init(&layout, 2, AT(tiles, 1), NULL, AT(1, 1), 0));
	return layout;
}

static inline aclshmemx_tile_signal_t *create(const aclshmemx_tile_layout_t *layout)
{
	aclshmemx_tile_signal_t *signal;

	CHECK_OK(aclshmemx_tile_signal_create(ACLSHMEM_TEAM_WORLD, layout, NULL, &signal));
	return signal;
}

#endif
