// SPDX-License-Identifier: GPL-2.0-only
/* The ACL runtime, which needs no job. */
#include "harness.h"

#define CHECK_INVALID(call) CHECK_EQ(call, ACL_ERROR_INVALID_PARAM)

JOB_TEST(init_and_finalize)
{
	CHECK_OK(aclInit(NULL));
	CHECK_EQ(aclInit(NULL), ACL_ERROR_REPEAT_INITIALIZE);
	CHECK_OK(aclFinalize());
	CHECK_OK(aclInit(NULL));
	CHECK_OK(aclFinalize());
}

JOB_TEST(any_device_from_zero_up)
{
	int32_t device = -5;

	CHECK_EQ(aclrtGetDevice(&device), ACL_ERROR_RT_CONTEXT_NULL);
	CHECK_OK(aclrtSetDevice(0) ?: aclrtSetDevice(1000));
	CHECK_EQ(aclrtSetDevice(-1), ACL_ERROR_RT_INVALID_DEVICEID);
	CHECK_OK(aclrtGetDevice(&device));
	CHECK_EQ(device, 1000);
	CHECK_INVALID(aclrtGetDevice(NULL));
	CHECK_OK(aclrtDeviceEnablePeerAccess(3, 0));
	CHECK_EQ(aclrtDeviceEnablePeerAccess(-1, 0), ACL_ERROR_RT_INVALID_DEVICEID);
	CHECK_EQ(aclrtResetDevice(-1), ACL_ERROR_RT_INVALID_DEVICEID);
	CHECK_OK(aclrtResetDevice(1000));
	CHECK_EQ(aclrtGetDevice(&device), ACL_ERROR_RT_CONTEXT_NULL);
	CHECK_MATCH(aclrtGetSocName(), "^CPU$");
}

JOB_TEST(memory_of_every_policy)
{
	size_t sizes[] = { 1, 4097, 2 * MIB + 1 };
	void *device, *host;

	for (int policy = 0; policy <= ACL_MEM_MALLOC_NORMAL_ONLY_P2P; policy++) {
		size_t bytes = sizes[policy % COUNT_OF(sizes)];

		CHECK_OK(aclrtMalloc(&device, bytes, policy) ?: aclrtMallocHost(&host, bytes));
		CHECK(!((uintptr_t)device % 64) && !((uintptr_t)host % 64));
		fill_pattern(host, bytes, policy);
		CHECK_OK(
			aclrtMemcpy(device, bytes, host, bytes, policy % (ACL_MEMCPY_DEFAULT + 1)));
		CHECK_OK(aclrtMemset(host, bytes, 0x5a, bytes));
		CHECK_PATTERN(device, bytes, policy);
		CHECK_FILLED(host, bytes, 0x5a);
		CHECK_OK(aclrtFree(device) ?: aclrtFreeHost(host));
	}
}

JOB_TEST(bad_memory_calls_change_nothing)
{
	char src[8] = "source", dst[8] = "";
	void *block;

	capture_begin(STDERR_FILENO);
	CHECK_INVALID(aclrtMalloc(NULL, 8, ACL_MEM_MALLOC_HUGE_FIRST));
	CHECK_INVALID(aclrtMalloc(&block, 0, ACL_MEM_MALLOC_HUGE_FIRST));
	CHECK_INVALID(aclrtMallocHost(&block, 0));
	CHECK(aclrtMalloc(&block, SIZE_MAX, ACL_MEM_MALLOC_HUGE_FIRST));
	CHECK_OK(aclrtMallocHost(&block, 128));
	CHECK_INVALID(aclrtFreeHost((char *)block + 64));
	CHECK_OK(aclrtFreeHost(block));
	CHECK_INVALID(aclrtFreeHost(block));
	CHECK_INVALID(aclrtFree(src));
	CHECK_INVALID(aclrtMemcpy(dst, 4, src, 5, ACL_MEMCPY_DEFAULT));
	CHECK_INVALID(aclrtMemcpy(dst, 8, NULL, 5, ACL_MEMCPY_DEFAULT));
	CHECK_INVALID(aclrtMemcpy(NULL, 8, src, 5, ACL_MEMCPY_DEFAULT));
	CHECK_INVALID(aclrtMemcpyAsync(dst, 4, src, 5, ACL_MEMCPY_DEFAULT, NULL));
	CHECK_INVALID(aclrtMemset(dst, 4, 1, 5));
	CHECK_OK(aclrtMemcpy(dst, 8, src, 0, ACL_MEMCPY_DEFAULT));
	CHECK_OK(aclrtSynchronizeStream(NULL));
	CHECK_FILLED(dst, sizeof(dst), 0);
}

