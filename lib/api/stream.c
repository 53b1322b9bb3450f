// SPDX-License-Identifier: MIT
/* ACLSHMEM calls on streams. Arguments are checked at the call, where a mistake is easy to find. */
#include "aclshmem/stream.h"

#include "api/api.h"
#include "core/barrier.h"
#include "core/launch.h"
#include "core/watch.h"

static int run_transfer(void *args)
{
	const struct transfer *transfer = args;
	struct instance *instance = instance_require(transfer->call);

	/* The next work, or the program after a synchronize, may rely on its having arrived. */
	return instance ? rma_transfer(instance, transfer) ?: rma_quiet(instance, transfer->call) :
			  ACLSHMEM_NOT_INITED;
}

static void submit_transfer(struct transfer *transfer, aclrtStream stream)
{
	static const struct work_type type = { .run = run_transfer };
	struct instance *instance = instance_require(transfer->call);

	transfer->rows = 1;
	if (instance && !rma_check_transfer(instance, transfer))
		stream_submit(transfer->call, stream, &type, transfer, sizeof(*transfer), true);
}

static void submit_copy(const char *call, void *dst, const void *src, size_t bytes, int pe, int how,
			aclrtStream stream)
{
	struct transfer transfer = {
		.call = call, .dst = dst, .src = src, .row_bytes = bytes, .pe = pe, .how = how
	};

	if (bytes)
		submit_transfer(&transfer, stream);
}

void aclshmemx_putmem_on_stream(void *dst, const void *src, size_t bytes, int pe,
				aclrtStream stream)
{
	submit_copy(__func__, dst, src, bytes, pe, ACLSHMEMX_ABI_PUT, stream);
}

void aclshmemx_getmem_on_stream(void *dst, const void *src, size_t bytes, int pe,
				aclrtStream stream)
{
	submit_copy(__func__, dst, src, bytes, pe, ACLSHMEMX_ABI_GET, stream);
}

void aclshmemx_signal_op_on_stream(int32_t *sig, int32_t value, int op, int pe, aclrtStream stream)
{
	struct transfer transfer = { .call = __func__, .pe = pe };

	if (!signal_of(__func__, sig, value, op, &transfer.signal))
		submit_transfer(&transfer, stream);
}

struct signal_wait {
	const char *call;
	struct scan scan;
	int32_t value;
};

static int run_signal_wait(void *args)
{
	struct signal_wait *wait = args;
	int32_t seen;

	wait->scan.values = &wait->value;
	return watch_one(wait->call, &wait->scan, 0, &seen);
}

void aclshmemx_signal_wait_until_on_stream(const int32_t *sig, int cmp, int32_t value,
					   aclrtStream stream)
{
	static const struct work_type type = { .run = run_signal_wait, .flags = WORK_HOLDS };
	struct signal_wait wait = {
		.call = __func__,
		.scan = { .ivars = sig,
			  .count = 1,
			  .values = &value,
			  .type = SCALAR_INT32,
			  .cmp = cmp },
		.value = value,
	};

	if (!watch_check(__func__, &wait.scan))
		stream_submit(__func__, stream, &type, &wait, sizeof(wait), true);
}

static int run_quiet(void *args)
{
	aclshmemx_abi_quiet(*(const char **)args);
	return 0;
}

void aclshmemx_quiet_on_stream(aclrtStream stream)
{
	static const struct work_type type = { .run = run_quiet };
	const char *call = __func__;

	if (instance_require(call))
		stream_submit(call, stream, &type, &call, sizeof(call), true);
}

struct queued_barrier {
	const char *call;
	struct team *team;
};

static int run_barrier(void *args)
{
	struct queued_barrier *queued = args;

	return barrier(queued->team, queued->call, 0);
}

static void finish_barrier(void *args)
{
	team_release(((struct queued_barrier *)args)->team);
}

static void submit_barrier(const char *call, aclshmem_team_t handle, aclrtStream stream)
{
	static const struct work_type type = { run_barrier, finish_barrier, WORK_HOLDS };
	struct queued_barrier queued = { .call = call };

	if (handle == ACLSHMEM_TEAM_INVALID)
		return;
	queued.team = team_require(call, handle, true);
	if (!queued.team)
		return;
	team_hold(queued.team);
	stream_submit(call, stream, &type, &queued, sizeof(queued), true);
}

void aclshmemx_barrier_on_stream(aclshmem_team_t team, aclrtStream stream)
{
	submit_barrier(__func__, team, stream);
}

void aclshmemx_barrier_all_on_stream(aclrtStream stream)
{
	submit_barrier(__func__, ACLSHMEM_TEAM_WORLD, stream);
}

void aclshmemx_handle_wait(aclshmem_handle_t handle, aclrtStream stream)
{
	submit_barrier(__func__, handle.team_id, stream);
}

static int run_launch(void *args)
{
	return launch_run(args);
}

int aclshmemx_launch(void (*kernel)(void *arg), void *arg, int blocks, aclrtStream stream)
{
	static const struct work_type type = { .run = run_launch, .flags = WORK_HOLDS };
	struct launch launch = { kernel, arg, blocks };

	if (!kernel)
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: kernel is NULL", __func__);
	if (blocks < 1 || blocks > ACLSHMEM_MAX_AIV_PER_NPU)
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: blocks %d is not in 1..%d",
				    __func__, blocks, ACLSHMEM_MAX_AIV_PER_NPU);
	return stream_submit(__func__, stream, &type, &launch, sizeof(launch), false);
}

int aclshmemx_block_index(void)
{
	return launch_block_index();
}

int aclshmemx_block_count(void)
{
	return launch_block_count();
}

void aclshmemx_sync_blocks(void)
{
	launch_together(__func__, NULL, NULL, NULL);
}
