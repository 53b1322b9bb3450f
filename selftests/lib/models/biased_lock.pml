/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * lib/base/biased_lock.h, with CPU 0 as the favourite. One thread at a time holds the lock, it sees
 * what earlier holders stored, and nobody sleeps for ever.
 *
 * Faults that must be found: NO_MEMBARRIER, NO_SECOND_LOOK, NO_WAKE.
 */
#define RELEASED 0
#define FAVOUR_ENDED 1
#define FAVOURITE_HOLDS 2
#define SHARED 3
#define TAKEN 4
#define GUARDED 5
#define WORDS 6

#include "machine.pml"

byte holders, turns_taken;

inline event_wake()
{
	fence();
	event_disarm(RELEASED, seen);
	if
	:: seen -> wake_sleepers(RELEASED); seen = 0
	:: else
	fi
}

inline release_favoured()
{
	store(FAVOURITE_HOLDS, 0);
#ifndef NO_WAKE
	load(FAVOUR_ENDED, seen);
	if
	:: seen -> event_wake()
	:: else
	fi
#endif
}

inline try_favoured()
{
	load(FAVOUR_ENDED, seen);
	if
	:: !me && !seen ->
		store(FAVOURITE_HOLDS, 1);
#ifndef NO_SECOND_LOOK
		load(FAVOUR_ENDED, seen);
#endif
		if
		:: seen -> release_favoured()
		:: else -> held = 1
		fi
	:: else
	fi
}

inline try_shared()
{
	load(SHARED, seen);
	if
	:: !seen ->
		store(FAVOUR_ENDED, 1);
		fence();
#ifndef NO_MEMBARRIER
		membarrier(seen);
#endif
		store(SHARED, 1);
		fence()
	:: else
	fi;
	load(FAVOURITE_HOLDS, seen);
	if
	:: !seen -> d_step { drained(me); held = !memory[TAKEN]; memory[TAKEN] = 1 }
	:: else
	fi
}

proctype thread(byte me)
{
	byte turn, seen, ticket;
	bit held;

	for (turn : 1 .. TURNS) {
		try_favoured();
		do
		:: held -> break
		:: else ->
			event_arm(RELEASED, ticket);
			try_shared();
			if
			:: held
			:: else -> sleep_on(RELEASED, ticket)
			fi
		od;
		atomic {
			load(GUARDED, seen);
			assert(!holders && seen == turns_taken);
			holders++;
			ticket = 0
		}
		atomic {
			store(GUARDED, turns_taken + 1);
			turns_taken++;
			holders--;
			held = 0
		}
		load(TAKEN, seen);
		if
		:: seen -> store(TAKEN, 0); event_wake()
		:: else -> release_favoured()
		fi;
		seen = 0
	}
}

init {
	byte cpu;

	atomic {
		for (cpu : 0 .. CPUS - 1) {
			run drain(cpu);
			run thread(cpu)
		}
	}
}
