/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The fixture of the functional tests: a mapped job, its PE 0 and a queue. Each test runs in a
 * process of its own; afterwards the settings are put back and nothing may be left pinned.
 */
#ifndef SELFTESTS_DRIVER_FIXTURE_H
#define SELFTESTS_DRIVER_FIXTURE_H

#include <signal.h>
#include <stddef.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <kselftest_harness.h>

#include "driver.h"

#define NR_PES 3
#define HEAP_SIZE (8 * MIB)
#define ENTRIES 64
/* Users that own nothing else. */
#define ALICE 61001
#define BOB 61002

static const char *const setting_names[] = {
	"pin_limit",	    "user_pin_limit",	 "user_max_jobs", "user_max_queues",
	"user_max_buffers", "max_queue_entries", "dma_channels",  "dma_threshold",
	"dma_timeout_ms",   "dma_idle_ms",
};

FIXTURE(driver)
{
	struct job job;
	int pe;
	struct queue queue;
	uint8_t *heap[NR_PES];
	int64_t pinned_before;
	int64_t settings[ARRAY_SIZE(setting_names)];
};

FIXTURE_SETUP(driver)
{
	if (access(ACLSHMEM_DEVICE_PATH, R_OK | W_OK))
		SKIP(return, "needs " ACLSHMEM_DEVICE_PATH);
	self->pinned_before = pinned_bytes();
	for (size_t i = 0; i < ARRAY_SIZE(setting_names); i++)
		self->settings[i] = setting_get(setting_names[i]);

	ASSERT_EQ(0, job_open(&self->job, NR_PES, HEAP_SIZE));
	for (int pe = 0; pe < NR_PES; pe++)
		self->heap[pe] = job_heap(&self->job, pe);
	self->pe = job_join(&self->job, 0);
	ASSERT_LE(0, self->pe);
	ASSERT_EQ(0, queue_open(&self->queue, self->pe, ENTRIES));
}

FIXTURE_TEARDOWN_PARENT(driver)
{
	if (access(ACLSHMEM_DEVICE_PATH, R_OK | W_OK))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(setting_names); i++)
		if (setting_get(setting_names[i]) != self->settings[i])
			setting_set(setting_names[i], self->settings[i]);
	EXPECT_TRUE(eventually(pinned_bytes() <= self->pinned_before));
}

#define DRIVER_TEST(name) TEST_F_TIMEOUT(driver, name, 120)

#define NEEDS_ROOT()                                \
	do {                                        \
		if (geteuid())                      \
			SKIP(return, "needs root"); \
	} while (0)

/* Takes a user's identity and drops all capabilities, in a way that become(0) can undo. */
static inline int become(uid_t uid)
{
	return setresuid(uid, uid, 0);
}

static inline uint64_t *word_at(uint8_t *memory, size_t offset)
{
	return (uint64_t *)(memory + offset);
}

static inline void *map_private(size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* The exit status of a child, or 128 plus the signal that ended it. */
static inline int reap(pid_t child)
{
	int status;

	if (waitpid(child, &status, 0) != child)
		return -1;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static inline bool is_asleep(pid_t pid)
{
	char path[64], state = 0;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	file = fopen(path, "re");
	if (!file)
		return false;
	if (fscanf(file, "%*d (%*[^)]) %c", &state) != 1)
		state = 0;
	fclose(file);
	return state == 'S';
}

#endif
