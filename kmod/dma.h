/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ACLSHMEM_DMA_H
#define ACLSHMEM_DMA_H

#include <linux/dmaengine.h>

#include "engine.h"

/* The fewest descriptors that a known provider has, and plenty to keep one busy. */
#define ACLSHMEM_MAX_ISSUED 32

/*
 * What a provider's callback is given. Whoever takes the transfer out of it ends the transfer, so
 * a callback that comes after the driver has given up on it finds nothing.
 */
struct aclshmem_ticket {
	struct aclshmem_transfer *transfer;
	u64 reusable_at; /* jiffies; puts time between such a callback and the next transfer */
};

/* One side of a transfer, as the device sees it. */
struct aclshmem_dma_address {
	dma_addr_t address;
	bool temporary; /* mapped for this transfer alone */
};

/* One dmaengine descriptor's worth of a request. It holds the piece's two chunks. */
struct aclshmem_transfer {
	struct list_head node; /* on one of the channel's lists */
	struct aclshmem_channel *channel;
	/* Under channel->lock. NULL once it has been reported, or its queue has closed. */
	struct aclshmem_request *request;
	struct aclshmem_piece piece;
	struct aclshmem_ticket *ticket;
	struct aclshmem_dma_address dst;
	struct aclshmem_dma_address src;
};

/*
 * A channel that the driver has used. The record keeps its counters, and the fact that it
 * stalled, for as long as the provider has the channel registered.
 */
struct aclshmem_channel {
	struct list_head node; /* in the pool, by ID */
	struct dma_chan_dev *identity; /* the channel's class device, which outlives it */

	/* Set when the channel is taken, and constant while it has transfers. */
	struct device *dev; /* the device that memory is mapped for; NULL while given back */
	size_t src_align;
	size_t dst_align; /* of the length too */
	size_t max_length;
	unsigned int max_issued;
	bool in_order;

	/* Handed out by the issue worker. */
	struct aclshmem_ticket tickets[ACLSHMEM_MAX_ISSUED];

	/* Of a descriptor that follows the stalled ones, or 0. Owned by the pool's review. */
	dma_cookie_t marker;

	/* Owned by dma_map.c. */
	struct list_head mappings;
	bool keeps_mappings;

	spinlock_t lock; /* covers the rest; the provider's callback takes it */
	struct aclshmem_engine_info info;
	struct list_head waiting; /* not yet given to the provider */
	struct list_head issued; /* the provider has them, or is being given one; oldest first */
	struct list_head refused; /* to be copied by the CPU instead */
	struct list_head done; /* to be freed */
	unsigned int nr_transfers; /* on all four; while not 0, the module is held */
	unsigned int nr_issued;
	bool submitting;
	int fault; /* an errno to announce */
	unsigned long oldest_since; /* jiffies, when the head of issued got there */
	unsigned long last_completion;
	unsigned long last_used;

	struct delayed_work issue_work;
	struct work_struct finish_work;
};

/*
 * NULL once the provider has removed the channel, which idxd then frees even if a client has it.
 * dmaengine clears the pointer and then deletes the class device, taking that device's lock. So
 * the result can be used for as long as the caller holds the lock, and not otherwise.
 */
static inline struct dma_chan *aclshmem_chan_of(struct dma_chan_dev *identity)
{
	return READ_ONCE(identity->chan);
}

/* dma_pool.c */
struct aclshmem_channel *aclshmem_pool_lock_channel(int node, bool *exhausted);
void aclshmem_pool_unlock(void);
unsigned int aclshmem_pool_available(void);
void aclshmem_pool_review(void);
void aclshmem_pool_disown(struct aclshmem_queue *queue);
bool aclshmem_pool_describe(u32 id, struct aclshmem_engine_info *info);
void aclshmem_pool_exit(void);

/* dma_channel.c */
extern struct workqueue_struct *aclshmem_dma_workqueue;

void aclshmem_channel_init(struct aclshmem_channel *channel);
int aclshmem_channel_add(struct aclshmem_channel *channel, struct aclshmem_request *request,
			 const struct aclshmem_piece *piece);
void aclshmem_channel_disown(struct aclshmem_channel *channel, struct aclshmem_queue *queue);
void aclshmem_channel_check_stall(struct aclshmem_channel *channel);
void aclshmem_channel_describe(struct aclshmem_channel *channel, struct aclshmem_engine_info *info);

/* dma_map.c */
int aclshmem_dma_map(struct aclshmem_transfer *transfer);
void aclshmem_dma_unmap(struct aclshmem_transfer *transfer, bool copied);
void aclshmem_dma_forget_chunk(struct aclshmem_chunk *chunk);
void aclshmem_dma_forget_channel(struct aclshmem_channel *channel);

#endif
