// SPDX-License-Identifier: GPL-2.0-only
#include "model.h"

size_t type_size(enum type type)
{
#define SIZE_OF(NAME, TYPE) sizeof(TYPE),
	static const size_t sizes[] = { ACLSHMEMX_RMA_TYPES(SIZE_OF) };

	return sizes[type];
}

bool spans_hosts(void)
{
	void *block = symmetric_zeros(1);
	bool spans = false;

	for (int pe = 0; pe < n_pes; pe++)
		spans |= !aclshmem_ptr(block, pe);
	aclshmem_free(block);
	return spans;
}

static double get_real(const void *values, size_t i, enum type type)
{
	if (type == TYPE_half)
		return aclshmemx_half_to_float(((const half *)values)[i]);
	if (type == TYPE_bfloat16)
		return aclshmemx_bfloat16_to_float(((const bfloat16_t *)values)[i]);
	return type == TYPE_float ? ((const float *)values)[i] : ((const double *)values)[i];
}

static void set_real(void *values, size_t i, enum type type, double value)
{
	if (type == TYPE_half)
		((half *)values)[i] = aclshmemx_half_from_float((float)value);
	else if (type == TYPE_bfloat16)
		((bfloat16_t *)values)[i] = aclshmemx_bfloat16_from_float((float)value);
	else if (type == TYPE_float)
		((float *)values)[i] = (float)value;
	else
		((double *)values)[i] = value;
}

static bool is_real(enum type type)
{
	return type == TYPE_half || type == TYPE_bfloat16 || type == TYPE_float ||
	       type == TYPE_double;
}

void model_fill(void *values, size_t n, enum type type, uint64_t key, bool exact)
{
	static const double exact_values[] = { -2, -1, -0.5, 0.5, 1, 1.5, 2, 3 };
	uint64_t state = key;

	if (!is_real(type)) {
		fill_pattern(values, n * type_size(type), key);
		return;
	}
	for (size_t i = 0; i < n; i++) {
		state = (state + key) * 6364136223846793005U + 1442695040888963407U;
		set_real(values, i, type,
			 exact ? exact_values[state >> 61] : (double)(int64_t)state / 3e18);
	}
}

#define REDUCE_INTEGERS(NAME, TYPE)                                                         \
	static void reduce_##NAME(void *result, const void *values, size_t i, size_t apart, \
				  int count, enum op op)                                    \
	{                                                                                   \
		TYPE a = ((const TYPE *)values)[i];                                         \
                                                                                            \
		for (int p = 1; p < count; p++) {                                           \
			TYPE b = ((const TYPE *)values)[p * apart + i];                     \
			TYPE results[] = { (uint64_t)a + (uint64_t)b,                       \
					   (uint64_t)a * (uint64_t)b,                       \
					   b < a ? b : a,                                   \
					   b > a ? b : a,                                   \
					   a & b,                                           \
					   a | b,                                           \
					   a ^ b };                                         \
                                                                                            \
			a = results[op];                                                    \
		}                                                                           \
		((TYPE *)result)[i] = a;                                                    \
	}
ACLSHMEMX_INTEGER_TYPES(REDUCE_INTEGERS)

static void reduce_reals(void *result, const void *values, size_t i, size_t apart, int count,
			 enum type type, enum op op)
{
	double a = get_real(values, i, type);

	for (int p = 1; p < count; p++) {
		double b = get_real(values, p * apart + i, type);
		double results[] = { a + b, a * b, b < a ? b : a, b > a ? b : a };

		/* A double is so wide that rounding it again gives the float operation's result. */
		a = type == TYPE_double ? results[op] : (float)results[op];
	}
	set_real(result, i, type, a);
}

void model_reduce(void *result, const void *values, size_t n, size_t apart, int count,
		  enum type type, enum op op)
{
#define REDUCER(NAME, TYPE) [TYPE_##NAME] = reduce_##NAME,
	static __typeof__(reduce_int8) *const integers[TYPES] = { ACLSHMEMX_INTEGER_TYPES(
		REDUCER) };

	for (size_t i = 0; i < n; i++)
		if (integers[type])
			integers[type](result, values, i, apart, count, op);
		else
			reduce_reals(result, values, i, apart, count, type, op);
}

struct test_team random_team(void)
{
	struct test_team team = { ACLSHMEM_TEAM_WORLD, my_pe, n_pes };
	int stride = 1 + (int)test_random_below(3), start = (int)test_random_below(n_pes) / 2;

	if (test_random_below(2))
		return team;
	team.size = (n_pes - 1 - start) / stride + 1;
	CHECK_OK(aclshmem_team_split_strided(ACLSHMEM_TEAM_WORLD, start, stride, team.size,
					     &team.handle));
	team.rank = aclshmem_team_my_pe(team.handle);
	return team;
}

size_t random_count(size_t most)
{
	const size_t bounds[] = { 0, 9, 70, 700, most };
	size_t bound = bounds[test_random_below(COUNT_OF(bounds))];

	return test_random_below((bound < most ? bound : most) + 1);
}

void check_bytes(const char *what, const void *got, const void *want, size_t bytes)
{
	const unsigned char *a = got, *b = want;

	if (!memcmp(got, want, bytes))
		return;
	for (size_t i = 0;; i++)
		CHECK_THAT(a[i] == b[i], "%s: byte %zu is %#x, not %#x", what, i, a[i], b[i]);
}
