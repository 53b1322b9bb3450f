// SPDX-License-Identifier: MIT
/* Tells the user what became of each PE. */
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/pe_status.h"
#include "run.h"

static void print_end(int pe, int wait_status)
{
	if (WIFSIGNALED(wait_status))
		fprintf(stderr, "PE %d was killed by signal %d (%s)%s\n", pe, WTERMSIG(wait_status),
			strsignal(WTERMSIG(wait_status)),
			WCOREDUMP(wait_status) ? ", core dumped" : "");
	else
		fprintf(stderr, "PE %d exited with status %d\n", pe, WEXITSTATUS(wait_status));
}

void report_end(int pe, int wait_status)
{
	fputs("aclshmem-run: ", stderr);
	print_end(pe, wait_status);
}

static void print_running(int pe, pid_t pid, const struct process_table *table,
			  const struct pe_status_list *pes)
{
	const struct process *process = process_find(table, pid);
	bool found = false;

	for (size_t i = 0; i < pes->count; i++) {
		if (pes->items[i].branch == pid) {
			pe_status_print(stderr, &pes->items[i]);
			found = true;
		}
	}
	if (!found)
		fprintf(stderr, "  PE %d (pid %d): %s\n", pe, pid,
			process && process_is_stopped(process) ? "stopped, before init" :
								 "has not called init");
}

void report_waits(const struct job *job)
{
	struct process_table table;
	struct pe_status_list pes;

	if (process_table_load(&table)) {
		warnx("cannot say what the PEs wait for: /proc is not mounted for this PID namespace");
		return;
	}
	pe_status_collect(&pes, &table, getpid());
	warnx("%d of %d PEs are running:", job->n_running, job->options->n_pes);
	for (int pe = 0; pe < job->options->n_pes; pe++) {
		if (job->pids[pe]) {
			print_running(pe, job->pids[pe], &table, &pes);
		} else {
			fputs("  ", stderr);
			print_end(pe, job->wait_statuses[pe]);
		}
	}
	pe_status_free(&pes);
	process_table_free(&table);
}
