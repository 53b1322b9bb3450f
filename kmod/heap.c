// SPDX-License-Identifier: GPL-2.0-only
/*
 * Commits heap pages. They come from a file on a private tmpfs mount, the one source that a module
 * can map with huge pages and that also supports futexes and get_user_pages(). The driver holds a
 * reference to each folio, so none is swapped, migrated or split while the job lives.
 */
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/mount.h>
#include <linux/pagemap.h>
#include <linux/sched/signal.h>
#include <linux/shmem_fs.h>
#include <linux/slab.h>

#include "account.h"
#include "heap.h"

static struct vfsmount *heap_mount;

int __init aclshmem_heap_mount(void)
{
	/* A huge page larger than a chunk would commit more than is accounted for. */
	bool huge = IS_ENABLED(CONFIG_TRANSPARENT_HUGEPAGE) && has_transparent_hugepage() &&
		    PMD_SIZE == ACLSHMEM_CHUNK_SIZE;
	struct file_system_type *tmpfs = get_fs_type("tmpfs");
	char options[] = "huge=within_size";

	if (!tmpfs)
		return -ENODEV;
	heap_mount = vfs_kern_mount(tmpfs, SB_KERNMOUNT, tmpfs->name, huge ? options : NULL);
	return PTR_ERR_OR_ZERO(heap_mount);
}

void aclshmem_heap_unmount(void)
{
	kern_unmount(heap_mount);
}

/* tmpfs also says ENOSPC when memory is short, but here that means a limit. */
static int heap_errno(int error)
{
	return error == -ENOSPC ? -ENOMEM : error;
}

int aclshmem_heaps_init(struct aclshmem_heaps *heaps, u32 nr_regions, u64 stride, kuid_t uid)
{
	struct file *backing;
	u32 i;

	heaps->stride = stride;
	heaps->size = nr_regions * stride;
	heaps->uid = uid;
	heaps->regions = kvcalloc(nr_regions, sizeof(*heaps->regions), GFP_KERNEL_ACCOUNT);
	if (!heaps->regions)
		return -ENOMEM;
	for (i = 0; i < nr_regions; i++)
		mutex_init(&heaps->regions[i].commit_lock);

	backing = shmem_file_setup_with_mnt(heap_mount, KBUILD_MODNAME, heaps->size, VM_NORESERVE);
	if (IS_ERR(backing)) {
		kvfree(heaps->regions);
		return heap_errno(PTR_ERR(backing));
	}
	/* Not movable: long-term pins must stay out of ZONE_MOVABLE and CMA. */
	mapping_set_gfp_mask(backing->f_mapping, GFP_USER);
	mapping_set_unevictable(backing->f_mapping);
	/*
	 * User space reaches this file through its mappings. It must neither remove pages
	 * (MADV_REMOVE, /proc/PID/map_files) nor map it directly and so add pages that no limit
	 * counts (remap_file_pages).
	 */
	backing->f_mode &= ~(FMODE_READ | FMODE_WRITE);
	inode_set_flags(file_inode(backing), S_IMMUTABLE, S_IMMUTABLE);

	heaps->backing = backing;
	aclshmem_memory_init(&heaps->memory);
	return 0;
}

void aclshmem_heaps_destroy(struct aclshmem_heaps *heaps)
{
	aclshmem_memory_destroy(&heaps->memory);
	fput(heaps->backing);
	kvfree(heaps->regions);
}

/* How many of the @limit pages from @page on are in its folio; they share one reference. */
static unsigned int pages_in_folio(struct page *page, unsigned int limit)
{
	struct folio *folio = page_folio(page);

	return min_t(unsigned long, folio_nr_pages(folio) - folio_page_idx(folio, page), limit);
}

static void put_extents(const struct aclshmem_extent *extents, unsigned int nr_extents)
{
	const struct aclshmem_extent *extent;

	for (extent = extents; extent < extents + nr_extents; extent++) {
		unsigned int i, step, nr_pages = extent->length >> PAGE_SHIFT;

		for (i = 0; i < nr_pages; i += step) {
			step = pages_in_folio(extent->page + i, nr_pages - i);
			put_page(extent->page + i);
		}
	}
}

static void release_heap_chunk(const struct aclshmem_chunk *chunk)
{
	aclshmem_uncharge(chunk->pin.uid, ACLSHMEM_PINNED_BYTES, ACLSHMEM_CHUNK_SIZE);
	put_extents(chunk->extents, chunk->nr_extents);
}

/* @extents is scratch space, with room for one per page. */
static int commit_chunk(struct aclshmem_heaps *heaps, unsigned long index,
			struct aclshmem_extent *extents)
{
	const struct aclshmem_pin pin = {
		.release = release_heap_chunk,
		.uid = heaps->uid,
		.writable = true,
	};
	loff_t start = index * ACLSHMEM_CHUNK_SIZE;
	unsigned int count, step, nr_extents = 0;
	int error = 0;

