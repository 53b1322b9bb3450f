/* SPDX-License-Identifier: MIT */
/* The two 16-bit floating-point types. They are structs so that every compiler passes them alike. */
#ifndef ACLSHMEM_HALF_H
#define ACLSHMEM_HALF_H

#include "compiler.h"

ACLSHMEMX_HELPER uint32_t aclshmemx_float_bits(float value)
{
	uint32_t bits;

	__builtin_memcpy(&bits, &value, sizeof(bits));
	return bits;
}

ACLSHMEMX_HELPER float aclshmemx_float_of_bits(uint32_t bits)
{
	float value;

	__builtin_memcpy(&value, &bits, sizeof(value));
	return value;
}

/* @bits >> @shift, rounded to nearest with ties to even. */
ACLSHMEMX_HELPER uint32_t aclshmemx_shift_rounded(uint32_t bits, uint32_t shift)
{
	return (bits + (1U << (shift - 1)) - 1 + ((bits >> shift) & 1)) >> shift;
}

ACLSHMEMX_HELPER uint16_t aclshmemx_half_encode(float value)
{
	uint32_t bits = aclshmemx_float_bits(value);
	uint32_t size = bits & 0x7fffffff, exponent = size >> 23, result = 0;

	if (size > 0x7f800000)
		result = 0x7e00 | ((size >> 13) & 0x3ff);
	else if (exponent >= 143)
		result = 0x7c00;
	else if (exponent >= 113)
		result = aclshmemx_shift_rounded(size - (112U << 23), 13);
	else if (exponent >= 102)
		result = aclshmemx_shift_rounded((size & 0x7fffff) | 0x800000, 126 - exponent);
	return (uint16_t)(((bits >> 16) & 0x8000) | result);
}

ACLSHMEMX_HELPER float aclshmemx_half_decode(uint32_t bits)
{
	uint32_t size = (bits & 0x7fff) << 13;

	if (size >= 0x7c00U << 13)
		size |= 0x7f800000;
	else if (size >= 1U << 23)
		size += 112U << 23;
	else /* Subnormal: add the leading 1 that it lacks, then take its value away. */
		size = aclshmemx_float_bits(aclshmemx_float_of_bits(size + (113U << 23)) -
					    aclshmemx_float_of_bits(113U << 23));
	return aclshmemx_float_of_bits(((bits & 0x8000) << 16) | size);
}

ACLSHMEMX_HELPER uint16_t aclshmemx_bfloat16_encode(float value)
{
	uint32_t bits = aclshmemx_float_bits(value);

	if ((bits & 0x7fffffff) > 0x7f800000)
		return (uint16_t)((bits >> 16) | 0x40);
	return (uint16_t)aclshmemx_shift_rounded(bits, 16);
}

ACLSHMEMX_HELPER float aclshmemx_bfloat16_decode(uint32_t bits)
{
	return aclshmemx_float_of_bits(bits << 16);
}

/* clang-format off */
#ifdef __cplusplus
#define ACLSHMEMX_FLOAT16_MEMBERS(NAME, TYPE)						\
	TYPE() = default;								\
	TYPE(float value) : bits(aclshmemx_##NAME##_encode(value)) {}			\
	operator float() const { return aclshmemx_##NAME##_decode(bits); }
#else
#define ACLSHMEMX_FLOAT16_MEMBERS(NAME, TYPE)
#endif

/**
 * aclshmemx_half_from_float, aclshmemx_half_to_float, aclshmemx_bfloat16_from_float,
 * aclshmemx_bfloat16_to_float - convert the 16-bit floating-point types
 *
 * half is IEEE binary16 and bfloat16_t the upper half of a float. Each is a struct whose member
 * bits holds the encoding. Conversion rounds to nearest, ties to even; in C++ it is implicit.
 */
#define ACLSHMEMX_DEFINE_FLOAT16(NAME, TYPE)						\
	typedef struct TYPE {								\
		uint16_t bits;								\
		ACLSHMEMX_FLOAT16_MEMBERS(NAME, TYPE)					\
	} TYPE;										\
	static inline TYPE aclshmemx_##NAME##_from_float(float value)			\
	{										\
		TYPE result;								\
											\
		result.bits = aclshmemx_##NAME##_encode(value);				\
		return result;								\
	}										\
	static inline float aclshmemx_##NAME##_to_float(TYPE value)			\
	{										\
		return aclshmemx_##NAME##_decode(value.bits);				\
	}

ACLSHMEMX_DEFINE_FLOAT16(half, half)
ACLSHMEMX_DEFINE_FLOAT16(bfloat16, bfloat16_t)
/* clang-format on */

#endif
