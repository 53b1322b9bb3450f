/* SPDX-License-Identifier: MIT */
/* Collectives over a team. NAME runs over ACLSHMEMX_RMA_TYPES. */
#ifndef ACLSHMEM_COLLECTIVE_H
#define ACLSHMEM_COLLECTIVE_H

#include "../acl/acl_rt.h"
#include "types.h"

ACLSHMEMX_BEGIN_DECLS

/* clang-format off */
/* Declares a blocking call and its form on a stream. */
#define ACLSHMEMX_DECLARE_COLLECTIVE(PREFIX, CALL, ...)						\
	ACLSHMEM_HOST_API int PREFIX##_##CALL(aclshmem_team_t team, __VA_ARGS__);		\
	ACLSHMEM_HOST_API int aclshmemx_##CALL##_on_stream(aclshmem_team_t team, __VA_ARGS__,	\
							   aclrtStream stream);

/**
 * aclshmem_broadcastmem, aclshmem_fcollectmem, aclshmem_collectmem, aclshmem_alltoallmem,
 * aclshmemx_alltoallvmem, aclshmem_NAME_broadcast, aclshmem_NAME_fcollect, aclshmem_NAME_collect,
 * aclshmem_NAME_alltoall, aclshmemx_NAME_alltoallv - move data within a team
 *
 * Every member calls, with the same symmetric @dest and @source. Counts are in elements, or in bytes
 * for the mem forms. When a call returns, @dest is complete and @source may be changed; no barrier
 * is needed before, after or between calls. Inside a launch, every block calls.
 *
 *   broadcast  @n elements of team rank @root go to every member, @root included.
 *   fcollect   Block p of @dest is the @n elements of member p.
 *   collect    The same with a different @n on each member; the blocks are packed.
 *   alltoall   Block p of @dest on member r is block r of @source on member p.
 *   alltoallv  Member p gets @source_counts[p] elements from @source_offsets[p], and what it sends
 *              lands at @dest_offsets[p]. @dest_counts[p] must be the count that it sends. The four
 *              arrays may be in any memory.
 *
 * All but alltoallv work in place, with @dest equal to @source. The @source of fcollect and collect
 * may also be the caller's own block of @dest.
 *
 * The result is 0, ACLSHMEM_INVALID_PARAM for a refused call, which has done nothing,
 * ACLSHMEMX_MISMATCH if the members' calls differ, or ACLSHMEMX_PEER_FAILED.
 */
#define ACLSHMEMX_DECLARE_MOVES(NAME_, MEM, TYPE)						\
	ACLSHMEMX_DECLARE_COLLECTIVE(aclshmem, NAME_##broadcast##MEM, TYPE *dest,		\
				     const TYPE *source, size_t n, int root)			\
	ACLSHMEMX_DECLARE_COLLECTIVE(aclshmem, NAME_##fcollect##MEM, TYPE *dest,		\
				     const TYPE *source, size_t n)				\
	ACLSHMEMX_DECLARE_COLLECTIVE(aclshmem, NAME_##collect##MEM, TYPE *dest,			\
				     const TYPE *source, size_t n)				\
	ACLSHMEMX_DECLARE_COLLECTIVE(aclshmem, NAME_##alltoall##MEM, TYPE *dest,		\
				     const TYPE *source, size_t n)				\
	ACLSHMEMX_DECLARE_COLLECTIVE(aclshmemx, NAME_##alltoallv##MEM, TYPE *dest,		\
				     const size_t *dest_counts, const size_t *dest_offsets,	\
				     const TYPE *source, const size_t *source_counts,		\
				     const size_t *source_offsets)

