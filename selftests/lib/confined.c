// SPDX-License-Identifier: GPL-2.0-only
/* Jobs on crowded and confined machines, and at the limits of their memory. */
#include "isolate.h"
#include "meet.h"
#include "proc.h"

#include <grp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define DEVICE "/dev/aclshmem"
#define NOBODY 65534

static int status_of(pid_t child)
{
	int status;

	CHECK_EQ(waitpid(child, &status, 0), child);
	return harness_status(status);
}

static void move_data(int bytes)
{
	char *src = symmetric_zeros(bytes), *dst = symmetric_zeros(bytes);

	fill_pattern(src, bytes, my_pe);
	aclshmemx_sdma_put_nbi(dst, src, NULL, 0, bytes, next_pe, 0);
	aclshmem_barrier_all();
	CHECK_PATTERN(dst, bytes, prev_pe);
	check_job_works(my_pe, n_pes);
	aclshmem_free(src);
	aclshmem_free(dst);
}

static void use_two_cpus(void)
{
	cpu_set_t cpus;

	CHECK_OK(sched_getaffinity(0, sizeof(cpus), &cpus));
	for (int cpu = 0; CPU_COUNT(&cpus) > 2; cpu++)
		CPU_CLR(cpu, &cpus);
	CHECK_OK(sched_setaffinity(0, sizeof(cpus), &cpus));
}

JOB_TEST(two_cpus_run_many_pes)
{
	use_two_cpus();
	setenv("ACLSHMEM_HEAP_SIZE", "2M", 1);
	CHECK_JOB_OK(job_run(getenv("TEST_FULL_SIZE") ? 256 : scaled(256), move_data, 4096, 0));
}

static void use_little_of_much(int unused)
{
	(void)unused;
	move_data(MIB / 2);
	CHECK(proc_number("/proc/self/status", "VmHWM") < 16 * 1024);
	CHECK(proc_number("/proc/self/status", "VmPTE") < 1024);
	CHECK(proc_number("/proc/self/fdinfo/*", "pinned_bytes") < n_pes * 16 * (long)MIB);
}

JOB_TEST(memory_use_follows_what_is_allocated)
{
	setenv("ACLSHMEM_HEAP_SIZE", "32G", 1);
	CHECK_JOB_OK(job_run(8, use_little_of_much, 0, 0));
}

static void move_data_as_nobody(int wants_device)
{
	struct rlimit little = { 64 * KIB, 64 * KIB };

	CHECK_OK(setrlimit(RLIMIT_MEMLOCK, &little));
	if (!getuid())
		CHECK_OK(setgroups(0, NULL) ?: setgid(NOBODY) ?: setuid(NOBODY));
	prctl(PR_SET_DUMPABLE, 1);
	CHECK_OK(aclshmem_init());
	CHECK(wants_device < 0 || on_device() == wants_device);
	move_data(8 * MIB);
	CHECK_OK(aclshmem_finalize());
}

/* Only a guest's device node is the test's to change. */
static struct job *run_as_nobody_with_device_mode(mode_t mode)
{
	struct stat before;
	struct job *job;

	CHECK_OK(stat(DEVICE, &before) ?: chmod(DEVICE, mode));
	job = job_run(3, move_data_as_nobody, mode & 1 << 2 ? 1 : 0, JOB_NO_INIT);
	CHECK_OK(chmod(DEVICE, before.st_mode));
	return job;
}

JOB_TEST(unprivileged_with_64_kib_of_locked_memory)
{
	CHECK_JOB_OK(getenv("VM_RIG") ? run_as_nobody_with_device_mode(0666) :
					job_run(3, move_data_as_nobody, -1, JOB_NO_INIT));
}

static void a_closed_device_gives_one_warning(int unused)
{
	struct job *job = run_as_nobody_with_device_mode(0600);
	int warnings = 0;

	(void)unused;
	CHECK_JOB_OK(job);
	for (int pe = 0; pe < job->n_pes; pe++) {
		if (!*job_output(job, pe))
			continue;
		CHECK_SAID(job, pe, "^[^\n]*warn: [^\n]*" DEVICE "[^\n]*group[^\n]*\n$");
		warnings++;
	}
	CHECK_EQ(warnings, 1);
}

JOB_TEST(a_tiny_dev_shm)
{
	if (!isolate(0))
		SKIP("cannot make namespaces");
	CHECK_OK(mount("tiny", "/dev/shm", "tmpfs", 0, "size=4k"));
	CHECK_JOB_OK(job_run(3, move_data, 8 * MIB, 0));
}

/* Every PE is process 1. The last one dies, which only a crash can make process 1 do itself. */
static void live_in_own_pid_namespace(int unused)
{
	pid_t child;

	(void)unused;
	CHECK_OK(unshare(CLONE_NEWPID));
	child = fork();
	if (child)
		_exit(status_of(child));
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_DUMPABLE, 0);
	CHECK_EQ(getpid(), 1);
	CHECK_OK(aclshmem_init());
	move_data(MIB);
	if (my_pe == n_pes - 1)
		__builtin_trap();
	aclshmem_barrier_all();
}

JOB_TEST(each_pe_in_its_own_pid_namespace)
{
	struct job *job;

	if (!isolate(0))
		SKIP("cannot make namespaces");
	job = job_run(3, live_in_own_pid_namespace, 0, JOB_NO_INIT);
	CHECK(job->process[2].status > 128);
	for (int pe = 0; pe < 2; pe++) {
		CHECK_EXIT(job, pe, 69);
		CHECK_SAID(job, pe, "aclshmem_barrier_all.*PE 2");
	}
}

