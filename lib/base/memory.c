// SPDX-License-Identifier: MIT
#include "base/memory.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>

#include "base/common.h"
#include "base/size.h"

static void read_limit(const char *path, struct memory_limits *limits)
{
	FILE *file = fopen(path, "re");
	struct stat status;
	char text[32];
	double bytes;

	if (!file)
		return;
	bytes = fscanf(file, "%31s", text) == 1 ? size_parse(text) : -1;
	if (bytes >= 0 && bytes <= (double)MIN(limits->cgroup, INT64_MAX) &&
	    !fstat(fileno(file), &status)) {
		limits->cgroup = (uint64_t)bytes;
		limits->cgroup_id = status.st_ino;
	}
	fclose(file);
}

static void read_ancestors(const char *mount, char *group, const char *file,
			   struct memory_limits *limits)
{
	char path[2 * PATH_MAX];

	for (char *end = strchrnul(group, '\n'); end; end = strrchr(group, '/')) {
		*end = '\0';
		snprintf(path, sizeof(path), "%s%s/%s", mount, group, file);
		read_limit(path, limits);
	}
}

struct memory_limits memory_limits(void)
{
	struct memory_limits limits = { .machine = UINT64_MAX, .cgroup = UINT64_MAX };
	FILE *groups = fopen("/proc/self/cgroup", "re");
	struct sysinfo machine;
	char line[PATH_MAX];

	if (!sysinfo(&machine))
		limits.machine =
			((uint64_t)machine.totalram + machine.totalswap) * machine.mem_unit;
	if (!groups)
		return limits;
	while (fgets(line, sizeof(line), groups)) {
		char *version_1 = strstr(line, ":memory:");

		if (!strncmp(line, "0::", 3))
			read_ancestors("/sys/fs/cgroup", line + 3, "memory.max", &limits);
		else if (version_1)
			read_ancestors("/sys/fs/cgroup/memory", version_1 + strlen(":memory:"),
				       "memory.limit_in_bytes", &limits);
	}
	fclose(groups);
	return limits;
}
