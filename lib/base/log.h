/* SPDX-License-Identifier: MIT */
/* Log lines: "aclshmem: PE 3: error: TEXT", with control characters made harmless. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "base/common.h"

enum log_level {
	LOG_DEBUG,
	LOG_INFO,
	LOG_WARN,
	LOG_ERROR,
	LOG_FATAL,
};

void log_message(enum log_level level, const char *format, ...) PRINTF_LIKE(2);
/* The rank that messages carry from now on; -1 for none. */
void log_set_pe(int pe);
int log_pe(void);
int log_set_level(int level);
void log_set_logger(void (*logger)(int level, const char *text));

#endif
