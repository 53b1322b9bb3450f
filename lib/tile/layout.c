// SPDX-License-Identifier: MIT
#include "tile/layout.h"

#include <inttypes.h>

#include "base/error.h"

#define AREA_ALIGNMENT 512
#define MAX_WORDS ((int64_t)(ACLSHMEM_MAX_LOCAL_SIZE / sizeof(int32_t)))

static int64_t tiles_across(int64_t extent, int64_t tile)
{
	return (extent - 1) / tile + 1;
}

/* Multiplies a count of words, unless no heap could hold the result. */
static bool grow(int64_t *words, int64_t factor)
{
	return !__builtin_mul_overflow(*words, factor, words) && *words <= MAX_WORDS;
}

static int too_large(const char *call)
{
	return error_report(ACLSHMEMX_TILE_TOO_LARGE,
			    "%s: the counters need more than the largest heap, %llu GiB", call,
			    ACLSHMEM_MAX_LOCAL_SIZE / GIB);
}

static int check_dimension(int i, int64_t tensor, int64_t view, int64_t tile, const char *call)
{
	if (tensor < 1 || view < 1)
		return error_report(ACLSHMEMX_TILE_BAD_SHAPE,
				    "%s: tensor[%d] %" PRId64 " and view[%d] %" PRId64
				    " must be at least 1",
				    call, i, tensor, i, view);
	if (tile < 1)
		return error_report(ACLSHMEMX_TILE_BAD_TILE, "%s: tile[%d] %" PRId64 " is below 1",
				    call, i, tile);
	if (tensor % view)
		return error_report(ACLSHMEMX_TILE_BAD_DIMS,
				    "%s: view[%d] %" PRId64 " does not divide tensor[%d] %" PRId64,
				    call, i, view, i, tensor);
	return 0;
}

static int layout_make(aclshmemx_tile_layout_t *layout, int dims, const int64_t *tensor,
		       const int64_t *view, const int64_t *tile, int stride, const char *call)
{
	aclshmemx_tile_layout_t made = { .dims = dims, .view_tiles = 1 };
	int64_t views = 1, words;

	if (dims < 2 || dims > ACLSHMEMX_TILE_MAX_DIMS)
		return error_report(ACLSHMEMX_TILE_BAD_DIMS, "%s: dims %d is not in 2..%d", call,
				    dims, ACLSHMEMX_TILE_MAX_DIMS);
	if (stride < 0)
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: stride %d is negative", call,
				    stride);
	made.stride = stride ? stride : ACLSHMEMX_TILE_STRIDE;
	words = made.stride;
	for (int i = 0; i < dims; i++) {
		int error = check_dimension(i, tensor[i], view[i], tile[i], call);

		if (error)
			return error;
		if (!grow(&words, tiles_across(view[i], tile[i])) ||
		    !grow(&words, tensor[i] / view[i]))
			return too_large(call);
		made.tensor[i] = tensor[i];
		made.view[i] = view[i];
		made.tile[i] = tile[i];
		made.view_tile_strides[i] = made.view_tiles;
		made.view_index_strides[i] = views;
		made.view_tiles *= tiles_across(view[i], tile[i]);
		views *= tensor[i] / view[i];
	}
	made.total_tiles = made.view_tiles * views;
	*layout = made;
	return 0;
}

int layout_copy(aclshmemx_tile_layout_t *layout, const aclshmemx_tile_layout_t *given,
		const char *call)
{
	static const aclshmemx_tile_layout_t signal_only = {
		.dims = 2, .tensor = { 1, 8 }, .view = { 1, 8 }, .tile = { 1, 8 }
	};

	if (!given)
		given = &signal_only;
	return layout_make(layout, given->dims, given->tensor, given->view, given->tile,
			   given->stride, call);
}

