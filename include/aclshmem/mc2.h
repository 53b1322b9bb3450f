/* SPDX-License-Identifier: MIT */
/* MC2: collectives of several rounds that a server thread runs while the caller computes. */
#ifndef ACLSHMEM_MC2_H
#define ACLSHMEM_MC2_H

#include "types.h"

#define ACLSHMEMX_MC2_INIT_TILING_VERSION 100
#define ACLSHMEMX_MC2_CC_TILING_VERSION 1
#define ACLSHMEMX_MC2_MAX_CC_TILINGS 8
#define ACLSHMEMX_MC2_TEXT_SIZE 128 /* of a group name or algorithm, with its NUL */
#define ACLSHMEMX_MC2_MAX_QUEUES 48 /* queue_num times comm_block_num */
#define ACLSHMEMX_MC2_MAX_HANDLES 63
#define ACLSHMEMX_MC2_MAX_REPEAT 255
#define ACLSHMEMX_MC2_MAX_ALLTOALLV_RANKS 128
#define ACLSHMEMX_MC2_MAX_BATCH_ITEMS 2047
#define ACLSHMEMX_MC2_TIMEOUT_MS 600000 /* until aclshmemx_mc2_set_timeout() */

/* The three sets of values are those of HCCL_CMD_, HCCL_REDUCE_ and HCCL_DATA_TYPE_. */
enum {
	ACLSHMEMX_MC2_CMD_INVALID = 0,
	ACLSHMEMX_MC2_CMD_BROADCAST = 1,
	ACLSHMEMX_MC2_CMD_ALLREDUCE = 2,
	ACLSHMEMX_MC2_CMD_REDUCE = 3,
	ACLSHMEMX_MC2_CMD_SEND = 4,
	ACLSHMEMX_MC2_CMD_RECEIVE = 5,
	ACLSHMEMX_MC2_CMD_ALLGATHER = 6,
	ACLSHMEMX_MC2_CMD_REDUCE_SCATTER = 7,
	ACLSHMEMX_MC2_CMD_ALLTOALLV = 8,
	ACLSHMEMX_MC2_CMD_ALLTOALLVC = 9,
	ACLSHMEMX_MC2_CMD_ALLTOALL = 10,
	ACLSHMEMX_MC2_CMD_GATHER = 11,
	ACLSHMEMX_MC2_CMD_SCATTER = 12,
	ACLSHMEMX_MC2_CMD_BATCH_SEND_RECV = 13,
	ACLSHMEMX_MC2_CMD_BATCH_PUT = 14,
	ACLSHMEMX_MC2_CMD_BATCH_GET = 15,
	ACLSHMEMX_MC2_CMD_ALLGATHER_V = 16,
	ACLSHMEMX_MC2_CMD_REDUCE_SCATTER_V = 17,
	ACLSHMEMX_MC2_CMD_BATCH_WRITE = 18,
	ACLSHMEMX_MC2_CMD_HALF_ALLTOALLV = 20,
	ACLSHMEMX_MC2_CMD_ALL = 21,
};

enum {
	ACLSHMEMX_MC2_REDUCE_SUM,
	ACLSHMEMX_MC2_REDUCE_PROD,
	ACLSHMEMX_MC2_REDUCE_MAX,
	ACLSHMEMX_MC2_REDUCE_MIN,
	ACLSHMEMX_MC2_REDUCE_RESERVED,
};

enum {
	ACLSHMEMX_MC2_INT8 = 0,
	ACLSHMEMX_MC2_INT16 = 1,
	ACLSHMEMX_MC2_INT32 = 2,
	ACLSHMEMX_MC2_FP16 = 3,
	ACLSHMEMX_MC2_FP32 = 4,
	ACLSHMEMX_MC2_INT64 = 5,
	ACLSHMEMX_MC2_UINT64 = 6,
	ACLSHMEMX_MC2_UINT8 = 7,
	ACLSHMEMX_MC2_UINT16 = 8,
	ACLSHMEMX_MC2_UINT32 = 9,
	ACLSHMEMX_MC2_FP64 = 10,
	ACLSHMEMX_MC2_BFP16 = 11,
	ACLSHMEMX_MC2_INT128 = 12,
	ACLSHMEMX_MC2_HIF8 = 14,
	ACLSHMEMX_MC2_FP8E4M3 = 15,
	ACLSHMEMX_MC2_FP8E5M2 = 16,
	ACLSHMEMX_MC2_FP8E8M0 = 17,
	ACLSHMEMX_MC2_MXFP8 = 18,
	ACLSHMEMX_MC2_TYPE_RESERVED = 255,
};

