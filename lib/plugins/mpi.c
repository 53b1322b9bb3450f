// SPDX-License-Identifier: MIT
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "plugins/launcher.h"

/* The process in which we started MPI, if we did. */
static pid_t starter;

/* MPI_Finalize is collective: after a failure it would wait for PEs that are not coming. */
static void stop(int status, void *unused)
{
	int finalized;

	(void)unused;
	MPI_Finalized(&finalized);
	if (!status && !finalized && starter == getpid())
		MPI_Finalize();
}

static int start(struct text *why)
{
	int initialized, finalized, level;

	MPI_Initialized(&initialized);
	MPI_Finalized(&finalized);
	if (finalized)
		return text_set(why, "MPI has been finalized");
	if (initialized)
		return 0;
	if (MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level) != MPI_SUCCESS)
		return text_set(why, "MPI did not start");
	starter = getpid();
	on_exit(stop, NULL);
	return 0;
}

static bool completes(MPI_Request *request, unsigned int timeout_s)
{
	double deadline = MPI_Wtime() + timeout_s;
	int done = 0;

	while (MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done &&
	       MPI_Wtime() < deadline)
		usleep(200);
	return done;
}

static int merge(void *comm_pointer, int n_pes, void *bytes, size_t size, unsigned int timeout_s,
		 struct text *why)
{
	MPI_Comm comm = comm_pointer ? *(MPI_Comm *)comm_pointer : MPI_COMM_WORLD;
	MPI_Request request;
	int members;
	void *copy;

	if (start(why))
		return -1;
	if (comm == MPI_COMM_NULL)
		return text_set(why, "comm_args points to MPI_COMM_NULL");
	copy = malloc(size);
	if (!copy)
		return text_set(why, "out of memory");
	memcpy(copy, bytes, size);
	/* A collective cannot be cancelled, so one that does not complete keeps its buffer. */
	if (MPI_Iallreduce(MPI_IN_PLACE, copy, size, MPI_BYTE, MPI_BOR, comm, &request) !=
		    MPI_SUCCESS ||
	    !completes(&request, timeout_s))
		return text_set(why,
				"not all members of the MPI communicator called init within %u s",
				timeout_s);
	memcpy(bytes, copy, size);
	free(copy);

	MPI_Comm_size(comm, &members);
	if (members != n_pes)
		return text_set(why, "n_pes is %d, but the MPI communicator has %d members", n_pes,
				members);
	return 0;
}

PLUGIN_DEFINE(struct mpi_plugin) = {
	.plugin = { ACLSHMEM_RELEASE },
	.merge = merge,
};
