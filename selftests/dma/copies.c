// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whatever the provider does, a copy is right or reports an error, touches nothing else, and is
 * never overtaken by the signal behind it. real_copies.c runs this on real channels.
 */
#include <pthread.h>

#include "setup.h"

#define SLOTS 24
#define SLOT_SIZE (80 * KIB)
#define AREA_SIZE (SLOTS * SLOT_SIZE)
#define ROUNDS 4

FIXTURE(provider)
{
	struct setup setup;
	/* Ordinary memory, in small pages: a source and then a target, each of AREA_SIZE. */
	uint8_t *buffer;
	int buffer_id;
};

FIXTURE_VARIANT(provider)
{
	const char *mock;
	bool fails;
};

#define PROVIDER(name, ...)                 \
	FIXTURE_VARIANT_ADD(provider, name) \
	{                                   \
		.mock = __VA_ARGS__         \
	}

#ifdef REAL_PROVIDER
PROVIDER(real, NULL);
#else
PROVIDER(prompt, "");
PROVIDER(slow, "delay_ms=4");
PROVIDER(out_of_order, "reorder=1 delay_ms=2");
PROVIDER(two_descriptors, "descriptors=2 delay_ms=1");
PROVIDER(refusing, "refuse_every=3");
PROVIDER(aligned, "align_shift=6");
PROVIDER(short_segments, "max_segment=4096");
PROVIDER(aligned_odd_segments, "align_shift=5 max_segment=5000");
PROVIDER(narrow_mask, "mask_bits=32");
PROVIDER(failing, "fail_every=7 reorder=1 delay_ms=1", .fails = true);
PROVIDER(ioat, "ioat=1 delay_ms=1");
PROVIDER(ioat_failing, "ioat=1 fail_every=7", .fails = true);
PROVIDER(idxd, "idxd=1 reorder=1 delay_ms=1 descriptors=16 secret_segment=32768");
PROVIDER(idxd_failing, "idxd=1 reorder=1 fail_every=11 reject_every=5", .fails = true);
#endif

