/* SPDX-License-Identifier: GPL-2.0-only */
/* Every wait and test. Each list gives W(ID, NAME, TYPE, KIND, STATEMENTS) for its calls. */
#include "lib/wait_model.h"
#include "types.h"

/* clang-format off */
#define DEFINE_HOLDS(NAME, TYPE, unused)							\
	static bool holds_##NAME(const void *ivar, int cmp, const void *value)			\
	{											\
		TYPE a, b;									\
												\
		memcpy(&a, ivar, sizeof(a));							\
		memcpy(&b, value, sizeof(b));							\
		const bool truth[] = { a == b, a != b, a > b, a >= b, a < b, a <= b };		\
												\
		return truth[cmp];								\
	}
SYNC_TYPES(DEFINE_HOLDS, 0)

#define THE_SET ivars, a->n, a->status, a->cmp
#define THE_INDEXED_SET ivars, a->n, a->indices, a->status, a->cmp
#define DEVICE_FORM(RESULT, CALL, ...) return CALL(__VA_ARGS__)
#define HOST_FORM(RESULT, CALL, ...) RESULT result = 77; CALL(__VA_ARGS__, &result); return result
#define NO_FORM(RESULT, CALL, ...) CALL(__VA_ARGS__); return 1

#define WAIT(W, NAME, T, FORM, RESULT, KIND, WORDS, ...) \
	W(FORM##_##NAME##_##WORDS, NAME, T, KIND, FORM(RESULT, aclshmem_##NAME##_##WORDS, __VA_ARGS__))
#define AND_VECTOR(W, NAME, T, FORM, KIND, WORDS, ...)						\
	WAIT(W, NAME, T, FORM, size_t, KIND, WORDS, __VA_ARGS__, value)				\
	WAIT(W, NAME, T, FORM, size_t, KIND | VECTOR, WORDS##_vector, __VA_ARGS__, (T *)a->values)
#define WITH_RESULTS(NAME, T, W, FORM)								\
	WAIT(W, NAME, T, FORM, int, SINGLE, test, ivars, a->cmp, value)				\
	WAIT(W, NAME, T, FORM, int, ALL | VECTOR, test_all_vector, THE_SET, (T *)a->values)	\
	AND_VECTOR(W, NAME, T, FORM, ANY, test_any, THE_SET)					\
	AND_VECTOR(W, NAME, T, FORM, SOME, test_some, THE_INDEXED_SET)				\
	AND_VECTOR(W, NAME, T, FORM, ANY | BLOCKS, wait_until_any, THE_SET)			\
	AND_VECTOR(W, NAME, T, FORM, SOME | BLOCKS, wait_until_some, THE_INDEXED_SET)
#define WITHOUT_RESULTS(NAME, T, W)								\
	WAIT(W, NAME, T, NO_FORM, int, SINGLE | BLOCKS, wait_until, ivars, a->cmp, value)	\
	WAIT(W, NAME, T, NO_FORM, int, SINGLE | BLOCKS | UNEQUAL, wait, ivars, value)		\
	AND_VECTOR(W, NAME, T, NO_FORM, ALL | BLOCKS, wait_until_all, THE_SET)
/* With no time to wait, the timed form is a test. */
#define TIMED(NAME, T, W)									\
	W(timed_##NAME, NAME, T, SINGLE | BLOCKS,						\
	  return !aclshmemx_##NAME##_wait_until_timed(ivars, a->cmp, value, 100000))		\
	W(untimed_##NAME, NAME, T, SINGLE,							\
	  return aclshmemx_##NAME##_wait_until_timed(ivars, a->cmp, value, 0) != ACLSHMEM_TIMEOUT_ERROR)

#define LIST_plain_waits(W) SYNC_TYPES(WITHOUT_RESULTS, W)
#define LIST_device_form_waits_and_tests(W) SYNC_TYPES(WITH_RESULTS, W, DEVICE_FORM)
#define LIST_host_form_waits_and_tests(W) SYNC_TYPES(WITH_RESULTS, W, HOST_FORM)
#define LIST_timed_waits(W) SYNC_TYPES(TIMED, W)
#define LIST_signal_wait(W)									\
	W(signal, int32, int32_t, SINGLE | BLOCKS,						\
	  value = aclshmem_signal_wait_until(ivars, a->cmp, value); return value == *ivars)

#define WAIT_WRAPPER(ID, NAME, TYPE, KIND, ...)							\
	static size_t wait_##ID(const struct wait_arguments *a)					\
	{											\
		TYPE *ivars = (TYPE *)a->ivars, value;						\
												\
		memcpy(&value, a->values, sizeof(value));					\
		__VA_ARGS__;									\
	}
#define WAIT_ROW(ID, NAME, TYPE, KIND, ...) { #ID, sizeof(TYPE), holds_##NAME, KIND, wait_##ID },
#define WAIT_TEST(NAME)										\
	LIST_##NAME(WAIT_WRAPPER)								\
	PE_TEST(NAME)										\
	{											\
		static const struct wait_call calls[] = { LIST_##NAME(WAIT_ROW) };		\
												\
		check_wait_calls(calls, COUNT_OF(calls));					\
	}

WAIT_TEST(plain_waits)
WAIT_TEST(device_form_waits_and_tests)
WAIT_TEST(host_form_waits_and_tests)
WAIT_TEST(timed_waits)
WAIT_TEST(signal_wait)
/* clang-format on */
