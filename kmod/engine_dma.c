// SPDX-License-Identifier: GPL-2.0-only
/* The dmaengine engine: decides which bytes go by DMA, and cuts them to fit a channel. */
#include <linux/dma-mapping.h>
#include <linux/sizes.h>

#include "dma.h"
#include "settings.h"
#include "trace.h"

/*
 * What it costs the CPU to start a transfer, in bytes that it could have copied instead. It also
 * bounds a slice of tiny transfers, and so how long a kill has to wait.
 */
#define TRANSFER_COST SZ_8K

static bool wants_dma(const struct aclshmem_sqe *sqe)
{
	if (sqe->flags & ACLSHMEM_SQE_CPU_ONLY)
		return false;
	return (sqe->flags & ACLSHMEM_SQE_PREFER_DMA) ||
	       sqe->length >= aclshmem_setting(dma_threshold);
}

/* Shortens the piece to bytes that the channel can copy or, returning false, that it cannot. */
static bool fit_to_channel(const struct aclshmem_channel *channel, struct aclshmem_piece *piece)
{
	/* Extents start on pages, and no channel that needs more alignment than that is taken. */
	size_t head = -(size_t)piece->dst.offset & (channel->dst_align - 1);

	if (piece->length < head + channel->dst_align ||
	    !IS_ALIGNED(piece->src.offset + head, channel->src_align))
		return false;
	if (head) {
		piece->length = head;
		return false;
	}
	piece->length = round_down(min(piece->length, channel->max_length), channel->dst_align);
	return true;
}

static int dma_copy(struct aclshmem_request *request, struct aclshmem_piece *piece)
{
	struct aclshmem_channel *channel;
	int result = -EOPNOTSUPP;

	if (!wants_dma(&request->sqe) || piece->length < dma_get_cache_alignment())
		return -EOPNOTSUPP;
	if (aclshmem_transfers_full(request->queue))
		return -EBUSY;

	channel = aclshmem_pool_lock_channel(page_to_nid(piece->dst.extent->page),
					     &request->pool_exhausted);
	if (!channel)
		return -EOPNOTSUPP;
	/* Without memory for a transfer, too, the CPU does the copy. */
	if (fit_to_channel(channel, piece) && !aclshmem_channel_add(channel, request, piece)) {
		trace_aclshmem_issue(request, channel->info.id, piece->length);
		request->used_dma = true;
		piece->budget -= TRANSFER_COST;
		result = 0;
	}
	aclshmem_pool_unlock();
	return result;
}

const struct aclshmem_engine aclshmem_dma_engine = {
	.copy = dma_copy,
	.disown = aclshmem_pool_disown,
	.describe = aclshmem_pool_describe,
};
