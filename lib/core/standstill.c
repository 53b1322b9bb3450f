// SPDX-License-Identifier: MIT
/*
 * Each PE numbers its wait. One that sees all the others in a wait has seen all their writes; if its
 * condition is still false, it publishes which waits it saw. Once all have published the same, the
 * first to wake would need a write from one that woke earlier, so none ever will.
 *
 * With a network, a PE takes a number only once its writes have arrived. And lest each must ask all
 * the others, only the first that remains does: it offers its view, and they adopt that.
 */
#include "core/standstill.h"

#include "core/liveness.h"
#include "core/remote.h"

struct survey {
	uint64_t view; /* 0 if some PE is in no wait */
	bool agreed; /* all have published the view that was offered */
};

static struct report report_of(const struct instance *instance, int pe, uint64_t offer)
{
	if (instance->remote && pe != instance->my_pe)
		return remote_report(instance, pe, offer);
	return report_read(&instance->control.records[instance_local_rank(instance, pe)]);
}

static struct survey survey(const struct instance *instance, uint64_t offer)
{
	bool all_wait = true, agreed = true;
	uint64_t view = 0;

	for (int pe = 0; pe < instance->n_pes; pe++) {
		if (liveness_fate(instance, pe) == FATE_RUNNING) {
			struct report report = report_of(instance, pe, offer);

			all_wait &= report.epoch != 0;
			agreed &= report.view == offer;
			view += report.epoch;
		}
		view *= 0x9e3779b97f4a7c15ULL;
	}
	return (struct survey){ all_wait ? view : 0, agreed };
}

static bool surveys(const struct instance *instance)
{
	for (int pe = 0; instance->remote && pe < instance->my_pe; pe++)
		if (liveness_fate(instance, pe) == FATE_RUNNING)
			return false;
	return true;
}

uint64_t standstill_view(struct instance *instance, uint32_t *epoch)
{
	struct pe_record *record = instance_own_record(instance);
	static atomic_uint epochs;

	if (!*epoch) {
		if (instance->remote && !remote_is_settled(instance))
			return 0;
		*epoch = epochs++ % UINT32_MAX + 1;
		record->wait_epoch = *epoch;
	}
	return surveys(instance) ? survey(instance, record->wait_view).view :
				   remote_last_offer(instance);
}

bool standstill_confirm(struct instance *instance, uint64_t view)
{
	struct survey again;

	instance_own_record(instance)->wait_view = view;
	if (!surveys(instance))
		return false;
	again = survey(instance, view);
	return again.agreed && again.view == view;
}

void standstill_leave(struct instance *instance)
{
	instance_own_record(instance)->wait_epoch = 0;
}
