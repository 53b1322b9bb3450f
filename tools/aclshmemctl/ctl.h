/* SPDX-License-Identifier: MIT */
#ifndef ACLSHMEMCTL_CTL_H
#define ACLSHMEMCTL_CTL_H

#include <stdbool.h>

enum {
	EXIT_USAGE = 2,
	EXIT_NO_DRIVER = 3,
	EXIT_NOT_PERMITTED = 4,
	EXIT_NO_SUCH_JOB = 5,
};

struct options {
	bool json;
	double interval; /* seconds */
	long count; /* 0 for no limit */
	char **operands; /* ends with NULL */
};

/* A command exits on failure. */
void list_command(const struct options *options);
void engines_command(const struct options *options);
void settings_command(const struct options *options);
void set_command(const struct options *options);
void top_command(const struct options *options);
void monitor_command(const struct options *options);
void why_command(const struct options *options);

#endif
