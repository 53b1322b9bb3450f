/* SPDX-License-Identifier: MIT */
#ifndef BASE_DESCRIPTORS_H
#define BASE_DESCRIPTORS_H

#include <fcntl.h>
#include <unistd.h>

/*
 * Call before opening anything that lasts. In a process started with a standard stream closed, that
 * file would take the stream's number, and then its output. The placeholders refuse reads and
 * writes, and close on exec, so the stream still acts as closed.
 */
static inline void descriptors_reserve_standard(void)
{
	int fd;

	do
		fd = open("/", O_PATH | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

#endif
