// SPDX-License-Identifier: GPL-2.0-only
/* Registered buffers. */
#include "fixture.h"

DRIVER_TEST(unaligned_buffers_are_source_and_destination)
{
	const size_t length = 2 * CHUNK + 12345, size = length + 2 * PAGE;
	uint8_t *from = map_private(size), *to = map_private(size);
	struct queue *queue = &self->queue;
	int src, dst;

	/* Scattered small pages on one side, and huge ones if there are any on the other. */
	madvise(from, size, MADV_NOHUGEPAGE);
	madvise(to, size, MADV_HUGEPAGE);
	random_fill(from, size, 1);
	src = buffer_register(self->pe, from + 77, length, 0);
	dst = buffer_register(self->pe, to + PAGE - 1, length, 0);
	ASSERT_LT(0, src);
	ASSERT_LT(0, dst);
	EXPECT_EQ(2, fdinfo_value(self->pe, "buffers"));
	EXPECT_EQ(2 * length, fdinfo_value(self->pe, "buffer_bytes"));

	queue_push(queue, sqe_copy(in_heap(1, 5), in_buffer(src, 0), length));
	queue_push(queue, SQE(FENCE));
	queue_push(queue, sqe_copy(in_buffer(dst, 0), in_heap(1, 5), length - 1000));
	queue_push(queue,
		   sqe_copy(in_buffer(dst, length - 1000), in_buffer(src, length - 1000), 1000));
	ASSERT_EQ(0, queue_wait(queue, PATIENCE_MS));
	EXPECT_EQ(0, memcmp(to + PAGE - 1, from + 77, length));
	EXPECT_TRUE(all_bytes_are(to, PAGE - 1, 0));
	EXPECT_TRUE(all_bytes_are(to + PAGE - 1 + length, PAGE, 0));
}

DRIVER_TEST(words_in_a_buffer_are_aligned_by_their_address)
{
	uint8_t *memory = map_private(PAGE);
	int id = buffer_register(self->pe, memory + 3, 100, 0);

	EXPECT_EQ(0, queue_run(&self->queue, sqe_signal(in_buffer(id, 5), 9)).result);
	EXPECT_EQ(9, *word_at(memory, 8));
	EXPECT_EQ(0, queue_run(&self->queue, sqe_wait(in_buffer(id, 5), 9)).result);
	EXPECT_EQ(-EINVAL, queue_run(&self->queue, sqe_signal(in_buffer(id, 0), 9)).result);
}

DRIVER_TEST(descriptors_stay_inside_the_buffer)
{
	int id = buffer_register(self->pe, map_private(PAGE), 100, 0);

	EXPECT_EQ(0, queue_run(&self->queue, sqe_copy(in_buffer(id, 99), in_heap(0, 0), 1)).result);
	EXPECT_EQ(-ERANGE,
		  queue_run(&self->queue, sqe_copy(in_buffer(id, 99), in_heap(0, 0), 2)).result);
}

DRIVER_TEST(register_checks_the_memory)
{
	uint8_t *memory = map_private(2 * CHUNK);
	int64_t pinned = pinned_bytes();

	ASSERT_EQ(0, munmap(memory + 2 * CHUNK - 2 * PAGE, PAGE));
	EXPECT_EQ(-EINVAL, buffer_register(self->pe, memory, 0, 0));
	EXPECT_EQ(-EFAULT, buffer_register(self->pe, NULL, 1, 0));
	EXPECT_EQ(-EFAULT, buffer_register(self->pe, memory, 2 * CHUNK, 0));
	EXPECT_EQ(-EFAULT, buffer_register(self->pe, memory, UINT64_MAX, 0));
	EXPECT_EQ(-EFAULT, buffer_register(self->pe, MAP_FAILED, 2, 0));
	ASSERT_EQ(0, mprotect(memory + PAGE, PAGE, PROT_NONE));
	EXPECT_EQ(-EFAULT, buffer_register(self->pe, memory, 2 * PAGE, ACLSHMEM_BUFFER_READ_ONLY));
	EXPECT_EQ(pinned, pinned_bytes());
}

