// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fuzzes a queue while a second thread rewrites its rings.
 *
 * The driver may read any mix of the bytes that the two threads write, so fields are made such
 * that no mix is a valid write outside the windows below. IDs are even, which leaves the odd PEs'
 * heaps as guards. The third byte of an offset is 0, 1, 0x1f or out of range. Lengths and strides
 * are below 8 KiB or out of range, and rows are below 8 or out of range.
 */
#include <pthread.h>

#include "fuzz.h"

#define PES 4
#define ENTRIES 64
#define LOW_WINDOW_END 0x30000
#define HIGH_WINDOW_START 0x1f0000
#define GUARD_BYTE 0xc3
/* Each differs from the guards, or a stray copy would not show. */
#define WINDOW_BYTE 0x11
#define READ_ONLY_BYTE 0x22
/* A buffer starts and ends in the middle of pages, whose other bytes are guards. */
#define BUFFER_GUARD 5003
#define BUFFER_SIZE 0x18001

enum {
	WRITABLE,
	READ_ONLY,
	BUFFERS
};

static uint8_t memory[BUFFERS][BUFFER_SIZE + 2 * BUFFER_GUARD];
static uint32_t buffer_ids[BUFFERS];
static struct job job;
static struct queue queue;
static int pe;
static pthread_t scribbler;
static bool stopping;

static uint64_t spoil(uint64_t *seed, uint64_t value)
{
	return value | (one_in(seed, 2) ? ~0xffffULL : 1ULL << (24 + random_below(seed, 40)));
}

static uint64_t random_length(uint64_t *seed)
{
	return random_below(seed, one_in(seed, 4) ? 0x2000 : 0x100);
}

static struct aclshmem_addr random_address(uint64_t *seed, uint64_t length, bool written)
{
	uint32_t *id = &buffer_ids[written && !one_in(seed, 64) ? WRITABLE : READ_ONLY];
	bool buffer = one_in(seed, 3);
	uint64_t offset = random_below(seed, buffer ? 0x10000 : 0x20000);

	/* Ending a byte short of the end, at it, or a byte past it. */
	if (one_in(seed, 32))
		offset = (buffer ? BUFFER_SIZE : CHUNK) - length - 1 + random_below(seed, 3);
	return buffer ? in_buffer(__atomic_load_n(id, __ATOMIC_RELAXED), offset) :
			in_heap(2 * random_below(seed, PES / 2), offset);
}

static struct aclshmem_sqe valid_sqe(uint64_t *seed)
{
	uint64_t length = random_length(seed), width = 4 << random_below(seed, 2);
	struct aclshmem_addr dst = random_address(seed, length, true);
	struct aclshmem_addr src = random_address(seed, length, false);
	struct aclshmem_addr word = in_heap(2 * random_below(seed, 2), 8 * random_below(seed, 64));
	uint16_t flags = random_below(seed, 3);

	switch (random_below(seed, 12)) {
	case 0:
		return SQE(FENCE);
	case 1:
		return SQE(FILL, .dst = dst, .length = length, .value = random_below(seed, 256));
	case 2:
		return SQE(PREFETCH, .src = src, .length = length);
	case 3:
		return sqe_signal(word, random_edge(seed));
	case 4:
		return SQE(SIGNAL_ADD, .dst = word, .length = width, .value = 1);
	case 5:
		/* Nearly always true, or few batches would get to their end. */
		return SQE(WAIT_UNTIL, .src = word, .length = width,
			   .compare = one_in(seed, 8) ? random_below(seed, 6) : ACLSHMEM_COMPARE_GE,
			   .deadline_ns = random_below(seed, 2) * after_ms(1));
	case 6:
	case 7:
		return SQE(COPY_2D, .flags = flags, .dst = dst, .src = src, .length = length,
			   .rows = random_below(seed, 8),
			   .dst_stride = length | random_length(seed),
			   .src_stride = random_length(seed));
	default:
		return SQE(COPY, .flags = flags, .dst = dst, .src = src, .length = length);
	}
}

static void mutate(uint64_t *seed, volatile struct aclshmem_sqe *sqe)
{
	volatile struct aclshmem_addr *address = one_in(seed, 2) ? &sqe->dst : &sqe->src;
	volatile __u64 *sizes[] = { &sqe->length, &sqe->dst_stride, &sqe->src_stride };
	volatile __u64 *others[] = { &sqe->value, &sqe->deadline_ns, &sqe->reserved };

	switch (random_below(seed, 10)) {
	case 0:
		sqe->opcode = random_below(seed, one_in(seed, 2) ? 8 : 256);
		break;
	case 1:
		sqe->flags = random_edge(seed);
		sqe->compare = random_below(seed, 2) * random_edge(seed);
		break;
	case 2:
		sqe->rows = random_below(seed, 8) | random_below(seed, 256) << 24;
		break;
	case 3:
		address->space = random_below(seed, 3);
		break;
	case 4:
		address->id = random_edge(seed) & ~1;
		break;
	case 5:
		address->offset = spoil(seed, address->offset);
		break;
	case 6:
		*random_pick(seed, sizes) = spoil(seed, random_length(seed));
		break;
	case 7:
		*random_pick(seed, sizes) = random_below(seed, 2) * random_length(seed);
		break;
	case 8:
		*random_pick(seed, others) = random_edge(seed);
		break;
	default:
		*sqe = valid_sqe(seed);
	}
}

