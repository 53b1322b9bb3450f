/* SPDX-License-Identifier: GPL-2.0-only */
/* Namespaces of a job test's own. */
#ifndef SELFTESTS_LIB_ISOLATE_H
#define SELFTESTS_LIB_ISOLATE_H

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>

#include "harness.h"

static inline bool write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	bool written = fd >= 0 && write(fd, text, strlen(text)) > 0;

	if (fd >= 0)
		close(fd);
	return written;
}

/* Leaves the caller with private mounts and the right to make more namespaces, if it may. */
static inline bool isolate(int more_flags)
{
	const char *uid_map = text_of("0 %d 1", getuid()), *gid_map = text_of("0 %d 1", getgid());

	if (unshare(CLONE_NEWNS | more_flags) &&
	    (unshare(CLONE_NEWUSER | CLONE_NEWNS | more_flags) ||
	     !write_file("/proc/self/setgroups", "deny") ||
	     !write_file("/proc/self/uid_map", uid_map) ||
	     !write_file("/proc/self/gid_map", gid_map)))
		return false;
	return !mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL);
}

#endif
