// SPDX-License-Identifier: GPL-2.0-only
#include "wait_model.h"

#include <pthread.h>

enum {
	MOST = 70,
	ROUNDS = 48,
	LATE_SET = 3
};

/* Few enough that equal values are common. As floats they include -0, infinity and NaN. */
static void pick_value(void *value, size_t size)
{
	uint64_t top = 1ULL << (8 * size - 1);
	uint64_t choices[] = { 0, 1, top, top - 1, top + 1, top / 2, UINT64_MAX, 0x7f800000 };

	memcpy(value, &choices[test_random_below(COUNT_OF(choices))], size);
}

static void check_result(const struct wait_call *call, const struct wait_arguments *a)
{
	size_t size = call->size, taking_part = 0, count = 0, indices[MOST], got;
	bool is_true[MOST], right;

	for (size_t i = 0; i < a->n; i++) {
		bool counts = !a->status || !a->status[i];

		is_true[i] = counts &&
			     call->holds((char *)a->ivars + i * size, a->cmp,
					 (char *)a->values + (call->kind & VECTOR ? i * size : 0));
		taking_part += counts;
		if (is_true[i])
			indices[count++] = i;
	}
	if (call->kind & BLOCKS &&
	    (call->kind & (ANY | SOME) ? taking_part && !count : count < taking_part))
		return;

	got = call->wrapper(a);
	if (call->kind & ANY)
		right = count ? got < a->n && is_true[got] : got == SIZE_MAX;
	else if (call->kind & SOME)
		right = got == count && !memcmp(a->indices, indices, count * sizeof(*indices));
	else
		right = got == (count == taking_part);
	CHECK_THAT(right, "%s gave %zd with comparison %d, when %zu of %zu were true", call->name,
		   got, a->cmp, count, taking_part);
}

static void check_random_set(const struct wait_call *call, char *ivars, int round)
{
	uint64_t values[MOST];
	size_t indices[MOST];
	int status[MOST];
	struct wait_arguments arguments = {
		.ivars = ivars + test_random_below(4) * call->size,
		.n = call->kind & SINGLE ? 1 : test_random_below(round % 4 ? 4 : MOST + 1),
		.indices = indices,
		.status = call->kind & SINGLE || test_random_below(2) ? NULL : status,
		.cmp = call->kind & UNEQUAL ? ACLSHMEM_CMP_NE : round % 6,
		.values = values,
	};

	pick_value(values, call->size);
	for (size_t i = 0; i < arguments.n; i++) {
		pick_value((char *)arguments.ivars + i * call->size, call->size);
		pick_value((char *)values + i * call->size, call->size);
		status[i] = test_random_below(3) ? 0 : -7;
	}
	check_result(call, &arguments);
}

struct late_puts {
	const struct wait_call *calls;
	size_t count;
	uint64_t (*sets)[LATE_SET];
};

static size_t late_index(const struct wait_call *call)
{
	return call->kind & SINGLE ? 0 : 1;
}

static void *put_late(void *arg)
{
	const struct late_puts *late = arg;

	for (size_t i = 0; i < late->count; i++) {
		const struct wait_call *call = &late->calls[i];

		if (call->kind & BLOCKS) {
			usleep(200);
			aclshmem_char_p((char *)late->sets[i] + late_index(call) * call->size, 1,
					next_pe);
		}
	}
	return NULL;
}

/* Of three zeros, the middle one changes. An "all" wait has the other two masked. */
static void check_late_wait(const struct wait_call *call, char *ivars)
{
	static const int only_middle[LATE_SET] = { 1, 0, 1 };
	uint64_t zeros[LATE_SET] = { 0 };
	size_t indices[LATE_SET] = { 0 };
	struct wait_arguments arguments = {
		.ivars = ivars,
		.n = LATE_SET,
		.indices = indices,
		.status = call->kind & (ANY | SOME) ? NULL : only_middle,
		.cmp = ACLSHMEM_CMP_NE,
		.values = zeros,
	};

	CHECK_THAT(call->wrapper(&arguments) == 1 && ivars[late_index(call) * call->size] == 1 &&
			   (!(call->kind & SOME) || indices[0] == 1),
		   "%s returned early, or with the wrong result", call->name);
}

void check_wait_calls(const struct wait_call *calls, size_t count)
{
	struct late_puts late = { calls, count, symmetric_zeros(count * sizeof(*late.sets)) };
	char *ivars = symmetric_zeros((MOST + 4) * sizeof(uint64_t));
	pthread_t putter;

	for (size_t i = 0; i < count; i++)
		for (int round = 0; round < (int)scaled(ROUNDS); round++)
			check_random_set(&calls[i], ivars, round);

	aclshmem_barrier_all();
	CHECK_OK(pthread_create(&putter, NULL, put_late, &late));
	for (size_t i = 0; i < count; i++)
		if (calls[i].kind & BLOCKS)
			check_late_wait(&calls[i], (char *)late.sets[i]);
	CHECK_OK(pthread_join(putter, NULL));
	aclshmem_free(ivars);
	aclshmem_free(late.sets);
}
