// SPDX-License-Identifier: MIT
#include "core/job.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "base/log.h"
#include "base/settings.h"
#include "core/heap.h"
#include "core/profile.h"
#include "core/queue.h"
#include "core/remote.h"
#include "core/stream.h"
#include "core/window.h"

#define ALL_ENGINES 15

/* What one PE of each host creates, and the rendezvous passes to the others. */
enum {
	FD_CONTROL,
	FD_HEAPS,
};

static int check_attr(const aclshmemx_init_attr_t *attr)
{
	const aclshmem_init_optional_attr_t *options = &attr->option_attr;
	int engines = (int)options->data_op_engine_type;

	if (attr->n_pes < 1 || attr->n_pes > ACLSHMEM_MAX_PES)
		return error_report(ACLSHMEM_INVALID_VALUE, "init: n_pes %d is not in 1..%d",
				    attr->n_pes, ACLSHMEM_MAX_PES);
	if (attr->my_pe < 0 || attr->my_pe >= attr->n_pes)
		return error_report(attr->my_pe < 0 ? ACLSHMEM_INVALID_VALUE :
						      ACLSHMEM_INVALID_PARAM,
				    "init: my_pe %d is not in 0..%d", attr->my_pe, attr->n_pes - 1);
	if (!attr->local_mem_size || attr->local_mem_size > ACLSHMEM_MAX_LOCAL_SIZE)
		return error_report(ACLSHMEM_INVALID_VALUE,
				    "init: local_mem_size %" PRIu64 " is not from 1 byte to 40 GiB",
				    attr->local_mem_size);
	if (!options->shm_init_timeout || !options->control_operation_timeout)
		return error_report(
			ACLSHMEM_INVALID_VALUE,
			"init: option_attr.%s is 0; in C, start from ACLSHMEMX_INIT_ATTR_INITIALIZER",
			options->shm_init_timeout ? "control_operation_timeout" :
						    "shm_init_timeout");
	if (engines < 1 || engines > ALL_ENGINES)
		return error_report(ACLSHMEM_INVALID_VALUE,
				    "init: option_attr.data_op_engine_type %d is not in 1..%d",
				    engines, ALL_ENGINES);
	return 0;
}

static int configure(struct instance *instance, struct bootstrap_request *request)
{
	const aclshmemx_init_attr_t *attr = request->attr;
	long timeout = attr ? attr->option_attr.control_operation_timeout : 0;
	uint64_t heap_size = attr ? attr->local_mem_size : 0;
	int backend = 0, engine = 0, error;

	if (attr)
		error = check_attr(attr);
	else
		error = setting_size(SETTING_HEAP_SIZE, ACLSHMEM_MAX_LOCAL_SIZE, &heap_size) ?:
				setting_integer(SETTING_TIMEOUT, 1, UINT32_MAX, &timeout);
	error = error ?: setting_choice(SETTING_BACKEND, &backend);
	error = error ?: setting_choice(SETTING_ENGINE, &engine);
	error = error ?: setting_flag(SETTING_CHECK, &instance->check_blocks);

	instance->heap_size = roundup(heap_size, ACLSHMEM_PAGE_SIZE);
	instance->control_timeout = timeout ? timeout * NS_PER_SECOND : NO_DEADLINE;
	instance->engine = engine;
	request->heap_size = instance->heap_size;
	request->backend = backend;
	request->networked = engine == ENGINE_ROCE;
	return error;
}

static int create_shared(void *context, int n_local, uint32_t backend, int fds[BOOTSTRAP_FDS])
{
	const struct instance *instance = context;
	enum backend_kind kind = backend;
	int error = backend_create(&kind, n_local, instance->heap_size, &fds[FD_HEAPS]);

	if (error)
		return error;
	error = control_create(n_local, kind, &fds[FD_CONTROL]);
	if (error)
		close(fds[FD_HEAPS]);
	return error;
}

