// SPDX-License-Identifier: GPL-2.0-only
/* The list of engines, and how they report to a queue. */
#include "engine.h"

/* Enough to keep several channels busy. It bounds the memory that one queue can tie up. */
#define MAX_TRANSFERS_PER_QUEUE 128

/* In order of preference. The last one takes whatever it is given. */
static const struct aclshmem_engine *const engines[] = {
	&aclshmem_dma_engine,
	&aclshmem_cpu_engine,
};

int aclshmem_engines_copy(struct aclshmem_request *request, struct aclshmem_piece *piece)
{
	int result = -EOPNOTSUPP;
	unsigned int i;

	/* A copy onto itself must not undo what others store there meanwhile. */
	if (aclshmem_span_address(&piece->dst) == aclshmem_span_address(&piece->src))
		return 0;
	for (i = 0; result == -EOPNOTSUPP && i < ARRAY_SIZE(engines); i++)
		result = engines[i]->copy(request, piece);
	return result;
}

void aclshmem_engines_disown(struct aclshmem_queue *queue)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(engines); i++)
		if (engines[i]->disown)
			engines[i]->disown(queue);
}

bool aclshmem_engines_describe(u32 id, struct aclshmem_engine_info *info)
{
	struct aclshmem_engine_info candidate;
	bool found = false;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(engines); i++) {
		if (engines[i]->describe(id, &candidate) && (!found || candidate.id < info->id)) {
			*info = candidate;
			found = true;
		}
	}
	return found;
}

/* Keeps the first error. Any context. */
void aclshmem_request_fail(struct aclshmem_request *request, int error)
{
	cmpxchg(&request->error, 0, error);
	WRITE_ONCE(request->queue->failed, true);
}

/* If so, the queue is kicked when half of them have ended. */
bool aclshmem_transfers_full(struct aclshmem_queue *queue)
{
	return atomic_read(&queue->transfers) >= MAX_TRANSFERS_PER_QUEUE;
}

void aclshmem_transfer_begin(struct aclshmem_request *request)
{
	request->queue->had_transfers = true;
	atomic_inc(&request->transfers);
	atomic_inc(&request->queue->transfers);
}

/* Any context. The engine must keep its disown() from returning until this has. */
void aclshmem_transfer_end(struct aclshmem_request *request, int error)
{
	struct aclshmem_queue *queue = request->queue;
	bool has_room = atomic_dec_return(&queue->transfers) == MAX_TRANSFERS_PER_QUEUE / 2;

	if (error)
		aclshmem_request_fail(request, error);
	/* A full barrier, which pairs with retire(). The request may be reused after it. */
	if (atomic_dec_and_test(&request->transfers) || has_room)
		aclshmem_queue_kick(queue);
}
