// SPDX-License-Identifier: GPL-2.0-only
/* Objects live as long as anything refers to them, and no longer, whatever a process does. */
#include <sys/prctl.h>

#include "engines.h"

#define MARK 0x5a

ENGINES_FIXTURE(lifetime)

enum step {
	CLOSE_JOB,
	CLOSE_PE,
	CLOSE_QUEUE,
	UNMAP_PART,
	REMAP,
	FORK,
	STEPS
};

struct process {
	struct job job;
	struct queue queue;
	int pe;
};

/* Leaves copies in flight, and a wait that never ends. */
static void process_start(struct process *process)
{
	static uint8_t memory[64 * KIB];
	int buffer;

	REQUIRE(!job_open(&process->job, 1, CHUNK));
	process->pe = job_join(&process->job, 0);
	REQUIRE(!queue_open(&process->queue, process->pe, 128));
	buffer = buffer_register(process->pe, memory, sizeof(memory), 0);
	process->job.base[0] = MARK;
	for (int i = 0; i < 4; i++)
		queue_push(&process->queue,
			   SQE(COPY, .flags = ACLSHMEM_SQE_PREFER_DMA, .dst = in_buffer(buffer, 0),
			       .src = in_heap(0, 0), .length = sizeof(memory)));
	queue_push(&process->queue, sqe_wait(in_heap(0, 8), 1));
	REQUIRE(buffer > 0 && !queue_submit(&process->queue));
}

static void *move_page(void *page)
{
	void *place = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(mremap(page, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, place) == place);
	return place;
}

static void take_steps(const enum step *order, int count)
{
	struct process process;
	uint8_t *heap_middle, *ring_middle;

	process_start(&process);
	heap_middle = process.job.base + MIB;
	ring_middle = (uint8_t *)process.queue.ring + PAGE;
	for (int i = 0; i < count; i++) {
		switch (order[i]) {
		case CLOSE_JOB:
			REQUIRE(!close(process.job.fd));
			break;
		case CLOSE_PE:
			REQUIRE(!close(process.pe));
			break;
		case CLOSE_QUEUE:
			REQUIRE(!close(process.queue.fd));
			break;
		case UNMAP_PART:
			REQUIRE(!munmap(heap_middle, PAGE) && !munmap(ring_middle, PAGE));
			break;
		case REMAP:
			process.job.base = move_page(process.job.base);
			process.queue.ring = move_page(process.queue.ring);
			break;
		default:
			/* The parent's exit races with the child's next steps. */
			if (fork())
				_exit(0);
		}
		REQUIRE(process.job.base[0] == MARK && process.queue.ring->sq_head == 5);
	}
	_exit(0);
}

struct walk {
	enum step order[STEPS];
	uint64_t seen, tried, stride;
};

/* Tries the order so far, ended by exit, and then each longer one. */
static void try_orders(struct __test_metadata *_metadata, struct walk *walk, int count,
		       unsigned int used)
{
	int status;

	if (walk->seen++ % walk->stride == 0) {
		walk->tried++;
		if (!fork())
			take_steps(walk->order, count);
		while (wait(&status) > 0)
			ASSERT_EQ(0, status);
		ASSERT_TRUE(eventually(pinned_bytes() == 0));
	}
	for (enum step step = 0; step < STEPS; step++) {
		walk->order[count % STEPS] = step;
		if (!(used & 1 << step))
			try_orders(_metadata, walk, count + 1, used | 1 << step);
	}
}

/* STRIDE=1 in the environment tries all 1957 orders. */
TEST_F_TIMEOUT(lifetime, any_order_of_close_munmap_mremap_fork_and_exit, TEST_SECONDS)
{
	struct walk walk = { .stride = number_from_environment("STRIDE", 67) };

	/* Waiting for the slow channels makes each order take far longer. */
	if (variant->mock && walk.stride < 11)
		walk.stride = 11;
	ASSERT_EQ(0, prctl(PR_SET_CHILD_SUBREAPER, 1));
	try_orders(_metadata, &walk, 0, 0);
	TH_LOG("%d of %d orders", (int)walk.tried, (int)walk.seen);
}

