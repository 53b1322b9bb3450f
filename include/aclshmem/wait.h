/* SPDX-License-Identifier: MIT */
/* Waiting for, and testing, values that other PEs write. NAME runs over ACLSHMEMX_SYNC_TYPES. */
#ifndef ACLSHMEM_WAIT_H
#define ACLSHMEM_WAIT_H

#include "types.h"

ACLSHMEMX_BEGIN_DECLS

/* clang-format off */
/**
 * aclshmem_NAME_wait_until, aclshmem_NAME_wait, aclshmem_NAME_test, aclshmemx_NAME_wait_until_timed,
 * aclshmem_signal_wait_until - wait for or test one value
 *
 * The condition is "*@ivar @cmp @value", where @cmp is one of ACLSHMEM_CMP_EQ, NE, GT, GE, LT and LE.
 * aclshmem_NAME_wait() waits until *@ivar differs from @value. @ivar is any readable, aligned
 * address. A long wait sleeps: the library's calls wake it, and it notices a plain store within 2 ms.
 *
 * aclshmem_signal_wait_until() returns the value that met the condition. The timed form returns 0,
 * ACLSHMEM_TIMEOUT_ERROR or ACLSHMEMX_PEER_FAILED. A test gives 1 or 0; in its host form, with one
 * more argument res_out, it first waits for the default stream and stores the result there.
 */
#define ACLSHMEMX_DECLARE_WAIT_ONE(NAME, TYPE)							\
	ACLSHMEM_HOST_API void aclshmem_##NAME##_wait_until(const TYPE *ivar, int cmp, TYPE value); \
	ACLSHMEM_HOST_API void aclshmem_##NAME##_wait(const TYPE *ivar, TYPE value);		\
	ACLSHMEM_HOST_API int aclshmem_##NAME##_test(const TYPE *ivar, int cmp, TYPE value);	\
	ACLSHMEM_HOST_API int aclshmemx_##NAME##_wait_until_timed(const TYPE *ivar, int cmp,	\
								  TYPE value, uint32_t timeout_ms);
ACLSHMEM_HOST_API int32_t aclshmem_signal_wait_until(const int32_t *sig, int cmp, int32_t value);

/**
 * aclshmem_NAME_wait_until_all, aclshmem_NAME_wait_until_any, aclshmem_NAME_wait_until_some,
 * aclshmem_NAME_test_any, aclshmem_NAME_test_some, aclshmem_NAME_wait_until_all_vector,
 * aclshmem_NAME_wait_until_any_vector, aclshmem_NAME_wait_until_some_vector,
 * aclshmem_NAME_test_all_vector, aclshmem_NAME_test_any_vector,
 * aclshmem_NAME_test_some_vector - wait for or test a set of values
 *
 * Element i of the @n at @ivars takes part if @status is NULL or @status[i] is 0. It is compared with
 * @value or, in a vector form, with @value[i].
 *
 * An "all" wait ends once each element has been seen true. An "any" form gives the index of a true
 * element, or SIZE_MAX if there is none; repeated calls take the true ones in turn. A "some" form
 * stores the true indices in ascending order and gives their count. On an empty set every wait
 * returns at once. Each call with a result has a host form, with one more argument res_out, that
 * first waits for the default stream and stores the result there.
 */
#define ACLSHMEMX_DECLARE_WAIT_SET(NAME, TYPE, FORM, VALUE)					\
	ACLSHMEM_HOST_API void aclshmem_##NAME##_wait_until_all##FORM(const TYPE *ivars,	\
		size_t n, const int *status, int cmp, VALUE value);				\
	ACLSHMEM_HOST_API size_t aclshmem_##NAME##_wait_until_any##FORM(const TYPE *ivars,	\
		size_t n, const int *status, int cmp, VALUE value);				\
	ACLSHMEM_HOST_API size_t aclshmem_##NAME##_wait_until_some##FORM(const TYPE *ivars,	\
		size_t n, size_t *indices, const int *status, int cmp, VALUE value);		\
	ACLSHMEM_HOST_API size_t aclshmem_##NAME##_test_any##FORM(const TYPE *ivars,		\
		size_t n, const int *status, int cmp, VALUE value);				\
	ACLSHMEM_HOST_API size_t aclshmem_##NAME##_test_some##FORM(const TYPE *ivars,		\
		size_t n, size_t *indices, const int *status, int cmp, VALUE value);

#define ACLSHMEMX_DECLARE_WAITS(NAME, TYPE)							\
	ACLSHMEMX_DECLARE_WAIT_ONE(NAME, TYPE)							\
	ACLSHMEMX_DECLARE_WAIT_SET(NAME, TYPE, , TYPE)						\
	ACLSHMEMX_DECLARE_WAIT_SET(NAME, TYPE, _vector, const TYPE *)				\
	ACLSHMEM_HOST_API int aclshmem_##NAME##_test_all_vector(const TYPE *ivars, size_t n,	\
		const int *status, int cmp, const TYPE *value);

ACLSHMEMX_SYNC_TYPES(ACLSHMEMX_DECLARE_WAITS)
/* clang-format on */

ACLSHMEMX_END_DECLS

#endif
