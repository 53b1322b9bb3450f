// SPDX-License-Identifier: GPL-2.0-only
/* A job sees nothing of another job's memory, or of what its pages held before. */
#include "engines.h"

#define HEAP_SIZE (4 * CHUNK)
#define SECRET 0xa5

ENGINES_FIXTURE(isolation)

struct tenant {
	struct job job;
	struct queue queue;
	int pe;
};

static void tenant_open(struct tenant *tenant)
{
	REQUIRE(!job_open(&tenant->job, 1, HEAP_SIZE));
	tenant->pe = job_join(&tenant->job, 0);
	REQUIRE(!queue_open(&tenant->queue, tenant->pe, 64));
}

static void tenant_close(struct tenant *tenant)
{
	queue_close(&tenant->queue);
	close(tenant->pe);
	job_close(&tenant->job);
}

static int tenant_try(struct tenant *tenant, struct aclshmem_sqe sqe)
{
	int result = queue_run(&tenant->queue, sqe).result;

	REQUIRE(!queue_reset(&tenant->queue));
	return result;
}

/* Each round dirties the pages that the next is likely to get. */
static void expect_zero_pages(struct __test_metadata *_metadata)
{
	for (int round = 0; round < 3; round++) {
		struct aclshmem_sqe copy =
			sqe_copy(in_heap(0, 3 * CHUNK), in_heap(0, CHUNK), CHUNK);
		struct tenant tenant;

		tenant_open(&tenant);
		EXPECT_TRUE(all_bytes_are(tenant.queue.ring, tenant.queue.map_size, 0));
		/* A chunk each by ioctl, as a source, by touch and as a target. */
		ASSERT_EQ(0, CALL(tenant.pe, COMMIT, commit, .length = 1));
		copy.flags = ACLSHMEM_SQE_PREFER_DMA;
		copy.length -= 5000;
		ASSERT_EQ(0, tenant_try(&tenant, copy));
		EXPECT_TRUE(all_bytes_are(tenant.job.base, HEAP_SIZE, 0));
		memset(tenant.job.base, SECRET, HEAP_SIZE);
		memset(tenant.queue.ring, SECRET, tenant.queue.map_size);
		tenant_close(&tenant);
		ASSERT_TRUE(eventually(pinned_bytes() == 0));
	}
}

TEST_F_TIMEOUT(isolation, new_pages_are_zero, TEST_SECONDS)
{
	expect_zero_pages(_metadata);
}

static int set_huge_shmem(const char *mode)
{
	int fd = open("/sys/kernel/mm/transparent_hugepage/shmem_enabled", O_WRONLY | O_CLOEXEC);
	int result = write(fd, mode, strlen(mode)) < 0 ? -errno : 0;

	close(fd);
	return result;
}

TEST_F_TIMEOUT(isolation, new_small_pages_are_zero, TEST_SECONDS)
{
	ASSERT_EQ(0, set_huge_shmem("deny"));
	expect_zero_pages(_metadata);
	ASSERT_EQ(0, set_huge_shmem("never"));
}

TEST_F_TIMEOUT(isolation, no_name_reaches_another_job, TEST_SECONDS)
{
	static uint8_t memory[8 * KIB];
	struct tenant before, middle, after;
	int buffer;

	tenant_open(&before);
	tenant_open(&middle);
	tenant_open(&after);
	memset(before.job.base, SECRET, HEAP_SIZE);
	memset(after.job.base, SECRET, HEAP_SIZE);
	memset(memory, SECRET, sizeof(memory));
	buffer = buffer_register(before.pe, memory, sizeof(memory), 0);
	ASSERT_GT(buffer, 0);

	const struct {
		struct aclshmem_addr address;
		int error;
	} outside[] = {
		{ in_heap(1, 0), -ENXIO },
		{ in_heap(UINT32_MAX, 0), -ENXIO },
		{ in_heap(0, HEAP_SIZE), -ERANGE },
		{ in_heap(0, HEAP_SIZE - 8), -ERANGE },
		{ in_heap(0, -8), -ERANGE },
		{ in_heap(0, after.job.base - middle.job.base), -ERANGE },
		{ in_heap(0, before.job.base - middle.job.base), -ERANGE },
		{ in_buffer(buffer, 0), -ENOENT },
	};

	for (size_t i = 0; i < ARRAY_SIZE(outside); i++) {
		struct aclshmem_addr address = outside[i].address;

		EXPECT_EQ(outside[i].error,
			  tenant_try(&middle, sqe_copy(address, in_heap(0, 0), KIB)));
		EXPECT_EQ(outside[i].error,
			  tenant_try(&middle, sqe_copy(in_heap(0, 0), address, KIB)));
		EXPECT_EQ(outside[i].error,
			  tenant_try(&middle, SQE(FILL, .dst = address, .length = KIB)));
	}
	/* Strides that wrap round to a place before the heap. */
	EXPECT_EQ(-ERANGE, tenant_try(&middle, SQE(COPY_2D, .dst = in_heap(0, 0),
						   .src = in_heap(0, KIB), .length = 8, .rows = 2,
						   .dst_stride = 8, .src_stride = -CHUNK)));
	EXPECT_EQ(-ERANGE,
		  tenant_try(&middle, SQE(COPY_2D, .dst = in_heap(0, 0), .src = in_heap(0, KIB),
					  .length = 8, .rows = 3, .dst_stride = 1ULL << 63)));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, CHUNK, PROT_READ, MAP_SHARED, middle.job.fd, HEAP_SIZE));
	EXPECT_EQ(-ENOENT, buffer_unregister(middle.pe, buffer));

	EXPECT_TRUE(all_bytes_are(middle.job.base, HEAP_SIZE, 0));
	EXPECT_TRUE(all_bytes_are(before.job.base, HEAP_SIZE, SECRET));
	EXPECT_TRUE(all_bytes_are(after.job.base, HEAP_SIZE, SECRET));
	EXPECT_TRUE(all_bytes_are(memory, sizeof(memory), SECRET));
	tenant_close(&before);
	tenant_close(&middle);
	tenant_close(&after);
}

TEST_HARNESS_MAIN