int64_t layout_bytes(const aclshmemx_tile_layout_t *layout, int pes, const char *call)
{
	int64_t words = layout->total_tiles * layout->stride;

	if (pes < 1 || pes > ACLSHMEM_MAX_PES)
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: pes %d is not in 1..%d", call, pes,
				    ACLSHMEM_MAX_PES);
	if (!grow(&words, pes))
		return too_large(call);
	return roundup(words * (int64_t)sizeof(int32_t), AREA_ALIGNMENT);
}

int64_t layout_index(const aclshmemx_tile_layout_t *layout, const int64_t *at, const char *call)
{
	int64_t inner = 0, view = 0;

	if (!at)
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: the coordinates are NULL", call);
	for (int i = 0; i < layout->dims; i++) {
		if (at[i] < 0 || at[i] >= layout->tensor[i])
			return error_report(ACLSHMEMX_TILE_OUT_OF_RANGE,
					    "%s: coordinate %" PRId64
					    " of dimension %d is not in 0..%" PRId64,
					    call, at[i], i, layout->tensor[i] - 1);
		inner += at[i] % layout->view[i] / layout->tile[i] * layout->view_tile_strides[i];
		view += at[i] / layout->view[i] * layout->view_index_strides[i];
	}
	return view * layout->view_tiles + inner;
}

int layout_range(const aclshmemx_tile_layout_t *layout, const aclshmemx_tile_region_t *region,
		 struct tile_range *range, const char *call)
{
	*range = (struct tile_range){ .size = 1 };
	if (!region) {
		range->size = range->counts[0] = layout->total_tiles;
		range->strides[0] = 1;
		return 0;
	}
	range->first = layout_index(layout, region->origin, call);
	if (range->first < 0)
		return (int)range->first;
	for (int i = 0; i < layout->dims; i++) {
		int64_t start = region->origin[i] % layout->view[i], room = layout->view[i] - start;
		int64_t shape = region->shape[i], tile = layout->tile[i];

		if (shape < 1)
			return error_report(ACLSHMEMX_TILE_BAD_SHAPE,
					    "%s: shape[%d] %" PRId64 " is below 1", call, i, shape);
		if (start % tile || shape > room || (shape < room && shape % tile))
			return error_report(
				ACLSHMEMX_TILE_MISALIGNED,
				"%s: in dimension %d, origin %" PRId64 " and shape %" PRId64
				" are not whole tiles of %" PRId64 " within one view of %" PRId64,
				call, i, region->origin[i], shape, tile, layout->view[i]);
		range->counts[i] = tiles_across(shape, tile);
		range->strides[i] = layout->view_tile_strides[i];
		range->size *= range->counts[i];
	}
	return 0;
}

int64_t tile_range_at(const struct tile_range *range, int64_t k)
{
	int64_t index = range->first;

	for (int i = 0; k; k /= range->counts[i++])
		index += k % range->counts[i] * range->strides[i];
	return index;
}

int aclshmemx_tile_layout_init(aclshmemx_tile_layout_t *layout, int dims, const int64_t *tensor,
			       const int64_t *view, const int64_t *tile, int stride)
{
	if (!layout || !tensor)
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: %s is NULL", __func__,
				    layout ? "tensor" : "layout");
	if (!tile)
		return error_report(ACLSHMEMX_TILE_BAD_TILE, "%s: tile is NULL", __func__);
	return layout_make(layout, dims, tensor, view ? view : tensor, tile, stride, __func__);
}

int64_t aclshmemx_tile_index(const aclshmemx_tile_layout_t *given, const int64_t *at)
{
	aclshmemx_tile_layout_t layout = { 0 };
	int error = layout_copy(&layout, given, __func__);

	return error ? error : layout_index(&layout, at, __func__);
}

int64_t aclshmemx_tile_signal_size(const aclshmemx_tile_layout_t *given, int pes)
{
	aclshmemx_tile_layout_t layout = { 0 };
	int error = layout_copy(&layout, given, __func__);

	return error ? error : layout_bytes(&layout, pes, __func__);
}
