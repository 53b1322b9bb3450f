// SPDX-License-Identifier: MIT
/*
 * C = A x B, where each PE owns some rows of A and needs them all. The gather goes in chunks, so
 * that one chunk can be multiplied while the next is on its way: first with tile signals and the
 * wait scheduler, then with MC2. Overlap gains time only where a PE has a second CPU or a DMA engine.
 *
 *   aclshmem-run -n 2 --no-bind allgather_matmul
 */
#include <acl/acl.h>
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHUNKS 8 /* of each PE's rows */
#define CHUNK_ROWS 32
#define ROWS (CHUNKS * CHUNK_ROWS)
#define DEPTH 2048
#define COLUMNS 8
#define RUNS 3

typedef float a_row[DEPTH];
typedef float c_row[COLUMNS];

static int me, pes;
static a_row *mine, *gathered;
static c_row b[DEPTH], *c, *serial;

static aclshmemx_tile_signal_t *arrived;
static aclshmemx_tile_sched_t *sched;
static aclrtStream stream;

static aclshmemx_mc2_ctx_t *ctx;
static struct {
	aclshmemx_mc2_init_tiling_t header;
	aclshmemx_mc2_cc_tiling_t allgather;
} tiling;

/* The library has said what went wrong. */
static int must(int result)
{
	if (result < 0)
		exit(EXIT_FAILURE);
	return result;
}

static void fill_row(float *row, int number, int length)
{
	for (int i = 0; i < length; i++)
		row[i] = (float)((number * 31 + i * 7 + number / 7 * i) % 13 - 6);
}

static void multiply_row(float *out, const float *row)
{
	c_row sums = { 0 };

	for (int k = 0; k < DEPTH; k++)
		for (int j = 0; j < COLUMNS; j++)
			sums[j] += row[k] * b[k][j];
	memcpy(out, sums, sizeof(sums));
}

/* Chunks are numbered through the whole of A. */
static int multiply_chunk(uint64_t chunk, void *unused)
{
	(void)unused;
	for (uint64_t row = chunk * CHUNK_ROWS; row < (chunk + 1) * CHUNK_ROWS; row++)
		multiply_row(c[row], gathered[row]);
	return 0;
}

static void send_chunks(void *unused)
{
	(void)unused;
	for (int first = 0; first < ROWS; first += CHUNK_ROWS) {
		aclshmemx_tile_region_t tile = { { me * ROWS + first, 0 }, { CHUNK_ROWS, DEPTH } };

		for (int pe = 0; pe < pes; pe++)
			aclshmem_putmem_nbi(gathered[me * ROWS + first], mine[first],
					    CHUNK_ROWS * sizeof(a_row), pe);
		must(aclshmemx_tile_signal_all(arrived, &tile, 0, 1, ACLSHMEM_SIGNAL_SET));
	}
}

static void set_up_tiles(void)
{
	aclshmemx_tile_task_t tasks[pes * CHUNKS];
	aclshmemx_tile_layout_t layout;
	aclshmemx_tile_batch_t *batch;

	must(aclshmemx_tile_layout_init(&layout, 2, (int64_t[]){ pes * ROWS, DEPTH },
					(int64_t[]){ ROWS, DEPTH },
					(int64_t[]){ CHUNK_ROWS, DEPTH }, 16));
	must(aclshmemx_tile_signal_create(ACLSHMEM_TEAM_WORLD, &layout, NULL, &arrived));
	for (int chunk = 0; chunk < pes * CHUNKS; chunk++)
		tasks[chunk] = (aclshmemx_tile_task_t){ .id = chunk,
							.signal = arrived,
							.at = { chunk * CHUNK_ROWS, 0 },
							.cmp = ACLSHMEM_CMP_EQ,
							.expected = 1,
							.reset = true };
	must(aclshmemx_tile_sched_create(0, &sched));
	must(aclshmemx_tile_sched_prepare(tasks, pes * CHUNKS, &batch));
	must(aclshmemx_tile_sched_load(sched, 0, batch));
	aclshmemx_tile_batch_destroy(batch);
	must(-aclrtCreateStream(&stream));
}

