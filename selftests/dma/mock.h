/* SPDX-License-Identifier: GPL-2.0-only */
/* Loads and controls the mock DMA provider. Functions return a negative errno on failure. */
#ifndef SELFTESTS_MOCK_H
#define SELFTESTS_MOCK_H

#include <limits.h>
#include <sys/syscall.h>

#include <kselftest.h>

#include "driver/driver.h"

#define MOCK_CHANNELS 8
#define ALL_CHANNELS ((1 << MOCK_CHANNELS) - 1)

static inline int module_load(const char *name, const char *parameters)
{
	char path[PATH_MAX];
	int fd, result;

	snprintf(path, sizeof(path), "%s/%s.ko", getenv("VM_MODULES"), name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	result = syscall(SYS_finit_module, fd, parameters, 0) ? -errno : 0;
	close(fd);
	return result;
}

static inline int module_unload(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK) ? -errno : 0;
}

static inline int write_number(const char *path, long value)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	int result;

	if (fd < 0)
		return -errno;
	result = dprintf(fd, "%ld", value) < 0 ? -errno : 0;
	close(fd);
	return result;
}

#define MOCK_PATH(name) "/sys/module/dma_mock/parameters/" name
#define mock_set(name, value) write_number(MOCK_PATH(name), value)
/* The sum of a counter over a bit mask of channels. */
#define mock_count_of(name, channels) mock_sum(MOCK_PATH(name), channels)
#define mock_count(name) mock_count_of(name, ALL_CHANNELS)

static inline long mock_sum(const char *path, unsigned int channels)
{
	FILE *file = fopen(path, "re");
	long sum = 0, value;

	if (!file)
		return -errno;
	for (; fscanf(file, "%ld,", &value) == 1; channels >>= 1)
		sum += channels & 1 ? value : 0;
	fclose(file);
	return sum;
}

/* Also clears up after a test that died with the mock loaded. */
static inline int mock_unload(void)
{
	int64_t channels = setting_get("dma_channels");
	int result;

	mock_set("stall", 0);
	mock_set("slow_acquire", 0);
	setting_set("dma_channels", 0);
	eventually((result = module_unload("dma_mock")) != -EWOULDBLOCK);
	setting_set("dma_channels", channels);
	return result == -ENOENT ? 0 : result;
}

/* Skips the whole program: kselftest's runner reports skipped tests inside one as a pass. */
static inline void require_mock(void)
{
	if (!getenv("VM_MODULES"))
		ksft_exit_skip("needs the test modules of selftests/vm/run\n");
}

/* DMA channels that the driver could use now. */
static inline int usable_channels(void)
{
	struct aclshmem_ioc_info info = { .size = sizeof(info) };
	int device = device_open();
	int result = call(device, ACLSHMEM_IOC_INFO, &info);

	close(device);
	return result ?: (int)info.dma_channels;
}

static inline int mock_load(const char *parameters)
{
	return mock_unload() ?: module_load("dma_mock", parameters);
}

#endif
