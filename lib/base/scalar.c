// SPDX-License-Identifier: MIT
#include "base/scalar.h"

#include <inttypes.h>
#include <stdio.h>

union scalar {
	int8_t i8;
	int16_t i16;
	int32_t i32;
	int64_t i64;
	uint8_t u8;
	uint16_t u16;
	uint32_t u32;
	uint64_t u64;
	float f32;
	double f64;
};

static union scalar load(const void *value, size_t size)
{
	switch (size) {
	case 1:
		return (union scalar){ .u8 = __atomic_load_n((uint8_t *)value, __ATOMIC_RELAXED) };
	case 2:
		return (union scalar){ .u16 = __atomic_load_n((uint16_t *)value,
							      __ATOMIC_RELAXED) };
	case 4:
		return (union scalar){ .u32 = __atomic_load_n((uint32_t *)value,
							      __ATOMIC_RELAXED) };
	default:
		return (union scalar){ .u64 = __atomic_load_n((uint64_t *)value,
							      __ATOMIC_RELAXED) };
	}
}

static float half_value(uint16_t bits)
{
	/* In a float's fields, the exponent is short by the difference of the biases: 112. */
	union scalar wide = { .u32 = (bits & 0x8000U) << 16 | (bits & 0x7fffU) << 13 };

	if ((bits & 0x7c00) != 0x7c00)
		return wide.f32 * 0x1p112F;
	wide.u32 |= 0x7f800000;
	return wide.f32;
}

void scalar_format(char *text, size_t size, enum scalar_type type, const void *value)
{
	union scalar seen = load(value, scalar_size(type));

	switch (type) {
	case SCALAR_INT8:
		snprintf(text, size, "%" PRId8, seen.i8);
		break;
	case SCALAR_INT16:
		snprintf(text, size, "%" PRId16, seen.i16);
		break;
	case SCALAR_INT32:
		snprintf(text, size, "%" PRId32, seen.i32);
		break;
	case SCALAR_INT64:
		snprintf(text, size, "%" PRId64, seen.i64);
		break;
	case SCALAR_UINT8:
		snprintf(text, size, "%" PRIu8, seen.u8);
		break;
	case SCALAR_UINT16:
		snprintf(text, size, "%" PRIu16, seen.u16);
		break;
	case SCALAR_UINT32:
		snprintf(text, size, "%" PRIu32, seen.u32);
		break;
	case SCALAR_UINT64:
		snprintf(text, size, "%" PRIu64, seen.u64);
		break;
	case SCALAR_HALF:
		snprintf(text, size, "%.5g", half_value(seen.u16));
		break;
	case SCALAR_BFLOAT16:
		snprintf(text, size, "%.4g", (union scalar){ .u32 = (uint32_t)seen.u16 << 16 }.f32);
		break;
	case SCALAR_FLOAT:
		snprintf(text, size, "%.9g", seen.f32);
		break;
	case SCALAR_DOUBLE:
		snprintf(text, size, "%.17g", seen.f64);
		break;
	}
}
