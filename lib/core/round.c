// SPDX-License-Identifier: MIT
/*
 * Each member stores one word per round and reads everyone's. Four members share a cache line, so
 * the transfer that brings a member the line to write also brings it the others' words. A member
 * can be one round ahead of another but never two, so each has two words, used in turn.
 *
 * Whoever leaves a round wakes the sleepers. Between its word and its look at the event there must
 * be a fence. The first sleeper's membarrier supplies it, but for a crowded host, where sleeping is
 * too common for that. With no locked instruction in a round, a member that gets the line finishes
 * one barrier and enters the next before it loses the line again.
 *
 * In a team that fits one line, a payload is followed by a stamp in the payload's own line. Equal
 * stamps end the round as the words would, so the word is stored only if they are slow to come.
 */
#include "core/round.h"

#include "core/crowd.h"
#include "core/deadlock.h"
#include "core/remote.h"

/* A word: 7 bits of the round's number, a bit for failure, 6 of kind, then the argument. */
#define NUMBER_SHIFT 57
#define FAILED (1ULL << 56)
#define VALUE_MASK (FAILED - 1)
/* Both words are stored at least this often, so that an old number never comes round again. */
#define REFRESH_PERIOD 64

_Static_assert(ROUND_KIND_COUNT <= FAILED >> ROUND_ARG_BITS, "a word has room for the kind");

