// SPDX-License-Identifier: MIT
/* Watches a job from start to end and decides its exit status. */
#include <err.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/status_record.h"
#include "../common/tool.h"
#include "run.h"

/* Long enough for PEs blocked in the library to name the failed one and end by themselves. */
#define GRACE_SECONDS 0.5
#define TERM_TO_KILL_SECONDS 2.0
#define NEVER INFINITY

struct keeper {
	struct job job;
	double timeout_at, term_at, kill_at;
	bool timed_out;
	int signal_sent; /* the last of our own SIGTERM and SIGKILL */
	int signal_forwarded;
	int status;
};

static int exit_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? EXIT_SIGNAL_BASE + WTERMSIG(wait_status) :
					  WEXITSTATUS(wait_status);
}

static void start_ending(struct keeper *keeper)
{
	if (keeper->term_at == NEVER)
		keeper->term_at = now() + GRACE_SECONDS;
}

/* Whether the user needs telling: a shell does not report an interrupt or a closed pipe either. */
static bool is_news(const struct keeper *keeper, int status)
{
	int signal = status - EXIT_SIGNAL_BASE;

	if (signal > 0)
		return signal != keeper->signal_forwarded && signal != SIGINT && signal != SIGPIPE;
	return status != STATUS_EXIT_PEER_FAILED;
}

static void note_failure(struct keeper *keeper, int pe, int wait_status)
{
	int status = exit_status(wait_status);
	int exec_errno = *keeper->job.exec_errno;

	if (keeper->signal_sent && status == EXIT_SIGNAL_BASE + keeper->signal_sent)
		return;
	start_ending(keeper);
	/*
	 * Peers see a PE die before the kernel has freed its memory, so they are often reaped
	 * first. Their status stands only until the cause is known.
	 */
	if (keeper->status &&
	    (keeper->status != STATUS_EXIT_PEER_FAILED || status == keeper->status))
		return;
	keeper->status = status;
	if (exec_errno)
		warnx("cannot run %s: %s", keeper->job.options->command[0], strerror(exec_errno));
	else if (is_news(keeper, status))
		report_end(pe, wait_status);
}

static void note_end(struct keeper *keeper, pid_t pid, int wait_status)
{
	struct job *job = &keeper->job;

	for (int pe = 0; pe < job->options->n_pes; pe++) {
		if (job->pids[pe] != pid)
			continue;
		job->pids[pe] = 0;
		job->wait_statuses[pe] = wait_status;
		if (wait_status)
			note_failure(keeper, pe, wait_status);
		if (!--job->n_running) {
			/* What the PEs left running, such as a tee, has time to finish. */
			keeper->timeout_at = NEVER;
			start_ending(keeper);
		}
		return;
	}
}

/* Returns false once no descendant is left. */
static bool reap(struct keeper *keeper)
{
	int wait_status;
	pid_t pid;

	while ((pid = waitpid(-1, &wait_status, WNOHANG)) > 0)
		note_end(keeper, pid, wait_status);
	return !pid;
}

static void send_to_job(struct keeper *keeper, int signal)
{
	keeper->signal_sent = signal;
	tree_signal(&keeper->job, signal, keeper->job.n_running && !keeper->timed_out);
}

/* Acts on the deadlines that have passed. Returns false when all that remains is to be killed. */
static bool meet_deadlines(struct keeper *keeper)
{
	if (now() >= keeper->timeout_at) {
		warnx("timed out after %g s", keeper->job.options->timeout);
		report_waits(&keeper->job);
		keeper->timed_out = true;
		keeper->timeout_at = NEVER;
		keeper->term_at = 0;
		if (!keeper->status)
			keeper->status = EXIT_TIMED_OUT;
	}
	if (now() >= keeper->term_at) {
		send_to_job(keeper, SIGTERM);
		if (!keeper->status)
			warnx("ending the processes that the PEs left running");
		keeper->term_at = NEVER;
		keeper->kill_at = now() + TERM_TO_KILL_SECONDS;
	}
	if (now() >= keeper->kill_at) {
		if (keeper->timed_out || !keeper->job.n_running)
			return false;
		send_to_job(keeper, SIGKILL);
		keeper->kill_at = NEVER;
	}
	return true;
}

/* Returns the next signal, or -1 at the next deadline. */
static int await_signal(const struct keeper *keeper, const sigset_t *signals)
{
	double left = MIN(keeper->timeout_at, MIN(keeper->term_at, keeper->kill_at)) - now();
	struct timespec span;

	if (left == NEVER)
		return sigwaitinfo(signals, NULL);
	span = to_timespec(MAX(left, 0));
	return sigtimedwait(signals, NULL, &span);
}

static void forward(struct keeper *keeper, int signal)
{
	keeper->signal_forwarded = signal;
	for (int pe = 0; pe < keeper->job.options->n_pes; pe++)
		if (keeper->job.pids[pe])
			kill(keeper->job.pids[pe], signal);
}

static void watch(struct keeper *keeper, const sigset_t *signals)
{
	while (reap(keeper) && meet_deadlines(keeper)) {
		int signal = await_signal(keeper, signals);

		if (signal == SIGNAL_KILL_JOB) {
			if (!keeper->status)
				keeper->status = EXIT_SIGNAL_BASE + SIGINT;
			return;
		}
		if (signal == SIGQUIT)
			report_waits(&keeper->job);
		else if (signal > 0 && signal != SIGCHLD)
			forward(keeper, signal);
	}
}

int keeper_run(const struct options *options, const sigset_t *signals)
{
	struct keeper keeper = {
		.job.options = options,
		.timeout_at = options->timeout > 0 ? now() + options->timeout : NEVER,
		.term_at = NEVER,
		.kill_at = NEVER,
	};
	sigset_t all;

	/* SIGPIPE and SIGTTOU above all: a report must neither end nor stop us. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	/* Another name, so that killing by name does not take both processes. */
	prctl(PR_SET_NAME, "aclshmem-keeper");

	if (spawn_pes(&keeper.job)) {
		setpgid(0, 0);
		watch(&keeper, signals);
	} else {
		keeper.status = EXIT_LAUNCHER_FAILED;
	}
	tree_kill(&keeper.job);
	free(keeper.job.pids);
	free(keeper.job.wait_statuses);
	return keeper.status;
}
