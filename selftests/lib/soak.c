// SPDX-License-Identifier: GPL-2.0-only
/* Jobs that are killed at random moments leave nothing behind. TEST_JOBS sets how many. */
#include "isolate.h"
#include "proc.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum {
	WORKERS = 4,
	PES = 3
};
enum {
	KILL_ONE_PE,
	KILL_ALL_PES,
	KILL_LAUNCHED_PE,
	KILL_LAUNCHER,
	WAYS
};
enum {
	WORD_PIDS,
	WORD_IN_INIT = WORD_PIDS + PES
};

/* Init and finalize take much of the time, so that many kills land in them. */
static void work_for_ever(int unused)
{
	(void)unused;
	job_post(WORD_PIDS + my_pe, getpid());
	for (;;) {
		aclshmem_team_t team;
		char *block;

		job_post(WORD_IN_INIT + my_pe, true);
		if (aclshmem_init())
			exit(1);
		job_post(WORD_IN_INIT + my_pe, false);
		block = aclshmem_malloc(2 * MIB);
		if (!block || aclshmem_team_split_strided(ACLSHMEM_TEAM_WORLD, 0, 1, PES, &team))
			exit(1);
		for (int i = 0; i < 20; i++) {
			aclshmemx_sdma_put_nbi(block, block + MIB, NULL, 0, 64 * KIB, next_pe, 0);
			aclshmemx_barrier_on_stream(team, NULL);
			aclshmem_barrier_all();
		}
		if (aclshmem_finalize())
			exit(1);
	}
}

/* Returns whether the victim was in init. Every process must end by itself afterwards. */
static bool kill_a_job(void)
{
	int way = test_random_below(WAYS), victim = test_random_below(PES), status;
	struct job *job = job_start(PES, work_for_ever, 0,
				    JOB_NO_INIT | (way > KILL_ALL_PES ? JOB_LAUNCHER : 0));
	pid_t pid = way == KILL_LAUNCHED_PE ? job_await(WORD_PIDS + victim) :
					      job->process[way == KILL_LAUNCHER ? 0 : victim].pid;
	bool in_init;

	alarm(120);
	usleep(test_random_below(getenv("VM_RIG") ? 500000 : 40000));
	in_init = job_shared[WORD_IN_INIT + victim];
	kill(pid, SIGKILL);
	for (int pe = 0; pe < PES && way == KILL_ALL_PES; pe++)
		kill(job->process[pe].pid, SIGKILL);
	job_wait(job);
	for (int i = 0; i < job->processes; i++) {
		status = job->process[i].status;
		CHECK_THAT(status == 128 + SIGKILL || status == 69 || status == 1,
			   "a process ended with status %d", status);
	}
	while (wait(&status) > 0)
		;
	return in_init;
}

static _Noreturn void kill_jobs(int worker, int jobs)
{
	int in_init = 0;

	/* Orphans come here, so wait() finds any process that is left. */
	CHECK_OK(prctl(PR_SET_CHILD_SUBREAPER, 1));
	for (int i = 0; i < worker * 100000; i++)
		test_random();
	for (int i = 0; i < jobs; i++)
		in_init += kill_a_job();
	printf("# %d jobs killed, %d of them during init\n", jobs, in_init);
	exit(0);
}

static void check_no_socket(const char *table)
{
	FILE *file = fopen(table, "r");
	char line[256];

	CHECK(file && fgets(line, sizeof(line), file));
	CHECK_THAT(!fgets(line, sizeof(line), file), "left in %s: %s", table, line);
	fclose(file);
}

JOB_TEST(killed_jobs_leave_no_process_file_socket_or_pinned_page)
{
	int jobs = atoi(getenv("TEST_JOBS") ?: "40"), device = open("/dev/aclshmem", O_CLOEXEC);
	const char *folders[] = { "/dev/shm", "/run", "/var/tmp", "/tmp" };
	size_t count = COUNT_OF(folders);
	char program[4096];
	glob_t files;
	int status;

	/* A build below /tmp must stay in view. */
	CHECK(realpath("/proc/self/exe", program));
	count -= !strncmp(program, "/tmp/", 5);
	if (!isolate(CLONE_NEWNET))
		SKIP("cannot make namespaces");
	for (size_t i = 0; i < count; i++)
		CHECK_OK(mount("empty", folders[i], "tmpfs", 0, NULL));
	setenv("TMPDIR", "/var/tmp", 1);
	/* Nobody can see the death of a PE that has not yet connected. */
	setenv("ACLSHMEM_TIMEOUT", "1", 1);

	alarm(0);
	for (int worker = 0; worker < WORKERS; worker++)
		if (!harness_fork())
			kill_jobs(worker, jobs / WORKERS);
	while (wait(&status) > 0)
		CHECK_EQ(harness_status(status), 0);

	for (size_t i = 0; i < count; i++)
		CHECK_THAT(glob(text_of("%s/{*,.[!.]*}", folders[i]), GLOB_BRACE, NULL, &files),
			   "%s is left", files.gl_pathv[0]);
	check_no_socket("/proc/self/net/unix");
	check_no_socket("/proc/self/net/tcp");
	/* The driver frees pages in a worker. The count is of all of the user's jobs. */
	alarm(20);
	while (device >= 0 && proc_number(text_of("/proc/self/fdinfo/%d", device), "pinned_bytes"))
		sleep_ms(10);
}
