/* SPDX-License-Identifier: MIT */
/*
 * Where the heaps of one host's PEs live. PEs are numbered within the host here. One mapping holds
 * them all: PE p's two heaps start at p * 2 * heap_size.
 */
#ifndef TRANSPORT_BACKEND_H
#define TRANSPORT_BACKEND_H

#include "base/event.h"

#define BACKEND_HEAPS 2

/* In the order of ACLSHMEM_BACKEND's choices. */
enum backend_kind {
	BACKEND_AUTO,
	BACKEND_DEVICE,
	BACKEND_MEMFD,
};

struct backend {
	const struct backend_ops *ops;
	int n_pes, pe;
	size_t heap_size;
	char *heaps;
	int fd; /* the back end's own, or -1 */
	uint64_t huge_page_budget; /* bytes that commit() may still populate for speed alone */
	size_t offload_size; /* from which the copy queue is a gain, or SIZE_MAX */
	uint64_t pinned, pin_limit;
	_Atomic uint64_t wakes_seen;
};

/* Calls with a result return a negative errno on failure. */
struct backend_ops {
	const char *name;
	/* Returns the descriptor that every PE of the host attaches to. */
	int (*create)(int n_pes, size_t heap_size);
	/* Optional. Runs once the heaps are mapped. */
	int (*join)(struct backend *backend, int fd);
	/* Readies whole 2 MiB pages of this PE's heaps, which are then zero if never written. */
	int (*commit)(struct backend *backend, size_t offset, size_t bytes);
	/*
	 * As event_sleep() on this PE's @bell. @wakes_seen was read from the back end before the
	 * caller last looked at its condition.
	 */
	void (*sleep)(struct backend *backend, struct event *bell, uint32_t ticket,
		      uint64_t wakes_seen, uint64_t deadline);
	/* Follows a successful event_disarm() of @pe's @bell. */
	void (*wake)(struct backend *backend, struct event *bell, int pe);
	/* Optional. Returns NULL with errno set on failure. */
	struct ring *(*open_ring)(struct backend *backend);
};

extern const struct backend_ops device_backend, memfd_backend;

/* These two return 0 or a logged ACLSHMEM error. BACKEND_AUTO in *@kind becomes the one chosen. */
int backend_create(enum backend_kind *kind, int n_pes, size_t heap_size, int *fd);
int backend_attach(struct backend *backend, enum backend_kind kind, int fd, int n_pes, int pe,
		   size_t heap_size);
/* Accepts a back end that is zero, or whose attach failed. */
void backend_detach(struct backend *backend);

/* Each PE's own heaps start at a multiple of this, so equal offsets are equally aligned. */
size_t backend_alignment(const struct backend *backend);

static inline size_t backend_stride(const struct backend *backend)
{
	return BACKEND_HEAPS * backend->heap_size;
}

static inline char *backend_heaps_of(const struct backend *backend, int pe)
{
	return backend->heaps + (size_t)pe * backend_stride(backend);
}

/* A memfd of @bytes whose size nobody can change, or a negative errno. */
int backend_shared_file(const char *name, size_t bytes);

#endif
