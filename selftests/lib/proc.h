/* SPDX-License-Identifier: GPL-2.0-only */
/* Counters that the kernel keeps about this process. */
#ifndef SELFTESTS_LIB_PROC_H
#define SELFTESTS_LIB_PROC_H

#include <glob.h>

#include "harness.h"

/* The largest number after "@key:" in the files that match @pattern, or -1. */
static inline long proc_number(const char *pattern, const char *key)
{
	size_t length = strlen(key);
	long largest = -1;
	glob_t files;

	CHECK_OK(glob(pattern, 0, NULL, &files));
	for (size_t i = 0; i < files.gl_pathc; i++) {
		FILE *file = fopen(files.gl_pathv[i], "r");
		char line[256];

		while (file && fgets(line, sizeof(line), file))
			if (!strncmp(line, key, length) && line[length] == ':' &&
			    atol(line + length + 1) > largest)
				largest = atol(line + length + 1);
		if (file)
			fclose(file);
	}
	globfree(&files);
	return largest;
}

static inline bool on_device(void)
{
	return !strcmp(aclshmemx_backend(), "device");
}

/* What the driver's engines have copied for this PE. */
static inline long queue_bytes(void)
{
	return proc_number("/proc/self/fdinfo/*", "cpu_bytes") +
	       proc_number("/proc/self/fdinfo/*", "dma_bytes");
}

#endif
