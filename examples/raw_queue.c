// SPDX-License-Identifier: MIT
/*
 * The driver without the library: PE 0 copies a message into PE 1's heap, sets a flag there once
 * it has arrived, and reads both completions.
 *
 *	cc -Iinclude/uapi examples/raw_queue.c -o raw_queue
 */
#include <err.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <linux/aclshmem.h>

#define NR_PES 2
#define HEAP_SIZE ACLSHMEM_CHUNK_SIZE
#define ENTRIES 8

/* What each PE keeps at the start of its heap. */
struct mailbox {
	uint64_t arrived;
	char text[64];
};

struct queue {
	int fd;
	struct aclshmem_ring *ring;
	struct aclshmem_sqe *sqes;
	struct aclshmem_cqe *cqes;
};

static int check(int result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static char *map(int fd, size_t size)
{
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static struct queue create_queue(int pe)
{
	struct aclshmem_ioc_queue_create create = { .size = sizeof(create), .entries = ENTRIES };
	int fd = check(ioctl(pe, ACLSHMEM_IOC_QUEUE_CREATE, &create), "create a queue");
	char *rings = map(fd, create.map_size);

	return (struct queue){
		.fd = fd,
		.ring = (void *)rings,
		.sqes = (void *)(rings + create.sq_offset),
		.cqes = (void *)(rings + create.cq_offset),
	};
}

static void push(struct queue *queue, const struct aclshmem_sqe *sqe)
{
	uint32_t tail = queue->ring->sq_tail;

	queue->sqes[tail % ENTRIES] = *sqe;
	__atomic_store_n(&queue->ring->sq_tail, tail + 1, __ATOMIC_RELEASE);
}

static void submit_and_wait(struct queue *queue)
{
	struct aclshmem_ioc_doorbell doorbell = {
		.size = sizeof(doorbell),
		.flags = ACLSHMEM_DOORBELL_WAIT,
		.wait_for = queue->ring->sq_tail,
	};

	check(ioctl(queue->fd, ACLSHMEM_IOC_DOORBELL, &doorbell), "ring the doorbell");
}

static void read_completions(struct queue *queue)
{
	uint32_t tail = __atomic_load_n(&queue->ring->cq_tail, __ATOMIC_ACQUIRE);

	for (uint32_t head = queue->ring->cq_head; head != tail; head++) {
		const struct aclshmem_cqe *cqe = &queue->cqes[head % ENTRIES];

		if (cqe->result)
			errx(1, "descriptor %llu: %s", cqe->user_data, strerror(-cqe->result));
		printf("descriptor %llu completed on %s\n", cqe->user_data,
		       cqe->engine == ACLSHMEM_ENGINE_TYPE_DMA ? "a DMA channel" : "the CPU");
	}
	__atomic_store_n(&queue->ring->cq_head, tail, __ATOMIC_RELEASE);
}

int main(void)
{
	struct aclshmem_ioc_job_create create = {
		.size = sizeof(create),
		.nr_pes = NR_PES,
		.nr_heaps = 1,
		.heap_size = HEAP_SIZE,
	};
	struct aclshmem_ioc_join join = { .size = sizeof(join), .pe = 0 };
	int device = check(open(ACLSHMEM_DEVICE_PATH, O_RDWR | O_CLOEXEC), ACLSHMEM_DEVICE_PATH);
	int job = check(ioctl(device, ACLSHMEM_IOC_JOB_CREATE, &create), "create a job");
	int pe = check(ioctl(job, ACLSHMEM_IOC_JOIN, &join), "join the job");
	char *heaps = map(job, NR_PES * HEAP_SIZE);
	struct mailbox *mine = (void *)heaps, *theirs = (void *)(heaps + HEAP_SIZE);
	struct queue queue = create_queue(pe);
	const struct aclshmem_sqe copy = {
		.opcode = ACLSHMEM_OP_COPY,
		.user_data = 1,
		.dst = { ACLSHMEM_SPACE_HEAP, 1, offsetof(struct mailbox, text) },
		.src = { ACLSHMEM_SPACE_HEAP, 0, offsetof(struct mailbox, text) },
		.length = sizeof(mine->text),
	};
	const struct aclshmem_sqe signal = {
		.opcode = ACLSHMEM_OP_SIGNAL_SET,
		.user_data = 2,
		.dst = { ACLSHMEM_SPACE_HEAP, 1, offsetof(struct mailbox, arrived) },
		.length = sizeof(theirs->arrived),
		.value = 1,
	};

	snprintf(mine->text, sizeof(mine->text), "hello from PE 0");
	push(&queue, &copy);
	push(&queue, &signal);
	submit_and_wait(&queue);
	read_completions(&queue);

	if (!__atomic_load_n(&theirs->arrived, __ATOMIC_ACQUIRE) ||
	    strcmp(theirs->text, mine->text) != 0)
		errx(1, "the message did not arrive");
	printf("PE 1 has \"%s\"\n", theirs->text);
	return 0;
}
