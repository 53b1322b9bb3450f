/* SPDX-License-Identifier: MIT */
/* Streams: each is a queue of functions and a thread that runs them in order. */
#ifndef CORE_STREAM_H
#define CORE_STREAM_H

#include "acl/acl_rt.h"
#include "core/wait.h"

struct stream;

/* The stream whose work this thread runs, if any. */
extern THREAD_LOCAL struct stream *thread_stream __attribute__((visibility("hidden")));

enum work_flags {
	/* It may wait for other PEs or streams, so stream_settle() does not wait for it. */
	WORK_HOLDS = 1,
};

struct work_type {
	/* Optional. Returns 0 or an error. One that the thread raises meanwhile counts too. */
	int (*run)(void *args);
	/* Optional. Follows run(), or takes its place when the work is dropped. */
	void (*finish)(void *args);
	unsigned int flags;
};

/* NULL if there is no memory. */
struct stream *stream_create(void);
/* Waits for its work first. Returns that work's error, if any. */
int stream_destroy(struct stream *stream, const char *call);
/* The default stream for NULL. For a bad @handle, NULL after logging or raising an error. */
struct stream *stream_find(const char *call, aclrtStream handle, bool raise);

/*
 * Queues work with a copy of @args; it will run with the instance that is current now. On failure
 * it calls finish(), and logs or raises the error that it returns.
 */
int stream_submit(const char *call, aclrtStream handle, const struct work_type *type, void *args,
		  size_t size, bool raise);

/* Waits for the work queued so far. Returns, and forgets, the error of any that failed. */
int stream_synchronize(struct stream *stream, const char *call, uint64_t timeout);

/*
 * For blocking calls, which follow the default stream's work. stream_drain() waits for all of it,
 * stream_settle() only until it holds. Inside stream work both return at once.
 */
int stream_drain(const char *call, unsigned int flags, uint64_t timeout);
int stream_settle(const char *call);
extern atomic_uint streams_pending __attribute__((visibility("hidden")));

static inline bool stream_all_idle(void)
{
	return !atomic_load_explicit(&streams_pending, memory_order_acquire);
}

/* Whether no stream, nor a program of one thread, can run until the caller does. */
bool stream_none_can_run(void);

/* Waits until no stream has work for @instance; after @timeout, makes that work's waits fail. */
int stream_leave_instance(struct instance *instance, const char *call, uint64_t timeout);

#endif