DRIVER_TEST(a_read_only_buffer_is_never_written)
{
	uint8_t *memory = map_private(PAGE);
	int id;

	memory[0] = 5;
	ASSERT_EQ(0, mprotect(memory, PAGE, PROT_READ));
	EXPECT_EQ(-EFAULT, buffer_register(self->pe, memory, PAGE, 0));
	id = buffer_register(self->pe, memory, PAGE, ACLSHMEM_BUFFER_READ_ONLY);
	EXPECT_EQ(0, queue_run(&self->queue, sqe_copy(in_heap(0, 0), in_buffer(id, 0), 1)).result);
	EXPECT_EQ(5, self->heap[0][0]);

	const struct aclshmem_sqe writes[] = {
		sqe_copy(in_buffer(id, 0), in_heap(0, 8), 1),
		SQE(COPY_2D, .dst = in_buffer(id, 0), .rows = 1, .length = 1),
		SQE(FILL, .dst = in_buffer(id, 0), .length = 1),
		sqe_signal(in_buffer(id, 0), 0),
		SQE(SIGNAL_ADD, .dst = in_buffer(id, 0), .length = 4, .value = 1),
	};

	for (size_t i = 0; i < ARRAY_SIZE(writes); i++) {
		EXPECT_EQ(-EACCES, queue_run(&self->queue, writes[i]).result);
		ASSERT_EQ(0, queue_reset(&self->queue));
	}
	EXPECT_EQ(5, memory[0]);
}

DRIVER_TEST(a_read_only_buffer_follows_later_stores)
{
	uint8_t *memory = map_private(3 * PAGE);
	int id;

	/* Untouched pages: writable, made writable later, and of a file that is only readable. */
	ASSERT_EQ(0, mprotect(memory + PAGE, PAGE, PROT_READ));
	ASSERT_NE(MAP_FAILED, mmap(memory + 2 * PAGE, PAGE, PROT_READ, MAP_SHARED | MAP_FIXED,
				   open("/proc/self/exe", O_RDONLY), 0));
	id = buffer_register(self->pe, memory, 3 * PAGE, ACLSHMEM_BUFFER_READ_ONLY);
	ASSERT_EQ(0, mprotect(memory + PAGE, PAGE, PROT_READ | PROT_WRITE));
	memset(memory, 0x55, 2 * PAGE);
	EXPECT_EQ(0, queue_run(&self->queue, sqe_copy(in_heap(0, 0), in_buffer(id, 0), 3 * PAGE))
			     .result);
	EXPECT_EQ(0, memcmp(self->heap[0], memory, 3 * PAGE));
}

DRIVER_TEST(a_huge_page_is_charged_whole_and_once)
{
	int64_t pinned;
	int first, second;

	self->heap[0][0] = 1;
	if (keyed_value("/proc/self/smaps_rollup", "ShmemPmdMapped") != CHUNK / KIB)
		SKIP(return, "got no huge page");
	pinned = pinned_bytes();
	first = buffer_register(self->pe, self->heap[0], 1, 0);
	EXPECT_EQ(CHUNK, pinned_bytes() - pinned);
	second = buffer_register(self->pe, self->heap[0] + MIB, 1, 0);
	EXPECT_EQ(0, buffer_unregister(self->pe, first));
	EXPECT_EQ(CHUNK, pinned_bytes() - pinned);

	/* Another user pays for it too, and from their own RLIMIT_MEMLOCK. */
	if (!geteuid()) {
		ASSERT_EQ(0, setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ MIB, CHUNK }));
		ASSERT_EQ(0, become(ALICE));
		EXPECT_EQ(-ENOBUFS, buffer_register(self->pe, self->heap[0], 1, 0));
		ASSERT_EQ(0, setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ CHUNK, CHUNK }));
		first = buffer_register(self->pe, self->heap[0], 1, 0);
		/* The limit is used up, but this page is paid for. */
		EXPECT_EQ(0, buffer_unregister(self->pe,
					       buffer_register(self->pe, self->heap[0], CHUNK, 0)));
		ASSERT_EQ(0, become(0));
		EXPECT_EQ(0, buffer_unregister(self->pe, second));
		second = first;
	}
	EXPECT_EQ(0, buffer_unregister(self->pe, second));
	EXPECT_EQ(pinned, pinned_bytes());
}

