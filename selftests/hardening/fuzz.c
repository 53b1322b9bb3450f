// SPDX-License-Identifier: GPL-2.0-only
/*
 * Feeds the driver seeded descriptors, ioctls and netlink messages, most of them nearly right.
 * OPERATIONS and SEED come from the environment. The seed fixes the input but not the races.
 */
#include <sys/time.h>

#include "engines.h"
#include "fuzz.h"

#define BYSTANDER_BYTE 0x3c

ENGINES_FIXTURE(fuzz)

static void interrupt(int signal __attribute__((unused)))
{
}

/* Ends calls that were asked to wait for ever, and interrupts others by the way. */
static void interrupt_every(long microseconds)
{
	struct itimerval timer = { { 0, microseconds }, { 0, microseconds } };

	REQUIRE(!sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt }, NULL));
	REQUIRE(!setitimer(ITIMER_REAL, &timer, NULL));
}

static uint64_t total(const struct tally *tally)
{
	return tally->accepted + tally->refused;
}

TEST_F_TIMEOUT(fuzz, descriptors_ioctls_and_messages, TEST_SECONDS)
{
	static const char *const names[] = { "descriptors", "ioctls", "messages" };
	uint64_t operations = number_from_environment("OPERATIONS", 10000);
	uint64_t seed = number_from_environment("SEED", 1) + !!variant->mock;
	int64_t pin_limit = setting_get("pin_limit"), threshold = setting_get("dma_threshold");
	struct tally tallies[3] = {};
	struct job bystander;

	ASSERT_EQ(0, setting_set("pin_limit", 64 * MIB));
	ASSERT_EQ(0, job_open(&bystander, 1, CHUNK));
	memset(bystander.base, BYSTANDER_BYTE, CHUNK);
	rings_start(~seed);
	interrupt_every(50000);
	while (total(&tallies[0]) + total(&tallies[1]) + total(&tallies[2]) < operations) {
		rings_step(&seed, &tallies[0]);
		for (int i = 0; i < 3; i++)
			ioctls_step(&seed, &tallies[1]);
		if (one_in(&seed, 2))
			messages_step(&seed, &tallies[2]);
	}
	interrupt_every(0);
	ioctls_stop();
	EXPECT_TRUE(rings_guards_intact());
	rings_stop();
	EXPECT_TRUE(all_bytes_are(bystander.base, CHUNK, BYSTANDER_BYTE));
	job_close(&bystander);
	setting_set("pin_limit", pin_limit);
	setting_set("dma_threshold", threshold);

	/* Input that is always refused, or never, would test little. */
	for (size_t i = 0; i < ARRAY_SIZE(tallies); i++) {
		TH_LOG("%s: %llu accepted, %llu refused", names[i],
		       (unsigned long long)tallies[i].accepted,
		       (unsigned long long)tallies[i].refused);
		EXPECT_GT(tallies[i].accepted, total(&tallies[i]) / 10);
		EXPECT_GT(tallies[i].refused, total(&tallies[i]) / 10);
	}
	EXPECT_TRUE(!variant->mock || mock_count("bytes") > 0);
}

TEST_HARNESS_MAIN
