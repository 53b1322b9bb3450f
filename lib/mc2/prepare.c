// SPDX-License-Identifier: MIT
/* Checks a task's arguments and adds it to the client. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "mc2/context.h"

/* No buffer is larger, and sums of a few such sizes cannot overflow. */
#define MOST_BYTES (1ULL << 56)

/* The arguments of any prepare call. */
struct request {
	const char *call;
	uint32_t op_type;
	const void *send;
	void *recv;
	uint64_t count, stride;
	int type, op, repeat;
	bool commit;
	const uint64_t *arrays[4]; /* counts and offsets: of send, then of recv */
	const aclshmemx_mc2_write_item_t *items;
	int queue;
};

static int scalar_of(int64_t type, bool reduces, enum scalar_type *scalar, const char *call)
{
	static const enum scalar_type scalars[] = {
		[ACLSHMEMX_MC2_INT8] = SCALAR_INT8,   [ACLSHMEMX_MC2_UINT8] = SCALAR_UINT8,
		[ACLSHMEMX_MC2_INT16] = SCALAR_INT16, [ACLSHMEMX_MC2_UINT16] = SCALAR_UINT16,
		[ACLSHMEMX_MC2_INT32] = SCALAR_INT32, [ACLSHMEMX_MC2_UINT32] = SCALAR_UINT32,
		[ACLSHMEMX_MC2_INT64] = SCALAR_INT64, [ACLSHMEMX_MC2_UINT64] = SCALAR_UINT64,
		[ACLSHMEMX_MC2_FP16] = SCALAR_HALF,   [ACLSHMEMX_MC2_FP32] = SCALAR_FLOAT,
		[ACLSHMEMX_MC2_FP64] = SCALAR_DOUBLE, [ACLSHMEMX_MC2_BFP16] = SCALAR_BFLOAT16,
	};

	if (type >= 0 && type < (int)ARRAY_SIZE(scalars))
		*scalar = scalars[type];
	else if (!reduces && type >= ACLSHMEMX_MC2_HIF8 && type <= ACLSHMEMX_MC2_FP8E8M0)
		*scalar = SCALAR_UINT8;
	else
		return REFUSE("%s: type %" PRId64 " cannot be %s", call, type,
			      reduces ? "reduced" : "copied");
	return 0;
}

static int set_reduction(struct mc2_task *task, const struct request *request,
			 const aclshmemx_mc2_cc_tiling_t *record)
{
	static const enum reduce_op ops[] = { REDUCE_SUM, REDUCE_PROD, REDUCE_MAX, REDUCE_MIN };

	if (request->op < 0 || request->op >= ACLSHMEMX_MC2_REDUCE_RESERVED)
		return REFUSE("%s: op %d is not in 0..3", request->call, request->op);
	task->first.op = ops[request->op];
	task->widens = record->src_data_type != record->dst_data_type;
	if (!task->widens)
		return scalar_of(request->type, true, &task->first.type, request->call);
	if (request->type != record->src_data_type)
		return REFUSE("%s: type %d is not the src_data_type %u that the record widens",
			      request->call, request->type, record->src_data_type);
	if (request->type == ACLSHMEMX_MC2_HIF8)
		return REFUSE("%s: type %d, HIF8, cannot be reduced", request->call, request->type);
	task->narrow_type = request->type;
	return scalar_of(record->dst_data_type, true, &task->first.type, request->call);
}

/* Stores @start + @n * @times elements as bytes, unless no buffer could be so large. */
static bool extent(uint64_t start, uint64_t n, uint64_t times, size_t size, size_t *bytes)
{
	unsigned __int128 elements = (unsigned __int128)n * times + start;

	*bytes = (size_t)elements * size;
	return elements <= MOST_BYTES / size;
}

