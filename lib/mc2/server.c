// SPDX-License-Identifier: MIT
/* The server: which unit runs next, what it waits for first, and the debug modes. */
#include <stdlib.h>

#include "base/error.h"
#include "base/log.h"
#include "mc2/context.h"

#define LOGGED_BYTES 32
#define TIMED_UNITS 30

struct mc2_gate *mc2_hold_gate(const aclshmemx_mc2_ctx_t *ctx, struct mc2_task *task)
{
	struct mc2_gate *gate = task->gate ?: calloc(1, sizeof(*gate));

	if (!gate)
		return NULL;
	gate->references++;
	if (task->done == task->units || ctx->error) {
		gate->result = task->done == task->units ? 0 : ctx->error;
	} else if (!task->gate) {
		gate->result = MC2_GATE_CLOSED;
		gate->references++;
		task->gate = gate;
	}
	return gate;
}

void mc2_drop_gate(struct mc2_gate *gate)
{
	if (--gate->references == 0)
		free(gate);
}

void mc2_open_gate(struct mc2_task *task, int result)
{
	if (!task->gate)
		return;
	task->gate->result = result;
	event_wake(&task->gate->opened);
	mc2_drop_gate(task->gate);
	task->gate = NULL;
}

struct gate_wait {
	struct wait wait;
	struct mc2_gate *gate;
};

static bool gate_is_open(struct wait *wait)
{
	return container_of(wait, struct gate_wait, wait)->gate->result != MC2_GATE_CLOSED;
}

static void describe_gate(struct wait *wait, struct text *text)
{
	(void)wait;
	text_add(text, "waiting for the task of the other group to end");
}

static int pass_gate(struct mc2_gate *gate, uint64_t timeout)
{
	struct gate_wait waiter = { .wait = { .call = "aclshmemx_mc2_group_sync",
					      .ready = gate_is_open,
					      .describe = describe_gate,
					      .event = &gate->opened,
					      .flags = WAIT_IN_PROCESS | WAIT_RETURNS_ERRORS,
					      .timeout = timeout },
				    .gate = gate };
	int error = wait_until_ready(&waiter.wait);

	if (error || !gate->result)
		return error;
	return error_report(gate->result, "%s: the task of the other group failed or was cut short",
			    waiter.wait.call);
}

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

static void add_bytes(struct text *text, const char *name, const char *buffer, size_t bytes)
{
	text_add(text, "; %s", name);
	for (size_t i = 0; i < MIN(bytes, LOGGED_BYTES); i++)
		text_add(text, " %02x", (unsigned char)buffer[i]);
}

/* At the level that is shown by default: the program has asked for these. */
static void log_unit(aclshmemx_mc2_ctx_t *ctx, const struct mc2_task *task, int unit, uint64_t ns)
{
	const struct mc2_write *write = task->write_count ? task->owned : NULL;
	struct text text = { 0 };

	if (ctx->header.debug_mode == ACLSHMEMX_MC2_DEBUG_LOG_TIMINGS) {
		ctx->timed_ns += ns;
		if (++ctx->timed_units < TIMED_UNITS)
			return;
		text_add(&text, "%d rounds took %.1f us each", TIMED_UNITS,
			 (double)ctx->timed_ns / TIMED_UNITS / NS_PER_US);
		ctx->timed_ns = ctx->timed_units = 0;
	} else {
		text_add(&text, "%s task %td, round %d of %d", mc2_op_name(task->op_type),
			 task - ctx->tasks, unit + 1, task->units);
	}
	if (ctx->header.debug_mode == ACLSHMEMX_MC2_DEBUG_LOG_BUFFERS && write) {
		add_bytes(&text, "first item", write->source, write->bytes);
	} else if (ctx->header.debug_mode == ACLSHMEMX_MC2_DEBUG_LOG_BUFFERS) {
		add_bytes(&text, "send", task->first.source, task->source_bytes);
		add_bytes(&text, "recv", task->first.dest, task->dest_bytes);
	}
	log_message(LOG_WARN, "MC2 group \"%s\": %s", ctx->name, text.chars);
}

/* Without the lock: while the server is busy, the header, the task and its gates stay. */
static int run_unit(aclshmemx_mc2_ctx_t *ctx, struct mc2_task *task, int unit)
{
	uint64_t start = clock_now();
	int mode = ctx->header.debug_mode, error;

	if (mode == ACLSHMEMX_MC2_DEBUG_ONLY_COMPUTE)
		return 0;
	error = mc2_injected(ctx, ACLSHMEMX_MC2_DEBUG_NOTIFY_TIMEOUT, task->first.call) ?:
			mc2_injected(ctx, ACLSHMEMX_MC2_DEBUG_COPY_ERROR, task->first.call);
	for (int i = 0; !unit && i < task->syncs && !error; i++)
		error = pass_gate(ctx->syncs[i], ctx->timeout);
	error = error ?: mc2_transfer(ctx, task, unit);
	if (!error && mode >= ACLSHMEMX_MC2_DEBUG_LOG_MESSAGES &&
	    mode <= ACLSHMEMX_MC2_DEBUG_LOG_TIMINGS)
		log_unit(ctx, task, unit, clock_now() - start);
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
