/* SPDX-License-Identifier: GPL-2.0-only */
/* The constants, layouts and defaults that programs and language bindings rely on. */
#include "types.h"

/* clang-format off */
#define PROMISED_VALUES(F)									\
	F(ACLSHMEM_MAJOR_VERSION, 1) F(ACLSHMEM_MINOR_VERSION, 1) F(ACLSHMEM_VENDOR_MAJOR_VER, 1) \
	F(ACLSHMEM_VENDOR_MINOR_VER, 1) F(ACLSHMEM_VENDOR_PATCH_VER, 1)				\
	F(ACLSHMEM_MAX_PES, 16384) F(ACLSHMEM_MAX_TEAMS, 2048) F(ACLSHMEM_MAX_LOCAL_SIZE, 40 * GIB) \
	F(ACLSHMEM_MAX_NAME_LEN, 256) F(ACLSHMEM_MAX_IP_PORT_LEN, 64)				\
	F(ACLSHMEM_UNIQUE_ID_INNER_LEN, 124) F(ACLSHMEM_UNIQUEID_VERSION, 65672)		\
	F(ACLSHMEM_PAGE_SIZE, 2 * MIB) F(ACLSHMEM_HEAP_ALIGNMENT_SIZE, GIB)			\
	F(ACLSHMEM_EXTRA_SIZE, 6 * MIB) F(ACLSHMEM_EXTRA_SIZE_UNALIGNED, 5 * MIB)		\
	F(ACLSHMEM_SIGNAL_SIZE, 8) F(ACLSHMEM_SYNCBIT_SIZE, 64) F(ACLSHMEM_MAX_AIV_PER_NPU, 48)	\
	F(ACLSHMEM_CYCLE_PROF_MAX_BLOCK, 64) F(ACLSHMEM_CYCLE_PROF_FRAME_CNT, 1024)		\
	F(ACLSHMEM_RDMA_MTE_STAGING_UB_SIZE, 128) F(ACLSHMEM_UDMA_MTE_STAGING_UB_SIZE, 128)	\
	F(DEFAULT_TIMEOUT, 120) F(TEAM_CONFIG_PADDING, 48) F(SCALAR_DATA_CACHELINE_SIZE, 64)	\
	F(L2_CACHELINE_SIZE, 512) F(UB_ALIGN_SIZE, 32) F(UB_ALIGN_SIZE_64, 64)			\
	F(ALIGN_TO(13, 6), 18) F(ALIGN_TO(12, 6), 12) F(ALIGN_UP(17, 16), 32)			\
	F(ALIGN_UP(5 * GIB + 1, 16U), 5 * GIB + 16)						\
	F(ACLSHMEM_SUCCESS, 0) F(ACLSHMEM_INVALID_PARAM, -1) F(ACLSHMEM_INVALID_VALUE, -2)	\
	F(ACLSHMEM_SMEM_ERROR, -3) F(ACLSHMEM_INNER_ERROR, -4) F(ACLSHMEM_NOT_INITED, -5)	\
	F(ACLSHMEM_BOOTSTRAP_ERROR, -6) F(ACLSHMEM_TIMEOUT_ERROR, -7)				\
	F(ACLSHMEM_MALLOC_FAILED, -8) F(ACLSHMEM_DL_FUNC_FAILED, -9)				\
	F(ACLSHMEM_INNER_TIMEOUT, -10) F(ACLSHMEM_UNDER_API_UNLOAD, -11)			\
	F(ACLSHMEM_NOT_SUPPORTED, -100)								\
	F(ACLSHMEMX_INIT_WITH_DEFAULT, 1) F(ACLSHMEMX_INIT_WITH_MPI, 2)				\
	F(ACLSHMEMX_INIT_WITH_UNIQUEID, 8) F(ACLSHMEMX_INIT_MAX, 0x80000000)			\
	F(ACLSHMEM_STATUS_NOT_INITIALIZED, 0) F(ACLSHMEM_STATUS_SHM_CREATED, 1)			\
	F(ACLSHMEM_STATUS_IS_INITIALIZED, 2) F(ACLSHMEM_STATUS_INVALID, 0x7fffffff)		\
	F(ACLSHMEM_DATA_OP_MTE, 1) F(ACLSHMEM_DATA_OP_SDMA, 2) F(ACLSHMEM_DATA_OP_ROCE, 4)	\
	F(ACLSHMEM_DATA_OP_UDMA, 8) F(ACLSHMEM_DATA_OP_MAX, 8)					\
	F(ACLSHMEM_TRANSPORT_MTE, 1) F(ACLSHMEM_TRANSPORT_ROCE, 2)				\
	F(ACLSHMEM_TRANSPORT_SDMA, 4) F(ACLSHMEM_TRANSPORT_UDMA, 8)				\
	F(ACLSHMEM_TEAM_INVALID, -1) F(ACLSHMEM_TEAM_WORLD, 0) F(HOST_SIDE, 0) F(DEVICE_SIDE, 1) \
	F(ACLSHMEM_SIGNAL_SET, 0) F(ACLSHMEM_SIGNAL_ADD, 1) F(NO_NBI, 0) F(NBI, 1)		\
	F(ACLSHMEM_CMP_EQ, 0) F(ACLSHMEM_CMP_NE, 1) F(ACLSHMEM_CMP_GT, 2) F(ACLSHMEM_CMP_GE, 3)	\
	F(ACLSHMEM_CMP_LT, 4) F(ACLSHMEM_CMP_LE, 5)						\
	F(CMO(CMO_TYPE_PREFETCH), 6) F(CMO(CMO_TYPE_WRITEBACK), 7) F(CMO(CMO_TYPE_INVALID), 8)	\
	F(CMO(CMO_TYPE_FLUSH), 9) F(CMO(CMO_TYPE_MAX), 10)					\
	F(ACL_MEMCPY_HOST_TO_HOST, 0) F(ACL_MEMCPY_HOST_TO_DEVICE, 1)				\
	F(ACL_MEMCPY_DEVICE_TO_HOST, 2) F(ACL_MEMCPY_DEVICE_TO_DEVICE, 3) F(ACL_MEMCPY_DEFAULT, 4) \
	F(ACL_MEM_MALLOC_HUGE_FIRST, 0) F(ACL_MEM_MALLOC_HUGE_ONLY, 1)				\
	F(ACL_MEM_MALLOC_NORMAL_ONLY, 2) F(ACL_MEM_MALLOC_HUGE_FIRST_P2P, 3)			\
	F(ACL_MEM_MALLOC_HUGE_ONLY_P2P, 4) F(ACL_MEM_MALLOC_NORMAL_ONLY_P2P, 5)			\
	F(ACL_DDR_MEM, 0) F(ACL_HBM_MEM, 1) F(ACL_RT_CMO_TYPE_PREFETCH, 0)			\
	F(ACL_RT_CMO_TYPE_WRITEBACK, 1) F(ACL_RT_CMO_TYPE_INVALID, 2) F(ACL_RT_CMO_TYPE_FLUSH, 3) \
	F(ACL_SUCCESS, 0) F(ACL_ERROR_NONE, 0) F(ACL_ERROR_INVALID_PARAM, 100000)		\
	F(ACL_ERROR_UNINITIALIZE, 100001) F(ACL_ERROR_REPEAT_INITIALIZE, 100002)		\
	F(ACL_ERROR_BAD_ALLOC, 200000) F(ACL_ERROR_INTERNAL_ERROR, 500000)			\
	F(ACL_ERROR_RT_PARAM_INVALID, 107000) F(ACL_ERROR_RT_INVALID_DEVICEID, 107001)		\
	F(ACL_ERROR_RT_CONTEXT_NULL, 107002) F(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, 207000)	\
	F(ACL_ERROR_RT_MEMORY_ALLOCATION, 207001) F(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, 507046)

