// SPDX-License-Identifier: MIT
/*
 * Each member stores one word per round and reads everyone's. Four members share a cache line, so
 * the transfer that brings a member the line to write also brings it the others' words. A member
 * can be one round ahead of another but never two, so each has two words, used in turn.
 *
 * Whoever leaves a round wakes the sleepers. The last to arrive never sleeps, and the fence in its
 * event_wake() lies between its word and its look at the event.
 *
 * A pair's payload goes the same way, in lines that the two share. It is stored before the word,
 * with a stamp that stands for the word, so a member that sees the stamps need not wait for that.
 */
#include "core/round.h"

#include <string.h>

#include "core/deadlock.h"
#include "core/liveness.h"
#include "core/remote.h"

/* A word: 4 bits of the round's number, a bit for failure, 8 of kind, then the argument. */
#define NUMBER_SHIFT 60
#define FAILED (1ULL << 59)
#define VALUE_MASK (FAILED - 1)

struct tally {
	int next; /* the members before this one have arrived */
	uint64_t word;
	uint64_t differences; /* the bits in which any of their words differ from ours */
};

struct arrival {
	struct wait wait;
	struct stuck stuck;
	struct tally tally;
};

const char *round_kind_name(unsigned int kind)
{
#define ROUND_KIND_NAME(id, name) name,
	static const char *const names[] = { ROUND_KINDS(ROUND_KIND_NAME) };

	return kind < ROUND_KIND_COUNT ? names[kind] : "an unknown call";
}

static _Atomic uint64_t *word_of(const struct team *team, unsigned int i)
{
	struct slot *slot = team->local[i - i % SLOT_ARRIVALS].slot;

	return &slot->arrivals[i % SLOT_ARRIVALS][team->round & 1];
}

static bool is_current(const struct team *team, uint64_t word)
{
	return !((word ^ team->round << NUMBER_SHIFT) >> NUMBER_SHIFT);
}

static bool is_missing(const struct stuck *stuck, int i)
{
	return !is_current(stuck->team, *word_of(stuck->team, i));
}

static inline bool count_arrivals(const struct team *team, struct tally *tally)
{
	for (; tally->next < team->n_local; tally->next++) {
		/* Pairs with the release in round_on_host(). */
		uint64_t word =
			atomic_load_explicit(word_of(team, tally->next), memory_order_acquire);

		if (!is_current(team, word))
			return false;
		tally->differences |= word ^ tally->word;
	}
	return true;
}

static bool all_arrived(struct wait *wait)
{
	struct arrival *arrival = container_of(wait, struct arrival, wait);

	return count_arrivals(arrival->stuck.team, &arrival->tally);
}

static bool missing_run_elsewhere(struct wait *wait)
{
	struct arrival *arrival = container_of(wait, struct arrival, wait);
	const struct pe_record *records = wait->instance->control.records;
	const struct team *team = arrival->stuck.team;
	int cpu = sched_getcpu();

	/* A PE outside the team may need this CPU too. */
	if (team->n_local < wait->instance->control.n_pes)
		return false;
	for (int i = arrival->tally.next; i < team->n_local; i++)
		if (records[team->local[i].local].cpu == cpu && is_missing(&arrival->stuck, i))
			return false;
	return true;
}

static void describe_arrival(struct wait *wait, struct text *text)
{
	deadlock_describe(&container_of(wait, struct arrival, wait)->stuck, text);
}

static int arrival_is_hopeless(struct wait *wait, struct verdict *verdict)
{
	return deadlock_check(&container_of(wait, struct arrival, wait)->stuck, verdict);
}

void summary_merge(struct summary *summary, const struct summary *other)
{
	if (other->low < summary->low ||
	    (other->low == summary->low && other->low_pe < summary->low_pe)) {
		summary->low = other->low;
		summary->low_pe = other->low_pe;
	}
	if (other->high > summary->high ||
	    (other->high == summary->high && other->high_pe < summary->high_pe)) {
		summary->high = other->high;
		summary->high_pe = other->high_pe;
	}
	summary->failed_pe = MAX(summary->failed_pe, other->failed_pe);
	summary->error = MIN(summary->error, other->error);
}

/* Field by field: a returned struct is copied with wide loads, which stall on the stores. */
static void summarise_one(struct summary *summary, uint64_t word, int pe)
{
	summary->low = summary->high = word & VALUE_MASK;
	summary->low_pe = summary->high_pe = pe;
	summary->failed_pe = word & FAILED ? pe : -1;
	summary->error = 0;
}

