// SPDX-License-Identifier: MIT
/*
 * The even PEs start a second instance, with ranks and a heap of its own, beside the job's first.
 * They meet by a unique id, which they fetch through the first instance.
 *
 *   aclshmem-run -n 4 instances
 */
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	EVEN_PES = 1
};

/* Returns how many PEs the second instance has, as counted in its heap, or -1. */
static int count_even_pes(aclshmemx_uniqueid_t *uid)
{
	aclshmemx_init_attr_t attr = ACLSHMEMX_INIT_ATTR_INITIALIZER;
	int32_t *counter, count;

	attr.instance_id = EVEN_PES;
	if (aclshmemx_set_attr_uniqueid_args(aclshmem_my_pe() / 2, (aclshmem_n_pes() + 1) / 2,
					     2 << 20, uid, &attr) ||
	    aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_UNIQUEID, &attr))
		return -1;

	/* The new instance is current, so only the even PEs take part in these. */
	counter = aclshmem_calloc(1, sizeof(*counter));
	if (!counter)
		return -1;
	aclshmem_int32_atomic_inc(counter, 0);
	aclshmem_barrier_all();
	count = aclshmem_int32_g(counter, 0);
	return aclshmemx_instance_ctx_set(0) ? -1 : count;
}

int main(void)
{
	aclshmemx_uniqueid_t *shared, uid;
	int ok = 1;

	if (aclshmem_init())
		return EXIT_FAILURE;
	shared = aclshmem_malloc(sizeof(*shared));
	if (!shared || (aclshmem_my_pe() == 0 && aclshmemx_get_uniqueid(shared)))
		return EXIT_FAILURE;
	aclshmem_barrier_all();
	aclshmem_getmem(&uid, shared, sizeof(uid), 0);

	if (aclshmem_my_pe() % 2 == 0) {
		int count = count_even_pes(&uid);

		ok = count == (aclshmem_n_pes() + 1) / 2;
		printf("instances: %s, PE %d of %d is also one of %d\n", ok ? "ok" : "FAILED",
		       aclshmem_my_pe(), aclshmem_n_pes(), count);
		if (aclshmemx_finalize(EVEN_PES))
			return EXIT_FAILURE;
	}
	return aclshmem_finalize() || !ok ? EXIT_FAILURE : EXIT_SUCCESS;
}
