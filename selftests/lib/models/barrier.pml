/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * round_on_host() of lib/core/round.c, sleeping as sleep_once() of lib/core/wait.c does. Nobody
 * leaves a round before all have entered, each then sees the stores that the others made before
 * it, and nobody sleeps for ever.
 *
 * With STAMPS, a member may leave without having stored its word.
 *
 * Faults that must be found: NO_MEMBARRIER, NO_SECOND_LOOK, ONE_WORD, SHORT_NUMBER, and with STAMPS,
 * NO_REFRESH.
 */
#define EVENT (WORDS - 1 - round % 2)
#define DATA(member) (member)
#ifdef ONE_WORD
#define ARRIVAL(member) (CPUS + member)
#else
#define ARRIVAL(member) (CPUS + 2 * member + round % 2)
#endif
#define STAMP(member) (3 * CPUS + 2 * member + round % 2)
#ifdef STAMPS
#define WORDS (2 + 5 * CPUS)
#else
#define WORDS (2 + 3 * CPUS)
#endif

/* The library keeps 7 bits of the round's number. Fewer must do, and wrap within the model. */
#ifdef SHORT_NUMBER
#define NUMBER (round % 2)
#elif defined(STAMPS)
#define NUMBER (round % 8)
#define REFRESH_PERIOD 4
#else
#define NUMBER (round % 4)
#endif

#include "machine.pml"

/* Counts the members whose WORD holds @value, up to the first whose does not. */
#define COUNT(WORD, value)						\
	do								\
	:: next == CPUS -> break					\
	:: else ->							\
		atomic {						\
			load(WORD(next), seen);				\
			if						\
			:: seen == value -> next++; seen = 0		\
			:: else -> seen = 0; next = 0; break		\
			fi						\
		}							\
	od

inline all_arrived()
{
	COUNT(ARRIVAL, NUMBER);
#ifdef STAMPS
	COUNT(STAMP, round)
#endif
}

/* Ends with a fence, as event_wake() starts. */
inline await_arrivals()
{
	store(ARRIVAL(me), NUMBER);
	do
	:: all_arrived();
		if
		:: next == CPUS -> break
		:: else
		fi;
		load(EVENT, seen);
		event_arm(EVENT, ticket);
#ifndef NO_MEMBARRIER
		if
		:: ticket != seen -> membarrier(seen)
		:: else -> seen = 0
		fi;
#endif
#ifndef NO_SECOND_LOOK
		all_arrived();
#endif
		if
		:: next == CPUS -> break
		:: else -> sleep_on(EVENT, ticket); ticket = 0
		fi
	od;
	fence()
}

proctype member(byte me)
{
	byte round, next, seen, ticket;

	for (round : 1 .. ROUNDS) {
		store(DATA(me), round);
#ifdef STAMPS
		store(STAMP(me), round);
#ifndef NO_REFRESH
		if
		:: round % REFRESH_PERIOD < 2 -> store(ARRIVAL(me), NUMBER)
		:: else
		fi;
#endif
		COUNT(STAMP, round);
#else
		store(ARRIVAL(me), NUMBER);
		COUNT(ARRIVAL, NUMBER);
#endif
		if
		:: next == CPUS
		:: else -> await_arrivals()
		fi;
		atomic {
			for (next : 0 .. CPUS - 1) {
				load(DATA(next), seen);
				assert(seen >= round)
			}
			next = 0;
			seen = 0;
			ticket = 0
		}
		event_disarm(EVENT, seen);
		if
		:: seen -> wake_sleepers(EVENT); seen = 0
		:: else
		fi
	}
}

init {
	byte cpu;

	atomic {
		for (cpu : 0 .. CPUS - 1) {
			run drain(cpu);
			run member(cpu)
		}
	}
}
