/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ACLSHMEM_ENGINE_H
#define ACLSHMEM_ENGINE_H

#include "queue.h"

#define ACLSHMEM_CPU_ENGINE_ID 0

/* Part of a request that is physically contiguous on both sides. */
struct aclshmem_piece {
	struct aclshmem_span dst;
	struct aclshmem_span src;
	size_t length;
	/* Positive. An engine subtracts the CPU time it uses, measured in bytes copied. */
	long budget;
};

/* One instance of an engine, as netlink reports it. */
struct aclshmem_engine_info {
	u32 id;
	enum aclshmem_engine_type type;
	enum aclshmem_engine_state state;
	char name[32];
	int node;
	u32 in_flight;
	u64 bytes;
	u64 transfers;
	u64 errors;
};

struct aclshmem_engine {
	/*
	 * Deals with the first bytes of a piece, at least one, and sets its length to how many.
	 * Called under the queue's run_lock; it may sleep, but never waits for hardware. Returns:
	 *   0            they are copied, or a transfer has begun
	 *   -EOPNOTSUPP  they are for the next engine
	 *   -EBUSY       nothing was done, since aclshmem_transfers_full()
	 * Any other errno fails the request.
	 */
	int (*copy)(struct aclshmem_request *request, struct aclshmem_piece *piece);
	/* Optional. The queue is closing: never touch it or its requests again. */
	void (*disown)(struct aclshmem_queue *queue);
	/* Describes the instance with the lowest ID from @id on, if there is one. */
	bool (*describe)(u32 id, struct aclshmem_engine_info *info);
};

extern const struct aclshmem_engine aclshmem_cpu_engine;
extern const struct aclshmem_engine aclshmem_dma_engine;

int aclshmem_engines_copy(struct aclshmem_request *request, struct aclshmem_piece *piece);
void aclshmem_engines_disown(struct aclshmem_queue *queue);
bool aclshmem_engines_describe(u32 id, struct aclshmem_engine_info *info);

/* For engines that work in the background. */
bool aclshmem_transfers_full(struct aclshmem_queue *queue);
void aclshmem_transfer_begin(struct aclshmem_request *request);
void aclshmem_transfer_end(struct aclshmem_request *request, int error);
void aclshmem_request_fail(struct aclshmem_request *request, int error);

/* For whatever else runs on the CPU. */
void aclshmem_cpu_take(struct aclshmem_request *request, struct aclshmem_piece *piece);
void aclshmem_cpu_count(struct aclshmem_request *request, size_t length);
void aclshmem_cpu_copy(const struct aclshmem_piece *piece);

#endif
