// SPDX-License-Identifier: MIT
#include "aclshmem/errors.h"

#include "base/log.h"
#include "base/status.h"
#include "core/liveness.h"

void aclshmemx_set_error_handler(aclshmemx_error_handler_t handler, void *arg)
{
	error_set_handler(handler, arg);
}

int aclshmemx_failed_pes(int *pes, int capacity)
{
	struct instance *instance = instance_current();
	int count = 0;

	if (!instance_is_live(instance))
		return 0;
	for (int pe = 0; pe < instance->n_pes; pe++) {
		if (liveness_fate(instance, pe) < FATE_EXITED)
			continue;
		if (pes && count < capacity)
			pes[count] = pe;
		count++;
	}
	if (count) {
		instance->told = true;
		status_set_survives(true);
	}
	return count;
}

int32_t aclshmemx_set_log_level(int level)
{
	if (log_set_level(level))
		return error_report(ACLSHMEM_INVALID_VALUE, "%s: level %d is not in 0..4", __func__,
				    level);
	return 0;
}

int32_t aclshmemx_set_extern_logger(void (*logger)(int level, const char *text))
{
	log_set_logger(logger);
	return 0;
}