DRIVER_TEST(a_buffer_belongs_to_one_pe_and_its_id_is_not_reused)
{
	int id = buffer_register(self->pe, map_private(PAGE), PAGE, 0);
	int other_pe = job_join(&self->job, 1);
	struct queue other;

	ASSERT_EQ(0, queue_open(&other, other_pe, 1));
	EXPECT_EQ(-ENOENT, queue_run(&other, sqe_signal(in_buffer(id, 0), 1)).result);
	EXPECT_EQ(-ENOENT, buffer_unregister(other_pe, id));
	EXPECT_EQ(-ENOENT, buffer_unregister(self->pe, 0));

	EXPECT_EQ(0, buffer_unregister(self->pe, id));
	EXPECT_EQ(-ENOENT, buffer_unregister(self->pe, id));
	EXPECT_NE(id, buffer_register(self->pe, map_private(PAGE), PAGE, 0));
	EXPECT_EQ(-ENOENT, queue_run(&self->queue, sqe_signal(in_buffer(id, 0), 1)).result);
}

DRIVER_TEST(submitted_work_outlives_unregister_and_munmap)
{
	uint8_t *memory = map_private(MIB);
	int64_t pinned;
	int id;

	madvise(memory, MIB, MADV_NOHUGEPAGE);
	memset(memory, 6, MIB);
	self->heap[0][0] = 0;
	pinned = pinned_bytes();
	id = buffer_register(self->pe, memory, MIB, 0);
	queue_push(&self->queue, sqe_wait(in_heap(0, 0), 1));
	queue_push(&self->queue, sqe_copy(in_heap(0, MIB), in_buffer(id, 0), MIB));
	ASSERT_EQ(0, queue_submit(&self->queue));
	ASSERT_EQ(0, buffer_unregister(self->pe, id));
	ASSERT_EQ(0, munmap(memory, MIB));
	EXPECT_EQ(MIB, pinned_bytes() - pinned);

	*word_at(self->heap[0], 0) = 1;
	ASSERT_EQ(0, queue_wait(&self->queue, PATIENCE_MS));
	EXPECT_TRUE(all_bytes_are(self->heap[0] + MIB, MIB, 6));
	EXPECT_TRUE(eventually(pinned_bytes() == pinned));
}

DRIVER_TEST(fork_leaves_the_pinned_pages_with_the_parent)
{
	uint8_t *memory = map_private(PAGE);
	int id = buffer_register(self->pe, memory, PAGE, 0);
	pid_t child = fork();

	if (!child)
		_exit(!eventually(*(volatile uint8_t *)self->heap[0]) || *word_at(memory, 0));
	memory[100] = 1;
	EXPECT_EQ(0, queue_run(&self->queue, sqe_signal(in_buffer(id, 0), 4)).result);
	EXPECT_EQ(4, *word_at(memory, 0));
	self->heap[0][0] = 1;
	EXPECT_EQ(0, reap(child));
}

DRIVER_TEST(the_heap_of_another_job_can_be_a_buffer)
{
	struct job other;
	int id;

	ASSERT_EQ(0, job_open(&other, 1, CHUNK));
	other.base[9] = 9;
	id = buffer_register(self->pe, other.base, CHUNK, 0);
	job_close(&other);
	EXPECT_EQ(0,
		  queue_run(&self->queue, sqe_copy(in_heap(0, 0), in_buffer(id, 0), CHUNK)).result);
	EXPECT_EQ(9, self->heap[0][9]);
}

DRIVER_TEST(buffers_count_against_rlimit_memlock)
{
	uint8_t *memory = map_private(16 * PAGE);
	int id;

	NEEDS_ROOT();
	madvise(memory, 16 * PAGE, MADV_NOHUGEPAGE);
	ASSERT_EQ(0, setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 8 * PAGE, 8 * PAGE }));
	EXPECT_LT(0, buffer_register(self->pe, memory, 16 * PAGE, 0));

	ASSERT_EQ(0, become(ALICE));
	EXPECT_EQ(-ENOBUFS, buffer_register(self->pe, memory + 1, 8 * PAGE, 0));
	EXPECT_EQ(-EFAULT, buffer_register(self->pe, NULL, 8 * PAGE, 0));
	id = buffer_register(self->pe, memory, 8 * PAGE, 0);
	EXPECT_LT(0, id);
	EXPECT_EQ(-ENOBUFS, buffer_register(self->pe, memory, 1, 0));
	EXPECT_EQ(0, buffer_unregister(self->pe, id));
	EXPECT_LT(0, buffer_register(self->pe, memory, 8 * PAGE, 0));
}

TEST_HARNESS_MAIN
