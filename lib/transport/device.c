// SPDX-License-Identifier: MIT
/* The back end on /dev/aclshmem. Its descriptor is the PE's. */
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/common.h"
#include "transport/backend.h"
#include "transport/ring.h"
#include "uapi/linux/aclshmem.h"

/* Below this a CPU is done before a DMA channel has made up for its doorbell and interrupt. */
#define LEAST_OFFLOAD MIB

static int command(int fd, unsigned long request, void *argument)
{
	int result = (int)TEMP_FAILURE_RETRY(ioctl(fd, request, argument));

	return result < 0 ? -errno : result;
}

static int device_create(int n_pes, size_t heap_size)
{
	struct aclshmem_ioc_job_create create = {
		.size = sizeof(create),
		.nr_pes = n_pes,
		.nr_heaps = BACKEND_HEAPS,
		.heap_size = heap_size,
	};
	int device = open(ACLSHMEM_DEVICE_PATH, O_RDWR | O_CLOEXEC);
	int job;

	if (device < 0)
		return -errno;
	job = command(device, ACLSHMEM_IOC_JOB_CREATE, &create);
	close(device);
	return job;
}

static int read_limits(struct backend *backend)
{
	struct aclshmem_ioc_info info = { .size = sizeof(info) };
	int error = command(backend->fd, ACLSHMEM_IOC_INFO, &info);

	backend->pin_limit = info.pin_limit;
	if (info.dma_channels)
		backend->offload_size = MAX(info.dma_threshold, LEAST_OFFLOAD);
	return error;
}

static int device_join(struct backend *backend, int job)
{
	struct aclshmem_ioc_join join = { .size = sizeof(join), .pe = backend->pe };

	backend->fd = command(job, ACLSHMEM_IOC_JOIN, &join);
	return backend->fd < 0 ? backend->fd : read_limits(backend);
}

static int device_commit(struct backend *backend, size_t offset, size_t bytes)
{
	struct aclshmem_ioc_commit commit = {
		.size = sizeof(commit),
		.heap = offset / backend->heap_size,
		.offset = offset % backend->heap_size,
		.length = bytes,
	};
	uint64_t job_total = (backend->pinned + bytes) * backend->n_pes;
	int error;

	/* All PEs grow alike. Left to the driver, the first would pin their share for good. */
	if (job_total > backend->pin_limit && !read_limits(backend) &&
	    job_total > backend->pin_limit)
		return -EDQUOT;
	error = command(backend->fd, ACLSHMEM_IOC_COMMIT, &commit);
	if (!error)
		backend->pinned += bytes;
	return error;
}

/* The driver's queues cannot wake a futex, so the bell only says whether to call the driver. */
static void device_sleep(struct backend *backend, struct event *bell, uint32_t ticket,
			 uint64_t wakes_seen, uint64_t deadline)
{
	struct aclshmem_ioc_sleep sleep = {
		.size = sizeof(sleep),
		.seen = wakes_seen,
		.deadline_ns = deadline,
	};

	(void)bell;
	(void)ticket;
	if (!command(backend->fd, ACLSHMEM_IOC_SLEEP, &sleep))
		backend->wakes_seen = sleep.seen;
}

static void device_wake(struct backend *backend, struct event *bell, int pe)
{
	struct aclshmem_ioc_wake wake = { .size = sizeof(wake), .pe = pe };

	(void)bell;
	command(backend->fd, ACLSHMEM_IOC_WAKE, &wake);
}

const struct backend_ops device_backend = {
	.name = "device",
	.create = device_create,
	.join = device_join,
	.commit = device_commit,
	.sleep = device_sleep,
	.wake = device_wake,
	.open_ring = ring_open,
};
