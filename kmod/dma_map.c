// SPDX-License-Identifier: GPL-2.0-only
/*
 * DMA mappings. Where a mapping needs no synchronisation, a whole extent is mapped once and stays
 * so until its chunk or the channel goes. Elsewhere exactly the bytes of each transfer are mapped:
 * synchronising more would overwrite what others have stored beside them.
 */
#include <linux/dma-mapping.h>
#include <linux/slab.h>

#include "dma.h"

/* The addresses of a chunk's extents for one channel; DMA_MAPPING_ERROR until first used. */
struct mapping {
	struct list_head chunk_node;
	struct list_head channel_node;
	struct aclshmem_chunk *chunk;
	struct aclshmem_channel *channel;
	dma_addr_t addresses[];
};

/* Covers both kinds of list. A transfer holds its chunks and its channel, and so its mappings. */
static DEFINE_MUTEX(mappings_lock);

static enum dma_data_direction direction_of(const struct aclshmem_chunk *chunk)
{
	return chunk->pin.writable ? DMA_BIDIRECTIONAL : DMA_TO_DEVICE;
}

static void unmap_extent(struct mapping *mapping, unsigned int i)
{
	dma_unmap_page_attrs(mapping->channel->dev, mapping->addresses[i],
			     mapping->chunk->extents[i].length, direction_of(mapping->chunk),
			     DMA_ATTR_SKIP_CPU_SYNC);
	mapping->addresses[i] = DMA_MAPPING_ERROR;
}

static void map_extent(struct mapping *mapping, unsigned int i)
{
	const struct aclshmem_extent *extent = &mapping->chunk->extents[i];
	struct device *dev = mapping->channel->dev;
	dma_addr_t address;

	address = dma_map_page_attrs(dev, extent->page, 0, extent->length,
				     direction_of(mapping->chunk),
				     DMA_ATTR_SKIP_CPU_SYNC | DMA_ATTR_NO_WARN);
	if (dma_mapping_error(dev, address))
		return;
	mapping->addresses[i] = address;
	if (dma_need_sync(dev, address)) {
		unmap_extent(mapping, i);
		mapping->channel->keeps_mappings = false;
	}
}

static struct mapping *get_mapping(struct aclshmem_channel *channel, struct aclshmem_chunk *chunk)
{
	struct mapping *mapping;
	unsigned int i;

	list_for_each_entry(mapping, &chunk->mappings, chunk_node)
		if (mapping->channel == channel)
			return mapping;

	mapping = kmalloc(struct_size(mapping, addresses, chunk->nr_extents),
			  GFP_KERNEL | __GFP_NOWARN);
	if (!mapping)
		return NULL;
	mapping->chunk = chunk;
	mapping->channel = channel;
	for (i = 0; i < chunk->nr_extents; i++)
		mapping->addresses[i] = DMA_MAPPING_ERROR;
	list_add(&mapping->chunk_node, &chunk->mappings);
	list_add(&mapping->channel_node, &channel->mappings);
	return mapping;
}

static dma_addr_t kept_address(struct aclshmem_channel *channel, const struct aclshmem_span *span)
{
	unsigned int i = span->extent - span->chunk->extents;
	dma_addr_t address = DMA_MAPPING_ERROR;
	struct mapping *mapping;

	if (!channel->keeps_mappings)
		return address;
	mutex_lock(&mappings_lock);
	mapping = get_mapping(channel, span->chunk);
	if (mapping && mapping->addresses[i] == DMA_MAPPING_ERROR)
		map_extent(mapping, i);
	if (mapping && mapping->addresses[i] != DMA_MAPPING_ERROR)
		address = mapping->addresses[i] + span->offset;
	mutex_unlock(&mappings_lock);
	return address;
}

static int map_side(struct aclshmem_transfer *transfer, const struct aclshmem_span *span,
		    enum dma_data_direction direction, struct aclshmem_dma_address *side)
{
	struct device *dev = transfer->channel->dev;
	size_t length = transfer->piece.length;

	side->address = kept_address(transfer->channel, span);
	side->temporary = side->address == DMA_MAPPING_ERROR;
	if (!side->temporary)
		return 0;

	/* Synchronising is explicit, so that a failed transfer can leave it out. */
	side->address =
		dma_map_page_attrs(dev, aclshmem_span_page(span), offset_in_page(span->offset),
				   length, direction, DMA_ATTR_SKIP_CPU_SYNC | DMA_ATTR_NO_WARN);
	if (dma_mapping_error(dev, side->address))
		return -ENOMEM;
	dma_sync_single_for_device(dev, side->address, length, direction);
	return 0;
}

static void unmap_side(struct aclshmem_transfer *transfer, enum dma_data_direction direction,
		       const struct aclshmem_dma_address *side)
{
	if (side->temporary)
		dma_unmap_page_attrs(transfer->channel->dev, side->address, transfer->piece.length,
				     direction, DMA_ATTR_SKIP_CPU_SYNC);
}

/* Called only by the channel's issue worker. */
int aclshmem_dma_map(struct aclshmem_transfer *transfer)
{
	int error = map_side(transfer, &transfer->piece.src, DMA_TO_DEVICE, &transfer->src);

	if (error)
		return error;
	error = map_side(transfer, &transfer->piece.dst, DMA_FROM_DEVICE, &transfer->dst);
	if (error)
		unmap_side(transfer, DMA_TO_DEVICE, &transfer->src);
	return error;
}

/* Any context. */
void aclshmem_dma_unmap(struct aclshmem_transfer *transfer, bool copied)
{
	if (copied && transfer->dst.temporary)
		dma_sync_single_for_cpu(transfer->channel->dev, transfer->dst.address,
					transfer->piece.length, DMA_FROM_DEVICE);
	unmap_side(transfer, DMA_FROM_DEVICE, &transfer->dst);
	unmap_side(transfer, DMA_TO_DEVICE, &transfer->src);
}

static void forget(struct mapping *mapping)
{
	unsigned int i;

	for (i = 0; i < mapping->chunk->nr_extents; i++)
		if (mapping->addresses[i] != DMA_MAPPING_ERROR)
			unmap_extent(mapping, i);
	list_del(&mapping->chunk_node);
	list_del(&mapping->channel_node);
	kfree(mapping);
	cond_resched();
}

void aclshmem_dma_forget_chunk(struct aclshmem_chunk *chunk)
{
	struct mapping *mapping, *next;

	mutex_lock(&mappings_lock);
	list_for_each_entry_safe(mapping, next, &chunk->mappings, chunk_node)
		forget(mapping);
	mutex_unlock(&mappings_lock);
}

void aclshmem_dma_forget_channel(struct aclshmem_channel *channel)
{
	struct mapping *mapping, *next;

	mutex_lock(&mappings_lock);
	list_for_each_entry_safe(mapping, next, &channel->mappings, channel_node)
		forget(mapping);
	mutex_unlock(&mappings_lock);
}
