// SPDX-License-Identifier: MIT
#include "core/allocator.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>

#include "base/error.h"

#define FIRST_HASH_BITS 6

/* Live blocks do not overlap, so one that overlaps the key is the one sought. */
static int by_range(const void *key, const void *other)
{
	const struct block *a = key, *b = other;

	return (a->offset >= b->offset + b->size) - (a->offset + a->size <= b->offset);
}

static int by_size(const void *key, const void *other)
{
	const struct block *a = key, *b = other;

	if (a->size != b->size)
		return a->size < b->size ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

struct search {
	struct block least;
	struct block *found;
};

/* Never reports a match, so tfind() walks to a leaf, past the smallest block that is not less. */
static int note_candidate(const void *key, const void *other)
{
	struct search *search = (struct search *)key;

	if (by_size(&search->least, other) > 0)
		return 1;
	search->found = (struct block *)other;
	return -1;
}

static struct block *smallest_free(struct allocator *allocator, size_t size, size_t offset)
{
	struct search search = { .least = { .size = size, .offset = offset } };

	if (size <= allocator->free_bound)
		tfind(&search, &allocator->free, note_candidate);
	if (!search.found && !offset)
		allocator->free_bound = MIN(allocator->free_bound, size - 1);
	if (allocator->top && (!search.found || by_size(allocator->top, search.found) < 0))
		note_candidate(&search, allocator->top);
	return search.found;
}

static size_t padding(const struct block *block, size_t alignment)
{
	return -block->offset & (alignment - 1);
}

static struct block *best_fit(struct allocator *allocator, size_t size, size_t alignment)
{
	struct block *block = smallest_free(allocator, size, 0), *roomy;

	if (!block || padding(block, alignment) <= block->size - size)
		return block;
	roomy = smallest_free(allocator, size + alignment - ALLOCATOR_UNIT, 0);
	if (roomy)
		return roomy;
	/* Only in a heap that is nearly full: some smaller block may happen to be aligned. */
	while (block && padding(block, alignment) > block->size - size)
		block = smallest_free(allocator, block->size, block->offset + 1);
	return block;
}

/* A PE that lost a record would give other offsets than its peers from then on. */
static void insert(struct block *block, void **tree, int (*order)(const void *, const void *))
{
	if (!tsearch(block, tree, order)) {
		error_report(ACLSHMEM_MALLOC_FAILED, "no memory is left for the heap's records");
		error_exit(EXIT_FAILURE);
	}
}

static void add_free(struct allocator *allocator, struct block *block)
{
	if (block->after) {
		insert(block, &allocator->free, by_size);
		allocator->free_bound = MAX(allocator->free_bound, block->size);
	} else {
		allocator->top = block;
	}
}

static void remove_free(struct allocator *allocator, struct block *block)
{
	if (block->after)
		tdelete(block, &allocator->free, by_size);
	else
		allocator->top = NULL;
}

/* Where the live block at @offset is linked, or would be. */
static struct block **link_of(const struct allocator *allocator, size_t offset)
{
	struct block **link =
		&allocator->live[offset * 0x9e3779b97f4a7c15ULL >> (64 - allocator->hash_bits)];

	while (*link && (*link)->offset != offset)
		link = &(*link)->same_hash;
	return link;
}

static void add_to_table(struct allocator *allocator, struct block *block)
{
	block->same_hash = NULL;
	*link_of(allocator, block->offset) = block;
}

static bool resize_table(struct allocator *allocator, unsigned int bits)
{
	struct block **table = calloc(1UL << bits, sizeof(*table));

	if (!table)
		return false;
	free(allocator->live);
	allocator->live = table;
	allocator->hash_bits = bits;
	for (struct block *block = allocator->first; block; block = block->after)
		if (block->requested)
			add_to_table(allocator, block);
	return true;
}

/* Makes @rest the part of @block after its first @size bytes. */
static void cut(struct block *block, size_t size, struct block *rest)
{
	*rest = (struct block){ .offset = block->offset + size,
				.size = block->size - size,
				.before = block,
				.after = block->after };
	if (rest->after)
		rest->after->before = rest;
	block->after = rest;
	block->size = size;
}

static void absorb_next(struct block *block)
{
	struct block *next = block->after;

	block->size += next->size;
	block->after = next->after;
	if (block->after)
		block->after->before = block;
	free(next);
}

int allocator_init(struct allocator *allocator, size_t offset, size_t size, bool keeps_order)
{
	struct block *whole = malloc(sizeof(*whole));

	*allocator = (struct allocator){ .first = whole,
					 .keeps_order = keeps_order,
					 .free_bytes = size };
	if (!whole)
		return -ENOMEM;
	*whole = (struct block){ .offset = offset, .size = size };
	add_free(allocator, whole);
	return resize_table(allocator, FIRST_HASH_BITS) ? 0 : -ENOMEM;
}

int allocator_take(struct allocator *allocator, size_t bytes, size_t alignment,
		   struct block **result)
{
	size_t size = roundup(bytes, ALLOCATOR_UNIT), lead;
	struct block *block, *middle = NULL, *tail = NULL;

	block = bytes <= allocator->free_bytes ? best_fit(allocator, size, alignment) : NULL;
	if (!block)
		return -ENOSPC;
	if (allocator->live_count >> allocator->hash_bits &&
	    !resize_table(allocator, allocator->hash_bits + 1))
		return -ENOMEM;
	lead = padding(block, alignment);
	if (lead)
		middle = malloc(sizeof(*middle));
	if (block->size > lead + size)
		tail = malloc(sizeof(*tail));
	if ((lead && !middle) || (block->size > lead + size && !tail)) {
		free(middle);
		free(tail);
		return -ENOMEM;
	}

	remove_free(allocator, block);
	if (middle) {
		cut(block, lead, middle);
		add_free(allocator, block);
		block = middle;
	}
	if (tail) {
		cut(block, size, tail);
		add_free(allocator, tail);
	}
	block->requested = bytes;
	add_to_table(allocator, block);
	allocator->live_count++;
	if (allocator->keeps_order)
		insert(block, &allocator->ordered, by_range);
	allocator->free_bytes -= size;
	*result = block;
	return 0;
}

void allocator_give_back(struct allocator *allocator, struct block *block)
{
	*link_of(allocator, block->offset) = block->same_hash;
	allocator->live_count--;
	if (allocator->keeps_order)
		tdelete(block, &allocator->ordered, by_range);
	allocator->free_bytes += block->size;
	block->requested = 0;
	if (block->after && !block->after->requested) {
		remove_free(allocator, block->after);
		absorb_next(block);
	}
	if (block->before && !block->before->requested) {
		block = block->before;
		remove_free(allocator, block);
		absorb_next(block);
	}
	add_free(allocator, block);
}

struct block *allocator_at(const struct allocator *allocator, size_t offset)
{
	return *link_of(allocator, offset);
}

struct block *allocator_find(const struct allocator *allocator, size_t offset)
{
	const struct block byte = { .offset = offset, .size = 1 };
	struct block *block = allocator->first, **found;

	if (allocator->keeps_order) {
		found = tfind(&byte, &allocator->ordered, by_range);
		return found ? *found : NULL;
	}
	while (block && by_range(&byte, block))
		block = block->after;
	return block && block->requested ? block : NULL;
}

static void keep(void *block)
{
	(void)block;
}

void allocator_destroy(struct allocator *allocator)
{
	tdestroy(allocator->ordered, keep);
	tdestroy(allocator->free, keep);
	for (struct block *block = allocator->first, *next; block; block = next) {
		next = block->after;
		free(block);
	}
	free(allocator->live);
}
