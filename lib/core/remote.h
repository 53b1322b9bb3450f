/* SPDX-License-Identifier: MIT */
/*
 * PEs that are reached over the network. Arguments are checked already, and addresses symmetric.
 * Unless said otherwise, calls return 0 or an error that they have raised.
 */
#ifndef CORE_REMOTE_H
#define CORE_REMOTE_H

#include "core/liveness.h"
#include "core/rma.h"
#include "core/round.h"

/* Runs between bootstrap_open() and bootstrap_confirm(). Sets instance->remote; logs its error. */
int remote_open(struct instance *instance);
/* Runs after bootstrap_confirm(): starts passing news of fates between hosts. Logs its error. */
int remote_relay(struct instance *instance);
/* Accepts an instance with no remote. */
void remote_close(struct instance *instance);
/* Lets other hosts reach newly committed heap. If it cannot, adds why and returns false. */
bool remote_expose(struct instance *instance, size_t offset, size_t bytes, struct text *why);

int remote_transfer(struct instance *instance, const struct transfer *transfer);
int remote_update(struct instance *instance, const char *call, const struct update *update, int pe,
		  uint64_t *old);
int remote_quiet(struct instance *instance, const char *call);

/* round_on_host() for a team that spans hosts: the summary covers all of its members. */
int remote_round(struct round *round);

/*
 * Messages between members of @round's team on different hosts, between team_begin() and
 * team_end(). They use its call, flags and timeout. Those from one sender arrive in order, and a
 * send does not wait for the receive. A failure breaks the team. @pe is a world rank.
 */
#define REMOTE_MESSAGE_MAX (64 * KIB)
int remote_send(const struct round *round, int pe, const void *bytes, size_t size);
int remote_receive(const struct round *round, int pe, void *bytes, size_t size);

/*
 * For the wait loop. A thread that is awake anyway serves the network sooner than the progress
 * thread can be woken, so that one stands back from the first remote_poll() until remote_rest(),
 * or shortly after the last. remote_poll() returns whether there was traffic.
 */
bool remote_poll(struct remote *remote, uint64_t now);
void remote_rest(struct remote *remote);

/* What a PE has published of its wait, for deadlock.c and standstill.c. */
struct report {
	uint64_t stuck, view;
	uint32_t epoch;
};

/* The view comes first: one that was published under another epoch then shows as such. */
static inline struct report report_read(const struct pe_record *record)
{
	uint64_t view = record->wait_view;

	return (struct report){ record->stuck, view, record->wait_epoch };
}

/*
 * Counts a wait's checks from 0, and turns true after about a second. By then an ordinary wait has
 * ended with no question asked, and so has a job that is failing.
 */
static inline bool remote_may_ask(int *checks)
{
	if (*checks == 20)
		return true;
	++*checks;
	return false;
}

/* These four are for a wait's periodic check, and never block. */

/* Looks for lost PEs, if no news of them can come any more. */
void remote_probe(struct instance *instance);
/* The last that came from @pe, or zeroes. Now and then it asks again, with @offer unless 0. */
struct report remote_report(const struct instance *instance, int pe, uint64_t offer);
uint64_t remote_last_offer(const struct instance *instance);
/* Whether all that this PE has sent to running PEs has taken effect. If not, it finds out. */
bool remote_is_settled(const struct instance *instance);

/* The other hosts' side of liveness_announce() and liveness_fate(). @cause may be NULL. */
void remote_announce(struct instance *instance, enum fate fate, int cause);
enum fate remote_fate(const struct instance *instance, int pe, int *cause);
/* Makes every other host call liveness_request_exit(), if this PE holds the links to them. */
void remote_request_exit(const struct instance *instance, int status);

#endif