	for (count = 0; count < ACLSHMEM_CHUNK_PAGES; count += step) {
		struct page *page = shmem_read_mapping_page(heaps->backing->f_mapping,
							    (start >> PAGE_SHIFT) + count);

		if (IS_ERR(page)) {
			error = PTR_ERR(page);
			break;
		}
		step = pages_in_folio(page, ACLSHMEM_CHUNK_PAGES - count);
		aclshmem_extents_append(extents, &nr_extents, page, step);
	}
	if (!error)
		error = aclshmem_memory_add(&heaps->memory, index, extents, nr_extents, &pin);
	if (!error)
		return 0;

	put_extents(extents, nr_extents);
	shmem_truncate_range(file_inode(heaps->backing), start, start + ACLSHMEM_CHUNK_SIZE - 1);
	return heap_errno(error);
}

static const struct aclshmem_area nowhere;

#define NO_CHUNK ULONG_MAX

/* The first chunk from @index on that the area touches. It jumps over gaps between rows. */
static unsigned long next_chunk(const struct aclshmem_area *area, unsigned long index)
{
	u64 start = index * ACLSHMEM_CHUNK_SIZE, row = 0;

	if (!area->length)
		return NO_CHUNK;
	/* Find the first row that ends after the start of the chunk. */
	if (start >= area->offset + area->length) {
		if (area->rows == 1 || !area->stride)
			return NO_CHUNK;
		row = (start - area->offset - area->length) / area->stride + 1;
	}
	if (row >= area->rows)
		return NO_CHUNK;
	return max_t(u64, index, (area->offset + row * area->stride) / ACLSHMEM_CHUNK_SIZE);
}

static unsigned long next_missing(struct aclshmem_heaps *heaps, const struct aclshmem_area *area,
				  unsigned long index)
{
	index = next_chunk(area, index);
	while (index != NO_CHUNK && aclshmem_memory_chunk(&heaps->memory, index))
		index = next_chunk(area, index + 1);
	return index;
}

/* What committing @area would pin, if @except were committed already. */
static u64 missing_bytes(struct aclshmem_heaps *heaps, const struct aclshmem_area *area,
			 const struct aclshmem_area *except)
{
	unsigned long index;
	u64 bytes = 0;

	for (index = 0; (index = next_missing(heaps, area, index)) != NO_CHUNK; index++)
		if (next_chunk(except, index) != index)
			bytes += ACLSHMEM_CHUNK_SIZE;
	return bytes;
}

/* Charges for all first, so that a limit refuses at once. Each chunk takes over its part. */
static int commit_locked(struct aclshmem_heaps *heaps, struct aclshmem_region *region,
			 const struct aclshmem_area *area)
{
	u64 reserved = missing_bytes(heaps, area, &nowhere);
	struct aclshmem_extent *extents;
	unsigned long index;
	int error;

	if (!reserved)
		return 0;
	error = aclshmem_charge(heaps->uid, ACLSHMEM_PINNED_BYTES, reserved);
	if (error)
		return error;

	extents = kmalloc_array(ACLSHMEM_CHUNK_PAGES, sizeof(*extents), GFP_KERNEL);
	if (!extents)
		error = -ENOMEM;
	for (index = 0; !error && (index = next_missing(heaps, area, index)) != NO_CHUNK; index++) {
		error = fatal_signal_pending(current) ? -EINTR :
							commit_chunk(heaps, index, extents);
		if (error)
			break;
		reserved -= ACLSHMEM_CHUNK_SIZE;
		WRITE_ONCE(region->pinned_bytes, region->pinned_bytes + ACLSHMEM_CHUNK_SIZE);
		atomic64_add(ACLSHMEM_CHUNK_SIZE, &heaps->pinned_bytes);
		cond_resched();
	}
	kfree(extents);
	aclshmem_uncharge(heaps->uid, ACLSHMEM_PINNED_BYTES, reserved);
	return error;
}

static int commit_area(struct aclshmem_heaps *heaps, const struct aclshmem_area *area)
{
	struct aclshmem_region *region = &heaps->regions[area->offset / heaps->stride];
	int error;

	if (mutex_lock_killable(&region->commit_lock))
		return -EINTR;
	error = commit_locked(heaps, region, area);
	mutex_unlock(&region->commit_lock);
	return error;
}

/*
 * Commits two areas, or neither if a limit forbids it. Never call this from a worker: the memory
 * cgroup and the NUMA policy that apply are those of the current task.
 */
int aclshmem_heaps_commit_both(struct aclshmem_heaps *heaps, const struct aclshmem_area *first,
			       const struct aclshmem_area *second)
{
	u64 first_bytes = missing_bytes(heaps, first, &nowhere);
	u64 second_bytes = missing_bytes(heaps, second, first);
	int error = 0;

	if (first_bytes && second_bytes)
		error = aclshmem_may_charge(heaps->uid, ACLSHMEM_PINNED_BYTES,
					    first_bytes + second_bytes);
	if (!error && first_bytes)
		error = commit_area(heaps, first);
	if (!error && second_bytes)
		error = commit_area(heaps, second);
	return error;
}

int aclshmem_heaps_commit(struct aclshmem_heaps *heaps, u64 offset, u64 length)
{
	const struct aclshmem_area area = { .offset = offset, .length = length, .rows = 1 };

	return aclshmem_heaps_commit_both(heaps, &area, &nowhere);
}
