// SPDX-License-Identifier: GPL-2.0-only
/* Pinned memory as the engines see it: contiguous extents, found by offset. */
#include <linux/bsearch.h>
#include <linux/slab.h>

#include "compat.h"
#include "dma.h"
#include "memory.h"

/* Extents are reached through the direct map, and 64-bit signals must be atomic. */
static_assert(IS_ENABLED(CONFIG_64BIT), "aclshmem needs a 64-bit kernel");

void aclshmem_memory_init(struct aclshmem_memory *memory)
{
	xa_init_flags(&memory->chunks, XA_FLAGS_ACCOUNT);
}

void aclshmem_memory_destroy(struct aclshmem_memory *memory)
{
	struct aclshmem_chunk *chunk;
	unsigned long index;

	xa_for_each(&memory->chunks, index, chunk) {
		aclshmem_chunk_put(chunk);
		cond_resched();
	}
	xa_destroy(&memory->chunks);
}

static bool continues(const struct aclshmem_extent *extent, struct page *page)
{
	unsigned int nr_pages = extent->length >> PAGE_SHIFT;

	return page == extent->page + nr_pages &&
	       page_to_pfn(page) == page_to_pfn(extent->page) + nr_pages &&
	       page_zone(page) == page_zone(extent->page);
}

/* Appends pages of one folio to the *@nr_extents that a chunk has so far. */
void aclshmem_extents_append(struct aclshmem_extent *extents, unsigned int *nr_extents,
			     struct page *page, unsigned int nr_pages)
{
	struct aclshmem_extent *last = *nr_extents ? &extents[*nr_extents - 1] : NULL;

	if (last && continues(last, page))
		last->length += nr_pages << PAGE_SHIFT;
	else
		extents[(*nr_extents)++] = (struct aclshmem_extent){
			.page = page,
			.start = last ? last->start + last->length : 0,
			.length = nr_pages << PAGE_SHIFT,
		};
}

/* On success the memory owns the pages and their charge. */
int aclshmem_memory_add(struct aclshmem_memory *memory, unsigned long index,
			const struct aclshmem_extent *extents, unsigned int nr_extents,
			const struct aclshmem_pin *pin)
{
	struct aclshmem_chunk *chunk;
	int error;

	chunk = kmalloc(struct_size(chunk, extents, nr_extents), GFP_KERNEL_ACCOUNT);
	if (!chunk)
		return -ENOMEM;
	kref_init(&chunk->kref);
	chunk->pin = *pin;
	INIT_LIST_HEAD(&chunk->mappings);
	chunk->nr_extents = nr_extents;
	memcpy(chunk->extents, extents, flex_array_size(chunk, extents, nr_extents));

	error = xa_insert(&memory->chunks, index, chunk, GFP_KERNEL_ACCOUNT);
	if (error)
		kfree(chunk);
	return error;
}

static int compare_with_extent(const void *key, const void *element)
{
	const struct aclshmem_extent *extent = element;
	u32 offset = *(const u32 *)key;

	if (offset < extent->start)
		return -1;
	return offset - extent->start >= extent->length;
}

/* @chunk has the byte at @offset of its memory. */
struct aclshmem_span aclshmem_chunk_span(struct aclshmem_chunk *chunk, u64 offset)
{
	u32 in_chunk = offset % ACLSHMEM_CHUNK_SIZE;
	struct aclshmem_span span = { .chunk = chunk };

	span.extent = __inline_bsearch(&in_chunk, span.chunk->extents, span.chunk->nr_extents,
				       sizeof(*span.extent), compare_with_extent);
	span.offset = in_chunk - span.extent->start;
	return span;
}

/* Sets up a mapping of heaps or rings, such that every fault is within @size bytes. */
int aclshmem_memory_map(struct vm_area_struct *vma, u64 size,
			const struct vm_operations_struct *ops)
{
	if (!(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	if (!aclshmem_range_fits(vma->vm_pgoff, vma_pages(vma), size >> PAGE_SHIFT))
		return -ERANGE;
	/* A core dump would commit every page of the heaps. */
	vm_flags_set(vma, VM_DONTEXPAND | VM_DONTDUMP);
	vma->vm_ops = ops;
	return 0;
}

static void chunk_release(struct kref *kref)
{
	struct aclshmem_chunk *chunk = container_of(kref, struct aclshmem_chunk, kref);

	aclshmem_dma_forget_chunk(chunk);
	chunk->pin.release(chunk);
	kfree(chunk);
}

/* May sleep. */
void aclshmem_chunk_put(struct aclshmem_chunk *chunk)
{
	kref_put(&chunk->kref, chunk_release);
}
