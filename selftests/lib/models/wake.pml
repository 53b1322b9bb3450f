/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * sleep_on_heap() of lib/core/wait.c against puts that have no fence between their store and their
 * look at the bell. SLEEPERS threads of one PE each wait for a flag of their own to reach PUTS, and
 * a putter for each raises it step by step. With DEVICE, they sleep on the driver's count of wakes
 * instead of the bell.
 *
 * Faults that must be found: NO_MEMBARRIER, NO_SECOND_LOOK, NO_REARM, and with DEVICE, LATE_COUNT.
 */
#define CPUS (2 * SLEEPERS)
#define BELL 0
#define DRIVER_WAKES 1
#define WAKES_SEEN 2
#define FLAG (3 + me / 2)
#define WORDS (3 + SLEEPERS)

#include "machine.pml"

proctype sleeper(byte me)
{
	byte ticket, seen, wakes_seen;

	do
	::
#if defined(DEVICE) && !defined(LATE_COUNT)
		load(WAKES_SEEN, wakes_seen);
#endif
		load(BELL, seen);
		if
#ifdef NO_REARM
		:: !ticket ->
#else
		:: !ticket || seen != ticket ->
#endif
			event_arm(BELL, ticket);
#ifndef NO_MEMBARRIER
			membarrier(seen)
#endif
		:: else
		fi;
#ifndef NO_SECOND_LOOK
		load(FLAG, seen);
		if
		:: seen == PUTS -> break
		:: else -> seen = 0
		fi;
#endif
#ifdef LATE_COUNT
		load(WAKES_SEEN, wakes_seen);
#endif
		if
#ifdef DEVICE
		:: true ->
			sleep_on(DRIVER_WAKES, wakes_seen);
			load(DRIVER_WAKES, wakes_seen);
			d_step { memory[WAKES_SEEN] = wakes_seen; wakes_seen = 0 }
#else
		:: true -> sleep_on(BELL, ticket)
#endif
		:: true /* a timeout may come, but is not counted on; the bell stays armed */
		fi;
		load(FLAG, seen);
		if
		:: seen == PUTS -> break
		:: else
		fi
	od
}

proctype putter(byte me)
{
	byte value, won;

	for (value : 1 .. PUTS) {
		store(FLAG, value);
		event_disarm(BELL, won);
		if
		:: won ->
			atomic {
#ifdef DEVICE
				memory[DRIVER_WAKES]++;
				wake_sleepers(DRIVER_WAKES);
#else
				wake_sleepers(BELL);
#endif
				won = 0
			}
		:: else
		fi
	}
}

init {
	byte cpu;

	atomic {
		for (cpu : 0 .. CPUS - 1) {
			if
			:: cpu % 2 -> run putter(cpu); run drain(cpu)
			:: else -> run sleeper(cpu)
			fi
		}
	}
}
