// SPDX-License-Identifier: MIT
#include "aclshmem/wait.h"

#include "api/api.h"
#include "core/stream.h"
#include "core/watch.h"

bool aclshmemx_abi_host_form(const void *res_out, const char *call)
{
	if (!res_out)
		return !error_raise(ACLSHMEM_INVALID_PARAM, "%s: res_out is NULL", call);
	return !stream_drain(call, 0, 0);
}

#define FEW 15

/* Whether one element can be compared here and now. If not, the core says why, or does it. */
static inline bool is_plain(const void *ivar, size_t size, int cmp)
{
	return likely(ivar && (uintptr_t)ivar % size == 0 && (unsigned int)cmp <= ACLSHMEM_CMP_LE &&
		      instance_is_live(instance_current()));
}

/* clang-format off */
#define SCAN(TYPE, IVARS, COUNT, STATUS, VALUES, VECTOR)					\
	(&(const struct scan){ IVARS, COUNT, STATUS, VALUES, VECTOR, SCALAR_OF(TYPE), cmp })

#define DEFINE_ONE(NAME, TYPE)									\
	static inline bool holds_##NAME(const TYPE *ivar, int cmp, TYPE value, TYPE *seen)	\
	{											\
		__atomic_load(ivar, seen, __ATOMIC_ACQUIRE);					\
		switch (cmp) {									\
		case ACLSHMEM_CMP_EQ: return *seen == value;					\
		case ACLSHMEM_CMP_NE: return *seen != value;					\
		case ACLSHMEM_CMP_GT: return *seen > value;					\
		case ACLSHMEM_CMP_GE: return *seen >= value;					\
		case ACLSHMEM_CMP_LT: return *seen < value;					\
		default: return *seen <= value;							\
		}										\
	}											\
	/* A poll of a few flags mostly finds nothing, and learns so quickest one by one. */	\
	static inline bool few_and_false_##NAME(const TYPE *ivars, size_t n, int cmp,		\
						const TYPE *values, bool vector)		\
	{											\
		TYPE seen;									\
												\
		if (n > FEW || !values || !is_plain(ivars, sizeof(TYPE), cmp))			\
			return false;								\
		for (size_t i = 0; i < n; i++)							\
			if (holds_##NAME(&ivars[i], cmp, values[vector ? i : 0], &seen))	\
				return false;							\
		return true;									\
	}											\
	static TYPE wait_##NAME(const TYPE *ivar, int cmp, TYPE value, const char *call)	\
	{											\
		TYPE seen = 0;									\
												\
		if (!is_plain(ivar, sizeof(TYPE), cmp) || !stream_all_idle() ||			\
		    !WAIT_BRIEFLY(instance_current(), WAIT_EAGER_TURNS,				\
				  holds_##NAME(ivar, cmp, value, &seen)))			\
			watch_one(call, SCAN(TYPE, ivar, 1, NULL, &value, false), 0, &seen);	\
		return seen;									\
	}											\
	void aclshmem_##NAME##_wait_until(const TYPE *ivar, int cmp, TYPE value)		\
	{											\
		wait_##NAME(ivar, cmp, value, __func__);					\
	}											\
	void aclshmem_##NAME##_wait(const TYPE *ivar, TYPE value)				\
	{											\
		wait_##NAME(ivar, ACLSHMEM_CMP_NE, value, __func__);				\
	}											\
	int aclshmemx_##NAME##_wait_until_timed(const TYPE *ivar, int cmp, TYPE value,		\
						uint32_t timeout_ms)				\
	{											\
		TYPE seen;									\
												\
		return watch_one(__func__, SCAN(TYPE, ivar, 1, NULL, &value, false),		\
				 wait_timeout_ms(timeout_ms), &seen);				\
	}											\
	int aclshmem_##NAME##_test(const TYPE *ivar, int cmp, TYPE value)			\
	{											\
		TYPE seen = value;								\
												\
		if (is_plain(ivar, sizeof(TYPE), cmp))						\
			return holds_##NAME(ivar, cmp, value, &seen);				\
		return watch_all(__func__, SCAN(TYPE, ivar, 1, NULL, &seen, false), false);	\
	}

#define DEFINE_ANY(NAME, FUNCTION, TYPE, VALUE, VALUES, VECTOR, BLOCK)			\
	size_t FUNCTION(const TYPE *ivars, size_t n, const int *status, int cmp, VALUE value)	\
	{											\
		if (!(BLOCK) && few_and_false_##NAME(ivars, n, cmp, VALUES, VECTOR))		\
			return SIZE_MAX;							\
		return watch_any(__func__, SCAN(TYPE, ivars, n, status, VALUES, VECTOR), BLOCK); \
	}

#define DEFINE_SOME(NAME, FUNCTION, TYPE, VALUE, VALUES, VECTOR, BLOCK)			\
	size_t FUNCTION(const TYPE *ivars, size_t n, size_t *indices, const int *status, int cmp, \
			VALUE value)								\
	{											\
		if (!(BLOCK) && indices && few_and_false_##NAME(ivars, n, cmp, VALUES, VECTOR))	\
			return 0;								\
		return watch_some(__func__, SCAN(TYPE, ivars, n, status, VALUES, VECTOR), indices, \
				  BLOCK);							\
	}

#define DEFINE_SET(NAME, FORM, TYPE, VALUE, VALUES, VECTOR)					\
	DEFINE_ANY(NAME, aclshmem_##NAME##_wait_until_any##FORM, TYPE, VALUE, VALUES, VECTOR, true) \
	DEFINE_ANY(NAME, aclshmem_##NAME##_test_any##FORM, TYPE, VALUE, VALUES, VECTOR, false) \
	DEFINE_SOME(NAME, aclshmem_##NAME##_wait_until_some##FORM, TYPE, VALUE, VALUES, VECTOR, true) \
	DEFINE_SOME(NAME, aclshmem_##NAME##_test_some##FORM, TYPE, VALUE, VALUES, VECTOR, false) \
	void aclshmem_##NAME##_wait_until_all##FORM(const TYPE *ivars, size_t n,		\
						    const int *status, int cmp, VALUE value)	\
	{											\
		watch_all(__func__, SCAN(TYPE, ivars, n, status, VALUES, VECTOR), true);	\
	}

#define DEFINE_WAITS(NAME, TYPE)								\
	DEFINE_ONE(NAME, TYPE)									\
	DEFINE_SET(NAME, , TYPE, TYPE, &value, false)						\
	DEFINE_SET(NAME, _vector, TYPE, const TYPE *, value, true)				\
	int aclshmem_##NAME##_test_all_vector(const TYPE *ivars, size_t n, const int *status,	\
					      int cmp, const TYPE *value)			\
	{											\
		return watch_all(__func__, SCAN(TYPE, ivars, n, status, value, true), false);	\
	}

ACLSHMEMX_SYNC_TYPES(DEFINE_WAITS)
/* clang-format on */

int32_t aclshmem_signal_wait_until(const int32_t *sig, int cmp, int32_t value)
{
	return wait_int32(sig, cmp, value, __func__);
}
