/* SPDX-License-Identifier: MIT */
/*
 * One of the driver's copy queues. Addresses lie in the back end's mapping. A mark counts the
 * operations pushed so far. The caller serialises all calls but ring_start() and ring_sleep().
 */
#ifndef TRANSPORT_RING_H
#define TRANSPORT_RING_H

#include "transport/backend.h"

struct ring;

struct ring *ring_open(struct backend *backend);
void ring_close(struct ring *ring);

/* Each push needs room for one operation. */
size_t ring_room(const struct ring *ring);
void ring_push_copy(struct ring *ring, void *dst, const void *src, size_t dst_pitch,
		    size_t src_pitch, size_t row_bytes, uint32_t rows);
/* Runs once everything before it has succeeded. */
void ring_push_signal(struct ring *ring, void *word, size_t size, uint64_t value, bool add);
void ring_push_prefetch(struct ring *ring, const void *src, size_t bytes);
uint64_t ring_pushed(const struct ring *ring);

/* Hands what was pushed to the driver. Returns 0 or a negative errno. */
int ring_start(struct ring *ring);
/* The same, then sleeps until @mark has completed, or @deadline. */
int ring_sleep(struct ring *ring, uint64_t mark, uint64_t deadline);
/*
 * Reads completions and returns the mark that they reach. If one failed, sets *@error to its
 * negative errno and gives up all that is unfinished, so that the ring can be used again.
 */
uint64_t ring_reap(struct ring *ring, int *error);

#endif
