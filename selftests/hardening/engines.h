/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SELFTESTS_ENGINES_H
#define SELFTESTS_ENGINES_H

#include <kselftest_harness.h>

#include "hardening.h"

#define TEST_SECONDS 2400

__attribute__((constructor)) static void require_guest(void)
{
	require_mock();
}

/* Nothing is pinned, and nothing holds the module. These tests have the guest to themselves. */
static inline bool driver_is_idle(void)
{
	char count[16] = "";
	int fd = open("/sys/module/aclshmem/refcnt", O_RDONLY | O_CLOEXEC);
	bool unused = read(fd, count, sizeof(count) - 1) > 0 && !strcmp(count, "0\n");

	close(fd);
	return unused && pinned_bytes() == 0;
}

/* A fixture that runs each test by CPU and on slow DMA channels, and then looks for leaks. */
#define ENGINES_FIXTURE(name)                                                           \
	FIXTURE(name){};                                                                \
	FIXTURE_VARIANT(name)                                                           \
	{                                                                               \
		const char *mock;                                                       \
	};                                                                              \
	FIXTURE_VARIANT_ADD(name, cpu){ NULL };                                         \
	FIXTURE_VARIANT_ADD(name, dma){ "idxd=1 reorder=1 delay_ms=2 descriptors=16" }; \
	FIXTURE_SETUP(name)                                                             \
	{                                                                               \
		ASSERT_EQ(0, variant->mock ? mock_load(variant->mock) : mock_unload()); \
		ASSERT_EQ(!!variant->mock, usable_channels() > 0);                      \
	}                                                                               \
	FIXTURE_TEARDOWN(name)                                                          \
	{                                                                               \
		EXPECT_EQ(0, mock_unload());                                            \
		EXPECT_TRUE(eventually(driver_is_idle()));                              \
	}

#endif
