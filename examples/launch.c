// SPDX-License-Identifier: MIT
/*
 * An all-gather written as a kernel. Each block sends its own slice of the PE's input to every PE.
 * As on the NPU, all blocks call the barrier.
 *
 *   aclshmem-run -n 4 launch
 */
#include <acl/acl.h>
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	BLOCKS = 4,
	COUNT = BLOCKS * 256
};

struct arguments {
	int32_t input[COUNT];
	int32_t *output; /* symmetric: COUNT elements from each PE */
};

static ACLSHMEM_GLOBAL void all_gather(void *arg)
{
	struct arguments *arguments = arg;
	int slice = COUNT / aclshmemx_block_count(), start = slice * aclshmemx_block_index();

	for (int pe = 0; pe < aclshmem_n_pes(); pe++)
		aclshmem_int32_put_nbi(arguments->output + aclshmem_my_pe() * COUNT + start,
				       arguments->input + start, slice, pe);
	aclshmem_barrier_all();
}

int main(void)
{
	static struct arguments arguments;
	int total, wrong = 0;
	aclrtStream stream;

	if (aclshmem_init() || aclrtCreateStream(&stream))
		return EXIT_FAILURE;
	total = aclshmem_n_pes() * COUNT;
	arguments.output = aclshmem_calloc(total, sizeof(int32_t));
	if (!arguments.output)
		return EXIT_FAILURE;
	for (int i = 0; i < COUNT; i++)
		arguments.input[i] = aclshmem_my_pe() * COUNT + i;

	if (aclshmemx_launch(all_gather, &arguments, BLOCKS, stream) ||
	    aclrtSynchronizeStream(stream))
		return EXIT_FAILURE;

	for (int i = 0; i < total; i++)
		wrong += arguments.output[i] != i;
	printf("launch: %s, PE %d gathered %d of %d elements\n", wrong ? "FAILED" : "ok",
	       aclshmem_my_pe(), total - wrong, total);
	aclrtDestroyStream(stream);
	return aclshmem_finalize() || wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
