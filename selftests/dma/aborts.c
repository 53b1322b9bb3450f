// SPDX-License-Identifier: GPL-2.0-only
/* The ways in which ioat and idxd drop a descriptor, or a whole channel, without stalling. */
#include "setup.h"

FIXTURE(aborts)
{
	struct setup setup;
};

FIXTURE_SETUP(aborts)
{
}

FIXTURE_TEARDOWN(aborts)
{
	setup_close(_metadata, &self->setup, true);
}

static void expect_channel_still_works(struct __test_metadata *_metadata, struct setup *setup)
{
	ASSERT_EQ(0, queue_reset(&setup->queue));
	EXPECT_EQ(1, usable_channels());
	EXPECT_TRUE(eventually(engine_of(setup, dma_copy(0, MIB)) == ACLSHMEM_ENGINE_TYPE_DMA));
}

TEST_F_TIMEOUT(aborts, ioat_reset_forgets_the_oldest_descriptor, TEST_SECONDS)
{
	struct setup *setup = &self->setup;

	setup_open(_metadata, setup, "channels=1 ioat=1 stall=1");
	/* Too long for the timeout to be what ends the forgotten copy. */
	ASSERT_EQ(0, setting_set("dma_timeout_ms", 3 * PATIENCE_MS));
	for (uint64_t i = 0; i < 3; i++)
		queue_push(&setup->queue, dma_copy(i * MIB, 4 * KIB));
	ASSERT_EQ(0, queue_submit(&setup->queue));
	ASSERT_TRUE(eventually(mock_count("in_flight") == 3));
	ASSERT_EQ(0, mock_set("reset", 1));
	ASSERT_EQ(0, mock_set("stall", 0));

	ASSERT_EQ(0, queue_wait(&setup->queue, PATIENCE_MS));
	EXPECT_EQ(-EIO, queue_pop(&setup->queue).result);
	EXPECT_EQ(-EIO, queue_pop(&setup->queue).result);
	/* The third may have been on its way into the channel, and so have missed the reset. */
	EXPECT_TRUE(queue_pop(&setup->queue).result == -EIO || arrived(setup, 2 * MIB, 4 * KIB));
	expect_channel_still_works(_metadata, setup);
}

/* No callback at all follows, so it looks like a stall. But nothing stays pinned. */
TEST_F_TIMEOUT(aborts, ioat_reset_forgets_the_only_descriptor, TEST_SECONDS)
{
	struct setup *setup = &self->setup;

	setup_open(_metadata, setup, "channels=1 ioat=1 reset=1");
	ASSERT_EQ(0, setting_set("dma_timeout_ms", 200));
	EXPECT_EQ(-ETIMEDOUT, engine_of(setup, dma_copy(0, 4 * KIB)));
	setup_close_job(setup);
	EXPECT_TRUE(eventually(pinned_bytes() <= setup->pinned_before));
	EXPECT_TRUE(eventually(mock_count("held") == 0));
}

/* The mock warns if the channel goes from under a call, or is used afterwards. */
TEST_F_TIMEOUT(aborts, idxd_is_unbound_during_a_prep, TEST_SECONDS)
{
	struct setup *setup = &self->setup;

	setup_open(_metadata, setup, "channels=1 idxd=1 descriptors=1 stall=1");
	queue_push(&setup->queue, dma_copy(0, MIB));
	ASSERT_EQ(0, queue_submit(&setup->queue));
	ASSERT_TRUE(eventually(mock_count("sleepers") == 1));
	ASSERT_EQ(0, mock_set("remove", 1));
	ASSERT_TRUE(eventually(usable_channels() == 0));
	usleep(SETTLE_US);
	ASSERT_EQ(0, mock_set("stall", 0));

	ASSERT_EQ(0, queue_wait(&setup->queue, PATIENCE_MS));
	EXPECT_EQ(0, queue_pop(&setup->queue).result);
	EXPECT_TRUE(arrived(setup, 0, MIB));
	EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_CPU, engine_of(setup, dma_copy(0, MIB)));
}

/* Returns the outcome of a copy whose every submission fails. */
static int rejected_copy(struct __test_metadata *_metadata, struct setup *setup, int callback)
{
	int outcome;

	setup_open(_metadata, setup, "channels=1 idxd=1 reject_every=1");
	ASSERT_EQ(0, mock_set("reject_callback", callback));
	outcome = engine_of(setup, dma_copy(0, MIB));
	ASSERT_EQ(0, mock_set("reject_every", 0));
	expect_channel_still_works(_metadata, setup);
	return outcome;
}

TEST_F_TIMEOUT(aborts, idxd_submit_fails_with_no_callback, TEST_SECONDS)
{
	EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_CPU, rejected_copy(_metadata, &self->setup, 0));
}

TEST_F_TIMEOUT(aborts, idxd_submit_fails_after_its_callback, TEST_SECONDS)
{
	EXPECT_EQ(-EIO, rejected_copy(_metadata, &self->setup, 1));
}

/* On a busy machine the callback can still come first. */
TEST_F_TIMEOUT(aborts, idxd_submit_fails_before_its_callback, TEST_SECONDS)
{
	int outcome = rejected_copy(_metadata, &self->setup, 2);

	EXPECT_TRUE(outcome == ACLSHMEM_ENGINE_TYPE_CPU || outcome == -EIO);
}

TEST_HARNESS_MAIN
