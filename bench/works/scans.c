// SPDX-License-Identifier: MIT
/* One look at size flags, none of them set. The check then sets the last. */
#include "../work.h"

static size_t room_for_flags(const struct trial *trial)
{
	return trial->size * (sizeof(int64_t) + sizeof(int));
}

/* The source holds a value for each flag, then a status array that leaves out every third. */
static int *status_of(const struct trial *trial)
{
	return (int *)(trial->src + trial->size * sizeof(int64_t));
}

#define SCAN(id, type, look)                                                                 \
	static size_t look_##id(type *flags, size_t size, const int *status, type *values)   \
	{                                                                                    \
		(void)status, (void)values;                                                  \
		return look;                                                                 \
	}                                                                                    \
	static void prepare_##id(struct trial *trial)                                        \
	{                                                                                    \
		for (size_t i = 0; i < trial->size; i++) {                                   \
			((type *)trial->src)[i] = 1;                                         \
			status_of(trial)[i] = (trial->size - i) % 3 == 0;                    \
		}                                                                            \
	}                                                                                    \
	static void run_##id(struct trial *trial, int64_t count)                             \
	{                                                                                    \
		for (int64_t i = 0; i < count; i++)                                          \
			trial->wrong |=                                                      \
				look_##id((type *)trial->dst, trial->size, status_of(trial), \
					  (type *)trial->src) != SIZE_MAX;                   \
	}                                                                                    \
	static bool check_##id(struct trial *trial)                                          \
	{                                                                                    \
		((type *)trial->dst)[trial->size - 1] = 1;                                   \
		return look_##id((type *)trial->dst, trial->size, status_of(trial),          \
				 (type *)trial->src) == trial->size - 1;                     \
	}                                                                                    \
	WORK(id, .one_sided = true, .least_size = 1, .room = room_for_flags,                 \
	     .prepare = prepare_##id, .run = run_##id, .check = check_##id)

#define ALL ((const int *)NULL)
#define SCANS(name, type)                                                          \
	SCAN(test_any_##name, type, sym_test_any(name, flags, size, ALL, 1))       \
	SCAN(test_masked_##name, type, sym_test_any(name, flags, size, status, 1)) \
	SCAN(test_vector_##name, type, sym_test_any_vector(name, flags, size, ALL, values))

SYM_FLAG_TYPES(SCANS)
