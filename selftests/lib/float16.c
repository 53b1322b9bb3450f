// SPDX-License-Identifier: GPL-2.0-only
/* half and bfloat16: every encoding, and every rounding boundary, against plain arithmetic. */
#include "harness.h"

#include <math.h>

static const struct format {
	const char *name;
	int fraction_bits, bias;
} formats[] = { { "half", 10, 15 }, { "bfloat16", 7, 127 } };

static unsigned int encode(int format, float value)
{
	return format ? aclshmemx_bfloat16_from_float(value).bits :
			aclshmemx_half_from_float(value).bits;
}

static float decode(int format, uint16_t bits)
{
	return format ? aclshmemx_bfloat16_to_float((bfloat16_t){ bits }) :
			aclshmemx_half_to_float((half){ bits });
}

static unsigned int infinity_of(int format)
{
	return 0x7fff >> formats[format].fraction_bits << formats[format].fraction_bits;
}

/* For infinity, the power of two that would come next. */
static double value_of(int format, unsigned int bits)
{
	int width = formats[format].fraction_bits, exponent = bits >> width;
	int fraction = (bits & ((1 << width) - 1)) + (exponent ? 1 << width : 0);

	return ldexp(fraction, (exponent ?: 1) - formats[format].bias - width);
}

static void decodes_every_encoding(int format)
{
	for (unsigned int bits = 0; bits <= 0xffff; bits++) {
		unsigned int size = bits & 0x7fff;
		float got = decode(format, bits);

		CHECK_EQ(!!signbit(got), bits >> 15);
		if (size < infinity_of(format))
			CHECK_THAT(fabsf(got) == value_of(format, size), "%#x gave %a", bits, got);
		else
			CHECK(size == infinity_of(format) ? isinf(got) : isnan(got));
	}
}

static void check_encodes(int format, float value, unsigned int want)
{
	CHECK_THAT(encode(format, value) == want && encode(format, -value) == (want | 0x8000),
		   "%a gave %#x, not %#x", value, encode(format, value), want);
}

static void rounds_to_nearest_even(int format)
{
	for (unsigned int low = 0; low < infinity_of(format); low++) {
		float middle = (value_of(format, low) + value_of(format, low + 1)) / 2;

		check_encodes(format, value_of(format, low), low);
		check_encodes(format, nextafterf(value_of(format, low), INFINITY), low);
		check_encodes(format, nextafterf(middle, 0), low);
		check_encodes(format, middle, low + low % 2);
		check_encodes(format, nextafterf(middle, INFINITY), low + 1);
	}
	check_encodes(format, 0x1.fffffep127f, infinity_of(format));
	check_encodes(format, INFINITY, infinity_of(format));
}

static void keeps_every_nan(int format)
{
	for (int bit = 0; bit < 23; bit++) {
		uint32_t bits = 0x7f800000 | 1U << bit;
		float nan;

		memcpy(&nan, &bits, sizeof(nan));
		CHECK(isnan(decode(format, encode(format, nan))));
		CHECK(isnan(decode(format, encode(format, -nan))));
	}
}

/* With the boundaries right, this settles every float between them. */
static void encodes_every_float_in_order(int format)
{
	unsigned int previous = 0;

	for (uint32_t bits = 0; bits <= 0x7f800000; bits++) {
		unsigned int got;
		float value;

		memcpy(&value, &bits, sizeof(value));
		got = encode(format, value);
		CHECK_THAT(got - previous <= 1, "%a gave %#x after %#x", value, got, previous);
		previous = got;
	}
}

BEFORE_MAIN(add_tests)
{
	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		test_add(decodes_every_encoding, i, 0, "%s decodes every encoding",
			 formats[i].name);
		test_add(rounds_to_nearest_even, i, 0, "%s rounds to nearest even",
			 formats[i].name);
		test_add(keeps_every_nan, i, 0, "%s keeps every NaN", formats[i].name);
		if (getenv("TEST_EVERY_FLOAT"))
			test_add(encodes_every_float_in_order, i, 0,
				 "%s encodes every float in order", formats[i].name);
	}
}
