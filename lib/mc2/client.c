// SPDX-License-Identifier: MIT
/* A client's life, and the calls that drive its tasks. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "mc2/context.h"
#include "mc2/record.h"

const char *mc2_op_name(uint32_t op_type)
{
	static const char *const names[ACLSHMEMX_MC2_CMD_ALL] = {
		[ACLSHMEMX_MC2_CMD_ALLREDUCE] = "AllReduce",
		[ACLSHMEMX_MC2_CMD_ALLGATHER] = "AllGather",
		[ACLSHMEMX_MC2_CMD_REDUCE_SCATTER] = "ReduceScatter",
		[ACLSHMEMX_MC2_CMD_ALLTOALL] = "AlltoAll",
		[ACLSHMEMX_MC2_CMD_ALLTOALLV] = "AlltoAllV",
		[ACLSHMEMX_MC2_CMD_BATCH_WRITE] = "BatchWrite",
	};

	return names[op_type];
}

static int unlock(aclshmemx_mc2_ctx_t *ctx, int result)
{
	pthread_mutex_unlock(&ctx->lock);
	return result;
}

int mc2_lock_client(aclshmemx_mc2_ctx_t *ctx, const char *call)
{
	if (mc2_check_context(ctx, call))
		return ACLSHMEM_INVALID_PARAM;
	pthread_mutex_lock(&ctx->lock);
	if (ctx->has_client)
		return 0;
	return unlock(ctx, REFUSE("%s: group \"%s\" has no client; call aclshmemx_mc2_init", call,
				  ctx->name));
}

/* Returns the task with the lock held, or NULL. */
static struct mc2_task *lock_task(aclshmemx_mc2_ctx_t *ctx, int handle, const char *call)
{
	if (mc2_lock_client(ctx, call))
		return NULL;
	if (handle >= 0 && handle < ctx->task_count)
		return &ctx->tasks[handle];
	unlock(ctx, REFUSE("%s: handle %d is not one of the %d prepared", call, handle,
			   ctx->task_count));
	return NULL;
}

int mc2_check_room(const aclshmemx_mc2_ctx_t *ctx, const char *call)
{
	if (ctx->task_count + ctx->sync_count < ACLSHMEMX_MC2_MAX_HANDLES)
		return 0;
	return REFUSE(
		"%s: the client already has %d tasks and group syncs; finalize it and init again",
		call, ACLSHMEMX_MC2_MAX_HANDLES);
}

int mc2_check_queue(const aclshmemx_mc2_ctx_t *ctx, int queue, const char *call)
{
	if (queue >= 0 && queue < mc2_queues(ctx))
		return 0;
	return REFUSE("%s: queue %d is not in 0..%d", call, queue, mc2_queues(ctx) - 1);
}

/* A wait for @units of @task or, with no task, for the server to run out of work. */
struct progress {
	struct wait wait;
	const aclshmemx_mc2_ctx_t *ctx;
	const struct mc2_task *task;
	int units;
};

static bool has_progressed(struct wait *wait)
{
	const struct progress *progress = container_of(wait, struct progress, wait);

	return (progress->task && progress->task->done >= progress->units) || !progress->ctx->busy;
}

static void describe_progress(struct wait *wait, struct text *text)
{
	const struct progress *progress = container_of(wait, struct progress, wait);
	const struct mc2_task *task = progress->task;

	text_add(text, "waiting for the server of group \"%s\"", progress->ctx->name);
	if (task)
		text_add(text, ": %s task %td has done %d of %d, waiting for %d",
			 mc2_op_name(task->op_type), task - progress->ctx->tasks, task->done,
			 task->units, progress->units);
}

/* Drops the lock meanwhile. It is the server's waits that time out, or notice a dead PE. */
static int await(aclshmemx_mc2_ctx_t *ctx, const struct mc2_task *task, int units, const char *call)
{
	struct progress progress = { .wait = { .call = call,
					       .flags = WAIT_IN_PROCESS,
					       .ready = has_progressed,
					       .describe = describe_progress,
					       .event = &ctx->progress },
				     .ctx = ctx,
				     .task = task,
				     .units = units };

	pthread_mutex_unlock(&ctx->lock);
	wait_until_ready(&progress.wait);
	pthread_mutex_lock(&ctx->lock);
	if (task && task->done >= units)
		return 0;
	if (task && !ctx->error)
		return REFUSE(
			"%s: another thread has ended the client, or released an uncommitted BatchWrite",
			call);
	return ctx->error;
}

