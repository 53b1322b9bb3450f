// SPDX-License-Identifier: GPL-2.0-only
/* Under mpirun: the even and the odd ranks each form a job, numbered backwards. */
#include <mpi.h>
#include <shmem.h>
#include <stdio.h>

int main(void)
{
	aclshmemx_init_attr_t attr = ACLSHMEMX_INIT_ATTR_INITIALIZER;
	int rank, place, seen, *word;
	MPI_Comm half;

	MPI_Init(NULL, NULL);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
	MPI_Comm_rank(half, &place);
	MPI_Comm_size(half, &attr.n_pes);
	attr.my_pe = attr.n_pes - 1 - place;
	attr.local_mem_size = 2 << 20;
	attr.comm_args = &half;
	if (aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_MPI, &attr))
		return 1;

	word = aclshmem_malloc(sizeof(*word));
	*word = rank;
	aclshmem_barrier_all();
	seen = aclshmem_int32_g(word, attr.n_pes - 1);
	/* MPI is the program's, so it must outlive our finalize. */
	if (seen != rank % 2 || aclshmem_finalize() || MPI_Barrier(half) != MPI_SUCCESS)
		return 1;
	puts("passed");
	return MPI_Finalize();
}
