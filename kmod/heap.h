/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ACLSHMEM_HEAP_H
#define ACLSHMEM_HEAP_H

#include <linux/fs.h>
#include <linux/mutex.h>

#include "memory.h"

/* The heaps of one PE. */
struct aclshmem_region {
	struct mutex commit_lock; /* nests inside mmap_lock */
	u64 pinned_bytes;
};

/* All heaps of a job: region p starts at offset p * stride. */
struct aclshmem_heaps {
	struct aclshmem_memory memory;
	struct file *backing;
	struct aclshmem_region *regions;
	u64 stride;
	u64 size;
	atomic64_t pinned_bytes;
	kuid_t uid;
};

/* Rows of bytes inside one region. It is empty if @rows or @length is 0. */
struct aclshmem_area {
	u64 offset;
	u64 length;
	u64 stride;
	u32 rows;
};

int aclshmem_heap_mount(void);
void aclshmem_heap_unmount(void);
int aclshmem_heaps_init(struct aclshmem_heaps *heaps, u32 nr_regions, u64 stride, kuid_t uid);
void aclshmem_heaps_destroy(struct aclshmem_heaps *heaps);
int aclshmem_heaps_commit(struct aclshmem_heaps *heaps, u64 offset, u64 length);
int aclshmem_heaps_commit_both(struct aclshmem_heaps *heaps, const struct aclshmem_area *first,
			       const struct aclshmem_area *second);

#endif
