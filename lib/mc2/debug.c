// SPDX-License-Identifier: MIT
/* The debug modes that inject failures and log rounds. */
#include "base/error.h"
#include "base/log.h"
#include "mc2/context.h"

#define LOGGED_BYTES 32
#define TIMED_UNITS 30

int mc2_injected(const aclshmemx_mc2_ctx_t *ctx, int mode, const char *call)
{
	bool copy_error = mode == ACLSHMEMX_MC2_DEBUG_COPY_ERROR;

	if (ctx->header.debug_mode != mode)
		return 0;
	return error_report(copy_error ? ACLSHMEM_INNER_ERROR : ACLSHMEM_TIMEOUT_ERROR,
			    "%s: %s, injected by debug_mode %d", call,
			    copy_error ? "a copy failed" : "timed out", mode);
}

static void add_bytes(struct text *text, const char *name, const char *buffer, size_t bytes)
{
	text_add(text, "; %s", name);
	for (size_t i = 0; i < MIN(bytes, LOGGED_BYTES); i++)
		text_add(text, " %02x", (unsigned char)buffer[i]);
}

/* At the level that is shown by default: the program has asked for these. */
void mc2_log_unit(aclshmemx_mc2_ctx_t *ctx, const struct mc2_task *task, int unit, uint64_t ns)
{
	const struct mc2_write *write = task->write_count ? task->owned : NULL;
	struct text text = { 0 };
	int mode = ctx->header.debug_mode;

	if (mode < ACLSHMEMX_MC2_DEBUG_LOG_MESSAGES || mode > ACLSHMEMX_MC2_DEBUG_LOG_TIMINGS)
		return;
	if (mode == ACLSHMEMX_MC2_DEBUG_LOG_TIMINGS) {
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
	if (mode == ACLSHMEMX_MC2_DEBUG_LOG_BUFFERS && write) {
		add_bytes(&text, "first item", write->source, write->bytes);
	} else if (mode == ACLSHMEMX_MC2_DEBUG_LOG_BUFFERS) {
		add_bytes(&text, "send", task->first.source, task->source_bytes);
		add_bytes(&text, "recv", task->first.dest, task->dest_bytes);
	}
	log_message(LOG_WARN, "MC2 group \"%s\": %s", ctx->name, text.chars);
}
