/* SPDX-License-Identifier: MIT */
/*
 * The types of every typed family. Each list expands to F(NAME, TYPE) per type. After changing
 * one, run scripts/c-names.
 */
#ifndef ACLSHMEM_TYPE_LISTS_H
#define ACLSHMEM_TYPE_LISTS_H

#include "half.h"

/* clang-format off */
/* Building blocks, with S between the items. */
#define ACLSHMEMX_INT4_LIST(F, S) \
	F(int32, int32_t) S F(int64, int64_t) S F(uint32, uint32_t) S F(uint64, uint64_t)
#define ACLSHMEMX_INTEGER_LIST(F, S) \
	F(int8, int8_t) S F(int16, int16_t) S F(uint8, uint8_t) S F(uint16, uint16_t) S \
	ACLSHMEMX_INT4_LIST(F, S) S F(char, char)
#define ACLSHMEMX_SYNC_LIST(F, S) F(float, float) S ACLSHMEMX_INTEGER_LIST(F, S)
#define ACLSHMEMX_HOST_LIST(F, S) F(double, double) S ACLSHMEMX_SYNC_LIST(F, S)
#define ACLSHMEMX_BITS_LIST(F, S) F(8) S F(16) S F(32) S F(64) S F(128)

#define ACLSHMEMX_FLOAT16_TYPES(F) F(half, half) F(bfloat16, bfloat16_t)
#define ACLSHMEMX_INTEGER_TYPES(F) ACLSHMEMX_INTEGER_LIST(F, )
#define ACLSHMEMX_RMA_TYPES(F) ACLSHMEMX_HOST_LIST(F, ) ACLSHMEMX_FLOAT16_TYPES(F)
#define ACLSHMEMX_RMA_BITS(F) ACLSHMEMX_BITS_LIST(F, )
#define ACLSHMEMX_SYNC_TYPES(F) ACLSHMEMX_SYNC_LIST(F, )
#define ACLSHMEMX_ATOMIC_BITWISE_TYPES(F) ACLSHMEMX_INT4_LIST(F, )
#define ACLSHMEMX_ATOMIC_TYPES(F) ACLSHMEMX_ATOMIC_BITWISE_TYPES(F) F(float, float)
#define ACLSHMEMX_ATOMIC_ADD_TYPES(F) \
	ACLSHMEMX_ATOMIC_TYPES(F) F(int8, int8_t) F(int16, int16_t) ACLSHMEMX_FLOAT16_TYPES(F)

/* The lists as ACLSHMEM programs know them, with semicolons between the items. */
#define ACLSHMEM_TYPE_FUNC(F) ACLSHMEMX_HOST_LIST(F, ;)
#define ACLSHMEM_P2P_SYNC_TYPE_FUNC(F) ACLSHMEMX_SYNC_LIST(F, ;)
#define ACLSHMEM_SIZE_FUNC(F) ACLSHMEMX_BITS_LIST(F, ;)
/* clang-format on */

#endif