#define PROMISED_SIZES(F)									\
	F(aclshmemx_init_attr_t, 120) F(aclshmem_init_optional_attr_t, 24)			\
	F(aclshmemx_uniqueid_t, 136) F(aclshmem_team_config_t, 64) F(aclshmemx_team_t, 131160)	\
	F(aclshmem_handle_t, 4) F(aclshmem_instance_ctx, 16) F(non_contiguous_copy_param, 16)	\
	F(aclshmem_ub_config_t, 16) F(aclshmem_mte_config_t, 16) F(aclshmem_sdma_config_t, 16)	\
	F(aclshmem_rdma_config_t, 16) F(aclshmem_udma_config_t, 16)				\
	F(aclshmem_prof_block_t, 16384) F(aclshmem_prof_pe_t, 8 + 64 * 16384)			\
	F(aclshmem_team_t, 4) F(aclshmemx_team_uniqueid_t, 8) F(aclshmemx_sync_bit, 64)		\
	F(Result, 4) F(aclshmem_error_code_t, 4) F(aclshmemx_bootstrap_t, 4)			\
	F(aclshmemx_init_status_t, 4) F(data_op_engine_type_t, 4) F(aclshmem_transport_t, 1)	\
	F(aclshmem_team_index_t, 4) F(aclshmem_mem_type_t, 4) F(aclshmem_signal_op_type_t, 4)	\
	F(aclshmem_cmp_op_type_t, 4) F(aclshmem_block_mode_t, 4) F(ACLSHMEMCMOTYPE, 4)		\
	F(half, 2) F(bfloat16_t, 2) F(aclError, 4) F(aclrtStream, 8) F(aclrtEvent, 8)		\
	F(aclrtNotify, 8)

