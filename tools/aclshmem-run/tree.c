// SPDX-License-Identifier: MIT
/* Signals the PEs and all that they started. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/pe_status.h"
#include "../common/tool.h"
#include "run.h"

/* Returns a flag per process, set for our children that have a surviving PE in their branch. */
static bool *find_surviving_branches(const struct process_table *table)
{
	bool *survives = allocate(table->count, sizeof(*survives));
	struct pe_status_list pes;

	pe_status_collect(&pes, table, getpid());
	for (size_t i = 0; i < pes.count; i++)
		if (pes.items[i].survives)
			survives[process_find(table, pes.items[i].branch) - table->items] = true;
	pe_status_free(&pes);
	return survives;
}

static int send_signal(pid_t pid, int signal)
{
	if (kill(pid, signal))
		return 0;
	/* A stopped process would not act on it. */
	if (signal != SIGKILL)
		kill(pid, SIGCONT);
	return 1;
}

/* Returns how many of our own children were signalled. */
static int signal_descendants(const struct job *job, int signal, bool spare_survivors)
{
	struct process_table table;
	pid_t self = getpid();
	int n_children = 0;
	bool *spared;

	if (process_table_load(&table)) {
		/* Without /proc the PEs are all that we know of. */
		for (int pe = 0; job && pe < job->options->n_pes; pe++)
			if (job->pids[pe])
				send_signal(job->pids[pe], signal);
		return 0;
	}
	spared = spare_survivors ? find_surviving_branches(&table) : NULL;
	for (size_t i = 0; i < table.count; i++) {
		const struct process *process = &table.items[i];
		pid_t branch = process_branch(&table, process, self);

		if (!branch || (spared && spared[process_find(&table, branch) - table.items]))
			continue;
		if (send_signal(process->pid, signal) && branch == process->pid)
			n_children++;
	}
	free(spared);
	process_table_free(&table);
	return n_children;
}

void tree_signal(const struct job *job, int signal, bool spare_survivors)
{
	signal_descendants(job, signal, spare_survivors);
}

void tree_kill(const struct job *job)
{
	/* A process forked during one pass is orphaned to us, and found by the next. */
	while (waitpid(-1, NULL, WNOHANG) >= 0) {
		int n_children = signal_descendants(job, SIGKILL, false);

		if (!n_children)
			break;
		while (n_children-- && wait(NULL) > 0)
			;
	}
}
