// SPDX-License-Identifier: GPL-2.0-only
/* Heap pages: committing, mapping, and what user space cannot do to them. */
#include <linux/futex.h>
#include <sys/syscall.h>

#include "fixture.h"

static int64_t committed(int fd)
{
	return fdinfo_value(fd, "pinned_bytes");
}

DRIVER_TEST(commit_pins_whole_chunks_once)
{
	int64_t before = pinned_bytes();

	EXPECT_EQ(0, CALL(self->pe, COMMIT, commit, .offset = CHUNK - 1, .length = 2));
	EXPECT_EQ(2 * CHUNK, committed(self->pe));
	EXPECT_EQ(0, CALL(self->pe, COMMIT, commit, .length = 3 * CHUNK));
	EXPECT_EQ(3 * CHUNK, committed(self->pe));
	EXPECT_EQ(3 * CHUNK, pinned_bytes() - before);
}

DRIVER_TEST(first_touch_commits_for_the_owner)
{
	self->heap[1][CHUNK + 5] = 1;
	EXPECT_EQ(CHUNK, committed(self->job.fd));
	EXPECT_EQ(0, committed(self->pe));
	EXPECT_EQ(CHUNK, committed(job_join(&self->job, 1)));
}

DRIVER_TEST(the_second_heap_follows_the_first)
{
	int job = job_create(2, 2, 2 * CHUNK), pe = CALL(job, JOIN, join, .pe = 1);
	uint8_t *base = map_shared(job, 8 * CHUNK);

	ASSERT_NE(MAP_FAILED, base);
	EXPECT_EQ(0, CALL(pe, COMMIT, commit, .heap = 1, .offset = CHUNK, .length = 1));
	base[7 * CHUNK] = 1;
	EXPECT_EQ(CHUNK, committed(job));
}

DRIVER_TEST(new_pages_are_zero_and_jobs_are_apart)
{
	memset(self->job.base, 0xa5, HEAP_SIZE);
	for (int round = 0; round < 3; round++) {
		struct job job;

		ASSERT_EQ(0, job_open(&job, 1, HEAP_SIZE));
		EXPECT_TRUE(all_bytes_are(job.base, HEAP_SIZE, 0));
		memset(job.base, 0xff, HEAP_SIZE);
		job_close(&job);
	}
	EXPECT_TRUE(all_bytes_are(self->job.base, HEAP_SIZE, 0xa5));
}

DRIVER_TEST(memory_follows_use_and_not_the_reservation)
{
	int64_t tables_before = keyed_value("/proc/self/status", "VmPTE");
	struct job job;

	ASSERT_EQ(0, job_open(&job, 8, 32 * GIB));
	for (int pe = 0; pe < 8; pe++)
		memset(job_heap(&job, pe), 1, MIB);
	EXPECT_EQ(8 * CHUNK, committed(job.fd));
	EXPECT_GT(1024, keyed_value("/proc/self/status", "VmPTE") - tables_before);
}

DRIVER_TEST(heaps_are_mapped_with_huge_pages)
{
	char policy[128] = "";
	int fd = open("/sys/kernel/mm/transparent_hugepage/shmem_enabled", O_RDONLY);

	if (fd < 0 || read(fd, policy, sizeof(policy) - 1) < 0 || strstr(policy, "[deny]") ||
	    PAGE != 4096)
		SKIP(return, "this kernel has no 2 MiB pages for tmpfs");
	EXPECT_EQ(0, (uintptr_t)self->job.base % CHUNK);
	self->heap[0][PAGE] = 1;
	EXPECT_EQ(0, *(volatile uint8_t *)self->heap[2]);
	EXPECT_EQ(2 * CHUNK / KIB, keyed_value("/proc/self/smaps_rollup", "ShmemPmdMapped"));
}

DRIVER_TEST(small_pages_work_when_huge_ones_are_denied)
{
	static const char *const path = "/sys/kernel/mm/transparent_hugepage/shmem_enabled";
	char policies[128] = "", *current;
	int fd = open(path, O_RDWR), error;

	if (fd < 0 || read(fd, policies, sizeof(policies) - 1) < 0)
		SKIP(return, "needs root and transparent huge pages");
	current = strchr(policies, '[') + 1;
	ASSERT_EQ(4, write(fd, "deny", 4));
	error = CALL(self->pe, COMMIT, commit, .length = 2 * CHUNK);
	ASSERT_LT(0, write(fd, current, strcspn(current, "]")));
	ASSERT_EQ(0, error);

	random_fill(self->heap[0], CHUNK, 1);
	EXPECT_EQ(0, keyed_value("/proc/self/smaps_rollup", "ShmemPmdMapped"));
	EXPECT_EQ(0, queue_run(&self->queue,
			       sqe_copy(in_heap(0, CHUNK + 3), in_heap(0, 100), CHUNK - 100))
			     .result);
	EXPECT_EQ(0, memcmp(self->heap[0] + CHUNK + 3, self->heap[0] + 100, CHUNK - 100));
}

