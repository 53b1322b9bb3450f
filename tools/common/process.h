/* SPDX-License-Identifier: MIT */
/* A snapshot of the process tree, from /proc. */
#ifndef TOOLS_COMMON_PROCESS_H
#define TOOLS_COMMON_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct process {
	pid_t pid;
	pid_t parent;
	char state; /* as in ps(1) */
};

struct process_table {
	struct process *items; /* sorted by pid */
	size_t count;
};

static inline bool process_is_stopped(const struct process *process)
{
	return process->state == 'T' || process->state == 't';
}

/* Returns 0 or a negative errno. On failure the table is empty. */
int process_table_load(struct process_table *table);
void process_table_free(struct process_table *table);

const struct process *process_find(const struct process_table *table, pid_t pid);

/* The child of @root that @process is or descends from, or 0 if there is none. */
pid_t process_branch(const struct process_table *table, const struct process *process, pid_t root);

#endif
