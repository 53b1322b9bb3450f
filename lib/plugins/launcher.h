/* SPDX-License-Identifier: MIT */
/*
 * PMIx and MPI serve only to carry PE 0's unique id to the other PEs. Both, once started, stay up
 * until the process exits: neither can be started twice. Functions return 0 or -1.
 */
#ifndef PLUGINS_LAUNCHER_H
#define PLUGINS_LAUNCHER_H

#include <stdbool.h>
#include <stddef.h>

#include "plugins/plugin.h"

struct pmix_plugin {
	struct plugin plugin;
	int (*start)(int *rank, int *size, struct text *why);
	/* Collective, from rank 0, and only once. */
	int (*broadcast)(void *bytes, size_t size, unsigned int timeout_s, struct text *why);
};

struct mpi_plugin {
	struct plugin plugin;
	/*
	 * Collective over @comm, an MPI_Comm * or NULL for the world, which must have @n_pes
	 * members. Replaces @bytes with the bitwise OR of everyone's.
	 */
	int (*merge)(void *comm, int n_pes, void *bytes, size_t size, unsigned int timeout_s,
		     struct text *why);
};

#endif
