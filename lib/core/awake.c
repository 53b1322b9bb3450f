// SPDX-License-Identifier: MIT
#include "core/awake.h"

#include "core/remote.h"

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
/* Added to SLOW_YIELD and AWAKE_TIME for each PE on the CPU, since a yield lets them all run. */
#define TIME_PER_PE (10 * NS_PER_US)
#define LEAST_PENALTY (10 * NS_PER_MS)
#define MOST_PENALTY NS_PER_SECOND
/* Traffic keeps a waiter awake, but for no longer than this at a time. */
#define MOST_SERVING_TIME (10 * NS_PER_MS)

static THREAD_LOCAL struct pace thread_pace;
/* When this thread last got its CPU back in a wait. */
static THREAD_LOCAL uint64_t working_since;

static bool is_crowded(const struct wait *wait)
{
	return !wait_has(wait, WAIT_IN_PROCESS) && instance_is_crowded(wait->instance);
}

static uint64_t time_for_others(const struct wait *wait)
{
	return is_crowded(wait) ? wait->instance->pes_per_cpu * TIME_PER_PE : 0;
}

/* Spinning is of use only if it keeps the CPU from nobody whom we wait for. */
static bool may_spin(struct wait *wait)
{
	if (wait_has(wait, WAIT_IN_PROCESS) || thread_instance)
		return false;
	return !instance_is_crowded(wait->instance) ||
	       (wait->may_keep_cpu && wait->may_keep_cpu(wait));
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
	struct remote *remote = wait_network(wait);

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

static void note_work(const struct wait *wait, uint64_t now)
{
	_Atomic uint64_t *work_time = work_on_this_cpu(wait);

	/* Only threads on this CPU add to it, and a rare lost addition does no harm. */
	if (working_since)
		atomic_store_explicit(work_time, *work_time + now - working_since,
				      memory_order_relaxed);
	working_since = now;
}

bool awake_spin(struct wait *wait)
{
	return !is_crowded(wait) && may_spin(wait) && !wait_network(wait) && spin(wait);
}

bool awake_at_first(struct wait *wait, uint64_t now, uint64_t deadline)
{
	if (is_crowded(wait))
		note_work(wait, now);
	return poll_until(wait, now, MIN(now + AWAKE_TIME + time_for_others(wait), deadline));
}

bool awake_again(struct wait *wait)
{
	uint64_t now = clock_now();

	return wait->ready(wait) || poll_until(wait, now, now + AWAKE_AGAIN_TIME);
}

void awake_note_waking(void)
{
	working_since = clock_now();
}
