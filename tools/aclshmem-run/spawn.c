// SPDX-License-Identifier: MIT
/* Starts the PEs. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <unistd.h>

#include "../common/tool.h"
#include "placement.h"
#include "run.h"

static void export(const char *name, const char *value)
{
	if (setenv(name, value, 1))
		err(EXIT_LAUNCHER_FAILED, "cannot set %s", name);
}

static void export_number(const char *name, int number)
{
	char text[16];

	snprintf(text, sizeof(text), "%d", number);
	export(name, text);
}

static void export_job_token(void)
{
	unsigned long long random[2];
	char token[33];

	if (getrandom(random, sizeof(random), 0) != sizeof(random))
		err(EXIT_LAUNCHER_FAILED, "cannot get random bytes");
	snprintf(token, sizeof(token), "%016llx%016llx", random[0], random[1]);
	export("ACLSHMEM_JOB", token);
}

static _Noreturn void become_pe(const struct job *job, int pe, const cpu_set_t *cpus, pid_t keeper)
{
	char **command = job->options->command;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != keeper)
		_exit(EXIT_LAUNCHER_FAILED);
	if (cpus && sched_setaffinity(0, sizeof(*cpus), cpus))
		warn("PE %d runs unbound", pe);
	if (pe) {
		close(STDIN_FILENO);
		if (open("/dev/null", O_RDONLY) != STDIN_FILENO)
			err(EXIT_LAUNCHER_FAILED, "cannot open /dev/null");
	}
	export_number("ACLSHMEM_PE", pe);
	/* The terminal sends Ctrl-\ to the PEs too, and it only asks for a report. */
	signal(SIGQUIT, SIG_IGN);
	sigprocmask(SIG_SETMASK, &job->options->inherited_mask, NULL);

	execvp(command[0], command);
	*job->exec_errno = errno;
	_exit(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE);
}

bool spawn_pes(struct job *job)
{
	int n_pes = job->options->n_pes;
	cpu_set_t allowed, *places = NULL;
	pid_t keeper = getpid();

	job->pids = allocate(n_pes, sizeof(*job->pids));
	job->wait_statuses = allocate(n_pes, sizeof(*job->wait_statuses));
	job->exec_errno = mmap(NULL, sizeof(*job->exec_errno), PROT_READ | PROT_WRITE,
			       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (job->exec_errno == MAP_FAILED)
		err(EXIT_LAUNCHER_FAILED, "cannot map memory");
	export_job_token();
	export_number("ACLSHMEM_N_PES", n_pes);
	if (job->options->bind && !sched_getaffinity(0, sizeof(allowed), &allowed))
		places = place_pes(&allowed, n_pes);

	for (int pe = 0; pe < n_pes; pe++) {
		pid_t pid = fork();

		if (pid < 0) {
			warn("cannot start PE %d of %d", pe, n_pes);
			break;
		}
		if (!pid)
			become_pe(job, pe, places ? &places[pe] : NULL, keeper);
		job->pids[pe] = pid;
		job->n_running++;
	}
	free(places);
	return job->n_running == n_pes;
}
