// SPDX-License-Identifier: MIT
#include "mc2/context.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/split.h"
#include "mc2/record.h"

static size_t window_pitch(size_t window_bytes)
{
	return roundup(window_bytes, 2 * CACHE_LINE);
}

char *mc2_window(const aclshmemx_mc2_ctx_t *ctx, bool out)
{
	return ctx->block.base + MC2_STAGING_BYTES + out * window_pitch(ctx->window_bytes);
}

static int64_t block_bytes(size_t window_bytes, const char *call)
{
	if (window_bytes > ACLSHMEM_MAX_LOCAL_SIZE / 2)
		return REFUSE("%s: two windows of %zu bytes fit in no heap", call, window_bytes);
	return (int64_t)(MC2_STAGING_BYTES + 2 * window_pitch(window_bytes));
}

int64_t aclshmemx_mc2_ctx_size(size_t window_bytes)
{
	return block_bytes(window_bytes, __func__);
}

static void describe_checksum(struct text *text, uint64_t checksum)
{
	text_add(text, "a group_name, window_bytes and memory whose checksum is %" PRIx64,
		 checksum);
}

/* The server's collectives go on a copy of the team, so they cannot mix with the program's. */
static int open_block(aclshmemx_mc2_ctx_t *ctx, struct team *parent, void *memory, size_t bytes,
		      const char *call)
{
	struct round round = { .call = call,
			       .kind = ROUND_MC2_CREATE,
			       .arg = ctx->window_bytes,
			       .describe_arg = describe_checksum };
	aclshmem_team_t copy;
	int error = team_block_check_memory(parent, memory, bytes, call) ?:
			    split_strided(parent, 0, 1, parent->size, &copy);

	if (error)
		return error;
	for (const char *letter = ctx->name; *letter; letter++)
		round.arg = checksum_add(round.arg, (unsigned char)*letter);
	round.team = team_find(parent->instance, copy);
	error = team_block_open(&ctx->block, &round, memory, bytes);
	if (error)
		team_destroy(round.team);
	return error;
}

int aclshmemx_mc2_ctx_create(aclshmem_team_t team, const char *group_name, size_t window_bytes,
			     void *memory, aclshmemx_mc2_ctx_t **result)
{
	int64_t bytes = block_bytes(window_bytes, __func__);
	aclshmemx_mc2_ctx_t *ctx;
	struct team *parent;
	int error;

	if (!result)
		return REFUSE("%s: ctx is NULL", __func__);
	*result = NULL;
	if (bytes < 0 || !mc2_text_is_valid(group_name, "group_name", __func__))
		return ACLSHMEM_INVALID_PARAM;
	error = team_request(__func__, team, &parent);
	if (error)
		return error;
	ctx = calloc(1, sizeof(*ctx));
	if (ctx)
		ctx->server = stream_create();
	if (!ctx || !ctx->server) {
		free(ctx);
		return error_report(ACLSHMEM_MALLOC_FAILED, "%s: out of memory", __func__);
	}
	memcpy(ctx->name, group_name, strlen(group_name) + 1);
	ctx->window_bytes = window_bytes;
	ctx->timeout = ACLSHMEMX_MC2_TIMEOUT_MS * NS_PER_MS;
	pthread_mutex_init(&ctx->lock, NULL);
	error = open_block(ctx, parent, memory, bytes, __func__);
	if (error) {
		stream_destroy(ctx->server, __func__);
		free(ctx);
		return error;
	}
	*result = ctx;
	return 0;
}

int aclshmemx_mc2_ctx_destroy(aclshmemx_mc2_ctx_t *ctx)
{
	struct round round = { .call = __func__, .kind = ROUND_MC2_DESTROY };
	int client_error, error;

	if (!ctx)
		return 0;
	pthread_mutex_lock(&ctx->lock);
	client_error = mc2_retire_client(ctx, __func__);
	pthread_mutex_unlock(&ctx->lock);
	stream_destroy(ctx->server, __func__);
	round.timeout = ctx->timeout;
	error = team_block_close(&ctx->block, &round);
	if (error != ACLSHMEM_NOT_INITED)
		team_destroy(ctx->block.team);
	free(ctx);
	return client_error ?: error;
}

int mc2_check_context(const aclshmemx_mc2_ctx_t *ctx, const char *call)
{
	if (ctx)
		return team_block_check(&ctx->block, call) ? ACLSHMEM_INVALID_PARAM : 0;
	REFUSE("%s: ctx is NULL", call);
	return ACLSHMEM_INVALID_PARAM;
}

int aclshmemx_mc2_set_timeout(aclshmemx_mc2_ctx_t *ctx, uint32_t timeout_ms)
{
	if (mc2_check_context(ctx, __func__))
		return ACLSHMEM_INVALID_PARAM;
	if (!timeout_ms)
		return REFUSE("%s: timeout_ms is 0", __func__);
	ctx->timeout = timeout_ms * NS_PER_MS;
	return 0;
}

static void *window_on(const aclshmemx_mc2_ctx_t *ctx, int rank, bool out, const char *call)
{
	if (mc2_check_context(ctx, call) || rank < 0 || rank >= ctx->block.size)
		return NULL;
	return team_address_on(ctx->block.team, mc2_window(ctx, out), rank);
}

void *aclshmemx_mc2_window_in(const aclshmemx_mc2_ctx_t *ctx, int rank)
{
	return window_on(ctx, rank, false, __func__);
}

void *aclshmemx_mc2_window_out(const aclshmemx_mc2_ctx_t *ctx, int rank)
{
	return window_on(ctx, rank, true, __func__);
}

int aclshmemx_mc2_rank_id(const aclshmemx_mc2_ctx_t *ctx)
{
	return mc2_check_context(ctx, __func__) ?: ctx->block.rank;
}

int aclshmemx_mc2_rank_dim(const aclshmemx_mc2_ctx_t *ctx)
{
	return mc2_check_context(ctx, __func__) ?: ctx->block.size;
}
