// SPDX-License-Identifier: MIT
/*
 * Arranges the PEs as a grid, two wide. The first PE of each row sums the row's ranks, and the
 * first column then sums those sums. Each barrier waits for one team only.
 *
 *   aclshmem-run -n 6 teams
 */
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>

/* Leaves the sum of @value over @team in *@sum of its first member. */
static void sum_over(aclshmem_team_t team, int32_t *sum, int32_t value)
{
	/* Atomics and puts take world ranks. */
	int first = aclshmem_team_translate_pe(team, 0, ACLSHMEM_TEAM_WORLD);

	aclshmem_int32_atomic_add(sum, value, first);
	aclshmem_barrier(team);
}

int main(void)
{
	aclshmem_team_t row, column;
	int me, pes, ok = 1;
	int32_t *sums;

	if (aclshmem_init() || aclshmem_team_split_2d(ACLSHMEM_TEAM_WORLD, 2, &row, &column))
		return EXIT_FAILURE;
	me = aclshmem_my_pe();
	pes = aclshmem_n_pes();
	sums = aclshmem_calloc(2, sizeof(*sums));
	if (!sums)
		return EXIT_FAILURE;

	sum_over(row, &sums[0], me);
	if (aclshmem_team_my_pe(row) == 0)
		sum_over(column, &sums[1], sums[0]);
	if (me == 0) {
		ok = sums[1] == pes * (pes - 1) / 2;
		printf("teams: %s, the ranks in %d rows add up to %d\n", ok ? "ok" : "FAILED",
		       aclshmem_team_n_pes(column), sums[1]);
	}

	aclshmem_team_destroy(row);
	aclshmem_team_destroy(column);
	return aclshmem_finalize() || !ok ? EXIT_FAILURE : EXIT_SUCCESS;
}
