// SPDX-License-Identifier: MIT
#include "core/wait.h"

#include "base/log.h"
#include "base/membarrier.h"
#include "base/status.h"
#include "base/thread.h"
#include "core/liveness.h"
#include "core/queue.h"
#include "core/remote.h"
#include "core/spare.h"
#include "core/standstill.h"
#include "core/stream.h"

/* Spinning, with and without a yield to follow it. */
#define SHORT_SPIN (5 * NS_PER_US)
#define LONG_SPIN (25 * NS_PER_US)
/* A few round trips over TCP. A yield between two looks at the network adds a tenth to one. */
#define NETWORK_SPIN (40 * NS_PER_US)
/* A few times the cost of sleeping and being woken. */
#define AWAKE_TIME (200 * NS_PER_US)
/* After a wake that changed nothing, so that a stream of puts pays for few of them. */
#define AWAKE_AGAIN_TIME (50 * NS_PER_US)
#define SLOW_YIELD (500 * NS_PER_US)
/* SLOW_YIELD and AWAKE_TIME grow by this for each PE that shares the CPU, since a yield lets them all run. */
#define TIME_PER_PE (10 * NS_PER_US)
#define LEAST_PENALTY (10 * NS_PER_MS)
#define MOST_PENALTY NS_PER_SECOND
/* A plain store wakes nobody. This notices one within 2 ms, for well under 1% of a CPU. */
#define PLAIN_STORE_PERIOD (1750 * NS_PER_US)
/* Traffic keeps a waiter awake, but for no longer than this at a time. */
#define MOST_SERVING_TIME (10 * NS_PER_MS)
#define FIRST_CHECK (20 * NS_PER_MS)
#define CHECK_PERIOD (50 * NS_PER_MS)

static THREAD_LOCAL struct pace thread_pace;
/* When this thread last got its CPU back in a wait. */
static THREAD_LOCAL uint64_t working_since;

static bool has(const struct wait *wait, unsigned int flags)
{
	return (wait->flags & flags) == flags;
}

static bool is_crowded(const struct wait *wait)
{
	return !has(wait, WAIT_IN_PROCESS) && wait->instance->crowded;
}

static uint64_t time_for_others(const struct wait *wait)
{
	return is_crowded(wait) ? wait->instance->pes_per_cpu * TIME_PER_PE : 0;
}

/* Spinning is of use only if it keeps the CPU from nobody whom we wait for. */
static bool may_spin(struct wait *wait)
{
	if (has(wait, WAIT_IN_PROCESS) || thread_instance)
		return false;
	return !wait->instance->crowded || (wait->may_keep_cpu && wait->may_keep_cpu(wait));
}

static struct remote *network_of(const struct wait *wait)
{
	return has(wait, WAIT_IN_PROCESS) ? NULL : wait->instance->remote;
}

static bool spin(struct wait *wait)
{
	for (int turn = 0; turn < WAIT_SPIN_TURNS; turn++) {
		cpu_relax();
		if (wait->ready(wait))
			return true;
	}
	return false;
}

/*
 * Beside a busy process a yield costs a whole time slice, while a sleeper is run as soon as it is
 * woken. So slow yields in close succession stop all yields, for a time that doubles.
 */
static void note_slow_yield(struct pace *pace, uint64_t began, uint64_t ended)
{
	uint64_t last = pace->last_slow_yield, penalty = pace->penalty;

	if (began < last || !atomic_compare_exchange_strong(&pace->last_slow_yield, &last, ended))
		return; /* another PE has counted this same stall */
	if (began > MAX(last, pace->no_yield_until) + LEAST_PENALTY) {
		pace->penalty = 0;
		return;
	}
	penalty = penalty ? MIN(2 * penalty, MOST_PENALTY) : LEAST_PENALTY;
	pace->penalty = penalty;
	pace->no_yield_until = ended + penalty;
}

static _Atomic uint64_t *work_on_this_cpu(const struct wait *wait)
{
	return &wait->instance->control.cpus[(unsigned int)sched_getcpu() % CPU_SETSIZE].work_time;
}

/* Returns the time at which it ended. What went to other PEs' work is no stall. */
static uint64_t yield(const struct wait *wait, struct pace *pace, uint64_t began)
{
	_Atomic uint64_t *work_time = is_crowded(wait) ? work_on_this_cpu(wait) : NULL;
	uint64_t work_before = work_time ? *work_time : 0, allowed = SLOW_YIELD, ended;

	sched_yield();
	ended = working_since = clock_now();
	if (work_time)
		allowed += time_for_others(wait) + *work_time - work_before;
	if (ended - began > allowed)
		note_slow_yield(pace, began, ended);
	return ended;
}

