// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes the first, second, ... allocation or user copy of an operation fail, until the operation
 * no longer gets that far. Each failure must be a clean errno that a retry recovers from.
 */
#include <setjmp.h>

#include "engines.h"
#include "message.h"

#define FAIL_NTH "/proc/thread-self/fail-nth"
/* Caches and the kernel's checkers allocate now and then, so one pass can miss a place. */
#define PASSES 3
#define BUFFER_SIZE (64 * KIB)

ENGINES_FIXTURE(fail_nth)

struct scene {
	struct job job;
	struct queue queue;
	int device, pe, buffer, socket;
	uint16_t family;
};

static uint8_t memory[BUFFER_SIZE];
static sigjmp_buf bus_error;

static int closed(int fd)
{
	return fd < 0 ? fd : close(fd);
}

static int mapped(int fd, size_t size)
{
	void *map = map_shared(fd, size);

	return map == MAP_FAILED ? -errno : munmap(map, size);
}

static void on_bus_error(int signal __attribute__((unused)))
{
	siglongjmp(bus_error, 1);
}

static int touch(struct scene *scene)
{
	if (sigsetjmp(bus_error, 1))
		return -EFAULT;
	return *(volatile uint8_t *)job_heap(&scene->job, 1);
}

static int copy_and_signal(struct scene *scene)
{
	struct queue *queue = &scene->queue;
	int result, copy, signal;

	queue_push(queue, SQE(COPY, .flags = ACLSHMEM_SQE_PREFER_DMA, .dst = in_heap(1, 8),
			      .src = in_buffer(scene->buffer, 0), .length = BUFFER_SIZE));
	queue_push(queue, sqe_signal(in_heap(1, 0), 1));
	/* Only one thing fails, so the second doorbell of each pair works. */
	result = queue_wait(queue, PATIENCE_MS);
	REQUIRE(!result || !queue_wait(queue, PATIENCE_MS));
	copy = queue_pop(queue).result;
	signal = queue_pop(queue).result;
	REQUIRE(!copy || signal == -ECANCELED);
	REQUIRE(!queue_reset(queue) || !queue_reset(queue));
	return result ?: copy ?: signal;
}

static int ask(struct scene *scene, uint8_t command, uint16_t flags)
{
	struct message message = message_new(scene->family, command, flags);
	int result = message_exchange(scene->socket, &message);

	/* Netlink's word for a reply that it could not allocate. */
	if (result)
		REQUIRE(!close(scene->socket) && (scene->socket = netlink_open()) >= 0);
	return result == -ENOBUFS ? -ENOMEM : result;
}

#define OPERATIONS(X)                                                                            \
	X(open, closed(device_open()))                                                           \
	X(info, CALL(s->device, INFO, info))                                                     \
	X(job_create, closed(CALL(s->device, JOB_CREATE, job_create, .nr_pes = 3, .nr_heaps = 2, \
				  .heap_size = GIB)))                                            \
	X(job_info, CALL(s->job.fd, JOB_INFO, job_info))                                         \
	X(join, closed(job_join(&s->job, 1)))                                                    \
	X(commit, CALL(s->pe, COMMIT, commit, .length = CHUNK))                                  \
	X(sleep, CALL(s->pe, SLEEP, sleep, .deadline_ns = 1))                                    \
	X(wake, CALL(s->pe, WAKE, wake, .pe = 1))                                                \
	X(buffer_register, CALL(s->pe, BUFFER_REGISTER, buffer_register,                         \
				.address = (uintptr_t)memory, .length = BUFFER_SIZE))            \
	X(buffer_unregister, buffer_unregister(s->pe, s->buffer))                                \
	X(queue_create, closed(CALL(s->pe, QUEUE_CREATE, queue_create, .entries = 128)))         \
	X(doorbell, copy_and_signal(s))                                                          \
	X(queue_reset, queue_reset(&s->queue))                                                   \
	X(mmap_job, mapped(s->job.fd, CHUNK))                                                    \
	X(mmap_queue, mapped(s->queue.fd, s->queue.map_size))                                    \
	X(page_fault, touch(s))                                                                  \
	X(status_get, ask(s, ACLSHMEM_CMD_STATUS_GET, 0))                                        \
	X(queue_dump, ask(s, ACLSHMEM_CMD_QUEUE_GET, NLM_F_DUMP))                                \
	X(engine_dump, ask(s, ACLSHMEM_CMD_ENGINE_GET, NLM_F_DUMP))