static int map_shared(struct instance *instance)
{
	const struct bootstrap_job *job = instance->job;
	int error = control_map(&instance->control, job->fds[FD_CONTROL], job->n_local);

	error = error ?:
			backend_attach(&instance->backend, instance->control.header->backend,
				       job->fds[FD_HEAPS], job->n_local, job->my_local,
				       instance->heap_size);
	close(job->fds[FD_CONTROL]);
	close(job->fds[FD_HEAPS]);
	if (error)
		return error;
	instance->own_heap = backend_heaps_of(&instance->backend, job->my_local);
	instance->memory = memory_limits();
	instance_own_record(instance)->cgroup_id = instance->memory.cgroup_id;
	control_add_cpus(&instance->control);
	return 0;
}

static int open_parts(struct instance *instance, const aclshmemx_init_attr_t *attr)
{
	bool sdma = !attr || (attr->option_attr.data_op_engine_type & ACLSHMEM_DATA_OP_SDMA);
	int error = map_shared(instance);

	error = error ?: liveness_start(instance);
	error = error ?: heaps_open(instance);
	error = error ?: teams_open(instance);
	error = error ?: queue_open(instance);
	error = error ?: profile_open(instance);
	error = error ?: window_open(instance);
	if (error)
		return error;
	instance->offload_size = sdma ? instance->backend.offload_size : SIZE_MAX;
	return instance->job->networked ? remote_open(instance) : 0;
}

/* Each part accepts that it was never opened. */
static void close_parts(struct instance *instance)
{
	remote_close(instance);
	window_close(instance);
	free(instance->profile);
	queue_close(instance);
	teams_close(instance);
	heaps_close(instance);
	liveness_stop(instance);
	backend_detach(&instance->backend);
	control_unmap(&instance->control);
	bootstrap_close(instance->bootstrap);
}

static int meet(struct instance *instance, const struct bootstrap_request *request)
{
	int my_pe = instance->my_pe, n_pes = instance->n_pes;
	int error = bootstrap_open(request, &instance->bootstrap);

	if (error)
		return error;
	instance->job = bootstrap_job(instance->bootstrap);
	instance->my_pe = instance->job->my_pe;
	instance->n_pes = instance->job->n_pes;
	log_set_pe(instance->my_pe);
	error = open_parts(instance, request->attr);
	error = bootstrap_confirm(instance->bootstrap, error) ?: error;
	if (!error && instance->remote)
		error = remote_relay(instance);
	if (error) {
		close_parts(instance);
		instance->my_pe = my_pe;
		instance->n_pes = n_pes;
		return error;
	}
	instance->pes_per_cpu = control_pes_per_cpu(&instance->control);
	log_message(LOG_INFO, "joined %d PEs on the %s back end, with a heap of %zu bytes",
		    instance->n_pes, instance->backend.ops->name, instance->heap_size);
	return 0;
}

int job_join(unsigned int flags, aclshmemx_init_attr_t *attr)
{
	struct bootstrap_request request = {
		.attr = attr,
		.flags = flags,
		.instance_id = attr ? attr->instance_id : 0,
		.create = create_shared,
	};
	struct instance *instance;
	int error = instance_claim(request.instance_id, &instance);

	if (error)
		return error;
	descriptors_reserve_standard();
	request.context = instance;
	error = configure(instance, &request) ?: meet(instance, &request);
	if (error)
		instance_release(instance);
	else
		instance_publish(instance);
	return error;
}

int job_leave(struct instance *instance, const char *call)
{
	struct round round = {
		.team = team_for_heap(instance),
		.call = call,
		.kind = ROUND_FINALIZE,
		.flags = WAIT_RETURNS_ERRORS,
		.timeout = instance->control_timeout,
	};
	int error, round_error;

	if (thread_instance)
		return error_report(ACLSHMEM_INNER_ERROR,
				    "%s: called from stream work, which it would wait for", call);
	error = stream_leave_instance(instance, call, instance->control_timeout);
	error = rma_quiet(instance, call) ?: error;
	liveness_announce(instance, FATE_LEAVING, -1);
	round_error = round_run_alone(&round);
	liveness_announce(instance, FATE_LEFT, -1);

	instance_withdraw(instance);
	close_parts(instance);
	instance_release(instance);
	return error ?: round_error;
}

_Noreturn void job_exit(struct instance *instance, int status)
{
	error_keep_exit_status(status);
	liveness_request_exit(instance, status);
	remote_request_exit(instance, status);
	error_exit(status);
}
