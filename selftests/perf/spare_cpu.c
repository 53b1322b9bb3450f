// SPDX-License-Identifier: GPL-2.0-only
/* A huge copy borrows the CPU of a PE that sleeps in the library, and of no other. */
#include <pthread.h>
#include <sched.h>

#include "base/copy.h"
#include "lib/harness.h"

#define MARGIN 4099
#define MOST_TRIES 50

enum peer {
	PEER_SLEEPS,
	PEER_IS_ELSEWHERE,
	PEER_HAS_A_THREAD
};

static int helpers;

/* The library names each thread that it starts, and this takes the C library's place. */
int pthread_setname_np(pthread_t thread, const char *name)
{
	(void)thread;
	helpers += !strcmp(name, "aclshmem-copy");
	return 0;
}

static void *await_copies(void *unused)
{
	job_await(0);
	return unused;
}

static void copy_there_and_back(char *block, size_t bytes, uint64_t key)
{
	fill_pattern(block + MARGIN, bytes, key);
	aclshmem_putmem(block + MARGIN, block + MARGIN, bytes, 1);
	memset(block + MARGIN, 0, bytes);
	aclshmem_getmem(block, block, bytes + 2UL * MARGIN, 1);
	CHECK_FILLED(block, MARGIN, 0);
	CHECK_PATTERN(block + MARGIN, bytes, key);
	CHECK_FILLED(block + MARGIN + bytes, MARGIN, 0);
}

static void copy_beside(int peer)
{
	size_t bytes = MIB + 13;
	cpu_set_t before, after;
	pthread_t thread;
	char *block;

	while (!copy_streams(bytes))
		bytes += MIB;
	block = symmetric_zeros(bytes + 2UL * MARGIN);
	if (my_pe && peer == PEER_HAS_A_THREAD)
		CHECK_OK(pthread_create(&thread, NULL, await_copies, NULL));
	if (my_pe && peer != PEER_SLEEPS)
		job_post(1, 1);
	if (my_pe && peer == PEER_IS_ELSEWHERE)
		job_await(0);
	if (!my_pe) {
		if (peer != PEER_SLEEPS)
			job_await(1);
		CHECK_OK(sched_getaffinity(0, sizeof(before), &before));
		copy_there_and_back(block, bytes, 0);
		for (int i = 1; peer == PEER_SLEEPS && !helpers && i < MOST_TRIES; i++)
			copy_there_and_back(block, bytes, i);
		CHECK_EQ(helpers > 0, peer == PEER_SLEEPS);
		CHECK_OK(sched_getaffinity(0, sizeof(after), &after));
		CHECK(CPU_EQUAL(&before, &after));
		fill_pattern(block + MARGIN, bytes, 1);
		aclshmem_putmem(block, block + MARGIN, bytes, 0);
		CHECK_PATTERN(block, bytes, 1);
		job_post(0, 1);
	}
	aclshmem_barrier_all();
	if (my_pe && peer == PEER_HAS_A_THREAD)
		CHECK_OK(pthread_join(thread, NULL));
}

static void run_beside(int peer)
{
	cpu_set_t cpus;

	CHECK_OK(sched_getaffinity(0, sizeof(cpus), &cpus));
	if (CPU_COUNT(&cpus) < 2)
		SKIP("needs two CPUs");
	CHECK_JOB_OK(job_run(2, copy_beside, peer, JOB_LAUNCHER));
}

BEFORE_MAIN(add_tests)
{
	test_add(run_beside, PEER_SLEEPS, 0, "a PE in a barrier lends its CPU");
	test_add(run_beside, PEER_IS_ELSEWHERE, 0, "a PE outside the library keeps its CPU");
	test_add(run_beside, PEER_HAS_A_THREAD, 0, "a PE with a second thread keeps its CPU");
}
