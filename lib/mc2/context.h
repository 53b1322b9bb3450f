/* SPDX-License-Identifier: MIT */
/*
 * An MC2 context. The program's threads add tasks and commit their units; the server, a stream
 * of its own, runs the units in order. A unit is a round, or step_size steps of one.
 */
#ifndef MC2_CONTEXT_H
#define MC2_CONTEXT_H

#include <pthread.h>

#include "aclshmem/mc2.h"
#include "base/event.h"
#include "collective/block.h"
#include "collective/collective.h"
#include "core/stream.h"

/* Where the server puts input that its peers cannot read. */
#define MC2_STAGING_BYTES MIB

/* Opens when a task ends. It outlives that task's context if a group sync still holds it. */
struct mc2_gate {
	atomic_int references;
	atomic_int result; /* MC2_GATE_CLOSED, 0 or an error */
	struct event opened;
};

#define MC2_GATE_CLOSED 1

struct mc2_write {
	char *dest; /* symmetric */
	const void *source;
	size_t bytes;
	int rank;
};

struct mc2_task {
	/* Fixed at prepare. */
	uint32_t op_type;
	struct collective first; /* the first round, with the program's buffers */
	size_t source_bytes, dest_bytes; /* of all rounds */
	int repeat;
	int step_size; /* 0 unless units are steps */
	bool widens;
	int narrow_type; /* of the input, if it widens */
	void *owned; /* the arrays of an alltoallv, or the writes */
	size_t write_count;
	int barriers; /* that a BatchWrite's queue had before it */
	int syncs; /* group syncs before it */

	/* Counts of units, under the lock. */
	int units, committed, waited, iterated;
	atomic_int done;
	struct mc2_gate *gate;

	/* The server's own; the ranks agree on them in the first unit. */
	bool staged, private_dest;
	size_t largest_count;
};

struct aclshmemx_mc2_ctx_t {
	struct team_block block; /* on the server's team: staging, then the two windows */
	char name[ACLSHMEMX_MC2_TEXT_SIZE];
	size_t window_bytes;
	_Atomic uint64_t timeout;
	struct stream *server;
	/* Woken after each unit. Waits read only atomics. */
	struct event progress;
	atomic_bool busy; /* the server has a unit to run, or is running one */

	pthread_mutex_t lock; /* the rest; never held with another context's */
	int error; /* what stopped the server, until the next client */
	bool has_client;
	aclshmemx_mc2_init_tiling_t header;
	aclshmemx_mc2_cc_tiling_t records[ACLSHMEMX_MC2_MAX_CC_TILINGS];
	const aclshmemx_mc2_cc_tiling_t *bound[ACLSHMEMX_MC2_CMD_ALL];
	int task_count, sync_count;
	struct mc2_task tasks[ACLSHMEMX_MC2_MAX_HANDLES];
	struct mc2_gate *syncs[ACLSHMEMX_MC2_MAX_HANDLES];
	int barriers[ACLSHMEMX_MC2_MAX_QUEUES];

	/* The server's own, for the debug mode that logs timings. */
	uint64_t timed_ns;
	int timed_units;
};

#define REFUSE(...) error_report(ACLSHMEM_INVALID_PARAM, __VA_ARGS__)

static inline int mc2_queues(const aclshmemx_mc2_ctx_t *ctx)
{
	return ctx->header.queue_num ?: 1;
}

/* context.c */
int mc2_check_context(const aclshmemx_mc2_ctx_t *ctx, const char *call);
char *mc2_window(const aclshmemx_mc2_ctx_t *ctx, bool out);

/* client.c. On success mc2_lock_client() leaves the lock held. */
int mc2_lock_client(aclshmemx_mc2_ctx_t *ctx, const char *call);
int mc2_check_room(const aclshmemx_mc2_ctx_t *ctx, const char *call);
int mc2_check_queue(const aclshmemx_mc2_ctx_t *ctx, int queue, const char *call);
/* Ends the client, if any, waits for the server and frees the tasks. Needs the lock. */
int mc2_retire_client(aclshmemx_mc2_ctx_t *ctx, const char *call);
/* NULL for an operation that cannot be run. */
const char *mc2_op_name(uint32_t op_type);

/* server.c. All need the lock. */
/* Starts the server if it is idle and can now run a unit. */
void mc2_notify_server(aclshmemx_mc2_ctx_t *ctx);
/* Whether some queue has yet to issue the barrier that comes before @task. */
bool mc2_lacks_barrier(const aclshmemx_mc2_ctx_t *ctx, const struct mc2_task *task);
bool mc2_runs_before(const aclshmemx_mc2_ctx_t *ctx, const struct mc2_task *a,
		     const struct mc2_task *b);

/* gate.c. To hold or open one needs the lock of the task's context. */
/* A reference to the gate of @task, or NULL if there is no memory. */
struct mc2_gate *mc2_hold_gate(const aclshmemx_mc2_ctx_t *ctx, struct mc2_task *task);
void mc2_open_gate(struct mc2_task *task, int result);
int mc2_pass_gate(struct mc2_gate *gate, uint64_t timeout);
void mc2_drop_gate(struct mc2_gate *gate);

/* debug.c */
/* Fails as @call if the client's debug mode is @mode. */
int mc2_injected(const aclshmemx_mc2_ctx_t *ctx, int mode, const char *call);
/* Logs a unit that took @ns, if the client's debug mode asks for that. */
void mc2_log_unit(aclshmemx_mc2_ctx_t *ctx, const struct mc2_task *task, int unit, uint64_t ns);

/* transfer.c */
int mc2_transfer(aclshmemx_mc2_ctx_t *ctx, struct mc2_task *task, int unit);

#endif
