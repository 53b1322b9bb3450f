// SPDX-License-Identifier: GPL-2.0-only
/* Each operation's result, and each way in which a descriptor can be bad. */
#include "fixture.h"

#define GUARD 0xee

DRIVER_TEST(copies_of_any_size_and_alignment)
{
	static const uint16_t flags[] = { 0, ACLSHMEM_SQE_PREFER_DMA, ACLSHMEM_SQE_CPU_ONLY };
	uint8_t *src = self->heap[0], *dst = self->heap[1];
	uint64_t seed = 1, total = 0;

	random_fill(src, HEAP_SIZE, 2);
	memset(dst, GUARD, HEAP_SIZE);
	for (int round = 0; round < 138; round++) {
		/* Every power of two up to 4 MiB bounds the length in turn, and crosses a chunk. */
		uint64_t length = random_next(&seed) % (1ULL << round % 23) + 1;
		uint64_t to = 2 * CHUNK - random_next(&seed) % length / 2;
		uint64_t from = CHUNK - random_next(&seed) % length / 2;
		struct aclshmem_sqe sqe = sqe_copy(in_heap(1, to), in_heap(0, from), length);
		struct aclshmem_cqe cqe;

		sqe.flags = flags[round % 3];
		sqe.user_data = random_next(&seed);
		cqe = queue_run(&self->queue, sqe);
		ASSERT_EQ(0, cqe.result);
		EXPECT_EQ(sqe.user_data, cqe.user_data);
		EXPECT_NE(ACLSHMEM_ENGINE_TYPE_NONE, cqe.engine);
		if (sqe.flags == ACLSHMEM_SQE_CPU_ONLY)
			EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_CPU, cqe.engine);
		ASSERT_EQ(0, memcmp(dst + to, src + from, length));
		memset(dst + to, GUARD, length);
		ASSERT_TRUE(all_bytes_are(dst + to - 256, length + 512, GUARD));
		total += length;
	}
	EXPECT_TRUE(all_bytes_are(dst, HEAP_SIZE, GUARD));
	EXPECT_EQ(total, fdinfo_value(self->pe, "cpu_bytes") + fdinfo_value(self->pe, "dma_bytes"));
}

/* The CPU engine has a loop of its own for these. */
DRIVER_TEST(copies_to_just_past_the_source_s_page_offset)
{
	random_fill(self->heap[0], PAGE, 4);
	for (uint64_t ahead = 1; ahead <= 33; ahead++) {
		uint64_t length = 3 * ahead + ahead % 2 * 1000;

		memset(self->heap[1], GUARD, PAGE);
		EXPECT_EQ(0, queue_run(&self->queue,
				       sqe_copy(in_heap(1, ahead), in_heap(0, 0), length))
				     .result);
		EXPECT_EQ(0, memcmp(self->heap[1] + ahead, self->heap[0], length));
		EXPECT_TRUE(all_bytes_are(self->heap[1], ahead, GUARD));
		EXPECT_TRUE(all_bytes_are(self->heap[1] + ahead + length, 64, GUARD));
	}
}

DRIVER_TEST(a_large_copy_uses_dma_exactly_if_there_is_a_channel)
{
	struct aclshmem_ioc_info info = { .size = sizeof(info) };
	struct aclshmem_cqe cqe;
	bool by_dma;

	ASSERT_EQ(0, call(self->pe, ACLSHMEM_IOC_INFO, &info));
	by_dma = info.dma_channels && info.dma_threshold <= HEAP_SIZE;
	cqe = queue_run(&self->queue, sqe_copy(in_heap(1, 0), in_heap(0, 0), HEAP_SIZE));
	EXPECT_EQ(0, cqe.result);
	EXPECT_EQ(by_dma ? ACLSHMEM_ENGINE_TYPE_DMA : ACLSHMEM_ENGINE_TYPE_CPU, cqe.engine);
	EXPECT_EQ(HEAP_SIZE, fdinfo_value(self->queue.fd, by_dma ? "dma_bytes" : "cpu_bytes"));
}

