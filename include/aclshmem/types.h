/* SPDX-License-Identifier: MIT */
/* Constants and types that more than one topic uses. */
#ifndef ACLSHMEM_TYPES_H
#define ACLSHMEM_TYPES_H

#include "type_lists.h"

#define ACLSHMEM_MAJOR_VERSION 1
#define ACLSHMEM_MINOR_VERSION 1
#define ACLSHMEM_VENDOR_MAJOR_VER 1
#define ACLSHMEM_VENDOR_MINOR_VER 1
#define ACLSHMEM_VENDOR_PATCH_VER 1

#define ACLSHMEM_MAX_PES 16384
#define ACLSHMEM_MAX_TEAMS 2048
#define ACLSHMEM_MAX_LOCAL_SIZE (40ULL << 30)
#define ACLSHMEM_MAX_AIV_PER_NPU 48 /* blocks in one launch */
#define ACLSHMEM_PAGE_SIZE (2UL << 20)

/* Programs size their own buffers with these. The library takes no room from the heap. */
#define ACLSHMEM_HEAP_ALIGNMENT_SIZE (1UL << 30)
#define ACLSHMEM_EXTRA_SIZE (6UL << 20)
#define ACLSHMEM_EXTRA_SIZE_UNALIGNED (5UL << 20)
#define ACLSHMEM_SIGNAL_SIZE 8
#define ACLSHMEM_SYNCBIT_SIZE 64
#define SCALAR_DATA_CACHELINE_SIZE 64
#define L2_CACHELINE_SIZE 512
#define UB_ALIGN_SIZE 32
#define UB_ALIGN_SIZE_64 64

#define ALIGN_TO(x, a) (((x) + (a)-1) / (a) * (a))
#ifndef ALIGN_UP
/* 0 * (x) widens the mask to the type of x. */
#define ALIGN_UP(x, a) (((x) + (a)-1) & ~(0 * (x) + (a)-1))
#endif

ACLSHMEMX_ENUM(aclshmem_error_code_t, int){
	ACLSHMEM_SUCCESS = 0,
	ACLSHMEM_INVALID_PARAM = -1,
	ACLSHMEM_INVALID_VALUE = -2,
	ACLSHMEM_SMEM_ERROR = -3,
	ACLSHMEM_INNER_ERROR = -4,
	ACLSHMEM_NOT_INITED = -5,
	ACLSHMEM_BOOTSTRAP_ERROR = -6,
	ACLSHMEM_TIMEOUT_ERROR = -7,
	ACLSHMEM_MALLOC_FAILED = -8,
	ACLSHMEM_DL_FUNC_FAILED = -9,
	ACLSHMEM_INNER_TIMEOUT = -10,
	ACLSHMEM_UNDER_API_UNLOAD = -11,
	ACLSHMEM_NOT_SUPPORTED = -100,
	ACLSHMEMX_PEER_FAILED = -200, /* a PE that the call needs has died or left */
	ACLSHMEMX_MISMATCH = -201, /* the PEs made different collective calls */
};

typedef enum aclshmem_team_index_t {
	ACLSHMEM_TEAM_INVALID = -1,
	ACLSHMEM_TEAM_WORLD = 0,
} aclshmem_team_index_t;

typedef enum aclshmem_signal_op_type_t {
	ACLSHMEM_SIGNAL_SET,
	ACLSHMEM_SIGNAL_ADD,
} aclshmem_signal_op_type_t;

typedef enum aclshmem_cmp_op_type_t {
	ACLSHMEM_CMP_EQ,
	ACLSHMEM_CMP_NE,
	ACLSHMEM_CMP_GT,
	ACLSHMEM_CMP_GE,
	ACLSHMEM_CMP_LT,
	ACLSHMEM_CMP_LE,
} aclshmem_cmp_op_type_t;

typedef enum aclshmem_block_mode_t {
	NO_NBI,
	NBI,
} aclshmem_block_mode_t;

typedef int aclshmem_team_t;
typedef int32_t aclshmemx_sync_bit[ACLSHMEM_SYNCBIT_SIZE / sizeof(int32_t)];
typedef int32_t Result;

/* @repeat rows of @length elements; rows start @src_ld and @dst_ld elements apart. */
typedef struct non_contiguous_copy_param {
	uint32_t repeat;
	uint32_t length;
	uint32_t src_ld;
	uint32_t dst_ld;
} non_contiguous_copy_param;

#endif
