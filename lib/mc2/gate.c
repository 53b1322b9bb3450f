// SPDX-License-Identifier: MIT
/* Gates, by which a group sync holds one context's tasks until a task of another has ended. */
#include <stdlib.h>

#include "base/error.h"
#include "mc2/context.h"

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

int mc2_pass_gate(struct mc2_gate *gate, uint64_t timeout)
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
