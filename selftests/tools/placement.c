// SPDX-License-Identifier: GPL-2.0-only
/* The launcher's choice of CPUs, on machines that hwloc makes up. */
#include <stdint.h>

#include <kselftest_harness.h>

#include "../../tools/aclshmem-run/placement.h"

/* Two packages of two cores. As on x86, the threads of core i are CPUs i and i + 4. */
#define MACHINE "package:2 core:2 pu:2(indexes=0,4,1,5,2,6,3,7)"

/* Returns the CPUs of each PE as hexadecimal masks. */
static const char *place(unsigned int allowed_mask, int n_pes)
{
	static char text[256];
	cpu_set_t allowed, *places;
	int length = 0;

	setenv("HWLOC_SYNTHETIC", MACHINE, 1);
	CPU_ZERO(&allowed);
	for (int cpu = 0; cpu < 8; cpu++)
		if (allowed_mask >> cpu & 1)
			CPU_SET(cpu, &allowed);
	places = place_pes(&allowed, n_pes);
	if (!places)
		return "unbound";
	for (int pe = 0; pe < n_pes; pe++) {
		unsigned int mask = 0;

		for (int cpu = 0; cpu < 8; cpu++)
			mask |= CPU_ISSET(cpu, &places[pe]) << cpu;
		length += sprintf(text + length, "%s%02x", pe ? " " : "", mask);
	}
	free(places);
	return text;
}

TEST(one_pe_keeps_all_cpus)
{
	EXPECT_STREQ("unbound", place(0xff, 1));
}

TEST(pes_get_whole_cores_while_they_last)
{
	EXPECT_STREQ("33 cc", place(0xff, 2));
	EXPECT_STREQ("33 44 88", place(0xff, 3));
	EXPECT_STREQ("11 22 44 88", place(0xff, 4));
}

TEST(then_hardware_threads)
{
	EXPECT_STREQ("11 02 20 44 08 80", place(0xff, 6));
	EXPECT_STREQ("01 02 04 08 10 20 40 80", place(0xff, 8));
}

TEST(only_allowed_cpus_are_used)
{
	EXPECT_STREQ("22 08", place(0x2a, 2));
}

TEST(a_crowd_is_spread_evenly)
{
	EXPECT_STREQ("02 40 02 40 02 40", place(0x42, 6));
}

TEST(hwloc_settings_do_not_reach_the_pes)
{
	unsetenv("HWLOC_PLUGINS_PATH");
	place(0xff, 2);
	EXPECT_EQ(NULL, getenv("HWLOC_PLUGINS_PATH"));
}

TEST_HARNESS_MAIN
