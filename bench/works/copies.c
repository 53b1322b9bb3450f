// SPDX-License-Identifier: MIT
/* Blocks, strides and rows. Sizes are known only at run time, so no copy is folded away. */
#include <err.h>
#include <stdlib.h>

#include "../work.h"

#define COLD_BYTES (96UL << 20)
#define ROWS 256

/* Defines run_NAME() around one statement, with the trial's fields in registers. */
#define RUN(name, statement)                                       \
	static void run_##name(struct trial *trial, int64_t count) \
	{                                                          \
		char *dst = trial->dst, *src = trial->src;         \
		const size_t size = trial->size;                   \
		const int pe = trial->next;                        \
                                                                   \
		for (int64_t i = 0; i < count; i++) {              \
			statement;                                 \
		}                                                  \
		sym_quiet();                                       \
	}

RUN(put, sym_put(dst, src, size, pe))
WORK(put, .one_sided = true, .run = run_put, .check = received_on_pe1)

RUN(put_quiet, sym_put(dst, src, size, pe); sym_quiet())
WORK(put_quiet, .one_sided = true, .run = run_put_quiet, .check = received_on_pe1)

RUN(get, sym_get(dst, src, size, pe))
WORK(get, .one_sided = true, .run = run_get, .check = fetched_by_pe0)

/* The source is ordinary memory from malloc(). */
static void prepare_private(struct trial *trial)
{
	trial->src = malloc(trial->size);
	if (!trial->src)
		err(1, "put_private");
	pattern_fill(trial->src, trial->size, trial->me);
}

static bool check_private(struct trial *trial)
{
	free(trial->src);
	return received_on_pe1(trial);
}

WORK(put_private, .one_sided = true, .least_size = 1, .prepare = prepare_private, .run = run_put,
     .check = check_private)

/* Each put goes to another place in an area larger than the caches. */
static size_t room_when_cold(const struct trial *trial)
{
	return COLD_BYTES + trial->size;
}

static size_t cold_place(int64_t turn)
{
	return (size_t)turn * 15485863 * 64 % COLD_BYTES;
}

static void run_put_cold(struct trial *trial, int64_t count)
{
	FOR_EACH_TURN(turn, trial, count) {
		size_t at = cold_place(turn);

		sym_put(trial->dst + at, trial->src + at, trial->size, trial->next);
	}
	sym_quiet();
}

static bool check_cold(struct trial *trial)
{
	size_t at = cold_place(trial->done);

	return trial->me != 1 || pattern_matches(trial->dst + at, at, trial->size, 0);
}

WORK(put_cold, .one_sided = true, .room = room_when_cold, .run = run_put_cold, .check = check_cold)

/* Whether the receiver has the sender's packed rows at every other place of its own. */
static bool spread_on(const struct trial *trial, int receiver, size_t row_bytes, size_t rows)
{
	for (size_t row = 0; trial->me == receiver && row < rows; row++) {
		const char *at = trial->dst + 2 * row * row_bytes;

		if (!pattern_matches(at, row * row_bytes, row_bytes, !receiver) || at[row_bytes])
			return false;
	}
	return true;
}

static size_t room_for_strides(const struct trial *trial)
{
	return 2 * trial->size * 16;
}

/* size elements, packed at the source and at a stride of 2 at the destination. */
#define STRIDED(op, bits, receiver)                                                        \
	RUN(op##bits, sym_##op(bits)(dst, src, 2, 1, size, pe))                            \
	static bool check_##op##bits(struct trial *trial)                                  \
	{                                                                                  \
		return spread_on(trial, receiver, (bits) / 8, trial->size);                \
	}                                                                                  \
	WORK(op##bits, .one_sided = true, .room = room_for_strides, .run = run_##op##bits, \
	     .check = check_##op##bits)

STRIDED(iput, 8, 1)
STRIDED(iput, 16, 1)
STRIDED(iput, 32, 1)
STRIDED(iput, 64, 1)
STRIDED(iput, 128, 1)
STRIDED(iget, 8, 0)
STRIDED(iget, 16, 0)
STRIDED(iget, 32, 0)
STRIDED(iget, 64, 0)
STRIDED(iget, 128, 0)

/* ROWS rows of size bytes. */
static size_t room_for_rows(const struct trial *trial)
{
	return 2 * trial->size * ROWS;
}

static bool check_rows(struct trial *trial)
{
	return spread_on(trial, 1, trial->size, ROWS);
}

RUN(put_rows, sym_put_rows(dst, src, 2 * size, size, size, ROWS, pe))
WORK(put_rows, .one_sided = true, .least_size = 1, .room = room_for_rows, .run = run_put_rows,
     .check = check_rows)
