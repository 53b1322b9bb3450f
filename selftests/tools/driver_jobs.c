// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gives aclshmemctl something to show.
 *
 *   driver_jobs hold N [NAME]  N jobs of 2 PEs; PE 1 has a queue that copied 4 KiB and is held
 *   driver_jobs copy           one job that copies all the time
 *   driver_jobs churn          jobs that start and end all the time
 *   driver_jobs once           one job that ends at once
 */
#include <err.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "driver/driver.h"

#define HEAP_SIZE (2 * MIB)

static int must(int result)
{
	if (result < 0)
		errx(1, "%s", strerror(-result));
	return result;
}

static void copy(struct queue *queue)
{
	must(queue_run(queue, sqe_copy(in_heap(1, 8 * KIB), in_heap(1, 0), 4 * KIB)).result);
}

static void start_job(struct queue *queue)
{
	struct job job = { .fd = must(job_create(2, 1, HEAP_SIZE)) };

	must(job_join(&job, 0));
	must(queue_open(queue, must(job_join(&job, 1)), 8));
}

static void announce(void)
{
	puts("ready");
	fflush(stdout);
}

static void hold(long n_jobs)
{
	const struct rlimit files = { 8192, 8192 };
	struct queue queue;

	if (n_jobs > 100 && setrlimit(RLIMIT_NOFILE, &files))
		err(1, "setrlimit");
	for (long i = 0; i < n_jobs; i++) {
		start_job(&queue);
		/* Pinning a page for each of many jobs would fill a small guest. */
		if (i)
			continue;
		copy(&queue);
		queue_push(&queue, sqe_wait(in_heap(1, 0), 1));
		must(queue_submit(&queue));
	}
	announce();
	pause();
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	struct queue queue;

	if (!strcmp(mode, "hold") && argc > 2) {
		if (argc > 3)
			prctl(PR_SET_NAME, argv[3]);
		hold(strtol(argv[2], NULL, 10));
	} else if (!strcmp(mode, "copy")) {
		start_job(&queue);
		for (announce();; usleep(1000))
			copy(&queue);
	} else if (!strcmp(mode, "churn")) {
		for (announce();; usleep(100))
			close(must(job_create(3, 1, HEAP_SIZE)));
	} else if (!strcmp(mode, "once")) {
		start_job(&queue);
		copy(&queue);
	} else {
		errx(2, "unknown mode");
	}
	return 0;
}
