// SPDX-License-Identifier: GPL-2.0-only
/* Starts jobs, by fork or under aclshmem-run, and collects how their PEs ended. */
#include "harness.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define SHARED_BYTES (JOB_SHARED_WORDS * sizeof(long))

int my_pe = -1, n_pes, next_pe, prev_pe;
long *job_shared;
static struct job current;
static int shared_file;

void harness_set_rank(int pe, int pes)
{
	my_pe = pe;
	n_pes = pes;
	next_pe = (pe + 1) % pes;
	prev_pe = (pe + pes - 1) % pes;
}

/* The child cannot outlive a test that fails or times out. */
pid_t harness_fork(void)
{
	pid_t parent = getpid(), child;

	fflush(NULL);
	child = fork();
	CHECK(child >= 0);
	if (!child && (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent))
		_exit(CHECK_FAILED_STATUS);
	return child;
}

int harness_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

static void map_shared(void)
{
	job_shared = mmap(NULL, SHARED_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, shared_file, 0);
	CHECK(job_shared != MAP_FAILED);
}

void job_post(int word, long value)
{
	__atomic_store_n(&job_shared[word], value, __ATOMIC_RELEASE);
}

long job_await(int word)
{
	long value;

	while (!(value = __atomic_load_n(&job_shared[word], __ATOMIC_ACQUIRE)))
		sleep_ms(1);
	return value;
}

static _Noreturn void be_pe(void (*body)(int arg), int arg, int flags, int output)
{
	harness_set_rank(atoi(getenv("ACLSHMEM_PE")), atoi(getenv("ACLSHMEM_N_PES")));
	harness_reseed();
	if (!(flags & JOB_SHOW_OUTPUT))
		CHECK(dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0);
	if (!(flags & JOB_NO_INIT))
		CHECK_OK(aclshmem_init());
	body(arg);
	if (!(flags & JOB_NO_INIT))
		CHECK_OK(aclshmem_finalize());
	exit(0);
}

/* A body travels as its distance from a function of the same program. */
enum {
	WORD_BODY,
	WORD_ARG,
	WORD_FLAGS,
	WORD_SHARED,
	WORD_OUTPUTS
};

void harness_become_launched_pe(char **words)
{
	uintptr_t body = (uintptr_t)be_pe + atol(words[WORD_BODY]);

	CHECK(getenv("ACLSHMEM_PE"));
	shared_file = atoi(words[WORD_SHARED]);
	map_shared();
	be_pe((void (*)(int))body, atoi(words[WORD_ARG]), atoi(words[WORD_FLAGS]),
	      atoi(words[WORD_OUTPUTS + atoi(getenv("ACLSHMEM_PE"))]));
}

static char *word_of(long number)
{
	return strdup(text_of("%ld", number));
}

static _Noreturn void be_launcher(const struct job *job, void (*body)(int arg), int arg)
{
	char *argv[4 + WORD_OUTPUTS + JOB_MAX_PES + 1] = { "../../bin/aclshmem-run", "-n",
							   word_of(job->n_pes),
							   realpath("/proc/self/exe", NULL) };
	char **words = argv + 4;

	words[WORD_BODY] = word_of((uintptr_t)body - (uintptr_t)be_pe);
	words[WORD_ARG] = word_of(arg);
	words[WORD_FLAGS] = word_of(job->flags);
	words[WORD_SHARED] = word_of(shared_file);
	for (int pe = 0; pe < job->n_pes; pe++)
		words[WORD_OUTPUTS + pe] = word_of(job->output[pe]);
	/* The launcher's own lines go with PE 0's. */
	if (!(job->flags & JOB_SHOW_OUTPUT))
		dup2(job->output[0], STDERR_FILENO);
	execv(argv[0], argv);
	FAIL("cannot run %s: %m", argv[0]);
}

static void forget(struct job *job)
{
	if (!job->n_pes)
		return;
	for (int pe = 0; pe < job->n_pes; pe++)
		close(job->output[pe]);
	munmap(job_shared, SHARED_BYTES);
	close(shared_file);
	job->n_pes = 0;
}

struct job *job_start(int pes, void (*body)(int arg), int arg, int flags)
{
	static int serial;
	struct job *job = &current;
	char token[64];

	CHECK(pes >= 1 && pes <= JOB_MAX_PES);
	forget(job);
	*job = (struct job){ .flags = flags, .processes = flags & JOB_LAUNCHER ? 1 : pes };
	snprintf(token, sizeof(token), "selftest-%d-%d-%.6f", getpid(), serial++, seconds_now());
	shared_file = memfd_create("shared", 0);
	CHECK_OK(ftruncate(shared_file, SHARED_BYTES));
	map_shared();
	for (; job->n_pes < pes; job->n_pes++) {
		job->output[job->n_pes] = memfd_create("output", 0);
		CHECK_OK(fcntl(job->output[job->n_pes], F_SETFL, O_APPEND));
	}
	for (int i = 0; i < job->processes; i++) {
		job->process[i] = (struct job_process){ .pid = harness_fork(), .status = -1 };
		if (job->process[i].pid)
			continue;
		if (flags & JOB_LAUNCHER)
			be_launcher(job, body, arg);
		setenv("ACLSHMEM_PE", text_of("%d", i), 1);
		setenv("ACLSHMEM_N_PES", text_of("%d", pes), 1);
		setenv("ACLSHMEM_JOB", token, 1);
		be_pe(body, arg, flags, job->output[i]);
	}
	return job;
}

static void note_end(struct job *job, struct job_process *process, int status)
{
	process->status = status;
	process->ended_at = seconds_now();
	job->status = job->status ?: status;
	/* The others might wait for this PE outside the library. */
	if (status == CHECK_FAILED_STATUS)
		for (int i = 0; i < job->processes; i++)
			if (job->process[i].status < 0)
				kill(job->process[i].pid, SIGKILL);
}

void job_wait(struct job *job)
{
	for (int left = job->processes; left;) {
		int status;
		pid_t pid = wait(&status);

		CHECK(pid > 0);
		for (int i = 0; i < job->processes; i++) {
			if (job->process[i].pid == pid) {
				note_end(job, &job->process[i], harness_status(status));
				left--;
			}
		}
	}
}

struct job *job_run(int pes, void (*body)(int arg), int arg, int flags)
{
	struct job *job = job_start(pes, body, arg, flags);

	job_wait(job);
	return job;
}

const char *job_output(const struct job *job, int pe)
{
	static char *text;

	return harness_read(job->output[pe], &text);
}

void harness_show_job(void)
{
	if (current.flags & JOB_SHOW_OUTPUT)
		return;
	for (int pe = 0; pe < current.n_pes; pe++) {
		char *rest = (char *)job_output(&current, pe);

		for (char *line; (line = strtok_r(rest, "\n", &rest));)
			fprintf(stderr, "#   [%d] %s\n", pe, line);
	}
}

void check_exit(const char *file, int line, const struct job *job, int pe, int status)
{
	if (pe < 0)
		check_equal(file, line, "the job's status", job->status, status);
	else if (!(job->flags & JOB_LAUNCHER))
		check_equal(file, line, text_of("the status of PE %d", pe), job->process[pe].status,
			    status);
}
