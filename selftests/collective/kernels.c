// SPDX-License-Identifier: GPL-2.0-only
/* The reduce kernels of each kind of CPU against the model. The library hides them. */
#include <math.h>

#include "base/cpu.h"
#include "base/reduce.h"
#include "model.h"

#define MOST 300
#define SOURCES 5

static const enum scalar_type scalars[TYPES] = {
	[TYPE_double] = SCALAR_DOUBLE,
	[TYPE_float] = SCALAR_FLOAT,
	[TYPE_half] = SCALAR_HALF,
	[TYPE_bfloat16] = SCALAR_BFLOAT16,
	[TYPE_int8] = SCALAR_INT8,
	[TYPE_uint8] = SCALAR_UINT8,
	[TYPE_int16] = SCALAR_INT16,
	[TYPE_uint16] = SCALAR_UINT16,
	[TYPE_int32] = SCALAR_INT32,
	[TYPE_uint32] = SCALAR_UINT32,
	[TYPE_int64] = SCALAR_INT64,
	[TYPE_uint64] = SCALAR_UINT64,
	[TYPE_char] = CHAR_MIN < 0 ? SCALAR_INT8 : SCALAR_UINT8,
};

static void choose(int portable)
{
	if (portable)
		cpu.vectors = CPU_VECTORS_PORTABLE;
}

static void one_case(enum type type, enum op op)
{
	static uint64_t values[SOURCES * MOST], results[2][MOST], want[MOST], all[MOST];
	size_t size = type_size(type), end = test_random_below(MOST + 1);
	size_t first = test_random_below(end + 1) / 4;
	const char *sources[SOURCES];
	char *dests[] = { (char *)results[0], (char *)results[1] };
	struct reduction job = { .op = (enum reduce_op)op,
				 .source_type = scalars[type],
				 .dest_type = scalars[type],
				 .source_count = 1 + (int)test_random_below(SOURCES),
				 .dest_count = 2,
				 .sources = sources,
				 .dests = dests };

	model_fill(values, COUNT_OF(values), type, test_random(), false);
	for (int s = 0; s < SOURCES; s++)
		sources[s] = (char *)values + size * s * MOST;
	model_reduce(all, values, end, MOST, job.source_count, type, op);
	memset(results, 0xa5, sizeof(results));
	memset(want, 0xa5, sizeof(want));
	memcpy((char *)want + first * size, (char *)all + first * size, (end - first) * size);
	reduce(&job, first, end);
	for (int d = 0; d < 2; d++)
		check_bytes(text_of("type %d op %d", type, op), results[d], want, sizeof(want));
}

static void matches_the_model(int portable)
{
	choose(portable);
	for (int type = 0; type < TYPES; type++)
		for (int op = 0; op <= (scalars[type] < SCALAR_HALF ? OP_xor : OP_max); op++)
			for (int i = 0; i < 20; i++)
				one_case(type, op);
}

/* Every 16-bit pattern, and floats at, just below and just above the ties between them. */
static void converts_as_the_header_does(int portable)
{
	static uint16_t bits[1 << 16], halves[1 << 16], bfloats[1 << 16];
	static const uint32_t low_bits[] = { 0,	     0xfff,  0x1000, 0x1001,
					     0x3000, 0x7fff, 0x8000, 0x8001 };
	static float floats[1 << 16];
	const size_t n = COUNT_OF(bits);

	choose(portable);
	for (size_t i = 0; i < n; i++)
		bits[i] = i;
	reduce_convert(floats, SCALAR_FLOAT, bits, SCALAR_HALF, n);
	for (size_t i = 0; i < n; i++)
		CHECK(floats[i] == aclshmemx_half_decode(i) ||
		      (isnan(floats[i]) && isnan(aclshmemx_half_decode(i))));
	for (size_t low = 0; low < COUNT_OF(low_bits); low++) {
		for (size_t i = 0; i < n; i++)
			floats[i] = aclshmemx_float_of_bits(i << 16 | low_bits[low]);
		reduce_convert(halves, SCALAR_HALF, floats, SCALAR_FLOAT, n);
		reduce_convert(bfloats, SCALAR_BFLOAT16, floats, SCALAR_FLOAT, n);
		for (size_t i = 0; i < n; i++) {
			CHECK_EQ(halves[i], aclshmemx_half_encode(floats[i]));
			CHECK_EQ(bfloats[i], aclshmemx_bfloat16_encode(floats[i]));
		}
	}
}

static void min_and_max_keep_a_nan(int portable)
{
	const float values[3][3] = { { NAN, 1, 1 }, { 2, NAN, 2 }, { 0, 3, NAN } };
	float result[3];
	struct reduction job = {
		.source_type = SCALAR_FLOAT,
		.dest_type = SCALAR_FLOAT,
		.source_count = 3,
		.dest_count = 1,
		.sources =
			(const char *[]){ (char *)values[0], (char *)values[1], (char *)values[2] },
		.dests = (char *[]){ (char *)result },
	};

	choose(portable);
	for (job.op = REDUCE_MIN; job.op <= REDUCE_MAX; job.op++) {
		reduce(&job, 0, 3);
		CHECK(isnan(result[0]) && isnan(result[1]) && isnan(result[2]));
	}
}

BEFORE_MAIN(add_tests)
{
	for (int portable = 0; portable < 2; portable++) {
		const char *path = portable ? "portable" : "best";

		test_add(matches_the_model, portable, 0, "%s_matches_the_model", path);
		test_add(converts_as_the_header_does, portable, 0, "%s_converts_exactly", path);
		test_add(min_and_max_keep_a_nan, portable, 0, "%s_min_and_max_keep_a_nan", path);
	}
}