DRIVER_TEST(empty_work_and_a_copy_onto_itself_change_nothing)
{
	struct queue *queue = &self->queue;

	queue_push(queue, sqe_copy(in_heap(1, HEAP_SIZE), in_heap(0, 0), 0));
	queue_push(queue, SQE(COPY_2D, .dst = in_heap(1, 0), .length = 8, .dst_stride = 8));
	queue_push(queue, SQE(COPY_2D, .rows = UINT32_MAX, .src_stride = UINT64_MAX));
	queue_push(queue, SQE(FILL, .value = 1));
	queue_push(queue, SQE(PREFETCH));
	ASSERT_EQ(0, queue_wait(queue, PATIENCE_MS));
	for (int i = 0; i < 5; i++)
		EXPECT_EQ(0, queue_pop(queue).result);
	EXPECT_EQ(0, fdinfo_value(self->job.fd, "pinned_bytes"));

	memset(self->heap[0], GUARD, MIB);
	EXPECT_EQ(0, queue_run(queue, sqe_copy(in_heap(0, 0), in_heap(0, 0), MIB)).result);
	EXPECT_TRUE(all_bytes_are(self->heap[0], MIB, GUARD));
}

DRIVER_TEST(copies_in_two_dimensions)
{
	static const struct {
		uint32_t rows;
		uint64_t length, dst_stride, src_stride;
	} shapes[] = {
		{ 1, 100, 0, 0 },	{ 20000, 1, 3, 7 },  { 64, 4096, 4096, 4096 },
		{ 300, 1000, 1001, 0 }, { 100, 64, 64, 16 }, { 3, 300 * KIB, 301 * KIB, MIB },
	};
	const uint64_t start = CHUNK - 5000, window = CHUNK + MIB + 256 * KIB;
	uint8_t *expected = map_private(window);

	random_fill(self->heap[0], HEAP_SIZE / 2 + MIB, 3);
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		struct aclshmem_sqe sqe =
			SQE(COPY_2D, .dst = in_heap(1, start), .src = in_heap(0, start + 8),
			    .rows = shapes[i].rows, .length = shapes[i].length,
			    .dst_stride = shapes[i].dst_stride, .src_stride = shapes[i].src_stride);

		memset(self->heap[1], GUARD, window);
		memset(expected, GUARD, window);
		for (uint32_t row = 0; row < sqe.rows; row++)
			memcpy(expected + start + row * sqe.dst_stride,
			       self->heap[0] + start + 8 + row * sqe.src_stride, sqe.length);
		EXPECT_EQ(0, queue_run(&self->queue, sqe).result);
		EXPECT_EQ(0, memcmp(expected, self->heap[1], window));
	}
}

DRIVER_TEST(exactly_the_chunks_under_the_rows_are_committed)
{
	const uint64_t size = 32 * CHUNK;
	uint64_t seed = 5;

	for (int round = 0; round < 12; round++) {
		/* Steps of half a chunk, give or take a byte, put the rows' ends on the edges. */
		uint64_t offset = MIB + random_next(&seed) % 2 * MIB + random_next(&seed) % 3 - 1;
		uint64_t stride = (2 + random_next(&seed) % 8) * MIB + random_next(&seed) % 2;
		uint64_t length = 1 + random_next(&seed) % 2, touched = 1;
		int job = job_create(1, 1, size), pe = CALL(job, JOIN, join);
		struct queue queue;

		for (uint64_t row = 0; row < 3; row++)
			for (uint64_t byte = 0; byte < length; byte++)
				touched |= 1ULL << (offset + row * stride + byte) / CHUNK;
		ASSERT_EQ(0, queue_open(&queue, pe, 1));
		EXPECT_EQ(0, queue_run(&queue, SQE(COPY_2D, .dst = in_heap(0, offset), .rows = 3,
						   .length = length, .dst_stride = stride))
				     .result);
		EXPECT_EQ(__builtin_popcountll(touched) * CHUNK, fdinfo_value(job, "pinned_bytes"));
		queue_close(&queue);
		close(pe);
		close(job);
	}
}