static int set_blocks(struct mc2_task *task, const struct request *request, int ranks)
{
	struct collective *first = &task->first;
	bool scatters = first->kind == ROUND_REDUCE_SCATTER || first->kind == ROUND_ALLTOALL;
	bool gathers = first->kind == ROUND_FCOLLECT || first->kind == ROUND_ALLTOALL;
	uint64_t stride = request->stride ?: request->count;
	size_t size = scalar_size(first->type), block;

	if (!request->count)
		return REFUSE("%s: count is 0", request->call);
	if (!extent(0, request->count, request->repeat, 1, &block) ||
	    !extent(block, stride, scatters ? ranks - 1 : 0, task->widens ? 1 : size,
		    &task->source_bytes) ||
	    !extent(block, stride, gathers ? ranks - 1 : 0, size, &task->dest_bytes))
		return REFUSE("%s: count %" PRIu64 " with stride %" PRIu64 " is too large",
			      request->call, request->count, request->stride);
	if ((scatters || gathers) && ranks > 1 && stride < block)
		return REFUSE("%s: stride %" PRIu64 " has no room for %d rounds of %" PRIu64,
			      request->call, request->stride, request->repeat, request->count);
	first->count = request->count;
	first->source_stride = scatters ? stride : 0;
	first->dest_stride = gathers ? stride : 0;
	return 0;
}

static int set_varying(struct mc2_task *task, const struct request *request, int ranks,
		       int step_size)
{
	size_t *arrays, *extents[] = { &task->source_bytes, &task->dest_bytes }, bytes;

	if (ranks > ACLSHMEMX_MC2_MAX_ALLTOALLV_RANKS)
		return REFUSE("%s: the group has %d ranks, more than %d", request->call, ranks,
			      ACLSHMEMX_MC2_MAX_ALLTOALLV_RANKS);
	if (step_size && ranks % step_size)
		return REFUSE("%s: step_size %d does not divide %d ranks", request->call, step_size,
			      ranks);
	task->step_size = step_size;
	task->units *= step_size ? ranks / step_size : 1;
	task->owned = arrays = calloc(4 * (size_t)ranks, sizeof(*arrays));
	if (!arrays)
		return REFUSE("%s: out of memory", request->call);
	for (int side = 0; side < 2; side++) {
		const uint64_t *counts = request->arrays[2 * side];
		const uint64_t *offsets = request->arrays[2 * side + 1];

		if (!counts || !offsets)
			return REFUSE("%s: an array of counts or offsets is NULL", request->call);
		for (int p = 0; p < ranks; p++) {
			if (!counts[p])
				continue;
			if (!extent(offsets[p], counts[p], request->repeat,
				    scalar_size(task->first.type), &bytes))
				return REFUSE("%s: the block of %s for rank %d is too large",
					      request->call, side ? "recv" : "send", p);
			*extents[side] = MAX(*extents[side], bytes);
			arrays[2 * side * ranks + p] = counts[p];
			arrays[(2 * side + 1) * ranks + p] = offsets[p];
		}
	}
	task->first.source_blocks = (struct blocks){ arrays, arrays + ranks };
	task->first.dest_blocks = (struct blocks){ arrays + 2 * ranks, arrays + 3 * ranks };
	return 0;
}

static int check_buffers(const aclshmemx_mc2_ctx_t *ctx, const struct mc2_task *task,
			 const aclshmemx_mc2_cc_tiling_t *record)
{
	const struct collective *first = &task->first;
	size_t own_block = ctx->block.rank * first->dest_stride * scalar_size(first->type);
	bool may_share = first->kind == ROUND_REDUCE || first->kind == ROUND_FCOLLECT;

	if (ranges_overlap(first->dest, task->dest_bytes, first->source, task->source_bytes) &&
	    !(may_share && first->source == first->dest + own_block))
		return REFUSE("%s: send %p and recv %p overlap", first->call, first->source,
			      first->dest);
	if (record->skip_buffer_window_copy == 2 &&
	    team_offset_of(ctx->block.team, first->source, task->source_bytes) == UINT64_MAX)
		return REFUSE("%s: skip_buffer_window_copy is 2, but send %p is not symmetric",
			      first->call, first->source);
	return 0;
}

static int set_collective(const aclshmemx_mc2_ctx_t *ctx, struct mc2_task *task,
			  const struct request *request, const aclshmemx_mc2_cc_tiling_t *record)
{
	struct collective *first = &task->first;
	int error;

	if (!request->send || !request->recv)
		return REFUSE("%s: %s is NULL", request->call, request->send ? "recv" : "send");
	first->source = request->send;
	first->dest = request->recv;
	if (first->kind == ROUND_REDUCE || first->kind == ROUND_REDUCE_SCATTER)
		error = set_reduction(task, request, record);
	else
		error = scalar_of(request->type, false, &first->type, request->call);
	if (error)
		return error;
	if (first->kind == ROUND_ALLTOALLV) {
		error = set_varying(task, request, ctx->block.size, record->step_size);
	} else {
		first->skip_own = record->skip_local_rank_copy;
		error = set_blocks(task, request, ctx->block.size);
	}
	return error ?: check_buffers(ctx, task, record);
}

