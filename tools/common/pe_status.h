/* SPDX-License-Identifier: MIT */
/* Reads the status records of running PEs from outside, trusting nothing in them. */
#ifndef TOOLS_COMMON_PE_STATUS_H
#define TOOLS_COMMON_PE_STATUS_H

#include <stdio.h>

#include "base/status_record.h"
#include "process.h"

struct pe_wait {
	double seconds;
	char text[sizeof(((struct status_slot *)0)->text)]; /* printable */
};

struct pe_status {
	struct process process;
	pid_t branch; /* see process_branch() */
	uint64_t job; /* 0 until init has finished */
	int pe;
	int n_pes;
	bool survives;
	struct {
		struct pe_wait *items;
		size_t count;
	} waits;
};

struct pe_status_list {
	struct pe_status *items; /* sorted by job, then PE */
	size_t count;
};

/* Finds the PEs that we may inspect among the descendants of @root, or anywhere if it is 0. */
void pe_status_collect(struct pe_status_list *list, const struct process_table *table, pid_t root);
void pe_status_free(struct pe_status_list *list);

void pe_status_print(FILE *out, const struct pe_status *status);

#endif
