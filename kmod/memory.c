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

static bool starts_extent(struct page **pages, unsigned int i)
{
	return !i || pages[i] != pages[i - 1] + 1 ||
	       page_to_pfn(pages[i]) != page_to_pfn(pages[i - 1]) + 1 ||
	       page_zone(pages[i]) != page_zone(pages[i - 1]);
}

/* On success the memory owns the pages and their charge. */
int aclshmem_memory_add(struct aclshmem_memory *memory, unsigned long index, struct page **pages,
			unsigned int nr_pages, const struct aclshmem_pin *pin)
{
	unsigned int i, nr_extents = 0;
	struct aclshmem_chunk *chunk;
	int error;

	for (i = 0; i < nr_pages; i++)
		nr_extents += starts_extent(pages, i);
	chunk = kzalloc(struct_size(chunk, extents, nr_extents), GFP_KERNEL_ACCOUNT);
	if (!chunk)
		return -ENOMEM;
	kref_init(&chunk->kref);
	chunk->pin = *pin;
	INIT_LIST_HEAD(&chunk->mappings);
	for (i = 0; i < nr_pages; i++) {
		if (starts_extent(pages, i)) {
			chunk->extents[chunk->nr_extents].page = pages[i];
			chunk->extents[chunk->nr_extents++].start = i << PAGE_SHIFT;
		}
		chunk->extents[chunk->nr_extents - 1].length += PAGE_SIZE;
	}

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

/* The byte at @offset must have been added. */
struct aclshmem_span aclshmem_memory_span(struct aclshmem_memory *memory, u64 offset)
{
	u32 in_chunk = offset % ACLSHMEM_CHUNK_SIZE;
	struct aclshmem_span span;

	span.chunk = xa_load(&memory->chunks, offset / ACLSHMEM_CHUNK_SIZE);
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
