/* SPDX-License-Identifier: MIT */
/* The collective algorithms, which the blocking calls, streams and MC2 all use. */
#ifndef COLLECTIVE_COLLECTIVE_H
#define COLLECTIVE_COLLECTIVE_H

#include "base/copy.h"
#include "base/reduce.h"
#include "core/rma.h"
#include "core/round.h"

/* A reduce of this many bytes travels with its round, so its buffers need not be symmetric. */
#define COLLECTIVE_PRIVATE_BYTES 64

/* One block for each member, in elements. */
struct blocks {
	const size_t *counts;
	const size_t *offsets;
};

struct collective {
	const char *call;
	struct team *team;
	enum round_kind kind;
	enum scalar_type type;
	int root;
	enum reduce_op op;
	char *dest;
	const char *source;
	size_t count;
	/* Elements from one member's block to the next; 0 for a buffer that is one block. */
	size_t dest_stride, source_stride;
	struct blocks dest_blocks, source_blocks; /* of an alltoallv */
	bool in_place;

	bool skip_own; /* an fcollect or alltoall leaves the caller's own block alone */
	bool private_dest; /* some member's dest of an fcollect is not symmetric */
	bool by_queue;
	unsigned int flags; /* enum wait_flags */
	uint64_t timeout; /* of each wait */
};

/* Checks a program's arguments, and sets the strides and in_place. Logs its error. */
int collective_check(struct collective *collective);
/* Returns 0, or an error that it has logged or raised as the flags say. */
int collective_run(const struct collective *collective);

/* Folds @value into a checksum by which members compare their arguments. */
static inline uint64_t checksum_add(uint64_t checksum, uint64_t value)
{
	checksum = (checksum ^ value) * 0x9e3779b97f4a7c15ULL;
	return checksum ^ checksum >> 32;
}

static inline uint64_t checksum_of_all(const uint64_t *values, size_t count)
{
	uint64_t checksum = 0;

	for (size_t i = 0; i < count; i++)
		checksum = checksum_add(checksum, values[i]);
	return checksum;
}

/* Finds a team of the current instance, or logs why there is none. */
static inline int team_request(const char *call, aclshmem_team_t handle, struct team **team)
{
	*team = team_require(call, handle, false);
	if (likely(*team))
		return 0;
	return instance_is_live(instance_current()) ? ACLSHMEM_INVALID_PARAM : ACLSHMEM_NOT_INITED;
}

/* What all members know a symmetric address by; UINT64_MAX for any other. */
static inline uint64_t team_offset_of(const struct team *team, const void *address, size_t bytes)
{
	if (!rma_is_symmetric(team->instance, address, bytes))
		return UINT64_MAX;
	return rma_offset(team->instance, address);
}

/* Where this process maps a symmetric address of a member; NULL if that is on another host. */
void *team_address_on(const struct team *team, const void *symmetric, int rank);

#endif
