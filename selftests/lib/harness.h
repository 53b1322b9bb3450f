/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tests that run on several PEs, from C or C++. The harness has main() and prints TAP.
 *
 *   PROGRAM [REGEX]   runs the tests whose names match
 *   TEST_PES=2,4      PE counts of the PE tests, in place of 1,2,3,8
 *   TEST_SEED=N       seed of test_random()
 *   TEST_TIMEOUT=S    seconds for each test, in place of 120, or 600 in a guest
 *
 * Started by a launcher (ACLSHMEM_PE, RANK or PMIX_NAMESPACE is set), a program is one PE of that
 * job and runs only the PE tests. PE 0 then prints the results, and a PE that fails exits with 99.
 */
#ifndef SELFTESTS_LIB_HARNESS_H
#define SELFTESTS_LIB_HARNESS_H

#include <acl/acl.h>
#include <errno.h>
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <unistd.h>

ACLSHMEMX_BEGIN_DECLS

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#ifndef KIB /* A test of the library's insides has them from base/common.h. */
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
#endif

/* In every PE, also before init. The PEs form a ring. */
extern int my_pe, n_pes, next_pe, prev_pe;

/*
 * A PE test runs on every PE of an initialised job, once for each PE count from @least_pes up. All
 * PE tests share that job, with a barrier between them, so each frees what it takes.
 *
 * A job test (@least_pes is 0) runs once, in a process of its own that has not called init. It may
 * change the environment and start jobs.
 */
void test_add(void (*body)(int arg), int arg, int least_pes, const char *name_format, ...)
	__attribute__((format(printf, 4, 5)));

#define BEFORE_MAIN(name) static void __attribute__((constructor)) name(void)
#define PE_TEST_FROM(least_pes, name) PE_TEST_NAMED(least_pes, test_##name, #name)
#define PE_TEST_NAMED(least_pes, function, text)              \
	static void function(int);                            \
	BEFORE_MAIN(add_##function)                           \
	{                                                     \
		test_add(function, 0, least_pes, "%s", text); \
	}                                                     \
	static void function(int unused_arg __attribute__((unused)))
#define PE_TEST(name) PE_TEST_NAMED(1, test_##name, #name)
#define JOB_TEST(name) PE_TEST_NAMED(0, test_##name, #name)

/* From the body of a test; in a PE test, on every PE. */
void test_skip(const char *why);
#define SKIP(why)               \
	do {                    \
		test_skip(why); \
		return;         \
	} while (0)

/* A failed check says where and on which PE, and ends the test. Any thread may check. */
#define CHECK_FAILED_STATUS 99
void check_failed(const char *file, int line, const char *format, ...)
	__attribute__((noreturn, format(printf, 3, 4)));
void check_equal(const char *file, int line, const char *text, long long got, long long want);
void check_match(const char *file, int line, const char *text, const char *regex, bool want);

#define FAIL(...) check_failed(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
#define CHECK_THAT(condition, ...) ((condition) ? (void)0 : FAIL(__VA_ARGS__))
#define CHECK_EQ(got, want) \
	check_equal(__FILE__, __LINE__, #got, (long long)(got), (long long)(want))
#define CHECK_OK(call) check_equal(__FILE__, __LINE__, #call, (call), 0)
/* @regex is a POSIX extended one. */
#define CHECK_MATCH(text, regex) check_match(__FILE__, __LINE__, text, regex, true)
#define CHECK_NO_MATCH(text, regex) check_match(__FILE__, __LINE__, text, regex, false)

/* @statement gives the error handler exactly one error. Its code is left in raised_code. */
extern int raised_code;
void raised_begin(void);
const char *raised_end(const char *file, int line);
#define CHECK_RAISES(statement, regex)                              \
	do {                                                        \
		raised_begin();                                     \
		statement;                                          \
		CHECK_MATCH(raised_end(__FILE__, __LINE__), regex); \
	} while (0)

/* @statement writes a match to stderr. The text lasts until the next capture. */
void capture_begin(int fd);
const char *capture_end(void);
#define CHECK_LOGS(statement, regex)               \
	do {                                       \
		capture_begin(STDERR_FILENO);      \
		statement;                         \
		CHECK_MATCH(capture_end(), regex); \
	} while (0)

/* The same sequence on every PE, and from the start of each test. For one thread. */
uint64_t test_random(void);
uint64_t test_random_below(uint64_t bound);

/* @amount, or an eighth of it in an emulated guest. */
size_t scaled(size_t amount);

/* Bytes that depend on @key and on their position. */
void fill_pattern(void *buffer, size_t bytes, uint64_t key);
void check_pattern(const char *file, int line, const void *buffer, size_t bytes, uint64_t key);
void check_filled(const char *file, int line, const void *buffer, size_t bytes, int byte);
#define CHECK_PATTERN(buffer, bytes, key) check_pattern(__FILE__, __LINE__, buffer, bytes, key)
#define CHECK_FILLED(buffer, bytes, byte) check_filled(__FILE__, __LINE__, buffer, bytes, byte)

/* Zeroed symmetric memory. Never NULL. */
void *symmetric_zeros(size_t bytes);
double seconds_now(void);
void sleep_ms(int ms);
/* printf into one of a few buffers that are reused in turn. For one thread. */
const char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Jobs, for job tests. Each PE runs aclshmem_init(), @body(@arg) and finalize, and exits with 0. */
enum {
	JOB_NO_INIT = 1, /* the body does init and finalize, or does not */
	JOB_LAUNCHER = 2, /* under aclshmem-run; the PEs do not inherit the test's memory */
	JOB_SHOW_OUTPUT = 4, /* stdout and stderr are not collected */
};
#define JOB_MAX_PES 256

struct job {
	int n_pes;
	int flags;
	int status; /* of the launcher, or else of the first PE seen to fail */
	int processes;
	/* Under the launcher there is one process, and each PE's status is unknown. */
	struct job_process {
		pid_t pid;
		int status; /* 128 + the signal if killed; -1 while it runs */
		double ended_at;
	} process[JOB_MAX_PES];
	int output[JOB_MAX_PES];
};

/* Zeroed by job_start(), and shared by the test and the job's PEs. One job runs at a time. */
#define JOB_SHARED_WORDS 1024
extern long *job_shared;
/* Stores a word of job_shared, or waits outside the library until it is not 0. */
void job_post(int word, long value);
long job_await(int word);

struct job *job_start(int pes, void (*body)(int arg), int arg, int flags);
void job_wait(struct job *job);
struct job *job_run(int pes, void (*body)(int arg), int arg, int flags);
/* What @pe has written to stdout and stderr. It lasts until the next call. */
const char *job_output(const struct job *job, int pe);
void check_exit(const char *file, int line, const struct job *job, int pe, int status);

/* Checks nothing under the launcher, where CHECK_JOB_STATUS() stands in. */
#define CHECK_EXIT(job, pe, status) check_exit(__FILE__, __LINE__, job, pe, status)
#define CHECK_JOB_STATUS(job, status) check_exit(__FILE__, __LINE__, job, -1, status)
#define CHECK_JOB_OK(job) CHECK_JOB_STATUS(job, 0)
#define CHECK_SAID(job, pe, regex) CHECK_MATCH(job_output(job, pe), regex)

/* Between the harness's own files. */
void harness_set_rank(int pe, int pes);
void harness_reseed(void);
pid_t harness_fork(void);
int harness_status(int wait_status);
char *harness_read(int fd, char **text);
void harness_show_job(void);
void harness_become_launched_pe(char **words) __attribute__((noreturn));

ACLSHMEMX_END_DECLS

#endif
