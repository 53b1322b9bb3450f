/* SPDX-License-Identifier: GPL-2.0-only */
/* A context, and a client with one record for each collective that it can run. */
#ifndef SELFTESTS_COLLECTIVE_MC2_H
#define SELFTESTS_COLLECTIVE_MC2_H

#include "model.h"

#define WINDOW (64 * KIB)
#define INT32 ACLSHMEMX_MC2_INT32
#define SUM ACLSHMEMX_MC2_REDUCE_SUM
#define SET(name, ...) CHECK_OK(aclshmemx_mc2_config_set_##name(&config, __VA_ARGS__))
#define REFUSED(call, regex) CHECK_LOGS(CHECK_EQ(call, -1), regex)

static aclshmemx_mc2_config_t config;
static aclshmemx_mc2_ctx_t *ctx;
static struct {
	aclshmemx_mc2_init_tiling_t header;
	aclshmemx_mc2_cc_tiling_t records[ACLSHMEMX_MC2_MAX_CC_TILINGS];
} tiling;

static inline void open_context_on(aclshmem_team_t team, void *memory)
{
	CHECK_OK(aclshmemx_mc2_config_init(&config, "group", ACLSHMEMX_MC2_CMD_ALLREDUCE, ""));
	CHECK_OK(aclshmemx_mc2_ctx_create(team, "group", WINDOW, memory, &ctx));
}

static inline void open_context(void)
{
	open_context_on(ACLSHMEM_TEAM_WORLD, NULL);
}

static inline void write_record(int op_type)
{
	SET(op_type, op_type);
	CHECK_OK(aclshmemx_mc2_get_cc_tiling(&config, &tiling.records[tiling.header.count]));
}

static inline void write_all_records(void)
{
	static const int op_types[] = {
		ACLSHMEMX_MC2_CMD_ALLREDUCE,	  ACLSHMEMX_MC2_CMD_ALLGATHER,
		ACLSHMEMX_MC2_CMD_REDUCE_SCATTER, ACLSHMEMX_MC2_CMD_ALLTOALL,
		ACLSHMEMX_MC2_CMD_ALLTOALLV,	  ACLSHMEMX_MC2_CMD_BATCH_WRITE,
	};

	CHECK_OK(aclshmemx_mc2_get_init_tiling(&config, &tiling.header));
	for (size_t i = 0; i < COUNT_OF(op_types); i++)
		write_record(op_types[i]);
}

static inline void init_and_bind(aclshmemx_mc2_ctx_t *context, uint32_t records)
{
	CHECK_OK(aclshmemx_mc2_init(context, &tiling.header));
	for (uint32_t i = 0; i < records; i++)
		CHECK_OK(aclshmemx_mc2_set_cc_tiling(context, tiling.header.offset[i]));
}

static inline void begin_client(void)
{
	write_all_records();
	init_and_bind(ctx, tiling.header.count);
}

static inline void close_context(void)
{
	CHECK_OK(aclshmemx_mc2_finalize(ctx, true));
	CHECK_OK(aclshmemx_mc2_ctx_destroy(ctx));
}

#endif
