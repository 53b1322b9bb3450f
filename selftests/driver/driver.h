/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Drives the device as a program without the library would. Functions return a negative errno on
 * failure, so that tests can compare a result with the errno they expect.
 */
#ifndef SELFTESTS_DRIVER_H
#define SELFTESTS_DRIVER_H

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include <linux/aclshmem.h>

#define KIB (1ULL << 10)
#define MIB (1ULL << 20)
#define GIB (1ULL << 30)
#define PAGE ((size_t)getpagesize())
#define CHUNK ACLSHMEM_CHUNK_SIZE
#define NS_PER_MS 1000000ULL
/* Long enough for an emulated guest on a busy host: only a real hang reaches it. */
#define PATIENCE_MS 20000

/* A job with one heap per PE, all mapped. */
struct job {
	int fd;
	uint32_t nr_pes;
	uint64_t heap_size;
	uint8_t *base;
};

struct queue {
	int fd;
	uint32_t id;
	uint32_t entries;
	size_t map_size;
	struct aclshmem_ring *ring;
	struct aclshmem_sqe *sqes;
	struct aclshmem_cqe *cqes;
};

static inline uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static inline uint64_t after_ms(uint64_t ms)
{
	return now_ns() + ms * NS_PER_MS;
}

/*
 * Polls for a condition that comes true asynchronously; false if it never does. The pauses grow,
 * because on the debug rig one look takes about a millisecond.
 */
#define eventually(condition)                                                \
	({                                                                   \
		uint64_t give_up = after_ms(PATIENCE_MS);                    \
		bool met;                                                    \
		for (int ms = 1; !(met = (condition)) && now_ns() < give_up; \
		     ms += ms < 16 ? ms : 0)                                 \
			usleep(1000 * ms);                                   \
		met;                                                         \
	})

static inline int call(int fd, unsigned long request, void *argument)
{
	int result = ioctl(fd, request, argument);

	return result < 0 ? -errno : result;
}

/* CALL(fd, JOIN, join, .pe = 1) is an ioctl whose output fields are of no interest. */
#define CALL(fd, request, type, ...)                                                    \
	call(fd, ACLSHMEM_IOC_##request,                                                \
	     &(struct aclshmem_ioc_##type){ .size = sizeof(struct aclshmem_ioc_##type), \
					    __VA_ARGS__ })

