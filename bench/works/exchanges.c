// SPDX-License-Identifier: MIT
/* Works in which PEs wait for each other. A ring's time is that of a whole round trip. */
#include <err.h>

#include "../work.h"

/* With two PEs, this is ping-pong. */
static void run_ring(struct trial *trial, int64_t count)
{
	int64_t *token = trial->flag;
	const int me = trial->me, pe = trial->next;

	FOR_EACH_TURN(turn, trial, count) {
		if (me)
			sym_wait(token, turn);
		sym_p(token, turn, pe);
		if (!me)
			sym_wait(token, turn);
	}
}

static bool check_ring(struct trial *trial)
{
	return *trial->flag == trial->done;
}

WORK(ring, .run = run_ring, .check = check_ring)

static void read_message(struct trial *trial, int32_t turn)
{
	const char *message = trial->dst;
	int64_t sum = 0;

	for (size_t at = 0; at < trial->size; at += 64)
		sum += message[at];
	trial->tally += sum;
	trial->wrong |= message[0] != (char)turn;
}

/* A put with a signal, of which the receiver reads every cache line before it sends its own. */
static void run_message_ring(struct trial *trial, int64_t count)
{
	int32_t *signal = (int32_t *)trial->flag;

	FOR_EACH_TURN(turn, trial, count) {
		if (trial->me) {
			sym_wait_signal(signal, (int32_t)turn);
			read_message(trial, (int32_t)turn);
		}
		trial->src[0] = (char)turn;
		sym_put_signal(trial->dst, trial->src, trial->size, signal, (int32_t)turn,
			       trial->next);
		if (!trial->me) {
			sym_wait_signal(signal, (int32_t)turn);
			read_message(trial, (int32_t)turn);
		}
	}
}

static bool check_message_ring(struct trial *trial)
{
	return pattern_matches(trial->dst + 1, 1, trial->size - 1,
			       (trial->me + trial->pes - 1) % trial->pes);
}

WORK(message_ring, .least_size = 1, .run = run_message_ring, .check = check_message_ring)

static void run_barrier(struct trial *trial, int64_t count)
{
	for (int64_t i = 1; i < count; i++)
		sym_barrier();
	sym_p(trial->flag, trial->done + count, trial->next);
	sym_barrier();
	trial->wrong |= *trial->flag != trial->done + count;
}

WORK(barrier, .run = run_barrier)

/* A halo exchange: size bytes to each neighbour, then a barrier. */
static size_t room_for_halos(const struct trial *trial)
{
	return 2 * trial->size;
}

static void run_halo(struct trial *trial, int64_t count)
{
	const int previous = (trial->me + trial->pes - 1) % trial->pes;
	const size_t size = trial->size;

	for (int64_t i = 0; i < count; i++) {
		sym_put(trial->dst, trial->src, size, previous);
		sym_put(trial->dst + size, trial->src + size, size, trial->next);
		sym_barrier();
	}
}

static bool check_halo(struct trial *trial)
{
	return pattern_matches(trial->dst, 0, trial->size, trial->next) &&
	       pattern_matches(trial->dst + trial->size, trial->size, trial->size,
			       (trial->me + trial->pes - 1) % trial->pes);
}

WORK(halo, .room = room_for_halos, .run = run_halo, .check = check_halo)

/* One malloc and free of 1 KiB, beside size live blocks with gaps between them. */
static size_t room_for_blocks(const struct trial *trial)
{
	return 2 * trial->size * sizeof(void *);
}

static void prepare_blocks(struct trial *trial)
{
	void **blocks = (void **)trial->src;

	for (size_t i = 0; i < 2 * trial->size; i++) {
		blocks[i] = sym_malloc(64);
		if (!blocks[i])
			errx(1, "malloc_free: the heap is full");
	}
	for (size_t i = 0; i < trial->size; i++)
		sym_free(blocks[2 * i]);
}

static void run_malloc_free(struct trial *trial, int64_t count)
{
	for (int64_t i = 0; i < count; i++) {
		void *block = sym_malloc(1024);

		trial->wrong |= !block;
		sym_free(block);
	}
}

static bool free_blocks(struct trial *trial)
{
	for (size_t i = 0; i < trial->size; i++)
		sym_free(((void **)trial->src)[2 * i + 1]);
	return true;
}

WORK(malloc_free, .room = room_for_blocks, .prepare = prepare_blocks, .run = run_malloc_free,
     .check = free_blocks)