FIXTURE_SETUP(provider)
{
	setup_open(_metadata, &self->setup, variant->mock);
	ASSERT_GT(usable_channels(), 0);

	self->buffer = mmap(NULL, 2 * AREA_SIZE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ASSERT_NE(MAP_FAILED, self->buffer);
	madvise(self->buffer, 2 * AREA_SIZE, MADV_NOHUGEPAGE);
	random_fill(self->buffer, AREA_SIZE, 2);
	self->buffer_id = buffer_register(self->setup.pe, self->buffer, 2 * AREA_SIZE, 0);
	ASSERT_GT(self->buffer_id, 0);
}

FIXTURE_TEARDOWN(provider)
{
	setup_close(_metadata, &self->setup, variant->mock);
}

/* One copy into a slot of its own, whose other bytes must stay zero. */
struct slot {
	struct aclshmem_sqe sqe;
	uint8_t *start, *dst;
	const uint8_t *src;
};

static struct slot random_slot(FIXTURE_DATA(provider) * self, int index, uint64_t *seed)
{
	uint64_t choice = random_next(seed);
	/* Half of the copies have ends that any provider can take. */
	uint64_t mask = choice & 1 ? ~63ULL : ~0ULL;
	uint64_t dst = index * SLOT_SIZE + (random_next(seed) % (4 * KIB) & mask);
	uint64_t src = random_next(seed) % (AREA_SIZE - SLOT_SIZE) & mask;
	uint64_t length = 1 + random_next(seed) % (choice & 6 ? 72 * KIB : 300);
	struct slot slot = { .sqe = dma_copy(dst, length), .start = self->setup.target };

	slot.sqe.src = choice & 24 ? in_heap(0, src) : in_buffer(self->buffer_id, src);
	slot.src = (choice & 24 ? self->setup.source : self->buffer) + src;
	if (!(choice & 96)) {
		slot.sqe.dst = in_buffer(self->buffer_id, AREA_SIZE + dst);
		slot.start = self->buffer + AREA_SIZE;
	}
	if (!(choice & 384)) {
		slot.sqe.opcode = ACLSHMEM_OP_COPY_2D;
		slot.sqe.rows = 5;
		slot.sqe.length = length / 5;
		slot.sqe.dst_stride = length / 5 + 64;
		slot.sqe.src_stride = length / 5 + 128;
	}
	slot.dst = slot.start + dst;
	slot.start += index * SLOT_SIZE;
	memset(slot.start, 0, SLOT_SIZE);
	return slot;
}

static bool slot_is_right(const struct slot *slot, bool check_data)
{
	const struct aclshmem_sqe *sqe = &slot->sqe;
	const uint8_t *checked = slot->start;

	for (uint32_t row = 0; row < (sqe->rows ?: 1); row++) {
		const uint8_t *dst = slot->dst + row * sqe->dst_stride;

		if (!all_bytes_are(checked, dst - checked, 0) ||
		    (check_data && memcmp(dst, slot->src + row * sqe->src_stride, sqe->length)))
			return false;
		checked = dst + sqe->length;
	}
	return all_bytes_are(checked, slot->start + SLOT_SIZE - checked, 0);
}

/* Each copy is followed by a signal that counts it. Returns how many copies failed. */
static int run_round(struct __test_metadata *_metadata, FIXTURE_DATA(provider) * self,
		     uint64_t seed)
{
	struct queue *queue = &self->setup.queue;
	uint64_t give_up = after_ms(PATIENCE_MS), checked = 0, good = 0;
	struct slot slots[SLOTS];
	int failed = 0;

	*self->setup.signal = 0;
	for (int i = 0; i < SLOTS; i++) {
		slots[i] = random_slot(self, i, &seed);
		queue_push(queue, slots[i].sqe);
		queue_push(queue, sqe_signal(SIGNAL_ADDRESS, i + 1));
	}
	ASSERT_EQ(0, queue_submit(queue));
	while (queue_unread(queue) < 2 * SLOTS) {
		uint64_t signalled = __atomic_load_n(self->setup.signal, __ATOMIC_ACQUIRE);

		/* The newest copy first: it is the one that could still be on its way. */
		for (uint64_t i = signalled; i > checked; i--)
			ASSERT_TRUE(slot_is_right(&slots[i - 1], true));
		checked = signalled;
		ASSERT_LT(now_ns(), give_up);
		sched_yield();
	}

	for (int i = 0; i < SLOTS; i++) {
		int copy = queue_pop(queue).result;
		int signal = queue_pop(queue).result;

		ASSERT_TRUE(!copy || copy == -EIO || copy == -ECANCELED);
		ASSERT_TRUE(slot_is_right(&slots[i], !copy));
		failed += copy != 0;
		/* A later copy's failure may cancel a signal too. */
		ASSERT_TRUE(signal == -ECANCELED || (!signal && !failed));
		good += !signal;
	}
	ASSERT_EQ(good, *self->setup.signal);
	ASSERT_TRUE(failed || good == SLOTS);
	ASSERT_EQ(0, queue_reset(queue));
	return failed;
}

TEST_F_TIMEOUT(provider, random_copies_and_signals, TEST_SECONDS)
{
	int failed = 0;

	for (int round = 0; round < ROUNDS; round++)
		failed += run_round(_metadata, self, round);
	EXPECT_EQ(variant->fails, failed > 0);
	EXPECT_GT(fdinfo_value(self->setup.queue.fd, "dma_bytes"), 0);
	if (variant->mock && !variant->fails)
		EXPECT_EQ(mock_count("bytes"), fdinfo_value(self->setup.queue.fd, "dma_bytes"));
}

struct neighbours {
	volatile uint8_t *byte[2];
	bool stop;
	unsigned long lost;
};

static void *count_in_neighbours(void *argument)
{
	struct neighbours *neighbours = argument;

	for (uint8_t value = 0; !__atomic_load_n(&neighbours->stop, __ATOMIC_RELAXED); value++)
		for (int i = 0; i < 2; i++) {
			neighbours->lost += *neighbours->byte[i] != value;
			*neighbours->byte[i] = value + 1;
		}
	return NULL;
}

/* A bounce buffer or cache line written back too widely would undo the CPU's stores. */
TEST_F_TIMEOUT(provider, cpu_writes_beside_the_copy_survive, TEST_SECONDS)
{
	static const uint64_t spans[][2] = { { 4099, 9001 },
					     { 64 * KIB + 64, 1984 },
					     { 2 * MIB - 70001, 300007 } };
	struct setup *setup = &self->setup;

	for (size_t i = 0; i < ARRAY_SIZE(spans); i++) {
		uint64_t offset = spans[i][0], length = spans[i][1];
		struct neighbours neighbours = { .byte = { setup->target + offset - 1,
							   setup->target + offset + length } };
		pthread_t thread;

		ASSERT_EQ(0, pthread_create(&thread, NULL, count_in_neighbours, &neighbours));
		ASSERT_TRUE(eventually(*neighbours.byte[1]));
		for (int round = 0; round < ROUNDS; round++) {
			int engine;

			setup->source[offset + length / 2]++;
			engine = engine_of(setup, dma_copy(offset, length));
			EXPECT_TRUE(engine > 0 || (variant->fails && engine == -EIO));
			EXPECT_EQ(0, queue_reset(&setup->queue));
		}
		__atomic_store_n(&neighbours.stop, true, __ATOMIC_RELAXED);
		pthread_join(thread, NULL);
		EXPECT_EQ(0, neighbours.lost);
	}
	EXPECT_TRUE(variant->fails || fdinfo_value(setup->queue.fd, "dma_bytes") > 0);
}

#ifdef REAL_PROVIDER
/* The kernel's own count of the providers' interrupts. */
static long dma_interrupts(void)
{
	FILE *file = fopen("/proc/interrupts", "re");
	char *line = NULL, *field, *end;
	size_t size = 0;
	long sum = 0;

	while (file && getline(&line, &size, file) > 0) {
		if (!strstr(line, "dma") && !strstr(line, "ioat") && !strstr(line, "idxd"))
			continue;
		for (field = strchr(line, ':') + 1; sum += strtol(field, &end, 10), end != field;)
			field = end;
	}
	free(line);
	if (file)
		fclose(file);
	return sum;
}

TEST_F_TIMEOUT(provider, the_channels_move_the_bytes, TEST_SECONDS)
{
	struct setup *setup = &self->setup;
	long interrupts = dma_interrupts();

	ASSERT_EQ(ACLSHMEM_ENGINE_TYPE_DMA, engine_of(setup, dma_copy(0, HEAP_SIZE)));
	EXPECT_EQ(HEAP_SIZE, fdinfo_value(setup->queue.fd, "dma_bytes"));
	EXPECT_EQ(0, fdinfo_value(setup->queue.fd, "cpu_bytes"));
	EXPECT_GT(dma_interrupts(), interrupts);
	TH_LOG("%d channels, %ld interrupts", usable_channels(), dma_interrupts() - interrupts);
}

/* Some providers never complete an empty descriptor, and some run out after 32. */
TEST_F_TIMEOUT(provider, many_small_and_empty_copies, TEST_SECONDS)
{
	struct setup *setup = &self->setup;

	for (uint64_t i = 0; i < 128; i++) {
		queue_push(&setup->queue, dma_copy(i * KIB, KIB));
		queue_push(&setup->queue, dma_copy(i * KIB, 0));
	}
	ASSERT_EQ(0, queue_wait(&setup->queue, PATIENCE_MS));
	for (int i = 0; i < 256; i++)
		ASSERT_EQ(0, queue_pop(&setup->queue).result);
	EXPECT_TRUE(arrived(setup, 0, 128 * KIB));
	EXPECT_EQ(128 * KIB, fdinfo_value(setup->queue.fd, "dma_bytes"));
}
#endif

TEST_HARNESS_MAIN
