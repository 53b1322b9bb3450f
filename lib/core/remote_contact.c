// SPDX-License-Identifier: MIT
/* Endpoints, and waiting for an operation on one, which ends with an error if the PE is lost. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "core/remote_port.h"

/* Operations that may wait in UCX's queue for one PE; it bounds the memory that posts can take. */
#define BACKLOG 256
/* When an endpoint breaks, news of why is usually just behind. */
#define NEWS_TIME (300 * NS_PER_MS)
#define CANCEL_TIME (5 * NS_PER_SECOND)

static void set_fault(struct contact *contact, const char *cause)
{
	if (!contact->fault[0])
		snprintf(contact->fault, sizeof(contact->fault), "%.63s", cause);
}

static void on_broken(struct ucx_watcher *watcher, const char *cause)
{
	set_fault(container_of(watcher, struct contact, watcher), cause);
}

struct contact *contact_of(struct remote *remote, int pe)
{
	struct contact *contact = remote->contacts[pe];
	struct text why;
	size_t size;

	if (likely(contact))
		return contact;
	contact = malloc(sizeof(*contact));
	if (!contact)
		return NULL;
	*contact = (struct contact){ .watcher = { on_broken }, .remote = remote, .pe = pe };
	if (remote->frozen)
		text_set(&why, "UCX is stopped");
	else
		contact->endpoint = remote->ucx->connect(
			remote->port, bootstrap_blob(remote->instance->bootstrap, pe, &size),
			&contact->watcher, &why);
	if (!contact->endpoint)
		set_fault(contact, why.chars);
	remote->contacts[pe] = contact;
	remote_nudge(remote);
	return contact;
}

void contact_send(struct contact *contact, struct note *note, const void *body, size_t size)
{
	struct remote *remote = contact->remote;

	if (!contact_works(contact))
		return;
	remote_post(remote, contact->endpoint, note, body, size, &contact->posted);
	if (contact->posted.pending)
		remote_nudge(remote);
}

void contact_ping(struct contact *contact)
{
	contact->pings++;
	contact_send(contact, &(struct note){ .type = NOTE_PING }, NULL, 0);
}

static void hang_up(struct contact *contact)
{
	set_fault(contact, "an earlier operation failed");
	if (contact->endpoint && !contact->remote->frozen)
		contact->remote->ucx->disconnect(contact->endpoint, &contact->posted);
	contact->endpoint = NULL;
}

static void await_cancelling(struct remote *remote, struct ucx_counter *counter)
{
	if (!remote->frozen && !remote_drain(remote, counter, clock_now() + CANCEL_TIME))
		remote->frozen = true;
}

/*
 * Idle endpoints are left to go with the port. Disconnecting stops a queue pair twice, Soft-RoCE
 * reports it each time, and UCX 1.13 aborts at the second report.
 */
void contacts_close(struct remote *remote)
{
	int n_pes = remote->instance->n_pes, count = 0;

	for (int pe = 0; pe < n_pes; pe++) {
		struct contact *contact = remote->contacts[pe];

		count += contact && contact->used;
		if (contact && (contact->posted.pending || contact->flushing.pending)) {
			hang_up(contact);
			await_cancelling(remote, &contact->posted);
			await_cancelling(remote, &contact->flushing);
		}
	}
	log_message(LOG_INFO, "network: %" PRIu64 " messages sent, %d endpoints of %zu bytes used",
		    remote->n_sent, count, sizeof(struct contact));
	for (int pe = 0; pe < n_pes && !remote->frozen; pe++) {
		if (remote->contacts[pe])
			spans_close(remote, &remote->contacts[pe]->spans);
		free(remote->contacts[pe]);
	}
}

static struct errand *errand_of(struct wait *wait)
{
	return container_of(wait, struct errand, wait);
}

static void describe_errand(struct wait *wait, struct text *text)
{
	text_add(text, "waiting for an answer from PE %d over the network",
		 errand_of(wait)->contact->pe);
}

static bool has_been_silent(struct errand *errand, uint64_t now)
{
	const struct instance *instance = errand->wait.instance;
	uint64_t traffic = instance->remote->traffic, limit = instance->control_timeout;

	if (!errand->traffic_seen_at || traffic != errand->traffic_seen) {
		errand->traffic_seen = traffic;
		errand->traffic_seen_at = now;
	}
	return now - errand->traffic_seen_at >
	       (limit == NO_DEADLINE ? DEFAULT_TIMEOUT * NS_PER_SECOND : limit);
}