static inline int device_open(void)
{
	int fd = open(ACLSHMEM_DEVICE_PATH, O_RDWR | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/* Returns the file descriptor of a new job, which is not mapped. */
static inline int job_create(uint32_t nr_pes, uint32_t nr_heaps, uint64_t heap_size)
{
	int device = device_open();
	int fd;

	if (device < 0)
		return device;
	fd = CALL(device, JOB_CREATE, job_create, .nr_pes = nr_pes, .nr_heaps = nr_heaps,
		  .heap_size = heap_size);
	close(device);
	return fd;
}

static inline void *map_shared(int fd, size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

static inline int job_open(struct job *job, uint32_t nr_pes, uint64_t heap_size)
{
	int error;

	*job = (struct job){ job_create(nr_pes, 1, heap_size), nr_pes, heap_size, NULL };
	if (job->fd < 0)
		return job->fd;
	job->base = map_shared(job->fd, nr_pes * heap_size);
	if (job->base != MAP_FAILED)
		return 0;
	error = -errno;
	close(job->fd);
	return error;
}

static inline void job_close(struct job *job)
{
	munmap(job->base, job->nr_pes * job->heap_size);
	close(job->fd);
}

static inline uint8_t *job_heap(const struct job *job, uint32_t pe)
{
	return job->base + pe * job->heap_size;
}

/* Returns the PE's file descriptor. */
static inline int job_join(const struct job *job, uint32_t pe)
{
	return CALL(job->fd, JOIN, join, .pe = pe);
}

/* Returns the buffer's ID. */
static inline int buffer_register(int pe_fd, const void *address, uint64_t length, uint32_t flags)
{
	struct aclshmem_ioc_buffer_register args = {
		.size = sizeof(args),
		.flags = flags,
		.address = (uintptr_t)address,
		.length = length,
	};

	return call(pe_fd, ACLSHMEM_IOC_BUFFER_REGISTER, &args) ?: (int)args.id;
}

static inline int buffer_unregister(int pe_fd, uint32_t id)
{
	return CALL(pe_fd, BUFFER_UNREGISTER, buffer_unregister, .id = id);
}

static inline int queue_open(struct queue *queue, int pe_fd, uint32_t entries)
{
	struct aclshmem_ioc_queue_create args = { .size = sizeof(args), .entries = entries };
	int fd = call(pe_fd, ACLSHMEM_IOC_QUEUE_CREATE, &args);
	uint8_t *map;

	*queue = (struct queue){ .fd = -1 };
	if (fd < 0)
		return fd;
	map = map_shared(fd, args.map_size);
	if (map == MAP_FAILED) {
		int error = -errno;

		close(fd);
		return error;
	}
	*queue = (struct queue){
		.fd = fd,
		.id = args.id,
		.entries = entries,
		.map_size = args.map_size,
		.ring = (void *)map,
		.sqes = (void *)(map + args.sq_offset),
		.cqes = (void *)(map + args.cq_offset),
	};
	return 0;
}

static inline void queue_close(struct queue *queue)
{
	munmap(queue->ring, queue->map_size);
	close(queue->fd);
}

/* Writes a descriptor without ringing the doorbell. The caller knows that there is room. */
static inline void queue_push(struct queue *queue, struct aclshmem_sqe sqe)
{
	uint32_t tail = queue->ring->sq_tail;

	queue->sqes[tail & (queue->entries - 1)] = sqe;
	__atomic_store_n(&queue->ring->sq_tail, tail + 1, __ATOMIC_RELEASE);
}

static inline uint32_t queue_unread(const struct queue *queue)
{
	return __atomic_load_n(&queue->ring->cq_tail, __ATOMIC_ACQUIRE) - queue->ring->cq_head;
}

/* Takes the next completion; its result is -EAGAIN if there is none. */
static inline struct aclshmem_cqe queue_pop(struct queue *queue)
{
	struct aclshmem_cqe cqe = { .result = -EAGAIN };
	uint32_t head = queue->ring->cq_head;

	if (queue_unread(queue)) {
		cqe = queue->cqes[head & (queue->entries - 1)];
		__atomic_store_n(&queue->ring->cq_head, head + 1, __ATOMIC_RELEASE);
	}
	return cqe;
}

static inline int queue_submit(struct queue *queue)
{
	return CALL(queue->fd, DOORBELL, doorbell);
}

/* Submits, and waits for all that has been pushed. */
static inline int queue_wait(struct queue *queue, uint64_t timeout_ms)
{
	return CALL(queue->fd, DOORBELL, doorbell, .flags = ACLSHMEM_DOORBELL_WAIT,
		    .wait_for = queue->ring->sq_tail, .deadline_ns = after_ms(timeout_ms));
}

static inline int queue_reset(struct queue *queue)
{
	return CALL(queue->fd, QUEUE_RESET, queue_reset);
}

/* Runs one descriptor on a queue with nothing outstanding. */
static inline struct aclshmem_cqe queue_run(struct queue *queue, struct aclshmem_sqe sqe)
{
	queue_push(queue, sqe);
	queue_wait(queue, PATIENCE_MS);
	return queue_pop(queue);
}

static inline struct aclshmem_addr in_heap(uint32_t pe, uint64_t offset)
{
	return (struct aclshmem_addr){ ACLSHMEM_SPACE_HEAP, pe, offset };
}

static inline struct aclshmem_addr in_buffer(uint32_t id, uint64_t offset)
{
	return (struct aclshmem_addr){ ACLSHMEM_SPACE_BUFFER, id, offset };
}

#define SQE(op, ...) ((struct aclshmem_sqe){ .opcode = ACLSHMEM_OP_##op, __VA_ARGS__ })

static inline struct aclshmem_sqe sqe_copy(struct aclshmem_addr dst, struct aclshmem_addr src,
					   uint64_t length)
{
	return SQE(COPY, .dst = dst, .src = src, .length = length);
}

/* Stores a 64-bit word. */
static inline struct aclshmem_sqe sqe_signal(struct aclshmem_addr dst, uint64_t value)
{
	return SQE(SIGNAL_SET, .dst = dst, .length = 8, .value = value);
}

/* Waits until a 64-bit word has the value. */
static inline struct aclshmem_sqe sqe_wait(struct aclshmem_addr src, uint64_t value)
{
	return SQE(WAIT_UNTIL, .src = src, .length = 8, .value = value);
}

/* The number on the line of a file that starts with "key:", or -1. */
static inline int64_t keyed_value(const char *path, const char *key)
{
	size_t key_length = strlen(key);
	FILE *file = fopen(path, "re");
	int64_t value = -1;
	char line[256];

	if (!file)
		return -1;
	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, key, key_length) && line[key_length] == ':')
			value = strtoll(line + key_length + 1, NULL, 10);
	fclose(file);
	return value;
}

static inline int64_t fdinfo_value(int fd, const char *key)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", fd);
	return keyed_value(path, key);
}

/* Bytes pinned by this user or, for root, by all. They drop shortly after the last close. */
static inline int64_t pinned_bytes(void)
{
	int device = device_open();
	int64_t bytes;

	if (device < 0)
		return device;
	bytes = fdinfo_value(device, "pinned_bytes");
	close(device);
	return bytes;
}

static inline int setting_open(const char *name, int flags)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/module/aclshmem/parameters/%s", name);
	return open(path, flags | O_CLOEXEC);
}

static inline int64_t setting_get(const char *name)
{
	int fd = setting_open(name, O_RDONLY);
	char text[32] = "";
	int64_t value;

	if (fd < 0)
		return -errno;
	value = read(fd, text, sizeof(text) - 1) < 0 ? -errno : strtoll(text, NULL, 10);
	close(fd);
	return value;
}

static inline int setting_set_text(const char *name, const char *text)
{
	int fd = setting_open(name, O_WRONLY);
	int result;

	if (fd < 0)
		return -errno;
	result = write(fd, text, strlen(text)) < 0 ? -errno : 0;
	close(fd);
	return result;
}

static inline int setting_set(const char *name, uint64_t value)
{
	char text[32];

	snprintf(text, sizeof(text), "%llu", (unsigned long long)value);
	return setting_set_text(name, text);
}

/* A seeded generator (splitmix64), the same on every machine. */
static inline uint64_t random_next(uint64_t *state)
{
	uint64_t z = *state += 0x9e3779b97f4a7c15ULL;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ULL;
	z = (z ^ z >> 27) * 0x94d049bb133111ebULL;
	return z ^ z >> 31;
}

static inline void random_fill(void *memory, size_t length, uint64_t seed)
{
	uint8_t *byte = memory;
	uint64_t word;

	for (; length >= sizeof(word); length -= sizeof(word), byte += sizeof(word)) {
		word = random_next(&seed);
		memcpy(byte, &word, sizeof(word));
	}
	word = random_next(&seed);
	memcpy(byte, &word, length);
}

static inline bool all_bytes_are(const void *memory, size_t length, uint8_t value)
{
	const uint8_t *byte = memory;

	return !length || (*byte == value && !memcmp(byte, byte + 1, length - 1));
}

#endif
