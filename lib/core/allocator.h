/* SPDX-License-Identifier: MIT */
/*
 * Best-fit allocation of offsets, in time logarithmic in the number of blocks. The result depends
 * only on which blocks are live, so PEs that make the same calls get the same offsets. Records are
 * in private memory. The caller serialises.
 */
#ifndef CORE_ALLOCATOR_H
#define CORE_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>

#define ALLOCATOR_UNIT 16

struct block {
	size_t offset;
	size_t size; /* a multiple of ALLOCATOR_UNIT */
	size_t requested; /* 0 if the block is free */
	struct block *before, *after;
	struct block *same_hash;
};

struct allocator {
	struct block *first;
	struct block **live; /* a hash table by offset */
	unsigned int hash_bits;
	size_t live_count;
	bool keeps_order;
	void *ordered; /* with keeps_order, the live blocks by offset */
	void *free; /* by size, then offset */
	size_t free_bound; /* no block in that tree is larger */
	/* Free blocks that change too often for the tree: the heap's last, and the newest other. */
	struct block *top, *recent;
	struct block *spares; /* unused records, linked by @after */
	size_t free_bytes;
};

/* These two return 0, -ENOMEM if there is no memory for records, or -ENOSPC if nothing fits. */
int allocator_init(struct allocator *allocator, size_t offset, size_t size, bool keeps_order);
int allocator_take(struct allocator *allocator, size_t bytes, size_t alignment,
		   struct block **block);
void allocator_give_back(struct allocator *allocator, struct block *block);
/* The live block that starts at @offset, or NULL. */
struct block *allocator_at(const struct allocator *allocator, size_t offset);
/* The live block that holds @offset, or NULL. Without keeps_order it takes linear time. */
struct block *allocator_find(const struct allocator *allocator, size_t offset);
void allocator_destroy(struct allocator *allocator);

#endif
