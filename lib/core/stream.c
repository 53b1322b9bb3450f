// SPDX-License-Identifier: MIT
#include "core/stream.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/handle.h"
#include "base/log.h"
#include "base/thread.h"
#include "core/launch.h"

struct work {
	struct work *next;
	const struct work_type *type;
	const char *call;
	struct instance *instance;
	alignas(max_align_t) char args[];
};

struct stream {
	pthread_mutex_t lock; /* guards the list, and starting the thread */
	struct work *first, *last;
	bool started;
	pthread_t thread;
	unsigned int forks; /* the count when its thread and lock were made */

	_Atomic uint64_t queued, done;
	_Atomic uint64_t awaited; /* a thread is blocked, with no timeout, until this is done */
	const char *_Atomic running;
	atomic_bool held, closing;
	atomic_int error;
	struct instance *_Atomic failed_in;
	struct event wanted; /* its thread sleeps here */
	struct event progress; /* those who wait for it, here */
};

struct stream_wait {
	struct wait wait;
	struct stream *stream;
	uint64_t mark;
};

atomic_uint streams_pending;
static struct stream default_stream = { .lock = PTHREAD_MUTEX_INITIALIZER };
static struct handles streams;
static unsigned int forks;
THREAD_LOCAL struct stream *thread_stream;

static void reset(struct stream *stream)
{
	*stream = (struct stream){ .lock = PTHREAD_MUTEX_INITIALIZER, .forks = forks };
}

/* A child has none of the threads, so its streams start empty. */
static void count_fork(void)
{
	forks++;
	streams_pending = 0;
	reset(&default_stream);
}

__attribute__((constructor)) static void watch_for_forks(void)
{
	pthread_atfork(NULL, NULL, count_fork);
}

struct stream *stream_create(void)
{
	struct stream *stream = malloc(sizeof(*stream));

	if (stream) {
		reset(stream);
		if (handle_add(&streams, stream))
			return stream;
	}
	free(stream);
	return NULL;
}

struct stream *stream_find(const char *call, aclrtStream handle, bool raise)
{
	struct stream *stream = handle;

	if (!handle)
		return &default_stream;
	if (!handle_exists(&streams, handle)) {
		(raise ? error_raise : error_report)(
			ACLSHMEM_INVALID_PARAM,
			"%s: stream %p does not exist, or has been destroyed", call, handle);
		return NULL;
	}
	if (stream->forks != forks)
		reset(stream);
	return stream;
}

static struct stream_wait *stream_wait_of(struct wait *wait)
{
	return container_of(wait, struct stream_wait, wait);
}

static bool is_wanted(struct wait *wait)
{
	struct stream *stream = stream_wait_of(wait)->stream;

	return stream->done != stream->queued || stream->closing;
}

static void run(struct stream *stream, struct work *work)
{
	struct instance *instance = work->instance;

	thread_instance = instance;
	stream->running = work->call;
	if (work->type->flags & WORK_HOLDS) {
		stream->held = true;
		event_wake(&stream->progress);
	}
	/* A signal must not announce data that never came. */
	if (work->type->run && !stream->error) {
		int error = work->type->run(work->args), raised = error_take_raised();

		if (error || raised) {
			stream->failed_in = instance;
			stream->error = error ?: raised;
		}
	} else if (work->type->run) {
		log_message(LOG_WARN, "%s: dropped, because earlier work on its stream failed",
			    work->call);
	}
	if (work->type->finish)
		work->type->finish(work->args);
	free(work);
	thread_instance = NULL;

	stream->held = false;
	streams_pending--;
	if (!--instance->stream_work)
		event_wake(&instance->stream_work_done);
	stream->done++;
	event_wake(&stream->progress);
}

static void *serve(void *arg)
{
	struct stream *stream = arg;
	struct stream_wait idle = {
		.wait = { .flags = WAIT_IN_PROCESS, .event = &stream->wanted, .ready = is_wanted },
		.stream = stream,
	};

	thread_stream = stream;
	for (;;) {
		struct work *work, *next;

		wait_until_ready(&idle.wait);
		pthread_mutex_lock(&stream->lock);
		work = stream->first;
		stream->first = NULL;
		pthread_mutex_unlock(&stream->lock);
		if (!work)
			break;
		for (; work; work = next) {
			next = work->next;
			run(stream, work);
		}
	}
	launch_end_blocks();
	return NULL;
}

/* Returns 0 or an errno. */
static int append(struct stream *stream, struct work *work)
{
	int error = 0;

	pthread_mutex_lock(&stream->lock);
	if (!stream->started)
		error = thread_start(&stream->thread, "aclshmem-stream", serve, stream);
	if (!error) {
		stream->started = true;
		*(stream->first ? &stream->last->next : &stream->first) = work;
		stream->last = work;
		work->instance->stream_work++;
		streams_pending++;
		stream->queued++;
	}
	pthread_mutex_unlock(&stream->lock);
	event_wake(&stream->wanted);
	return error;
}