enum {
	CHILD_EXITS,
	CHILD_FINALIZES,
	CHILD_IS_KILLED,
	CHILD_USES_A_STREAM,
	CHILD_WAYS
};

static _Noreturn void be_child(int way)
{
	char from = 1, to = 0;

	if (way == CHILD_FINALIZES)
		aclshmem_finalize();
	if (way == CHILD_IS_KILLED)
		raise(SIGKILL);
	if (way == CHILD_USES_A_STREAM) {
		CHECK_OK(aclrtMemcpyAsync(&to, 1, &from, 1, ACL_MEMCPY_DEFAULT, NULL));
		CHECK_OK(aclrtSynchronizeStream(NULL) ?: to - 1);
	}
	exit(0);
}

static void start_children(int unused)
{
	char *dst = symmetric_zeros(2 * MIB), *src = dst + MIB;

	(void)unused;
	for (int way = 0; way < CHILD_WAYS; way++) {
		pid_t child;

		fill_pattern(src, MIB, way + my_pe);
		aclshmemx_sdma_put_nbi(dst, src, NULL, 0, MIB, next_pe, 0);
		aclshmemx_quiet_on_stream(NULL);
		child = fork();
		if (!child)
			be_child(way);
		CHECK_EQ(status_of(child), way == CHILD_IS_KILLED ? 128 + SIGKILL : 0);
		aclshmem_barrier_all();
		CHECK_PATTERN(dst, MIB, way + prev_pe);
		aclshmem_barrier_all();
	}
	CHECK_OK(system("! ls -l /proc/$$/fd | grep -e aclshmem")); /* NOLINT */
	CHECK_EQ(aclshmemx_failed_pes(NULL, 0), 0);
	move_data(4096);
}

JOB_TEST(fork_and_system_leave_the_job_alone)
{
	CHECK_JOB_OK(job_run(2, start_children, 0, 0));
}

static void ask_for_too_much(int mib)
{
	CHECK(!aclshmem_malloc(mib * MIB) && !aclshmem_calloc(mib, MIB));
	move_data(MIB);
}

static void check_too_much(struct job *job, int mib, const char *setting)
{
	int explained = 0;

	CHECK_JOB_OK(job);
	for (int pe = 0; pe < job->n_pes; pe++) {
		CHECK_SAID(job, pe, text_of("aclshmem_malloc[^\n]*%zu", mib * MIB));
		if (strstr(job_output(job, pe), "it failed on PE"))
			continue;
		CHECK_SAID(job, pe, setting);
		explained++;
	}
	CHECK(explained);
}

JOB_TEST(a_request_beyond_the_machine_gives_null)
{
	if (proc_number("/proc/meminfo", "MemTotal") > (long)(128 * GIB / KIB))
		SKIP("this machine could grant it");
	setenv("ACLSHMEM_HEAP_SIZE", "40G", 1);
	check_too_much(job_run(8, ask_for_too_much, 39 * 1024, 0), 39 * 1024, "(memory|pin_limit)");
}

static void the_pin_limit_gives_null(int unused)
{
	const char *path = "/sys/module/aclshmem/parameters/pin_limit";
	FILE *file = fopen(path, "r");
	char before[64];
	struct job *job;

	(void)unused;
	CHECK(file && fgets(before, sizeof(before), file) && !fclose(file));
	/* Room for the request on one PE, but not on both. */
	CHECK(write_file(path, text_of("%zu", 100 * MIB)));
	job = job_run(2, ask_for_too_much, 64, 0);
	CHECK(write_file(path, before));
	check_too_much(job, 64, "pin_limit");
}

#define CGROUPS "/sys/fs/cgroup"
#define CGROUP CGROUPS "/aclshmem-selftest"

static void a_request_beyond_the_cgroup_gives_null(int unused)
{
	struct job *job;

	(void)unused;
	CHECK(isolate(0));
	CHECK_OK(mount("cgroup2", CGROUPS, "cgroup2", 0, NULL) && errno != EBUSY);
	CHECK(write_file(CGROUPS "/cgroup.subtree_control", "+memory") && !mkdir(CGROUP, 0755));
	CHECK(write_file(CGROUP "/memory.max", "100M") && write_file(CGROUP "/cgroup.procs", "0"));
	for (int i = 0; i < 2; i++) {
		setenv("ACLSHMEM_BACKEND", i ? "memfd" : "device", 1);
		job = job_run(2, ask_for_too_much, 90, 0);
		check_too_much(job, 90, "memory.max");
	}
	CHECK(write_file(CGROUPS "/cgroup.procs", "0"));
	CHECK_OK(rmdir(CGROUP));
}

/* These change the whole machine, so they run only in a guest. */
BEFORE_MAIN(add_guest_tests)
{
	if (!getenv("VM_RIG"))
		return;
	test_add(a_closed_device_gives_one_warning, 0, 0, "a_closed_device_gives_one_warning");
	test_add(the_pin_limit_gives_null, 0, 0, "the_pin_limit_gives_null");
	test_add(a_request_beyond_the_cgroup_gives_null, 0, 0,
		 "a_request_beyond_the_cgroup_gives_null");
}