DRIVER_TEST(rows_may_span_both_of_the_largest_heaps)
{
	const uint64_t stride = 2 * ACLSHMEM_JOB_MAX_HEAP_SIZE - 1;
	int job = job_create(2, 2, ACLSHMEM_JOB_MAX_HEAP_SIZE);
	struct queue queue;

	ASSERT_EQ(0, queue_open(&queue, CALL(job, JOIN, join), 1));
	EXPECT_EQ(0, queue_run(&queue, SQE(COPY_2D, .dst = in_heap(1, 0), .rows = 2, .length = 1,
					   .dst_stride = stride, .src_stride = stride))
			     .result);
	EXPECT_EQ(4 * CHUNK, fdinfo_value(job, "pinned_bytes"));
}

DRIVER_TEST(fill_sets_exactly_its_bytes)
{
	const uint64_t start = CHUNK - 3, length = CHUNK + 10;

	EXPECT_EQ(0, queue_run(&self->queue,
			       SQE(FILL, .dst = in_heap(2, start), .length = length, .value = 0xab))
			     .result);
	EXPECT_TRUE(all_bytes_are(self->heap[2], start, 0));
	EXPECT_TRUE(all_bytes_are(self->heap[2] + start, length, 0xab));
	EXPECT_TRUE(all_bytes_are(self->heap[2] + start + length, MIB, 0));
}

DRIVER_TEST(prefetch_commits_and_moves_nothing)
{
	EXPECT_EQ(0, queue_run(&self->queue, SQE(PREFETCH, .src = in_heap(1, 1), .length = CHUNK))
			     .result);
	EXPECT_EQ(2 * CHUNK, fdinfo_value(self->job.fd, "pinned_bytes"));
	EXPECT_EQ(0, fdinfo_value(self->queue.fd, "cpu_bytes"));
}

DRIVER_TEST(signals_set_and_add_in_both_widths)
{
	uint32_t *halves = (uint32_t *)self->heap[1];
	uint64_t *word = word_at(self->heap[1], 16);
	struct queue *queue = &self->queue;

	queue_push(queue, SQE(SIGNAL_SET, .dst = in_heap(1, 4), .length = 4, .value = UINT64_MAX));
	queue_push(queue, SQE(SIGNAL_ADD, .dst = in_heap(1, 4), .length = 4, .value = 3));
	queue_push(queue, sqe_signal(in_heap(1, 16), UINT32_MAX));
	queue_push(queue, SQE(SIGNAL_ADD, .dst = in_heap(1, 16), .length = 8, .value = 1ULL << 40));
	ASSERT_EQ(0, queue_wait(queue, PATIENCE_MS));
	EXPECT_EQ(0, halves[0]);
	EXPECT_EQ(2, halves[1]);
	EXPECT_EQ(0, halves[2]);
	EXPECT_EQ((1ULL << 40) + UINT32_MAX, *word);
}

DRIVER_TEST(signal_add_is_atomic_against_the_cpu)
{
	uint64_t *word = word_at(self->heap[1], 0), *stop = word + 8, *by_child = word + 16;
	const int batches = 200;
	pid_t child = fork();

	if (!child) {
		for (; !__atomic_load_n(stop, __ATOMIC_RELAXED); ++*by_child)
			__atomic_fetch_add(word, 1, __ATOMIC_RELAXED);
		_exit(0);
	}
	EXPECT_TRUE(eventually(__atomic_load_n(word, __ATOMIC_RELAXED)));
	for (int batch = 0; batch < batches; batch++) {
		for (int i = 0; i < ENTRIES; i++)
			queue_push(&self->queue,
				   SQE(SIGNAL_ADD, .dst = in_heap(1, 0), .length = 8, .value = 1));
		EXPECT_EQ(0, queue_wait(&self->queue, PATIENCE_MS));
		self->queue.ring->cq_head += ENTRIES;
	}
	__atomic_store_n(stop, 1, __ATOMIC_RELAXED);
	EXPECT_EQ(0, reap(child));
	EXPECT_EQ(*by_child + batches * ENTRIES, *word);
}

