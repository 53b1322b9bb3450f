// SPDX-License-Identifier: GPL-2.0-only
/* The list of tests, and main(). */
#include "harness.h"

#include <regex.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define MAX_TESTS 1024

struct test {
	void (*body)(int arg);
	int arg;
	int least_pes;
	char name[120];
};

static struct test tests[MAX_TESTS];
static int test_count;
static unsigned int timeout_s;

/* Shared with the forked processes, so that it outlives a job that fails. */
static struct tally {
	int results;
	int failures;
	int current; /* the PE test in progress; test_count during finalize */
	char skipped[120];
	double last_result_at;
} * tally;

void test_add(void (*body)(int arg), int arg, int least_pes, const char *name_format, ...)
{
	struct test *test = &tests[test_count];
	va_list args;

	CHECK(test_count++ < MAX_TESTS);
	*test = (struct test){ .body = body, .arg = arg, .least_pes = least_pes };
	va_start(args, name_format);
	vsnprintf(test->name, sizeof(test->name), name_format, args);
	va_end(args);
}

void test_skip(const char *why)
{
	if (my_pe <= 0)
		snprintf(tally->skipped, sizeof(tally->skipped), " # SKIP %s", why);
}

static void report(const char *name, int pes, int status)
{
	double took = seconds_now() - tally->last_result_at;

	tally->last_result_at += took;
	if (took > 2)
		printf("# took %.0f s\n", took);
	if (status == 128 + SIGALRM)
		printf("# timed out after %u s\n", timeout_s);
	else if (status)
		printf("# ended with status %d\n", status);
	printf("%sok %d %s%s%s\n", status ? "not " : "", ++tally->results, name,
	       pes ? text_of(" on %d PE%s", pes, pes > 1 ? "s" : "") : "",
	       status ? "" : tally->skipped);
	tally->failures += !!status;
	tally->skipped[0] = '\0';
}

static void run_body(const struct test *test)
{
	alarm(timeout_s);
	harness_reseed();
	test->body(test->arg);
}

static int next_pe_test(int from, int pes)
{
	while (from < test_count && (!tests[from].least_pes || tests[from].least_pes > pes))
		from++;
	return from;
}

static void run_pe_tests(int first)
{
	alarm(timeout_s);
	CHECK_OK(aclshmem_init());
	harness_set_rank(aclshmem_my_pe(), aclshmem_n_pes());
	for (int i = next_pe_test(first, n_pes); i < test_count;) {
		run_body(&tests[i]);
		aclshmem_barrier_all();
		if (!my_pe)
			report(tests[i].name, n_pes, 0);
		i = next_pe_test(i + 1, n_pes);
		if (!my_pe)
			tally->current = i;
		/* No PE may fail the next test before this one is counted. */
		aclshmem_barrier_all();
	}
	CHECK_OK(aclshmem_finalize());
}

/* A failure ends the job, and a new job goes on with the next test. */
static void run_pe_tests_on(int pes)
{
	for (int first = next_pe_test(0, pes); first < test_count;) {
		struct job *job;

		tally->current = first;
		job = job_run(pes, run_pe_tests, first, JOB_NO_INIT | JOB_SHOW_OUTPUT);
		first = tally->current;
		if (!job->status && first == test_count)
			return;
		report(first < test_count ? tests[first].name : "finalize", pes, job->status ?: -1);
		first = next_pe_test(first + 1, pes);
	}
}

static void run_job_test(const struct test *test)
{
	pid_t child = harness_fork();
	int status;

	if (!child) {
		run_body(test);
		exit(0);
	}
	CHECK_EQ(waitpid(child, &status, 0), child);
	report(test->name, 0, harness_status(status));
}

static void keep_matching(const char *pattern)
{
	int kept = 0;
	regex_t regex;

	CHECK_OK(regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB));
	for (int i = 0; i < test_count; i++)
		if (!regexec(&regex, tests[i].name, 0, NULL, 0))
			tests[kept++] = tests[i];
	test_count = kept;
	regfree(&regex);
}

static void run_all(void)
{
	const char *counts = getenv("TEST_PES") ?: "1,2,3,8";
	int pes, length;

	printf("TAP version 13\n");
	for (; sscanf(counts, "%d%n", &pes, &length) == 1;
	     counts += length + (counts[length] == ','))
		run_pe_tests_on(pes);
	for (int i = 0; i < test_count; i++)
		if (!tests[i].least_pes)
			run_job_test(&tests[i]);
}

int main(int argc, char **argv)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	tally = mmap(NULL, sizeof(*tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	CHECK(tally != MAP_FAILED);
	tally->last_result_at = seconds_now();
	if (argc > 2)
		harness_become_launched_pe(argv + 1);
	if (argc > 1)
		keep_matching(argv[1]);
	timeout_s = atoi(getenv("TEST_TIMEOUT") ?: getenv("VM_RIG") ? "600" : "120");

	if (getenv("ACLSHMEM_PE") || getenv("RANK") || getenv("PMIX_NAMESPACE"))
		run_pe_tests(0);
	else
		run_all();
	if (my_pe <= 0)
		printf("1..%d\n", tally->results);
	return tally->failures != 0;
}