static void scene_open(struct scene *scene)
{
	scene->device = device_open();
	REQUIRE(!job_open(&scene->job, 2, CHUNK));
	scene->pe = job_join(&scene->job, 0);
	REQUIRE(!queue_open(&scene->queue, scene->pe, 4));
	scene->buffer = buffer_register(scene->pe, memory, BUFFER_SIZE, 0);
	REQUIRE(scene->buffer > 0);
	scene->socket = netlink_open();
}

static void scene_close(struct scene *scene)
{
	queue_close(&scene->queue);
	close(scene->pe);
	job_close(&scene->job);
	close(scene->device);
	close(scene->socket);
}

/* By default only allocations that cannot sleep are made to fail, and each is logged. */
static int allow_all_failures(void)
{
	static const char *const zeroed[] = {
		"failslab/ignore-gfp-wait",	   "failslab/verbose",
		"fail_page_alloc/ignore-gfp-wait", "fail_page_alloc/ignore-gfp-highmem",
		"fail_page_alloc/min-order",	   "fail_page_alloc/verbose",
		"fail_usercopy/verbose",
	};
	char path[128];
	int error = 0;

	for (size_t i = 0; i < ARRAY_SIZE(zeroed) && !error; i++) {
		snprintf(path, sizeof(path), "/sys/kernel/debug/%s", zeroed[i]);
		error = write_number(path, 0);
	}
	return error;
}

static void arm(int control, int nth)
{
	char text[16];

	REQUIRE(pwrite(control, text, sprintf(text, "%d", nth), 0) > 0);
}

/* Returns whether the failure happened. Reading copies to user space, so it can be the victim. */
static bool disarm(int control)
{
	char left[16] = "";
	bool happened = pread(control, left, sizeof(left), 0) > 0 && !strcmp(left, "0\n");

	while (pwrite(control, "0", 1, 0) < 0)
		;
	return happened;
}

static void sweep(struct __test_metadata *_metadata, int (*operation)(struct scene *))
{
	int control = open(FAIL_NTH, O_RDWR | O_CLOEXEC), failures = 0, errors = 0;
	struct scene scene = { .family = netlink_family() };

	if (control < 0)
		SKIP(return, "needs a kernel with fault injection");
	ASSERT_EQ(0, allow_all_failures());
	signal(SIGBUS, on_bus_error);
	for (int pass = 0, nth = 0; pass < PASSES;) {
		bool injected;
		int result;

		scene_open(&scene);
		arm(control, ++nth);
		result = operation(&scene);
		injected = disarm(control);
		if (result) {
			errors++;
			EXPECT_TRUE(injected && (result == -ENOMEM || result == -EFAULT))
			TH_LOG("failure %d gave %d", nth, result);
			EXPECT_EQ(0, operation(&scene))
			TH_LOG("retry after failure %d", nth);
		}
		scene_close(&scene);
		ASSERT_TRUE(eventually(pinned_bytes() == 0))
		TH_LOG("leak after failure %d", nth);
		failures += injected;
		if (!injected) {
			pass++;
			nth = 0;
		}
	}
	EXPECT_GT(failures, 0);
	TH_LOG("%d failures injected, %d reported", failures, errors);
}

#define SWEEP(name, expression)                                       \
	static int do_##name(struct scene *s __attribute__((unused))) \
	{                                                             \
		return expression;                                    \
	}                                                             \
	TEST_F_TIMEOUT(fail_nth, name, TEST_SECONDS)                  \
	{                                                             \
		sweep(_metadata, do_##name);                          \
	}

OPERATIONS(SWEEP)

TEST_HARNESS_MAIN