TEST_F_TIMEOUT(lifetime, mappings_cannot_grow_past_their_object, TEST_SECONDS)
{
	struct process process;
	int sink[2];

	process_start(&process);
	ASSERT_EQ(0, pipe(sink));
	for (int i = 0; i < 2; i++) {
		size_t size = i ? process.queue.map_size : CHUNK;
		uint8_t *grown = mremap(i ? (void *)process.queue.ring : process.job.base, size,
					size + CHUNK, MREMAP_MAYMOVE);

		/* The kernel reads for us, so that a bad page is an errno and not a signal. */
		EXPECT_TRUE(grown == MAP_FAILED || write(sink[1], grown + size, 1) < 0);
		if (grown != MAP_FAILED)
			munmap(grown, size + CHUNK);
	}
	queue_close(&process.queue);
	close(process.pe);
	job_close(&process.job);
}

/* Advice may be refused, but the process and the driver must go on seeing the same bytes. */
TEST_F_TIMEOUT(lifetime, madvise_loses_nothing, TEST_SECONDS)
{
	/* The highest is MADV_COLLAPSE; those from 100 on poison pages. */
	const int last_advice = 25;
	uint8_t *expected = malloc(MIB);
	struct queue queue;
	struct job job;
	int pe;

	ASSERT_EQ(0, job_open(&job, 1, CHUNK));
	pe = job_join(&job, 0);
	ASSERT_EQ(0, queue_open(&queue, pe, 4));
	for (int round = 0; round < 2 * (last_advice + 1); round++) {
		struct aclshmem_sqe copy = sqe_copy(in_heap(0, MIB), in_heap(0, 0), 64 * KIB);
		int advice = round / 2;

		random_fill(expected, copy.length, round);
		memcpy(job.base, expected, copy.length);
		/* The whole huge page, and then a part that would split it. */
		madvise(job.base + round % 2 * PAGE, round % 2 ? MIB : CHUNK, advice);
		madvise(queue.ring, queue.map_size, advice);
		ASSERT_EQ(0, memcmp(job.base, expected, copy.length))
		TH_LOG("advice %d", advice);

		job.base[PAGE] = ++expected[PAGE];
		copy.flags = ACLSHMEM_SQE_PREFER_DMA;
		ASSERT_EQ(0, queue_run(&queue, copy).result);
		ASSERT_EQ(0, memcmp(job.base + MIB, expected, copy.length))
		TH_LOG("advice %d", advice);
	}
	free(expected);
	queue_close(&queue);
	close(pe);
	job_close(&job);
}

TEST_F_TIMEOUT(lifetime, rmmod_is_refused_until_the_last_reference_goes, TEST_SECONDS)
{
	enum {
		DEVICE,
		JOB,
		PE,
		QUEUE,
		HEAP_MAPPING,
		RING_MAPPING,
		KINDS
	};

	for (int kept = 0; kept < KINDS; kept++) {
		struct process process;
		int fds[QUEUE + 1];

		process_start(&process);
		fds[DEVICE] = device_open();
		fds[JOB] = process.job.fd;
		fds[PE] = process.pe;
		fds[QUEUE] = process.queue.fd;
		for (int i = 1; i <= KINDS; i++) {
			int kind = (kept + i) % KINDS;

			if (kind == kept) {
				usleep(50000);
				ASSERT_EQ(-EWOULDBLOCK, module_unload("aclshmem"));
			}
			if (kind == HEAP_MAPPING)
				munmap(process.job.base, CHUNK);
			else if (kind == RING_MAPPING)
				munmap(process.queue.ring, process.queue.map_size);
			else
				close(fds[kind]);
		}
		/* Without a pause, so that unloading races with whatever cleans up. */
		ASSERT_TRUE(eventually(!module_unload("aclshmem")));
		EXPECT_TRUE(!variant->mock || mock_count("held") == 0);
		ASSERT_EQ(0, module_load("aclshmem", ""));
	}
}

TEST_HARNESS_MAIN
