/* SPDX-License-Identifier: MIT */
/* What the files of the ACL runtime subset share. */
#ifndef API_ACL_H
#define API_ACL_H

#include "acl/acl.h"
#include "base/error.h"

static inline aclError acl_error_of(int code)
{
	switch (code) {
	case 0:
		return ACL_SUCCESS;
	case ACLSHMEM_INVALID_PARAM:
		return ACL_ERROR_INVALID_PARAM;
	case ACLSHMEM_MALLOC_FAILED:
		return ACL_ERROR_BAD_ALLOC;
	case ACLSHMEM_TIMEOUT_ERROR:
		return ACL_ERROR_RT_STREAM_SYNC_TIMEOUT;
	default:
		return ACL_ERROR_INTERNAL_ERROR;
	}
}

static inline aclError acl_null(const char *call, const char *name)
{
	return error_report(ACL_ERROR_INVALID_PARAM, "%s: %s is NULL", call, name);
}

#endif