static bool poll_until(struct wait *wait, uint64_t now, uint64_t until)
{
	struct pace *pace = is_crowded(wait) ? &wait->instance->control.header->pace : &thread_pace;
	uint64_t spin_until = 0, most = now + MIN(MOST_SERVING_TIME, wait->timeout ?: NO_DEADLINE);
	struct remote *remote = network_of(wait);

	while (now < until) {
		bool may_yield = now >= pace->no_yield_until, spins;

		if (unlikely(remote)) {
			bool traffic = remote_poll(remote, now);

			if (wait->ready(wait))
				return true;
			if (traffic) {
				now = clock_now();
				until = MIN(now + AWAKE_TIME, most);
				spin_until = 0;
				continue;
			}
			if (!spin_until && may_spin(wait))
				spin_until = now + NETWORK_SPIN;
		}
		spins = (!spin_until || now < spin_until) && may_spin(wait);
		if (spins && !spin_until)
			spin_until =
				now + (may_yield && !is_crowded(wait) ? SHORT_SPIN : LONG_SPIN);
		if (spins) {
			if (!remote && spin(wait))
				return true;
			now = clock_now();
		} else if (may_yield) {
			now = yield(wait, pace, now);
			if (wait->ready(wait))
				return true;
		} else {
			break;
		}
	}
	if (remote)
		remote_rest(remote);
	return false;
}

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
	until = clock_now();
	return wait->ready(wait) || poll_until(wait, until, until + AWAKE_AGAIN_TIME);
}

static bool sleep_once(struct wait *wait, uint32_t *ticket, uint64_t now, uint64_t until)
{
	if (wait->sleep) {
		wait->sleep(wait, until);
	} else if (wait->event) {
		uint32_t before = wait->event->word;

		*ticket = event_arm(wait->event);
		/* One is enough, by the first to arm: it then sees the change, and wakes the rest. */
		if (has(wait, WAIT_FENCES_WAKERS) && *ticket != before)
			membarrier_all();
		if (wait->ready(wait))
			return true;
		event_sleep(wait->event, *ticket, until);
		/* Traffic woke us, and more is likely: serving it here saves two wakes a message. */
		if (network_of(wait) && wait->event->word != *ticket) {
			now = clock_now();
			return wait->ready(wait) || poll_until(wait, now, now + AWAKE_AGAIN_TIME);
		}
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
	bool survives = error_has_handler() || instance->told || has(wait, WAIT_TIMED);

	liveness_obey_exit(instance);
	if (!survives || !has(wait, WAIT_KNOWS_ITS_PES)) {
		verdict->pe = liveness_find(instance, FATE_FAILED);
		if (verdict->pe >= 0)
			return ACLSHMEMX_PEER_FAILED;
	}
	if (has(wait, WAIT_IN_PROCESS))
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
};

static uint64_t view_after_exit(struct wait *wait, uint32_t *epoch)
{
	struct instance *instance = wait->instance;

	if (has(wait, WAIT_IN_PROCESS) || has(wait, WAIT_TIMED) || instance->remote ||
	    liveness_find(instance, FATE_EXITED) < 0 || !wait_is_only_thread() ||
	    !queue_is_idle(instance))
		return 0;
	return standstill_view(instance, epoch);
}

/* Returns 0 to go on waiting, 1 if the wait has become ready, or an error. */
static int check(struct wait *wait, struct notices *notices, uint64_t began, bool expired)
{
	struct verdict verdict = { .pe = -1 };
	uint64_t view = view_after_exit(wait, &notices->epoch);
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
	return !has(wait, WAIT_IN_PROCESS) && !wait->instance->crowded && !wait->instance->remote &&
	       !wait->sleep && wait_is_only_thread();
}

static NOINLINE int sleep_until_ready(struct wait *wait, uint64_t began, uint64_t deadline)
{
	bool troubled = !has(wait, WAIT_IN_PROCESS) && wait->instance->troubled;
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
	working_since = clock_now();
	return MIN(result, 0);
}

static void note_work(const struct wait *wait, uint64_t now)
{
	_Atomic uint64_t *work_time = work_on_this_cpu(wait);

	/* Only threads on this CPU add to it, and a rare lost addition does no harm. */
	if (working_since)
		atomic_store_explicit(work_time, *work_time + now - working_since,
				      memory_order_relaxed);
	working_since = now;
}

int wait_until_ready(struct wait *wait)
{
	uint64_t began, deadline = NO_DEADLINE;

	if (wait->ready(wait))
		return 0;
	if (!wait->sleep && !is_crowded(wait) && may_spin(wait) && !network_of(wait) && spin(wait))
		return 0;
	began = clock_now();
	if (is_crowded(wait))
		note_work(wait, began);
	if (wait->timeout && wait->timeout != NO_DEADLINE)
		deadline = began + wait->timeout;
	if (!wait->sleep &&
	    poll_until(wait, began, MIN(began + AWAKE_TIME + time_for_others(wait), deadline)))
		return 0;
	return sleep_until_ready(wait, began, deadline);
}
