// SPDX-License-Identifier: MIT
#include "process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tool.h"

static bool read_stat(long pid, struct process *process)
{
	char path[32], line[256];
	const char *rest;
	ssize_t length;
	int fd;

	snprintf(path, sizeof(path), "/proc/%ld/stat", pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	length = read(fd, line, sizeof(line) - 1);
	close(fd);
	if (length <= 0)
		return false;
	line[length] = '\0';

	/* "PID (NAME) STATE PARENT ...", where the name may hold spaces and parentheses. */
	rest = strrchr(line, ')');
	if (!rest || strlen(rest) < strlen(") S 1"))
		return false;
	*process = (struct process){
		.pid = (pid_t)pid,
		.state = rest[2],
		.parent = (pid_t)strtol(rest + 3, NULL, 10),
	};
	return true;
}

/* A /proc from another PID namespace would have us signal the wrong processes. */
static bool proc_is_ours(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	       strtol(self, NULL, 10) == getpid();
}

static int compare_pids(const void *a, const void *b)
{
	return ((const struct process *)a)->pid - ((const struct process *)b)->pid;
}

int process_table_load(struct process_table *table)
{
	const struct dirent *entry;
	DIR *proc;

	*table = (struct process_table){ 0 };
	if (!proc_is_ours())
		return -ENOENT;
	proc = opendir("/proc");
	if (!proc)
		return -errno;
	while ((entry = readdir(proc))) {
		long pid = strtol(entry->d_name, NULL, 10);
		struct process process;

		if (pid > 0 && read_stat(pid, &process))
			*APPEND(table) = process;
	}
	closedir(proc);
	if (table->count)
		qsort(table->items, table->count, sizeof(*table->items), compare_pids);
	return 0;
}

void process_table_free(struct process_table *table)
{
	free(table->items);
}

const struct process *process_find(const struct process_table *table, pid_t pid)
{
	const struct process key = { .pid = pid };

	return table->count ? bsearch(&key, table->items, table->count, sizeof(key), compare_pids) :
			      NULL;
}

pid_t process_branch(const struct process_table *table, const struct process *process, pid_t root)
{
	/* The snapshot is not atomic, so a reused pid can make a cycle. */
	for (size_t depth = 0; process && depth < table->count; depth++) {
		if (process->parent == root)
			return process->pid;
		process = process_find(table, process->parent);
	}
	return 0;
}
