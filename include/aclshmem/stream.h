/* SPDX-License-Identifier: MIT */
/* Work that runs in the order of a stream. */
#ifndef ACLSHMEM_STREAM_H
#define ACLSHMEM_STREAM_H

#include "../acl/acl_rt.h"
#include "types.h"

typedef struct aclshmem_handle_t {
	aclshmem_team_t team_id;
} aclshmem_handle_t;

ACLSHMEMX_BEGIN_DECLS

/**
 * aclshmemx_putmem_on_stream, aclshmemx_getmem_on_stream, aclshmemx_signal_op_on_stream,
 * aclshmemx_signal_wait_until_on_stream, aclshmemx_quiet_on_stream, aclshmemx_barrier_on_stream,
 * aclshmemx_barrier_all_on_stream, aclshmemx_handle_wait - queue a call on a stream
 *
 * Each checks its arguments and returns at once. The blocking call of the same name runs later, in
 * order with the other work of @stream; NULL is the default stream. A wait holds that stream alone.
 * aclshmemx_handle_wait() queues a barrier over @handle.team_id, which completes RoCE transfers.
 */
ACLSHMEM_HOST_API void aclshmemx_putmem_on_stream(void *dst, const void *src, size_t bytes, int pe,
						  aclrtStream stream);
ACLSHMEM_HOST_API void aclshmemx_getmem_on_stream(void *dst, const void *src, size_t bytes, int pe,
						  aclrtStream stream);
ACLSHMEM_HOST_API void aclshmemx_signal_op_on_stream(int32_t *sig, int32_t value, int op, int pe,
						     aclrtStream stream);
ACLSHMEM_HOST_API void aclshmemx_signal_wait_until_on_stream(const int32_t *sig, int cmp,
							     int32_t value, aclrtStream stream);
ACLSHMEM_HOST_API void aclshmemx_quiet_on_stream(aclrtStream stream);
ACLSHMEM_HOST_API void aclshmemx_barrier_on_stream(aclshmem_team_t team, aclrtStream stream);
ACLSHMEM_HOST_API void aclshmemx_barrier_all_on_stream(aclrtStream stream);
ACLSHMEM_HOST_API void aclshmemx_handle_wait(aclshmem_handle_t handle, aclrtStream stream);

/**
 * aclshmemx_launch, aclshmemx_block_index, aclshmemx_block_count,
 * aclshmemx_sync_blocks - run a function as a kernel
 *
 * aclshmemx_launch() queues @kernel(@arg) on @stream, to run on @blocks threads at once (1 to
 * ACLSHMEM_MAX_AIV_PER_NPU), and returns 0 or an error code. @arg must stay valid until it has run.
 *
 * Inside, every block calls each barrier, which then spans blocks and PEs. aclshmemx_sync_blocks()
 * is a barrier of this launch's blocks alone. Outside a launch the index is 0 and the count 1.
 */
ACLSHMEM_HOST_API int aclshmemx_launch(void (*kernel)(void *arg), void *arg, int blocks,
				       aclrtStream stream);
ACLSHMEM_HOST_API int aclshmemx_block_index(void);
ACLSHMEM_HOST_API int aclshmemx_block_count(void);
ACLSHMEM_HOST_API void aclshmemx_sync_blocks(void);

ACLSHMEMX_END_DECLS

#endif
