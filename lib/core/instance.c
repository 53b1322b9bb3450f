// SPDX-License-Identifier: MIT
#include "core/instance.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "base/thread.h"
#include "core/window.h"

#define MOST_INSTANCES 256

static struct instance instance_0 = {
	.my_pe = -1,
	.n_pes = -1,
	.live_lock = PTHREAD_MUTEX_INITIALIZER,
};

/* Guards the table and the choice of the current instance. Never held while waiting for a PE. */
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static struct instance *_Atomic table[MOST_INSTANCES] = { &instance_0 };
static bool claimed[MOST_INSTANCES];
static bool forked_from_pe;

struct instance *_Atomic process_instance = &instance_0;
THREAD_LOCAL struct instance *thread_instance;

int instance_missing(const char *call, bool raise)
{
	const char *when = forked_from_pe		 ? "in a forked child, which is not a PE" :
			   instance_current()->n_pes > 0 ? "after finalize" :
							   "before init";

	return (raise ? error_raise : error_report)(ACLSHMEM_NOT_INITED, "%s: called %s", call,
						    when);
}

static int index_of(uint64_t id)
{
	for (int i = 1; id && i < MOST_INSTANCES; i++)
		if (claimed[i] && table[i]->ctx.id == id)
			return i;
	return id ? -1 : 0;
}

static int claim(uint64_t id, struct instance **instance)
{
	int i = index_of(id);

	if (i >= 0 && claimed[i])
		return error_report(ACLSHMEM_INNER_ERROR,
				    "init: instance %" PRIu64 " is already initialised", id);
	if (i < 0) {
		for (i = 1; i < MOST_INSTANCES && claimed[i];)
			i++;
		if (i == MOST_INSTANCES)
			return error_report(ACLSHMEM_INVALID_VALUE,
					    "init: no room for instance %" PRIu64 ": %d exist", id,
					    MOST_INSTANCES - 1);
		if (!table[i]) {
			struct instance *fresh = calloc(1, sizeof(*fresh));

			if (!fresh)
				return error_report(ACLSHMEM_MALLOC_FAILED, "init: out of memory");
			pthread_mutex_init(&fresh->live_lock, NULL);
			table[i] = fresh;
		}
		table[i]->ctx.id = id;
	}
	memset(&table[i]->own_heap, 0, sizeof(**instance) - offsetof(struct instance, own_heap));
	claimed[i] = true;
	*instance = table[i];
	return 0;
}

int instance_claim(uint64_t id, struct instance **instance)
{
	int error;

	pthread_mutex_lock(&table_lock);
	error = claim(id, instance);
	pthread_mutex_unlock(&table_lock);
	return error;
}

static void make_current(struct instance *instance)
{
	process_instance = instance;
	window_show(instance->live ? instance->window : NULL);
	if (instance->live)
		status_set_identity(instance->job->id, instance->my_pe, instance->n_pes);
}

void instance_publish(struct instance *instance)
{
	pthread_mutex_lock(&table_lock);
	forked_from_pe = false;
	instance->live = true;
	make_current(instance);
	pthread_mutex_unlock(&table_lock);
}

static struct instance *find(uint64_t id)
{
	int i = index_of(id);

	return i == 0 || (i > 0 && table[i]->live) ? table[i] : NULL;
}

struct instance *instance_find(uint64_t id)
{
	struct instance *instance;

	pthread_mutex_lock(&table_lock);
	instance = find(id);
	pthread_mutex_unlock(&table_lock);
	return instance;
}

int instance_select(uint64_t id)
{
	struct instance *instance;

	pthread_mutex_lock(&table_lock);
	instance = find(id);
	if (instance && thread_instance)
		thread_instance = instance;
	else if (instance)
		make_current(instance);
	pthread_mutex_unlock(&table_lock);
	if (instance)
		return 0;
	return error_report(ACLSHMEM_INNER_ERROR,
			    "aclshmemx_instance_ctx_set: there is no instance %" PRIu64, id);
}

void instance_withdraw(struct instance *instance)
{
	pthread_mutex_lock(&table_lock);
	pthread_mutex_lock(&instance->live_lock);
	instance->live = false;
	pthread_mutex_unlock(&instance->live_lock);
	make_current(&instance_0);
	pthread_mutex_unlock(&table_lock);
}

void instance_release(struct instance *instance)
{
	pthread_mutex_lock(&table_lock);
	claimed[index_of(instance->ctx.id)] = false;
	/* A failed init has put its own rank in the log and the status record. */
	make_current(process_instance);
	pthread_mutex_unlock(&table_lock);
}

void instance_for_each_live(void (*visit)(struct instance *instance, int arg), int arg)
{
	for (int i = 0; i < MOST_INSTANCES && table[i]; i++) {
		pthread_mutex_lock(&table[i]->live_lock);
		if (table[i]->live)
			visit(table[i], arg);
		pthread_mutex_unlock(&table[i]->live_lock);
	}
}

/* A child is no PE. It keeps the mappings, so it can still read what the heap holds. */
static void disown_in_child(void)
{
	pthread_mutex_init(&table_lock, NULL);
	for (int i = 0; i < MOST_INSTANCES && table[i]; i++) {
		forked_from_pe |= table[i]->live;
		pthread_mutex_init(&table[i]->live_lock, NULL);
		table[i]->live = false;
		table[i]->stream_work = 0;
		claimed[i] = false;
	}
	process_instance = &instance_0;
	thread_instance = NULL;
	window_forget();
	status_forget();
	thread_forget_all();
}

__attribute__((constructor)) static void watch_for_forks(void)
{
	pthread_atfork(NULL, NULL, disown_in_child);
}
