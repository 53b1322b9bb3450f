// SPDX-License-Identifier: MIT
/* No network transport is built in, so no instance has a remote and only the first two can run. */
#include "core/remote.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

int remote_open(struct instance *instance)
{
	return error_report(ACLSHMEM_NOT_SUPPORTED, "init: this build has no network transport");
}

void remote_close(struct instance *instance, bool orderly)
{
}

bool remote_expose(struct instance *instance, size_t offset, size_t bytes, struct text *why)
{
	__builtin_trap();
}

int remote_transfer(struct instance *instance, const struct transfer *transfer)
{
	__builtin_trap();
}

int remote_update(struct instance *instance, const char *call, const struct update *update, int pe,
		  uint64_t *old)
{
	__builtin_trap();
}

int remote_quiet(struct instance *instance, const char *call)
{
	__builtin_trap();
}

int remote_round(struct round *round)
{
	__builtin_trap();
}

void remote_announce(struct instance *instance, enum fate fate, int cause)
{
	__builtin_trap();
}

enum fate remote_fate(const struct instance *instance, int pe, int *cause)
{
	__builtin_trap();
}

void remote_request_exit(struct instance *instance, int status)
{
	__builtin_trap();
}
