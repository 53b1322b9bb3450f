/* SPDX-License-Identifier: MIT */
/*
 * aclshmem-run is two processes, so that whichever is killed, the other clears up:
 *
 *   launcher (main.c) -> keeper (keeper.c) -> PEs (spawn.c) -> whatever they start
 *
 * Both are subreapers, so nothing leaves the tree. The launcher only passes signals on and waits.
 * The PEs stay in its process group, where the terminal and job control reach them; the keeper
 * has a group of its own, where a SIGKILL to theirs does not.
 */
#ifndef ACLSHMEM_RUN_H
#define ACLSHMEM_RUN_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

/* The same as timeout(1)'s. */
enum {
	EXIT_TIMED_OUT = 124,
	EXIT_LAUNCHER_FAILED = 125,
	EXIT_CANNOT_EXECUTE = 126,
	EXIT_NOT_FOUND = 127,
	EXIT_SIGNAL_BASE = 128,
};

/* Tells the keeper to kill the job at once. The launcher's death sends it too. */
#define SIGNAL_KILL_JOB SIGRTMIN

struct options {
	int n_pes;
	double timeout; /* seconds; 0 for none */
	bool bind;
	char **command;
	sigset_t inherited_mask;
};

struct job {
	const struct options *options;
	pid_t *pids; /* by PE; 0 once reaped */
	int *wait_statuses; /* by PE; valid once reaped */
	int n_running;
	int *exec_errno; /* shared with the PEs until they exec */
};

/* keeper.c: runs the job and returns its exit status. @signals are blocked. */
int keeper_run(const struct options *options, const sigset_t *signals);

/* spawn.c: returns false, with a message, if some PEs could not be started. */
bool spawn_pes(struct job *job);

/* tree.c: these act on all descendants of the calling process. */
void tree_kill(const struct job *job);
/* Leaves out each branch with a PE that has chosen to survive, if @spare_survivors. */
void tree_signal(const struct job *job, int signal, bool spare_survivors);

/* report.c */
void report_end(int pe, int wait_status);
void report_waits(const struct job *job);

#endif
