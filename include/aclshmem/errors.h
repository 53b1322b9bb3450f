/* SPDX-License-Identifier: MIT */
/* Logging, and surviving errors. */
#ifndef ACLSHMEM_ERRORS_H
#define ACLSHMEM_ERRORS_H

#include "types.h"

typedef void (*aclshmemx_error_handler_t)(int code, const char *message, void *arg);

ACLSHMEMX_BEGIN_DECLS

/**
 * aclshmemx_set_error_handler, aclshmemx_failed_pes - survive errors and dead PEs
 *
 * By default, an error in a call that cannot return one, or the death of a PE, prints a message and
 * ends the process, with status 1 or 69 respectively. With a @handler, the message goes there, in
 * the thread that made the call, and the call returns. A refused call has done nothing. A collective
 * that failed leaves its team unusable. Finalize still releases the instance, and the survivors can
 * init again; aclshmem-run leaves them running. NULL restores the default.
 *
 * aclshmemx_failed_pes() stores, in ascending order, up to @capacity ranks of PEs that died or
 * exited without finalize, and returns how many there are.
 */
ACLSHMEM_HOST_API void aclshmemx_set_error_handler(aclshmemx_error_handler_t handler, void *arg);
ACLSHMEM_HOST_API int aclshmemx_failed_pes(int *pes, int capacity);

/**
 * aclshmemx_set_log_level, aclshmemx_set_extern_logger - control logging
 *
 * @level is 0 debug, 1 info, 2 warn (the default), 3 error or 4 fatal; a valid SHMEM_LOG_LEVEL takes
 * its place. The first @logger that is not NULL replaces the normal output and gets every level.
 */
ACLSHMEM_HOST_API int32_t aclshmemx_set_log_level(int level);
ACLSHMEM_HOST_API int32_t aclshmemx_set_extern_logger(void (*logger)(int level, const char *text));

ACLSHMEMX_END_DECLS

#endif
