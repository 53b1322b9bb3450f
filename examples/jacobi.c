// SPDX-License-Identifier: MIT
/*
 * Heat spreads over a square plate from its hot top edge. Each PE owns a band of rows and, after
 * each Jacobi step, sends its first and last row to its neighbours with one put-with-signal each.
 * No step needs a barrier. At the end every PE holds its band against a serial run.
 *
 *   aclshmem-run -n 4 jacobi
 */
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	SIZE = 128,
	WIDTH = SIZE + 2,
	STEPS = 200,
	HOT = 100
};
enum {
	FROM_ABOVE,
	FROM_BELOW
};

/* A band has one more row above and below it: a neighbour's row, or the plate's edge. */
typedef double row[WIDTH];

static int rows_before(int pe)
{
	return SIZE * pe / aclshmem_n_pes();
}

static int rows_of(int pe)
{
	return rows_before(pe + 1) - rows_before(pe);
}

static void heat_top_edge(row *bands[2])
{
	for (int x = 0; x < WIDTH; x++)
		bands[0][0][x] = bands[1][0][x] = HOT;
}

static void relax(row *to, row *from, int rows)
{
	for (int y = 1; y <= rows; y++)
		for (int x = 1; x <= SIZE; x++)
			to[y][x] = (from[y - 1][x] + from[y + 1][x] + from[y][x - 1] +
				    from[y][x + 1]) /
				   4;
}

/*
 * A neighbour is at most one step ahead, and steps use the two bands in turn, so it never writes
 * a row that is still being read.
 */
static void exchange(row *band, int32_t *arrived, int step)
{
	int me = aclshmem_my_pe(), last = aclshmem_n_pes() - 1;

	if (me > 0)
		aclshmem_double_put_signal(band[rows_of(me - 1) + 1], band[1], WIDTH,
					   &arrived[FROM_BELOW], step, ACLSHMEM_SIGNAL_SET, me - 1);
	if (me < last)
		aclshmem_double_put_signal(band[0], band[rows_of(me)], WIDTH, &arrived[FROM_ABOVE],
					   step, ACLSHMEM_SIGNAL_SET, me + 1);
	if (me > 0)
		aclshmem_signal_wait_until(&arrived[FROM_ABOVE], ACLSHMEM_CMP_GE, step);
	if (me < last)
		aclshmem_signal_wait_until(&arrived[FROM_BELOW], ACLSHMEM_CMP_GE, step);
}

static row *solve_serially(void)
{
	static row even[SIZE + 2], odd[SIZE + 2];
	row *plates[2] = { even, odd };

	heat_top_edge(plates);
	for (int step = 1; step <= STEPS; step++)
		relax(plates[step % 2], plates[(step - 1) % 2], SIZE);
	return plates[STEPS % 2];
}

static int count_differences(row *band, row *plate, int rows)
{
	int count = 0;

	for (int y = 1; y <= rows; y++)
		for (int x = 1; x <= SIZE; x++)
			count += band[y][x] != plate[y][x];
	return count;
}

int main(void)
{
	int32_t *arrived, *wrong;
	row *bands[2], *plate;
	int me, pes, status;

	if (aclshmem_init())
		return EXIT_FAILURE;
	me = aclshmem_my_pe();
	pes = aclshmem_n_pes();
	if (pes > SIZE) {
		fprintf(stderr, "jacobi: %d rows are too few for %d PEs\n", SIZE, pes);
		aclshmem_global_exit(EXIT_FAILURE);
	}

	/* Symmetric blocks have the same size on every PE: that of the largest band. */
	bands[0] = aclshmem_calloc(SIZE / pes + 3, sizeof(row));
	bands[1] = aclshmem_calloc(SIZE / pes + 3, sizeof(row));
	arrived = aclshmem_calloc(2, sizeof(*arrived));
	wrong = aclshmem_calloc(1, sizeof(*wrong));
	if (!bands[0] || !bands[1] || !arrived || !wrong)
		return EXIT_FAILURE;
	if (me == 0)
		heat_top_edge(bands);

	for (int step = 1; step <= STEPS; step++) {
		relax(bands[step % 2], bands[(step - 1) % 2], rows_of(me));
		exchange(bands[step % 2], arrived, step);
	}

	plate = solve_serially();
	aclshmem_int32_atomic_add(
		wrong, count_differences(bands[STEPS % 2], plate + rows_before(me), rows_of(me)),
		0);
	aclshmem_barrier_all();
	if (me == 0) {
		printf("jacobi: %d x %d cells, %d steps, %d PEs on the %s back end\n", SIZE, SIZE,
		       STEPS, pes, aclshmemx_backend());
		printf("jacobi: %s, %d cells differ from the serial run\n",
		       *wrong ? "FAILED" : "ok", *wrong);
	}
	status = *wrong ? EXIT_FAILURE : EXIT_SUCCESS;
	return aclshmem_finalize() ? EXIT_FAILURE : status;
}
