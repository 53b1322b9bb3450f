// SPDX-License-Identifier: MIT
#include "transport/ring.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "uapi/linux/aclshmem.h"

#define ENTRIES 256

struct ring {
	const struct backend *backend;
	int fd;
	size_t map_size;
	struct aclshmem_ring *indices;
	struct aclshmem_sqe *descriptors;
	const struct aclshmem_cqe *completions;
	uint64_t pushed, reaped;
};

struct ring *ring_open(struct backend *backend)
{
	struct aclshmem_ioc_queue_create create = { .size = sizeof(create), .entries = ENTRIES };
	int fd = (int)TEMP_FAILURE_RETRY(ioctl(backend->fd, ACLSHMEM_IOC_QUEUE_CREATE, &create));
	struct ring *ring;
	char *mapping;

	if (fd < 0)
		return NULL;
	ring = malloc(sizeof(*ring));
	mapping = ring ? mmap(NULL, create.map_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) :
			 MAP_FAILED;
	if (mapping == MAP_FAILED) {
		free(ring);
		close(fd);
		return NULL;
	}
	*ring = (struct ring){
		.backend = backend,
		.fd = fd,
		.map_size = create.map_size,
		.indices = (void *)mapping,
		.descriptors = (void *)(mapping + create.sq_offset),
		.completions = (void *)(mapping + create.cq_offset),
	};
	return ring;
}

void ring_close(struct ring *ring)
{
	munmap(ring->indices, ring->map_size);
	close(ring->fd);
	free(ring);
}

size_t ring_room(const struct ring *ring)
{
	return ENTRIES - (ring->pushed - ring->reaped);
}

uint64_t ring_pushed(const struct ring *ring)
{
	return ring->pushed;
}

static struct aclshmem_addr place_of(const struct ring *ring, const void *address)
{
	size_t offset = (const char *)address - ring->backend->heaps;
	size_t stride = backend_stride(ring->backend);

	return (struct aclshmem_addr){ ACLSHMEM_SPACE_HEAP, offset / stride, offset % stride };
}

static void push(struct ring *ring, const struct aclshmem_sqe *descriptor)
{
	ring->descriptors[ring->pushed++ % ENTRIES] = *descriptor;
	/* Pairs with the driver's acquire of sq_tail. */
	__atomic_store_n(&ring->indices->sq_tail, (uint32_t)ring->pushed, __ATOMIC_RELEASE);
}

void ring_push_copy(struct ring *ring, void *dst, const void *src, size_t dst_pitch,
		    size_t src_pitch, size_t row_bytes, uint32_t rows)
{
	struct aclshmem_sqe copy = {
		.opcode = ACLSHMEM_OP_COPY,
		.dst = place_of(ring, dst),
		.src = place_of(ring, src),
		.length = row_bytes,
	};

	if (rows != 1) {
		copy.opcode = ACLSHMEM_OP_COPY_2D;
		copy.rows = rows;
		copy.dst_stride = dst_pitch;
		copy.src_stride = src_pitch;
	}
	push(ring, &copy);
}

void ring_push_signal(struct ring *ring, void *word, size_t size, uint64_t value, bool add)
{
	push(ring, &(struct aclshmem_sqe){
			   .opcode = add ? ACLSHMEM_OP_SIGNAL_ADD : ACLSHMEM_OP_SIGNAL_SET,
			   .dst = place_of(ring, word),
			   .length = size,
			   .value = value,
		   });
}

void ring_push_prefetch(struct ring *ring, const void *src, size_t bytes)
{
	push(ring, &(struct aclshmem_sqe){
			   .opcode = ACLSHMEM_OP_PREFETCH,
			   .src = place_of(ring, src),
			   .length = bytes,
		   });
}

int ring_start(struct ring *ring)
{
	struct aclshmem_ioc_doorbell doorbell = { .size = sizeof(doorbell) };

	return TEMP_FAILURE_RETRY(ioctl(ring->fd, ACLSHMEM_IOC_DOORBELL, &doorbell)) ? -errno : 0;
}

int ring_sleep(struct ring *ring, uint64_t mark, uint64_t deadline)
{
	struct aclshmem_ioc_doorbell doorbell = {
		.size = sizeof(doorbell),
		.flags = ACLSHMEM_DOORBELL_WAIT,
		.wait_for = (uint32_t)mark,
		.deadline_ns = deadline,
	};

	if (!ioctl(ring->fd, ACLSHMEM_IOC_DOORBELL, &doorbell) || errno == ETIMEDOUT ||
	    errno == EINTR)
		return 0;
	return -errno;
}

/* Returns the first failure. */
static int read_completions(struct ring *ring)
{
	/* Pairs with the driver's release of cq_tail, which follows the copied bytes too. */
	uint32_t tail = __atomic_load_n(&ring->indices->cq_tail, __ATOMIC_ACQUIRE);
	int error = 0;

	for (; (uint32_t)ring->reaped != tail; ring->reaped++)
		if (!error)
			error = ring->completions[ring->reaped % ENTRIES].result;
	__atomic_store_n(&ring->indices->cq_head, tail, __ATOMIC_RELEASE);
	return error;
}

uint64_t ring_reap(struct ring *ring, int *error)
{
	struct aclshmem_ioc_queue_reset reset = { .size = sizeof(reset) };
	int failure = read_completions(ring);

	if (failure) {
		*error = failure;
		/* Submitted first, so that no signal behind the failed copy outlives the reset. */
		ring_start(ring);
		TEMP_FAILURE_RETRY(ioctl(ring->fd, ACLSHMEM_IOC_QUEUE_RESET, &reset));
		read_completions(ring);
	}
	return ring->reaped;
}