static void *scribble(void *first_seed)
{
	volatile uint32_t *indices[] = { &queue.ring->sq_tail, &queue.ring->cq_head,
					 &queue.ring->sq_head, &queue.ring->cq_tail };
	uint64_t seed = (uintptr_t)first_seed;

	while (!__atomic_load_n(&stopping, __ATOMIC_RELAXED)) {
		/* A slot flickers between right and wrong, to catch a field that is read twice. */
		volatile struct aclshmem_sqe *sqe = &queue.sqes[random_below(&seed, ENTRIES)];
		struct aclshmem_sqe right = valid_sqe(&seed);

		for (int i = 0; i < 200; i++) {
			mutate(&seed, sqe);
			*sqe = right;
		}
		queue.cqes[random_below(&seed, ENTRIES)].user_data = random_next(&seed);
		if (one_in(&seed, 256))
			*random_pick(&seed, indices) += random_edge(&seed);
		if (one_in(&seed, 32))
			queue_submit(&queue);
		if (one_in(&seed, 256))
			queue_reset(&queue);
		/* Seldom, since going to sleep costs the debug rig more than many rewrites. */
		if (one_in(&seed, 64))
			usleep(16000);
	}
	return NULL;
}

static void register_buffer(int which)
{
	int id, odd = 0;

	while ((id = buffer_register(pe, memory[which] + BUFFER_GUARD, BUFFER_SIZE,
				     which == READ_ONLY ? ACLSHMEM_BUFFER_READ_ONLY : 0)) &
	       1) {
		if (id < 0)
			break;
		odd = id;
	}
	if (odd)
		buffer_unregister(pe, odd);
	/* The other targets may have used up the pin limit. */
	if (id > 0) {
		buffer_unregister(pe, buffer_ids[which]);
		__atomic_store_n(&buffer_ids[which], id, __ATOMIC_RELAXED);
	}
}

/* Puts a new queue at the old one's address and number, under the scribbler's feet. */
static void replace_queue(void)
{
	struct queue fresh;

	if (queue_open(&fresh, pe, ENTRIES))
		return;
	REQUIRE(mmap(queue.ring, queue.map_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
		     fresh.fd, 0) == queue.ring);
	REQUIRE(dup2(fresh.fd, queue.fd) == queue.fd);
	queue_close(&fresh);
}

void rings_start(uint64_t seed)
{
	REQUIRE(!job_open(&job, PES, CHUNK));
	memset(job.base, GUARD_BYTE, PES * CHUNK);
	for (int rank = 0; rank < PES; rank += 2) {
		memset(job_heap(&job, rank), WINDOW_BYTE, LOW_WINDOW_END);
		memset(job_heap(&job, rank) + HIGH_WINDOW_START, WINDOW_BYTE,
		       CHUNK - HIGH_WINDOW_START);
	}
	memset(memory[WRITABLE], GUARD_BYTE, sizeof(memory[WRITABLE]));
	memset(memory[WRITABLE] + BUFFER_GUARD, WINDOW_BYTE, BUFFER_SIZE);
	memset(memory[READ_ONLY], READ_ONLY_BYTE, sizeof(memory[READ_ONLY]));
	pe = job_join(&job, 0);
	register_buffer(WRITABLE);
	register_buffer(READ_ONLY);
	REQUIRE(buffer_ids[WRITABLE] && buffer_ids[READ_ONLY] && !queue_open(&queue, pe, ENTRIES));
	REQUIRE(!pthread_create(&scribbler, NULL, scribble, (void *)(uintptr_t)seed));
}

void rings_step(uint64_t *seed, struct tally *tally)
{
	uint32_t count = 1 + random_below(seed, ENTRIES);
	int result;

	for (uint32_t i = 0; i < count; i++) {
		struct aclshmem_sqe sqe = valid_sqe(seed);

		if (one_in(seed, ENTRIES))
			mutate(seed, &sqe);
		queue_push(&queue, sqe);
	}
	result = one_in(seed, 8) ? queue_submit(&queue) : queue_wait(&queue, 40);
	if (one_in(seed, 256))
		register_buffer(random_below(seed, BUFFERS));
	while (queue_reset(&queue) == -EINTR)
		;
	if (result == -EOVERFLOW || queue_unread(&queue) != count) {
		replace_queue();
		return;
	}
	while (count--)
		tally_add(tally, queue_pop(&queue).result);
}

bool rings_guards_intact(void)
{
	const uint8_t *buffer = memory[WRITABLE];
	bool intact = true;

	for (int rank = 0; rank < PES; rank += 2)
		intact &= all_bytes_are(job_heap(&job, rank) + LOW_WINDOW_END,
					HIGH_WINDOW_START - LOW_WINDOW_END, GUARD_BYTE) &&
			  all_bytes_are(job_heap(&job, rank + 1), CHUNK, GUARD_BYTE);
	return intact && all_bytes_are(buffer, BUFFER_GUARD, GUARD_BYTE) &&
	       all_bytes_are(buffer + BUFFER_GUARD + BUFFER_SIZE, BUFFER_GUARD, GUARD_BYTE) &&
	       all_bytes_are(memory[READ_ONLY], sizeof(memory[READ_ONLY]), READ_ONLY_BYTE);
}

void rings_stop(void)
{
	__atomic_store_n(&stopping, true, __ATOMIC_RELAXED);
	pthread_join(scribbler, NULL);
	queue_close(&queue);
	close(pe);
	job_close(&job);
}
