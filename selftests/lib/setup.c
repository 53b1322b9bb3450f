// SPDX-License-Identifier: GPL-2.0-only
/* Init, finalize, instances and global exit. Tests named dN are faults of CANN SHMEM. */
#include "meet.h"
#include "proc.h"

#include <pthread.h>

#define WORLD ACLSHMEM_TEAM_WORLD

static int port;

/* On loopback the port only names the job. */
BEFORE_MAIN(choose_port)
{
	port = 10000 + getpid() % 5000 * 4;
}

static aclshmemx_init_attr_t attributes(int rank, int size, int port_offset)
{
	aclshmemx_init_attr_t attr = ACLSHMEMX_INIT_ATTR_INITIALIZER;

	attr.my_pe = rank;
	attr.n_pes = size;
	attr.local_mem_size = 2 * MIB;
	snprintf(attr.ip_port, sizeof(attr.ip_port), "tcp://127.0.0.1:%d", port + port_offset);
	return attr;
}

static int init_by_port(int port_offset, int rank, int size)
{
	aclshmemx_init_attr_t attr = attributes(rank, size, port_offset);

	return aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_DEFAULT, &attr);
}

JOB_TEST(queries_before_init)
{
	char name[ACLSHMEM_MAX_NAME_LEN];
	int major = 0, minor = 0;
	aclshmem_team_t team;

	aclshmem_info_get_version(&major, NULL);
	aclshmem_info_get_version(NULL, &minor);
	CHECK(!major && !minor);
	aclshmem_info_get_version(&major, &minor);
	CHECK(major == 1 && minor == 1);
	aclshmem_info_get_name(NULL);
	aclshmem_info_get_name(name);
	CHECK_MATCH(name, "^ACLSHMEM v1\\.1\\.1$");
	CHECK_MATCH(aclshmemx_backend(), "^none$");
	CHECK_EQ(aclshmemx_init_status(), ACLSHMEM_STATUS_NOT_INITIALIZED);
	CHECK(aclshmem_my_pe() == -1 && aclshmem_n_pes() == -1 && aclshmem_team_n_pes(WORLD) == -1);
	CHECK(!aclshmem_ptr(name, 0) && !aclshmemx_get_heap_base() && !aclshmemx_notify(0));
	CHECK(!aclshmemx_instance_ctx_get()->id && !aclshmemx_instance_ctx_get()->instance);
	CHECK_OK(aclshmemx_instance_ctx_set(0) ?:
			 aclshmem_finalize()   ?:
						 aclshmemx_failed_pes(NULL, 0));
	CHECK_OK(aclshmemx_set_conf_store_tls(false, NULL, 0));
	CHECK_OK(aclshmemx_set_config_store_tls_key(NULL, 0, NULL, 0, NULL));
	aclshmem_free(NULL);
	CHECK_LOGS(CHECK(!aclshmem_malloc(8)), "aclshmem_malloc.*init");
	CHECK_LOGS(aclshmem_global_exit(3), "aclshmem_global_exit.*init");
	CHECK_LOGS(CHECK_EQ(aclshmem_team_split_strided(WORLD, 0, 1, 1, &team),
			    ACLSHMEM_INVALID_PARAM),
		   "init");
}

