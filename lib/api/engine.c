// SPDX-License-Identifier: MIT
/* The engine calls that are more than another name for a copy, an atomic or a barrier. */
#include "aclshmem/engine.h"

#include "api/api.h"
#include "core/launch.h"

void aclshmemx_mte_quiet(void)
{
	aclshmemx_abi_quiet(__func__);
}

void aclshmemx_abi_quiet_pe(int pe, const char *call)
{
	struct instance *instance = instance_require(call);

	if (instance && !rma_check_pe(instance, call, "pe", pe))
		aclshmemx_abi_quiet(call);
}

void aclshmemx_udma_quiet(int pe)
{
	aclshmemx_abi_quiet_pe(pe, __func__);
}

/* Every PE is one hop away, so the relay is only checked. */
void aclshmemx_abi_relay(void *dst, const void *src, size_t n, int pe, int relay_pe, size_t size,
			 int how, const char *call)
{
	struct instance *instance = n ? instance_require(call) : NULL;

	if (!instance || rma_check_pe(instance, call, "relay_pe", relay_pe))
		return;
	if (pe == relay_pe || pe == instance->my_pe || relay_pe == instance->my_pe)
		error_raise(ACLSHMEM_INVALID_PARAM,
			    "%s: pe %d, relay_pe %d and the caller are not three different PEs",
			    call, pe, relay_pe);
	else
		aclshmemx_abi_copy(dst, src, n, pe, size, how, call);
}

void aclshmemx_abi_prefetch(const void *src, size_t n, size_t size, uint32_t op)
{
	static const char call[] = "aclshmemx_cmo_nbi";
	struct instance *instance = n && op == CMO_TYPE_PREFETCH ? instance_require(call) : NULL;
	size_t bytes;

	if (instance && !bytes_of(call, n, size, &bytes))
		rma_prefetch(instance, call, src, bytes);
}

aclrtNotify aclshmemx_notify(int block)
{
	struct instance *instance = instance_current();

	if (!instance_is_live(instance) || (unsigned int)block >= ACLSHMEM_MAX_AIV_PER_NPU)
		return NULL;
	return &instance->notifies[block];
}

/* It only counts. Whoever takes the notification completes the transfers, so this need not wait. */
void aclshmemx_abi_notify_record(void)
{
	struct instance *instance = instance_require("aclshmemx_sdma_notify_record");
	struct notify *notify;

	if (!instance)
		return;
	notify = &instance->notifies[launch_block_index()];
	notify->count++;
	event_wake(&notify->event);
}

static int check_scratch(const char *call, uint32_t ub_size, uint32_t least)
{
	if (ub_size >= least)
		return 0;
	return error_report(ACLSHMEM_INVALID_VALUE, "%s: ub_size %u is less than %u", call, ub_size,
			    least);
}

/* clang-format off */
#define DEFINE_CONFIG(ENGINE, LEAST)								\
	int aclshmemx_set_##ENGINE##_config(uint64_t offset, uint32_t ub_size, uint32_t sync_id) \
	{											\
		(void)offset;									\
		(void)sync_id;									\
		return check_scratch(__func__, ub_size, LEAST);					\
	}

DEFINE_CONFIG(mte, 0)
DEFINE_CONFIG(sdma, 0)
DEFINE_CONFIG(rdma, ACLSHMEM_RDMA_MTE_STAGING_UB_SIZE)
DEFINE_CONFIG(udma, ACLSHMEM_UDMA_MTE_STAGING_UB_SIZE)
/* clang-format on */

uint64_t util_get_ffts_config(void)
{
	return 0;
}

void util_set_ffts_config(uint64_t config)
{
	(void)config;
}
