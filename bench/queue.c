// SPDX-License-Identifier: GPL-2.0-only
/*
 * Times batches of copies into another process: through a queue, with one process_vm_writev()
 * per copy, and with one vectored call. Then times the driver's other calls. Each figure is the
 * best of several rounds.
 */
#include <err.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "../selftests/driver/driver.h"

#define HEAP_SIZE (16 * MIB)
#define MAX_BATCH 64
#define HELD_QUEUES 4000
#define ROUNDS 15
#define ROUND_NS (20 * NS_PER_MS)

struct bench {
	struct job job;
	int pe;
	struct queue queue;
	pid_t peer;
	uint8_t *source; /* PE 0's heap */
	uint8_t *peer_memory; /* private to the peer, at the same address as here */
	size_t size;
	unsigned int batch;
};

static void by_queue(struct bench *bench)
{
	for (unsigned int i = 0; i < bench->batch; i++)
		queue_push(&bench->queue, sqe_copy(in_heap(1, i * bench->size),
						   in_heap(0, i * bench->size), bench->size));
	if (CALL(bench->queue.fd, DOORBELL, doorbell, .flags = ACLSHMEM_DOORBELL_WAIT,
		 .wait_for = bench->queue.ring->sq_tail))
		err(1, "doorbell");
	for (unsigned int i = 0; i < bench->batch; i++) {
		int result = queue_pop(&bench->queue).result;

		if (result)
			errx(1, "copy: %s", strerror(-result));
	}
}

static void write_to_peer(struct bench *bench, unsigned int first, unsigned int count)
{
	struct iovec local[MAX_BATCH], remote[MAX_BATCH];

	for (unsigned int i = 0; i < count; i++) {
		size_t offset = (first + i) * bench->size;

		local[i] = (struct iovec){ bench->source + offset, bench->size };
		remote[i] = (struct iovec){ bench->peer_memory + offset, bench->size };
	}
	if (process_vm_writev(bench->peer, local, count, remote, count, 0) !=
	    (ssize_t)(count * bench->size))
		err(1, "process_vm_writev");
}

static void by_call_per_copy(struct bench *bench)
{
	for (unsigned int i = 0; i < bench->batch; i++)
		write_to_peer(bench, i, 1);
}

static void by_vectored_call(struct bench *bench)
{
	write_to_peer(bench, 0, bench->batch);
}

static double ns_each(struct bench *bench, void (*method)(struct bench *))
{
	uint64_t start = now_ns(), elapsed, batches = 0;

	do {
		method(bench);
		batches++;
		elapsed = now_ns() - start;
	} while (elapsed < ROUND_NS);
	return (double)elapsed / (double)(batches * bench->batch);
}

static void print_row(struct bench *bench, size_t size, unsigned int batch)
{
	void (*const methods[])(struct bench *) = { by_queue, by_call_per_copy, by_vectored_call };
	double best[3] = { 0 };

	bench->size = size;
	bench->batch = batch;
	random_fill(bench->source, size * batch, size + batch);
	for (int round = 0; round < ROUNDS; round++) {
		for (int i = 0; i < 3; i++) {
			double ns = ns_each(bench, methods[i]);

			if (!round || ns < best[i])
				best[i] = ns;
		}
	}
	if (memcmp(job_heap(&bench->job, 1), bench->source, size * batch) != 0)
		errx(1, "the queue copied the wrong data");
	printf("%8zu %6u %12.0f %12.0f %6.1fx %12.0f %6.1fx\n", size, batch, best[0], best[1],
	       best[1] / best[0], best[2], best[2] / best[0]);
}

static int check(int result, const char *what)
{
	if (result < 0)
		errx(1, "%s: %s", what, strerror(-result));
	return result;
}

static void call_nothing(struct bench *bench)
{
	if (ioctl(bench->pe, _IO(ACLSHMEM_IOC_TYPE, 0), NULL) != -1)
		errx(1, "an unknown ioctl succeeded");
}

