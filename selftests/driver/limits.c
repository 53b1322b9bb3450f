// SPDX-License-Identifier: GPL-2.0-only
/* The limits, and the module parameters that set them. */
#include "fixture.h"

static int create_small_job(int device)
{
	return CALL(device, JOB_CREATE, job_create, .nr_pes = 1, .nr_heaps = 1,
		    .heap_size = HEAP_SIZE);
}

/* Returns PE 0 of a new job of that user's. */
static int join_job_of(uid_t uid)
{
	int device = device_open(), job;

	become(uid);
	job = create_small_job(device);
	become(0);
	return CALL(job, JOIN, join);
}

DRIVER_TEST(the_pin_limit_refuses_before_it_pins_anything)
{
	struct queue *queue = &self->queue;
	pid_t child;

	NEEDS_ROOT();
	ASSERT_EQ(0, setting_set("pin_limit", pinned_bytes() + 2 * CHUNK));
	EXPECT_EQ(-EDQUOT, CALL(self->pe, COMMIT, commit, .length = 2 * CHUNK + 1));
	EXPECT_EQ(-EDQUOT, buffer_register(self->pe, map_private(3 * CHUNK), 3 * CHUNK, 0));
	EXPECT_EQ(-EDQUOT, queue_run(queue, SQE(FILL, .length = 3 * CHUNK)).result);
	EXPECT_EQ(0, queue_reset(queue));
	/* The destination alone would fit. */
	EXPECT_EQ(-EDQUOT,
		  queue_run(queue, sqe_copy(in_heap(1, 0), in_heap(0, 0), 2 * CHUNK)).result);
	EXPECT_EQ(0, queue_reset(queue));
	EXPECT_EQ(-EDQUOT, queue_run(queue, SQE(COPY_2D, .dst = in_heap(1, 0), .rows = 2,
						.length = 1, .dst_stride = 3 * CHUNK))
				   .result);
	EXPECT_EQ(0, fdinfo_value(self->job.fd, "pinned_bytes"));

	EXPECT_EQ(0, CALL(self->pe, COMMIT, commit, .length = 2 * CHUNK));
	EXPECT_EQ(0, CALL(self->pe, COMMIT, commit, .length = 2 * CHUNK));
	EXPECT_EQ(-EDQUOT, CALL(self->pe, QUEUE_CREATE, queue_create, .entries = 1));
	child = fork();
	if (!child) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
		_exit(*(volatile uint8_t *)self->heap[1]);
	}
	EXPECT_EQ(128 + SIGBUS, reap(child));
}

DRIVER_TEST(a_descriptor_that_just_fits_the_pin_limit_runs)
{
	NEEDS_ROOT();
	ASSERT_EQ(0, setting_set("pin_limit", pinned_bytes() + CHUNK));
	EXPECT_EQ(0, queue_run(&self->queue, sqe_copy(in_heap(0, 8), in_heap(0, 0), 8)).result);
}

DRIVER_TEST(each_user_has_a_pin_limit_of_their_own)
{
	int alice, also_alice, bob;

	NEEDS_ROOT();
	alice = join_job_of(ALICE);
	also_alice = join_job_of(ALICE);
	bob = join_job_of(BOB);
	ASSERT_EQ(0, setting_set("user_pin_limit", 2 * CHUNK));
	EXPECT_EQ(0, CALL(alice, COMMIT, commit, .length = CHUNK));
	EXPECT_EQ(-EDQUOT, CALL(also_alice, COMMIT, commit, .length = 2 * CHUNK));
	EXPECT_EQ(0, CALL(also_alice, COMMIT, commit, .length = CHUNK));
	EXPECT_EQ(0, CALL(bob, COMMIT, commit, .length = 2 * CHUNK));
}

DRIVER_TEST(jobs_are_limited_per_user)
{
	int device = device_open(), job;

	NEEDS_ROOT();
	ASSERT_EQ(0, setting_set("user_max_jobs", 1));
	ASSERT_EQ(0, become(ALICE));
	job = create_small_job(device);
	EXPECT_LE(0, job);
	EXPECT_EQ(-ENOSPC, create_small_job(device));
	close(job);
	EXPECT_LE(0, create_small_job(device));
	ASSERT_EQ(0, become(0));
	EXPECT_LE(0, join_job_of(BOB));
}

DRIVER_TEST(the_tables_of_a_large_job_count_as_pinned)
{
	NEEDS_ROOT();
	ASSERT_EQ(0, setting_set("pin_limit", pinned_bytes() + 64 * KIB));
	EXPECT_EQ(-EDQUOT, job_create(ACLSHMEM_JOB_MAX_PES, 1, CHUNK));
	EXPECT_LE(0, job_create(64, 1, CHUNK));
}

