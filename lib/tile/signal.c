// SPDX-License-Identifier: MIT
#include "tile/signal.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collective/collective.h"
#include "core/rma.h"
#include "core/window.h"
#include "tile/layout.h"
#include "tile/watch.h"

static int check_signal(const aclshmemx_tile_signal_t *signal, const char *call)
{
	if (!signal)
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: signal is NULL", call);
	return team_block_check(&signal->block, call);
}

static int check_rank(const aclshmemx_tile_signal_t *signal, const char *name, int rank,
		      const char *call)
{
	int error = check_signal(signal, call);

	if (error || (rank >= 0 && rank < signal->block.size))
		return error;
	return error_report(ACLSHMEMX_TILE_OUT_OF_RANGE, "%s: %s %d is not in 0..%d", call, name,
			    rank, signal->block.size - 1);
}

static int32_t *counter_of(const aclshmemx_tile_signal_t *signal, int row, int64_t tile)
{
	return (int32_t *)signal->block.base +
	       (row * signal->layout.total_tiles + tile) * signal->layout.stride;
}

int signal_counter(const aclshmemx_tile_signal_t *signal, int row, const int64_t *at,
		   int32_t **counter, const char *call)
{
	int64_t tile =
		check_rank(signal, "row", row, call) ?: layout_index(&signal->layout, at, call);

	if (tile < 0)
		return (int)tile;
	*counter = counter_of(signal, row, tile);
	return 0;
}

int32_t *aclshmemx_tile_counter(const aclshmemx_tile_signal_t *signal, int row, const int64_t *at)
{
	int32_t *counter = NULL;

	signal_counter(signal, row, at, &counter, __func__);
	return counter;
}

static uint64_t checksum_of(const aclshmemx_tile_layout_t *layout)
{
	uint64_t sum = checksum_add(layout->dims, (uint64_t)layout->stride << 32);

	for (int i = 0; i < layout->dims; i++)
		sum = checksum_add(
			checksum_add(checksum_add(sum, layout->tensor[i]), layout->view[i]),
			layout->tile[i]);
	return sum;
}

static void describe_checksum(struct text *text, uint64_t checksum)
{
	text_add(text, "a layout and memory whose checksum is %" PRIx64, checksum);
}

int aclshmemx_tile_signal_create(aclshmem_team_t team, const aclshmemx_tile_layout_t *given,
				 void *memory, aclshmemx_tile_signal_t **result)
{
	struct round round = { .call = __func__,
			       .kind = ROUND_TILE_CREATE,
			       .describe_arg = describe_checksum };
	aclshmemx_tile_layout_t layout = { 0 };
	aclshmemx_tile_signal_t *signal;
	int64_t bytes;
	int error;

	if (!result)
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: signal is NULL", __func__);
	*result = NULL;
	error = team_request(__func__, team, &round.team);
	if (error)
		return error;
	bytes = layout_copy(&layout, given, __func__) ?:
			layout_bytes(&layout, round.team->size, __func__);
	if (bytes < 0)
		return (int)bytes;
	signal = malloc(sizeof(*signal));
	if (!signal)
		return error_report(ACLSHMEM_MALLOC_FAILED, "%s: out of memory", __func__);
	signal->layout = layout;
	round.arg = checksum_of(&layout);
	error = team_block_open(&signal->block, &round, memory, bytes);
	if (error)
		free(signal);
	else
		*result = signal;
	return error;
}

int aclshmemx_tile_signal_destroy(aclshmemx_tile_signal_t *signal)
{
	struct round round = { .call = __func__, .kind = ROUND_TILE_DESTROY };
	int error = signal ? team_block_close(&signal->block, &round) : 0;

	free(signal);
	return error;
}

int aclshmemx_tile_signal_clear(aclshmemx_tile_signal_t *signal)
{
	int error = check_signal(signal, __func__);

	if (error)
		return error;
	for (int64_t slot = 0; slot < signal->block.size * signal->layout.total_tiles; slot++)
		__atomic_store_n(counter_of(signal, 0, slot), 0, __ATOMIC_RELEASE);
	window_wake_local(signal->block.instance, signal->block.instance->backend.pe);
	return 0;
}

