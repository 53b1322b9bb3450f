// SPDX-License-Identifier: MIT
#include "core/wait.h"

#include "base/log.h"
#include "base/membarrier.h"
#include "base/status.h"
#include "base/thread.h"
#include "core/awake.h"
#include "core/liveness.h"
#include "core/queue.h"
#include "core/remote.h"
#include "core/spare.h"
#include "core/standstill.h"
#include "core/stream.h"

/* A plain store wakes nobody. This notices one within 2 ms, for well under 1% of a CPU. */
#define PLAIN_STORE_PERIOD (1750 * NS_PER_US)
#define FIRST_CHECK (20 * NS_PER_MS)
#define CHECK_PERIOD (50 * NS_PER_MS)

/*
 * Sleeps once, unless the wait is ready; returns whether it was. *@ticket is 0 at first.
 *
 * A put has no fence between its store and its load of the bell. The membarrier() puts one there,
 * on every CPU: after it, either we see the store or the putter sees the bell armed. The bell stays
 * armed over a timeout, so that is needed only after a wake.
 */
static bool sleep_on_heap(struct wait *wait, uint32_t *ticket, uint64_t until)
{
	struct event *bell = &instance_own_record(wait->instance)->bell;
	struct backend *backend = &wait->instance->backend;
	uint64_t wakes_seen = backend->wakes_seen;

	if (!*ticket || bell->word != *ticket) {
		*ticket = event_arm(bell);
		membarrier_all();
	}
	if (wait->ready(wait))
		return true;
	backend->ops->sleep(backend, bell, *ticket, wakes_seen, until);
	if (bell->word == *ticket)
		return false;
	return awake_again(wait);
}

static bool sleep_once(struct wait *wait, uint32_t *ticket, uint64_t now, uint64_t until)
{
	if (wait->sleep) {
		wait->sleep(wait, until);
	} else if (wait->event) {
		uint32_t before = wait->event->word;

		*ticket = event_arm(wait->event);
		/* One is enough, by the first to arm: it then sees the change, and wakes the rest. */
		if (wait_has(wait, WAIT_FENCES_WAKERS) && *ticket != before)
			membarrier_all();
		if (wait->ready(wait))
			return true;
		event_sleep(wait->event, *ticket, until);
		/* Traffic woke us, and more is likely: serving it here saves two wakes a message. */
		if (wait_network(wait) && wait->event->word != *ticket)
			return awake_again(wait);
	} else {
		return sleep_on_heap(wait, ticket, MIN(until, now + PLAIN_STORE_PERIOD));
	}
	return wait->ready(wait);
}

bool wait_is_only_thread(void)
{
	return stream_none_can_run() && thread_program_has_one();
}

static int check_job(struct wait *wait, struct verdict *verdict)
{
	struct instance *instance = wait->instance;
	bool survives = error_has_handler() || instance->told || wait_has(wait, WAIT_TIMED);

	liveness_obey_exit(instance);
	if (!survives || !wait_has(wait, WAIT_KNOWS_ITS_PES)) {
		verdict->pe = liveness_find(instance, FATE_FAILED);
		if (verdict->pe >= 0)
			return ACLSHMEMX_PEER_FAILED;
	}
	if (wait_has(wait, WAIT_IN_PROCESS))
		return 0;
	if (instance->remote)
		remote_probe(instance);
	if (instance->closing && thread_instance) {
		text_add(&verdict->reason, "aclshmem_finalize has given up on this stream work");
		return ACLSHMEM_NOT_INITED;
	}
	return queue_take_error(instance, &verdict->reason);
}

static int judge(struct wait *wait, struct verdict *verdict)
{
	struct instance *instance = wait->instance;
	int code = 0;

	if (!instance)
		return wait->hopeless ? wait->hopeless(wait, verdict) : 0;
	pthread_mutex_lock(&instance->live_lock);
	if (instance->live)
		code = check_job(wait, verdict);
	if (!code && wait->hopeless)
		code = wait->hopeless(wait, verdict);
	if (code == ACLSHMEMX_PEER_FAILED) {
		/* A PE that obeyed a request to exit looks dead, and the request came first. */
		liveness_obey_exit(instance);
		verdict->pe = liveness_culprit(instance, verdict->pe);
		if (!verdict->reason.length)
			liveness_describe(instance, verdict->pe, &verdict->reason);
	}
	pthread_mutex_unlock(&instance->live_lock);
	return code;
}

static void announce_following(struct instance *instance, int culprit)
{
	pthread_mutex_lock(&instance->live_lock);
	if (instance->live)
		liveness_announce(instance, FATE_FOLLOWED, culprit);
	pthread_mutex_unlock(&instance->live_lock);
}

