// SPDX-License-Identifier: GPL-2.0-only
/* The ioctls' common format, each bad field with its errno, and sleeping and waking. */
#include <sched.h>

#include "fixture.h"

enum {
	ON_DEVICE = 1,
	ON_JOB = 2,
	ON_PE = 4,
	ON_QUEUE = 8
};

struct command {
	const char *name;
	unsigned long request;
	unsigned int files;
	uint32_t size;
	/* Of a reserved field; 0 if there is none. */
	size_t reserved;
	/* Arguments that are right, apart from the size. */
	const void *args;
};

#define COMMAND(NAME, type, files, reserved, ...)                                                \
	{                                                                                        \
#NAME, ACLSHMEM_IOC_##NAME, files, sizeof(struct aclshmem_ioc_##type), reserved, \
			&(const struct aclshmem_ioc_##type)                                      \
		{                                                                                \
			__VA_ARGS__                                                              \
		}                                                                                \
	}
#define RESERVED(type) offsetof(struct aclshmem_ioc_##type, reserved)

static char some_memory[64];

static const struct command commands[] = {
	COMMAND(INFO, info, ON_DEVICE | ON_PE, 0),
	COMMAND(JOB_CREATE, job_create, ON_DEVICE, 0, .nr_pes = 1, .nr_heaps = 1,
		.heap_size = CHUNK),
	COMMAND(JOB_INFO, job_info, ON_JOB, RESERVED(job_info)),
	COMMAND(JOIN, join, ON_JOB, RESERVED(join), .pe = 1),
	COMMAND(COMMIT, commit, ON_PE, RESERVED(commit), .length = 1),
	COMMAND(SLEEP, sleep, ON_PE, 0, .deadline_ns = 1),
	COMMAND(WAKE, wake, ON_PE, RESERVED(wake)),
	COMMAND(BUFFER_REGISTER, buffer_register, ON_PE, RESERVED(buffer_register),
		.address = (uintptr_t)some_memory, .length = 1),
	COMMAND(BUFFER_UNREGISTER, buffer_unregister, ON_PE, RESERVED(buffer_unregister), .id = 1),
	COMMAND(QUEUE_CREATE, queue_create, ON_PE, 0, .entries = 1),
	COMMAND(DOORBELL, doorbell, ON_QUEUE, RESERVED(doorbell)),
	COMMAND(QUEUE_RESET, queue_reset, ON_QUEUE, 0),
};

/* Makes the call with the right arguments, but the given size and one word set. */
static int call_altered(int fd, const struct command *command, uint32_t size, size_t offset,
			uint32_t value)
{
	uint32_t args[64] __attribute__((aligned(8))) = { 0 };

	memcpy(args, command->args, command->size);
	args[offset / sizeof(*args)] = value;
	args[0] = size;
	return call(fd, command->request, args);
}

static void check_format(struct __test_metadata *_metadata, int fd, const struct command *command)
{
	int64_t pinned = pinned_bytes();
	uint32_t size = command->size;

	EXPECT_EQ(-EFAULT, call(fd, command->request, NULL));
	EXPECT_EQ(-EINVAL, call_altered(fd, command, 0, 0, 0));
	EXPECT_EQ(-EINVAL, call_altered(fd, command, size - 1, 0, 0));
	EXPECT_EQ(-E2BIG, call_altered(fd, command, size + 8, size + 4, 1));
	EXPECT_EQ(-E2BIG, call_altered(fd, command, UINT32_MAX, 0, 0));
	for (int bit = 1; bit < 32; bit++)
		EXPECT_EQ(-EOPNOTSUPP, call_altered(fd, command, size, 4, 1U << bit));
	if (command->reserved)
		EXPECT_EQ(-EOPNOTSUPP, call_altered(fd, command, size, command->reserved, 1));
	EXPECT_EQ(pinned, pinned_bytes());

	/* A longer structure from a newer header is fine. */
	EXPECT_LE(0, call_altered(fd, command, size + 8, 0, 0));
}

DRIVER_TEST(every_command_checks_its_format)
{
	const int fds[] = { device_open(), self->job.fd, self->pe, self->queue.fd };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		bool passed_so_far = __test_passed(_metadata);

		for (size_t file = 0; file < ARRAY_SIZE(fds); file++) {
			if (commands[i].files & 1U << file)
				check_format(_metadata, fds[file], &commands[i]);
			else
				EXPECT_EQ(-ENOTTY, call_altered(fds[file], &commands[i],
								commands[i].size, 0, 0));
		}
		if (passed_so_far && !__test_passed(_metadata))
			TH_LOG("in %s", commands[i].name);
	}
}

