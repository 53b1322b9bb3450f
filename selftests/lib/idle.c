// SPDX-License-Identifier: GPL-2.0-only
/* A PE that waits for long uses almost no CPU, wherever it waits. */
#include "harness.h"

#include <time.h>

#define SECONDS 10

static double cpu_seconds(void)
{
	return (double)clock() / CLOCKS_PER_SEC;
}

static void wait_long(int unused)
{
	int32_t *flag = symmetric_zeros(sizeof(*flag));
	double began = cpu_seconds(), used;

	(void)unused;
	if (my_pe == 0) {
		sleep_ms(SECONDS * 1000);
		aclshmem_int32_p(flag, 1, 1);
		aclshmem_int32_p(flag, 1, 2);
	} else if (my_pe == 1) {
		aclshmem_int32_wait_until(flag, ACLSHMEM_CMP_EQ, 1);
	} else if (my_pe == 2) {
		aclshmemx_signal_wait_until_on_stream(flag, ACLSHMEM_CMP_EQ, 1, NULL);
		CHECK_OK(aclrtSynchronizeStream(NULL));
	}
	aclshmem_barrier_all();
	used = 100 * (cpu_seconds() - began) / SECONDS;
	printf("# PE %d used %.2f%% of a CPU\n", my_pe, used);
	CHECK(used < 1);
}

JOB_TEST(ten_seconds_in_a_wait_a_stream_or_a_barrier_take_under_1_percent)
{
	CHECK_JOB_OK(job_run(4, wait_long, 0, JOB_SHOW_OUTPUT));
}
