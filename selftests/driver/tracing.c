// SPDX-License-Identifier: GPL-2.0-only
/* Tracepoints and fdinfo. */
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "fixture.h"

#define TRACEFS "/sys/kernel/tracing"
#define INSTANCE TRACEFS "/instances/aclshmem-selftest"

static bool file_has(const char *path, const char *format, ...)
{
	FILE *file = fopen(path, "re");
	char text[256], line[512];
	bool found = false;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (!file)
		return false;
	while (!found && fgets(line, sizeof(line), file))
		found = strstr(line, text);
	fclose(file);
	return found;
}

static bool is_in_state(const struct queue *queue, const char *state)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", queue->fd);
	return file_has(path, "state:\t%s\n", state);
}

DRIVER_TEST(a_descriptor_is_traced_from_submission_to_completion)
{
	struct aclshmem_sqe sqe = sqe_copy(in_heap(1, 0), in_heap(0, 0), 100);
	uint32_t id = self->queue.id;
	int enable;

	if (unshare(CLONE_NEWNS) || mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) ||
	    (mount("none", TRACEFS, "tracefs", 0, NULL) && errno != EBUSY))
		SKIP(return, "needs root and tracefs");
	rmdir(INSTANCE);
	ASSERT_EQ(0, mkdir(INSTANCE, 0700));
	enable = open(INSTANCE "/events/aclshmem/enable", O_WRONLY);
	EXPECT_EQ(1, write(enable, "1", 1));
	close(enable);

	sqe.flags = ACLSHMEM_SQE_CPU_ONLY;
	sqe.user_data = 0xfeed;
	queue_run(&self->queue, sqe);
	queue_run(&self->queue, SQE(FILL, .length = HEAP_SIZE + 1));
	EXPECT_TRUE(file_has(INSTANCE "/trace",
			     "pe=0 queue=%u index=0 opcode=1 length=100 rows=1 user_data=0xfeed",
			     id));
	EXPECT_TRUE(file_has(INSTANCE "/trace",
			     "aclshmem_issue: queue=%u index=0 engine_id=0 length=100", id));
	EXPECT_TRUE(file_has(INSTANCE "/trace",
			     "aclshmem_complete: queue=%u index=0 result=0 engine_type=1", id));
	EXPECT_TRUE(file_has(INSTANCE "/trace", "queue=%u index=1 result=%d engine_type=0", id,
			     -ERANGE));
	EXPECT_EQ(0, rmdir(INSTANCE));
}

DRIVER_TEST(counters_add_up_and_outlive_their_queue)
{
	int other_pe = job_join(&self->job, 1);
	struct queue other;

	ASSERT_EQ(0, queue_open(&other, other_pe, 4));
	queue_run(&self->queue, SQE(FILL, .length = 100));
	queue_run(&self->queue, SQE(FILL, .length = HEAP_SIZE + 1));
	queue_run(&other, SQE(FILL, .length = 11));
	EXPECT_EQ(100, fdinfo_value(self->queue.fd, "cpu_bytes"));
	EXPECT_EQ(self->queue.id, fdinfo_value(self->queue.fd, "queue"));
	EXPECT_EQ(1, fdinfo_value(other.fd, "pe"));

	queue_close(&self->queue);
	EXPECT_EQ(100, fdinfo_value(self->pe, "cpu_bytes"));
	EXPECT_EQ(2, fdinfo_value(self->pe, "doorbells"));
	EXPECT_EQ(1, fdinfo_value(self->pe, "errors"));
	close(self->pe);
	EXPECT_EQ(111, fdinfo_value(self->job.fd, "cpu_bytes"));
	EXPECT_EQ(3, fdinfo_value(self->job.fd, "submitted"));
	EXPECT_EQ(3, fdinfo_value(self->job.fd, "completed"));
}

DRIVER_TEST(fdinfo_shows_a_queue_s_state)
{
	struct queue *queue = &self->queue;

	EXPECT_TRUE(is_in_state(queue, "idle"));
	queue_push(queue, sqe_wait(in_heap(0, 0), 1));
	queue_push(queue, SQE(FENCE, .reserved = 1));
	ASSERT_EQ(0, queue_submit(queue));
	EXPECT_TRUE(eventually(is_in_state(queue, "held")));
	*word_at(self->heap[0], 0) = 1;
	EXPECT_TRUE(eventually(is_in_state(queue, "failed")));
	ASSERT_EQ(0, queue_reset(queue));
	EXPECT_TRUE(is_in_state(queue, "idle"));
}

TEST_HARNESS_MAIN
