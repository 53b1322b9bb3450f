// SPDX-License-Identifier: GPL-2.0-only
/* A user's program, built outside the checkout against what was installed. */
#include <stdio.h>

#include <acl/acl.h>
#include <linux/aclshmem.h>
#include <shmem.h>

int main(void)
{
	int32_t *sum;

	if (aclshmem_init())
		return 1;
	sum = aclshmem_calloc(1, sizeof(*sum));
	if (!sum)
		return 1;
	aclshmem_int32_atomic_add(sum, aclshmem_my_pe() + 1, 0);
	aclshmem_barrier_all();
	if (!aclshmem_my_pe())
		printf("sum %d on %s\n", *sum, aclshmemx_backend());
	return aclshmem_finalize();
}
