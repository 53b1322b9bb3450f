// SPDX-License-Identifier: MIT
/*
 * Each PE numbers its wait. One that sees all the others in a wait has seen all their writes; if its
 * condition is still false, it publishes which waits it saw. Once all have published the same, the
 * first to wake would need a write from one that woke earlier, so none ever will.
 */
#include "core/standstill.h"

#include "core/liveness.h"

uint64_t standstill_view(struct instance *instance, uint32_t *epoch)
{
	static atomic_uint epochs;
	uint64_t view = 0;

	if (!*epoch) {
		*epoch = epochs++ % UINT32_MAX + 1;
		instance_own_record(instance)->wait_epoch = *epoch;
	}
	for (int pe = 0; pe < instance->n_pes; pe++) {
		uint32_t theirs = instance->control.records[pe].wait_epoch;

		if (liveness_fate(instance, pe) != FATE_RUNNING)
			theirs = 0;
		else if (!theirs)
			return 0;
		view = (view + theirs) * 0x9e3779b97f4a7c15ULL;
	}
	return view;
}

bool standstill_confirm(struct instance *instance, uint64_t view)
{
	instance_own_record(instance)->wait_view = view;
	for (int pe = 0; pe < instance->n_pes; pe++)
		if (instance->control.records[pe].wait_view != view &&
		    liveness_fate(instance, pe) == FATE_RUNNING)
			return false;
	return true;
}

void standstill_leave(struct instance *instance)
{
	instance_own_record(instance)->wait_epoch = 0;
}
