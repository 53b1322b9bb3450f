// SPDX-License-Identifier: MIT
#include "core/crowd.h"

#include "aclshmem/fast_path.h"
#include "base/clock.h"
#include "core/rma.h"

/* A record's wait_place is the word's heap offset above its size, or 0. */
#define SIZE_BITS 4

#define LOAD(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define STORE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

int crowd_note_cpu(struct instance *instance)
{
	struct pe_record *record = instance_own_record(instance);
	int cpu = sched_getcpu();

	if (LOAD(record->cpu) != cpu)
		STORE(record->cpu, cpu);
	return cpu;
}

void crowd_wait_for(struct instance *instance, const void *word, size_t size, uint64_t bits)
{
	struct pe_record *record = instance_own_record(instance);

	if (!rma_is_symmetric(instance, word, size))
		return;
	if (!LOAD(record->wait_place))
		STORE(record->wait_began, clock_now());
	STORE(record->wait_bits, bits);
	STORE(record->wait_place, rma_offset(instance, word) << SIZE_BITS | size);
}

void crowd_stop_waiting(struct instance *instance)
{
	STORE(instance_own_record(instance)->wait_place, 0);
}

static bool has_nothing_to_do(const struct instance *instance, int local)
{
	struct pe_record *record = &instance->control.records[local];
	uint64_t place = LOAD(record->wait_place);
	char *word = backend_heaps_of(&instance->backend, local) + (place >> SIZE_BITS);

	return place && LOAD(record->wait_bits) ==
				aclshmemx_fast_apply_integer(word, 0, 0, place % (1 << SIZE_BITS),
							     ACLSHMEMX_ABI_FETCH);
}

bool crowd_is_next(struct instance *instance)
{
	struct pe_record *records = instance->control.records;
	const int cpu = crowd_note_cpu(instance), self = instance->backend.pe;

	for (int local = 0; local < instance->control.n_pes; local++)
		if (local != self && LOAD(records[local].cpu) == cpu &&
		    (LOAD(records[local].wait_began) < LOAD(records[self].wait_began) ||
		     !has_nothing_to_do(instance, local)))
			return false;
	return true;
}