static int errand_is_hopeless(struct wait *wait, struct verdict *verdict)
{
	struct errand *errand = errand_of(wait);
	struct contact *contact = errand->contact;
	uint64_t now = clock_now();
	bool lost;

	verdict->pe = contact->pe;
	if (liveness_fate(wait->instance, contact->pe) >= FATE_LEFT)
		return ACLSHMEMX_PEER_FAILED;
	remote_lock(contact->remote);
	if (has_been_silent(errand, now))
		set_fault(contact, "no answer within the control timeout");
	if (!errand->faulty_since && (!contact_works(contact) || errand->counter.failed))
		errand->faulty_since = now;
	lost = errand->faulty_since && now - errand->faulty_since >= NEWS_TIME;
	if (lost)
		text_add(&verdict->reason, "PE %d cannot be reached: the link to it is lost (%s)",
			 contact->pe,
			 contact->fault[0] ? contact->fault : "UCX refused an operation");
	remote_unlock(contact->remote);
	if (!lost)
		return 0;
	remote_note_fate(wait->instance, contact->pe, FATE_UNREACHABLE, -1);
	return ACLSHMEMX_PEER_FAILED;
}

static bool is_done(struct wait *wait)
{
	struct errand *errand = errand_of(wait);

	return !errand->counter.pending && !errand->counter.failed;
}

void errand_init(struct errand *errand, struct instance *instance, const char *call)
{
	*errand = (struct errand){ .wait = { .call = call,
					     .instance = instance,
					     .flags = WAIT_KNOWS_ITS_PES,
					     .event = &instance->remote->event,
					     .ready = is_done,
					     .describe = describe_errand,
					     .hopeless = errand_is_hopeless } };
}

int errand_wait(struct errand *errand)
{
	struct remote *remote = errand->wait.instance->remote;
	int error;

	remote->n_errands_waiting++;
	error = wait_until_ready(&errand->wait);
	remote->n_errands_waiting--;
	if (likely(!error))
		return 0;
	/* The caller is about to take back its buffers, and the errand itself. */
	remote_lock(remote);
	if (errand->id) {
		LIST_REMOVE(errand, asking);
		errand->counter.pending--;
	}
	if (errand->counter.pending || !contact_works(errand->contact) ||
	    liveness_fate(remote->instance, errand->contact->pe) >= FATE_LEFT) {
		hang_up(errand->contact);
		await_cancelling(remote, &errand->counter);
		await_cancelling(remote, &errand->contact->posted);
	}
	remote_unlock(remote);
	return error;
}

static bool has_room(struct wait *wait)
{
	struct contact *contact = errand_of(wait)->contact;
	bool ready;

	remote_lock(contact->remote);
	ready = contact_works(contact) && contact->posted.pending <= BACKLOG / 2;
	remote_unlock(contact->remote);
	return ready;
}

int errand_begin(struct errand *errand, struct instance *instance, const char *call, int pe,
		 unsigned int flags)
{
	struct remote *remote = instance->remote;
	int error = 0;

	errand_init(errand, instance, call);
	errand->wait.flags |= flags;
	remote_lock(remote);
	errand->contact = contact_of(remote, pe);
	if (unlikely(!errand->contact)) {
		remote_unlock(remote);
		error_raise(ACLSHMEM_MALLOC_FAILED, "%s: out of memory", call);
		return ACLSHMEM_MALLOC_FAILED;
	}
	errand->contact->used = true;
	while (unlikely(!contact_works(errand->contact) ||
			errand->contact->posted.pending > BACKLOG)) {
		remote_unlock(remote);
		errand->wait.ready = has_room;
		error = errand_wait(errand);
		if (error)
			return error;
		errand->wait.ready = is_done;
		remote_lock(remote);
	}
	return 0;
}

int errand_finish(struct errand *errand)
{
	remote_unlock(errand->contact->remote);
	return is_done(&errand->wait) ? 0 : errand_wait(errand);
}

int errand_ask(struct errand *errand, struct note *note)
{
	struct remote *remote = errand->contact->remote;

	errand->id = ++remote->serial;
	note->id = errand->id;
	LIST_INSERT_HEAD(&remote->errands, errand, asking);
	errand->counter.pending++;
	contact_send(errand->contact, note, NULL, 0);
	return errand_finish(errand);
}

void errand_take_reply(struct remote *remote, const struct note *note, const char *body,
		       size_t size)
{
	struct errand *errand;

	LIST_FOREACH(errand, &remote->errands, asking) {
		if (errand->id != note->id)
			continue;
		LIST_REMOVE(errand, asking);
		errand->id = 0;
		errand->replied(errand, note, body, size);
		/* Last: the thread may return as soon as it sees this. */
		errand->counter.pending--;
		return;
	}
}
