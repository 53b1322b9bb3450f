// SPDX-License-Identifier: MIT
/* What a PE that has long been blocked asks of other hosts, to find out whether it waits in vain. */
#include "core/remote_port.h"

#define INQUIRY_PERIOD (400 * NS_PER_MS)

struct report remote_report(const struct instance *instance, int pe, uint64_t offer)
{
	struct remote *remote = instance->remote;
	struct report report = { 0 };
	uint64_t now = clock_now();
	struct contact *contact;

	remote_lock(remote);
	contact = contact_of(remote, pe);
	if (contact)
		report = contact->report;
	/* One at a time, so that none pile up for a PE that is stopped. */
	if (contact && now >= contact->next_inquiry) {
		contact->next_inquiry = NO_DEADLINE;
		contact_send(contact, &(struct note){ .type = NOTE_INQUIRY, .value = offer }, NULL,
			     0);
	}
	remote_unlock(remote);
	return report;
}

uint64_t remote_last_offer(const struct instance *instance)
{
	return instance->remote->last_offer;
}

static void answer(struct remote *remote, struct contact *contact, struct ucx_endpoint *reply_to)
{
	struct report own = report_read(instance_own_record(remote->instance));
	struct note note = {
		.type = NOTE_REPORT, .word = own.stuck, .value = own.view, .rows = own.epoch
	};

	/* By the way that our teams' messages took, so that it overtakes none of them. */
	if (contact)
		contact_send(contact, &note, NULL, 0);
	else
		remote_reply(remote, reply_to, &note, NULL, 0);
}

void probe_serve(struct remote *remote, const struct note *note, struct ucx_endpoint *reply_to)
{
	struct contact *contact = remote->contacts[note->from];

	if (note->type == NOTE_INQUIRY) {
		if (note->value)
			remote->last_offer = note->value;
		answer(remote, contact, reply_to);
	} else if (contact) {
		contact->report = (struct report){ note->word, note->value, note->rows };
		contact->next_inquiry = clock_now() + INQUIRY_PERIOD;
	}
}

/*
 * A hub may exit without finalize and leave others running, of whom no news can then come. So a PE
 * that is blocked calls on one PE after another, and takes one that is not there to have exited.
 */
void remote_probe(struct instance *instance)
{
	struct remote *remote = instance->remote;
	struct contact *contact;
	int pe;

	if (!instance->control.header->far_hub_lost &&
	    liveness_fate(instance, instance->job->hub) <= FATE_LEFT)
		return;
	remote_lock(remote);
	pe = remote->next_probe++ % instance->n_pes;
	if (instance_local_rank(instance, pe) < 0 && remote_fate(instance, pe, NULL) < FATE_LEFT) {
		contact = contact_of(remote, pe);
		if (contact && !contact_works(contact))
			remote_note_fate(instance, pe, FATE_EXITED, -1);
		else if (contact && !contact->pings)
			contact_ping(contact);
	}
	remote_unlock(remote);
}