enum {
	ACLSHMEMX_MC2_ENGINE_DEFAULT,
	ACLSHMEMX_MC2_ENGINE_HOST_CPU,
	ACLSHMEMX_MC2_ENGINE_AI_CPU,
	ACLSHMEMX_MC2_ENGINE_VECTOR,
	ACLSHMEMX_MC2_ENGINE_VECTOR_ONLY,
	ACLSHMEMX_MC2_ENGINE_CCU_MS,
	ACLSHMEMX_MC2_ENGINE_CCU_SCHED,
};

enum {
	ACLSHMEMX_MC2_DEBUG_OFF = 0,
	ACLSHMEMX_MC2_DEBUG_ONLY_COMPUTE = 1,
	ACLSHMEMX_MC2_DEBUG_LOG_MESSAGES = 2,
	ACLSHMEMX_MC2_DEBUG_LOG_BUFFERS = 3,
	ACLSHMEMX_MC2_DEBUG_LOG_TIMINGS = 4,
	ACLSHMEMX_MC2_DEBUG_PREPARE_TIMEOUT = 250,
	ACLSHMEMX_MC2_DEBUG_COMMIT_TIMEOUT = 251,
	ACLSHMEMX_MC2_DEBUG_NOTIFY_TIMEOUT = 252,
	ACLSHMEMX_MC2_DEBUG_WAIT_TIMEOUT = 253,
	ACLSHMEMX_MC2_DEBUG_FINALIZE_TIMEOUT = 254,
	ACLSHMEMX_MC2_DEBUG_COPY_ERROR = 255,
};

/* The header of a set of records: 64 bytes. */
typedef struct aclshmemx_mc2_init_tiling_t {
	uint32_t version;
	uint32_t count;
	uint32_t offset[ACLSHMEMX_MC2_MAX_CC_TILINGS]; /* bytes from the header to each record */
	uint8_t debug_mode;
	uint8_t prepare_position;
	uint16_t queue_num;
	uint16_t comm_block_num;
	uint8_t dev_type;
	uint8_t reserved[17];
} aclshmemx_mc2_init_tiling_t;

/* The settings of one kind of collective: 512 bytes. */
typedef struct aclshmemx_mc2_cc_tiling_t {
	uint8_t skip_local_rank_copy;
	uint8_t skip_buffer_window_copy;
	uint8_t step_size;
	uint8_t version;
	uint8_t zeros[9];
	uint8_t comm_engine;
	uint8_t src_data_type;
	uint8_t dst_data_type;
	char group_name[ACLSHMEMX_MC2_TEXT_SIZE];
	char alg_config[ACLSHMEMX_MC2_TEXT_SIZE];
	uint32_t op_type;
	uint32_t reduce_type;
	uint8_t reserved[232];
} aclshmemx_mc2_cc_tiling_t;

/* Changed through its setters. */
typedef struct aclshmemx_mc2_config_t {
	aclshmemx_mc2_init_tiling_t next_header;
	aclshmemx_mc2_cc_tiling_t next_record;
	aclshmemx_mc2_init_tiling_t *header; /* the one last written */
} aclshmemx_mc2_config_t;

/* One copy of a BatchWrite: 32 bytes. */
typedef struct aclshmemx_mc2_write_item_t {
	uint64_t local_buf;
	uint64_t remote_buf;
	uint64_t count;
	uint32_t data_type;
	uint32_t remote_rank;
} aclshmemx_mc2_write_item_t;

typedef struct aclshmemx_mc2_ctx_t aclshmemx_mc2_ctx_t;

ACLSHMEMX_BEGIN_DECLS

