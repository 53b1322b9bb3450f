/* SPDX-License-Identifier: MIT */
/*
 * The PEs meet in a tree of at most three levels. The first PE to arrive on a host becomes its
 * hub, by binding an abstract unix socket that the host's other PEs connect to. The hub of PE 0's
 * host is the root; the other hubs connect to it over TLS. Each PE is a node with at most one
 * parent, and a phase is messages going up the tree and the root's answer coming down.
 *
 * A failure goes up too, and the first to reach the root comes down as everyone's verdict.
 */
#ifndef BOOTSTRAP_NODE_H
#define BOOTSTRAP_NODE_H

#include <pthread.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "base/common.h"
#include "bootstrap/link.h"

/* How long a failure is held back for PEs still to arrive, who would otherwise time out. */
#define GRACE_AFTER_DEATH (300 * NS_PER_MS)
#define GRACE_AFTER_MISTAKE (3 * NS_PER_SECOND)

enum endpoint {
	ENDPOINT_PEER,
	ENDPOINT_LISTENER
};

struct peer {
	enum endpoint endpoint;
	struct link link;
	/* Over TCP. */
	bool remote;
	bool connecting;
	/* The PE at the other end: -1 until a child has joined or a parent has welcomed us. */
	int pe;
	/* A parent has had our joins; a child has sent its part of this round. */
	bool told;
	/* See bootstrap_leave_word(). */
	uint32_t last_word;
	TAILQ_ENTRY(peer) siblings;
};

struct listener {
	enum endpoint endpoint;
	int fd;
};

struct bootstrap {
	struct meeting meeting;
	struct proof proof;
	struct bootstrap_job job;

	int epoll_fd;
	bool is_hub;
	struct peer *parent;
	/* Oldest first. */
	TAILQ_HEAD(, peer) children;
	int n_children;
	struct listener local, tcp;
	/* May hold more messages, which epoll would not report. */
	struct peer *unread;
	/* Why somebody could not come in, for the message at a timeout. */
	struct text obstacle;

	uint64_t deadline;
	bool phase_done;
	/* Hubs hold a failure back while this is set. */
	bool expecting;
	struct wire_fail failure;

	/* What bootstrap_gather() collected: an offset for each PE, then the records. */
	const char *table;
	size_t table_size;

	/* See watch.c. */
	bool watched;
	struct news_desk desk;
	pthread_t watcher;
	int stop_fd;
	LIST_ENTRY(bootstrap) all_watched;
};

struct event {
	struct peer *peer;
	enum link_result result;
	struct wire_message message;
	struct text why;
};

struct phase {
	/* Runs before each wait. Returns when to run again at the latest, or NO_DEADLINE. */
	uint64_t (*step)(struct bootstrap *node, void *state);
	/* Returns false for a message that has no place in this phase. */
	bool (*receive)(struct bootstrap *node, void *state, struct peer *from,
			const struct wire_message *message);
	/* Says whom this PE is waiting for. */
	void (*awaited)(const struct bootstrap *node, void *state, struct text *who);
};

/* Runs until phase_done. Returns 0, or the job's verdict, logged, with every link closed. */
int node_run(struct bootstrap *node, const struct phase *phase, void *state);

/* Waits for one thing to happen. False if that was nothing for the caller, or the time ran out. */
bool node_wait(struct bootstrap *node, uint64_t until, struct event *event);

/* Keeps the first failure, and sends it up. The phase then ends within @grace. */
PRINTF_LIKE(4)
void node_fail(struct bootstrap *node, int code, uint64_t grace, const char *format, ...);

/* These take @fd, and return false with errno set on failure. */
bool node_add_parent(struct bootstrap *node, int fd, bool remote);
bool node_listen(struct bootstrap *node, struct listener *listener, int fd);

void node_drop(struct bootstrap *node, struct peer *peer);
/* Also drops the children that have not joined. */
void node_stop_listening(struct bootstrap *node);
void node_disconnect(struct bootstrap *node);
/* Ends init: only the links between hosts stay. */
void node_keep_only_hosts(struct bootstrap *node);

/* Gives the next phase the whole timeout. */
static inline void node_start_clock(struct bootstrap *node)
{
	node->deadline = clock_now() + node->meeting.timeout_s * NS_PER_SECOND;
}

void node_send(struct bootstrap *node, struct peer *to, enum wire_type type, const void *body,
	       size_t size);
/* To the children that have joined, on other hosts or on this one. */
void node_send_down(struct bootstrap *node, bool remote, const struct link_message *message);

/* The process at the other end of a unix socket is this user's. */
bool is_same_user(int fd);

/* The first phase: fills in node->job. */
int join(struct bootstrap *node, const struct bootstrap_request *request);

#endif
