// SPDX-License-Identifier: GPL-2.0-only
/* When the driver takes channels, and how it spreads work over them. */
#include <linux/mempolicy.h>
#include <sys/wait.h>

#include "setup.h"

FIXTURE(channels)
{
	struct setup setup;
};

FIXTURE_SETUP(channels)
{
	setup_open(_metadata, &self->setup, "");
	ASSERT_EQ(4, usable_channels());
}

FIXTURE_TEARDOWN(channels)
{
	setup_close(_metadata, &self->setup, true);
}

TEST_F_TIMEOUT(channels, provider_loaded_later_is_used, TEST_SECONDS)
{
	ASSERT_EQ(0, mock_unload());
	EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_CPU, engine_of(&self->setup, dma_copy(0, MIB)));
	ASSERT_EQ(0, mock_load(""));
	EXPECT_EQ(0, mock_count("held"));
	EXPECT_TRUE(
		eventually(engine_of(&self->setup, dma_copy(0, MIB)) == ACLSHMEM_ENGINE_TYPE_DMA));
}

TEST_F_TIMEOUT(channels, given_back_when_idle_and_taken_again, TEST_SECONDS)
{
	ASSERT_EQ(0, setting_set("dma_idle_ms", 100));
	for (int round = 0; round < 2; round++) {
		EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_DMA, engine_of(&self->setup, dma_copy(0, MIB)));
		EXPECT_TRUE(eventually(mock_count("held") == 0));
	}
	EXPECT_EQ(0, module_unload("dma_mock"));
}

TEST_F_TIMEOUT(channels, a_slow_request_for_another_holds_up_no_other_queue, TEST_SECONDS)
{
	struct setup *setup = &self->setup;
	pid_t child;
	int status;

	ASSERT_EQ(0, setting_set("dma_idle_ms", 3 * PATIENCE_MS));
	ASSERT_EQ(ACLSHMEM_ENGINE_TYPE_DMA, engine_of(setup, dma_copy(2 * MIB, 4 * KIB)));
	ASSERT_EQ(0, mock_set("stall", ALL_CHANNELS));
	ASSERT_EQ(0, mock_set("slow_acquire", 1));
	child = fork();
	if (!child)
		_exit(queue_open(&setup->queue, setup->pe, 2) ||
		      engine_of(setup, dma_copy(0, MIB)) != ACLSHMEM_ENGINE_TYPE_DMA);
	ASSERT_TRUE(eventually(mock_count("held") == 2));
	ASSERT_EQ(0, mock_set("stall", 0));

	EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_DMA, engine_of(setup, dma_copy(2 * MIB, MIB)));
	queue_close(&setup->queue);
	ASSERT_EQ(0, mock_set("slow_acquire", 0));
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(0, status);
	ASSERT_EQ(0, queue_open(&setup->queue, setup->pe, 2));
}

TEST_F_TIMEOUT(channels, no_more_than_the_setting, TEST_SECONDS)
{
	ASSERT_EQ(0, setting_set("dma_channels", 1));
	EXPECT_TRUE(eventually(mock_count("held") <= 1));
	EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_DMA, engine_of(&self->setup, dma_copy(0, HEAP_SIZE)));
	EXPECT_LE(mock_count("held"), 1);
	ASSERT_EQ(0, setting_set("dma_channels", 0));
	EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_CPU, engine_of(&self->setup, dma_copy(0, HEAP_SIZE)));
}

TEST_F_TIMEOUT(channels, threshold_chooses_the_engine, TEST_SECONDS)
{
	struct aclshmem_sqe copy = dma_copy(0, 16 * KIB);

	ASSERT_EQ(0, setting_set("dma_threshold", 16 * KIB));
	copy.flags = 0;
	EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_DMA, engine_of(&self->setup, copy));
	copy.length--;
	EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_CPU, engine_of(&self->setup, copy));
	EXPECT_EQ(16 * KIB, mock_count("bytes"));
}

TEST_F_TIMEOUT(channels, large_copy_is_merged_and_striped, TEST_SECONDS)
{
	ASSERT_EQ(0, mock_set("delay_ms", 20));
	ASSERT_EQ(ACLSHMEM_ENGINE_TYPE_DMA, engine_of(&self->setup, dma_copy(0, HEAP_SIZE)));
	EXPECT_EQ(HEAP_SIZE, mock_count("bytes"));
	EXPECT_LE(mock_count("transfers"), HEAP_SIZE / (64 * KIB));
	for (int channel = 0; channel < 4; channel++)
		EXPECT_GT(mock_count_of("bytes", 1 << channel), 0);
}

TEST_F_TIMEOUT(channels, many_descriptors_are_in_flight, TEST_SECONDS)
{
	struct setup *setup = &self->setup;

	ASSERT_EQ(0, mock_set("stall", ALL_CHANNELS));
	for (uint64_t i = 0; i < 32; i++)
		queue_push(&setup->queue, dma_copy(i * 64 * KIB, 32 * KIB));
	ASSERT_EQ(0, queue_submit(&setup->queue));
	EXPECT_TRUE(eventually(mock_count("in_flight") >= 32));
	ASSERT_EQ(0, mock_set("stall", 0));
	EXPECT_EQ(0, queue_wait(&setup->queue, PATIENCE_MS));
}

/* Bounce buffers are only below 4 GiB, and the DMA API warns if even they are out of reach. */
TEST_F_TIMEOUT(channels, those_that_cannot_reach_memory_are_left_alone, TEST_SECONDS)
{
	ASSERT_EQ(0, mock_load("mask_bits=28"));
	EXPECT_EQ(0, usable_channels());
	EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_CPU, engine_of(&self->setup, dma_copy(0, MIB)));
}

/* The mock has channels 0 and 1 on the first node, 2 and 3 on the second. */
TEST_F_TIMEOUT(channels, those_near_the_memory_are_preferred, TEST_SECONDS)
{
	if (access("/sys/devices/system/node/node1", F_OK))
		SKIP(return, "needs two NUMA nodes");
	for (unsigned long node = 0; node < 2; node++) {
		unsigned long policy = 1UL << node;

		ASSERT_EQ(0, syscall(SYS_set_mempolicy, MPOL_BIND, &policy, 8));
		setup_close(_metadata, &self->setup, true);
		setup_open(_metadata, &self->setup, "nodes=2");
		ASSERT_EQ(4, usable_channels());
		EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_DMA, engine_of(&self->setup, dma_copy(0, MIB)));
		EXPECT_EQ(MIB, mock_count_of("bytes", 3 << 2 * node));
	}
}

TEST_HARNESS_MAIN
