// SPDX-License-Identifier: MIT
/*
 * A team's messages between hosts, and its rounds. The members of a host meet first. Then their
 * leaders disseminate: in step k each sends what it knows to the leader 2^k places on, so that all
 * have heard from all after log2(hosts) steps. The other members send nothing.
 */
#include <stdlib.h>
#include <string.h>

#include "core/deadlock.h"
#include "core/remote_port.h"
#include "core/stream.h"

/* Set in the tag of a round's messages, which are otherwise those of the team. Ids leave it free. */
#define ROUND_TAG (1ULL << 62)

struct mail {
	TAILQ_ENTRY(mail) later;
	/* .id is the tag and .op the sender's round kind; the rest is as in post(). */
	struct note note;
	size_t size;
	char bytes[];
};

struct receipt {
	struct wait wait;
	struct stuck stuck;
	const struct round *round;
	int pe;
	uint64_t tag;
	struct mail *mail;
	int checks_since_gone;
};

void mail_deliver(struct remote *remote, const struct note *note, const char *body, size_t size)
{
	struct mail *mail = malloc(sizeof(*mail) + size);

	/* With a message lost, nothing that follows could be trusted. */
	if (!mail) {
		error_report(ACLSHMEM_MALLOC_FAILED, "no memory for a message from PE %d",
			     note->from);
		error_exit(1);
	}
	mail->note = *note;
	mail->size = size;
	memcpy(mail->bytes, body, size);
	TAILQ_INSERT_TAIL(&remote->mailbox, mail, later);
}

void mailbox_close(struct remote *remote)
{
	struct mail *mail, *next;

	for (mail = TAILQ_FIRST(&remote->mailbox); mail; mail = next) {
		next = TAILQ_NEXT(mail, later);
		free(mail);
	}
}

static uint64_t tag_of(const struct team *team, bool for_round)
{
	return (team->id & ~ROUND_TAG) | (for_round ? ROUND_TAG : 0);
}

/* A PE that is in a call of the world's, with no stream work, can make no other such call. */
static bool is_exclusive(const struct team *team)
{
	return team->handle == ACLSHMEM_TEAM_WORLD && stream_all_idle();
}

/*
 * An @error other than 0 says that the sender has given the team up. Failures of the endpoint
 * surface when the receiver is in turn waited for.
 */
static void post(const struct round *round, struct contact *contact, uint64_t tag,
		 const void *bytes, size_t size, int error)
{
	const struct instance *instance = round->team->instance;
	int culprit = error ? liveness_find(instance, FATE_EXITED) : -1;
	struct note note = { .type = NOTE_MAIL,
			     .id = tag,
			     .op = round->kind,
			     .rows = is_exclusive(round->team),
			     .value = -error };

	if (culprit >= 0) {
		note.word = liveness_culprit(instance, culprit);
		note.expected = liveness_fate(instance, (int)note.word);
	}
	contact_send(contact, &note, bytes, size);
	contact->mailed = true;
}

static int send_tagged(const struct round *round, int pe, uint64_t tag, const void *bytes,
		       size_t size)
{
	struct instance *instance = round->team->instance;
	struct errand errand;
	int error = errand_begin(&errand, instance, round->call, pe, round->flags);

	if (error)
		return error;
	post(round, errand.contact, tag, bytes, size, 0);
	remote_unlock(instance->remote);
	return 0;
}

static void send_abort(const struct round *round, int pe, int error)
{
	struct remote *remote = round->team->instance->remote;
	struct contact *contact;

	if (liveness_fate(remote->instance, pe) >= FATE_LEFT)
		return;
	remote_lock(remote);
	contact = contact_of(remote, pe);
	if (contact)
		post(round, contact, tag_of(round->team, true), NULL, 0, error);
	remote_unlock(remote);
}

static struct receipt *receipt_of(struct wait *wait)
{
	return container_of(wait, struct receipt, wait);
}

/* Under the lock. */
static struct mail *find_mail(const struct receipt *receipt)
{
	struct mail *mail;

	TAILQ_FOREACH(mail, &receipt->wait.instance->remote->mailbox, later)
		if (mail->note.from == receipt->pe && mail->note.id == receipt->tag)
			break;
	return mail;
}

static bool lacks_mail(const struct stuck *stuck, int i)
{
	struct remote *remote = stuck->team->instance->remote;
	bool lacks;

	(void)i;
	remote_lock(remote);
	lacks = !find_mail(container_of(stuck, struct receipt, stuck));
	remote_unlock(remote);
	return lacks;
}