static void check_comparisons(struct __test_metadata *_metadata, struct queue *queue,
			      struct aclshmem_sqe sqe, int order)
{
	const bool holds[] = {
		[ACLSHMEM_COMPARE_EQ] = order == 0, [ACLSHMEM_COMPARE_NE] = order != 0,
		[ACLSHMEM_COMPARE_GT] = order > 0,  [ACLSHMEM_COMPARE_GE] = order >= 0,
		[ACLSHMEM_COMPARE_LT] = order < 0,  [ACLSHMEM_COMPARE_LE] = order <= 0,
	};

	for (sqe.compare = 0; sqe.compare < ARRAY_SIZE(holds); sqe.compare++) {
		EXPECT_EQ(holds[sqe.compare] ? 0 : -ETIMEDOUT, queue_run(queue, sqe).result);
		EXPECT_EQ(0, queue_reset(queue));
	}
}

DRIVER_TEST(wait_until_compares_in_six_ways)
{
	/* In rising order as signed numbers; as unsigned ones the first is the greatest. */
	static const int64_t numbers[] = { -2, 0, 5 };
	uint64_t *word = word_at(self->heap[1], 0);

	for (int variant = 0; variant < 4 * 9; variant++) {
		int64_t seen = numbers[variant % 3], value = numbers[variant / 3 % 3];
		bool is_signed = variant / 9 % 2, wide = variant / 18;
		bool less = is_signed ? seen < value : (uint64_t)seen < (uint64_t)value;
		int32_t halves[2] = { seen, 0x55555555 };

		memcpy(word, wide ? (void *)&seen : halves, sizeof(*word));
		check_comparisons(_metadata, &self->queue,
				  SQE(WAIT_UNTIL, .src = in_heap(1, 0), .length = wide ? 8 : 4,
				      .flags = is_signed ? ACLSHMEM_SQE_SIGNED : 0, .value = value,
				      .deadline_ns = 1),
				  seen == value ? 0 : (less ? -1 : 1));
	}
}

#define HEAP(pe, offset)                        \
	{                                       \
		ACLSHMEM_SPACE_HEAP, pe, offset \
	}
#define BAD(error, op, ...)                       \
	{                                         \
		error, __LINE__,                  \
		{                                 \
			.opcode = op, __VA_ARGS__ \
		}                                 \
	}
#define BAD_OP(error, op, ...) BAD(error, ACLSHMEM_OP_##op, __VA_ARGS__)

