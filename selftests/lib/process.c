// SPDX-License-Identifier: GPL-2.0-only
/* A PE is an ordinary process: it has signals, descriptors and exit handlers of its own. */
#include "meet.h"
#include "proc.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

static void forbid_system_calls(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
	};
	struct sock_fprog filter = { COUNT_OF(code), code };

	CHECK_OK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	CHECK_OK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
}

static void work_without_the_kernel(int unused)
{
	int32_t *words = symmetric_zeros(8192), local[1024] = { 0 };

	(void)unused;
	if (my_pe) {
		job_await(0);
		_exit(words[0] != 2000);
	}
	forbid_system_calls();
	for (int i = 1; i <= 1000; i++) {
		aclshmem_int32_p(words, aclshmem_int32_g(words, 1) + 1, 1);
		aclshmem_int32_atomic_fetch_inc(words, 1);
		aclshmem_int32_put_nbi(words + 8, local, i, 1);
		aclshmem_int32_get(local, words + 8, i, 1);
		aclshmem_int32_iput(words + 8, local, 2, 1, 16, 1);
		aclshmem_int32_put_signal(words + 8, local, 4, words + 1, i, ACLSHMEM_SIGNAL_SET,
					  0);
		aclshmem_signal_wait_until(words + 1, ACLSHMEM_CMP_EQ, i);
		aclshmem_quiet();
	}
	job_post(0, 1);
	_exit(0);
}

JOB_TEST(small_operations_make_no_system_call)
{
	unsetenv("ACLSHMEM_ENGINE");
	CHECK_JOB_OK(job_run(2, work_without_the_kernel, 0, 0));
}

static void map_huge_pages(int unused)
{
	char *block = aclshmem_malloc(8 * MIB);

	(void)unused;
	memset(block, 1, 8 * MIB);
	aclshmem_barrier_all();
	aclshmem_getmem(block, block + 4 * MIB, 4 * MIB, next_pe);
	/* Own and peer's. */
	CHECK(proc_number("/proc/self/smaps_rollup", "ShmemPmdMapped") >= 12 * 1024);
}

JOB_TEST(the_heap_has_huge_pages)
{
	if (access("/sys/kernel/mm/transparent_hugepage", F_OK))
		SKIP("the kernel has no transparent huge pages");
	CHECK_JOB_OK(job_run(2, map_huge_pages, 0, 0));
}

static void ignore(int signal)
{
	(void)signal;
}

static void work_under_signals(int unused)
{
	struct sigaction action = { .sa_handler = ignore };
	struct itimerval often = { { 0, 1000 }, { 0, 1000 } };
	char *block;

	(void)unused;
	CHECK_OK(sigaction(SIGALRM, &action, NULL) ?: setitimer(ITIMER_REAL, &often, NULL));
	sleep_ms(20 * my_pe);
	CHECK_OK(aclshmem_init());
	block = symmetric_zeros(16 * MIB);
	fill_pattern(block, MIB, my_pe);
	for (int round = 0; round < 5; round++) {
		sleep_ms(5 * my_pe);
		aclshmemx_sdma_put_nbi(block + MIB, block, NULL, 0, MIB, next_pe, 0);
		aclshmemx_barrier_all_on_stream(NULL);
		CHECK_OK(aclrtSynchronizeStream(NULL));
		CHECK_PATTERN(block + MIB, MIB, prev_pe);
		check_job_works(my_pe, n_pes);
	}
	CHECK_OK(aclshmem_finalize());
}

JOB_TEST(signals_interrupt_no_call)
{
	CHECK_JOB_OK(job_run(3, work_under_signals, 0, JOB_NO_INIT));
}

/* A thread of the library that left the signal unblocked would take it, and end the process. */
static void take_a_signal(int unused)
{
	sigset_t signals;
	int taken;

	(void)unused;
	aclshmemx_quiet_on_stream(NULL);
	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	CHECK_OK(pthread_sigmask(SIG_BLOCK, &signals, NULL) ?: kill(getpid(), SIGUSR1));
	sleep_ms(10);
	CHECK_OK(sigwait(&signals, &taken));
}

JOB_TEST(the_librarys_threads_take_no_signal)
{
	CHECK_JOB_OK(job_run(1, take_a_signal, 0, 0));
}

