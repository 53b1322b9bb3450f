/* SPDX-License-Identifier: MIT */
/*
 * The control area: what the PEs of one host share besides their heaps. It is a sparse memfd on
 * every back end, so futexes work in it. It starts as zero. PEs are numbered within the host.
 */
#ifndef CORE_CONTROL_H
#define CORE_CONTROL_H

#include <sched.h>
#include <stdalign.h>

#include "base/common.h"
#include "base/event.h"

/* CPUs fetch lines in pairs, so fields with different writers are this far apart. */
#define APART alignas(2 * CACHE_LINE)

/* Twice the handles: a team has its slot while it forms, even if it then gets no handle. */
#define CONTROL_SLOTS (2 * ACLSHMEM_MAX_TEAMS + 1)
#define SLOT_ARRIVALS 4
#define SLOT_PAYLOAD 512
/* Copying this much once more takes about as long as handing a CPU to another PE. */
#define PARCEL_BYTES (32 * KIB)

/* Whether sched_yield() has lately been giving the CPU away for too long. */
struct pace {
	_Atomic uint64_t last_slow_yield;
	_Atomic uint64_t no_yield_until;
	_Atomic uint64_t penalty;
};

/* The nanoseconds that PEs have spent between waits, on one CPU of a crowded host. */
struct cpu_record {
	APART _Atomic uint64_t work_time;
};

struct control_header {
	uint32_t layout; /* CONTROL_LAYOUT of the PE that made it */
	uint32_t backend; /* enum backend_kind */
	_Atomic uint32_t exit_request; /* EXIT_REQUESTED | status */
	_Atomic uint64_t cpus[CPU_SETSIZE / 64]; /* the union of the PEs' affinities */
	APART struct pace pace;
	/* See remote_news.c. The fates are by world rank. */
	APART atomic_bool far_hub_lost;
	_Atomic uint32_t far_fates[ACLSHMEM_MAX_PES];
};

#define EXIT_REQUESTED 0x100

struct pe_record {
	APART struct event bell; /* every put to this PE reads it */
	APART _Atomic uint32_t lifeline; /* see liveness.c */
	_Atomic uint32_t fate; /* enum fate, as far as the PE could tell */
	_Atomic int32_t cause; /* with FATE_FOLLOWED: the world rank that failed first */
	struct event keeper;
	_Atomic int32_t cpu; /* where it last ran; kept only on a crowded host */
	_Atomic int32_t spare_cpu; /* see spare.c */
	uint64_t cgroup_id;
	_Atomic uint64_t stuck; /* see deadlock.c */
	_Atomic uint32_t wait_epoch; /* these two: see standstill.c */
	_Atomic uint64_t wait_view;
	APART _Atomic uint64_t wait_place; /* these three: see crowd.c */
	_Atomic uint64_t wait_bits;
	_Atomic uint64_t wait_began;
};

/* What a member sends with a round. The first 56 bytes share a line with the stamp. */
struct letter {
	APART _Atomic uint64_t stamp;
	char payload[SLOT_PAYLOAD];
};

/* One PE's part of one team. Only the owner writes it, but for the arrivals and the events. */
struct slot {
	/* One line serves SLOT_ARRIVALS members, and lies in the slot of the first of them. */
	APART _Atomic uint64_t arrivals[SLOT_ARRIVALS][2];
	/* The first member's events serve the whole team, and are never reset. */
	APART struct event round_events[2];
	struct event split_event;
	_Atomic uint32_t generation; /* rises when the owner destroys or gives up the team */
	APART _Atomic uint64_t finished; /* the last round whose lines the owner no longer reads */
	_Atomic uint64_t split_request;
	_Atomic uint64_t released; /* a leader's last round over several hosts, and its result */
	uint64_t summary[4];
	struct letter letters[2]; /* used in turn */
};

/* Larger payloads for the world team's rounds, used in turn. Only a crowded host touches them. */
struct parcels {
	APART char payload[2][PARCEL_BYTES];
};

struct control {
	struct control_header *header;
	struct cpu_record *cpus; /* CPU_SETSIZE */
	struct pe_record *records;
	struct slot *slots;
	struct parcels *parcels;
	int n_pes;
};

/* These two return 0 or a logged error. */
int control_create(int n_pes, uint32_t backend, int *fd);
int control_map(struct control *control, int fd, int n_pes);
void control_unmap(struct control *control);

/* Adds the caller's CPUs to the header's; once all PEs have, they can ask about crowding. */
void control_add_cpus(struct control *control);
int control_pes_per_cpu(const struct control *control);

static inline struct slot *control_slot(const struct control *control, int pe, int index)
{
	return &control->slots[(size_t)index * control->n_pes + pe];
}

#endif