JOB_TEST(memory_info)
{
	size_t free_bytes, total, machine = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);

	for (int attr = ACL_DDR_MEM; attr <= ACL_HBM_MEM; attr++) {
		CHECK_OK(aclrtGetMemInfo(attr, &free_bytes, &total));
		CHECK(free_bytes > MIB && free_bytes <= total && total <= machine);
	}
	CHECK_INVALID(aclrtGetMemInfo(ACL_HBM_MEM, NULL, &total));
}

static void pause_kernel(void *unused)
{
	(void)unused;
	sleep_ms(30);
}

JOB_TEST(async_work_needs_no_init)
{
	char src[4096], dst[4096] = "";

	fill_pattern(src, sizeof(src), 1);
	CHECK_OK(aclrtSetDevice(0));
	CHECK_OK(aclshmemx_launch(pause_kernel, NULL, 2, NULL));
	for (int type = ACL_RT_CMO_TYPE_PREFETCH; type <= ACL_RT_CMO_TYPE_FLUSH; type++)
		CHECK_OK(aclrtCmoAsync(src, sizeof(src), type, NULL));
	CHECK_OK(aclrtMemcpyAsync(dst, sizeof(dst), src, sizeof(src), ACL_MEMCPY_DEFAULT, NULL));
	CHECK_OK(aclrtResetDevice(0));
	CHECK_PATTERN(dst, sizeof(dst), 1);
}

JOB_TEST(events_measure_the_time_between_them)
{
	double began = seconds_now();
	aclrtEvent start, end;
	float ms;

	CHECK_OK(aclrtCreateEvent(&start) ?: aclrtCreateEvent(&end));
	CHECK_OK(aclrtSynchronizeEvent(start) ?: aclrtStreamWaitEvent(NULL, start));
	CHECK(aclrtEventElapsedTime(&ms, start, end));
	CHECK_OK(aclrtRecordEvent(start, NULL));
	CHECK_OK(aclshmemx_launch(pause_kernel, NULL, 1, NULL));
	CHECK_OK(aclrtRecordEvent(end, NULL));
	CHECK_OK(aclrtSynchronizeEvent(end));
	CHECK_OK(aclrtEventElapsedTime(&ms, start, end));
	CHECK(ms >= 30 && ms <= (seconds_now() - began) * 1000);
	CHECK_OK(aclrtDestroyEvent(start) ?: aclrtDestroyEvent(end));
}

JOB_TEST(dead_handles_are_refused)
{
	aclrtStream stream;
	aclrtEvent event;

	CHECK_OK(aclrtCreateStream(&stream) ?: aclrtCreateEvent(&event));
	capture_begin(STDERR_FILENO);
	CHECK(aclrtSynchronizeStream(event) && aclrtSynchronizeEvent(stream));
	CHECK_OK(aclrtDestroyStream(stream) ?: aclrtDestroyEvent(event));
	CHECK(aclrtCreateStream(NULL) && aclrtCreateEvent(NULL));
	CHECK(aclrtDestroyStream(stream) && aclrtSynchronizeStream(stream));
	CHECK(aclshmemx_launch(pause_kernel, NULL, 1, stream));
	CHECK(aclrtDestroyEvent(event) && aclrtRecordEvent(event, NULL));
	CHECK(aclrtSynchronizeEvent(event) && aclrtSynchronizeEvent(NULL));
	CHECK(aclrtWaitAndResetNotify(NULL, NULL, 0));
}
