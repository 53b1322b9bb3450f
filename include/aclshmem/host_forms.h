/* SPDX-License-Identifier: MIT */
/*
 * The host forms of waits and tests, which store their result through a last argument. In C++ they
 * are overloads; in C they have names of their own, which c_names.h picks by argument count.
 */
#ifndef ACLSHMEM_HOST_FORMS_H
#define ACLSHMEM_HOST_FORMS_H

#include "abi.h"
#include "wait.h"

/* clang-format off */
#ifdef __cplusplus
#define ACLSHMEMX_HOST_FORM_NAME(FUNCTION) inline void FUNCTION
#else
#define ACLSHMEMX_HOST_FORM_NAME(FUNCTION) static inline void FUNCTION##_host_form
#endif

#define ACLSHMEMX_DEFINE_HOST_FORM(FUNCTION, RESULT, ARGUMENTS, ...)				\
	ACLSHMEMX_HOST_FORM_NAME(FUNCTION)(__VA_ARGS__, RESULT *res_out)			\
	{											\
		if (aclshmemx_abi_host_form(res_out, #FUNCTION))				\
			*res_out = FUNCTION ARGUMENTS;						\
	}

#define ACLSHMEMX_HOST_FORM_SET(FUNCTION, RESULT, TYPE, VALUE)					\
	ACLSHMEMX_DEFINE_HOST_FORM(FUNCTION, RESULT, (ivars, n, status, cmp, value),		\
		const TYPE *ivars, size_t n, const int *status, int cmp, VALUE value)
#define ACLSHMEMX_HOST_FORM_SOME(FUNCTION, TYPE, VALUE)						\
	ACLSHMEMX_DEFINE_HOST_FORM(FUNCTION, size_t, (ivars, n, indices, status, cmp, value),	\
		const TYPE *ivars, size_t n, size_t *indices, const int *status, int cmp, VALUE value)

#define ACLSHMEMX_HOST_FORMS_OF(NAME, TYPE, FORM, VALUE)					\
	ACLSHMEMX_HOST_FORM_SET(aclshmem_##NAME##_wait_until_any##FORM, size_t, TYPE, VALUE)	\
	ACLSHMEMX_HOST_FORM_SET(aclshmem_##NAME##_test_any##FORM, size_t, TYPE, VALUE)		\
	ACLSHMEMX_HOST_FORM_SOME(aclshmem_##NAME##_wait_until_some##FORM, TYPE, VALUE)		\
	ACLSHMEMX_HOST_FORM_SOME(aclshmem_##NAME##_test_some##FORM, TYPE, VALUE)

#define ACLSHMEMX_HOST_FORMS(NAME, TYPE)							\
	ACLSHMEMX_DEFINE_HOST_FORM(aclshmem_##NAME##_test, int, (ivar, cmp, value),		\
				   const TYPE *ivar, int cmp, TYPE value)			\
	ACLSHMEMX_HOST_FORM_SET(aclshmem_##NAME##_test_all_vector, int, TYPE, const TYPE *)	\
	ACLSHMEMX_HOST_FORMS_OF(NAME, TYPE, , TYPE)						\
	ACLSHMEMX_HOST_FORMS_OF(NAME, TYPE, _vector, const TYPE *)

ACLSHMEMX_SYNC_TYPES(ACLSHMEMX_HOST_FORMS)
/* clang-format on */

#endif
