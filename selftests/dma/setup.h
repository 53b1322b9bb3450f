/* SPDX-License-Identifier: GPL-2.0-only */
/* What every DMA test starts from: PE 0's heap is random, PE 1's is zero, and PE 0 has a queue. */
#ifndef SELFTESTS_DMA_SETUP_H
#define SELFTESTS_DMA_SETUP_H

#include <kselftest_harness.h>

#include "mock.h"

#define HEAP_SIZE (4 * MIB)
#define TEST_SECONDS 240
/* Long enough for the driver to do something that it should not. */
#define SETTLE_US 100000

static const char *const dma_settings[] = { "dma_channels", "dma_threshold", "dma_timeout_ms",
					    "dma_idle_ms" };

struct setup {
	struct job job;
	struct queue queue;
	int pe;
	uint8_t *source, *target;
	/* The last word of PE 1's heap. */
	volatile uint64_t *signal;
	int64_t pinned_before;
	int64_t settings_before[ARRAY_SIZE(dma_settings)];
};

__attribute__((constructor)) static void require_provider(void)
{
#ifdef REAL_PROVIDER
	if (usable_channels() <= 0)
		ksft_exit_skip("needs the module and a DMA channel\n");
#else
	require_mock();
#endif
}

#define SIGNAL_ADDRESS in_heap(1, HEAP_SIZE - 8)

/* With no mock parameters, the machine's own channels are used. */
static inline void setup_open(struct __test_metadata *_metadata, struct setup *setup,
			      const char *mock)
{
	for (size_t i = 0; i < ARRAY_SIZE(dma_settings); i++)
		setup->settings_before[i] = setting_get(dma_settings[i]);
	if (mock) {
		ASSERT_EQ(0, mock_load(mock));
		/* A busy host must not look like a stall. */
		ASSERT_EQ(0, setting_set("dma_timeout_ms", PATIENCE_MS));
		ASSERT_EQ(0, setting_set("dma_channels", 4));
	}
	setup->pinned_before = pinned_bytes();
	ASSERT_EQ(0, job_open(&setup->job, 2, HEAP_SIZE));
	setup->pe = job_join(&setup->job, 0);
	ASSERT_EQ(0, queue_open(&setup->queue, setup->pe, 256));
	setup->source = job_heap(&setup->job, 0);
	setup->target = job_heap(&setup->job, 1);
	setup->signal = (uint64_t *)(setup->target + HEAP_SIZE - 8);
	random_fill(setup->source, HEAP_SIZE, 1);
}

static inline void setup_close_job(struct setup *setup)
{
	if (!setup->source)
		return;
	queue_close(&setup->queue);
	close(setup->pe);
	job_close(&setup->job);
	setup->source = NULL;
}

static inline void setup_close(struct __test_metadata *_metadata, struct setup *setup, bool mock)
{
	setup_close_job(setup);
	if (mock)
		EXPECT_EQ(0, mock_unload());
	EXPECT_TRUE(eventually(pinned_bytes() <= setup->pinned_before));
	for (size_t i = 0; i < ARRAY_SIZE(dma_settings); i++)
		setting_set(dma_settings[i], setup->settings_before[i]);
}

/* A copy to the same offset of PE 1. */
static inline struct aclshmem_sqe dma_copy(uint64_t offset, uint64_t length)
{
	return SQE(COPY, .flags = ACLSHMEM_SQE_PREFER_DMA, .dst = in_heap(1, offset),
		   .src = in_heap(0, offset), .length = length);
}

static inline bool arrived(const struct setup *setup, uint64_t offset, uint64_t length)
{
	return !memcmp(setup->target + offset, setup->source + offset, length);
}

/* Runs a copy onto zeroes. Returns the engine type, or a negative errno. */
static inline int engine_of(struct setup *setup, struct aclshmem_sqe copy)
{
	struct aclshmem_cqe cqe;

	memset(setup->target + copy.dst.offset, 0, copy.length);
	cqe = queue_run(&setup->queue, copy);
	return cqe.result					    ?:
		       arrived(setup, copy.dst.offset, copy.length) ? (int)cqe.engine :
								      -EILSEQ;
}

#endif