/* clang-format off */
/**
 * aclshmemx_mc2_config_init, aclshmemx_mc2_config_set_group_name, aclshmemx_mc2_config_set_op_type,
 * aclshmemx_mc2_config_set_alg_config, aclshmemx_mc2_config_set_reduce_type,
 * aclshmemx_mc2_config_set_step_size, aclshmemx_mc2_config_set_skip_local_rank_copy,
 * aclshmemx_mc2_config_set_skip_buffer_window_copy, aclshmemx_mc2_config_set_debug_mode,
 * aclshmemx_mc2_config_set_queue_num, aclshmemx_mc2_config_set_comm_block_num,
 * aclshmemx_mc2_config_set_comm_engine, aclshmemx_mc2_get_init_tiling,
 * aclshmemx_mc2_get_cc_tiling - write MC2 tiling records
 *
 * Each returns 0, or logs the cause, changes nothing and returns 1. None needs an init. Settings not
 * given to aclshmemx_mc2_config_init() start as 0. Texts have at most 127 bytes. @alg_config is empty
 * or a known "Op=level0:algorithm", and is only a hint.
 *
 * aclshmemx_mc2_get_init_tiling() comes first; it writes @header with the debug mode and the queue
 * settings. Each aclshmemx_mc2_get_cc_tiling() then writes the other settings to @record and adds its
 * offset to that header. Up to 8 records lie after the header, without overlap.
 */
ACLSHMEM_HOST_API int aclshmemx_mc2_config_init(aclshmemx_mc2_config_t *config,
	const char *group_name, uint32_t op_type, const char *alg_config);
ACLSHMEM_HOST_API int aclshmemx_mc2_config_set_group_name(aclshmemx_mc2_config_t *config,
	const char *group_name);
ACLSHMEM_HOST_API int aclshmemx_mc2_config_set_op_type(aclshmemx_mc2_config_t *config,
	uint32_t op_type);
ACLSHMEM_HOST_API int aclshmemx_mc2_config_set_alg_config(aclshmemx_mc2_config_t *config,
	const char *alg_config);
ACLSHMEM_HOST_API int aclshmemx_mc2_config_set_reduce_type(aclshmemx_mc2_config_t *config,
	uint32_t reduce_type, uint32_t dst_data_type, uint32_t src_data_type);
ACLSHMEM_HOST_API int aclshmemx_mc2_config_set_step_size(aclshmemx_mc2_config_t *config,
	uint32_t step_size);
ACLSHMEM_HOST_API int aclshmemx_mc2_config_set_skip_local_rank_copy(aclshmemx_mc2_config_t *config,
	uint32_t skip);
ACLSHMEM_HOST_API int aclshmemx_mc2_config_set_skip_buffer_window_copy(
	aclshmemx_mc2_config_t *config, uint32_t skip);
ACLSHMEM_HOST_API int aclshmemx_mc2_config_set_debug_mode(aclshmemx_mc2_config_t *config,
	uint32_t debug_mode);
ACLSHMEM_HOST_API int aclshmemx_mc2_config_set_queue_num(aclshmemx_mc2_config_t *config,
	uint32_t queue_num);
ACLSHMEM_HOST_API int aclshmemx_mc2_config_set_comm_block_num(aclshmemx_mc2_config_t *config,
	uint32_t comm_block_num);
ACLSHMEM_HOST_API int aclshmemx_mc2_config_set_comm_engine(aclshmemx_mc2_config_t *config,
	uint32_t comm_engine);
ACLSHMEM_HOST_API int aclshmemx_mc2_get_init_tiling(aclshmemx_mc2_config_t *config,
	aclshmemx_mc2_init_tiling_t *header);
ACLSHMEM_HOST_API int aclshmemx_mc2_get_cc_tiling(aclshmemx_mc2_config_t *config,
	aclshmemx_mc2_cc_tiling_t *record);

