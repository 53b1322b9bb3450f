// SPDX-License-Identifier: MIT
/* An ACL event names its latest mark. Streams hold marks, so the event may go or be used again. */
#include <stdlib.h>

#include "api/acl.h"
#include "base/handle.h"
#include "core/stream.h"

struct mark {
	atomic_int references;
	_Atomic uint64_t reached_at; /* 0 until then */
	struct event reached;
};

struct acl_event {
	pthread_mutex_t lock;
	struct mark *latest;
};

struct mark_wait {
	struct wait wait;
	struct mark *mark;
};

static struct handles events;

static void release_mark(struct mark *mark)
{
	if (mark && !--mark->references)
		free(mark);
}

static aclError no_event(const char *call, aclrtEvent handle)
{
	return error_report(ACL_ERROR_INVALID_PARAM,
			    "%s: event %p does not exist, or has been destroyed", call, handle);
}

/* Sets *@mark to a new reference, or to NULL if the event was never recorded. */
static aclError hold_latest(const char *call, aclrtEvent handle, struct mark **mark)
{
	struct acl_event *event = handle;

	*mark = NULL;
	if (!handle_exists(&events, handle))
		return no_event(call, handle);
	pthread_mutex_lock(&event->lock);
	*mark = event->latest;
	if (*mark)
		(*mark)->references++;
	pthread_mutex_unlock(&event->lock);
	return ACL_SUCCESS;
}

aclError aclrtCreateEvent(aclrtEvent *handle)
{
	struct acl_event *event;

	if (!handle)
		return acl_null(__func__, "the output");
	event = calloc(1, sizeof(*event));
	if (!event || !handle_add(&events, event)) {
		free(event);
		return error_report(ACL_ERROR_BAD_ALLOC, "%s: out of memory", __func__);
	}
	pthread_mutex_init(&event->lock, NULL);
	*handle = event;
	return ACL_SUCCESS;
}

aclError aclrtDestroyEvent(aclrtEvent handle)
{
	if (!handle_remove(&events, handle))
		return no_event(__func__, handle);
	release_mark(((struct acl_event *)handle)->latest);
	free(handle);
	return ACL_SUCCESS;
}

/* A finish(), so that nobody waits for ever on a mark behind work that failed. */
static void reach_mark(void *args)
{
	struct mark *mark = *(struct mark **)args;

	mark->reached_at = clock_now();
	event_wake(&mark->reached);
	release_mark(mark);
}

aclError aclrtRecordEvent(aclrtEvent handle, aclrtStream stream)
{
	static const struct work_type type = { .finish = reach_mark };
	struct acl_event *event = handle;
	struct mark *mark, *unused;
	int error;

	if (!handle_exists(&events, handle))
		return no_event(__func__, handle);
	mark = calloc(1, sizeof(*mark));
	if (!mark)
		return error_report(ACL_ERROR_BAD_ALLOC, "%s: out of memory", __func__);
	mark->references = 2;
	unused = mark;
	error = stream_submit(__func__, stream, &type, &mark, sizeof(struct mark *), false);
	if (!error) {
		pthread_mutex_lock(&event->lock);
		unused = event->latest;
		event->latest = mark;
		pthread_mutex_unlock(&event->lock);
	}
	release_mark(unused);
	return acl_error_of(error);
}

static bool is_reached(struct wait *wait)
{
	return container_of(wait, struct mark_wait, wait)->mark->reached_at;
}

static void describe_mark(struct wait *wait, struct text *text)
{
	(void)wait;
	text_add(text, "waiting for a stream to reach the event");
}

static int run_mark_wait(void *args)
{
	struct mark_wait *wait = args;

	return wait->mark ? wait_until_ready(&wait->wait) : 0;
}

static void finish_mark_wait(void *args)
{
	release_mark(((struct mark_wait *)args)->mark);
}

static aclError prepare_wait(const char *call, aclrtEvent handle, struct mark_wait *wait)
{
	aclError error = hold_latest(call, handle, &wait->mark);

	wait->wait = (struct wait){ .call = call,
				    .instance = instance_current(),
				    .flags = WAIT_IN_PROCESS,
				    .event = wait->mark ? &wait->mark->reached : NULL,
				    .ready = is_reached,
				    .describe = describe_mark };
	return error;
}

aclError aclrtSynchronizeEvent(aclrtEvent handle)
{
	struct mark_wait wait;
	aclError error =
		prepare_wait(__func__, handle, &wait) ?: acl_error_of(run_mark_wait(&wait));

	finish_mark_wait(&wait);
	return error;
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent handle)
{
	static const struct work_type type = { run_mark_wait, finish_mark_wait, WORK_HOLDS };
	struct mark_wait wait;

	return prepare_wait(__func__, handle, &wait) ?:
						       acl_error_of(
							       stream_submit(__func__, stream, &type, &wait, sizeof(wait), false));
}

static aclError time_of(const char *call, const char *name, aclrtEvent handle, int64_t *time)
{
	struct mark *mark;
	aclError error = hold_latest(call, handle, &mark);

	*time = mark ? (int64_t)mark->reached_at : 0;
	release_mark(mark);
	if (error || *time)
		return error;
	return error_report(ACL_ERROR_INVALID_PARAM, "%s: no stream has reached the %s event yet",
			    call, name);
}

aclError aclrtEventElapsedTime(float *ms, aclrtEvent start, aclrtEvent end)
{
	int64_t from, to;
	aclError error;

	if (!ms)
		return acl_null(__func__, "the output");
	error = time_of(__func__, "start", start, &from) ?: time_of(__func__, "end", end, &to);
	if (!error)
		*ms = (float)((double)(to - from) / NS_PER_MS);
	return error;
}