/* Cuts each task short at what can run with no further call from the program. */
static int end_client(aclshmemx_mc2_ctx_t *ctx, const char *call)
{
	int error = 0;

	for (int handle = 0; handle < ctx->task_count; handle++) {
		struct mc2_task *task = &ctx->tasks[handle];

		if (mc2_lacks_barrier(ctx, task)) {
			task->committed = 0;
			error = REFUSE("%s: task %d is cancelled: not every queue has reached the "
				       "queue barrier before it",
				       call, handle);
		} else if (task->committed < task->units && !ctx->error) {
			error = REFUSE("%s: task %d is cut short: it had %d of %d commits", call,
				       handle, task->committed, task->units);
		}
		if (task->committed < task->units)
			mc2_open_gate(task, ACLSHMEM_INVALID_PARAM);
	}
	ctx->has_client = false;
	mc2_notify_server(ctx);
	return error;
}

int mc2_retire_client(aclshmemx_mc2_ctx_t *ctx, const char *call)
{
	int error = ctx->has_client ? end_client(ctx, call) : 0;

	error = await(ctx, NULL, 0, call) ?: error;
	for (int handle = 0; handle < ctx->task_count; handle++) {
		mc2_open_gate(&ctx->tasks[handle], ctx->error);
		free(ctx->tasks[handle].owned);
	}
	for (int i = 0; i < ctx->sync_count; i++)
		mc2_drop_gate(ctx->syncs[i]);
	ctx->task_count = ctx->sync_count = 0;
	ctx->error = 0;
	memset(ctx->bound, 0, sizeof(ctx->bound));
	memset(ctx->barriers, 0, sizeof(ctx->barriers));
	return error;
}

int aclshmemx_mc2_init(aclshmemx_mc2_ctx_t *ctx, const aclshmemx_mc2_init_tiling_t *header)
{
	int error;

	if (mc2_check_context(ctx, __func__) || !mc2_header_is_valid(header, __func__))
		return ACLSHMEM_INVALID_PARAM;
	pthread_mutex_lock(&ctx->lock);
	if (ctx->has_client)
		return unlock(ctx,
			      REFUSE("%s: group \"%s\" already has a client", __func__, ctx->name));
	error = mc2_retire_client(ctx, __func__);
	if (error)
		return unlock(ctx, error);
	ctx->header = *header;
	for (uint32_t i = 0; i < header->count; i++)
		memcpy(&ctx->records[i], (const char *)header + header->offset[i],
		       sizeof(ctx->records[i]));
	ctx->has_client = true;
	return unlock(ctx, 0);
}

static int bind_record(aclshmemx_mc2_ctx_t *ctx, const aclshmemx_mc2_cc_tiling_t *record,
		       const char *call)
{
	if (!mc2_record_is_valid(record, call))
		return ACLSHMEM_INVALID_PARAM;
	if (!mc2_op_name(record->op_type))
		return REFUSE("%s: op_type %u cannot be run; 2, 6, 7, 8, 10 and 18 can", call,
			      record->op_type);
	if (strcmp(record->group_name, ctx->name))
		return REFUSE("%s: the record is for group \"%s\", not \"%s\"", call,
			      record->group_name, ctx->name);
	ctx->bound[record->op_type] = record;
	return 0;
}

int aclshmemx_mc2_set_cc_tiling(aclshmemx_mc2_ctx_t *ctx, uint64_t offset)
{
	if (mc2_lock_client(ctx, __func__))
		return ACLSHMEM_INVALID_PARAM;
	for (uint32_t i = 0; i < ctx->header.count; i++)
		if (ctx->header.offset[i] == offset)
			return unlock(ctx, bind_record(ctx, &ctx->records[i], __func__));
	return unlock(
		ctx, REFUSE("%s: the header lists no record at offset %" PRIu64, __func__, offset));
}

int aclshmemx_mc2_queue_num(aclshmemx_mc2_ctx_t *ctx)
{
	return mc2_lock_client(ctx, __func__) ?: unlock(ctx, ctx->header.queue_num);
}

int aclshmemx_mc2_finalize(aclshmemx_mc2_ctx_t *ctx, bool sync)
{
	int error;

	if (mc2_lock_client(ctx, __func__))
		return ACLSHMEM_INVALID_PARAM;
	for (int handle = 0; !sync && handle < ctx->task_count; handle++) {
		const struct mc2_task *task = &ctx->tasks[handle];

		if (task->op_type != ACLSHMEMX_MC2_CMD_BATCH_WRITE && task->waited < task->units)
			return unlock(ctx, REFUSE("%s: sync is false, but task %d has not been "
						  "waited for and is not a BatchWrite",
						  __func__, handle));
	}
	error = sync ? mc2_retire_client(ctx, __func__) : end_client(ctx, __func__);
	return unlock(ctx,
		      error ?: mc2_injected(ctx, ACLSHMEMX_MC2_DEBUG_FINALIZE_TIMEOUT, __func__));
}

int aclshmemx_mc2_commit(aclshmemx_mc2_ctx_t *ctx, int handle)
{
	struct mc2_task *task = lock_task(ctx, handle, __func__);
	int error;

	if (!task)
		return ACLSHMEM_INVALID_PARAM;
	error = mc2_injected(ctx, ACLSHMEMX_MC2_DEBUG_COMMIT_TIMEOUT, __func__);
	if (!error && task->committed < task->units) {
		task->committed++;
		mc2_notify_server(ctx);
	}
	return unlock(ctx, error);
}

