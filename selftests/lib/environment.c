// SPDX-License-Identifier: GPL-2.0-only
/* Settings as people type them, logging and profiling. */
#include "proc.h"

static void check_heap_size(const char *typed, size_t bytes)
{
	setenv("ACLSHMEM_HEAP_SIZE", typed, 1);
	CHECK_THAT(!aclshmem_init(), "\"%s\" was refused", typed);
	/* The last byte of the heap has an address, and the next one has none. */
	CHECK_THAT(aclshmem_ptr((char *)aclshmemx_get_heap_base() + bytes - 1, 0) &&
			   !aclshmem_ptr((char *)aclshmemx_get_heap_base() + bytes, 0),
		   "\"%s\" did not give %zu bytes", typed, bytes);
	CHECK_OK(aclshmem_finalize());
}

JOB_TEST(heap_sizes)
{
	static const char *const half_gib[] = { "512m",	     "512M",	"512MB",  "512 MiB",
						"512mib",    " 512M ",	"512M\r", "512M\n",
						"536870912", "524288k", "0.5G",	  "511M" };

	for (size_t i = 0; i < COUNT_OF(half_gib); i++)
		check_heap_size(half_gib[i], 512 * MIB);
	check_heap_size("1 GiB", GIB);
	check_heap_size("1.5g", 3 * GIB / 2);
	check_heap_size("40G", 40 * GIB);
	check_heap_size("010M", 10 * MIB);
	check_heap_size("1", 2 * MIB);
	check_heap_size("", GIB);
}

static void check_refused(const char *name, const char *typed, const char *cure)
{
	const char *message;

	setenv(name, typed, 1);
	capture_begin(STDERR_FILENO);
	CHECK_THAT(aclshmem_init() < 0, "%s=%s was accepted", name, typed);
	message = capture_end();
	CHECK_THAT(strstr(message, name) && strstr(message, typed), "%s=%s gave: %s", name, typed,
		   message);
	CHECK_MATCH(message, cure);
	CHECK_EQ(aclshmemx_init_status(), ACLSHMEM_STATUS_NOT_INITIALIZED);
	unsetenv(name);
}

JOB_TEST(bad_values_are_refused_by_name)
{
	static const char *const sizes[] = {
		"0",   "-1G", "lots", "1X",    "1G1",
		"41G", "nan", "1,5G", "1e30G", "18446744073709551617"
	};

	for (size_t i = 0; i < COUNT_OF(sizes); i++)
		check_refused("ACLSHMEM_HEAP_SIZE", sizes[i], "[0-9] ?[MG]");
	check_refused("ACLSHMEM_BACKEND", "shm", "auto.*device.*memfd");
	check_refused("ACLSHMEM_BACKEND", "mem", "auto.*device.*memfd");
	check_refused("ACLSHMEM_ENGINE", "dma", "auto.*mte.*sdma.*roce");
	check_refused("ACLSHMEM_CHECK", "maybe", "1");
	check_refused("ACLSHMEM_TIMEOUT", "soon", "[0-9]");
	check_refused("ACLSHMEM_TIMEOUT", "-3", "[0-9]");
	check_refused("SHMEM_CYCLE_PROF_PE", "first", "[0-9]");
}

JOB_TEST(choices_ignore_case_and_white_space)
{
	setenv("ACLSHMEM_BACKEND", " MemFD\r", 1);
	setenv("ACLSHMEM_ENGINE", "MTE ", 1);
	setenv("ACLSHMEM_CHECK", "Yes\r", 1);
	setenv("ACLSHMEM_TIMEOUT", " 30\r", 1);
	CHECK_LOGS(CHECK_OK(aclshmem_init()), "^$");
	CHECK_MATCH(aclshmemx_backend(), "^memfd$");
	CHECK_OK(aclshmem_finalize());
}

JOB_TEST(a_named_back_end_never_falls_back)
{
	setenv("ACLSHMEM_BACKEND", "device", 1);
	if (access("/dev/aclshmem", F_OK)) {
		CHECK_LOGS(CHECK(aclshmem_init() < 0), "/dev/aclshmem.*modprobe");
		return;
	}
	CHECK_OK(aclshmem_init());
	CHECK(on_device());
	CHECK_OK(aclshmem_finalize());
}

JOB_TEST(a_value_cannot_drive_the_terminal)
{
	setenv("ACLSHMEM_ENGINE", "a\033[2J%s%n\nb", 1);
	CHECK_LOGS(CHECK(aclshmem_init() < 0), "^[^\033\n]*2J%s%n[^\033\n]*\n$");
}

#define AN_ERROR "aclshmem_malloc"

static void log_an_error(void)
{
	CHECK(!aclshmem_malloc(8));
}

static void check_logs_errors(bool logs)
{
	CHECK_LOGS(log_an_error(), logs ? "^aclshmem: error: " AN_ERROR "[^\n]*\n$" : "^$");
}