static bool has_mail(struct wait *wait)
{
	struct remote *remote = wait->instance->remote;
	struct receipt *receipt = receipt_of(wait);
	struct mail *mail;

	remote_lock(remote);
	mail = find_mail(receipt);
	if (mail && !mail->note.value) {
		TAILQ_REMOVE(&remote->mailbox, mail, later);
		receipt->mail = mail;
	}
	remote_unlock(remote);
	return receipt->mail;
}

static void describe_receipt(struct wait *wait, struct text *text)
{
	text_add(text, "waiting for word from PE %d on another host, of ", receipt_of(wait)->pe);
	team_describe(receipt_of(wait)->round->team, text);
}

/* Looks for what the awaited PE has sent in place of what we wait for. */
static int judge_mail(const struct receipt *receipt, struct verdict *verdict)
{
	const struct team *team = receipt->round->team;
	const struct instance *instance = team->instance;
	const struct mail *mail;

	TAILQ_FOREACH(mail, &instance->remote->mailbox, later) {
		const struct note *note = &mail->note;

		if (note->value && note->id == tag_of(team, true) &&
		    (note->from == receipt->pe || receipt->tag != note->id)) {
			if (note->expected && note->word < (uint64_t)instance->n_pes)
				remote_note_fate(instance, (int)note->word, note->expected, -1);
			return deadlock_blame(instance, note->from, verdict);
		}
		if (note->from != receipt->pe || note->value)
			continue;
		if (note->id == receipt->tag)
			break;
		if (note->rows && is_exclusive(team)) {
			text_add(
				&verdict->reason,
				"mismatched collectives: PE %d is in %s while PE %d is in %s, and neither can finish",
				instance->my_pe, round_kind_name(receipt->round->kind), receipt->pe,
				round_kind_name(note->op));
			return ACLSHMEMX_MISMATCH;
		}
	}
	return 0;
}

static int receipt_is_hopeless(struct wait *wait, struct verdict *verdict)
{
	struct receipt *receipt = receipt_of(wait);
	struct instance *instance = wait->instance;
	enum fate fate = liveness_fate(instance, receipt->pe);
	/* Finalize is itself a round of the heap calls' team. */
	bool gone = fate >= FATE_LEFT ||
		    (fate == FATE_LEAVING && receipt->round->team != team_for_heap(instance));
	int code;

	remote_lock(instance->remote);
	code = judge_mail(receipt, verdict);
	remote_unlock(instance->remote);
	if (!code && !gone)
		return deadlock_check_far(&receipt->stuck, receipt->pe, verdict);
	/* Its last message had reached us before the news left, but may not have been read yet. */
	if (code || ++receipt->checks_since_gone < 3)
		return code;
	if (fate <= FATE_LEFT)
		return deadlock_blame(instance, receipt->pe, verdict);
	verdict->pe = receipt->pe;
	return ACLSHMEMX_PEER_FAILED;
}

static int receive_tagged(const struct round *round, int pe, uint64_t tag, void *bytes, size_t size)
{
	struct instance *instance = round->team->instance;
	struct receipt receipt = {
		.wait = { .call = round->call,
			  .instance = instance,
			  .flags = round->flags | WAIT_KNOWS_ITS_PES,
			  .timeout = round->timeout,
			  .event = &instance->remote->event,
			  .ready = has_mail,
			  .describe = describe_receipt,
			  .hopeless = receipt_is_hopeless },
		.stuck = stuck_in(round, lacks_mail),
		.round = round,
		.pe = pe,
		.tag = tag,
	};
	int error = wait_until_ready(&receipt.wait);

	deadlock_leave(&receipt.stuck);
	if (error || !receipt.mail)
		return error;
	if (receipt.mail->size == size) {
		memcpy(bytes, receipt.mail->bytes, size);
	} else {
		struct text message = { 0 };

		text_add(
			&message,
			"%s: mismatched collectives: PE %d sent %zu bytes from %s, where %zu were expected",
			round->call, pe, receipt.mail->size, round_kind_name(receipt.mail->note.op),
			size);
		error = wait_fail(NULL, round->flags, ACLSHMEMX_MISMATCH, -1, message.chars);
	}
	free(receipt.mail);
	return error;
}