static void with_tiles(bool overlap)
{
	must(aclshmemx_launch(send_chunks, NULL, 1, stream));
	if (!overlap)
		must(aclshmemx_tile_wait_until(arrived, NULL, 0, ACLSHMEM_CMP_EQ, 1, false, 60000));
	for (int chunk = 0; chunk < pes * CHUNKS; chunk++)
		must(aclshmemx_tile_sched_enqueue(sched, 0, chunk));
	must(aclshmemx_tile_sched_drain(sched, 0, multiply_chunk, NULL, 60000));
	must(-aclrtSynchronizeStream(stream));
}

static void set_up_mc2(void)
{
	aclshmemx_mc2_config_t config;

	if (aclshmemx_mc2_config_init(&config, "matmul", ACLSHMEMX_MC2_CMD_ALLGATHER,
				      "AllGather=level0:fullmesh") ||
	    aclshmemx_mc2_get_init_tiling(&config, &tiling.header) ||
	    aclshmemx_mc2_get_cc_tiling(&config, &tiling.allgather))
		exit(EXIT_FAILURE);
	must(aclshmemx_mc2_ctx_create(ACLSHMEM_TEAM_WORLD, "matmul", 0, NULL, &ctx));
}

static void with_mc2(bool overlap)
{
	int handle;

	must(aclshmemx_mc2_init(ctx, &tiling.header));
	must(aclshmemx_mc2_set_cc_tiling(ctx, tiling.header.offset[0]));
	handle = must(aclshmemx_mc2_allgather(ctx, mine, gathered, CHUNK_ROWS * DEPTH,
					      ACLSHMEMX_MC2_FP32, ROWS * DEPTH, CHUNKS, true));
	for (int round = 0; round < CHUNKS && !overlap; round++)
		must(aclshmemx_mc2_wait(ctx, handle));
	for (int round = 0; round < CHUNKS; round++) {
		if (overlap)
			must(aclshmemx_mc2_wait(ctx, handle));
		for (int pe = 0; pe < pes; pe++)
			multiply_chunk(pe * CHUNKS + round, NULL);
	}
	must(aclshmemx_mc2_finalize(ctx, true));
}

static double milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* The best time of a few runs, each of which is checked. */
static double measure(void (*method)(bool overlap), bool overlap)
{
	double best = 0;

	for (int run = 0; run < RUNS; run++) {
		double time;

		memset(gathered, 0, sizeof(a_row) * pes * ROWS);
		memset(c, 0, sizeof(c_row) * pes * ROWS);
		aclshmem_barrier_all();
		time = -milliseconds();
		method(overlap);
		aclshmem_barrier_all();
		time += milliseconds();
		best = !run || time < best ? time : best;
		for (int i = 0; i < pes * ROWS * COLUMNS; i++) {
			if (c[i / COLUMNS][i % COLUMNS] != serial[i / COLUMNS][i % COLUMNS]) {
				printf("allgather_matmul: FAILED on PE %d in row %d\n", me,
				       i / COLUMNS);
				exit(EXIT_FAILURE);
			}
		}
	}
	return best;
}

static void compare(const char *name, void (*method)(bool overlap))
{
	double without = measure(method, false), with = measure(method, true);

	if (me == 0)
		printf("allgather_matmul: ok, %s: %.2f ms without overlap, %.2f ms with\n", name,
		       without, with);
}

int main(void)
{
	must(aclshmem_init());
	me = aclshmem_my_pe();
	pes = aclshmem_n_pes();
	mine = aclshmem_malloc(sizeof(a_row) * ROWS);
	gathered = aclshmem_malloc(sizeof(a_row) * pes * ROWS);
	c = aclshmem_malloc(sizeof(c_row) * pes * ROWS * 2);
	if (!mine || !gathered || !c)
		return EXIT_FAILURE;
	serial = c + pes * ROWS;
	for (int k = 0; k < DEPTH; k++)
		fill_row(b[k], k + 5, COLUMNS);
	for (int row = 0; row < pes * ROWS; row++) {
		fill_row(gathered[row], row, DEPTH);
		multiply_row(serial[row], gathered[row]);
	}
	memcpy(mine, gathered[me * ROWS], sizeof(a_row) * ROWS);

	set_up_tiles();
	compare("tile scheduler", with_tiles);
	aclshmemx_tile_sched_destroy(sched);
	must(aclshmemx_tile_signal_destroy(arrived));
	must(-aclrtDestroyStream(stream));

	set_up_mc2();
	compare("MC2", with_mc2);
	must(aclshmemx_mc2_ctx_destroy(ctx));
	return aclshmem_finalize() ? EXIT_FAILURE : EXIT_SUCCESS;
}