/* Refuses a wait that only another call of the program could end. */
static int check_can_finish(const aclshmemx_mc2_ctx_t *ctx, const struct mc2_task *task,
			    const char *call)
{
	ptrdiff_t handle = task - ctx->tasks;

	if (task->waited == task->units)
		return REFUSE("%s: task %td has only %d to wait for", call, handle, task->units);
	if (task->waited == task->committed)
		return REFUSE("%s: round %d of task %td is not committed", call, task->waited + 1,
			      handle);
	if (mc2_lacks_barrier(ctx, task))
		return REFUSE("%s: not every queue has reached the queue barrier before task %td",
			      call, handle);
	for (const struct mc2_task *other = ctx->tasks; other < ctx->tasks + ctx->task_count;
	     other++)
		if (other->committed < other->units && mc2_runs_before(ctx, other, task))
			return REFUSE(
				"%s: task %td runs before task %td and is not committed in full",
				call, other - ctx->tasks, handle);
	return 0;
}

static int wait_for_unit(aclshmemx_mc2_ctx_t *ctx, struct mc2_task *task, const char *call)
{
	int error = check_can_finish(ctx, task, call) ?:
			    mc2_injected(ctx, ACLSHMEMX_MC2_DEBUG_WAIT_TIMEOUT, call);

	return error ?: await(ctx, task, ++task->waited, call);
}

int aclshmemx_mc2_wait(aclshmemx_mc2_ctx_t *ctx, int handle)
{
	struct mc2_task *task = lock_task(ctx, handle, __func__);

	return task ? unlock(ctx, wait_for_unit(ctx, task, __func__)) : ACLSHMEM_INVALID_PARAM;
}

int aclshmemx_mc2_query(aclshmemx_mc2_ctx_t *ctx, int handle)
{
	struct mc2_task *task = lock_task(ctx, handle, __func__);

	if (!task)
		return ACLSHMEM_INVALID_PARAM;
	if (ctx->error && task->done < task->units)
		return unlock(ctx, ctx->error);
	return unlock(ctx, task->done * (task->step_size ?: 1));
}

int aclshmemx_mc2_iterate(aclshmemx_mc2_ctx_t *ctx, int handle, bool sync, uint16_t *peers, int len)
{
	struct mc2_task *task = lock_task(ctx, handle, __func__);
	int first, ranks, error;

	if (!task)
		return ACLSHMEM_INVALID_PARAM;
	if (!task->step_size)
		return unlock(ctx, REFUSE("%s: task %d is not an AlltoAllV with a step_size",
					  __func__, handle));
	if (!peers || len != task->step_size)
		return unlock(ctx, REFUSE("%s: peers %p with len %d is not room for step_size %d",
					  __func__, (void *)peers, len, task->step_size));
	if ((sync ? task->waited : task->iterated) == task->units)
		return unlock(ctx, 0);
	first = len * (sync ? task->waited : task->iterated++);
	error = sync ? wait_for_unit(ctx, task, __func__) : 0;
	ranks = ctx->block.size;
	for (int i = 0; i < len && !error; i++) {
		int step = (first + i) % ranks;

		peers[i] = (ctx->block.rank + (sync ? ranks - step : step)) % ranks;
	}
	return unlock(ctx, error ?: len);
}

int aclshmemx_mc2_queue_barrier(aclshmemx_mc2_ctx_t *ctx, int queue)
{
	if (mc2_lock_client(ctx, __func__))
		return ACLSHMEM_INVALID_PARAM;
	if (mc2_check_queue(ctx, queue, __func__))
		return unlock(ctx, ACLSHMEM_INVALID_PARAM);
	ctx->barriers[queue]++;
	mc2_notify_server(ctx);
	return unlock(ctx, 0);
}

int aclshmemx_mc2_group_sync(aclshmemx_mc2_ctx_t *ctx, aclshmemx_mc2_ctx_t *other, int handle)
{
	struct mc2_task *task = lock_task(other, handle, __func__);
	struct mc2_gate *gate;
	int error;

	if (!task)
		return ACLSHMEM_INVALID_PARAM;
	gate = mc2_hold_gate(other, task);
	pthread_mutex_unlock(&other->lock);
	if (!gate)
		return REFUSE("%s: out of memory", __func__);
	error = mc2_lock_client(ctx, __func__);
	if (!error) {
		error = mc2_check_room(ctx, __func__);
		if (!error)
			ctx->syncs[ctx->sync_count++] = gate;
		pthread_mutex_unlock(&ctx->lock);
	}
	if (error)
		mc2_drop_gate(gate);
	return error;
}