#define CHECK_REFUSED(change, code, regex)                                                       \
	do {                                                                                     \
		aclshmemx_init_attr_t attr = attributes(0, 1, 0);                                \
		aclshmemx_bootstrap_t flags = ACLSHMEMX_INIT_WITH_DEFAULT;                       \
                                                                                                 \
		change;                                                                          \
		CHECK_LOGS(CHECK_EQ(aclshmemx_init_attr(flags, &attr), ACLSHMEM_##code), regex); \
		CHECK_EQ(aclshmemx_init_status(), ACLSHMEM_STATUS_NOT_INITIALIZED);              \
	} while (0)

JOB_TEST(init_checks_its_arguments)
{
	CHECK_LOGS(CHECK_EQ(aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_DEFAULT, NULL),
			    ACLSHMEM_INVALID_PARAM),
		   "NULL");
	CHECK_REFUSED(attr.my_pe = -1, INVALID_VALUE, "my_pe.*-1");
	CHECK_REFUSED(attr.n_pes = 0, INVALID_VALUE, "n_pes.* 0");
	CHECK_REFUSED(attr.n_pes = 16385, INVALID_VALUE, "16385");
	CHECK_REFUSED(attr.my_pe = 1, INVALID_PARAM, "my_pe");
	CHECK_REFUSED(attr.local_mem_size = 0, INVALID_VALUE, "local_mem_size");
	CHECK_REFUSED(attr.local_mem_size = 40 * GIB + 1, INVALID_VALUE, "42949672961");
	CHECK_REFUSED(attr.option_attr.shm_init_timeout = 0, INVALID_VALUE, "timeout");
	CHECK_REFUSED(attr.option_attr.control_operation_timeout = 0, INVALID_VALUE, "timeout");
	CHECK_REFUSED(attr.option_attr.data_op_engine_type = 0, INVALID_VALUE, "engine");
	CHECK_REFUSED(attr.option_attr.data_op_engine_type = 16, INVALID_VALUE, "engine");
	CHECK_REFUSED(flags = 4, INVALID_PARAM, "flag");
	CHECK_REFUSED(flags = ACLSHMEMX_INIT_WITH_UNIQUEID, INVALID_PARAM, "comm_args");
	CHECK_REFUSED(attr.ip_port[0] = 0, INVALID_PARAM, "ip_port");

	CHECK_OK(init_by_port(0, 0, 1));
	CHECK_LOGS(CHECK_EQ(init_by_port(0, 0, 1), ACLSHMEM_INNER_ERROR), "already");
	check_job_works(0, 1);
	CHECK_OK(aclshmem_finalize());
}

JOB_TEST(set_attr_sets_four_fields)
{
	aclshmemx_init_attr_t attr = attributes(0, 1, 0), want = attr;
	aclshmemx_uniqueid_t uid = ACLSHMEM_UNIQUEID_INITIALIZER;

	capture_begin(STDERR_FILENO);
	CHECK_EQ(aclshmemx_set_attr_uniqueid_args(0, 1, -1, &uid, &attr), ACLSHMEM_INVALID_VALUE);
	CHECK_EQ(aclshmemx_set_attr_uniqueid_args(0, 1, 40 * GIB + 1, &uid, &attr),
		 ACLSHMEM_INVALID_VALUE);
	CHECK_EQ(aclshmemx_set_attr_uniqueid_args(0, 16385, 1, &uid, &attr),
		 ACLSHMEM_INVALID_VALUE);
	CHECK_EQ(aclshmemx_set_attr_uniqueid_args(16384, 1, 1, &uid, &attr),
		 ACLSHMEM_INVALID_VALUE);
	CHECK(aclshmemx_set_attr_uniqueid_args(0, 1, 1, &uid, NULL) &&
	      aclshmemx_get_uniqueid(NULL));
	CHECK_OK(aclshmemx_set_attr_uniqueid_args(3, 4, 40 * GIB, &uid, &attr));
	CHECK(attr.my_pe == 3 && attr.n_pes == 4 && attr.local_mem_size == 40 * GIB);
	CHECK(attr.comm_args == &uid && !attr.instance_id && !strcmp(attr.ip_port, want.ip_port));
	CHECK(!memcmp(&attr.option_attr, &want.option_attr, sizeof(want.option_attr)));
}

JOB_TEST(heap_size_is_rounded_up_and_every_engine_set_works)
{
	for (int engines = 1; engines <= 15; engines++) {
		aclshmemx_init_attr_t attr = attributes(0, 1, 0);
		char *block;

		attr.local_mem_size = 2 * MIB + engines;
		attr.option_attr.data_op_engine_type = engines;
		CHECK_OK(aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_DEFAULT, &attr));
		CHECK((block = aclshmem_malloc(4 * MIB)));
		CHECK_LOGS(CHECK(!aclshmem_malloc(1)), "local_mem_size");
		fill_pattern(block, MIB, engines);
		aclshmem_putmem_nbi(block + 3 * MIB, block, MIB, 0);
		aclshmem_quiet();
		CHECK_PATTERN(block + 3 * MIB, MIB, engines);
		CHECK_OK(aclshmem_finalize());
	}
}

