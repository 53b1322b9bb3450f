// SPDX-License-Identifier: MIT
/* An MC2 all-gather of size bytes, a round at a time: commit, then wait. */
#include "extras.h"

static aclshmemx_mc2_ctx_t *context;
static struct {
	aclshmemx_mc2_init_tiling_t header;
	aclshmemx_mc2_cc_tiling_t record;
} tiling;

static void create_context(struct trial *trial)
{
	aclshmemx_mc2_config_t config;

	(void)trial;
	must(aclshmemx_mc2_config_init(&config, "bench", ACLSHMEMX_MC2_CMD_ALLGATHER, "") ||
		     aclshmemx_mc2_get_init_tiling(&config, &tiling.header) ||
		     aclshmemx_mc2_get_cc_tiling(&config, &tiling.record),
	     "an MC2 tiling");
	must(aclshmemx_mc2_ctx_create(ACLSHMEM_TEAM_WORLD, "bench", 4096, NULL, &context),
	     "an MC2 context");
}

/* A client has a limited number of handles, so its start and end are a small part of the time. */
static void run_mc2_all_gather(struct trial *trial, int64_t count)
{
	while (count) {
		must(aclshmemx_mc2_init(context, &tiling.header) ||
			     aclshmemx_mc2_set_cc_tiling(context, tiling.header.offset[0]),
		     "starting an MC2 client");
		for (int i = 0; i < ACLSHMEMX_MC2_MAX_HANDLES && count; i++, count--) {
			int handle = aclshmemx_mc2_allgather(context, trial->src, trial->dst,
							     trial->size, ACLSHMEMX_MC2_UINT8, 0, 1,
							     true);

			must(aclshmemx_mc2_wait(context, handle), "an MC2 all-gather");
		}
		must(aclshmemx_mc2_finalize(context, true), "ending an MC2 client");
	}
}

static bool check_mc2_all_gather(struct trial *trial)
{
	return !aclshmemx_mc2_ctx_destroy(context) && has_block_of_each_pe(trial, 0);
}

WORK(mc2_all_gather, .least_size = 1, .room = room_for_all_pes, .prepare = create_context,
     .run = run_mc2_all_gather, .check = check_mc2_all_gather)