static COLD void summarise_each(struct round *round)
{
	const struct team *team = round->team;

	summarise_one(&round->summary, *word_of(team, 0), team->local[0].pe);
	for (int i = 1; i < team->n_local; i++) {
		struct summary member;

		summarise_one(&member, *word_of(team, i), team->local[i].pe);
		summary_merge(&round->summary, &member);
	}
}

static void note_cpu(struct instance *instance)
{
	struct pe_record *record = instance_own_record(instance);
	int cpu = sched_getcpu();

	if (record->cpu != cpu)
		record->cpu = cpu;
}

/* For a line whose owner has let go of it: nobody can have arrived there. */
static bool never_ready(struct wait *wait)
{
	(void)wait;
	return false;
}

static bool has_let_go(const struct stuck *stuck, int i)
{
	return !member_has_team(&stuck->team->local[i]);
}

static NOINLINE int await_arrivals(const struct round *round, uint64_t word, bool line_is_ours,
				   uint64_t *differences)
{
	struct team *team = round->team;
	struct arrival arrival = {
		.wait = { .call = round->call,
			  .instance = team->instance,
			  .flags = round->flags | WAIT_KNOWS_ITS_PES | (team->instance->crowded ? 0 : WAIT_FENCES_WAKERS),
			  .timeout = round->timeout,
			  .event = team_event(team),
			  .ready = all_arrived,
			  .describe = describe_arrival,
			  .hopeless = arrival_is_hopeless,
			  .runs_elsewhere = missing_run_elsewhere },
		.stuck = { .team = team,
			   .kind = round->kind,
			   .missing = is_missing,
			   .timed = (round->flags & WAIT_TIMED) == WAIT_TIMED },
		.tally.word = word,
	};
	int error;

	if (unlikely(team->instance->crowded))
		note_cpu(team->instance);
	if (unlikely(!line_is_ours)) {
		arrival.wait.ready = never_ready;
		arrival.stuck.missing = has_let_go;
	}
	error = wait_until_ready(&arrival.wait);
	if (unlikely(arrival.stuck.epoch))
		deadlock_leave(&arrival.stuck);
	if (unlikely(error))
		team_break(team);
	*differences = arrival.tally.differences;
	return error;
}

static struct pair_cell *cell_of(const struct team *team, int line, int member)
{
	return &team->local[0].slot->cells[team->round & 1][line][member];
}

/* Cells are never cleared, so a stamp also tells this round and team from all earlier ones. */
static uint64_t stamp_of(const struct team *team, uint64_t word)
{
	return word + team->round * 0x9e3779b97f4a7c15ULL + team->id * 0xd1b54a32d192ed03ULL;
}

static void send_pair(const struct round *round, uint64_t word)
{
	const struct team *team = round->team;

	for (int line = 0; line < PAIR_LINES; line++) {
		struct pair_cell *cell = cell_of(team, line, team->rank);

		memcpy(cell->bytes, round->pair->bytes[team->rank] + line * PAIR_CELL_BYTES,
		       PAIR_CELL_BYTES);
		/* Pairs with the load in pair_has_arrived(). */
		atomic_store_explicit(&cell->stamp, stamp_of(team, word), memory_order_release);
	}
}

static inline bool pair_has_arrived(const struct team *team, uint64_t word)
{
	uint64_t differences = 0;

	for (int line = 0; line < PAIR_LINES; line++)
		differences |= stamp_of(team, word) ^
			       atomic_load_explicit(&cell_of(team, line, !team->rank)->stamp,
						    memory_order_acquire);
	return !differences;
}

static void receive_pair(const struct round *round)
{
	const int peer = !round->team->rank;

	for (int line = 0; line < PAIR_LINES; line++)
		memcpy(round->pair->bytes[peer] + line * PAIR_CELL_BYTES,
		       cell_of(round->team, line, peer)->bytes, PAIR_CELL_BYTES);
}

