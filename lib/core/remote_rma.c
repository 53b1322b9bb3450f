// SPDX-License-Identifier: MIT
/* Puts, gets, atomics and quiet. */
#include <string.h>

#include "aclshmem/fast_path.h"
#include "base/copy.h"
#include "core/remote_port.h"

/* The most data in a message. It saves a round trip for a signal, and an operation for each row. */
#define PACKED_MAX (7 * KIB)
#define PACKED_ROW_MAX KIB
/* Posts this close together are a stream, whose thread had better take the acknowledgements too. */
#define BURST_GAP (2 * NS_PER_US)
#define BURST_POLL 8
/* A local buffer outside the heap is not registered, and goes in steps that UCX copies. */
#define STEPS_AT_ONCE 64

static bool is_in_heaps(const struct instance *instance, uint64_t offset, uint64_t bytes)
{
	size_t size = BACKEND_HEAPS * instance->heap_size;

	return offset <= size && bytes <= size - offset;
}

static bool note_is_sound(const struct instance *instance, const struct note *note, size_t size)
{
	uint64_t bytes = (uint64_t)note->rows * note->row_bytes;

	if (bytes > PACKED_MAX || size != (note->type == NOTE_UPDATE ? bytes : 0))
		return false;
	if (bytes && (!is_in_heaps(instance, 0, note->pitch) ||
		      !is_in_heaps(instance, note->offset,
				   (note->rows - 1) * note->pitch + note->row_bytes)))
		return false;
	return !note->word_size || (note->word_size <= 8 && powerof2(note->word_size) &&
				    !(note->word % note->word_size) &&
				    is_in_heaps(instance, note->word, note->word_size));
}

void rma_serve(struct remote *remote, const struct note *note, const char *body, size_t size,
	       struct ucx_endpoint *reply_to)
{
	struct note reply = { .type = NOTE_REPLY, .id = note->id };
	char *heaps = remote->instance->own_heap, packed[PACKED_MAX];
	size_t reply_size = 0;

	if (!note_is_sound(remote->instance, note, size))
		return;
	if (note->type == NOTE_GET_ROWS) {
		reply_size = (size_t)note->rows * note->row_bytes;
		copy_rows(packed, heaps + note->offset, note->row_bytes, note->pitch,
			  note->row_bytes, note->rows);
	} else if (size) {
		copy_rows(heaps + note->offset, body, note->pitch, note->row_bytes, note->row_bytes,
			  note->rows);
	}
	if (note->word_size)
		reply.value = aclshmemx_fast_apply(heaps + note->word, note->value, note->expected,
						   note->word_size, note->op);
	if (note->id)
		remote_reply(remote, reply_to, &reply, packed, reply_size);
}

/* Makes the next quiet cover what was just posted. */
static void leave_for_quiet(struct contact *contact, bool is_message)
{
	struct remote *remote = contact->remote;

	if (contact->last <= contact->done) {
		LIST_INSERT_HEAD(&remote->unsettled, contact, unsettled);
		remote->n_unsettled++;
	}
	contact->last = ++remote->serial;
	contact->needs_ping |= is_message;
	contact->needs_flush |= !is_message;
}

/* A flush only shows that a message has arrived; the answer to a ping, that it was acted on. */
static void settle(struct contact *contact, uint64_t goal)
{
	struct remote *remote = contact->remote;

	if (!contact_works(contact))
		return;
	if (!contact->settling && contact->done < goal) {
		contact->settling = remote->serial;
		if (contact->needs_ping)
			contact_ping(contact);
		if (contact->needs_flush)
			remote->ucx->flush(contact->endpoint, &contact->flushing);
		contact->needs_ping = false;
		contact->needs_flush = false;
	}
	if (contact->settling && !contact->pings && !contact->flushing.pending &&
	    contact_works(contact)) {
		contact->done = contact->settling;
		contact->settling = 0;
	}
}

static void strike_off(struct contact *contact)
{
	contact->done = MAX(contact->done, contact->last);
	LIST_REMOVE(contact, unsettled);
	contact->remote->n_unsettled--;
}

bool remote_is_settled(const struct instance *instance)
{
	struct remote *remote = instance->remote;
	bool settled = true;

	/* An answer comes without any PE's doing. */
	if (remote->n_errands_waiting)
		return false;
	remote_lock(remote);
	for (int pe = 0; pe < instance->n_pes; pe++) {
		struct contact *contact = remote->contacts[pe];

		if (!contact || !contact_works(contact) || liveness_fate(instance, pe) >= FATE_LEFT)
			continue;
		if (contact->mailed)
			contact_ping(contact);
		contact->mailed = false;
		if (contact->last > contact->done) {
			settle(contact, contact->last);
			if (contact->done >= contact->last)
				strike_off(contact);
		}
		settled &= !contact->pings && contact->done >= contact->last;
	}
	remote_unlock(remote);
	return settled;
}

