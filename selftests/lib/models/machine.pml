/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * CPUS processors with store buffers over WORDS words of memory, and lib/base/event.h on top. A
 * store waits in its CPU's buffer for any length of time, in order. A fence, a read-modify-write and
 * a system call first drain it. Nothing else is reordered: acquire and release see to that.
 *
 * A sleep has no timeout here, so a lost wake-up shows as a process that never ends.
 */
#define DEPTH 3

byte memory[WORDS];
typedef buffer {
	byte length;
	byte address[DEPTH];
	byte value[DEPTH]
};
buffer buffers[CPUS];
byte asleep[CPUS]; /* 1 + the word that it sleeps on, or 0 */
hidden byte k;

#define drained(cpu) (buffers[cpu].length == 0)
#define own buffers[me]

inline store(to, what)
{
	d_step {
		own.length < DEPTH;
		own.address[own.length] = to;
		own.value[own.length] = what;
		own.length++
	}
}

inline load(from, result)
{
	d_step {
		result = memory[from];
		for (k : 0 .. DEPTH - 1) {
			if
			:: k < own.length && own.address[k] == from -> result = own.value[k]
			:: else
			fi
		}
	}
}

inline fence()
{
	drained(me)
}

/* Each CPU passes a full barrier at some moment of the call. */
inline membarrier(cpu)
{
	for (cpu : 0 .. CPUS - 1) {
		drained(cpu)
	}
	cpu = 0
}

proctype drain(byte me)
{
end:	do
	:: d_step {
		!drained(me);
		memory[own.address[0]] = own.value[0];
		for (k : 1 .. DEPTH - 1) {
			own.address[k - 1] = own.address[k];
			own.value[k - 1] = own.value[k]
		}
		own.address[DEPTH - 1] = 0;
		own.value[DEPTH - 1] = 0;
		own.length--
	   }
	od
}

/* Sleeps if the word still holds @seen. */
inline sleep_on(word, seen)
{
	d_step { drained(me); asleep[me] = (memory[word] == seen -> 1 + word : 0) }
	!asleep[me]
}

inline wake_sleepers(word)
{
	d_step {
		drained(me);
		for (k : 0 .. CPUS - 1) {
			asleep[k] = (asleep[k] == 1 + word -> 0 : asleep[k])
		}
	}
}

inline event_arm(event, ticket)
{
	d_step { drained(me); memory[event] = memory[event] | 1; ticket = memory[event] }
}

/* Leaves @won non-zero if the caller must wake the sleepers. */
inline event_disarm(event, won)
{
	load(event, won);
	if
	:: d_step {
		won & 1 && drained(me);
		won = (memory[event] == won);
		memory[event] = memory[event] + won
	   }
	:: d_step { !(won & 1); won = 0 }
	fi
}
