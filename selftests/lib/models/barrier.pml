/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * round_on_host() of lib/core/round.c, sleeping as sleep_once() of lib/core/wait.c does. Nobody
 * leaves a round before all have entered, each then sees the stores that the others made before
 * it, and nobody sleeps for ever.
 *
 * Faults that must be found: NO_FENCE, NO_SECOND_LOOK, ONE_WORD, SHORT_NUMBER.
 */
#define EVENT 0
#define DATA(member) (1 + member)
#ifdef ONE_WORD
#define ARRIVAL(member) (1 + CPUS + member)
#else
#define ARRIVAL(member) (1 + CPUS + 2 * member + round % 2)
#endif
#define STAMP(member) (1 + 3 * CPUS + 2 * member + round % 2)
#ifdef PAIR
#define WORDS (1 + 5 * CPUS)
#else
#define WORDS (1 + 3 * CPUS)
#endif

/* The library keeps 4 bits of the round's number. Two must do, and wrap within the model. */
#ifdef SHORT_NUMBER
#define NUMBER (round % 2)
#else
#define NUMBER (round % 4)
#endif

#include "machine.pml"

inline all_arrived()
{
	do
	:: next == CPUS -> break
	:: else ->
		atomic {
			load(ARRIVAL(next), seen);
			if
			:: seen == NUMBER -> next++; seen = 0
			:: else -> seen = 0; break
			fi
		}
	od
}

proctype member(byte me)
{
	byte round, next, seen, ticket;

	for (round : 1 .. ROUNDS) {
		atomic {
			store(DATA(me), round);
#ifdef PAIR
			store(STAMP(me), round);
#endif
			store(ARRIVAL(me), NUMBER)
		}
#ifdef PAIR
		/* pair_has_arrived(): the peer's stamp stands for its word. */
		atomic {
			seen = 1 - me;
			load(STAMP(seen), ticket);
			next = (ticket == round -> CPUS : 0);
			seen = 0;
			ticket = 0
		}
#endif
		do
		:: all_arrived();
			if
			:: next == CPUS -> break
			:: else
			fi;
			event_arm(EVENT, ticket);
#ifndef NO_SECOND_LOOK
			all_arrived();
#endif
			if
			:: next == CPUS -> break
			:: else -> sleep_on(EVENT, ticket); ticket = 0
			fi
		od;
		atomic {
			for (next : 0 .. CPUS - 1) {
				load(DATA(next), seen);
				assert(seen >= round)
			}
			next = 0;
			seen = 0;
			ticket = 0
		}
#ifndef NO_FENCE
		fence();
#endif
		event_disarm(EVENT, seen);
		if
		:: seen -> wake_sleepers(); seen = 0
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
