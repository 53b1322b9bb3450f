// SPDX-License-Identifier: GPL-2.0-only
/* Channels that fail or stop, on providers that can be terminated and on those that cannot. */
#include <signal.h>
#include <sys/wait.h>

#include "setup.h"

#define STALL_MS 200

FIXTURE(stalls)
{
	struct setup setup;
};

FIXTURE_VARIANT(stalls)
{
	const char *mock;
	bool terminates;
};

#define PROVIDER(name, ...)               \
	FIXTURE_VARIANT_ADD(stalls, name) \
	{                                 \
		.mock = __VA_ARGS__       \
	}

PROVIDER(plain, "channels=2", .terminates = true);
PROVIDER(ioat, "channels=2 ioat=1");
PROVIDER(idxd, "channels=2 idxd=1 reorder=1");
/* The driver fills this one, so that its prep goes to sleep. */
PROVIDER(small_idxd, "channels=2 idxd=1 descriptors=2 max_segment=65536");

FIXTURE_SETUP(stalls)
{
	setup_open(_metadata, &self->setup, variant->mock);
	ASSERT_EQ(2, usable_channels());
}

FIXTURE_TEARDOWN(stalls)
{
	setup_close(_metadata, &self->setup, true);
}

static void push_copy_and_signal(struct setup *setup)
{
	queue_push(&setup->queue, dma_copy(0, MIB));
	queue_push(&setup->queue, sqe_signal(SIGNAL_ADDRESS, 1));
}

/* Leaves a copy and its signal behind stopped channels. */
static void start_stalled(struct __test_metadata *_metadata, struct setup *setup)
{
	ASSERT_EQ(0, mock_set("stall", ALL_CHANNELS));
	push_copy_and_signal(setup);
	ASSERT_EQ(0, queue_submit(&setup->queue));
	ASSERT_TRUE(eventually(mock_count("in_flight") > 0));
}

static void expect_failure(struct __test_metadata *_metadata, struct setup *setup, int error)
{
	ASSERT_EQ(0, queue_wait(&setup->queue, PATIENCE_MS));
	EXPECT_EQ(error, queue_pop(&setup->queue).result);
	EXPECT_EQ(-ECANCELED, queue_pop(&setup->queue).result);
	EXPECT_EQ(0, *setup->signal);
}

TEST_F_TIMEOUT(stalls, signal_waits_for_a_slow_copy, TEST_SECONDS)
{
	struct setup *setup = &self->setup;

	start_stalled(_metadata, setup);
	usleep(SETTLE_US);
	EXPECT_EQ(0, *setup->signal);
	EXPECT_EQ(0, queue_unread(&setup->queue));
	ASSERT_EQ(0, mock_set("stall", 0));
	ASSERT_TRUE(eventually(*setup->signal));
	EXPECT_TRUE(arrived(setup, 0, MIB));
}

TEST_F_TIMEOUT(stalls, error_cancels_the_signal_until_reset, TEST_SECONDS)
{
	struct setup *setup = &self->setup;

	ASSERT_EQ(0, mock_set("fail_every", 1));
	push_copy_and_signal(setup);
	expect_failure(_metadata, setup, -EIO);
	ASSERT_EQ(0, mock_set("fail_every", 0));
	EXPECT_EQ(-ECANCELED, engine_of(setup, dma_copy(0, MIB)));
	ASSERT_EQ(0, queue_reset(&setup->queue));
	EXPECT_GT(engine_of(setup, dma_copy(0, MIB)), 0);
}

TEST_F_TIMEOUT(stalls, channel_is_retired_and_the_cpu_takes_over, TEST_SECONDS)
{
	struct setup *setup = &self->setup;

	ASSERT_EQ(0, setting_set("dma_timeout_ms", STALL_MS));
	ASSERT_EQ(0, mock_set("stall", ALL_CHANNELS));
	/* Each attempt retires at least one of the two. */
	for (int attempt = 0; attempt < 2 && usable_channels(); attempt++) {
		push_copy_and_signal(setup);
		expect_failure(_metadata, setup, -ETIMEDOUT);
		ASSERT_EQ(0, queue_reset(&setup->queue));
	}
	EXPECT_EQ(0, usable_channels());
	EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_CPU, engine_of(setup, dma_copy(2 * MIB, MIB)));

	/* Waking up does not win it back; binding the provider again does. */
	ASSERT_EQ(0, mock_set("stall", 0));
	ASSERT_TRUE(eventually(mock_count("held") == 0));
	EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_CPU, engine_of(setup, dma_copy(2 * MIB, MIB)));
	EXPECT_EQ(0, *setup->signal);
	ASSERT_EQ(0, setting_set("dma_timeout_ms", PATIENCE_MS));
	ASSERT_EQ(0, mock_load(variant->mock));
	EXPECT_EQ(2, usable_channels());
	EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_DMA, engine_of(setup, dma_copy(2 * MIB, MIB)));
}

TEST_F_TIMEOUT(stalls, pages_outlive_a_channel_that_may_still_write, TEST_SECONDS)
{
	struct setup *setup = &self->setup;

	ASSERT_EQ(0, setting_set("dma_timeout_ms", STALL_MS));
	ASSERT_EQ(0, mock_set("stall", ALL_CHANNELS));
	push_copy_and_signal(setup);
	expect_failure(_metadata, setup, -ETIMEDOUT);
	setup_close_job(setup);
	if (!variant->terminates) {
		usleep(SETTLE_US);
		EXPECT_GT(mock_count("in_flight"), 0);
		EXPECT_GT(pinned_bytes(), setup->pinned_before);
		EXPECT_EQ(-EWOULDBLOCK, module_unload("aclshmem"));
		ASSERT_EQ(0, mock_set("stall", 0));
	}
	EXPECT_TRUE(eventually(pinned_bytes() <= setup->pinned_before));
	EXPECT_TRUE(eventually(mock_count("in_flight") == 0));
}

TEST_F_TIMEOUT(stalls, exit_does_not_wait_for_the_channel, TEST_SECONDS)
{
	struct setup *setup = &self->setup;
	pid_t child;

	ASSERT_EQ(0, setting_set("dma_timeout_ms", 3 * PATIENCE_MS));
	ASSERT_EQ(0, mock_set("stall", ALL_CHANNELS));
	child = fork();
	if (!child) {
		/* A queue of its own, so that its exit drops the last reference. */
		if (!queue_open(&setup->queue, job_join(&setup->job, 1), 8)) {
			push_copy_and_signal(setup);
			queue_wait(&setup->queue, 3 * PATIENCE_MS);
		}
		_exit(1);
	}
	ASSERT_TRUE(eventually(mock_count("in_flight") > 0));
	kill(child, SIGKILL);
	EXPECT_TRUE(eventually(waitpid(child, NULL, WNOHANG) == child));
	EXPECT_GT(mock_count("in_flight"), 0);
	EXPECT_EQ(0, *setup->signal);
}

TEST_F_TIMEOUT(stalls, other_queues_go_on, TEST_SECONDS)
{
	struct setup *setup = &self->setup, other = *setup;
	struct aclshmem_sqe copy = dma_copy(2 * MIB, MIB);

	start_stalled(_metadata, setup);
	ASSERT_EQ(0, queue_open(&other.queue, setup->pe, 8));
	copy.flags = ACLSHMEM_SQE_CPU_ONLY;
	EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_CPU, engine_of(&other, copy));
	EXPECT_EQ(0, queue_unread(&setup->queue));
	queue_close(&other.queue);
}

TEST_HARNESS_MAIN
