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

static void consider(struct search *search, struct block *block)
{
	if (block && (!search->found || by_size(block, search->found) < 0))
		note_candidate(search, block);
}

static struct block *smallest_free(struct allocator *allocator, size_t size, size_t offset)
{
	struct search search = { .least = { .size = size, .offset = offset } };

	if (size <= allocator->free_bound)
		tfind(&search, &allocator->free, note_candidate);
	if (!search.found && !offset)
		allocator->free_bound = MIN(allocator->free_bound, size - 1);
	consider(&search, allocator->recent);
	consider(&search, allocator->top);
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
	if (!block->after) {
		allocator->top = block;
		return;
	}
	if (allocator->recent) {
		insert(allocator->recent, &allocator->free, by_size);
		allocator->free_bound = MAX(allocator->free_bound, allocator->recent->size);
	}
	allocator->recent = block;
}

static void remove_free(struct allocator *allocator, struct block *block)
{
	if (block == allocator->top)
		allocator->top = NULL;
	else if (block == allocator->recent)
		allocator->recent = NULL;
	else
		tdelete(block, &allocator->free, by_size);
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

static void add_spare(struct allocator *allocator, struct block *record)
{
	record->after = allocator->spares;
	allocator->spares = record;
}

/* One allocation cuts a block twice at most. */
static bool has_two_spares(struct allocator *allocator)
{
	while (unlikely(!allocator->spares || !allocator->spares->after)) {
		struct block *record = malloc(sizeof(*record));

		if (!record)
			return false;
		add_spare(allocator, record);
	}
	return true;
}

/* Returns the part of @block after its first @size bytes. */
static struct block *cut(struct allocator *allocator, struct block *block, size_t size)
{
	struct block *rest = allocator->spares;

	allocator->spares = rest->after;
	*rest = (struct block){ .offset = block->offset + size,
				.size = block->size - size,
				.before = block,
				.after = block->after };
	if (rest->after)
		rest->after->before = rest;
	block->after = rest;
	block->size = size;
	return rest;
}

static void absorb_next(struct allocator *allocator, struct block *block)
{
	struct block *next = block->after;

	block->size += next->size;
	block->after = next->after;
	if (block->after)
		block->after->before = block;
	add_spare(allocator, next);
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

FLATTEN int allocator_take(struct allocator *allocator, size_t bytes, size_t alignment,
			   struct block **result)
{
	size_t size = roundup(bytes, ALLOCATOR_UNIT), lead;
	struct block *block;

	block = bytes <= allocator->free_bytes ? best_fit(allocator, size, alignment) : NULL;
	if (!block)
		return -ENOSPC;
	if (allocator->live_count >> allocator->hash_bits &&
	    !resize_table(allocator, allocator->hash_bits + 1))
		return -ENOMEM;
	if (!has_two_spares(allocator))
		return -ENOMEM;

	remove_free(allocator, block);
	lead = padding(block, alignment);
	if (lead) {
		block = cut(allocator, block, lead);
		add_free(allocator, block->before);
	}
	if (block->size > size)
		add_free(allocator, cut(allocator, block, size));
	block->requested = bytes;
	add_to_table(allocator, block);
	allocator->live_count++;
	if (allocator->keeps_order)
		insert(block, &allocator->ordered, by_range);
	allocator->free_bytes -= size;
	*result = block;
	return 0;
}

FLATTEN void allocator_give_back(struct allocator *allocator, struct block *block)
{
	*link_of(allocator, block->offset) = block->same_hash;
	allocator->live_count--;
	if (allocator->keeps_order)
		tdelete(block, &allocator->ordered, by_range);
	allocator->free_bytes += block->size;
	block->requested = 0;
	if (block->after && !block->after->requested) {
		remove_free(allocator, block->after);
		absorb_next(allocator, block);
	}
	if (block->before && !block->before->requested) {
		block = block->before;
		remove_free(allocator, block);
		absorb_next(allocator, block);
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

static void free_records(struct block *first)
{
	for (struct block *next; first; first = next) {
		next = first->after;
		free(first);
	}
}

void allocator_destroy(struct allocator *allocator)
{
	tdestroy(allocator->ordered, keep);
	tdestroy(allocator->free, keep);
	free_records(allocator->first);
	free_records(allocator->spares);
	free(allocator->live);
}
