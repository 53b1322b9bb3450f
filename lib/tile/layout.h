/* SPDX-License-Identifier: MIT */
/* Tile geometry. Errors are logged under the name @call and returned. */
#ifndef TILE_LAYOUT_H
#define TILE_LAYOUT_H

#include "aclshmem/tile.h"

/* The tiles of a region: a box of tile numbers. */
struct tile_range {
	int64_t first;
	int64_t size;
	int64_t counts[ACLSHMEMX_TILE_MAX_DIMS];
	int64_t strides[ACLSHMEMX_TILE_MAX_DIMS];
};

/* Works @layout out again from the extents in @given, which a program may have written to. */
int layout_copy(aclshmemx_tile_layout_t *layout, const aclshmemx_tile_layout_t *given,
		const char *call);
int64_t layout_bytes(const aclshmemx_tile_layout_t *layout, int pes, const char *call);
int64_t layout_index(const aclshmemx_tile_layout_t *layout, const int64_t *at, const char *call);
int layout_range(const aclshmemx_tile_layout_t *layout, const aclshmemx_tile_region_t *region,
		 struct tile_range *range, const char *call);
/* The number of the range's tile @k. */
int64_t tile_range_at(const struct tile_range *range, int64_t k);

#endif