int wait_fail(struct instance *instance, unsigned int flags, int code, int culprit,
	      const char *message)
{
	bool returned = flags & WAIT_RETURNS_ERRORS;

	if (code == ACLSHMEM_TIMEOUT_ERROR && (flags & WAIT_MAY_EXPIRE)) {
		log_message(LOG_INFO, "%s", message);
		return code;
	}
	if (instance)
		instance->troubled = true;
	if (instance && code == ACLSHMEMX_PEER_FAILED) {
		if ((flags & WAIT_TIMED) == WAIT_TIMED) {
			instance->told = true;
			status_set_survives(true);
		} else if (error_has_handler() || !instance->told) {
			returned = false;
		}
		if (!returned && !error_has_handler())
			announce_following(instance, culprit);
	}
	return (returned ? error_report : error_raise)(code, "%s", message);
}

/* What a long wait has published, and must take back. */
struct notices {
	struct status_slot *slot;
	uint32_t epoch;
	int checks_since_exit;
};

static uint64_t view_after_exit(struct wait *wait, struct notices *notices)
{
	struct instance *instance = wait->instance;

	if (wait_has(wait, WAIT_IN_PROCESS) || wait_has(wait, WAIT_TIMED) ||
	    liveness_find(instance, FATE_EXITED) < 0 || !wait_is_only_thread() ||
	    !queue_is_idle(instance))
		return 0;
	if (instance->remote && !remote_may_ask(&notices->checks_since_exit))
		return 0;
	return standstill_view(instance, &notices->epoch);
}

/* Returns 0 to go on waiting, 1 if the wait has become ready, or an error. */
static int check(struct wait *wait, struct notices *notices, uint64_t began, bool expired)
{
	struct verdict verdict = { .pe = -1 };
	uint64_t view = view_after_exit(wait, notices);
	int code = judge(wait, &verdict);
	struct text message = { 0 };

	/* A PE may have done its part just before it ended. A queue's error stands even so. */
	if (code != ACLSHMEM_SMEM_ERROR && wait->ready(wait))
		return 1;
	if (!code && view && standstill_confirm(wait->instance, view)) {
		code = ACLSHMEMX_PEER_FAILED;
		verdict.pe = liveness_culprit(wait->instance,
					      liveness_find(wait->instance, FATE_EXITED));
		liveness_describe(wait->instance, verdict.pe, &verdict.reason);
		text_add(&verdict.reason, ", and all the other PEs are waiting too");
	}
	if (!code && expired) {
		code = ACLSHMEM_TIMEOUT_ERROR;
		text_add(&verdict.reason, "timed out after %g s",
			 (double)wait->timeout / NS_PER_SECOND);
	}
	text_add(&message, "%s: %s%s", wait->call, verdict.reason.chars, code ? "; it was " : "");
	wait->describe(wait, &message);
	if (code)
		return wait_fail(wait->instance, wait->flags, code, verdict.pe, message.chars);
	status_blocked(&notices->slot, began, message.chars);
	return 0;
}

static bool frees_a_cpu(const struct wait *wait)
{
	return !wait_has(wait, WAIT_IN_PROCESS) && !instance_is_crowded(wait->instance) &&
	       !wait->instance->remote && !wait->sleep && wait_is_only_thread();
}

static NOINLINE int sleep_until_ready(struct wait *wait, uint64_t began, uint64_t deadline)
{
	bool troubled = !wait_has(wait, WAIT_IN_PROCESS) && wait->instance->troubled;
	uint64_t next_check = wait->describe ? began + (troubled ? 0 : FIRST_CHECK) : NO_DEADLINE;
	bool lends = frees_a_cpu(wait);
	struct notices notices = { 0 };
	uint32_t ticket = 0;
	int result = 0;

	if (lends)
		spare_offer(wait->instance);
	while (!result) {
		uint64_t now = clock_now();

		if (!wait->describe || now < MIN(next_check, deadline)) {
			result = sleep_once(wait, &ticket, now, MIN(next_check, deadline));
		} else {
			result = check(wait, &notices, began, now >= deadline);
			next_check = now + CHECK_PERIOD;
		}
	}
	if (notices.epoch && instance_is_live(wait->instance))
		standstill_leave(wait->instance);
	if (lends && instance_is_live(wait->instance))
		spare_withdraw(wait->instance);
	status_unblocked(&notices.slot);
	awake_note_waking();
	return MIN(result, 0);
}

int wait_until_ready(struct wait *wait)
{
	uint64_t began, deadline = NO_DEADLINE;

	if (wait->ready(wait) || (!wait->sleep && awake_spin(wait)))
		return 0;
	began = clock_now();
	if (wait->timeout && wait->timeout != NO_DEADLINE)
		deadline = began + wait->timeout;
	if (!wait->sleep && awake_at_first(wait, began, deadline))
		return 0;
	return sleep_until_ready(wait, began, deadline);
}
