/* SPDX-License-Identifier: GPL-2.0-only */
/* The types that the API promises, kept apart from the lists that the library is built from. */
#ifndef CALLS_TYPES_H
#define CALLS_TYPES_H

#include "lib/harness.h"

/* clang-format off */
#define INT4_TYPES(F, ...) \
	F(int32, int32_t, __VA_ARGS__) F(int64, int64_t, __VA_ARGS__) \
	F(uint32, uint32_t, __VA_ARGS__) F(uint64, uint64_t, __VA_ARGS__)
#define INT4_AND_FLOAT(F, ...) INT4_TYPES(F, __VA_ARGS__) F(float, float, __VA_ARGS__)
#define SIGNED_SMALL(F, ...) F(int8, int8_t, __VA_ARGS__) F(int16, int16_t, __VA_ARGS__)
#define FLOAT16_TYPES(F, ...) F(half, half, __VA_ARGS__) F(bfloat16, bfloat16_t, __VA_ARGS__)
#define ADD_TYPES(F, ...) \
	INT4_AND_FLOAT(F, __VA_ARGS__) SIGNED_SMALL(F, __VA_ARGS__) FLOAT16_TYPES(F, __VA_ARGS__)
#define SYNC_TYPES(F, ...) \
	INT4_AND_FLOAT(F, __VA_ARGS__) SIGNED_SMALL(F, __VA_ARGS__) F(uint8, uint8_t, __VA_ARGS__) \
	F(uint16, uint16_t, __VA_ARGS__) F(char, char, __VA_ARGS__)
#define RMA_TYPES(F, ...) \
	SYNC_TYPES(F, __VA_ARGS__) FLOAT16_TYPES(F, __VA_ARGS__) F(double, double, __VA_ARGS__)
#define RMA_BITS(F, ...) \
	F(8, __VA_ARGS__) F(16, __VA_ARGS__) F(32, __VA_ARGS__) F(64, __VA_ARGS__) F(128, __VA_ARGS__)
/* clang-format on */

/* Programs pass small integers as scratch memory. Touching it would crash. */
#define SCRATCH(TYPE) ((TYPE *)64)
#define GUARD_BYTE 0xee

#ifdef __cplusplus
#define BY_REFERENCE(object) (object)
#define CMO(name) ACLSHMEMCMOTYPE::name
#else
#define BY_REFERENCE(object) (&(object))
#define CMO(name) name
#endif

#endif
