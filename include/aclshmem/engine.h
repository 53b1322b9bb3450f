/* SPDX-License-Identifier: MIT */
/* Calls that name an engine. generic_c.h and generic_cxx.h define the type-generic ones. */
#ifndef ACLSHMEM_ENGINE_H
#define ACLSHMEM_ENGINE_H

#include "../acl/acl_rt.h"
#include "team.h"

#define ACLSHMEM_RDMA_MTE_STAGING_UB_SIZE 128
#define ACLSHMEM_UDMA_MTE_STAGING_UB_SIZE 128

#ifdef __cplusplus
enum class ACLSHMEMCMOTYPE : uint32_t {
#else
typedef uint32_t ACLSHMEMCMOTYPE;
enum ACLSHMEMCMOTYPE {
#endif
	CMO_TYPE_PREFETCH = 6,
	CMO_TYPE_WRITEBACK,
	CMO_TYPE_INVALID,
	CMO_TYPE_FLUSH,
	CMO_TYPE_MAX,
};

/* The second template argument of the UDMA transfers. It has no effect. */
typedef enum pipe_t {
	PIPE_S,
	PIPE_MTE3,
} pipe_t;

typedef struct aclshmem_ub_config_t {
	int64_t aclshmem_ub;
	uint32_t ub_size;
	uint32_t sync_id;
} aclshmem_ub_config_t, aclshmem_mte_config_t, aclshmem_sdma_config_t, aclshmem_rdma_config_t,
	aclshmem_udma_config_t;

ACLSHMEMX_BEGIN_DECLS

/**
 * aclshmemx_mte_put_nbi, aclshmemx_mte_get_nbi, aclshmemx_sdma_put_nbi, aclshmemx_sdma_get_nbi,
 * aclshmemx_udma_put_nbi, aclshmemx_udma_get_nbi, aclshmemx_udma_relay_put_nbi,
 * aclshmemx_udma_relay_get_nbi, aclshmemx_udma_put_signal_nbi, aclshmemx_roce_put_nbi,
 * aclshmemx_roce_get_nbi, aclshmemx_cmo_nbi - copy by a named engine
 *
 * These are macros in C and templates in C++. Brackets mark optional arguments:
 *
 *   mte_put_nbi, mte_get_nbi   (T *dst, T *src, [T *buf, ub_size,] n, pe, sync_id [, enable_L2])
 *   sdma_put_nbi, sdma_get_nbi (T *dst, T *src, T *buf, ub_size, n, pe, sync_id)
 *   udma_put_nbi, udma_get_nbi (T *dst, T *src, T *buf, n, pe [, sync_id])
 *   roce_put_nbi, roce_get_nbi (T *dst, T *src, T *buf, n, pe [, sync_id])
 *   udma_relay_put_nbi, udma_relay_get_nbi (T *dst, T *src, T *buf, n, pe, relay_pe [, sync_id])
 *   udma_put_signal_nbi (T *dst, T *src, n, uint64_t *sig, value, pe [, buf [, sync_id]])
 *   cmo_nbi (T *src, n, ACLSHMEMCMOTYPE op, T *buf, ub_size, sync_id)
 *
 * MTE is the calling CPU. SDMA and UDMA are the driver's copy queue when both buffers are in the
 * heaps, and otherwise the CPU. RoCE is the CPU on this host. A PE on another host is always reached
 * over the network. @buf, @ub_size, @sync_id and @enable_L2 are ignored.
 *
 * @n counts elements of T; for MTE it may be a non_contiguous_copy_param. The caller, @pe and
 * @relay_pe must be three different PEs. udma_put_signal_nbi stores a 64-bit signal after the data.
 * cmo_nbi prefetches local memory if @op is CMO_TYPE_PREFETCH, and otherwise does nothing.
 */

/**
 * aclshmemx_mte_atomic_OP, aclshmemx_udma_atomic_OP, aclshmemx_roce_atomic_OP - atomics by type
 *
 * For OP in add, inc, fetch, set, swap, fetch_inc, fetch_add, and, or, xor, fetch_and, fetch_or,
 * fetch_xor and compare_swap, each calls the aclshmem_NAME_atomic_OP() that fits its pointer.
 */

/**
 * aclshmemx_mte_quiet, aclshmemx_sdma_quiet, aclshmemx_udma_quiet, aclshmemx_roce_quiet,
 * aclshmemx_sdma_notify_record, aclshmemx_notify - complete an engine's work
 *
 * Every engine's quiet is aclshmem_quiet(). The type-generic ones are
 *
 *   sdma_quiet, sdma_notify_record (T *buf, ub_size, sync_id)
 *   roce_quiet (pe, T *buf, sync_id)
 *
 * sdma_notify_record does not wait. It puts a notification behind the transfers made so far, on the
 * calling block's notify object. aclshmemx_notify() gives that object, for
 * aclrtWaitAndResetNotify(), or NULL for a bad @block or before init. It lasts until finalize.
 */
ACLSHMEM_HOST_API void aclshmemx_mte_quiet(void);
ACLSHMEM_HOST_API void aclshmemx_udma_quiet(int pe);
ACLSHMEM_HOST_API aclrtNotify aclshmemx_notify(int block);

/**
 * aclshmemx_roce_barrier, aclshmemx_roce_barrier_all, aclshmemx_roce_team_sync,
 * aclshmemx_roce_sync_all - barriers in the RoCE engine's spelling
 *
 * Each is aclshmem_barrier(), and returns 0. @team comes from aclshmemx_team_ptr(). Two more
 * arguments, buf and sync_id, are accepted and ignored.
 */
ACLSHMEM_HOST_API int aclshmemx_roce_barrier(aclshmemx_team_t *team);
ACLSHMEM_HOST_API int aclshmemx_roce_barrier_all(void);
ACLSHMEM_HOST_API int aclshmemx_roce_team_sync(aclshmemx_team_t *team);
ACLSHMEM_HOST_API int aclshmemx_roce_sync_all(void);

/**
 * aclshmemx_set_mte_config, aclshmemx_set_sdma_config, aclshmemx_set_rdma_config,
 * aclshmemx_set_udma_config, util_get_ffts_config, util_set_ffts_config - NPU scratch settings
 *
 * A CPU needs neither scratch memory nor a hardware cookie, so these only check their arguments:
 * rdma and udma give ACLSHMEM_INVALID_VALUE for a @ub_size below 128. Other results are 0.
 */
ACLSHMEM_HOST_API int aclshmemx_set_mte_config(uint64_t offset, uint32_t ub_size, uint32_t sync_id);
ACLSHMEM_HOST_API int aclshmemx_set_sdma_config(uint64_t offset, uint32_t ub_size,
						uint32_t sync_id);
ACLSHMEM_HOST_API int aclshmemx_set_rdma_config(uint64_t offset, uint32_t ub_size,
						uint32_t sync_id);
ACLSHMEM_HOST_API int aclshmemx_set_udma_config(uint64_t offset, uint32_t ub_size,
						uint32_t sync_id);
ACLSHMEM_HOST_API uint64_t util_get_ffts_config(void);
ACLSHMEM_HOST_API void util_set_ffts_config(uint64_t config);

ACLSHMEMX_END_DECLS

#endif
