/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ACLSHMEM_QUEUE_H
#define ACLSHMEM_QUEUE_H

#include <linux/workqueue.h>

#include "buffer.h"
#include "job.h"

#define ACLSHMEM_NR_ENGINE_TYPES (ACLSHMEM_ENGINE_TYPE_DMA + 1)

/* A checked struct aclshmem_addr. It names either a buffer, which it holds, or a PE's heaps. */
struct aclshmem_place {
	struct aclshmem_memory *memory;
	u64 offset;
	struct aclshmem_chunk *chunk; /* if one has all of its bytes, and was there at submission */
	struct aclshmem_buffer *buffer;
	struct aclshmem_seat *seat;
};

/* A descriptor between submission and completion. */
struct aclshmem_request {
	struct aclshmem_sqe sqe; /* a private copy */
	struct aclshmem_queue *queue;
	u32 index;
	struct aclshmem_place dst;
	struct aclshmem_place src;
	ktime_t deadline;

	/* How far it has been issued. */
	u32 row;
	u64 column;
	bool started;
	bool met; /* a wait-until has seen its condition */
	bool used_dma;
	bool pool_exhausted; /* no use asking dmaengine again for this request */

	/* Engines report here, from any context. */
	atomic_t transfers;
	int error;
	atomic64_t bytes[ACLSHMEM_NR_ENGINE_TYPES];
};

/*
 * What keeps an eye on a wait-until while it holds its queue. The timer reads nothing else while
 * the word stays the same, so it is allocated apart from the queue: thousands fit in a few pages.
 */
struct aclshmem_hold {
	struct aclshmem_request *request; /* NULL if the queue is not held */
	struct list_head node;
	void *word;
	u64 last_word;
	ktime_t deadline;
	bool narrow; /* the word has 32 bits */
};

/*
 * Requests are in a private ring, with completed <= issued <= submitted. The ring in user memory
 * is never trusted for any of the three.
 */
struct aclshmem_queue {
	struct aclshmem_object object;
	struct aclshmem_pe *pe;
	struct file *pe_file;
	u32 entries;
	size_t map_size;
	struct aclshmem_ring *ring;
	struct aclshmem_sqe *sqes;
	struct aclshmem_cqe *cqes;
	struct aclshmem_request *requests;

	struct mutex submit_lock; /* covers the next two */
	u32 submitted;
	bool refusing; /* a submitted descriptor is bad, so later ones will be cancelled */

	struct mutex run_lock; /* covers the next eight */
	u32 issued;
	u32 completed;
	u32 posted; /* follows completed, once user space can see it */
	bool closing; /* set once, just before the lock is taken */
	bool had_transfers;
	struct aclshmem_hold *hold;
	struct wait_queue_entry on_own_pe;
	struct wait_queue_entry on_watched_pe;

	bool failed;
	bool rerun; /* someone found run_lock taken */
	atomic_t transfers;
	struct work_struct work;
	wait_queue_head_t waiters;
};

/* The result of issuing a request, unless it is a negative errno. */
enum aclshmem_progress {
	ACLSHMEM_ISSUED, /* all of it, though transfers may be in flight */
	ACLSHMEM_MORE, /* call again when there is time */
	ACLSHMEM_BLOCKED, /* the queue is kicked when it can go on */
};

extern struct workqueue_struct *aclshmem_workqueue;

static inline struct aclshmem_request *aclshmem_queue_request(struct aclshmem_queue *queue,
							      u32 index)
{
	return &queue->requests[index & (queue->entries - 1)];
}

static inline struct aclshmem_span aclshmem_place_span(const struct aclshmem_place *place,
						       u64 offset)
{
	offset += place->offset;
	return place->chunk ? aclshmem_chunk_span(place->chunk, offset) :
			      aclshmem_memory_span(place->memory, offset);
}

/* Has a worker run the queue. Any context. */
static inline void aclshmem_queue_kick(struct aclshmem_queue *queue)
{
	queue_work(aclshmem_workqueue, &queue->work);
}

/* queue.c */
int aclshmem_queue_create_ioctl(struct aclshmem_call *call);
enum aclshmem_queue_state aclshmem_queue_state(struct aclshmem_queue *queue);

/* run.c */
void aclshmem_queue_work(struct work_struct *work);
void aclshmem_queue_run_briefly(struct aclshmem_queue *queue);
int aclshmem_queue_wait(struct aclshmem_queue *queue, u32 target, ktime_t deadline);
void aclshmem_queue_stop(struct aclshmem_queue *queue);

/* ops.c */
int aclshmem_request_prepare(struct aclshmem_request *request);
void aclshmem_request_release(struct aclshmem_request *request);
bool aclshmem_request_is_ordered(const struct aclshmem_request *request);
int aclshmem_request_issue(struct aclshmem_request *request, long *budget);

/* hold.c */
void aclshmem_hold_init(void);
void aclshmem_hold_exit(void);
int aclshmem_wait_until_issue(struct aclshmem_request *request, long *budget);
void aclshmem_unhold(struct aclshmem_queue *queue);

#endif