/* Signals @members team ranks, from @first upwards and round again. */
static int send(const aclshmemx_tile_signal_t *signal, const aclshmemx_tile_region_t *region,
		int row, int first, int members, int32_t value, int op, const char *call)
{
	struct update update = {
		.size = sizeof(value),
		.op = (op == ACLSHMEM_SIGNAL_ADD ? ACLSHMEMX_ABI_ADD : ACLSHMEMX_ABI_SET) |
		      ACLSHMEMX_ABI_NO_RESULT,
		.value = (uint32_t)value,
	};
	const struct team_block *block = &signal->block;
	struct tile_range range;
	uint64_t old;
	int error;

	if (op != ACLSHMEM_SIGNAL_SET && op != ACLSHMEM_SIGNAL_ADD)
		return error_report(ACLSHMEM_INVALID_PARAM,
				    "%s: op %d is not an ACLSHMEM_SIGNAL_ value", call, op);
	error = layout_range(&signal->layout, region, &range, call) ?:
			rma_quiet(block->instance, call);
	for (int i = 0; i < members && !error; i++) {
		int pe = team_world_rank(block->team, (first + i) % block->size);

		for (int64_t k = 0; k < range.size && !error; k++) {
			update.word = counter_of(signal, row, tile_range_at(&range, k));
			error = rma_update(block->instance, call, &update, pe, &old);
		}
	}
	return error;
}

int aclshmemx_tile_signal(const aclshmemx_tile_signal_t *signal,
			  const aclshmemx_tile_region_t *region, int row, int pe, int32_t value,
			  int op)
{
	int error =
		check_rank(signal, "row", row, __func__) ?: check_rank(signal, "pe", pe, __func__);

	return error ?: send(signal, region, row, pe, 1, value, op, __func__);
}

int aclshmemx_tile_signal_all(const aclshmemx_tile_signal_t *signal,
			      const aclshmemx_tile_region_t *region, int row, int32_t value, int op)
{
	return check_rank(signal, "row", row, __func__) ?:
		       send(signal, region, row, signal->block.rank + 1, signal->block.size, value,
			    op, __func__);
}

struct region_wait {
	struct wait wait;
	const aclshmemx_tile_signal_t *signal;
	int row;
	struct tile_range range;
	struct tile_watch watch;
	int64_t next; /* the range's tiles before this one have matched */
	int32_t *taken; /* what their resets took; NULL with no reset */
};

static int32_t *next_counter(const struct region_wait *waiter)
{
	return counter_of(waiter->signal, waiter->row, tile_range_at(&waiter->range, waiter->next));
}

static bool take_tiles(struct wait *wait)
{
	struct region_wait *waiter = container_of(wait, struct region_wait, wait);

	for (; waiter->next < waiter->range.size; waiter->next++) {
		int32_t taken;

		waiter->watch.counter = next_counter(waiter);
		if (!watch_take(&waiter->watch, &taken))
			return false;
		if (waiter->taken)
			waiter->taken[waiter->next] = taken;
	}
	return true;
}

static void describe_tile(struct wait *wait, struct text *text)
{
	struct region_wait *waiter = container_of(wait, struct region_wait, wait);

	text_add(text, "waiting for %" PRId64 " of its tiles: tile %" PRId64 " of row %d ",
		 waiter->range.size - waiter->next, tile_range_at(&waiter->range, waiter->next),
		 waiter->row);
	watch_describe(&waiter->watch, text);
}

int aclshmemx_tile_wait_until(const aclshmemx_tile_signal_t *signal,
			      const aclshmemx_tile_region_t *region, int row, int cmp,
			      int32_t expected, bool reset, uint32_t timeout_ms)
{
	struct region_wait waiter = { .wait = { .call = __func__,
						.flags = WAIT_RETURNS_ERRORS,
						.timeout = tile_timeout(timeout_ms),
						.ready = take_tiles,
						.describe = describe_tile },
				      .signal = signal,
				      .row = row };
	int error = check_rank(signal, "row", row, __func__) ?:
			    watch_init(&waiter.watch, cmp, expected, reset, __func__);

	error = error ?: layout_range(&signal->layout, region, &waiter.range, __func__);
	if (error)
		return error;
	waiter.wait.instance = signal->block.instance;
	waiter.taken = reset ? calloc(waiter.range.size, sizeof(*waiter.taken)) : NULL;
	if (reset && !waiter.taken)
		return error_report(ACLSHMEM_MALLOC_FAILED, "%s: out of memory", __func__);
	error = wait_until_ready(&waiter.wait);
	while (error && reset && waiter.next--)
		__atomic_fetch_add(next_counter(&waiter), waiter.taken[waiter.next],
				   __ATOMIC_RELEASE);
	free(waiter.taken);
	return error;
}
