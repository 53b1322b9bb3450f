// SPDX-License-Identifier: GPL-2.0-only
#include "base/scan.h"

#include <math.h>
#include <pthread.h>

#include "kernels.h"

#define AREA (64UL << 10)
#define LONGEST 400

static const enum scalar_type types[] = {
	SCALAR_INT8,   SCALAR_INT16,  SCALAR_INT32,  SCALAR_INT64, SCALAR_UINT8,
	SCALAR_UINT16, SCALAR_UINT32, SCALAR_UINT64, SCALAR_FLOAT,
};

static char *ivar_area, *value_area, *status_area;

/* A long double holds every 64-bit integer exactly on x86-64 and arm64. */
static long double element(enum scalar_type type, const void *array, size_t i)
{
	size_t size = scalar_size(type);
	uint64_t bits = 0;

	if (type == SCALAR_FLOAT)
		return ((const float *)array)[i];
	memcpy(&bits, (const char *)array + i * size, size);
	if (type <= SCALAR_INT64)
		return (int64_t)(bits << (64 - 8 * size)) >> (64 - 8 * size);
	return bits;
}

static bool compares_true(const struct scan *scan, size_t i)
{
	long double a = element(scan->type, scan->ivars, i);
	long double b = element(scan->type, scan->values, scan->vector ? i : 0);
	bool results[] = { a == b, a != b, (a > b), a >= b, (a < b), a <= b };

	return results[scan->cmp];
}

static size_t model_find(const struct scan *scan, size_t from, size_t to, bool wanted)
{
	while (from < to &&
	       ((scan->status && scan->status[from]) || compares_true(scan, from) != wanted))
		from++;
	return from;
}

/* Values at which signed and unsigned order differ, and the awkward floats. */
static void store_edge(enum scalar_type type, void *at, size_t which)
{
	const size_t size = scalar_size(type);
	const uint64_t sign = UINT64_C(1) << (8 * size - 1);
	const uint64_t integers[] = { 0, 1, sign - 1, sign, sign + 1, UINT64_MAX };
	const float floats[] = { 0.0F, -0.0F, 1.5F, -1.5F, INFINITY, NAN };

	memcpy(at, type == SCALAR_FLOAT ? (const void *)&floats[which] : &integers[which], size);
}

/* Mostly one value, so that whole blocks pass with no match. The array touches a guard. */
static void *random_array(char *area, enum scalar_type type, size_t count)
{
	const size_t size = scalar_size(type), usual = random_below(6);
	const size_t rarity = 1UL << random_below(10);
	char *array = random_below(2) ? area : area + AREA - count * size;

	for (size_t i = 0; i < count; i++)
		store_edge(type, array + i * size, random_below(rarity) ? usual : random_below(6));
	return array;
}

static bool agrees_with_model(const struct scan *scan)
{
	size_t to = random_below(2) ? scan->count : random_below(scan->count + 1);
	size_t from = random_below(2) ? 0 : random_below(to + 1);
	size_t indices[LONGEST + 1], found, next = 0;

	if (scan_find(scan, from, to, true) != model_find(scan, from, to, true) ||
	    scan_find(scan, from, to, false) != model_find(scan, from, to, false))
		return false;
	memset(indices, 0xff, sizeof(indices));
	found = scan_collect(scan, indices);
	for (size_t i = 0; i < found; next = indices[i++] + 1)
		if (indices[i] != model_find(scan, next, scan->count, true))
			return false;
	return model_find(scan, next, scan->count, true) == scan->count &&
	       indices[found] == SIZE_MAX;
}

static bool random_scans(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(types) * 6 * 4 * 40; i++) {
		struct scan scan = {
			.count = random_below(LONGEST + 1),
			.vector = i & 1,
			.cmp = (int)(i / 4 % 6),
			.type = types[i / 24 % ARRAY_SIZE(types)],
		};

		scan.ivars = random_array(ivar_area, scan.type, scan.count);
		scan.values = random_array(value_area, scan.type, scan.vector ? scan.count : 1);
		if (i & 2)
			scan.status = random_array(status_area, SCALAR_INT32, scan.count);
		if (!agrees_with_model(&scan)) {
			ksft_print_msg("case %zu: type %d, cmp %d, count %zu\n", i, scan.type,
				       scan.cmp, scan.count);
			return false;
		}
	}
	return true;
}

static bool each_position_is_found(void)
{
	static int16_t flags[200];
	const int16_t one = 1;
	const struct scan scan = { flags, ARRAY_SIZE(flags), .values = &one, .type = SCALAR_INT16 };
	bool right = true;

	for (size_t i = 0; i < scan.count; i++) {
		flags[i] = 1;
		right &= scan_find(&scan, 0, scan.count, true) == i &&
			 scan_find(&scan, i + 1, scan.count, true) == scan.count &&
			 scan_find(&scan, 0, i, true) == i;
		flags[i] = 0;
	}
	return right;
}

static uint64_t racing[256];
static bool writer_done;

static void *flip_all_bits(void *unused)
{
	for (size_t i = 0; i < 1000 * ARRAY_SIZE(racing); i++)
		__atomic_fetch_xor(&racing[i % ARRAY_SIZE(racing)], UINT64_MAX, __ATOMIC_RELAXED);
	__atomic_store_n(&writer_done, true, __ATOMIC_RELEASE);
	return unused;
}

/* Elements are only ever 0 or all ones; a torn one would equal half of each. */
static bool writer_tears_nothing(void)
{
	const uint64_t torn = UINT32_MAX;
	const struct scan scan = { racing, ARRAY_SIZE(racing), .values = &torn,
				   .type = SCALAR_UINT64 };
	pthread_t writer;
	bool right = true;

	writer_done = false;
	if (pthread_create(&writer, NULL, flip_all_bits, NULL))
		return false;
	while (!__atomic_load_n(&writer_done, __ATOMIC_ACQUIRE))
		right &= scan_find(&scan, 0, scan.count, true) == scan.count;
	return !pthread_join(writer, NULL) && right;
}

int main(void)
{
	static const struct property properties[] = {
		{ "every type, comparison and form", random_scans },
		{ "a match at each position", each_position_is_found },
		{ "beside a writer", writer_tears_nothing },
	};

	ivar_area = map_between_guards(AREA);
	value_area = map_between_guards(AREA);
	status_area = map_between_guards(AREA);
	test_on_both_paths(properties, ARRAY_SIZE(properties));
}
