/* SPDX-License-Identifier: MIT */
/* The part of the ACL runtime that ACLSHMEM programs use. */
#ifndef ACLSHMEM_ACL_H
#define ACLSHMEM_ACL_H

#include "acl_rt.h"

ACLSHMEMX_BEGIN_DECLS

/**
 * aclInit, aclFinalize - start and end use of the ACL runtime
 *
 * No other call needs them. @config is ignored. A second aclInit() before aclFinalize() returns
 * ACL_ERROR_REPEAT_INITIALIZE.
 */
ACLSHMEM_HOST_API aclError aclInit(const char *config);
ACLSHMEM_HOST_API aclError aclFinalize(void);

ACLSHMEMX_END_DECLS

#endif
