// SPDX-License-Identifier: MIT
#include <err.h>
#include <shmem.h>
#include <string.h>

#include "base/common.h"
#include "perftest.h"

#define SAMPLES 5
#define SAMPLE_NS 5000000
#define POSTS 500
#define BANDWIDTH_PUTS 10000
/* Large messages are sent fewer times, so that a sample moves no more than this. */
#define SAMPLE_BYTES (64 * MIB)
#define LEAST_PUTS 4

/* One engine's messages. Two lanes can run at once. */
struct lane {
	enum engine engine;
	size_t bytes;
	char *src, *dst;
	int64_t *sent, *acknowledged;
	int64_t turn;
	size_t count; /* of the puts that a block of a launch is to make */
	int64_t ns; /* and the time that they took */
};

static struct lane lanes[2];
static int me, receiver;

bool tests_init(size_t most_bytes)
{
	me = aclshmem_my_pe();
	receiver = aclshmem_n_pes() - 1;
	for (struct lane *lane = lanes; lane < lanes + 2; lane++) {
		lane->src = aclshmem_align(4096, most_bytes);
		lane->dst = lane->src ? aclshmem_align(4096, most_bytes) : NULL;
		lane->sent = lane->dst ? aclshmem_align(128, 128) : NULL;
		if (!lane->sent)
			return false;
		lane->acknowledged = lane->sent + 1;
	}
	return measure_init();
}

static struct lane *open_lane(int index, enum engine engine, size_t bytes)
{
	struct lane *lane = &lanes[index];

	lane->engine = engine;
	lane->bytes = bytes;
	lane->turn = *lane->sent = *lane->acknowledged = 0;
	pattern_fill(lane->src, bytes, me);
	memset(lane->dst, 0, bytes);
	return lane;
}

static bool delivered(const struct lane *lane)
{
	return true_on_all_pes(me != receiver || pattern_matches(lane->dst, 0, lane->bytes, 0));
}

static void post(const struct lane *lane, const char *src, int pe)
{
	if (lane->engine == ENGINE_MTE)
		aclshmemx_mte_put_nbi(lane->dst, src, lane->bytes, pe, 0);
	else if (lane->engine == ENGINE_SDMA)
		aclshmemx_sdma_put_nbi(lane->dst, src, NULL, 0, lane->bytes, pe, 0);
	else
		aclshmemx_roce_put_nbi(lane->dst, src, NULL, lane->bytes, pe);
}

static int64_t *last_word(char *message, size_t bytes)
{
	return (int64_t *)(message + bytes) - 1;
}

/* The sources of both lanes take turns. They differ in the last word, which the receiver polls. */
static void ping_pong(void *arg, size_t count)
{
	struct lane *lane = arg;
	int64_t *polled = last_word(lane->dst, lane->bytes);

	for (size_t i = 0; i < count && (!me || me == receiver); i++) {
		int64_t side = lane->turn++ % 2;

		if (me)
			aclshmem_int64_wait_until(polled, ACLSHMEM_CMP_EQ, side + 1);
		/* Copies in the queue are not ordered: the last could still store over this one. */
		if (lane->engine == ENGINE_SDMA)
			aclshmem_quiet();
		post(lane, lanes[side].src, receiver - me);
		if (!me)
			aclshmem_int64_wait_until(polled, ACLSHMEM_CMP_EQ, side + 1);
	}
}

static bool time_latency(struct lane *lane, double *microseconds)
{
	const struct plan plan = { .samples = SAMPLES, .sample_ns = SAMPLE_NS };
	const size_t bytes = lane->bytes;

	open_lane(1, lane->engine, bytes);
	for (int side = 0; side < 2; side++)
		*last_word(lanes[side].src, bytes) = side + 1;
	*microseconds = measure(&plan, ping_pong, lane).median / 2e3;
	/* The last word proved nothing about the rest, but measure() ended in a barrier. */
	return true_on_all_pes((me && me != receiver) ||
			       pattern_matches(lane->dst, 0, bytes - 8, receiver - me));
}

static size_t puts_per_sample(size_t most, size_t bytes)
{
	return MIN(most, MAX(SAMPLE_BYTES / bytes, LEAST_PUTS));
}

/* The barrier after a sample completes these, outside the time. */
static void post_puts(void *arg, size_t count)
{
	const struct lane *lane = arg;

	for (size_t i = 0; i < count && !me; i++)
		post(lane, lane->src, receiver);
}

