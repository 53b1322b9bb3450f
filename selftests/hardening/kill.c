// SPDX-License-Identifier: GPL-2.0-only
/* Kills PEs at random moments with work in flight. ROUNDS and SEED come from the environment. */
#include <sched.h>

#include "engines.h"

#define PES 2
#define BUFFER_SIZE (64 * KIB)

ENGINES_FIXTURE(killing)

/* Never returns. Counts its steps in *progress. */
static void work_until_killed(struct job *job, int rank, uint64_t seed, uint64_t *progress)
{
	static uint8_t memory[BUFFER_SIZE];
	int pe = job_join(job, rank), peer = (rank + 1) % PES;
	struct queue queue, held;

	++*progress;
	REQUIRE(!queue_open(&queue, pe, 16) && !queue_open(&held, pe, 2));
	queue_push(&held, sqe_wait(in_heap(peer, CHUNK - 8), 1));
	queue_push(&held, sqe_copy(in_heap(peer, 0), in_heap(rank, 0), KIB));
	for (;;) {
		int buffer = buffer_register(pe, memory, BUFFER_SIZE, 0);

		REQUIRE(buffer > 0);
		for (int i = 0; i < 6; i++)
			queue_push(
				&queue,
				SQE(COPY, .flags = ACLSHMEM_SQE_PREFER_DMA,
				    .dst = i & 1 ? in_buffer(buffer, 0) : in_heap(peer, MIB),
				    .src = in_heap(rank, 0),
				    .length = random_below(&seed, i & 1 ? BUFFER_SIZE : MIB / 2)));
		queue_push(&queue, sqe_signal(in_heap(peer, CHUNK - 16), 1));
		++*progress;
		REQUIRE(!queue_submit(&queue) && !queue_submit(&held));
		++*progress;
		REQUIRE(!buffer_unregister(pe, buffer));
		job_heap(job, peer)[0]++;
		REQUIRE(!queue_wait(&queue, PATIENCE_MS));
		while (queue_unread(&queue))
			REQUIRE(!queue_pop(&queue).result);
		if (!random_below(&seed, 4))
			CALL(pe, SLEEP, sleep, .deadline_ns = after_ms(1));
	}
}

TEST_F_TIMEOUT(killing, at_random_moments, TEST_SECONDS)
{
	uint64_t rounds = number_from_environment("ROUNDS", 20);
	uint64_t seed = number_from_environment("SEED", 1);
	volatile uint64_t *progress =
		mmap(NULL, 4 * KIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	for (uint64_t round = 0; round < rounds; round++) {
		pid_t children[PES];
		struct job job;

		ASSERT_EQ(0, job_open(&job, PES, CHUNK));
		for (int rank = 0; rank < PES; rank++) {
			uint64_t child_seed = random_next(&seed);

			progress[rank] = 0;
			children[rank] = fork();
			ASSERT_GE(children[rank], 0);
			if (!children[rank])
				work_until_killed(&job, rank, child_seed,
						  (uint64_t *)&progress[rank]);
		}
		/* Mostly it is a dying PE that drops the job's last reference. */
		if (round % 4)
			job_close(&job);
		for (int rank = 0; rank < PES; rank++) {
			/* Steps, not time, so that a slow machine dies at the same places. */
			uint64_t steps = random_below(&seed, 6);

			EXPECT_TRUE(eventually(progress[rank] >= steps));
			usleep(random_below(&seed, 2000));
			kill(children[rank], SIGKILL);
		}
		for (int rank = 0; rank < PES; rank++)
			ASSERT_EQ(SIGKILL, reap(children[rank]));
		if (!(round % 4))
			job_close(&job);
	}
	TH_LOG("%llu rounds", (unsigned long long)rounds);
}

/*
 * One descriptor of so many rows that it would run for a long time. The test shares a CPU with it,
 * so seeing it unfinished shows that it gives the CPU up, and that a kill cuts it short.
 */
TEST_F_TIMEOUT(killing, a_huge_copy, TEST_SECONDS)
{
	const uint32_t rows = 64 * MIB;
	volatile uint8_t *first, *last;
	struct job job;
	uint64_t killed_at;
	cpu_set_t cpus;
	pid_t child;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(cpus), &cpus));
	ASSERT_EQ(0, job_open(&job, 2, 2ULL * rows));
	job_heap(&job, 0)[0] = 1;
	first = job_heap(&job, 1);
	last = first + 2ULL * (rows - 1);

	child = fork();
	if (!child) {
		struct queue queue;

		REQUIRE(!queue_open(&queue, job_join(&job, 0), 2));
		queue_push(&queue,
			   SQE(COPY_2D, .flags = ACLSHMEM_SQE_PREFER_DMA, .dst = in_heap(1, 0),
			       .src = in_heap(0, 0), .length = 1, .rows = rows, .dst_stride = 2));
		_exit(queue_wait(&queue, TEST_SECONDS * 1000ULL));
	}
	EXPECT_TRUE(eventually(*first));
	killed_at = now_ns();
	kill(child, SIGKILL);
	EXPECT_EQ(SIGKILL, reap(child));
	TH_LOG("reaped after %llu ms", (now_ns() - killed_at) / NS_PER_MS);
	/* The PE's number comes free when its queue has stopped. */
	EXPECT_TRUE(eventually(!close(job_join(&job, 0))));
	EXPECT_EQ(0, *last);
	job_close(&job);
}

TEST_HARNESS_MAIN