DRIVER_TEST(mmap_checks_its_range_and_kind)
{
	const size_t size = NR_PES * HEAP_SIZE;

	EXPECT_EQ(MAP_FAILED, map_shared(self->job.fd, size + 1));
	EXPECT_EQ(ERANGE, errno);
	EXPECT_EQ(MAP_FAILED, mmap(NULL, PAGE, PROT_READ, MAP_SHARED, self->job.fd, size));
	EXPECT_EQ(ERANGE, errno);
	EXPECT_EQ(MAP_FAILED, mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, self->job.fd, 0));
	EXPECT_EQ(EINVAL, errno);
	EXPECT_EQ(MAP_FAILED, mremap(self->job.base, size, size + PAGE, MREMAP_MAYMOVE));
}

DRIVER_TEST(pages_cannot_be_removed_or_reached_around_the_driver)
{
	const int advice[] = { MADV_REMOVE, MADV_DONTNEED, MADV_FREE, MADV_PAGEOUT, MADV_COLD };

	for (size_t i = 0; i < ARRAY_SIZE(advice); i++) {
		*word_at(self->heap[0], 0) = 7;
		madvise(self->heap[0], CHUNK, advice[i]);
		EXPECT_EQ(7, *word_at(self->heap[0], 0));
		/* The driver and the mapping still have the same page. */
		EXPECT_EQ(0, queue_run(&self->queue, sqe_signal(in_heap(0, 0), 8)).result);
		EXPECT_EQ(8, *word_at(self->heap[0], 0));
	}
	EXPECT_EQ(-1, remap_file_pages(self->heap[1], CHUNK, 0, 2 * CHUNK / PAGE, 0));
	EXPECT_EQ(-1, ftruncate(self->job.fd, 0));
	EXPECT_EQ(-1, fcntl(self->job.fd, F_GET_SEALS));
	self->heap[1][0] = 1;
	EXPECT_EQ(2 * CHUNK, committed(self->job.fd));
}

DRIVER_TEST(a_mapping_keeps_the_job_alive)
{
	int64_t pinned;

	queue_close(&self->queue);
	close(self->pe);
	close(self->job.fd);
	pinned = pinned_bytes();

	ASSERT_EQ(0, munmap(self->heap[1], HEAP_SIZE));
	self->heap[0][0] = 1;
	ASSERT_EQ(0, munmap(self->heap[0], HEAP_SIZE));
	self->heap[2][0] = 1;
	EXPECT_EQ(2 * CHUNK, pinned_bytes() - pinned);
	ASSERT_EQ(0, munmap(self->heap[2], HEAP_SIZE));
	EXPECT_EQ(pinned, pinned_bytes());
}

DRIVER_TEST(a_child_shares_the_heap_and_futexes_and_its_exit_is_harmless)
{
	uint32_t *word = (uint32_t *)self->heap[1];
	pid_t child;

	*word = 0;
	child = fork();
	if (!child) {
		long error = syscall(SYS_futex, word, FUTEX_WAIT, 0, NULL, NULL, 0);

		*word = 9;
		_exit(error != 0);
	}
	EXPECT_TRUE(eventually(syscall(SYS_futex, word, FUTEX_WAKE, 1, NULL, NULL, 0) == 1));
	EXPECT_EQ(0, reap(child));
	EXPECT_EQ(9, *word);
	EXPECT_EQ(0, queue_run(&self->queue, SQE(FENCE)).result);
}

DRIVER_TEST(racing_first_touches_commit_one_page)
{
	pid_t children[4];

	for (size_t i = 0; i < ARRAY_SIZE(children); i++) {
		children[i] = fork();
		if (children[i])
			continue;
		for (size_t offset = 0; offset < NR_PES * HEAP_SIZE; offset += CHUNK)
			__atomic_fetch_add(word_at(self->job.base, offset), 1, __ATOMIC_RELAXED);
		_exit(0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(children); i++)
		EXPECT_EQ(0, reap(children[i]));
	for (size_t offset = 0; offset < NR_PES * HEAP_SIZE; offset += CHUNK)
		EXPECT_EQ(ARRAY_SIZE(children), *word_at(self->job.base, offset));
	EXPECT_EQ(NR_PES * HEAP_SIZE, committed(self->job.fd));
}

TEST_HARNESS_MAIN
