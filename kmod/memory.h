/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ACLSHMEM_MEMORY_H
#define ACLSHMEM_MEMORY_H

#include <linux/kref.h>
#include <linux/mm.h>
#include <linux/xarray.h>
#include <uapi/linux/aclshmem.h>

#define ACLSHMEM_CHUNK_PAGES (ACLSHMEM_CHUNK_SIZE >> PAGE_SHIFT)

/* Physically contiguous pages on one node, @start bytes into their chunk. */
struct aclshmem_extent {
	struct page *page;
	u32 start;
	u32 length;
};

struct aclshmem_chunk;

/* Where a chunk's pages came from. */
struct aclshmem_pin {
	/* Lets go of the pages, and takes them off the accounts. */
	void (*release)(const struct aclshmem_chunk *chunk);
	union {
		kuid_t uid; /* of a heap */
		struct aclshmem_buffer_charge *charge; /* of a buffer */
	};
	bool writable;
};

/*
 * Up to ACLSHMEM_CHUNK_SIZE bytes of pinned pages. DMA transfers hold references to chunks, not to
 * heaps or buffers, so a stalled channel keeps little more than the pages it may still touch.
 */
struct aclshmem_chunk {
	struct kref kref;
	struct aclshmem_pin pin;
	struct list_head mappings; /* owned by dma_map.c */
	unsigned int nr_extents;
	struct aclshmem_extent extents[];
};

/* The pages of a heap or buffer, by offset. Chunks stay until the memory is destroyed. */
struct aclshmem_memory {
	struct xarray chunks;
};

/* The bytes from some offset to the end of its extent. */
struct aclshmem_span {
	struct aclshmem_chunk *chunk;
	const struct aclshmem_extent *extent;
	u32 offset; /* into the extent */
};

static inline size_t aclshmem_span_length(const struct aclshmem_span *span)
{
	return span->extent->length - span->offset;
}

static inline struct page *aclshmem_span_page(const struct aclshmem_span *span)
{
	return span->extent->page + (span->offset >> PAGE_SHIFT);
}

static inline void *aclshmem_span_address(const struct aclshmem_span *span)
{
	return page_address(span->extent->page) + span->offset;
}

static inline bool aclshmem_range_fits(u64 offset, u64 length, u64 size)
{
	return offset <= size && length <= size - offset;
}

/* NULL if it has not been added. */
static inline struct aclshmem_chunk *aclshmem_memory_chunk(struct aclshmem_memory *memory,
							   unsigned long index)
{
	return xa_load(&memory->chunks, index);
}

void aclshmem_memory_init(struct aclshmem_memory *memory);
void aclshmem_memory_destroy(struct aclshmem_memory *memory);
void aclshmem_extents_append(struct aclshmem_extent *extents, unsigned int *nr_extents,
			     struct page *page, unsigned int nr_pages);
int aclshmem_memory_add(struct aclshmem_memory *memory, unsigned long index,
			const struct aclshmem_extent *extents, unsigned int nr_extents,
			const struct aclshmem_pin *pin);
struct aclshmem_span aclshmem_chunk_span(struct aclshmem_chunk *chunk, u64 offset);
int aclshmem_memory_map(struct vm_area_struct *vma, u64 size,
			const struct vm_operations_struct *ops);
void aclshmem_chunk_put(struct aclshmem_chunk *chunk);

/* The byte at @offset must have been added. */
static inline struct aclshmem_span aclshmem_memory_span(struct aclshmem_memory *memory, u64 offset)
{
	return aclshmem_chunk_span(aclshmem_memory_chunk(memory, offset / ACLSHMEM_CHUNK_SIZE),
				   offset);
}

#endif