/* The symmetric address of @bytes at @address in a window of @rank or of the caller; or NULL. */
static char *find_in_windows(const aclshmemx_mc2_ctx_t *ctx, uint64_t address, size_t bytes,
			     int rank)
{
	for (int i = 0; i < 4; i++) {
		char *own = mc2_window(ctx, i % 2);
		char *window = i / 2 ? team_address_on(ctx->block.team, own, rank) : own;
		uint64_t offset = address - (uintptr_t)window;

		if (window && offset <= ctx->window_bytes && bytes <= ctx->window_bytes - offset)
			return own + offset;
	}
	return NULL;
}

static int set_writes(const aclshmemx_mc2_ctx_t *ctx, struct mc2_task *task,
		      const struct request *request)
{
	const char *call = request->call;
	struct mc2_write *write;

	if (!request->items)
		return REFUSE("%s: items is NULL", call);
	if (!request->count || request->count > ACLSHMEMX_MC2_MAX_BATCH_ITEMS)
		return REFUSE("%s: n %" PRIu64 " is not in 1..%d", call, request->count,
			      ACLSHMEMX_MC2_MAX_BATCH_ITEMS);
	if (mc2_check_queue(ctx, request->queue, call))
		return ACLSHMEM_INVALID_PARAM;
	task->barriers = ctx->barriers[request->queue];
	task->write_count = request->count;
	task->owned = write = calloc(request->count, sizeof(*write));
	if (!write)
		return REFUSE("%s: out of memory", call);
	for (size_t i = 0; i < request->count; i++, write++) {
		const aclshmemx_mc2_write_item_t *item = &request->items[i];
		enum scalar_type type = SCALAR_UINT8;

		if (scalar_of(item->data_type, false, &type, call))
			return ACLSHMEM_INVALID_PARAM;
		if (item->remote_rank >= (uint32_t)ctx->block.size)
			return REFUSE("%s: items[%zu].remote_rank %u is not in 0..%d", call, i,
				      item->remote_rank, ctx->block.size - 1);
		if (!item->local_buf)
			return REFUSE("%s: items[%zu].local_buf is NULL", call, i);
		write->rank = (int)item->remote_rank;
		write->source = (const void *)(uintptr_t)item->local_buf;
		if (extent(0, item->count, 1, scalar_size(type), &write->bytes))
			write->dest =
				find_in_windows(ctx, item->remote_buf, write->bytes, write->rank);
		if (!write->dest)
			return REFUSE("%s: items[%zu]: %" PRIu64 " elements at %#" PRIx64
				      " are not in a window of rank %d",
				      call, i, item->count, item->remote_buf, write->rank);
	}
	return 0;
}

static bool uses_queue(const aclshmemx_mc2_cc_tiling_t *record)
{
	return record->comm_engine != ACLSHMEMX_MC2_ENGINE_HOST_CPU &&
	       record->comm_engine != ACLSHMEMX_MC2_ENGINE_VECTOR &&
	       record->comm_engine != ACLSHMEMX_MC2_ENGINE_VECTOR_ONLY;
}