int stream_submit(const char *call, aclrtStream handle, const struct work_type *type, void *args,
		  size_t size, bool raise)
{
	struct stream *stream = stream_find(call, handle, raise);
	struct work *work = stream ? malloc(sizeof(*work) + size) : NULL;
	int error = ENOMEM;

	if (work) {
		*work = (struct work){ .type = type, .call = call, .instance = instance_current() };
		memcpy(work->args, args, size);
		error = append(stream, work);
		if (!error)
			return 0;
		free(work);
	}
	if (type->finish)
		type->finish(args);
	if (!stream)
		return ACLSHMEM_INVALID_PARAM;
	return (raise ? error_raise : error_report)(
		ACLSHMEM_MALLOC_FAILED, "%s: cannot queue the work: %s", call, strerror(error));
}

static bool reached_mark(struct wait *wait)
{
	return stream_wait_of(wait)->stream->done >= stream_wait_of(wait)->mark;
}

static bool settled(struct wait *wait)
{
	return reached_mark(wait) || stream_wait_of(wait)->stream->held;
}

static void describe_stream(struct wait *wait, struct text *text)
{
	struct stream *stream = stream_wait_of(wait)->stream;

	text_add(text, "waiting for %" PRIu64 " of the calls on ",
		 stream_wait_of(wait)->mark - stream->done);
	if (stream == &default_stream)
		text_add(text, "the default stream");
	else
		text_add(text, "stream %p", (void *)stream);
	text_add(text, ", which is in %s", stream->running ?: "none yet");
}

static int wait_for_stream(struct stream *stream, const char *call,
			   bool (*ready)(struct wait *wait), unsigned int flags, uint64_t timeout)
{
	struct stream_wait wait = {
		.wait = { .call = call,
			  .instance = instance_current(),
			  .flags = flags | WAIT_IN_PROCESS,
			  .timeout = timeout,
			  .event = &stream->progress,
			  .ready = ready,
			  .describe = describe_stream },
		.stream = stream,
		.mark = stream->queued,
	};
	bool binding = !timeout && ready == reached_mark;
	int error;

	if (binding)
		stream->awaited = wait.mark;
	error = wait_until_ready(&wait.wait);
	if (binding && error)
		stream->awaited = 0;
	return error;
}

int stream_synchronize(struct stream *stream, const char *call, uint64_t timeout)
{
	if (stream == thread_stream)
		return error_report(ACLSHMEM_INVALID_PARAM,
				    "%s: work on a stream cannot wait for that same stream", call);
	return wait_for_stream(stream, call, reached_mark, WAIT_RETURNS_ERRORS | WAIT_MAY_EXPIRE, timeout) ?:
		       atomic_exchange(&stream->error, 0) ? ACLSHMEM_INNER_ERROR :
							    0;
}

int stream_destroy(struct stream *stream, const char *call)
{
	int error = stream_synchronize(stream, call, 0);

	if (stream->done != stream->queued && error)
		return error;
	handle_remove(&streams, stream);
	stream->closing = true;
	event_wake(&stream->wanted);
	if (stream->started)
		thread_join(stream->thread);
	free(stream);
	return error;
}

int stream_drain(const char *call, unsigned int flags, uint64_t timeout)
{
	if (likely(stream_all_idle()) || thread_instance)
		return 0;
	return wait_for_stream(&default_stream, call, reached_mark, flags, timeout);
}

int stream_settle(const char *call)
{
	if (likely(stream_all_idle()) || thread_instance)
		return 0;
	return wait_for_stream(&default_stream, call, settled, 0, 0);
}

bool stream_none_can_run(void)
{
	struct stream *stream = thread_stream;

	if (!stream)
		return stream_all_idle();
	return (stream->awaited > stream->done || thread_instance->leaving) &&
	       launch_block_count() == 1 && streams_pending == stream->queued - stream->done;
}

static bool instance_is_unused(struct wait *wait)
{
	return !wait->instance->stream_work;
}

static void describe_instance_work(struct wait *wait, struct text *text)
{
	text_add(text, "waiting for %u of the calls on this PE's streams",
		 wait->instance->stream_work);
}

int stream_leave_instance(struct instance *instance, const char *call, uint64_t timeout)
{
	struct wait wait = {
		.call = call,
		.instance = instance,
		.flags = WAIT_IN_PROCESS | WAIT_RETURNS_ERRORS,
		.timeout = timeout,
		.event = &instance->stream_work_done,
		.ready = instance_is_unused,
		.describe = describe_instance_work,
	};
	int error;

	instance->leaving = true;
	error = wait_until_ready(&wait);
	/* The heap cannot be unmapped under running work, so there is no way but to wait on. */
	wait.timeout = 0;
	instance->closing = error;
	while (!instance_is_unused(&wait))
		wait_until_ready(&wait);
	/* The default stream outlives the job, and must not drop the next one's work. */
	if (default_stream.failed_in == instance)
		default_stream.error = 0;
	return error;
}
