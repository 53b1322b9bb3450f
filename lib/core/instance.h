/* SPDX-License-Identifier: MIT */
/* An instance is this PE's part in one job. This file keeps the table of them; job.c fills one. */
#ifndef CORE_INSTANCE_H
#define CORE_INSTANCE_H

#include <pthread.h>

#include "base/error.h"
#include "base/memory.h"
#include "bootstrap/bootstrap.h"
#include "core/control.h"
#include "transport/backend.h"

/* In the order of ACLSHMEM_ENGINE's choices. */
enum engine {
	ENGINE_AUTO,
	ENGINE_MTE,
	ENGINE_SDMA,
	ENGINE_ROCE,
};

/* Counts the notifications that one block has recorded and no stream has yet taken. */
struct notify {
	_Atomic uint32_t count;
	struct event event;
};

/* Never freed, so a stale pointer finds at worst an instance that is not live. */
struct instance {
	aclshmem_instance_ctx ctx;
	atomic_bool live;
	int my_pe, n_pes; /* -1 before the first init */
	/* Keeps a live instance live, for a thread that has no other claim on it. */
	pthread_mutex_t live_lock;
	/* Queued stream work that will use the instance; finalize waits for it. */
	_Atomic uint32_t stream_work;
	struct event stream_work_done;

	/* From here on: zero when init starts, and of no use once the instance is not live. */
	char *own_heap;
	size_t heap_size;
	_Atomic size_t reach; /* heap_size, or twice that once the HOST_SIDE heap exists */
	const struct bootstrap_job *job;
	struct backend backend;
	struct control control;
	struct remote *remote; /* NULL unless the job uses the network */
	enum engine engine;
	size_t offload_size; /* a non-blocking copy of this size goes to the queue */
	bool check_blocks; /* ACLSHMEM_CHECK */
	int pes_per_cpu; /* rounded up */
	uint64_t control_timeout; /* nanoseconds, or NO_DEADLINE */
	struct memory_limits memory;
	atomic_bool troubled; /* a wait has failed, so later ones check at once */
	atomic_bool told; /* the program has been handed a PE's failure, and carried on */
	atomic_bool leaving; /* finalize is waiting for the stream work */
	atomic_bool closing; /* finalize has given up on the stream work */

	struct bootstrap *bootstrap;
	struct keeper *keeper;
	struct window *window;
	struct heaps *heaps;
	struct teams *teams;
	struct queue *queue;
	struct profile *profile;
	struct notify notifies[ACLSHMEM_MAX_AIV_PER_NPU];
};

extern struct instance *_Atomic process_instance __attribute__((visibility("hidden")));
/* Set while a thread runs stream work, and then used instead of the process's. */
extern THREAD_LOCAL struct instance *thread_instance __attribute__((visibility("hidden")));

static inline struct instance *instance_current(void)
{
	return thread_instance ?: atomic_load_explicit(&process_instance, memory_order_acquire);
}

static inline bool instance_is_live(const struct instance *instance)
{
	return atomic_load_explicit(&instance->live, memory_order_acquire);
}

/* Whether the host has more PEs than they have CPUs. */
static inline bool instance_is_crowded(const struct instance *instance)
{
	return instance->pes_per_cpu > 1;
}

/* Logs or raises, as @raise says, that @call came before init or after finalize. */
int instance_missing(const char *call, bool raise) COLD;

/* The current instance, or NULL after raising an error. */
static inline struct instance *instance_require(const char *call)
{
	struct instance *instance = instance_current();

	if (likely(instance_is_live(instance)))
		return instance;
	instance_missing(call, true);
	return NULL;
}

/* The same for a call that can return an error: it is only logged. */
static inline struct instance *instance_request(const char *call)
{
	struct instance *instance = instance_current();

	if (likely(instance_is_live(instance)))
		return instance;
	instance_missing(call, false);
	return NULL;
}

/* The rank within this host of world rank @pe, or -1 if it is on another. */
static inline int instance_local_rank(const struct instance *instance, int pe)
{
	const struct bootstrap_job *job = instance->job;

	if (likely(job->n_hosts == 1))
		return pe;
	return job->host_of[pe] == job->my_host ? job->local_of[pe] : -1;
}

static inline struct pe_record *instance_own_record(const struct instance *instance)
{
	return &instance->control.records[instance->backend.pe];
}

/* Reserves @id for an init. Returns 0 or a logged error. */
int instance_claim(uint64_t id, struct instance **instance);
/* Makes a claimed instance live and current. */
void instance_publish(struct instance *instance);
/* The live instance @id, or instance 0 in any state; otherwise NULL. */
struct instance *instance_find(uint64_t id);
int instance_select(uint64_t id);
/* Ends the instance's life, so that its parts can be freed; instance 0 becomes current. */
void instance_withdraw(struct instance *instance);
/* Gives up the claim. */
void instance_release(struct instance *instance);
void instance_for_each_live(void (*visit)(struct instance *instance, int arg), int arg);

#endif
