// SPDX-License-Identifier: GPL-2.0-only
#include "base/scalar.h"

#include <kselftest.h>
#include <stdint.h>

static const struct {
	enum scalar_type type;
	uint64_t bits;
	const char *text;
} cases[] = {
	{ SCALAR_INT8, 0x1180, "-128" },
	{ SCALAR_UINT8, 0x1180, "128" },
	{ SCALAR_INT16, 0x118000, "-32768" },
	{ SCALAR_UINT16, 0x118000, "32768" },
	{ SCALAR_INT32, 0x11ffffffff, "-1" },
	{ SCALAR_UINT32, 0x11ffffffff, "4294967295" },
	{ SCALAR_INT64, 0x8000000000000000, "-9223372036854775808" },
	{ SCALAR_UINT64, UINT64_MAX, "18446744073709551615" },
	{ SCALAR_HALF, 0xbe00, "-1.5" },
	{ SCALAR_HALF, 0x7bff, "65504" },
	{ SCALAR_HALF, 0x0001, "5.9605e-08" },
	{ SCALAR_HALF, 0x7c00, "inf" },
	{ SCALAR_HALF, 0x7e00, "nan" },
	{ SCALAR_BFLOAT16, 0x4020, "2.5" },
	{ SCALAR_FLOAT, 0x3dcccccd, "0.100000001" },
	{ SCALAR_DOUBLE, 0xffefffffffffffff, "-1.7976931348623157e+308" },
};

int main(void)
{
	ksft_print_header();
	ksft_set_plan(ARRAY_SIZE(cases));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char text[SCALAR_TEXT_SIZE];

		scalar_format(text, sizeof(text), cases[i].type, &cases[i].bits);
		ksft_test_result(!strcmp(text, cases[i].text), "%s is written as %s\n",
				 cases[i].text, text);
	}
	ksft_finished();
}