/* Operations that other threads post meanwhile do not hold a quiet up. */
struct quiet {
	struct errand errand;
	uint64_t goal;
	/* If set, the only PE that matters. */
	struct contact *only;
};

static bool is_quiet(struct wait *wait)
{
	struct quiet *quiet = container_of(wait, struct quiet, errand.wait);
	struct remote *remote = wait->instance->remote;
	struct contact *contact, *next, *late = NULL;

	remote_lock(remote);
	for (contact = LIST_FIRST(&remote->unsettled); contact; contact = next) {
		next = LIST_NEXT(contact, unsettled);
		if (quiet->only && contact != quiet->only)
			continue;
		/* The first call may only finish an earlier quiet's work. */
		settle(contact, quiet->goal);
		settle(contact, MIN(quiet->goal, contact->last));
		if (contact->done >= contact->last)
			strike_off(contact);
		else if (contact->done < quiet->goal)
			late = contact;
	}
	remote_unlock(remote);
	if (late && late != quiet->errand.contact) {
		quiet->errand.contact = late;
		quiet->errand.faulty_since = 0;
	}
	return !late;
}

static int quiet_towards(struct instance *instance, const char *call, struct contact *only)
{
	struct remote *remote = instance->remote;
	struct quiet quiet = { .only = only };
	struct contact *lost;
	int error;

	errand_init(&quiet.errand, instance, call);
	quiet.errand.wait.ready = is_quiet;
	remote_lock(remote);
	quiet.goal = remote->serial;
	remote_unlock(remote);
	error = errand_wait(&quiet.errand);
	if (likely(!error))
		return 0;
	/* The loss has been reported once. A survivor's later quiets are about the others. */
	lost = quiet.errand.contact;
	remote_lock(remote);
	if (!lost->endpoint && lost->last > lost->done)
		strike_off(lost);
	remote_unlock(remote);
	return error;
}

int remote_quiet(struct instance *instance, const char *call)
{
	return instance->remote->n_unsettled ? quiet_towards(instance, call, NULL) : 0;
}

static void describe_update(struct note *note, const struct instance *instance,
			    const struct update *update)
{
	note->word = rma_offset(instance, update->word);
	note->word_size = update->size;
	note->op = update->op;
	note->value = update->value;
	note->expected = update->expected;
}

static int post_note(struct instance *instance, const char *call, int pe, struct note *note,
		     const void *body)
{
	struct errand errand;
	int error = errand_begin(&errand, instance, call, pe, 0);

	if (error)
		return error;
	contact_send(errand.contact, note, body, (size_t)note->rows * note->row_bytes);
	leave_for_quiet(errand.contact, true);
	remote_unlock(instance->remote);
	return 0;
}

static int ask(struct instance *instance, const char *call, int pe, struct note *note,
	       typeof(((struct errand *)0)->replied) replied, void *result)
{
	struct errand errand;
	int error = errand_begin(&errand, instance, call, pe, 0);

	if (error)
		return error;
	errand.replied = replied;
	errand.result = result;
	return errand_ask(&errand, note);
}

static void take_value(struct errand *errand, const struct note *note, const char *body,
		       size_t size)
{
	(void)body;
	(void)size;
	*(uint64_t *)errand->result = note->value;
}

static void take_rows(struct errand *errand, const struct note *note, const char *body, size_t size)
{
	(void)note;
	memcpy(errand->result, body, MIN(size, PACKED_MAX));
}

int remote_update(struct instance *instance, const char *call, const struct update *update, int pe,
		  uint64_t *old)
{
	struct note note = { .type = NOTE_UPDATE };

	describe_update(&note, instance, update);
	if (update->op & ACLSHMEMX_ABI_NO_RESULT || update->op == ACLSHMEMX_ABI_SET)
		return post_note(instance, call, pe, &note, NULL);
	return ask(instance, call, pe, &note, take_value, old);
}

/* Many rows to a message, and the signal, if any, in the last. */
static int move_packed(struct instance *instance, const struct transfer *transfer)
{
	size_t row_bytes = transfer->row_bytes, most = PACKED_MAX / row_bytes;
	bool get = transfer->how & ACLSHMEMX_ABI_GET;
	char packed[PACKED_MAX];
	int error = 0;

	for (size_t row = 0; !error && row < transfer->rows; row += most) {
		size_t rows = MIN(most, transfer->rows - row);
		const char *src = (const char *)transfer->src + row * transfer->src_pitch;
		char *dst = (char *)transfer->dst + row * transfer->dst_pitch;
		size_t pitch = get ? transfer->src_pitch : transfer->dst_pitch;
		struct note note = { .type = get ? NOTE_GET_ROWS : NOTE_UPDATE,
				     .offset = rma_offset(instance, get ? src : dst),
				     .pitch = rows > 1 ? pitch : 0,
				     .row_bytes = row_bytes,
				     .rows = rows };

		if (get) {
			error = ask(instance, transfer->call, transfer->pe, &note, take_rows,
				    packed);
			if (!error)
				copy_rows(dst, packed, transfer->dst_pitch, row_bytes, row_bytes,
					  rows);
			continue;
		}
		copy_rows(packed, src, row_bytes, transfer->src_pitch, row_bytes, rows);
		if (transfer->signal.size && row + rows == transfer->rows)
			describe_update(&note, instance, &transfer->signal);
		error = post_note(instance, transfer->call, transfer->pe, &note, packed);
	}
	return error;
}

