// SPDX-License-Identifier: MIT
#include <pmix.h>
#include <stdlib.h>
#include <unistd.h>

#include "plugins/launcher.h"

static const pmix_key_t id_key = "aclshmem.id";
static pmix_proc_t self;
/* The process that started PMIx, which a forked child is not. */
static pid_t starter;

/* A launcher takes an exit without this for a crash. */
static void stop(void)
{
	if (starter == getpid())
		PMIx_Finalize(NULL, 0);
}

static int start(int *rank, int *size, struct text *why)
{
	const pmix_key_t size_key = PMIX_JOB_SIZE;
	pmix_status_t status;
	pmix_value_t *value;
	pmix_proc_t job;

	if (!starter) {
		status = PMIx_Init(&self, NULL, 0);
		if (status != PMIX_SUCCESS)
			return text_set(
				why,
				"PMIX_NAMESPACE is set, but the launcher cannot be reached: %s",
				PMIx_Error_string(status));
		starter = getpid();
		atexit(stop);
	}
	job = self;
	job.rank = PMIX_RANK_WILDCARD;
	status = PMIx_Get(&job, size_key, NULL, 0, &value);
	if (status != PMIX_SUCCESS)
		return text_set(why, "the launcher does not tell the job's size: %s",
				PMIx_Error_string(status));
	*rank = self.rank;
	*size = value->data.uint32;
	PMIX_VALUE_RELEASE(value);
	return 0;
}

static pmix_status_t publish(void *bytes, size_t size)
{
	pmix_value_t value = { .type = PMIX_BYTE_OBJECT, .data.bo = { bytes, size } };

	return PMIx_Put(PMIX_GLOBAL, id_key, &value) ?: PMIx_Commit();
}

static pmix_status_t fetch(void *bytes, size_t size)
{
	pmix_proc_t first = self;
	pmix_status_t status;
	pmix_value_t *value;

	first.rank = 0;
	status = PMIx_Get(&first, id_key, NULL, 0, &value);
	if (status != PMIX_SUCCESS)
		return status;
	if (value->type == PMIX_BYTE_OBJECT && value->data.bo.size == size)
		memcpy(bytes, value->data.bo.bytes, size);
	else
		status = PMIX_ERR_TYPE_MISMATCH;
	PMIX_VALUE_RELEASE(value);
	return status;
}

static int broadcast(void *bytes, size_t size, unsigned int timeout_s, struct text *why)
{
	const pmix_info_t options[] = {
		{ .key = PMIX_COLLECT_DATA, .value = { .type = PMIX_BOOL, .data.flag = true } },
		{ .key = PMIX_TIMEOUT, .value = { .type = PMIX_INT, .data.integer = timeout_s } },
	};
	pmix_status_t status = self.rank ? PMIX_SUCCESS : publish(bytes, size);

	if (status == PMIX_SUCCESS)
		status = PMIx_Fence(NULL, 0, options, 2);
	if (status == PMIX_SUCCESS && self.rank)
		status = fetch(bytes, size);
	if (status == PMIX_ERR_TIMEOUT)
		return text_set(why, "not all processes of the launcher called init within %u s",
				timeout_s);
	if (status != PMIX_SUCCESS)
		return text_set(why, "the launcher did not pass on the id of the job: %s",
				PMIx_Error_string(status));
	return 0;
}

PLUGIN_DEFINE(struct pmix_plugin) = {
	.plugin = { ACLSHMEM_RELEASE },
	.start = start,
	.broadcast = broadcast,
};