static const struct {
	int error;
	int line;
	struct aclshmem_sqe sqe;
} bad_descriptors[] = {
	BAD(EOPNOTSUPP, ACLSHMEM_OP_WAIT_UNTIL + 1),
	BAD(EOPNOTSUPP, 255),
	BAD_OP(EOPNOTSUPP, COPY, .flags = 1 << 15),
	BAD_OP(EOPNOTSUPP, COPY, .flags = ACLSHMEM_SQE_SIGNED),
	BAD_OP(EOPNOTSUPP, FILL, .flags = ACLSHMEM_SQE_PREFER_DMA),
	BAD_OP(EOPNOTSUPP, COPY, .reserved = 1),
	BAD_OP(EOPNOTSUPP, COPY, .rows = 1),
	BAD_OP(EOPNOTSUPP, COPY, .dst_stride = 1),
	BAD_OP(EOPNOTSUPP, COPY, .src_stride = 1),
	BAD_OP(EOPNOTSUPP, COPY, .value = 1),
	BAD_OP(EOPNOTSUPP, COPY, .compare = 1),
	BAD_OP(EOPNOTSUPP, COPY, .deadline_ns = 1),
	BAD_OP(EOPNOTSUPP, FENCE, .length = 1),
	BAD_OP(EOPNOTSUPP, FILL, .src = HEAP(1, 0)),
	BAD_OP(EOPNOTSUPP, PREFETCH, .dst = HEAP(0, 1)),
	BAD_OP(EINVAL, COPY, .flags = ACLSHMEM_SQE_PREFER_DMA | ACLSHMEM_SQE_CPU_ONLY),
	BAD_OP(EINVAL, COPY, .dst.space = 2, .length = 1),
	BAD_OP(EINVAL, COPY, .src.space = 2, .length = 1),
	BAD_OP(EINVAL, COPY, .dst = HEAP(0, 7), .length = 8),
	BAD_OP(EINVAL, COPY, .src = HEAP(0, 7), .length = 8),
	BAD_OP(EINVAL, COPY_2D, .dst = HEAP(1, 0), .rows = 2, .length = 8, .dst_stride = 7),
	BAD_OP(EINVAL, COPY_2D, .dst = HEAP(0, 8), .rows = 2, .length = 8, .dst_stride = 8,
	       .src_stride = 8),
	BAD_OP(EINVAL, FILL, .length = 1, .value = 256),
	BAD_OP(EINVAL, SIGNAL_SET, .length = 0),
	BAD_OP(EINVAL, SIGNAL_SET, .length = 2),
	BAD_OP(EINVAL, SIGNAL_ADD, .length = 16),
	BAD_OP(EINVAL, SIGNAL_ADD, .dst = HEAP(0, 4), .length = 8),
	BAD_OP(EINVAL, WAIT_UNTIL, .src = HEAP(0, 2), .length = 4),
	BAD_OP(EINVAL, WAIT_UNTIL, .length = 8, .compare = ACLSHMEM_COMPARE_LE + 1),
	BAD_OP(ENXIO, COPY, .dst = HEAP(NR_PES, 0), .length = 1),
	BAD_OP(ENXIO, COPY, .src = HEAP(UINT32_MAX, 0), .length = 1),
	BAD_OP(ENOENT, COPY, .dst.space = ACLSHMEM_SPACE_BUFFER, .length = 1),
	BAD_OP(ENOENT, COPY, .src = { ACLSHMEM_SPACE_BUFFER, 1, 0 }, .length = 1),
	BAD_OP(ERANGE, COPY, .dst = HEAP(1, HEAP_SIZE - 1), .length = 2),
	BAD_OP(ERANGE, COPY, .src = HEAP(1, HEAP_SIZE + 1)),
	BAD_OP(ERANGE, COPY, .dst = HEAP(1, UINT64_MAX), .length = 2),
	BAD_OP(ERANGE, COPY, .dst = HEAP(1, 2), .length = UINT64_MAX),
	BAD_OP(ERANGE, COPY_2D, .dst = HEAP(1, 0), .rows = 2, .length = 1, .dst_stride = HEAP_SIZE),
	BAD_OP(ERANGE, COPY_2D, .dst = HEAP(1, 0), .rows = 3, .length = 1, .dst_stride = 1,
	       .src_stride = 1ULL << 63),
	BAD_OP(ERANGE, FILL, .length = HEAP_SIZE + 1),
	BAD_OP(ERANGE, SIGNAL_SET, .dst = HEAP(0, HEAP_SIZE), .length = 8),
	BAD_OP(ERANGE, WAIT_UNTIL, .src = HEAP(0, HEAP_SIZE), .length = 4),
};

DRIVER_TEST(a_bad_descriptor_gets_its_errno_and_changes_nothing)
{
	for (size_t i = 0; i < ARRAY_SIZE(bad_descriptors); i++) {
		struct aclshmem_cqe cqe = queue_run(&self->queue, bad_descriptors[i].sqe);

		EXPECT_EQ(-bad_descriptors[i].error, cqe.result)
		TH_LOG("for the descriptor on line %d", bad_descriptors[i].line);
		EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_NONE, cqe.engine);
		ASSERT_EQ(0, queue_reset(&self->queue));
	}
	EXPECT_EQ(0, fdinfo_value(self->job.fd, "pinned_bytes"));
	EXPECT_EQ(ARRAY_SIZE(bad_descriptors), fdinfo_value(self->queue.fd, "errors"));
}

TEST_HARNESS_MAIN