int round_on_host(struct round *round)
{
	struct team *team = round->team;
	uint64_t word = ++team->round << NUMBER_SHIFT | (round->failed ? FAILED : 0) |
			(uint64_t)round->kind << ROUND_ARG_BITS | round->arg;
	const struct member *owner = &team->local[team->local_rank / SLOT_ARRIVALS * SLOT_ARRIVALS];
	bool line_is_ours = member_has_team(owner);
	struct tally tally = { .word = word };

	if (round->pair && line_is_ours)
		send_pair(round, word);
	if (likely(line_is_ours))
		atomic_store_explicit(word_of(team, team->local_rank), word, memory_order_release);
	if (!line_is_ours || team->instance->crowded ||
	    !WAIT_BRIEFLY(team->instance, 0,
			  round->pair ? pair_has_arrived(team, word) :
					count_arrivals(team, &tally))) {
		uint64_t differences;
		int error = await_arrivals(round, word, line_is_ours, &differences);

		if (unlikely(error))
			return error;
		tally.differences = differences;
	}
	if (round->pair && !(tally.differences & VALUE_MASK))
		receive_pair(round);
	if (unlikely(team->instance->crowded))
		aclshmemx_abi_fence();
	event_wake_unfenced(team_event(team));
	if (likely(!tally.differences && !round->failed))
		summarise_one(&round->summary, word, team->local[0].pe);
	else
		summarise_each(round);
	return 0;
}

static COLD int report_mismatch(struct round *round)
{
	const struct summary *summary = &round->summary;
	unsigned int low_kind = summary->low >> ROUND_ARG_BITS;
	unsigned int high_kind = summary->high >> ROUND_ARG_BITS;
	struct text message = { 0 };

	if (low_kind != high_kind) {
		text_add(&message,
			 "%s: mismatched collectives: PE %d is in %s while PE %d is in %s",
			 round->call, summary->low_pe, round_kind_name(low_kind), summary->high_pe,
			 round_kind_name(high_kind));
		team_break(round->team);
	} else if (round->describe_arg) {
		text_add(&message, "%s: the PEs' arguments differ: PE %d gave ", round->call,
			 summary->low_pe);
		round->describe_arg(&message, summary->low & ROUND_ARG_MASK);
		text_add(&message, " but PE %d gave ", summary->high_pe);
		round->describe_arg(&message, summary->high & ROUND_ARG_MASK);
	} else {
		return 0;
	}
	return wait_fail(NULL, round->flags, ACLSHMEMX_MISMATCH, -1, message.chars);
}

FLATTEN int round_run(struct round *round)
{
	int error = likely(round->team->n_hosts == 1) ? round_on_host(round) : remote_round(round);

	if (unlikely(error))
		return error;
	return likely(round->summary.low == round->summary.high) ? 0 : report_mismatch(round);
}

struct turn {
	struct wait wait;
	struct team *team;
};

static bool take_turn(struct wait *wait)
{
	return biased_lock_try(&container_of(wait, struct turn, wait)->team->turn);
}

static void describe_turn(struct wait *wait, struct text *text)
{
	text_add(text, "waiting for another thread's collective over ");
	team_describe(container_of(wait, struct turn, wait)->team, text);
}

static COLD int wait_for_turn(const struct round *round)
{
	struct turn turn = {
		.wait = { .call = round->call,
			  .instance = round->team->instance,
			  .flags = round->flags | WAIT_IN_PROCESS,
			  .timeout = round->timeout,
			  .event = &round->team->turn.released,
			  .ready = take_turn,
			  .describe = describe_turn },
		.team = round->team,
	};

	return wait_until_ready(&turn.wait);
}

static COLD int refuse_broken(const struct round *round)
{
	struct instance *instance = round->team->instance;
	int pe = liveness_find(instance, FATE_EXITED);
	struct text message = { 0 };

	text_add(&message, "%s: an earlier collective over ", round->call);
	team_describe(round->team, &message);
	text_add(&message, " failed, so that team is unusable");
	if (pe < 0)
		return wait_fail(instance, round->flags, ACLSHMEM_INNER_ERROR, -1, message.chars);
	pe = liveness_culprit(instance, pe);
	text_add(&message, "; ");
	liveness_describe(instance, pe, &message);
	return wait_fail(instance, round->flags, ACLSHMEMX_PEER_FAILED, pe, message.chars);
}

int team_begin(const struct round *round)
{
	struct team *team = round->team;

	if (unlikely(!biased_lock_try(&team->turn))) {
		int error = wait_for_turn(round);

		if (error)
			return error;
	}
	if (likely(!team->broken))
		return 0;
	team_end(team);
	return refuse_broken(round);
}

void team_end(struct team *team)
{
	/* Pairs with the load in readers_are_done(). */
	atomic_store_explicit(&team_own_slot(team)->finished, team->round, memory_order_release);
	biased_lock_release(&team->turn);
}

FLATTEN int round_run_alone(struct round *round)
{
	int error = team_begin(round);

	if (unlikely(error))
		return error;
	error = round_run(round);
	team_end(round->team);
	return error;
}
