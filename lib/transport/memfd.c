// SPDX-License-Identifier: MIT
/* The back end for machines without the module: unpinned heaps in a memfd, and no copy queue. */
#include <sys/mman.h>

#include "base/common.h"
#include "transport/backend.h"

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

static int memfd_create_heaps(int n_pes, size_t heap_size)
{
	return backend_shared_file("aclshmem-heaps", (size_t)n_pes * BACKEND_HEAPS * heap_size);
}

/*
 * MADV_COLLAPSE gives huge pages whatever the machine's shmem setting, but only where a page is
 * present, and it populates them. Past the budget, or if it fails, small pages come on first touch.
 */
static int memfd_commit(struct backend *backend, size_t offset, size_t bytes)
{
	char *start = backend_heaps_of(backend, backend->pe) + offset;

	bytes = MIN(bytes, backend->huge_page_budget / ACLSHMEM_PAGE_SIZE * ACLSHMEM_PAGE_SIZE);
	if (!bytes)
		return 0;
	backend->huge_page_budget -= bytes;
	for (size_t page = 0; page < bytes; page += ACLSHMEM_PAGE_SIZE)
		(void)*(volatile char *)(start + page);
	madvise(start, bytes, MADV_COLLAPSE);
	return 0;
}

static void memfd_sleep(struct backend *backend, struct event *bell, uint32_t ticket,
			uint64_t wakes_seen, uint64_t deadline)
{
	(void)backend;
	(void)wakes_seen;
	event_sleep(bell, ticket, deadline);
}

static void memfd_wake(struct backend *backend, struct event *bell, int pe)
{
	(void)backend;
	(void)pe;
	event_wake_sleepers(bell);
}

const struct backend_ops memfd_backend = {
	.name = "memfd",
	.create = memfd_create_heaps,
	.commit = memfd_commit,
	.sleep = memfd_sleep,
	.wake = memfd_wake,
};