/* Moves what lies in one span, and advances *@done by that much. */
static int move_piece(struct instance *instance, const struct transfer *transfer, size_t row,
		      size_t *done)
{
	const char *src = (const char *)transfer->src + row * transfer->src_pitch + *done;
	char *dst = (char *)transfer->dst + row * transfer->dst_pitch + *done;
	bool get = transfer->how & ACLSHMEMX_ABI_GET, nbi = transfer->how & ACLSHMEMX_ABI_NBI;
	size_t offset = rma_offset(instance, get ? src : dst), size, step;
	struct remote *remote = instance->remote;
	struct ucx_counter *counter;
	const struct span *span;
	struct errand errand;
	int error = errand_begin(&errand, instance, transfer->call, transfer->pe, 0);

	error = error ?: span_find(&errand, offset, &span);
	if (error)
		return error;
	size = MIN(transfer->row_bytes - *done, span->offset + span->size - offset);
	step = size;
	if (remote->info.most_unpinned && !rma_is_symmetric(instance, get ? dst : src, size))
		step = remote->info.most_unpinned;
	size = MIN(size, STEPS_AT_ONCE * step);
	*done += size;
	counter = nbi ? &errand.contact->posted : &errand.counter;
	for (size_t at = 0; at < size; at += step) {
		struct ucx_target target = { errand.contact->endpoint, span->key,
					     span->address + offset - span->offset + at };

		if (get)
			remote->ucx->get(&target, dst + at, MIN(step, size - at), counter);
		else
			remote->ucx->put(&target, src + at, MIN(step, size - at), counter);
	}
	if (nbi || !get)
		leave_for_quiet(errand.contact, false);
	if (nbi && counter->pending)
		remote_nudge(remote);
	return errand_finish(&errand);
}

static int move_directly(struct instance *instance, const struct transfer *transfer)
{
	int error = 0;

	for (size_t row = 0; !error && row < transfer->rows; row++)
		for (size_t done = 0; !error && done < transfer->row_bytes;)
			error = move_piece(instance, transfer, row, &done);
	return error;
}

static int order_after_puts(struct instance *instance, const struct transfer *transfer)
{
	struct remote *remote = instance->remote;
	struct contact *contact;

	remote_lock(remote);
	contact = remote->contacts[transfer->pe];
	if (remote->info.ordered && !remote->frozen)
		remote->ucx->fence(remote->port);
	remote_unlock(remote);
	return remote->info.ordered ? 0 : quiet_towards(instance, transfer->call, contact);
}

static bool is_better_packed(const struct remote *remote, const struct transfer *transfer)
{
	/* Without RDMA, UCX sends a put as a message too, and then another to acknowledge it. */
	bool emulated_put = !remote->info.rdma && !(transfer->how & ACLSHMEMX_ABI_GET);

	if (transfer->rows > 1)
		return transfer->row_bytes <= PACKED_ROW_MAX;
	return (transfer->signal.size || emulated_put) && transfer->row_bytes <= PACKED_MAX;
}

static int run_transfer(struct instance *instance, const struct transfer *transfer)
{
	bool has_data = transfer->rows && transfer->row_bytes, has_signal = transfer->signal.size;
	int error = 0;

	if (has_data && is_better_packed(instance->remote, transfer))
		return move_packed(instance, transfer);
	if (has_data)
		error = move_directly(instance, transfer);
	if (!error && has_data && has_signal)
		error = order_after_puts(instance, transfer);
	if (!error && has_signal) {
		struct note note = { .type = NOTE_UPDATE };

		describe_update(&note, instance, &transfer->signal);
		error = post_note(instance, transfer->call, transfer->pe, &note, NULL);
	}
	return error;
}

int remote_transfer(struct instance *instance, const struct transfer *transfer)
{
	struct remote *remote = instance->remote;
	bool in_burst = clock_now() - remote->last_post < BURST_GAP;
	int error = run_transfer(instance, transfer);

	if (in_burst && (transfer->row_bytes > PACKED_MAX || ++remote->burst % BURST_POLL == 0))
		remote_poll(remote, clock_now());
	atomic_store_explicit(&remote->last_post, clock_now(), memory_order_relaxed);
	return error;
}