JOB_TEST(without_a_launcher_a_program_is_one_pe)
{
	bool has_device = !access("/dev/aclshmem", R_OK | W_OK);

	unsetenv("ACLSHMEM_BACKEND");
	CHECK_LOGS(CHECK_OK(aclshmem_init()), "^$");
	CHECK_MATCH(aclshmemx_backend(), has_device ? "^device$" : "^memfd$");
	check_job_works(0, 1);
	CHECK_OK(aclshmem_finalize() ?: aclshmem_finalize());
	CHECK_EQ(aclshmemx_init_status(), ACLSHMEM_STATUS_NOT_INITIALIZED);
	CHECK(aclshmem_my_pe() == 0 && aclshmem_n_pes() == 1 && !aclshmemx_get_heap_base());
}

/* The world shrinks and grows on one port, with no pause, and PE 0 changes hands. */
static void init_again(int by_port)
{
	static const int sizes[] = { 4, 2, 3, 1, 4, 4 };

	for (int round = 0; round < (int)COUNT_OF(sizes); round++) {
		int rank = (my_pe + round) % n_pes;

		if (rank < sizes[round]) {
			if (!round)
				sleep_ms(10 * (n_pes - rank));
			CHECK_OK(by_port ? init_by_port(0, rank, sizes[round]) :
					   init_by_unique_id(round, 0, rank, sizes[round]));
			check_job_works(rank, sizes[round]);
			CHECK_OK(aclshmem_finalize());
		}
		if (!rank)
			job_post(round, 1);
		if (round + 1 < (int)COUNT_OF(sizes) && rank >= sizes[round])
			job_await(round);
	}
}

JOB_TEST(init_again_by_port_with_other_sizes)
{
	CHECK_JOB_OK(job_run(4, init_again, true, JOB_NO_INIT));
}

JOB_TEST(init_again_by_unique_id_with_other_sizes)
{
	CHECK_JOB_OK(job_run(4, init_again, false, JOB_NO_INIT));
}

static void join_one_of_three(int unused)
{
	int job = my_pe % 3, rank = my_pe / 3;

	(void)unused;
	CHECK_OK(job ? init_by_port(job, rank, 2) : init_by_unique_id(0, 0, rank, 2));
	__atomic_fetch_add(&job_shared[0], 1, __ATOMIC_RELAXED);
	while (job_await(0) < n_pes)
		sleep_ms(1);
	check_job_works(rank, 2);
	CHECK_OK(aclshmem_finalize());
}

JOB_TEST(several_jobs_at_a_time)
{
	CHECK_JOB_OK(job_run(6, join_one_of_three, 0, JOB_NO_INIT));
}

static int count_files(const char *pattern)
{
	glob_t files;
	int count;

	CHECK_OK(glob(pattern, 0, NULL, &files));
	count = files.gl_pathc;
	globfree(&files);
	return count;
}

static void init_many_times(int unused)
{
	long files = 0, threads = 0, kib = 0;

	(void)unused;
	for (int round = 0; round < 20; round++) {
		CHECK_OK(aclshmem_init());
		CHECK_FILLED(aclshmemx_malloc(4096, round % 2), 4096, 0);
		memset(aclshmemx_get_heap_base(round % 2), 0xff, 4096);
		check_job_works(my_pe, n_pes);
		CHECK_OK(aclshmem_finalize());
		if (round == 1) {
			files = count_files("/proc/self/fd/*");
			threads = count_files("/proc/self/task/*");
			kib = proc_number("/proc/self/status", "VmSize");
		}
	}
	CHECK_EQ(count_files("/proc/self/fd/*"), files);
	/* A joined thread may stay listed for a moment. */
	CHECK(count_files("/proc/self/task/*") <= threads + 2);
	CHECK(proc_number("/proc/self/status", "VmSize") - kib < (long)(GIB / KIB));
}

