// SPDX-License-Identifier: MIT
#include "core/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/thread.h"

struct launch_block {
	struct wait idle;
	struct crew *crew;
	int index;
	pthread_t thread;
	atomic_bool wanted;
	struct event event;
	atomic_bool returned;
	/* Its part in launch_together(). */
	bool gave_up;
	const void *team;
	int (*run)(void *args);
	void *args;
	int result;
};

/* The threads of one stream's launches. */
struct crew {
	struct launch launch; /* no kernel tells the threads to end */
	struct instance *instance;
	struct stream *stream;
	int threads;
	atomic_int running, arrived, error;
	_Atomic uint32_t meetings;
	struct event event;
	struct launch_block blocks[ACLSHMEM_MAX_AIV_PER_NPU];
};

struct meeting {
	struct wait wait;
	struct crew *crew;
	uint32_t number;
};

static THREAD_LOCAL struct crew *own_crew;
static THREAD_LOCAL struct launch_block *own_block;

int launch_block_index(void)
{
	return own_block ? own_block->index : 0;
}

int launch_block_count(void)
{
	return own_block ? own_block->crew->launch.blocks : 1;
}

static void run_block(struct launch_block *block)
{
	struct crew *crew = block->crew;
	int raised;

	own_block = block;
	thread_instance = crew->instance;
	crew->launch.kernel(crew->launch.arg);
	own_block = NULL;
	raised = error_take_raised();
	if (raised)
		crew->error = raised;
	block->returned = true;
	if (!--crew->running)
		event_wake(&crew->event);
}

static bool is_wanted(struct wait *wait)
{
	return atomic_exchange(&container_of(wait, struct launch_block, idle)->wanted, false);
}

static void *serve(void *arg)
{
	struct launch_block *block = arg;

	thread_stream = block->crew->stream;
	block->idle = (struct wait){ .flags = WAIT_IN_PROCESS,
				     .event = &block->event,
				     .ready = is_wanted };
	while (!wait_until_ready(&block->idle) && block->crew->launch.kernel)
		run_block(block);
	return NULL;
}

static void call_up(struct launch_block *block)
{
	block->wanted = true;
	event_wake(&block->event);
}

static int hire(int blocks)
{
	if (!own_crew) {
		own_crew = calloc(1, sizeof(*own_crew));
		if (!own_crew)
			return ENOMEM;
		own_crew->stream = thread_stream;
		own_crew->blocks[0].crew = own_crew;
		own_crew->threads = 1;
	}
	for (; own_crew->threads < blocks; own_crew->threads++) {
		struct launch_block *block = &own_crew->blocks[own_crew->threads];
		int error;

		block->crew = own_crew;
		block->index = own_crew->threads;
		error = thread_start(&block->thread, "aclshmem-block", serve, block);
		if (error)
			return error;
	}
	return 0;
}

static struct meeting *meeting_of(struct wait *wait)
{
	return container_of(wait, struct meeting, wait);
}

static bool all_returned(struct wait *wait)
{
	return !meeting_of(wait)->crew->running;
}

static void describe_running(struct wait *wait, struct text *text)
{
	text_add(text, "waiting for %d blocks to return", meeting_of(wait)->crew->running);
}

int launch_run(const struct launch *launch)
{
	int error = hire(launch->blocks);
	struct crew *crew = own_crew;
	struct meeting end;

	if (error)
		return error_raise(ACLSHMEM_INNER_ERROR,
				   "aclshmemx_launch: cannot start %d blocks: %s", launch->blocks,
				   strerror(error));
	crew->launch = *launch;
	crew->instance = thread_instance;
	crew->running = launch->blocks;
	crew->arrived = crew->error = 0;
	for (int i = 0; i < launch->blocks; i++) {
		crew->blocks[i].returned = false;
		crew->blocks[i].gave_up = false;
	}
	for (int i = 1; i < launch->blocks; i++)
		call_up(&crew->blocks[i]);
	run_block(&crew->blocks[0]);

	/* With no instance this wait cannot fail: the blocks must be gone before the next work. */
	end = (struct meeting){
		.wait = { .call = "aclshmemx_launch",
			  .flags = WAIT_IN_PROCESS,
			  .event = &crew->event,
			  .ready = all_returned,
			  .describe = describe_running },
		.crew = crew,
	};
	wait_until_ready(&end.wait);
	return crew->error;
}

void launch_end_blocks(void)
{
	if (!own_crew)
		return;
	own_crew->launch.kernel = NULL;
	for (int i = 1; i < own_crew->threads; i++)
		call_up(&own_crew->blocks[i]);
	for (int i = 1; i < own_crew->threads; i++)
		thread_join(own_crew->blocks[i].thread);
	free(own_crew);
}

static bool meeting_is_over(struct wait *wait)
{
	return meeting_of(wait)->crew->meetings == meeting_of(wait)->number;
}

static void describe_meeting(struct wait *wait, struct text *text)
{
	struct crew *crew = meeting_of(wait)->crew;

	text_add(text, "waiting in block %d with %d of the launch's %d blocks", own_block->index,
		 crew->arrived, crew->launch.blocks);
}

static int meeting_is_hopeless(struct wait *wait, struct verdict *verdict)
{
	struct crew *crew = meeting_of(wait)->crew;

	for (int i = 0; i < crew->launch.blocks; i++) {
		if (crew->blocks[i].returned) {
			text_add(
				&verdict->reason,
				"block %d returned without making this call, which every block of a launch must make",
				i);
			return ACLSHMEMX_MISMATCH;
		}
	}
	return 0;
}

static void run_for_all(struct crew *crew)
{
	for (int i = 0; i < crew->launch.blocks; i++) {
		struct launch_block *block = &crew->blocks[i];
		int first = 0;

		while (crew->blocks[first].team != block->team)
			first++;
		if (first < i)
			block->result = crew->blocks[first].result;
		else
			block->result = block->run ? block->run(block->args) : 0;
	}
}

int launch_together(const char *call, const void *team, int (*run)(void *args), void *args)
{
	struct launch_block *block = own_block;
	struct meeting meeting;
	struct crew *crew;

	if (likely(!block) || block->crew->launch.blocks == 1)
		return run ? run(args) : 0;
	crew = block->crew;
	/* A block that left a meeting unfinished must not be counted twice. */
	if (block->gave_up)
		return error_raise(ACLSHMEMX_MISMATCH,
				   "%s: an earlier barrier of this launch failed", call);
	block->team = team;
	block->run = run;
	block->args = args;
	meeting = (struct meeting){
		.wait = { .call = call,
			  .flags = WAIT_IN_PROCESS,
			  .event = &crew->event,
			  .ready = meeting_is_over,
			  .describe = describe_meeting,
			  .hopeless = meeting_is_hopeless },
		.crew = crew,
		.number = crew->meetings + 1,
	};
	if (++crew->arrived == crew->launch.blocks) {
		/* What it runs may itself be a collective, for which the blocks have now met. */
		own_block = NULL;
		run_for_all(crew);
		own_block = block;
		crew->arrived = 0;
		crew->meetings = meeting.number;
		event_wake(&crew->event);
	} else if (wait_until_ready(&meeting.wait)) {
		block->gave_up = true;
		return ACLSHMEMX_MISMATCH;
	}
	return block->result;
}
