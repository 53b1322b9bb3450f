// SPDX-License-Identifier: MIT
/*
 * A PE's spare_cpu is its CPU plus 1 while on offer, the negative of that while borrowed, and
 * otherwise 0. The caller and its helper take pieces from one counter. Between pieces the helper
 * yields and looks at the offer, so a lender that wakes has its CPU back within microseconds.
 */
#include "core/spare.h"

#include "base/copy.h"
#include "base/thread.h"

#define PIECE (256 * KIB)

struct shared_copy {
	char *dst;
	const char *src;
	size_t bytes;
	_Atomic size_t taken;
	_Atomic int32_t *offer; /* NULL until there is a helper */
	int32_t borrowed;
	pthread_t helper;
	/* Keeps the helper alive: moving a thread that has ended would move the caller instead. */
	pthread_mutex_t gate;
};

void spare_offer(struct instance *instance)
{
	instance_own_record(instance)->spare_cpu = sched_getcpu() + 1;
}

void spare_withdraw(struct instance *instance)
{
	instance_own_record(instance)->spare_cpu = 0;
}

static bool copy_piece(struct shared_copy *copy)
{
	size_t at = atomic_fetch_add(&copy->taken, PIECE);

	if (at >= copy->bytes)
		return false;
	copy_streaming(copy->dst + at, copy->src + at, MIN(PIECE, copy->bytes - at));
	return true;
}

static void *help(void *arg)
{
	struct shared_copy *copy = arg;

	while (*copy->offer == copy->borrowed && copy_piece(copy))
		sched_yield();
	pthread_mutex_lock(&copy->gate);
	pthread_mutex_unlock(&copy->gate);
	return NULL;
}

/* If this is refused, the helper stays on the caller's CPUs, where it does no harm. */
static void move_helper(const struct shared_copy *copy, int cpu)
{
	cpu_set_t only;

	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	pthread_setaffinity_np(copy->helper, sizeof(only), &only);
}

static void give_back(struct shared_copy *copy)
{
	int32_t borrowed = copy->borrowed;

	atomic_compare_exchange_strong(copy->offer, &borrowed, -borrowed);
	copy->offer = NULL;
}

static void seek_helper(const struct control *control, struct shared_copy *copy)
{
	for (int pe = 0; pe < control->n_pes; pe++) {
		_Atomic int32_t *offer = &control->records[pe].spare_cpu;
		int32_t offered = *offer;

		if (offered <= 0 || offered == sched_getcpu() + 1 ||
		    !atomic_compare_exchange_strong(offer, &offered, -offered))
			continue;
		copy->offer = offer;
		copy->borrowed = -offered;
		if (thread_start(&copy->helper, "aclshmem-copy", help, copy))
			give_back(copy);
		else
			move_helper(copy, offered - 1);
		return;
	}
}

void spare_copy(struct instance *instance, void *dst, const void *src, size_t bytes)
{
	struct shared_copy copy = { dst, src, bytes, .gate = PTHREAD_MUTEX_INITIALIZER };

	if (ranges_overlap(dst, bytes, src, bytes)) {
		copy_bytes(dst, src, bytes);
		return;
	}
	pthread_mutex_lock(&copy.gate);
	/* A peer that is only now entering a barrier makes its offer part of the way through. */
	do {
		if (!copy.offer)
			seek_helper(&instance->control, &copy);
	} while (copy_piece(&copy));
	/* Another process may have taken the lent CPU; this one is free during the join. */
	if (copy.offer)
		move_helper(&copy, sched_getcpu());
	pthread_mutex_unlock(&copy.gate);
	if (copy.offer) {
		thread_join(copy.helper);
		give_back(&copy);
	}
}