JOB_TEST(finalize_gives_everything_back)
{
	CHECK_JOB_OK(job_run(2, init_many_times, 0, JOB_NO_INIT));
}

static void select_instance(uint64_t id)
{
	CHECK_OK(aclshmemx_instance_ctx_set(id));
	CHECK_EQ(aclshmemx_instance_ctx_get()->id, id);
}

/* Instance 1 has the last two PEs in reverse, and instance 900 the even PEs. */
static void use_three_instances(int unused)
{
	bool in_1 = my_pe >= 6, in_900 = my_pe % 2 == 0;
	aclshmem_team_t team;

	(void)unused;
	if (in_1) {
		CHECK_OK(init_by_unique_id(0, 1, 7 - my_pe, 2));
		CHECK_EQ(aclshmemx_instance_ctx_get()->id, 1);
	}
	if (in_900) {
		CHECK_OK(init_by_unique_id(1, 900, my_pe / 2, 4));
		CHECK_OK(aclshmem_team_split_strided(WORLD, 1, 1, 3, &team));
		CHECK_EQ(aclshmem_team_my_pe(team), my_pe / 2 - 1);
		aclshmem_barrier(team);
	}
	for (int round = 0; round < 2; round++) {
		select_instance(0);
		check_job_works(my_pe, 8);
		CHECK_EQ(aclshmem_team_n_pes(1), -1);
		if (in_1) {
			select_instance(1);
			check_job_works(7 - my_pe, 2);
		}
		if (in_900) {
			select_instance(900);
			check_job_works(my_pe / 2, 4);
		}
	}
	capture_begin(STDERR_FILENO);
	CHECK_EQ(aclshmemx_instance_ctx_set(2), ACLSHMEM_INNER_ERROR);
	CHECK_EQ(aclshmemx_finalize(2), ACLSHMEM_INNER_ERROR);
	CHECK_EQ(aclshmemx_instance_ctx_get()->id, in_900 ? 900 : in_1);
	CHECK_OK(in_900 ? aclshmem_finalize() : 0);
	CHECK_OK(in_1 ? aclshmemx_finalize(1) : 0);
	CHECK_EQ(aclshmemx_instance_ctx_set(1), ACLSHMEM_INNER_ERROR);
	capture_end();
	CHECK_EQ(aclshmemx_instance_ctx_get()->id, 0);
	check_job_works(my_pe, 8);
}

JOB_TEST(d18_instances_have_their_own_pes_and_teams)
{
	CHECK_JOB_OK(job_run(8, use_three_instances, 0, 0));
}

static void switching_kernel(void *words)
{
	int block = aclshmemx_block_index();

	CHECK_EQ(aclshmemx_instance_ctx_get()->id, 1);
	if (block == 0)
		select_instance(0);
	aclshmemx_sync_blocks();
	CHECK_EQ(aclshmem_my_pe(), block ? 1 - my_pe : my_pe);
	aclshmem_int32_atomic_add(((int32_t **)words)[block], 10 + my_pe, 0);
}

static void queue_then_switch(int unused)
{
	int32_t *words[2];
	aclrtStream stream;

	(void)unused;
	words[0] = symmetric_zeros(2 * sizeof(int32_t));
	CHECK_OK(init_by_unique_id(0, 1, 1 - my_pe, 2));
	words[1] = symmetric_zeros(2 * sizeof(int32_t));
	CHECK_OK(aclrtCreateStream(&stream));
	aclshmemx_signal_wait_until_on_stream(&words[1][1], ACLSHMEM_CMP_EQ, 1, stream);
	aclshmemx_signal_op_on_stream(words[1], 100, ACLSHMEM_SIGNAL_ADD, 0, stream);
	CHECK_OK(aclshmemx_launch(switching_kernel, words, 2, stream));
	aclshmemx_barrier_all_on_stream(stream);
	select_instance(0);
	CHECK_RAISES(aclshmem_int32_p(words[1], 1, 0), "aclshmem_int32_p.*heap");
	__atomic_store_n(&words[1][1], 1, __ATOMIC_RELEASE);
	CHECK_OK(aclrtDestroyStream(stream));
	CHECK_EQ(aclshmemx_instance_ctx_get()->id, 0);
	aclshmem_barrier_all();
	CHECK_EQ(words[0][0], my_pe ? 0 : 21);
	CHECK_EQ(words[1][0], my_pe ? 221 : 0);
	CHECK_OK(aclshmemx_finalize(1));
}