static bool time_post(struct lane *lane, double *ns)
{
	const struct plan plan = { SAMPLES, .count = puts_per_sample(POSTS, lane->bytes) };

	*ns = measure(&plan, post_puts, lane).median;
	return delivered(lane);
}

static void stream_puts(void *arg, size_t count)
{
	struct lane *lane = arg;

	lane->turn++;
	if (!me) {
		post_puts(lane, count);
		aclshmem_quiet();
		aclshmem_int64_p(lane->sent, lane->turn, receiver);
		aclshmem_int64_wait_until(lane->acknowledged, ACLSHMEM_CMP_EQ, lane->turn);
	} else if (me == receiver) {
		aclshmem_int64_wait_until(lane->sent, ACLSHMEM_CMP_EQ, lane->turn);
		aclshmem_int64_p(lane->acknowledged, lane->turn, 0);
	}
}

static bool time_bandwidth(struct lane *lane, double *gb_per_s)
{
	const struct plan plan = { SAMPLES, .count = puts_per_sample(BANDWIDTH_PUTS, lane->bytes) };

	*gb_per_s = (double)lane->bytes / measure(&plan, stream_puts, lane).median;
	return delivered(lane);
}

static void complete_puts(void *arg, size_t count)
{
	const struct lane *lane = arg;

	for (size_t i = 0; i < count && !me; i++) {
		post(lane, lane->src, receiver);
		aclshmem_quiet();
	}
}

static bool time_completion(struct lane *lane, double *microseconds)
{
	const struct plan plan = { .samples = SAMPLES, .sample_ns = SAMPLE_NS };

	*microseconds = measure(&plan, complete_puts, lane).median / 1e3;
	return delivered(lane);
}

static bool each_engine(bool (*time)(struct lane *lane, double *figure), size_t bytes,
			unsigned int engines, double figures[ENGINES])
{
	bool intact = true;

	for (enum engine engine = 0; engine < ENGINES; engine++)
		if (engines >> engine & 1)
			intact &= time(open_lane(0, engine, bytes), &figures[engine]);
	return intact;
}

#define ONE_ENGINE_AT_A_TIME(name)                                                          \
	static bool run_##name(size_t bytes, unsigned int engines, double figures[ENGINES]) \
	{                                                                                   \
		return each_engine(time_##name, bytes, engines, figures);                   \
	}

ONE_ENGINE_AT_A_TIME(latency)
ONE_ENGINE_AT_A_TIME(post)
ONE_ENGINE_AT_A_TIME(bandwidth)
ONE_ENGINE_AT_A_TIME(completion)

static void stream_in_block(void *arg)
{
	struct lane *lane = (struct lane *)arg + aclshmemx_block_index();
	int64_t start;

	stream_puts(lane, 1);
	aclshmem_barrier_all();
	start = measure_now();
	for (int sample = 0; sample < SAMPLES; sample++)
		stream_puts(lane, lane->count);
	lane->ns = measure_now() - start;
}

static bool run_mixed(size_t bytes, unsigned int engines, double figures[ENGINES])
{
	const size_t count = puts_per_sample(BANDWIDTH_PUTS, bytes);
	bool intact = true;

	(void)engines;
	open_lane(0, ENGINE_MTE, bytes)->count = count;
	open_lane(1, ENGINE_ROCE, bytes)->count = count;
	aclshmem_barrier_all();
	if (aclshmemx_launch(stream_in_block, lanes, 2, NULL) || aclrtSynchronizeStream(NULL))
		errx(1, "the launch of two blocks failed");
	for (struct lane *lane = lanes; lane < lanes + 2; lane++) {
		figures[lane->engine] = (double)(SAMPLES * count * bytes) / (double)lane->ns;
		intact &= delivered(lane);
	}
	return intact;
}

const char *const engine_names[ENGINES] = { "mte", "sdma", "roce" };

const struct test tests[TESTS] = {
	[TEST_LATENCY] = { "latency", "Put latency: half a ping-pong", "us", 0, run_latency },
	[TEST_POST] = { "post", "Cost of posting a put", "ns", 0, run_post },
	[TEST_BANDWIDTH] = { "bandwidth", "Put bandwidth", "GB/s", 0, run_bandwidth },
	[TEST_MIXED] = { "mixed", "Put bandwidth of two blocks at once", "GB/s",
			 1 << ENGINE_MTE | 1 << ENGINE_ROCE, run_mixed },
	[TEST_CROSSOVER] = { "crossover", "A put and its quiet", "us",
			     1 << ENGINE_MTE | 1 << ENGINE_SDMA, run_completion },
};
