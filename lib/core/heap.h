/* SPDX-License-Identifier: MIT */
/*
 * The two symmetric heaps. An offset counts from the start of DEVICE_SIDE; HOST_SIDE follows it.
 * Allocation and free are collective over the world.
 */
#ifndef CORE_HEAP_H
#define CORE_HEAP_H

#include "aclshmem/heap.h"
#include "base/text.h"
#include "core/instance.h"

struct heap_request {
	const char *call;
	aclshmem_mem_type_t side;
	size_t bytes; /* not 0 */
	size_t alignment; /* a power of two */
	bool zeroed;
};

/* Returns 0 or a logged error. */
int heaps_open(struct instance *instance);
void heaps_close(struct instance *instance);

/* NULL on every PE, with the cause reported, if any PE fails. */
void *heap_allocate(struct instance *instance, const struct heap_request *request);
void heap_free(struct instance *instance, const char *call, void *address);

/* Whether one live block holds these bytes; if not, adds why. Needs instance->check_blocks. */
bool heap_block_holds(struct instance *instance, size_t offset, size_t bytes, struct text *why);

#endif