/**
 * aclshmemx_mc2_ctx_create, aclshmemx_mc2_ctx_destroy, aclshmemx_mc2_ctx_size,
 * aclshmemx_mc2_set_timeout, aclshmemx_mc2_window_in, aclshmemx_mc2_window_out,
 * aclshmemx_mc2_rank_id, aclshmemx_mc2_rank_dim - the context of an MC2 group
 *
 * Create and destroy are collective over @team. A context has a server thread and, on each rank, two
 * zeroed windows of @window_bytes, which only the program uses. @memory is a symmetric block of
 * aclshmemx_mc2_ctx_size() bytes; if @team has every PE it may be NULL, and the block is then
 * allocated. The program may go on using @team for other collectives. Destroy first ends the client,
 * and comes before aclshmem_finalize().
 *
 * A window's address is NULL for a bad @rank or one on another host. The server gives up on
 * a round, and so ends every wait for it, after @timeout_ms: 10 minutes unless it is set.
 */
ACLSHMEM_HOST_API int aclshmemx_mc2_ctx_create(aclshmem_team_t team, const char *group_name,
	size_t window_bytes, void *memory, aclshmemx_mc2_ctx_t **ctx);
ACLSHMEM_HOST_API int aclshmemx_mc2_ctx_destroy(aclshmemx_mc2_ctx_t *ctx);
ACLSHMEM_HOST_API int64_t aclshmemx_mc2_ctx_size(size_t window_bytes);
ACLSHMEM_HOST_API int aclshmemx_mc2_set_timeout(aclshmemx_mc2_ctx_t *ctx, uint32_t timeout_ms);
ACLSHMEM_HOST_API void *aclshmemx_mc2_window_in(const aclshmemx_mc2_ctx_t *ctx, int rank);
ACLSHMEM_HOST_API void *aclshmemx_mc2_window_out(const aclshmemx_mc2_ctx_t *ctx, int rank);
ACLSHMEM_HOST_API int aclshmemx_mc2_rank_id(const aclshmemx_mc2_ctx_t *ctx);
ACLSHMEM_HOST_API int aclshmemx_mc2_rank_dim(const aclshmemx_mc2_ctx_t *ctx);

/**
 * aclshmemx_mc2_init, aclshmemx_mc2_set_cc_tiling, aclshmemx_mc2_queue_num,
 * aclshmemx_mc2_finalize - begin and end a context's client
 *
 * A context has one client at a time. Init copies @header and its records. Set_cc_tiling binds the
 * record at @offset, which must carry the context's group name, to its kind of collective for later
 * prepares. Finalize waits for all tasks. It cancels rounds that were never committed and then gives
 * -1; either way the client ends, and another may begin. Without @sync, which suits a client whose
 * unfinished tasks are all BatchWrites, it returns at once and those tasks still run.
 */
ACLSHMEM_HOST_API int aclshmemx_mc2_init(aclshmemx_mc2_ctx_t *ctx,
	const aclshmemx_mc2_init_tiling_t *header);
ACLSHMEM_HOST_API int aclshmemx_mc2_set_cc_tiling(aclshmemx_mc2_ctx_t *ctx, uint64_t offset);
ACLSHMEM_HOST_API int aclshmemx_mc2_queue_num(aclshmemx_mc2_ctx_t *ctx);
ACLSHMEM_HOST_API int aclshmemx_mc2_finalize(aclshmemx_mc2_ctx_t *ctx, bool sync);

/**
 * aclshmemx_mc2_allreduce, aclshmemx_mc2_allgather, aclshmemx_mc2_reduce_scatter,
 * aclshmemx_mc2_alltoall, aclshmemx_mc2_alltoallv, aclshmemx_mc2_batch_write - prepare a task
 *
 * Each returns a handle, 0 to 62 in the order of the calls, or -1. One thread of every rank prepares
 * the same collectives in the same order, in which they also run. @commit commits every round at once.
 * Buffers may be in any memory; symmetric ones are read in place.
 *
 * Round t of @repeat handles elements x from t * @count up to (t + 1) * @count. With S = @stride, which
 * is at least @count * @repeat (0 means @count), rank r gets, for every rank p:
 *
 *   allreduce       recv[x]         = @op over p of send_p[x]
 *   allgather       recv[p * S + x] = send_p[x]
 *   reduce_scatter  recv[x]         = @op over p of send_p[r * S + x]
 *   alltoall        recv[p * S + x] = send_p[r * S + x]
 *
 * In round t of an alltoallv, n = @send_counts[r] elements go from @send_offsets[r] + t * n on p to
 * @recv_offsets[p] + t * n on r, whose @recv_counts[p] must be n. The arrays are copied.
 *
 * A batch_write is one-sided and has one round. Each of its @n @items, which are copied, writes to a
 * window of its remote rank; the same place in the caller's own window names that too.
 */
