// SPDX-License-Identifier: MIT
#include "openshmem.h"

#ifdef BENCH_MPI
#include <mpi.h>

/* Open MPI's shmem_init() starts MPI too. */
int sym_init(void)
{
	shmem_init();
	return 0;
}

void sym_sum(float *dst, const float *src, size_t count)
{
	MPI_Allreduce(src, dst, (int)count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
}

void sym_all_gather(void *dst, const void *src, size_t bytes)
{
	MPI_Allgather(src, (int)bytes, MPI_BYTE, dst, (int)bytes, MPI_BYTE, MPI_COMM_WORLD);
}

void sym_all_to_all(void *dst, const void *src, size_t bytes)
{
	MPI_Alltoall(src, (int)bytes, MPI_BYTE, dst, (int)bytes, MPI_BYTE, MPI_COMM_WORLD);
}

void sym_broadcast(void *dst, const void *src, size_t bytes)
{
	MPI_Bcast(shmem_my_pe() ? dst : (void *)src, (int)bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
}
#else
#define LONGEST_SUM (4 << 20)

/* Collectives follow each other with no barrier between, so they alternate between two of each. */
static long sync_words[2][SHMEM_SYNC_SIZE];
static float partial_sums[2][LONGEST_SUM / 2 + 1];
static int turn;

int sym_init(void)
{
	for (int i = 0; i < SHMEM_SYNC_SIZE; i++)
		sync_words[0][i] = sync_words[1][i] = SHMEM_SYNC_VALUE;
	shmem_init();
	return 0;
}

void sym_sum(float *dst, const float *src, size_t count)
{
	if (count > LONGEST_SUM)
		shmem_global_exit(1);
	turn ^= 1;
	shmem_float_sum_to_all(dst, src, (int)count, 0, 0, shmem_n_pes(), partial_sums[turn],
			       sync_words[turn]);
}

void sym_all_gather(void *dst, const void *src, size_t bytes)
{
	turn ^= 1;
	shmem_fcollect32(dst, src, bytes / 4, 0, 0, shmem_n_pes(), sync_words[turn]);
}

void sym_all_to_all(void *dst, const void *src, size_t bytes)
{
	turn ^= 1;
	shmem_alltoall32(dst, src, bytes / 4, 0, 0, shmem_n_pes(), sync_words[turn]);
}

void sym_broadcast(void *dst, const void *src, size_t bytes)
{
	turn ^= 1;
	shmem_broadcast32(dst, src, bytes / 4, 0, 0, 0, shmem_n_pes(), sync_words[turn]);
}
#endif