DRIVER_TEST(a_reply_that_faults_leaves_nothing)
{
	struct aclshmem_ioc_buffer_register *buffer = map_private(PAGE);
	struct aclshmem_ioc_queue_create *queue = (void *)(buffer + 1);
	int64_t pinned = pinned_bytes();

	*buffer = (typeof(*buffer)){ sizeof(*buffer), .address = (uintptr_t)some_memory,
				     .length = 1 };
	*queue = (typeof(*queue)){ sizeof(*queue), .entries = 8 };
	ASSERT_EQ(0, mprotect(buffer, PAGE, PROT_READ));
	EXPECT_EQ(-EFAULT, call(self->pe, ACLSHMEM_IOC_BUFFER_REGISTER, buffer));
	EXPECT_EQ(-EFAULT, call(self->pe, ACLSHMEM_IOC_QUEUE_CREATE, queue));
	EXPECT_EQ(pinned, pinned_bytes());
	EXPECT_EQ(0, fdinfo_value(self->pe, "buffers"));
}

DRIVER_TEST(running_out_of_descriptors_leaves_nothing)
{
	int device = device_open(), lowest_free = dup(0);
	int64_t pinned = pinned_bytes(), jobs = fdinfo_value(device, "jobs");
	struct rlimit limit;

	close(lowest_free);
	ASSERT_EQ(0, getrlimit(RLIMIT_NOFILE, &limit));
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &(struct rlimit){ lowest_free, limit.rlim_max }));
	EXPECT_EQ(-EMFILE, CALL(device, JOB_CREATE, job_create, .nr_pes = 1, .nr_heaps = 1,
				.heap_size = CHUNK));
	EXPECT_EQ(-EMFILE, job_join(&self->job, 1));
	EXPECT_EQ(-EMFILE, CALL(self->pe, QUEUE_CREATE, queue_create, .entries = 1));
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &limit));

	EXPECT_EQ(pinned, pinned_bytes());
	EXPECT_EQ(jobs, fdinfo_value(device, "jobs"));
	EXPECT_LE(0, job_join(&self->job, 1));
}

DRIVER_TEST(job_create_checks_its_geometry)
{
	EXPECT_EQ(-EINVAL, job_create(0, 1, CHUNK));
	EXPECT_EQ(-EINVAL, job_create(ACLSHMEM_JOB_MAX_PES + 1, 1, CHUNK));
	EXPECT_EQ(-EINVAL, job_create(1, 0, CHUNK));
	EXPECT_EQ(-EINVAL, job_create(1, ACLSHMEM_JOB_MAX_HEAPS + 1, CHUNK));
	EXPECT_EQ(-EINVAL, job_create(1, 1, 0));
	EXPECT_EQ(-EINVAL, job_create(1, 1, CHUNK + PAGE));
	EXPECT_EQ(-EINVAL, job_create(1, 1, ACLSHMEM_JOB_MAX_HEAP_SIZE + CHUNK));
}

DRIVER_TEST(the_largest_job_works_at_its_last_byte)
{
	const uint64_t size = ACLSHMEM_JOB_MAX_HEAP_SIZE;
	struct aclshmem_ioc_job_info info = { .size = sizeof(info) };
	int job = job_create(ACLSHMEM_JOB_MAX_PES, 2, size), last = ACLSHMEM_JOB_MAX_PES - 1;
	struct queue queue;
	uint8_t *page;

	ASSERT_EQ(0, queue_open(&queue, CALL(job, JOIN, join, .pe = last), 1));
	EXPECT_EQ(0, queue_run(&queue, sqe_signal(in_heap(last, 2 * size - 8), 42)).result);
	page = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, job, ACLSHMEM_JOB_MAX_PES * 2 * size - PAGE);
	ASSERT_NE(MAP_FAILED, page);
	EXPECT_EQ(42, *word_at(page, PAGE - 8));

	ASSERT_EQ(0, call(job, ACLSHMEM_IOC_JOB_INFO, &info));
	EXPECT_EQ(ACLSHMEM_JOB_MAX_PES, info.nr_pes);
	EXPECT_EQ(2, info.nr_heaps);
	EXPECT_EQ(size, info.heap_size);
	EXPECT_EQ(2 * size, info.stride);
	EXPECT_EQ(CHUNK, info.pinned_bytes);
	EXPECT_EQ(fdinfo_value(job, "job"), info.id);
}

