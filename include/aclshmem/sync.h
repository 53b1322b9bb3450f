/* SPDX-License-Identifier: MIT */
/* Ordering and barriers. */
#ifndef ACLSHMEM_SYNC_H
#define ACLSHMEM_SYNC_H

#include "abi.h"

ACLSHMEMX_BEGIN_DECLS

/**
 * aclshmem_quiet, aclshmem_fence - complete earlier operations
 *
 * Both complete the puts, gets and atomics that any thread of this PE has made, on every engine, and
 * make them visible.
 */
ACLSHMEM_HOST_API void aclshmem_quiet(void);
ACLSHMEM_HOST_API void aclshmem_fence(void);

/**
 * aclshmem_barrier, aclshmem_barrier_all, aclshmem_sync, aclshmem_sync_all, aclshmemx_barrier_vec,
 * aclshmemx_barrier_all_vec, aclshmemx_barrier_timed - wait for a team
 *
 * All are the same barrier: it returns once every member has entered, with their earlier stores and
 * transfers complete. Outside a launch, one thread of each PE calls, and it first waits for the
 * default stream. Inside a launch, every block calls. ACLSHMEM_TEAM_INVALID waits for nobody.
 *
 * The timed form returns 0, ACLSHMEM_TIMEOUT_ERROR, ACLSHMEMX_PEER_FAILED or ACLSHMEMX_MISMATCH.
 * After an error the team is unusable.
 */
ACLSHMEM_HOST_API void aclshmem_barrier(aclshmem_team_t team);
ACLSHMEM_HOST_API void aclshmem_barrier_all(void);
ACLSHMEM_HOST_API void aclshmem_sync(aclshmem_team_t team);
ACLSHMEM_HOST_API void aclshmem_sync_all(void);
ACLSHMEM_HOST_API void aclshmemx_barrier_vec(aclshmem_team_t team);
ACLSHMEM_HOST_API void aclshmemx_barrier_all_vec(void);
ACLSHMEM_HOST_API int aclshmemx_barrier_timed(aclshmem_team_t team, uint32_t timeout_ms);

ACLSHMEMX_END_DECLS

/**
 * dcci_cacheline, dcci_cachelines, dcci_entire_cache - make a polling loop read memory again
 *
 * Caches are coherent, so each is a memory fence.
 */
static inline void dcci_entire_cache(void)
{
	aclshmemx_abi_fence();
}

static inline void dcci_cacheline(const volatile void *address)
{
	(void)address;
	aclshmemx_abi_fence();
}

static inline void dcci_cachelines(const volatile void *address, uint64_t bytes)
{
	(void)bytes;
	dcci_cacheline(address);
}

#endif