JOB_TEST(stream_work_and_blocks_keep_their_own_instance)
{
	CHECK_JOB_OK(job_run(2, queue_then_switch, 0, 0));
}

static int init_alone(uint64_t id)
{
	aclshmemx_init_attr_t attr = attributes(0, 1, 0);

	attr.instance_id = id;
	strcpy(attr.ip_port, "tcp://127.0.0.1:0");
	return aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_DEFAULT, &attr);
}

JOB_TEST(up_to_255_instances)
{
	int32_t *words[256];

	setenv("SHMEM_INSTANCE_PORT_RANGE", text_of("%d:%d", port, port + 300), 1);
	for (int id = 1; id <= 255; id++) {
		CHECK_OK(init_alone(id));
		if (id % 32 == 1) {
			words[id] = symmetric_zeros(sizeof(int32_t));
			aclshmem_int32_p(words[id], id, 0);
		}
	}
	CHECK_LOGS(CHECK(init_alone(256)), "255");
	for (int id = 1; id <= 255; id++) {
		select_instance(id);
		if (id % 32 == 1)
			CHECK_EQ(aclshmem_int32_g(words[id], 0), id);
		CHECK_OK(aclshmem_finalize());
	}
}

/* The others wait in the library, compute, sleep outside it, and have an error handler. */
static void exit_globally(int status)
{
	int32_t *never = symmetric_zeros(sizeof(*never));

	printf("unflushed words");
	if (my_pe == 4)
		raised_begin();
	aclshmem_barrier_all();
	if (my_pe == 1)
		aclshmem_global_exit(status);
	else if (my_pe == 2)
		while (!*(volatile int32_t *)never)
			;
	else if (my_pe == 3)
		pause();
	else
		aclshmem_signal_wait_until(never, ACLSHMEM_CMP_EQ, 1);
	FAIL("still running");
}

static void check_global_exit(int status, int flags)
{
	struct job *job = job_run(5, exit_globally, status, flags);

	CHECK_JOB_STATUS(job, status);
	for (int pe = 0; pe < 5; pe++) {
		CHECK_EXIT(job, pe, status);
		CHECK_SAID(job, pe, "unflushed words");
	}
}

JOB_TEST(d12_global_exit_ends_every_pe)
{
	check_global_exit(3, 0);
	check_global_exit(0, 0);
	check_global_exit(3, JOB_LAUNCHER);
	check_global_exit(0, JOB_LAUNCHER);
}

/* The caller's own keeper, once woken, races with it to the exit. */
JOB_TEST(global_exit_reaches_every_pe_before_the_caller_ends)
{
	for (size_t i = 0; i < scaled(16); i++)
		check_global_exit(3, JOB_LAUNCHER);
}

static void *init_here(void *unused)
{
	CHECK_OK(aclshmem_init());
	return unused;
}

static void outlive_the_init_thread(int unused)
{
	pthread_t thread;

	(void)unused;
	CHECK_OK(pthread_create(&thread, NULL, init_here, NULL) ?: pthread_join(thread, NULL));
	sleep_ms(50 * my_pe);
	check_job_works(my_pe, n_pes);
	CHECK_OK(aclshmemx_failed_pes(NULL, 0) ?: aclshmem_finalize());
}

JOB_TEST(the_thread_that_called_init_may_end)
{
	CHECK_JOB_OK(job_run(2, outlive_the_init_thread, 0, JOB_NO_INIT));
}