static void stop_for_a_while(int unused)
{
	(void)unused;
	if (my_pe)
		raise(SIGSTOP);
	check_job_works(my_pe, n_pes);
}

JOB_TEST(a_stopped_pe_is_not_dead)
{
	struct job *job = job_start(2, stop_for_a_while, 0, 0);
	siginfo_t info;

	CHECK_OK(waitid(P_PID, job->process[1].pid, &info, WSTOPPED));
	sleep_ms(300);
	CHECK_OK(kill(job->process[1].pid, SIGCONT));
	job_wait(job);
	CHECK_JOB_OK(job);
}

static void replace_the_program(int unused)
{
	(void)unused;
	if (my_pe)
		execl("/bin/sh", "sh", "-c", "exit 5", NULL);
	aclshmem_barrier_all();
}

JOB_TEST(exec_ends_a_pe)
{
	struct job *job = job_run(2, replace_the_program, 0, 0);

	CHECK_EXIT(job, 0, 69);
	CHECK_EXIT(job, 1, 5);
}

/* If a descriptor of the library took the number 1 or 2, output would land in the job's memory. */
static void print_to_closed_streams(int unused)
{
	bool written = false;

	(void)unused;
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		close(fd);
	CHECK_OK(init_by_unique_id(0, 0, my_pe, n_pes));
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		written |= write(fd, "noise", 5) >= 0 || errno != EBADF;
	check_job_works(my_pe, n_pes);
	CHECK_OK(aclshmem_finalize());
	exit(written);
}

JOB_TEST(closed_standard_streams_corrupt_nothing)
{
	CHECK_JOB_OK(job_run(2, print_to_closed_streams, 0, JOB_NO_INIT));
}

static void finalize_at_exit(void)
{
	check_job_works(my_pe, n_pes);
	CHECK_OK(aclshmem_finalize());
}

/* A C++ program's static destructors run at these two points too. */
static void leave_it_to_atexit(int before_init)
{
	if (before_init)
		atexit(finalize_at_exit);
	CHECK_OK(aclshmem_init());
	if (!before_init)
		atexit(finalize_at_exit);
	sleep_ms(100 * my_pe);
}

JOB_TEST(finalize_works_in_an_exit_handler)
{
	CHECK_JOB_OK(job_run(2, leave_it_to_atexit, false, JOB_NO_INIT));
	CHECK_JOB_OK(job_run(2, leave_it_to_atexit, true, JOB_NO_INIT));
}

static void leave_on_error(int code, const char *message, void *arg)
{
	(void)code, (void)message, (void)arg;
	aclshmemx_set_error_handler(leave_on_error, NULL);
	exit(aclshmemx_failed_pes(NULL, 0) == 1 ? 42 : 43);
}

static void exit_from_the_handler(int on_stream)
{
	aclshmemx_set_error_handler(leave_on_error, NULL);
	if (my_pe)
		raise(SIGKILL);
	if (on_stream)
		aclshmemx_barrier_all_on_stream(NULL);
	else
		aclshmem_barrier_all();
	pause();
}

JOB_TEST(an_error_handler_may_call_the_library_and_exit)
{
	CHECK_EXIT(job_run(2, exit_from_the_handler, false, 0), 0, 42);
	CHECK_EXIT(job_run(2, exit_from_the_handler, true, 0), 0, 42);
}

static void *use_small_stack(void *unused)
{
	aclshmem_team_t team;

	CHECK_OK(aclshmem_team_split_strided(ACLSHMEM_TEAM_WORLD, 0, 1, n_pes, &team));
	sleep_ms(50 * my_pe);
	check_job_works(my_pe, n_pes);
	CHECK_LOGS(CHECK(!aclshmem_malloc(50 * GIB)), "heap");
	return unused;
}

static void call_from_a_small_thread(int unused)
{
	pthread_attr_t attr;
	pthread_t thread;

	(void)unused;
	pthread_attr_init(&attr);
	CHECK_OK(pthread_attr_setstacksize(&attr, 128 * KIB));
	CHECK_OK(pthread_create(&thread, &attr, use_small_stack, NULL) ?:
									 pthread_join(thread, NULL));
}

JOB_TEST(calls_fit_a_stack_of_128_kib)
{
	CHECK_JOB_OK(job_run(2, call_from_a_small_thread, 0, 0));
}
