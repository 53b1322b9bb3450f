/* SPDX-License-Identifier: MIT */
/*
 * The two ways in which a call fails. A message starts with the public call's name and gives the
 * argument and its value: "aclshmem_putmem: pe 9 is not in 0..3". Formats may use %m.
 */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "aclshmem/errors.h"
#include "base/common.h"

/* For an error that the call returns: logs the message and returns @code. */
int error_report(int code, const char *format, ...) PRINTF_LIKE(2) COLD;
/*
 * For an error that the call cannot return, and for a dead PE: ends the process, or runs the
 * program's handler and returns @code.
 */
int error_raise(int code, const char *format, ...) PRINTF_LIKE(2) COLD;

void error_set_handler(aclshmemx_error_handler_t handler, void *arg);
bool error_has_handler(void);
/* The code that this thread last raised, or 0; clears it. */
int error_take_raised(void);
/* Flushes stdio and ends the process without exit handlers, which could block on other PEs. */
_Noreturn void error_exit(int status);
/* The process is ending with @status, which no later error may change. */
void error_keep_exit_status(int status);

#endif