DRIVER_TEST(a_pe_is_taken_until_its_last_file_closes)
{
	EXPECT_EQ(-ENXIO, job_join(&self->job, NR_PES));
	EXPECT_EQ(-EBUSY, job_join(&self->job, 0));
	close(self->pe);
	EXPECT_EQ(-EBUSY, job_join(&self->job, 0));
	queue_close(&self->queue);
	EXPECT_LE(0, job_join(&self->job, 0));
}

DRIVER_TEST(descriptors_close_on_exec)
{
	EXPECT_EQ(FD_CLOEXEC, fcntl(self->job.fd, F_GETFD));
	EXPECT_EQ(FD_CLOEXEC, fcntl(self->pe, F_GETFD));
	EXPECT_EQ(FD_CLOEXEC, fcntl(self->queue.fd, F_GETFD));
}

DRIVER_TEST(commit_checks_its_range)
{
	EXPECT_EQ(-ENXIO, CALL(self->pe, COMMIT, commit, .heap = 1, .length = 1));
	EXPECT_EQ(-ERANGE, CALL(self->pe, COMMIT, commit, .length = HEAP_SIZE + 1));
	EXPECT_EQ(-ERANGE, CALL(self->pe, COMMIT, commit, .offset = HEAP_SIZE, .length = 1));
	EXPECT_EQ(-ERANGE, CALL(self->pe, COMMIT, commit, .offset = 2, .length = UINT64_MAX));
	EXPECT_EQ(0, CALL(self->pe, COMMIT, commit, .offset = HEAP_SIZE));
	EXPECT_EQ(0, CALL(self->pe, COMMIT, commit));
	EXPECT_EQ(0, fdinfo_value(self->job.fd, "pinned_bytes"));
}

DRIVER_TEST(queue_create_and_mmap_check_their_sizes)
{
	const struct queue *queue = &self->queue;

	EXPECT_EQ(-EINVAL, CALL(self->pe, QUEUE_CREATE, queue_create, .entries = 0));
	EXPECT_EQ(-EINVAL, CALL(self->pe, QUEUE_CREATE, queue_create, .entries = 3));
	EXPECT_EQ(-ENOSPC, CALL(self->pe, QUEUE_CREATE, queue_create, .entries = 1U << 31));

	EXPECT_EQ(MAP_FAILED, map_shared(queue->fd, queue->map_size + 1));
	EXPECT_EQ(ERANGE, errno);
	EXPECT_EQ(MAP_FAILED, mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, queue->fd, 0));
	EXPECT_EQ(EINVAL, errno);
	EXPECT_EQ(MAP_FAILED,
		  mremap(queue->ring, queue->map_size, 2 * queue->map_size, MREMAP_MAYMOVE));
}

DRIVER_TEST(doorbell_checks_its_fields_and_the_indices)
{
	struct queue *queue = &self->queue;

	queue_push(queue, SQE(FENCE));
	EXPECT_EQ(-EOPNOTSUPP, CALL(queue->fd, DOORBELL, doorbell, .wait_for = 1));
	EXPECT_EQ(-EOPNOTSUPP, CALL(queue->fd, DOORBELL, doorbell, .deadline_ns = 1));
	EXPECT_EQ(-EINVAL, CALL(queue->fd, DOORBELL, doorbell, .flags = ACLSHMEM_DOORBELL_WAIT,
				.wait_for = 2));
	queue->ring->sq_tail = ENTRIES + 1;
	EXPECT_EQ(-EOVERFLOW, queue_submit(queue));
	queue->ring->sq_tail = -1;
	EXPECT_EQ(-EOVERFLOW, queue_submit(queue));
	EXPECT_EQ(0, queue->ring->sq_head);

	/* Unread completions take up room, too. */
	queue->ring->sq_tail = ENTRIES;
	ASSERT_EQ(0, queue_wait(queue, PATIENCE_MS));
	queue_push(queue, SQE(FENCE));
	EXPECT_EQ(-EOVERFLOW, queue_submit(queue));
	EXPECT_EQ(0, queue_pop(queue).result);
	EXPECT_EQ(0, queue_wait(queue, PATIENCE_MS));
	EXPECT_EQ(ENTRIES + 1, queue->ring->sq_head);
}