DRIVER_TEST(queues_buffers_and_rings_are_limited)
{
	struct aclshmem_ioc_info info = { .size = sizeof(info) };
	int pe, queue, buffer;

	NEEDS_ROOT();
	pe = join_job_of(ALICE);
	ASSERT_EQ(0, setting_set("user_max_queues", 1));
	ASSERT_EQ(0, setting_set("user_max_buffers", 1));
	ASSERT_EQ(0, setting_set("max_queue_entries", 20));
	ASSERT_EQ(0, call(pe, ACLSHMEM_IOC_INFO, &info));
	EXPECT_EQ(16, info.max_queue_entries);

	EXPECT_EQ(-ENOSPC, CALL(pe, QUEUE_CREATE, queue_create, .entries = 32));
	queue = CALL(pe, QUEUE_CREATE, queue_create, .entries = 16);
	EXPECT_LE(0, queue);
	EXPECT_EQ(-ENOSPC, CALL(pe, QUEUE_CREATE, queue_create, .entries = 1));
	close(queue);
	EXPECT_LE(0, CALL(pe, QUEUE_CREATE, queue_create, .entries = 1));

	buffer = buffer_register(pe, &info, 1, 0);
	EXPECT_LT(0, buffer);
	EXPECT_EQ(-ENOSPC, buffer_register(pe, &info, 1, 0));
	EXPECT_EQ(0, buffer_unregister(pe, buffer));
	EXPECT_LT(0, buffer_register(pe, &info, 1, 0));
}

DRIVER_TEST(info_reports_the_settings)
{
	struct aclshmem_ioc_info info = { .size = sizeof(info) };

	NEEDS_ROOT();
	ASSERT_EQ(0, setting_set("dma_channels", 0));
	ASSERT_EQ(0, setting_set("dma_threshold", 1234));
	ASSERT_EQ(0, setting_set("user_pin_limit", 64 * MIB));
	ASSERT_EQ(0, call(device_open(), ACLSHMEM_IOC_INFO, &info));
	EXPECT_EQ(0, info.dma_channels);
	EXPECT_EQ(1234, info.dma_threshold);
	EXPECT_EQ(64 * MIB, info.pin_limit);
	EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_CPU,
		  queue_run(&self->queue, sqe_copy(in_heap(1, 0), in_heap(0, 0), MIB)).engine);
}

DRIVER_TEST(parameters_take_sizes_as_people_type_them)
{
	static const struct {
		const char *text;
		int64_t result;
	} cases[] = {
		{ "4096\n", 4096 },	  { "010", 10 },
		{ "512m", 512 * MIB },	  { " 1 GiB\r\n", GIB },
		{ "64KB", 64 * KIB },	  { "2T", 2048 * GIB },
		{ "-1", -EINVAL },	  { "\n", -EINVAL },
		{ "M", -EINVAL },	  { "1.5G", -EINVAL },
		{ "12 apples", -EINVAL }, { "16777216T", -ERANGE },
		{ "8388608T", -ERANGE },  { "99999999999999999999", -ERANGE },
	};

	NEEDS_ROOT();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		int error = setting_set_text("dma_threshold", cases[i].text);

		EXPECT_EQ(cases[i].result, error ?: setting_get("dma_threshold"))
		TH_LOG("for '%s'", cases[i].text);
	}
	EXPECT_EQ(-ERANGE, setting_set("max_queue_entries", 0));
}

DRIVER_TEST(a_kill_ends_a_caller_in_the_middle_of_a_huge_batch)
{
	struct queue queue;
	pid_t child;

	/* Billions of rows: only the kill can end it in time. */
	ASSERT_EQ(0, queue_open(&queue, self->pe, 16384));
	for (uint32_t i = 0; i < queue.entries; i++)
		queue_push(&queue, SQE(COPY_2D, .dst = in_heap(1, 0), .rows = HEAP_SIZE / 2,
				       .length = 1, .dst_stride = 2));
	child = fork();
	if (!child)
		_exit(queue_wait(&queue, 3600000));
	ASSERT_TRUE(eventually(*(volatile uint32_t *)&queue.ring->sq_head == queue.entries));
	/* Meanwhile other queues get their turn. */
	EXPECT_EQ(0, queue_run(&self->queue, sqe_copy(in_heap(2, 0), in_heap(0, 0), MIB)).result);
	kill(child, SIGKILL);
	EXPECT_EQ(128 + SIGKILL, reap(child));
	EXPECT_EQ(0, queue_reset(&queue));
	EXPECT_EQ(-ECANCELED, queue.cqes[queue.entries - 1].result);
}

TEST_HARNESS_MAIN
