// SPDX-License-Identifier: MIT
/* The command line, and the process that the user sees. */
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/tool.h"
#include "aclshmem/types.h"
#include "run.h"

/* timeout(1) sends each signal twice in a row, which is not a user losing patience. */
#define REPEAT_SECONDS 0.2

static const char usage[] =
	"Usage: aclshmem-run -n N [OPTION]... PROGRAM [ARGUMENT]...\n"
	"Run PROGRAM as the N PEs of one ACLSHMEM job on this host.\n"
	"\n"
	"  -n, --pes N            the number of PEs\n"
	"  -t, --timeout SECONDS  after this long, say what each PE waits for and end the job\n"
	"      --no-bind          do not bind the PEs to CPUs\n"
	"  -h, --help             show this help\n"
	"  -V, --version          show the version\n"
	"\n"
	"SIGQUIT (Ctrl-\\) prints what each PE waits for and lets the job go on.\n"
	"\n"
	"Exit status: that of the first PE to fail (128 + N for signal N), or else 0;\n"
	"124 after a timeout, 125 if aclshmem-run itself failed, 126 if PROGRAM cannot be\n"
	"executed, 127 if it was not found.\n";

static void parse_options(int argc, char **argv, struct options *options)
{
	static const struct option names[] = {
		{ "pes", required_argument, NULL, 'n' },
		{ "np", required_argument, NULL, 'n' }, /* as oshrun and mpirun spell it */
		{ "timeout", required_argument, NULL, 't' },
		{ "no-bind", no_argument, NULL, 'B' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};
	long n_pes = 0;
	int option;

	while ((option = getopt_long_only(argc, argv, "+n:t:hV", names, NULL)) != -1) {
		switch (option) {
		case 'n':
			if (!parse_integer(optarg, 1, ACLSHMEM_MAX_PES, &n_pes))
				errx(EXIT_LAUNCHER_FAILED,
				     "-n takes a number from 1 to %d, not '%s'", ACLSHMEM_MAX_PES,
				     optarg);
			break;
		case 't':
			if (!parse_seconds(optarg, &options->timeout))
				errx(EXIT_LAUNCHER_FAILED,
				     "--timeout takes a time such as 30, 1.5s or 10m, not '%s'",
				     optarg);
			break;
		case 'B':
			options->bind = false;
			break;
		case 'h':
			print_and_exit(usage, EXIT_LAUNCHER_FAILED);
		case 'V':
			print_and_exit("aclshmem-run " ACLSHMEM_RELEASE "\n", EXIT_LAUNCHER_FAILED);
		default:
			errx(EXIT_LAUNCHER_FAILED, "see 'aclshmem-run --help'");
		}
	}
	if (!n_pes)
		errx(EXIT_LAUNCHER_FAILED,
		     "give the number of PEs with -n; see 'aclshmem-run --help'");
	if (optind == argc)
		errx(EXIT_LAUNCHER_FAILED, "name a program to run; see 'aclshmem-run --help'");
	options->n_pes = (int)n_pes;
	options->command = argv + optind;
}

/* Passes signals on until the keeper ends. Returns its wait status. */
static int relay_signals(pid_t keeper, const sigset_t *signals, bool *interrupted)
{
	double first_interrupt = 0;
	siginfo_t info;
	int status;

	while (waitpid(keeper, &status, WNOHANG) != keeper) {
		int signal = sigwaitinfo(signals, &info);

		if (signal < 0 || signal == SIGCHLD)
			continue;
		if (signal == SIGINT) {
			if (!*interrupted)
				first_interrupt = now();
			*interrupted = true;
			if (now() - first_interrupt > REPEAT_SECONDS)
				signal = SIGNAL_KILL_JOB;
			else if (info.si_code == SI_KERNEL)
				continue; /* the terminal has sent it to the PEs as well */
		}
		kill(keeper, signal);
	}
	return status;
}

/* A shell abandons its script only if the command died of the interrupt. */
static void die_of_interrupt(void)
{
	sigset_t interrupt;

	sigemptyset(&interrupt);
	sigaddset(&interrupt, SIGINT);
	raise(SIGINT);
	sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
}

static void block_signals(sigset_t *signals, sigset_t *inherited_mask)
{
	const int handled[] = { SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT,
				SIGTERM, SIGUSR1, SIGUSR2, SIGNAL_KILL_JOB };
	struct sigaction inherited;

	/* If our parent ignored it, children would be reaped unseen. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(signals);
	for (size_t i = 0; i < ARRAY_SIZE(handled); i++)
		sigaddset(signals, handled[i]);
	/* A shell's background job is not meant to see Ctrl-C. */
	if (!sigaction(SIGINT, NULL, &inherited) && inherited.sa_handler == SIG_IGN)
		sigdelset(signals, SIGINT);
	sigprocmask(SIG_BLOCK, signals, inherited_mask);
}

int main(int argc, char **argv)
{
	struct options options = { .bind = true };
	pid_t launcher = getpid(), keeper;
	bool interrupted = false;
	sigset_t signals;
	int status;

	/* Whole lines, so that ours and the PEs' do not mix. */
	setlinebuf(stderr);
	parse_options(argc, argv, &options);
	block_signals(&signals, &options.inherited_mask);
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	keeper = fork();
	if (keeper < 0)
		err(EXIT_LAUNCHER_FAILED, "cannot start a process");
	if (!keeper) {
		prctl(PR_SET_PDEATHSIG, SIGNAL_KILL_JOB);
		return getppid() == launcher ? keeper_run(&options, &signals) :
					       EXIT_LAUNCHER_FAILED;
	}

	status = relay_signals(keeper, &signals, &interrupted);
	if (WIFSIGNALED(status)) {
		tree_kill(NULL);
		errx(EXIT_LAUNCHER_FAILED, "the job's keeper process was killed by signal %d",
		     WTERMSIG(status));
	}
	if (interrupted && WEXITSTATUS(status) == EXIT_SIGNAL_BASE + SIGINT)
		die_of_interrupt();
	return WEXITSTATUS(status);
}