JOB_TEST(log_level)
{
	unsetenv("SHMEM_LOG_LEVEL");
	check_logs_errors(true);
	for (int level = 0; level <= 4; level++) {
		CHECK_OK(aclshmemx_set_log_level(level));
		check_logs_errors(level <= 3);
	}
	CHECK_EQ(aclshmemx_set_log_level(5), ACLSHMEM_INVALID_VALUE);
	CHECK_EQ(aclshmemx_set_log_level(-1), ACLSHMEM_INVALID_VALUE);
	setenv("SHMEM_LOG_LEVEL", "loud", 1);
	check_logs_errors(false);
	setenv("SHMEM_LOG_LEVEL", "error\r", 1);
	CHECK_OK(aclshmemx_set_log_level(77));
	check_logs_errors(true);
	setenv("SHMEM_LOG_LEVEL", "INFO", 1);
	CHECK_LOGS(CHECK_OK(aclshmem_init()), "info: .*(memfd|device)");
	CHECK_OK(aclshmemx_set_log_level(0));
	unsetenv("SHMEM_LOG_LEVEL");
	CHECK_OK(aclshmemx_set_log_level(4) ?: aclshmem_finalize());
}

JOB_TEST(log_to_stdout)
{
	setenv("SHMEM_LOG_TO_STDOUT", "1", 1);
	capture_begin(STDOUT_FILENO);
	log_an_error();
	CHECK_MATCH(capture_end(), AN_ERROR);
}

JOB_TEST(log_to_a_new_folder)
{
	char top[] = "/tmp/aclshmem-log-XXXXXX", line[512];
	const char *folder, *path;
	FILE *file;

	CHECK(mkdtemp(top));
	folder = text_of("%s/my logs", top);
	path = text_of("%s/aclshmem_%d.log", folder, getpid());
	setenv("SHMEM_LOG_PATH", folder, 1);
	check_logs_errors(false);
	CHECK((file = fopen(path, "r")) && fgets(line, sizeof(line), file));
	CHECK_OK(fclose(file) ?: unlink(path) ?: rmdir(folder) ?: rmdir(top));
	CHECK_MATCH(line, AN_ERROR);
}

JOB_TEST(a_log_folder_that_cannot_be_made_loses_nothing)
{
	setenv("SHMEM_LOG_PATH", "/dev/null/logs", 1);
	CHECK_LOGS(log_an_error(), "SHMEM_LOG_PATH.*/dev/null/logs.*" AN_ERROR);
}

static int logged[5];

static void count_message(int level, const char *text)
{
	CHECK(level >= 0 && level <= 4 && (level != 3 || strstr(text, AN_ERROR)));
	logged[level]++;
}

static void second_logger(int level, const char *text)
{
	FAIL("the second logger got level %d: %s", level, text);
}

JOB_TEST(the_first_extern_logger_gets_every_level)
{
	CHECK_OK(aclshmemx_set_extern_logger(NULL) ?: aclshmemx_set_extern_logger(count_message));
	CHECK_OK(aclshmemx_set_extern_logger(second_logger) ?: aclshmemx_set_extern_logger(NULL));
	CHECK_OK(aclshmemx_set_log_level(4));
	check_logs_errors(false);
	CHECK_OK(aclshmem_init() ?: aclshmem_finalize());
	CHECK(logged[3] == 1 && logged[0] + logged[1] > 0);
}

/* Frame 1023 holds as many rounds of frame 7 as the block's number. */
static void profiled_kernel(void *unused)
{
	(void)unused;
	SHMEMI_PROF_START(1023);
	for (int i = 0; i < aclshmemx_block_index(); i++) {
		SHMEMI_PROF_START(7);
		sleep_ms(2);
		SHMEMI_PROF_END(7);
	}
	SHMEMI_PROF_END(1023);
}

static void profile(int profiled_pe)
{
	aclshmem_prof_pe_t untouched, *snapshot = &untouched;
	double began = seconds_now();

	CHECK_OK(aclshmemx_launch(profiled_kernel, NULL, 3, NULL) ?: aclrtSynchronizeStream(NULL));
	aclshmemx_get_prof(&snapshot, false);
	if (my_pe != profiled_pe) {
		CHECK(snapshot == &untouched);
		aclshmemx_show_prof();
		return;
	}
	CHECK_EQ(snapshot->pe_id, my_pe);
	for (int block = 0; block < 4; block++) {
		const aclshmem_prof_block_t *counters = &snapshot->block_prof[block];

		CHECK_EQ(counters->ccount[1023], block < 3);
		CHECK_EQ(counters->ccount[7], block < 3 ? block : 0);
		CHECK(counters->cycles[7] >= counters->ccount[7] * 2000000);
		CHECK(counters->cycles[1023] >= counters->cycles[7]);
		CHECK(counters->cycles[1023] <= (seconds_now() - began) * 1e9);
	}
	profiled_kernel(NULL);
	CHECK_EQ(snapshot->block_prof[0].ccount[1023], 1);
	CHECK_RAISES(aclshmemx_prof_start(1024), "1024");
	CHECK_RAISES(aclshmemx_prof_end(-1), "-1");
	aclshmemx_show_prof();
}

JOB_TEST(only_the_named_pe_profiles)
{
	struct job *job;

	setenv("SHMEM_CYCLE_PROF_PE", "1", 1);
	job = job_run(2, profile, 1, 0);
	CHECK_JOB_OK(job);
	CHECK_SAID(job, 0, "^$");
	CHECK_SAID(job, 1, "\n *2 +7 +[0-9]+ +2 +[0-9.]+\n");
	unsetenv("SHMEM_CYCLE_PROF_PE");
	job = job_run(1, profile, -1, 0);
	CHECK_JOB_OK(job);
	CHECK_SAID(job, 0, "^$");
}
