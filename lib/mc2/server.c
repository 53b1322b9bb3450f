// SPDX-License-Identifier: MIT
/* The server: which unit runs next, and what it waits for first. */
#include "base/error.h"
#include "mc2/context.h"

bool mc2_lacks_barrier(const aclshmemx_mc2_ctx_t *ctx, const struct mc2_task *task)
{
	for (int queue = 0; queue < mc2_queues(ctx); queue++)
		if (ctx->barriers[queue] < task->barriers)
			return true;
	return false;
}

/* Tasks run in the order of their handles, but a queue barrier orders the BatchWrites around it. */
bool mc2_runs_before(const aclshmemx_mc2_ctx_t *ctx, const struct mc2_task *a,
		     const struct mc2_task *b)
{
	if (a->write_count && b->write_count && a->barriers != b->barriers)
		return a->barriers < b->barriers;
	return a < b && !mc2_lacks_barrier(ctx, a);
}

/* Once the client has ended, what it did not commit is not waited for. */
static bool is_unfinished(const aclshmemx_mc2_ctx_t *ctx, const struct mc2_task *task)
{
	return task->done < (ctx->has_client ? task->units : task->committed);
}

/* The task that has the next unit to run, if that is committed. */
static struct mc2_task *next_task(aclshmemx_mc2_ctx_t *ctx)
{
	struct mc2_task *next = NULL;

	for (struct mc2_task *task = ctx->tasks; task < ctx->tasks + ctx->task_count; task++)
		if (is_unfinished(ctx, task) && !mc2_lacks_barrier(ctx, task) &&
		    (!next || mc2_runs_before(ctx, task, next)))
			next = task;
	return next && next->done < next->committed && !ctx->error ? next : NULL;
}

/* Without the lock: while the server is busy, the header, the task and its gates stay. */
static int run_unit(aclshmemx_mc2_ctx_t *ctx, struct mc2_task *task, int unit)
{
	uint64_t start = clock_now();
	int error;

	if (ctx->header.debug_mode == ACLSHMEMX_MC2_DEBUG_ONLY_COMPUTE)
		return 0;
	error = mc2_injected(ctx, ACLSHMEMX_MC2_DEBUG_NOTIFY_TIMEOUT, task->first.call) ?:
			mc2_injected(ctx, ACLSHMEMX_MC2_DEBUG_COPY_ERROR, task->first.call);
	for (int i = 0; !unit && i < task->syncs && !error; i++)
		error = mc2_pass_gate(ctx->syncs[i], ctx->timeout);
	error = error ?: mc2_transfer(ctx, task, unit);
	if (!error)
		mc2_log_unit(ctx, task, unit, clock_now() - start);
	return error;
}

static void stop_on(aclshmemx_mc2_ctx_t *ctx, int error)
{
	ctx->error = error;
	for (int handle = 0; handle < ctx->task_count; handle++)
		mc2_open_gate(&ctx->tasks[handle], error);
}

static int serve(void *arg)
{
	aclshmemx_mc2_ctx_t *ctx = *(aclshmemx_mc2_ctx_t **)arg;
	struct mc2_task *task;

	pthread_mutex_lock(&ctx->lock);
	while ((task = next_task(ctx))) {
		int error;

		pthread_mutex_unlock(&ctx->lock);
		event_wake(&ctx->progress);
		error = run_unit(ctx, task, task->done);
		pthread_mutex_lock(&ctx->lock);
		if (error)
			stop_on(ctx, error);
		else if (++task->done == task->units)
			mc2_open_gate(task, 0);
	}
	ctx->busy = false;
	pthread_mutex_unlock(&ctx->lock);
	event_wake(&ctx->progress);
	/* The context keeps the error. Were the stream to, it would drop the next client's work. */
	error_take_raised();
	return 0;
}

void mc2_notify_server(aclshmemx_mc2_ctx_t *ctx)
{
	static const struct work_type type = { .run = serve, .flags = WORK_HOLDS };
	struct instance *callers = thread_instance;
	struct mc2_task *task = ctx->busy ? NULL : next_task(ctx);
	int error;

	if (!task)
		return;
	/* Stream work belongs to the instance that is current when it is queued. */
	thread_instance = ctx->block.instance;
	error = team_block_check(&ctx->block, task->first.call) ?:
			stream_submit(task->first.call, ctx->server, &type, &ctx, sizeof(ctx),
				      false);
	thread_instance = callers;
	if (error)
		stop_on(ctx, error);
	else
		ctx->busy = true;
}
