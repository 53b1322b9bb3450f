// SPDX-License-Identifier: MIT
/*
 * Each PE's lifeline is a robust futex word, owned by a thread that does nothing else: its keeper.
 * The kernel marks the word when that thread ends, so at any death or exec, and early in it. That
 * holds across PID namespaces and whatever a forked child keeps open. Reading it is one load.
 */
#include "core/liveness.h"

#include <linux/futex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"
#include "core/remote.h"

enum keeper_state {
	KEEPER_STARTING,
	KEEPER_RUNNING,
	KEEPER_REFUSED,
	KEEPER_STOPPING,
};

struct keeper {
	pthread_t thread;
	struct robust_list_head list;
	struct robust_list entry;
	_Atomic enum keeper_state state;
	struct event started;
};

/* Keeps the process alive while one of its threads wakes the other PEs' keepers. */
static pthread_mutex_t spreading_exit = PTHREAD_MUTEX_INITIALIZER;

void liveness_obey_exit(const struct instance *instance)
{
	uint32_t request = instance->control.header->exit_request;

	if (!request)
		return;
	pthread_mutex_lock(&spreading_exit);
	pthread_mutex_unlock(&spreading_exit);
	remote_request_exit(instance, (int)(request & ~EXIT_REQUESTED));
	error_exit((int)(request & ~EXIT_REQUESTED));
}

void liveness_request_exit(struct instance *instance, int status)
{
	uint32_t none = 0;

	pthread_mutex_lock(&spreading_exit);
	atomic_compare_exchange_strong(&instance->control.header->exit_request, &none,
				       EXIT_REQUESTED | (status & 0xff));
	for (int pe = 0; pe < instance->control.n_pes; pe++)
		event_wake(&instance->control.records[pe].keeper);
	pthread_mutex_unlock(&spreading_exit);
}

static void *keep(void *arg)
{
	struct instance *instance = arg;
	struct pe_record *record = instance_own_record(instance);
	struct keeper *keeper = instance->keeper;
	bool refused;

	keeper->entry.next = &keeper->list.list;
	keeper->list.list.next = &keeper->entry;
	keeper->list.futex_offset =
		(long)((uintptr_t)&record->lifeline - (uintptr_t)&keeper->entry);
	record->lifeline = gettid();
	refused = syscall(SYS_set_robust_list, &keeper->list, sizeof(keeper->list));
	keeper->state = refused ? KEEPER_REFUSED : KEEPER_RUNNING;
	event_wake(&keeper->started);

	for (;;) {
		uint32_t ticket = event_arm(&record->keeper);

		liveness_obey_exit(instance);
		if (keeper->state == KEEPER_STOPPING)
			return NULL;
		event_sleep(&record->keeper, ticket, NO_DEADLINE);
	}
}

static void announce_exit(struct instance *instance, int status)
{
	liveness_announce(instance, status ? FATE_FAILED : FATE_EXITED, -1);
}

static void at_exit(int status, void *unused)
{
	(void)unused;
	error_keep_exit_status(status);
	instance_for_each_live(announce_exit, status & 0xff);
}

static void watch_for_exit(void)
{
	on_exit(at_exit, NULL);
}

int liveness_start(struct instance *instance)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct keeper *keeper = calloc(1, sizeof(*keeper));
	int error;

	if (!keeper)
		return error_report(ACLSHMEM_MALLOC_FAILED, "init: out of memory");
	pthread_once(&once, watch_for_exit);
	instance->keeper = keeper;
	error = thread_start(&keeper->thread, "aclshmem-keeper", keep, instance);
	if (error) {
		free(keeper);
		instance->keeper = NULL;
		return error_report(ACLSHMEM_INNER_ERROR, "init: cannot start a thread: %s",
				    strerror(error));
	}
	for (;;) {
		uint32_t ticket = event_arm(&keeper->started);

		if (keeper->state != KEEPER_STARTING)
			break;
		event_sleep(&keeper->started, ticket, NO_DEADLINE);
	}
	if (keeper->state == KEEPER_REFUSED)
		return error_report(
			ACLSHMEM_NOT_SUPPORTED,
			"init: set_robust_list() is refused here, so a dead PE would go unnoticed");
	return 0;
}

void liveness_stop(struct instance *instance)
{
	if (!instance->keeper)
		return;
	instance_own_record(instance)->fate = FATE_LEFT;
	instance->keeper->state = KEEPER_STOPPING;
	event_wake(&instance_own_record(instance)->keeper);
	thread_join(instance->keeper->thread);
	free(instance->keeper);
}

void liveness_announce(struct instance *instance, enum fate fate, int cause)
{
	struct pe_record *record = instance_own_record(instance);

	/* First, because this host's hub passes on whatever it reads in the record. */
	if (instance->remote)
		remote_announce(instance, fate, cause);
	record->cause = cause;
	record->fate = fate;
}

enum fate liveness_fate(const struct instance *instance, int pe)
{
	int local = instance_local_rank(instance, pe);
	const struct pe_record *record;
	enum fate fate;

	if (local < 0)
		return remote_fate(instance, pe, NULL);
	record = &instance->control.records[local];
	if (record->lifeline & FUTEX_OWNER_DIED) {
		fate = record->fate;
		return fate < FATE_LEFT ? FATE_DIED : fate;
	}
	/* An exit counts only once it is over: a later exit handler may still call finalize. */
	fate = record->fate;
	return fate > FATE_LEFT ? FATE_RUNNING : fate;
}

int liveness_find(const struct instance *instance, enum fate least)
{
	for (int pe = 0; pe < instance->n_pes; pe++)
		if (liveness_fate(instance, pe) >= least)
			return pe;
	return -1;
}

int liveness_culprit(const struct instance *instance, int pe)
{
	int local = instance_local_rank(instance, pe), cause = -1;

	if (liveness_fate(instance, pe) != FATE_FOLLOWED)
		return pe;
	if (local < 0)
		remote_fate(instance, pe, &cause);
	else
		cause = instance->control.records[local].cause;
	return cause >= 0 && cause < instance->n_pes ? cause : pe;
}

void liveness_describe(const struct instance *instance, int pe, struct text *text)
{
	static const char *const stories[] = {
		[FATE_RUNNING] = "has failed",
		[FATE_LEAVING] = "is in aclshmem_finalize",
		[FATE_LEFT] = "has left the job by aclshmem_finalize",
		[FATE_EXITED] = "has exited without calling aclshmem_finalize",
		[FATE_FAILED] = "has exited with an error, without calling aclshmem_finalize",
		[FATE_DIED] = "has died",
		[FATE_FOLLOWED] = "has ended because another PE failed",
		[FATE_UNREACHABLE] = "cannot be reached: the link to its host is lost",
	};

	text_add(text, "PE %d %s", pe, stories[liveness_fate(instance, pe)]);
}