struct arrival {
	struct wait wait;
	struct stuck stuck;
	uint64_t word, stamp;
	int next; /* the members before this one have arrived */
	uint64_t differences; /* the bits in which any of their words differ from ours */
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

static _Atomic uint64_t *stamp_of(const struct team *team, int i)
{
	return &team->local[i].slot->letters[team->round & 1].stamp;
}

static inline bool all_have_stamp(const struct team *team, uint64_t stamp)
{
	uint64_t differences = 0;

	/* Pairs with the release in meet_by_stamps(). */
	for (int i = 0; i < team->n_local; i++)
		differences |=
			stamp ^ atomic_load_explicit(stamp_of(team, i), memory_order_acquire);
	return !differences;
}

static bool stamps_are_in(const struct arrival *arrival)
{
	return arrival->stamp && all_have_stamp(arrival->stuck.team, arrival->stamp);
}

static bool is_missing(const struct stuck *stuck, int i)
{
	return !is_current(stuck->team, *word_of(stuck->team, i)) &&
	       !stamps_are_in(container_of(stuck, struct arrival, stuck));
}

static bool all_arrived(struct wait *wait)
{
	struct arrival *arrival = container_of(wait, struct arrival, wait);
	const struct team *team = arrival->stuck.team;

	for (; arrival->next < team->n_local; arrival->next++) {
		/* Pairs with the release in store_word(). */
		uint64_t word =
			atomic_load_explicit(word_of(team, arrival->next), memory_order_acquire);

		if (!is_current(team, word))
			return stamps_are_in(arrival);
		arrival->differences |= word ^ arrival->word;
	}
	return true;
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
	for (int i = arrival->next; i < team->n_local; i++)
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
}

/* Field by field: a returned struct is copied with wide loads, which stall on the stores. */
static void summarise_one(struct summary *summary, uint64_t word, int pe)
{
	summary->low = summary->high = word & VALUE_MASK;
	summary->low_pe = summary->high_pe = pe;
	summary->failed_pe = word & FAILED ? pe : -1;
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

static inline void store_word(const struct team *team, uint64_t word)
{
	atomic_store_explicit(word_of(team, team->local_rank), word, memory_order_release);
}

/* Once we have @arrived, the others may finish the round, so it stands whatever they do next. */
static NOINLINE int await_arrivals(struct round *round, uint64_t word, uint64_t stamp, bool arrived)
{
	struct team *team = round->team;
	const bool crowded = instance_is_crowded(team->instance);
	struct arrival arrival = {
		.wait = { .call = round->call,
			  .instance = team->instance,
			  .flags = round->flags | WAIT_KNOWS_ITS_PES |
				   (crowded ? 0 : WAIT_FENCES_WAKERS),
			  .timeout = round->timeout,
			  .event = team_event(team),
			  .ready = all_arrived,
			  .describe = describe_arrival,
			  .hopeless = arrival_is_hopeless,
			  .may_keep_cpu = missing_run_elsewhere },
		.stuck = stuck_in(round, is_missing),
		.word = word,
		.stamp = stamp,
	};
	int error;

	if (arrived || member_has_team(&team->local[team->local_rank & -SLOT_ARRIVALS])) {
		store_word(team, word);
	} else {
		arrival.wait.ready = never_ready;
		arrival.stuck.missing = has_let_go;
	}
	if (unlikely(crowded))
		crowd_note_cpu(team->instance);
	error = wait_until_ready(&arrival.wait);
	if (unlikely(arrival.stuck.epoch))
		deadlock_leave(&arrival.stuck);
	if (unlikely(error)) {
		team_break(team);
		return error;
	}
	event_wake(team_event(team));
	if (unlikely(arrival.differences || round->failed))
		summarise_each(round);
	return 0;
}

static inline bool line_is_all(_Atomic uint64_t (*line)[2], int members, int turn, uint64_t word)
{
	uint64_t differences = 0;

	/* Pairs with the releases in meet_by_words() and store_word(). */
	for (int i = 0; i < members; i++)
		differences |= word ^ atomic_load_explicit(&line[i][turn], memory_order_acquire);
	return !differences;
}

/* These two return whether all members soon came, with the same word. */
static inline bool meet_by_words(const struct team *team, uint64_t word)
{
	_Atomic uint64_t(*line)[2] = team->local[0].slot->arrivals;
	const int members = team->n_local, turn = team->round & 1;

	atomic_store_explicit(&line[team->local_rank][turn], word, memory_order_release);
	return WAIT_BRIEFLY(team->instance, 0, line_is_all(line, members, turn, word));
}

static inline bool meet_by_stamps(const struct round *round, uint64_t word, uint64_t stamp)
{
	const struct team *team = round->team;
	const char *next_letter = (char *)round_outbox(team) - offsetof(struct letter, payload);
	const size_t bytes = offsetof(struct letter, payload) + round->payload_bytes;

	atomic_store_explicit(stamp_of(team, team->local_rank), stamp, memory_order_release);
	if (unlikely(team->round % REFRESH_PERIOD < 2))
		store_word(team, word);
	if (!WAIT_BRIEFLY(team->instance, 0, all_have_stamp(team, stamp)))
		return false;
	/* Nobody reads that letter any more, so its lines can start on their way back. */
	for (size_t at = 0; at < bytes; at += CACHE_LINE)
		cpu_prefetch_to_write(next_letter + at);
	return true;
}

/* Whether those apply. A line whose owner has let go of it may serve another team. */
static inline bool can_meet_quickly(const struct team *team)
{
	return team->n_local <= SLOT_ARRIVALS && !instance_is_crowded(team->instance) &&
	       member_has_team(&team->local[0]);
}

static inline uint64_t start_round(struct team *team, enum round_kind kind)
{
	return ++team->round << NUMBER_SHIFT | (uint64_t)kind << ROUND_ARG_BITS;
}

int round_on_host(struct round *round)
{
	struct team *team = round->team;
	uint64_t word = start_round(team, round->kind) | (round->failed ? FAILED : 0) | round->arg;
	bool may_differ = round->failed || (round->arg && !round->describe_arg);
	uint64_t stamp = 0;
	bool met;

	summarise_one(&round->summary, word, team->local[0].pe);
	if (unlikely(may_differ || !can_meet_quickly(team)))
		return await_arrivals(round, word, 0, false);
	if (round->payload_bytes) {
		/* Letters are never cleared, so a stamp tells this round and team from all others. */
		stamp = (word + team->round * 0x9e3779b97f4a7c15ULL + team->id * 0xd1b54a32d192ed03ULL) ?:
				1;
		met = meet_by_stamps(round, word, stamp);
	} else {
		met = meet_by_words(team, word);
	}
	if (unlikely(!met))
		return await_arrivals(round, word, stamp, true);
	event_wake_unfenced(team_event(team));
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

static int judge_summary(struct round *round)
{
	return likely(round->summary.low == round->summary.high) ? 0 : report_mismatch(round);
}

FLATTEN int round_run(struct round *round)
{
	int error = likely(round->team->n_hosts == 1) ? round_on_host(round) : remote_round(round);

	return unlikely(error) ? error : judge_summary(round);
}

int round_run_alone(struct round *round)
{
	int error = team_begin(round);

	if (unlikely(error))
		return error;
	error = round_run(round);
	team_end(round->team);
	return error;
}

/* @word is the one that the caller, holding the team, has @arrived with. */
static NOINLINE int barrier_slowly(struct team *team, const char *call, uint64_t timeout,
				   bool arrived, uint64_t word)
{
	struct round round = {
		.team = team,
		.call = call,
		.kind = ROUND_BARRIER,
		.flags = timeout ? WAIT_TIMED : 0,
		.timeout = timeout,
	};
	int error;

	if (!arrived)
		return round_run_alone(&round);
	error = await_arrivals(&round, word, 0, true) ?: judge_summary(&round);
	team_end(team);
	return error;
}

/* Filling in a struct round would take as long as all the rest. */
FLATTEN int round_barrier(struct team *team, const char *call, uint64_t timeout)
{
	uint64_t word;

	if (unlikely(team->broken || team->n_hosts > 1 || !can_meet_quickly(team) ||
		     !biased_lock_try_favoured(&team->turn)))
		return barrier_slowly(team, call, timeout, false, 0);
	word = start_round(team, ROUND_BARRIER);
	if (unlikely(!meet_by_words(team, word)))
		return barrier_slowly(team, call, timeout, true, word);
	event_wake_unfenced(team_event(team));
	team_end(team);
	return 0;
}