ACLSHMEM_HOST_API int aclshmemx_mc2_allreduce(aclshmemx_mc2_ctx_t *ctx, const void *send,
	void *recv, uint64_t count, int type, int op, int repeat, bool commit);
ACLSHMEM_HOST_API int aclshmemx_mc2_allgather(aclshmemx_mc2_ctx_t *ctx, const void *send,
	void *recv, uint64_t count, int type, uint64_t stride, int repeat, bool commit);
ACLSHMEM_HOST_API int aclshmemx_mc2_reduce_scatter(aclshmemx_mc2_ctx_t *ctx, const void *send,
	void *recv, uint64_t count, int type, int op, uint64_t stride, int repeat, bool commit);
ACLSHMEM_HOST_API int aclshmemx_mc2_alltoall(aclshmemx_mc2_ctx_t *ctx, const void *send,
	void *recv, uint64_t count, int type, uint64_t stride, int repeat, bool commit);
ACLSHMEM_HOST_API int aclshmemx_mc2_alltoallv(aclshmemx_mc2_ctx_t *ctx, const void *send,
	const uint64_t *send_counts, const uint64_t *send_offsets, void *recv,
	const uint64_t *recv_counts, const uint64_t *recv_offsets, int type, int repeat,
	bool commit);
ACLSHMEM_HOST_API int aclshmemx_mc2_batch_write(aclshmemx_mc2_ctx_t *ctx,
	const aclshmemx_mc2_write_item_t *items, uint32_t n, int queue, bool commit);

/**
 * aclshmemx_mc2_commit, aclshmemx_mc2_wait, aclshmemx_mc2_query, aclshmemx_mc2_iterate,
 * aclshmemx_mc2_queue_barrier, aclshmemx_mc2_group_sync - drive prepared tasks
 *
 * Commit permits one more round, and is ignored after the last. The k-th wait returns 0 once k rounds
 * are done. It gives -1 if that round, or one that runs before it, is not committed, or else the
 * error that stopped the server, such as ACLSHMEM_TIMEOUT_ERROR or ACLSHMEMX_MISMATCH. Query gives
 * the number of rounds done, or that error. Any thread may call these.
 *
 * With a step size s, a round of an alltoallv on N ranks has N steps; in step k, rank r sends to
 * (r + k) % N and receives from (r - k) % N. Commit and wait then cover s steps, and query counts
 * steps. Iterate stores the peers of the next @len = s steps and returns @len, or 0 at the end: with
 * @sync the sources, after a wait; otherwise the destinations.
 *
 * BatchWrites behind a queue barrier start when every queue has reached its own. After a group sync,
 * which counts among a client's 63 tasks but has no handle, later tasks of @ctx start when task
 * @handle of @other has ended.
 */
ACLSHMEM_HOST_API int aclshmemx_mc2_commit(aclshmemx_mc2_ctx_t *ctx, int handle);
ACLSHMEM_HOST_API int aclshmemx_mc2_wait(aclshmemx_mc2_ctx_t *ctx, int handle);
ACLSHMEM_HOST_API int aclshmemx_mc2_query(aclshmemx_mc2_ctx_t *ctx, int handle);
ACLSHMEM_HOST_API int aclshmemx_mc2_iterate(aclshmemx_mc2_ctx_t *ctx, int handle, bool sync,
	uint16_t *peers, int len);
ACLSHMEM_HOST_API int aclshmemx_mc2_queue_barrier(aclshmemx_mc2_ctx_t *ctx, int queue);
ACLSHMEM_HOST_API int aclshmemx_mc2_group_sync(aclshmemx_mc2_ctx_t *ctx, aclshmemx_mc2_ctx_t *other,
	int handle);
/* clang-format on */

ACLSHMEMX_END_DECLS

#endif