/**
 * aclshmem_NAME_sum_reduce, aclshmem_NAME_prod_reduce, aclshmem_NAME_min_reduce,
 * aclshmem_NAME_max_reduce, aclshmem_NAME_and_reduce, aclshmem_NAME_or_reduce,
 * aclshmem_NAME_xor_reduce, aclshmemx_NAME_sum_reduce_scatter, aclshmemx_NAME_prod_reduce_scatter,
 * aclshmemx_NAME_min_reduce_scatter, aclshmemx_NAME_max_reduce_scatter,
 * aclshmemx_NAME_and_reduce_scatter, aclshmemx_NAME_or_reduce_scatter,
 * aclshmemx_NAME_xor_reduce_scatter - combine the members' data
 *
 * A reduce gives every member the @n combined elements. In a reduce_scatter, @source has a block of
 * @n elements per member, and member r gets block r combined. And, or and xor exist for the integer
 * types. The rules and results of aclshmem_broadcastmem() apply.
 *
 * Values are combined in the order of team ranks, within each host first, so a result has the same
 * bits on every member and in every run. half and bfloat16 are accumulated in float and rounded
 * once. Integers wrap. The min or max of anything and a NaN is a NaN.
 *
 * @dest may equal @source. A reduce_scatter then also overwrites the caller's own block of @source,
 * which may itself be given as @dest.
 */
#define ACLSHMEMX_DECLARE_REDUCTION(NAME_OP, TYPE)						\
	ACLSHMEMX_DECLARE_COLLECTIVE(aclshmem, NAME_OP##_reduce, TYPE *dest,			\
				     const TYPE *source, size_t n)				\
	ACLSHMEMX_DECLARE_COLLECTIVE(aclshmemx, NAME_OP##_reduce_scatter, TYPE *dest,		\
				     const TYPE *source, size_t n)

/**
 * aclshmemx_broadcastmem_on_stream, aclshmemx_fcollectmem_on_stream, aclshmemx_collectmem_on_stream,
 * aclshmemx_alltoallmem_on_stream, aclshmemx_alltoallvmem_on_stream,
 * aclshmemx_NAME_broadcast_on_stream, aclshmemx_NAME_fcollect_on_stream,
 * aclshmemx_NAME_collect_on_stream, aclshmemx_NAME_alltoall_on_stream,
 * aclshmemx_NAME_alltoallv_on_stream, aclshmemx_NAME_OP_reduce_on_stream,
 * aclshmemx_NAME_OP_reduce_scatter_on_stream - queue a collective on a stream
 *
 * Each takes the arguments of the blocking call and then @stream, checks them, and returns at once
 * with 0 or an error code. The arrays of an alltoallv are copied. A failure that comes later is an
 * error of the stream's work. The members must run a team's collectives in one order: give each
 * stream that runs beside another a team of its own.
 */
#define ACLSHMEMX_DECLARE_COLLECTIVES(NAME, TYPE)						\
	ACLSHMEMX_DECLARE_MOVES(NAME##_, , TYPE)						\
	ACLSHMEMX_DECLARE_REDUCTION(NAME##_sum, TYPE)						\
	ACLSHMEMX_DECLARE_REDUCTION(NAME##_prod, TYPE)						\
	ACLSHMEMX_DECLARE_REDUCTION(NAME##_min, TYPE)						\
	ACLSHMEMX_DECLARE_REDUCTION(NAME##_max, TYPE)

#define ACLSHMEMX_DECLARE_BITWISE_COLLECTIVES(NAME, TYPE)					\
	ACLSHMEMX_DECLARE_REDUCTION(NAME##_and, TYPE)						\
	ACLSHMEMX_DECLARE_REDUCTION(NAME##_or, TYPE)						\
	ACLSHMEMX_DECLARE_REDUCTION(NAME##_xor, TYPE)

ACLSHMEMX_DECLARE_MOVES(, mem, void)
ACLSHMEMX_RMA_TYPES(ACLSHMEMX_DECLARE_COLLECTIVES)
ACLSHMEMX_INTEGER_TYPES(ACLSHMEMX_DECLARE_BITWISE_COLLECTIVES)
/* clang-format on */

ACLSHMEMX_END_DECLS

#endif