#define PROMISED_OFFSETS(F)									\
	F(aclshmemx_init_attr_t, n_pes, 4) F(aclshmemx_init_attr_t, ip_port, 8)			\
	F(aclshmemx_init_attr_t, local_mem_size, 72) F(aclshmemx_init_attr_t, option_attr, 80)	\
	F(aclshmemx_init_attr_t, comm_args, 104) F(aclshmemx_init_attr_t, instance_id, 112)	\
	F(aclshmem_init_optional_attr_t, data_op_engine_type, 4)				\
	F(aclshmem_init_optional_attr_t, shm_init_timeout, 8)					\
	F(aclshmem_init_optional_attr_t, control_operation_timeout, 16)				\
	F(aclshmem_init_optional_attr_t, sockFd, 20) F(aclshmemx_uniqueid_t, my_pe, 4)		\
	F(aclshmemx_uniqueid_t, internal, 12) F(aclshmem_team_config_t, uniqueid, 8)		\
	F(aclshmemx_team_t, start, 4) F(aclshmemx_team_t, size, 12) F(aclshmemx_team_t, config, 24) \
	F(aclshmemx_team_t, pe_mapping, 88) F(non_contiguous_copy_param, length, 4)		\
	F(non_contiguous_copy_param, src_ld, 8) F(aclshmem_prof_block_t, cycles, 8192)

#define CHECK_VALUE(name, value) CHECK_EQ(name, value);
#define CHECK_SIZE(type, size) CHECK_EQ(sizeof(type), size);
#define CHECK_OFFSET(type, field, offset) CHECK_EQ(offsetof(type, field), offset);
/* clang-format on */

JOB_TEST(constants_and_layouts){ PROMISED_VALUES(CHECK_VALUE) PROMISED_SIZES(CHECK_SIZE)
					 PROMISED_OFFSETS(CHECK_OFFSET) }

JOB_TEST(attribute_defaults)
{
#ifdef __cplusplus
	aclshmemx_init_attr_t attr;
#else
	aclshmemx_init_attr_t attr = ACLSHMEMX_INIT_ATTR_INITIALIZER;
#endif
	shmem_uniqueid_t uid = ACLSHMEM_UNIQUEID_INITIALIZER;
	shmem_init_optional_attr_t *options = &attr.option_attr;

	CHECK_FILLED(attr.ip_port, sizeof(attr.ip_port), 0);
	CHECK(!attr.comm_args && !attr.instance_id && !options->sockFd);
	CHECK(options->version == 65560 && options->data_op_engine_type == ACLSHMEM_DATA_OP_MTE);
	CHECK(options->shm_init_timeout == 120 && options->shm_create_timeout == 120);
	CHECK_EQ(options->control_operation_timeout, 120);
	CHECK_EQ(uid.version, 65672);
	CHECK_FILLED((char *)&uid + 4, sizeof(uid) - 4, 0);
}

JOB_TEST(type_list_macros)
{
	size_t types = 0, bytes = 0, bits = 0;

#define COUNT_TYPE(NAME, TYPE) (types++, bytes += sizeof(TYPE))
#define COUNT_BITS(BITS) bits += BITS
	ACLSHMEM_TYPE_FUNC(COUNT_TYPE);
	CHECK(types == 11 && bytes == 43);
	ACLSHMEM_P2P_SYNC_TYPE_FUNC(COUNT_TYPE);
	CHECK(types == 11 + 10 && bytes == 43 + 35);
	ACLSHMEM_SIZE_FUNC(COUNT_BITS);
	CHECK_EQ(bits, 248);
}

#ifdef __cplusplus
JOB_TEST(float16_converts_implicitly)
{
	half a = 1.5f;
	bfloat16_t b = 2.25f;

	CHECK(a.bits == 0x3e00 && b.bits == 0x4010 && a + b == 3.75f);
}
#endif
