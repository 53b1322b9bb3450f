// SPDX-License-Identifier: MIT
/*
 * What has become of the PEs of other hosts. Each host's hub reads its own PEs' fates, tells the
 * other hubs over the rendezvous links, and writes what it hears in the control area.
 */
#include "core/remote_port.h"

#define CAUSE_SHIFT 8
#define BATCH 128
/* How long a PE that is done waits for its last messages to arrive. */
#define DELIVERY_TIME (30 * NS_PER_SECOND)
#define DELIVERY_TIME_AFTER_FAILURE (500 * NS_PER_MS)

enum {
	NEWS_FATE = NEWS_OWN_KINDS,
	NEWS_EXIT,
};

static uint32_t pack(enum fate fate, int cause)
{
	return (uint32_t)(cause + 1) << CAUSE_SHIFT | fate;
}

static enum fate fate_in(uint32_t word)
{
	return MIN(word & ((1 << CAUSE_SHIFT) - 1), FATE_UNREACHABLE);
}

static int cause_in(uint32_t word)
{
	return (int)(word >> CAUSE_SHIFT) - 1;
}

enum fate remote_fate(const struct instance *instance, int pe, int *cause)
{
	uint32_t word = instance->control.header->far_fates[pe];

	if (cause)
		*cause = cause_in(word);
	return fate_in(word);
}

void remote_note_fate(const struct instance *instance, int pe, enum fate fate, int cause)
{
	_Atomic uint32_t *word = &instance->control.header->far_fates[pe];
	uint32_t old = *word;

	while (fate_in(old) < MIN(fate, FATE_LEFT) &&
	       !atomic_compare_exchange_weak(word, &old, pack(fate, cause)))
		;
}

static void hear(void *context, const struct news *news)
{
	struct instance *instance = context;
	const uint16_t *host_of = instance->job->host_of;
	uint32_t word = news->value ?: pack(FATE_DIED, -1);

	if (news->kind == NEWS_EXIT) {
		liveness_request_exit(instance, (int)news->value);
	} else if (news->kind == NEWS_CUT_OFF) {
		for (int pe = 0; pe < instance->n_pes; pe++)
			if (host_of[pe] == host_of[news->pe])
				remote_note_fate(instance, pe, FATE_UNREACHABLE, -1);
	} else {
		remote_note_fate(instance, (int)news->pe, fate_in(word), cause_in(word));
		if (news->kind == NEWS_HUB_ENDED && fate_in(word) != FATE_LEFT)
			instance->control.header->far_hub_lost = true;
	}
}

void remote_request_exit(const struct instance *instance, int status)
{
	bootstrap_tell(instance->bootstrap, &(struct news){ NEWS_EXIT, 0, status & 0xff }, 1);
}

static void tell_changes(void *context)
{
	const struct instance *instance = context;
	const struct bootstrap_job *job = instance->job;
	struct remote *remote = instance->remote;
	struct news batch[BATCH];
	size_t count = 0;

	pthread_mutex_lock(&remote->news_lock);
	for (int pe = 0; pe < job->n_pes; pe++) {
		int local = instance_local_rank(instance, pe);
		enum fate fate = local < 0 ? FATE_RUNNING : liveness_fate(instance, pe);

		if (fate == FATE_RUNNING || fate == remote->told[local])
			continue;
		/* A PE that obeyed a request to exit looks dead, and the request came first. */
		if (instance->control.header->exit_request) {
			pthread_mutex_unlock(&remote->news_lock);
			liveness_obey_exit(instance);
		}
		remote->told[local] = fate;
		batch[count++] =
			(struct news){ NEWS_FATE, pe,
				       pack(fate, instance->control.records[local].cause) };
		if (count == BATCH) {
			bootstrap_tell(instance->bootstrap, batch, count);
			count = 0;
		}
	}
	if (count)
		bootstrap_tell(instance->bootstrap, batch, count);
	pthread_mutex_unlock(&remote->news_lock);
}

int remote_relay(struct instance *instance)
{
	return bootstrap_watch(instance->bootstrap,
			       &(struct news_desk){ hear, tell_changes, instance });
}

static bool may_be_sending(const struct contact *contact)
{
	return contact->mailed || contact->pings || contact->last > contact->done ||
	       contact->next_inquiry == NO_DEADLINE;
}

/*
 * A PE that is gone must have done its part: news of it travels by another way than its data. Nor
 * may it leave in the middle of a first contact, at which UCX 1.13 over TCP aborts the other PE.
 */
static void deliver_last_messages(struct remote *remote, uint64_t patience)
{
	uint64_t deadline = clock_now() + patience;

	if (!remote_lock_briefly(remote))
		return;
	for (int pe = 0; pe < remote->instance->n_pes && clock_now() < deadline; pe++) {
		struct contact *contact = remote->contacts[pe];

		if (!contact || !contact_works(contact) || !may_be_sending(contact) ||
		    liveness_fate(remote->instance, pe) >= FATE_LEFT)
			continue;
		contact->mailed = false;
		remote->ucx->flush(contact->endpoint, &contact->flushing);
		while (!remote_drain(remote, &contact->flushing, clock_now() + 10 * NS_PER_MS))
			if (clock_now() > deadline || !contact_works(contact) ||
			    liveness_fate(remote->instance, pe) >= FATE_LEFT)
				break;
	}
	remote_unlock(remote);
}

void remote_announce(struct instance *instance, enum fate fate, int cause)
{
	deliver_last_messages(instance->remote,
			      fate <= FATE_EXITED ? DELIVERY_TIME : DELIVERY_TIME_AFTER_FAILURE);
	if (fate == FATE_LEAVING || instance->job->hub != instance->my_pe)
		return;
	/* A normal finalize tells nothing of each PE: that would be PEs times hosts messages. */
	if (fate != FATE_LEFT || instance->troubled)
		tell_changes(instance);
	bootstrap_leave_word(instance->bootstrap, pack(fate, cause));
}