/* Returns the wake count. */
static int64_t sleep_until(int pe, uint64_t seen, uint64_t deadline_ns)
{
	struct aclshmem_ioc_sleep args = { sizeof(args), .seen = seen, .deadline_ns = deadline_ns };

	return call(pe, ACLSHMEM_IOC_SLEEP, &args) ?: (int64_t)args.seen;
}

DRIVER_TEST(sleep_ends_at_its_deadline_or_on_a_new_count)
{
	uint64_t deadline = after_ms(20);

	EXPECT_EQ(0, sleep_until(self->pe, 0, deadline));
	EXPECT_GE(now_ns(), deadline);

	EXPECT_EQ(-ENXIO, CALL(self->pe, WAKE, wake, .pe = NR_PES));
	EXPECT_EQ(0, CALL(self->pe, WAKE, wake, .pe = 1));
	EXPECT_EQ(0, sleep_until(self->pe, 0, 1));
	EXPECT_EQ(1, sleep_until(job_join(&self->job, 1), 0, 0));
}

DRIVER_TEST(a_wake_a_signal_and_a_copy_each_wake_a_sleeper)
{
	const struct aclshmem_sqe writes[] = {
		sqe_signal(in_heap(1, 0), 1),
		sqe_copy(in_heap(1, 0), in_heap(0, 0), MIB),
	};
	int sleeper = job_join(&self->job, 1);

	for (size_t i = 0; i <= ARRAY_SIZE(writes); i++) {
		int64_t seen = sleep_until(sleeper, 0, 1);
		pid_t child = fork();

		if (!child)
			_exit(sleep_until(sleeper, seen, 0) > seen ? 0 : 1);
		ASSERT_TRUE(eventually(is_asleep(child)));
		if (i < ARRAY_SIZE(writes))
			queue_run(&self->queue, writes[i]);
		else
			CALL(self->pe, WAKE, wake, .pe = 1);
		EXPECT_EQ(0, reap(child));
	}
}

static void ignore(int signal)
{
	(void)signal;
}

DRIVER_TEST(a_signal_interrupts_sleep_and_the_doorbell)
{
	struct itimerspec every_10_ms = { { 0, 10 * NS_PER_MS }, { 0, 10 * NS_PER_MS } };
	timer_t timer;

	ASSERT_EQ(0, sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore }, NULL));
	ASSERT_EQ(0, timer_create(CLOCK_MONOTONIC, NULL, &timer));
	ASSERT_EQ(0, timer_settime(timer, 0, &every_10_ms, NULL));
	EXPECT_EQ(-EINTR, sleep_until(self->pe, 0, UINT64_MAX));
	queue_push(&self->queue, sqe_wait(in_heap(0, 0), 1));
	EXPECT_EQ(-EINTR, queue_wait(&self->queue, PATIENCE_MS));
	timer_delete(timer);

	*word_at(self->heap[0], 0) = 1;
	EXPECT_EQ(0, queue_wait(&self->queue, PATIENCE_MS));
	EXPECT_EQ(1, queue_unread(&self->queue));
}

DRIVER_TEST(deadlines_follow_the_time_namespace)
{
	FILE *offsets;
	pid_t child;

	if (unshare(CLONE_NEWTIME))
		SKIP(return, "needs root and time namespaces");
	offsets = fopen("/proc/self/timens_offsets", "we");
	ASSERT_NE(NULL, offsets);
	fprintf(offsets, "monotonic 86400 0\n");
	ASSERT_EQ(0, fclose(offsets));

	child = fork();
	if (!child) {
		uint64_t deadline = after_ms(20);

		alarm(PATIENCE_MS / 1000);
		_exit(sleep_until(self->pe, 0, deadline) || now_ns() < deadline);
	}
	EXPECT_EQ(0, reap(child));
}

TEST_HARNESS_MAIN
