/* SPDX-License-Identifier: MIT */
/*
 * What the remote*.c files share. Puts and gets are UCX's own, so RDMA where there is any. All
 * else is a message that the target's CPU acts on: that keeps atomics atomic with local ones, at
 * any width, and lets a signal wake a sleeper.
 *
 * One lock covers the UCX port and everything here that is not atomic. It is never held while
 * waiting or raising an error. Message handlers run under it.
 */
#ifndef CORE_REMOTE_PORT_H
#define CORE_REMOTE_PORT_H

#include <sys/queue.h>

#include "core/remote.h"
#include "plugins/ucx.h"

/* Registered heap: our own, with its packed key, or a peer's, with the key opened. */
struct span {
	size_t offset, size;
	uint64_t address;
	struct ucx_region *region;
	const void *packed_key;
	size_t key_size;
	struct ucx_key *key;
	SLIST_ENTRY(span) older;
};

struct spans {
	/* For each ACLSHMEM_PAGE_SIZE of the heaps; made when first needed. */
	struct span **by_page;
	SLIST_HEAD(, span) all;
};

/* Made at the first operation on that PE. */
struct contact {
	struct ucx_watcher watcher;
	struct remote *remote;
	int pe;
	/* NULL if it could not be made, or has been given up. */
	struct ucx_endpoint *endpoint;
	/* Why it is of no more use, or empty. */
	char fault[64];
	struct spans spans;
	/* Non-blocking transfers and messages, until their buffers are free. */
	struct ucx_counter posted;

	/* For quiet, in remote->serial: its last operation, and how far they are, or will be, done. */
	uint64_t last, done, settling;
	struct ucx_counter flushing;
	bool needs_flush, needs_ping;
	int pings;
	LIST_ENTRY(contact) unsettled;
	/* A team's message may still be on its way. */
	bool mailed;
	/* By the program, and not just to look for a hang. */
	bool used;
	struct report report;
	uint64_t next_inquiry;
};

enum note_type {
	NOTE_UPDATE, /* rows of data, if any, then an atomic operation, if any */
	NOTE_GET_ROWS,
	NOTE_GET_SPAN,
	NOTE_REPLY,
	NOTE_PING,
	NOTE_PONG,
	NOTE_MAIL,
	/* From here on, notes that only look for hangs. They count as no traffic. */
	NOTE_INQUIRY,
	NOTE_REPORT,
};

/* Starts every message. Addresses are heap offsets. */
struct note {
	uint16_t type;
	uint16_t from;
	uint16_t word_size, op;
	/* The request to answer, or 0; for mail, its tag. */
	uint64_t id;
	uint64_t word, value, expected;
	uint64_t offset, pitch;
	uint32_t row_bytes, rows;
};

/* A blocked thread's part in an operation. It lies on that thread's stack. */
struct errand {
	struct wait wait;
	struct contact *contact;
	struct ucx_counter counter;
	/* Takes the reply, under the lock. */
	void (*replied)(struct errand *errand, const struct note *note, const char *body,
			size_t size);
	void *result;
	uint64_t id;
	LIST_ENTRY(errand) asking;
	uint64_t faulty_since, traffic_seen, traffic_seen_at;
};

struct remote {
	struct instance *instance;
	const struct ucx_plugin *ucx;
	struct ucx_port *port;
	struct ucx_info info;
	pthread_mutex_t lock;
	/* UCX still refers to memory that is gone, so it must never run again. */
	bool frozen;
	/* Woken after any traffic, which is also counted. */
	struct event event;
	_Atomic uint64_t traffic;
	bool probed; /* in this turn of progress */

	struct contact **contacts;
	struct spans spans;
	struct ucx_counter replies;
	LIST_HEAD(, errand) errands;
	_Atomic int n_errands_waiting;
	uint64_t serial;
	LIST_HEAD(, contact) unsettled;
	_Atomic int n_unsettled;
	TAILQ_HEAD(, mail) mailbox;
	uint64_t n_sent;

	/* The progress thread. */
	pthread_t thread;
	bool has_thread;
	atomic_bool stopping, asleep;
	/* It stays parked on the alarm while other threads poll. */
	_Atomic uint64_t last_poll, parked_until;
	int alarm_fd;
	_Atomic uint64_t last_post;
	_Atomic unsigned int burst;

	/* What this host's hub has told the others of each local PE; it has its own lock. */
	pthread_mutex_t news_lock;
	uint8_t *told;

	int next_probe;
	_Atomic uint64_t last_offer;
};

static inline void remote_lock(struct remote *remote)
{
	pthread_mutex_lock(&remote->lock);
}

static inline void remote_unlock(struct remote *remote)
{
	pthread_mutex_unlock(&remote->lock);
}

static inline bool contact_works(const struct contact *contact)
{
	return !contact->fault[0] && !contact->posted.failed && !contact->flushing.failed &&
	       !contact->remote->frozen;
}

/* remote.c */

/* For the exit path, where this thread may hold the lock already. */
bool remote_lock_briefly(struct remote *remote);
/* Under the lock: progresses until @counter is 0, and returns false if @deadline came first. */
bool remote_drain(struct remote *remote, struct ucx_counter *counter, uint64_t deadline);
/* Tells the progress thread that UCX has work left which no event may announce. */
void remote_nudge(struct remote *remote);
/* Under the lock. */
void remote_post(struct remote *remote, struct ucx_endpoint *to, struct note *note,
		 const void *body, size_t size, struct ucx_counter *counter);
/* In a handler. */
void remote_reply(struct remote *remote, struct ucx_endpoint *to, struct note *note,
		  const void *body, size_t size);

/* remote_contact.c */

/* Under the lock. NULL only if memory has run out. */
struct contact *contact_of(struct remote *remote, int pe);
/* Under the lock. These two do nothing to a contact that does not work. */
void contact_send(struct contact *contact, struct note *note, const void *body, size_t size);
void contact_ping(struct contact *contact);
void contacts_close(struct remote *remote);

/* Sets up @errand for @pe, once that PE's backlog has room. On success it holds the lock. */
int errand_begin(struct errand *errand, struct instance *instance, const char *call, int pe,
		 unsigned int flags);
void errand_init(struct errand *errand, struct instance *instance, const char *call);
/* Releases the lock, and waits for the errand's counter. */
int errand_finish(struct errand *errand);
/* Sends @note, releases the lock, and waits until errand->replied() has run. */
int errand_ask(struct errand *errand, struct note *note);
/* Without the lock: waits for errand->wait.ready(), and gives the contact up if that fails. */
int errand_wait(struct errand *errand);
void errand_take_reply(struct remote *remote, const struct note *note, const char *body,
		       size_t size);

/* remote_span.c */

/* Releases the lock only while it has to ask the PE. On failure the lock is not held. */
int span_find(struct errand *errand, size_t offset, const struct span **span);
void span_serve(struct remote *remote, const struct note *note, struct ucx_endpoint *reply_to);
void spans_close(struct remote *remote, struct spans *spans);

/* remote_rma.c */

void rma_serve(struct remote *remote, const struct note *note, const char *body, size_t size,
	       struct ucx_endpoint *reply_to);

/* remote_team.c */

void mail_deliver(struct remote *remote, const struct note *note, const char *body, size_t size);
void mailbox_close(struct remote *remote);

/* remote_probe.c */

void probe_serve(struct remote *remote, const struct note *note, struct ucx_endpoint *reply_to);

/* remote_news.c */

/* Keeps the first end that this host hears of for a PE of another. */
void remote_note_fate(const struct instance *instance, int pe, enum fate fate, int cause);

#endif
