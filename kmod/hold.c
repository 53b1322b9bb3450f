// SPDX-License-Identifier: GPL-2.0-only
/*
 * Wait-until. A held queue has no worker. Its word is looked at whenever the queue's own PE or the
 * watched PE is woken, and by one timer for all held queues, since a CPU's store wakes nobody.
 */
#include "compat.h"
#include "queue.h"

/* With the slack and the time to react, this keeps the promise of a look every 2 ms. */
#define LOOK_INTERVAL_NS (1250 * NSEC_PER_USEC)
#define LOOK_SLACK_NS (250 * NSEC_PER_USEC)

static DEFINE_SPINLOCK(held_lock);
static LIST_HEAD(held);
static struct hrtimer look_timer;

static u64 load_word(const struct aclshmem_hold *hold)
{
	/* Pairs with the signaller's release, so that later requests read its data. */
	return hold->narrow ? smp_load_acquire((u32 *)hold->word) :
			      smp_load_acquire((u64 *)hold->word); /* likewise */
}

/* Returns -1, 0 or 1 as the word is less than, equal to or greater than the value. */
static int compare_word(const struct aclshmem_sqe *sqe, u64 word)
{
	u64 value = sqe->value;

	if (sqe->length == sizeof(u32)) {
		word <<= 32;
		value <<= 32;
	}
	if (word == value)
		return 0;
	if (sqe->flags & ACLSHMEM_SQE_SIGNED)
		return (s64)word < (s64)value ? -1 : 1;
	return word < value ? -1 : 1;
}

static bool is_met(const struct aclshmem_request *request, u64 word)
{
	int order = compare_word(&request->sqe, word);

	switch (request->sqe.compare) {
	case ACLSHMEM_COMPARE_EQ:
		return order == 0;
	case ACLSHMEM_COMPARE_NE:
		return order != 0;
	case ACLSHMEM_COMPARE_GT:
		return order > 0;
	case ACLSHMEM_COMPARE_GE:
		return order >= 0;
	case ACLSHMEM_COMPARE_LT:
		return order < 0;
	default:
		return order <= 0;
	}
}

/* The word may change again before the worker runs, so a condition once seen is remembered. */
static void look(struct aclshmem_hold *hold, u64 word, ktime_t now)
{
	struct aclshmem_request *request = hold->request;

	if (is_met(request, word))
		smp_store_release(&request->met, true); /* pairs with the acquire below */
	else if (now < hold->deadline)
		return;
	aclshmem_queue_kick(request->queue);
}

static int look_when_woken(struct wait_queue_entry *entry, unsigned int mode, int flags, void *key)
{
	look(entry->private, load_word(entry->private), ktime_get());
	return 0;
}

static void start_timer(void)
{
	hrtimer_start_range_ns(&look_timer, LOOK_INTERVAL_NS, LOOK_SLACK_NS, HRTIMER_MODE_REL_SOFT);
}

static enum hrtimer_restart look_at_all(struct hrtimer *timer)
{
	struct aclshmem_hold *hold;
	ktime_t now = ktime_get();

	spin_lock(&held_lock);
	list_for_each_entry(hold, &held, node) {
		u64 word = load_word(hold);

		if (word != hold->last_word || now >= hold->deadline) {
			hold->last_word = word;
			look(hold, word, now);
		}
	}
	if (!list_empty(&held))
		start_timer();
	spin_unlock(&held_lock);
	return HRTIMER_NORESTART;
}

static struct aclshmem_seat *own_seat(struct aclshmem_queue *queue)
{
	return &queue->pe->job->seats[queue->pe->number];
}

/* The PE whose heap has the word, unless that is the queue's own or the word is in a buffer. */
static struct aclshmem_seat *watched_seat(struct aclshmem_request *request)
{
	return request->src.seat == own_seat(request->queue) ? NULL : request->src.seat;
}

static void listen(struct aclshmem_seat *seat, struct wait_queue_entry *entry,
		   struct aclshmem_hold *hold)
{
	init_waitqueue_func_entry(entry, look_when_woken);
	entry->private = hold;
	add_wait_queue(&seat->sleepers, entry);
}

static void hold_queue(struct aclshmem_request *request)
{
	struct aclshmem_queue *queue = request->queue;
	struct aclshmem_hold *hold = queue->hold;

	WRITE_ONCE(hold->request, request);
	listen(own_seat(queue), &queue->on_own_pe, hold);
	if (watched_seat(request))
		listen(watched_seat(request), &queue->on_watched_pe, hold);

	spin_lock_bh(&held_lock);
	if (list_empty(&held) && !hrtimer_is_queued(&look_timer))
		start_timer();
	list_add_tail(&hold->node, &held);
	spin_unlock_bh(&held_lock);

	/* Pairs with aclshmem_seat_wake(): either it finds the entries or this finds the word. */
	smp_mb();
	look(hold, load_word(hold), ktime_get());
}

void aclshmem_unhold(struct aclshmem_queue *queue)
{
	struct aclshmem_hold *hold = queue->hold;

	lockdep_assert_held(&queue->run_lock);
	if (!hold->request)
		return;

	spin_lock_bh(&held_lock);
	list_del(&hold->node);
	spin_unlock_bh(&held_lock);

	remove_wait_queue(&own_seat(queue)->sleepers, &queue->on_own_pe);
	if (watched_seat(hold->request))
		remove_wait_queue(&watched_seat(hold->request)->sleepers, &queue->on_watched_pe);
	WRITE_ONCE(hold->request, NULL);
}

int aclshmem_wait_until_issue(struct aclshmem_request *request, long *budget)
{
	struct aclshmem_span span = aclshmem_place_span(&request->src, 0);
	struct aclshmem_hold *hold = request->queue->hold;

	hold->word = aclshmem_span_address(&span);
	hold->narrow = request->sqe.length == sizeof(u32);
	hold->last_word = load_word(hold);
	hold->deadline = request->deadline;
	/* Pairs with the release in look(). */
	if (smp_load_acquire(&request->met) || is_met(request, hold->last_word))
		return ACLSHMEM_ISSUED;
	if (ktime_get() >= hold->deadline)
		return -ETIMEDOUT;
	hold_queue(request);
	return ACLSHMEM_BLOCKED;
}

void __init aclshmem_hold_init(void)
{
	hrtimer_setup(&look_timer, look_at_all, CLOCK_MONOTONIC, HRTIMER_MODE_REL_SOFT);
}

void aclshmem_hold_exit(void)
{
	hrtimer_cancel(&look_timer);
}
