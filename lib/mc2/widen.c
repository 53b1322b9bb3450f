// SPDX-License-Identifier: MIT
#include "mc2/widen.h"

#include <math.h>

static float value_of(uint32_t byte, int type)
{
	switch (type) {
	case ACLSHMEMX_MC2_INT8:
		return (int8_t)byte;
	case ACLSHMEMX_MC2_FP8E5M2: /* the upper byte of a half */
		return aclshmemx_half_decode(byte << 8);
	case ACLSHMEMX_MC2_FP8E4M3: /* no infinity; in a half's fields its bias is 8 too small */
		if ((byte & 0x7f) == 0x7f)
			return NAN;
		return aclshmemx_half_decode((byte & 0x80) << 8 | (byte & 0x7f) << 7) * 0x1p8F;
	case ACLSHMEMX_MC2_FP8E8M0: /* only an exponent, with a float's bias */
		if (byte == 0xff)
			return NAN;
		return byte ? aclshmemx_float_of_bits(byte << 23) : 0x1p-127F;
	default:
		return (float)byte;
	}
}

void widen(float *dest, const uint8_t *source, size_t count, int type)
{
	float values[256];

	for (uint32_t byte = 0; byte < 256; byte++)
		values[byte] = value_of(byte, type);
	for (size_t i = 0; i < count; i++)
		dest[i] = values[source[i]];
}
