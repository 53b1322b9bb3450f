// SPDX-License-Identifier: MIT
/*
 * The last PE is killed. The others learn of it in a barrier, leave the broken job and start a new
 * one among themselves. aclshmem-run lets them finish, and then reports the death in its status.
 *
 *   aclshmem-run -n 4 survive
 */
#include <shmem.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

/* With a handler, a call that fails returns, instead of ending the process. */
static void note_error(int code, const char *message, void *arg)
{
	(void)arg;
	fprintf(stderr, "survive: error %d: %s\n", code, message);
}

/* Agreed while all PEs live. PE 0 makes the id, so it must be among the survivors. */
static int agree_on_id(aclshmemx_uniqueid_t *uid)
{
	aclshmemx_uniqueid_t *shared = aclshmem_malloc(sizeof(*shared));

	if (!shared || (aclshmem_my_pe() == 0 && aclshmemx_get_uniqueid(shared)))
		return -1;
	aclshmem_barrier_all();
	aclshmem_getmem(uid, shared, sizeof(*uid), 0);
	aclshmem_free(shared);
	return 0;
}

static int regroup(aclshmemx_uniqueid_t *uid)
{
	static int dead[ACLSHMEM_MAX_PES];
	aclshmemx_init_attr_t attr = ACLSHMEMX_INIT_ATTR_INITIALIZER;
	int deaths = aclshmemx_failed_pes(dead, ACLSHMEM_MAX_PES);
	int rank = aclshmem_my_pe(), survivors = aclshmem_n_pes() - deaths;

	for (int i = 0; i < deaths; i++)
		rank -= dead[i] < aclshmem_my_pe();
	/* This reports the dead PE again, and releases the instance all the same. */
	aclshmem_finalize();
	return aclshmemx_set_attr_uniqueid_args(rank, survivors, 2 << 20, uid, &attr) ||
	       aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_UNIQUEID, &attr);
}

int main(void)
{
	aclshmemx_uniqueid_t uid;
	int32_t *present;
	int pes, ok;

	aclshmemx_set_error_handler(note_error, NULL);
	if (aclshmem_init() || agree_on_id(&uid))
		return EXIT_FAILURE;
	pes = aclshmem_n_pes();
	if (pes < 2) {
		fprintf(stderr, "survive: needs at least 2 PEs\n");
		aclshmem_global_exit(EXIT_FAILURE);
	}

	if (aclshmem_my_pe() == pes - 1)
		raise(SIGKILL);
	if (aclshmemx_barrier_timed(ACLSHMEM_TEAM_WORLD, 60000) != ACLSHMEMX_PEER_FAILED ||
	    regroup(&uid))
		return EXIT_FAILURE;

	present = aclshmem_calloc(1, sizeof(*present));
	if (!present)
		return EXIT_FAILURE;
	aclshmem_int32_atomic_inc(present, 0);
	aclshmem_barrier_all();
	ok = aclshmem_int32_g(present, 0) == pes - 1;
	printf("survive: %s, PE %d goes on as one of %d\n", ok ? "ok" : "FAILED", aclshmem_my_pe(),
	       aclshmem_n_pes());
	return aclshmem_finalize() || !ok ? EXIT_FAILURE : EXIT_SUCCESS;
}