/* Tells all who may be waiting for us. This is rare, so it may cost an endpoint for each. */
static int give_up(const struct round *round, int error)
{
	bool all_receive = round->kind == ROUND_REDUCE_SCATTER || round->kind == ROUND_ALLTOALL ||
			   round->kind == ROUND_ALLTOALLV;
	struct team *team = round->team;

	team_break(team);
	for (int i = 0; i < (all_receive ? team->size : team->n_hosts); i++) {
		int pe = all_receive ? team_world_rank(team, i) : team->leaders[i];

		if (!team_is_on_host(team, team_rank_of(team, pe)))
			send_abort(round, pe, error);
	}
	return error;
}

int remote_send(const struct round *round, int pe, const void *bytes, size_t size)
{
	int error = send_tagged(round, pe, tag_of(round->team, false), bytes, size);

	return error ? give_up(round, error) : 0;
}

int remote_receive(const struct round *round, int pe, void *bytes, size_t size)
{
	int error = receive_tagged(round, pe, tag_of(round->team, false), bytes, size);

	return error ? give_up(round, error) : 0;
}

/* The leader's slot has a new generation for each team, so no earlier value equals this. */
static uint64_t release_word(const struct team *team)
{
	return (uint64_t)team->local[0].generation << 32 | (uint32_t)team->round;
}

static int lead(struct round *round)
{
	struct team *team = round->team;
	struct slot *slot = team_own_slot(team);
	int n = team->n_hosts, error = round_on_host(round);
	uint64_t tag = tag_of(team, true);

	for (int distance = 1; distance < n; distance *= 2) {
		int to = team->leaders[(team->host_rank + distance) % n];
		int from = team->leaders[(team->host_rank + n - distance) % n];
		struct summary theirs;

		error = error ?: send_tagged(round, to, tag, &round->summary, sizeof(theirs));
		error = error ?: receive_tagged(round, from, tag, &theirs, sizeof(theirs));
		/* Each leader that fails tells those that may still be waiting for it. */
		if (error)
			send_abort(round, to, error);
		else
			summary_merge(&round->summary, &theirs);
	}
	if (error)
		return error;
	_Static_assert(sizeof(slot->summary) == sizeof(round->summary), "the slot holds a summary");
	memcpy(slot->summary, &round->summary, sizeof(slot->summary));
	/* Pairs with the load in is_released(). */
	atomic_store_explicit(&slot->released, release_word(team), memory_order_release);
	event_wake(team_event(team));
	return 0;
}

struct release {
	struct wait wait;
	struct stuck stuck;
};

static const struct team *team_of(struct wait *wait)
{
	return container_of(wait, struct release, wait)->stuck.team;
}

/* Only the leader is waited for. */
static bool withholds_release(const struct stuck *stuck, int i)
{
	return !i && stuck->team->local[0].slot->released != release_word(stuck->team);
}

static bool is_released(struct wait *wait)
{
	return !withholds_release(&container_of(wait, struct release, wait)->stuck, 0);
}

static void describe_release(struct wait *wait, struct text *text)
{
	text_add(text, "waiting for PE %d to hear from the other hosts, of ",
		 team_of(wait)->local[0].pe);
	team_describe(team_of(wait), text);
}

static int release_is_hopeless(struct wait *wait, struct verdict *verdict)
{
	return deadlock_check(&container_of(wait, struct release, wait)->stuck, verdict);
}

static int follow(struct round *round)
{
	struct team *team = round->team;
	struct release release = {
		.wait = { .call = round->call,
			  .instance = team->instance,
			  .flags = round->flags | WAIT_KNOWS_ITS_PES,
			  .timeout = round->timeout,
			  .ready = is_released,
			  .describe = describe_release,
			  .hopeless = release_is_hopeless },
		.stuck = stuck_in(round, withholds_release),
	};
	int error = round_on_host(round);

	/* Only now, since it depends on the round's number. */
	release.wait.event = team_event(team);
	error = error ?: wait_until_ready(&release.wait);
	deadlock_leave(&release.stuck);
	/* The leader writes it again only after we have arrived at the next round. */
	if (!error)
		memcpy(&round->summary, team->local[0].slot->summary, sizeof(round->summary));
	return error;
}

int remote_round(struct round *round)
{
	int error = round->team->local_rank ? follow(round) : lead(round);

	if (error)
		team_break(round->team);
	return error;
}