static void wake(struct bench *bench)
{
	check(CALL(bench->pe, WAKE, wake, .pe = 1), "wake");
}

/* With a @bench->size, it also commits that many bytes. */
static void start_and_end_job(struct bench *bench)
{
	struct job job;
	int pe;

	check(job_open(&job, 8, 32 * GIB), "create a job");
	pe = check(job_join(&job, 0), "join");
	check(CALL(pe, COMMIT, commit, .length = bench->size), "commit");
	close(pe);
	job_close(&job);
}

static void open_and_close_queue(struct bench *bench)
{
	struct queue queue;

	check(queue_open(&queue, bench->pe, 256), "create a queue");
	queue_close(&queue);
}

/* Their timer starts on this CPU, and their mappings keep them until the program ends. */
static void hold_queues(struct bench *bench)
{
	struct queue queue;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "sched_setaffinity");
	for (uint64_t i = 0; i < HELD_QUEUES; i++) {
		if (queue_open(&queue, bench->pe, 1) || !queue.ring)
			errx(1, "cannot create %d queues", HELD_QUEUES);
		queue_push(&queue, sqe_wait(in_heap(1, 8 * i), 1));
		check(queue_submit(&queue), "doorbell");
		close(queue.fd);
	}
}

static void print_call(struct bench *bench, const char *name, void (*method)(struct bench *),
		       size_t size)
{
	double best = 0;

	bench->size = size;
	bench->batch = 1;
	for (int round = 0; round < ROUNDS; round++) {
		double ns = ns_each(bench, method);

		if (!round || ns < best)
			best = ns;
	}
	printf("%12.0f  %s\n", best, name);
}

static pid_t start_peer(void)
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		pause();
		_exit(0);
	}
	return pid;
}

int main(void)
{
	struct bench bench = { .peer_memory = aligned_alloc(2 * MIB, HEAP_SIZE) };

	if (!bench.peer_memory)
		err(1, "aligned_alloc");
	/* The peer gets huge pages too, where the kernel has them. */
	madvise(bench.peer_memory, HEAP_SIZE, MADV_HUGEPAGE);
	bench.peer = start_peer();

	check(job_open(&bench.job, 2, HEAP_SIZE), ACLSHMEM_DEVICE_PATH);
	bench.pe = check(job_join(&bench.job, 0), "join");
	check(queue_open(&bench.queue, bench.pe, MAX_BATCH), "create a queue");
	bench.source = job_heap(&bench.job, 0);

	printf("ns per copy%s; ratios above 1 favour the queue\n",
	       getenv("VM_RIG") ? " (emulated)" : "");
	printf("%8s %6s %12s %12s %7s %12s %7s\n", "bytes", "batch", "queue", "call each", "",
	       "vectored", "");
	print_row(&bench, 256, 1);
	print_row(&bench, 256, MAX_BATCH);
	print_row(&bench, 4 * KIB, MAX_BATCH);
	print_row(&bench, MIB, 8);
	printf("bytes by CPU %lld, by DMA %lld\n", (long long)fdinfo_value(bench.pe, "cpu_bytes"),
	       (long long)fdinfo_value(bench.pe, "dma_bytes"));

	printf("\nns per call\n");
	print_call(&bench, "an ioctl that is refused at once", call_nothing, 0);
	print_call(&bench, "wake", wake, 0);
	print_call(&bench, "create, map and close a queue of 256 entries", open_and_close_queue, 0);
	print_call(&bench, "create, map, join and end a job of 8 x 32 GiB", start_and_end_job, 0);
	print_call(&bench, "the same, committing 2 MiB", start_and_end_job, 2 * MIB);
	hold_queues(&bench);
	print_call(&bench, "the refused ioctl, beside 4,000 held queues", call_nothing, 0);

	kill(bench.peer, SIGKILL);
	waitpid(bench.peer, NULL, 0);
	free(bench.peer_memory);
	return 0;
}