static int add_task(aclshmemx_mc2_ctx_t *ctx, const struct request *request)
{
	static const enum round_kind kinds[ACLSHMEMX_MC2_CMD_ALL] = {
		[ACLSHMEMX_MC2_CMD_ALLREDUCE] = ROUND_REDUCE,
		[ACLSHMEMX_MC2_CMD_ALLGATHER] = ROUND_FCOLLECT,
		[ACLSHMEMX_MC2_CMD_REDUCE_SCATTER] = ROUND_REDUCE_SCATTER,
		[ACLSHMEMX_MC2_CMD_ALLTOALL] = ROUND_ALLTOALL,
		[ACLSHMEMX_MC2_CMD_ALLTOALLV] = ROUND_ALLTOALLV,
	};
	const aclshmemx_mc2_cc_tiling_t *record = ctx->bound[request->op_type];
	struct mc2_task *task = &ctx->tasks[ctx->task_count];
	int error = mc2_check_room(ctx, request->call) ?:
			    mc2_injected(ctx, ACLSHMEMX_MC2_DEBUG_PREPARE_TIMEOUT, request->call);

	if (error)
		return error;
	if (!record)
		return REFUSE("%s: no record is bound to %s; call aclshmemx_mc2_set_cc_tiling",
			      request->call, mc2_op_name(request->op_type));
	if (request->repeat < 1 || request->repeat > ACLSHMEMX_MC2_MAX_REPEAT)
		return REFUSE("%s: repeat %d is not in 1..%d", request->call, request->repeat,
			      ACLSHMEMX_MC2_MAX_REPEAT);
	*task = (struct mc2_task){
		.op_type = request->op_type,
		.first = { .call = request->call,
			   .kind = kinds[request->op_type],
			   .by_queue = uses_queue(record) },
		.repeat = request->repeat,
		.units = request->repeat,
		.syncs = ctx->sync_count,
	};
	if (request->op_type == ACLSHMEMX_MC2_CMD_BATCH_WRITE)
		error = set_writes(ctx, task, request);
	else
		error = set_collective(ctx, task, request, record);
	if (error) {
		free(task->owned);
		return error;
	}
	task->committed = request->commit ? task->units : 0;
	return ctx->task_count++;
}

static int prepare(aclshmemx_mc2_ctx_t *ctx, const struct request *request)
{
	int handle = mc2_lock_client(ctx, request->call);

	if (handle)
		return handle;
	handle = add_task(ctx, request);
	mc2_notify_server(ctx);
	pthread_mutex_unlock(&ctx->lock);
	return handle;
}

#define PREPARE(OP, ...)                                                   \
	prepare(ctx, &(struct request){ .call = __func__,                  \
					.op_type = ACLSHMEMX_MC2_CMD_##OP, \
					.commit = commit,                  \
					__VA_ARGS__ })
#define PREPARE_COLLECTIVE(OP, ...) \
	PREPARE(OP, .send = send, .recv = recv, .type = type, .repeat = repeat, __VA_ARGS__)

int aclshmemx_mc2_allreduce(aclshmemx_mc2_ctx_t *ctx, const void *send, void *recv, uint64_t count,
			    int type, int op, int repeat, bool commit)
{
	return PREPARE_COLLECTIVE(ALLREDUCE, .count = count, .op = op);
}

int aclshmemx_mc2_allgather(aclshmemx_mc2_ctx_t *ctx, const void *send, void *recv, uint64_t count,
			    int type, uint64_t stride, int repeat, bool commit)
{
	return PREPARE_COLLECTIVE(ALLGATHER, .count = count, .stride = stride);
}

int aclshmemx_mc2_reduce_scatter(aclshmemx_mc2_ctx_t *ctx, const void *send, void *recv,
				 uint64_t count, int type, int op, uint64_t stride, int repeat,
				 bool commit)
{
	return PREPARE_COLLECTIVE(REDUCE_SCATTER, .count = count, .op = op, .stride = stride);
}

int aclshmemx_mc2_alltoall(aclshmemx_mc2_ctx_t *ctx, const void *send, void *recv, uint64_t count,
			   int type, uint64_t stride, int repeat, bool commit)
{
	return PREPARE_COLLECTIVE(ALLTOALL, .count = count, .stride = stride);
}

int aclshmemx_mc2_alltoallv(aclshmemx_mc2_ctx_t *ctx, const void *send, const uint64_t *send_counts,
			    const uint64_t *send_offsets, void *recv, const uint64_t *recv_counts,
			    const uint64_t *recv_offsets, int type, int repeat, bool commit)
{
	return PREPARE_COLLECTIVE(
		ALLTOALLV, .arrays = { send_counts, send_offsets, recv_counts, recv_offsets });
}

int aclshmemx_mc2_batch_write(aclshmemx_mc2_ctx_t *ctx, const aclshmemx_mc2_write_item_t *items,
			      uint32_t n, int queue, bool commit)
{
	return PREPARE(BATCH_WRITE, .items = items, .count = n, .queue = queue, .repeat = 1);
}
