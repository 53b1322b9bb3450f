// SPDX-License-Identifier: MIT
#include <err.h>
#include <libgen.h>
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../common/tool.h"
#include "perftest.h"

#define PROGRESS_NS 2000000000
/* The queue must win by this much, so that noise does not decide. */
#define CLEAR_WIN 0.95

static struct options options;

static void restart_on_two_pes(int argc, char **argv)
{
	char *self = realpath("/proc/self/exe", NULL);
	char *command[argc + 4];

	if (!self || asprintf(&command[0], "%s/aclshmem-run", dirname(strdupa(self))) < 0)
		err(EXIT_FAILURE, "cannot find aclshmem-run");
	command[1] = "-n";
	command[2] = "2";
	command[3] = self;
	memcpy(&command[4], &argv[1], argc * sizeof(*argv));
	execv(command[0], command);
	err(EXIT_FAILURE, "cannot run %s", command[0]);
}

/* An engine's calls go another way where that engine is not there, so say what was measured. */
static void describe_path(void)
{
	const int last = aclshmem_n_pes() - 1;
	const char *forced = getenv("ACLSHMEM_ENGINE");
	FILE *out = options.csv ? stderr : stdout;

	fprintf(out, "PE 0 to PE %d, %s back end.\n", last, aclshmemx_backend());
	if (forced && *forced && strcasecmp(forced, "auto") != 0)
		fputs("ACLSHMEM_ENGINE is set: that engine carries all that it can.\n", out);
	else if (!aclshmem_ptr(aclshmemx_get_heap_base(DEVICE_SIDE), last))
		fputs("They are on different hosts: every engine's puts cross the network.\n", out);
	else if (strcmp(aclshmemx_backend(), "device") != 0)
		fputs("On one host with no driver, sdma and roce are CPU copies, like mte.\n", out);
	else
		fputs("On one host, roce is a CPU copy, like mte, unless ACLSHMEM_ENGINE=roce.\n",
		      out);
}

static void print_heading(const struct test *test, unsigned int engines)
{
	printf("\n%s (%s)\n%12s", test->title, test->unit, "bytes");
	for (enum engine engine = 0; engine < ENGINES; engine++)
		if (engines >> engine & 1)
			printf(" %13s", engine_names[engine]);
	putchar('\n');
}

static void print_row(const struct test *test, unsigned int engines, size_t bytes,
		      const double figures[ENGINES])
{
	if (!options.csv)
		printf("%12zu", bytes);
	for (enum engine engine = 0; engine < ENGINES; engine++) {
		if (!(engines >> engine & 1))
			continue;
		if (options.csv)
			printf("%s,%s,%zu,%.6g,%s\n", test->name, engine_names[engine], bytes,
			       figures[engine], test->unit);
		else
			printf(" %13.3f", figures[engine]);
	}
	if (!options.csv)
		putchar('\n');
	flush_output();
}

static void print_crossover(size_t bytes)
{
	if (options.csv && bytes)
		printf("crossover-size,sdma,%zu,%zu,bytes\n", bytes, bytes);
	else if (options.csv)
		puts("crossover-size,sdma,,,bytes");
	else if (bytes)
		printf("The copy queue beats the CPU from %zu bytes on.\n", bytes);
	else
		puts("The copy queue does not beat the CPU at the largest size measured.");
}

/* Rows on a terminal are their own progress report. */
static void show_progress(const struct test *test, size_t bytes)
{
	static int64_t shown;
	int64_t time = measure_now();

	if (!shown)
		shown = time;
	if (time - shown < PROGRESS_NS || isatty(STDOUT_FILENO))
		return;
	shown = time;
	warnx("%s: at %zu of %zu bytes", test->name, bytes, options.most_bytes);
}

static bool sweep(const struct test *test, bool prints)
{
	const unsigned int engines = test->engines ? test->engines : options.engines;
	const bool has_queue = !strcmp(aclshmemx_backend(), "device");
	size_t queue_wins_from = 0;

	if (prints && !options.csv)
		print_heading(test, engines);
	for (size_t bytes = options.least_bytes; bytes <= options.most_bytes; bytes *= 2) {
		double figures[ENGINES] = { 0 };

		if (prints)
			show_progress(test, bytes);
		if (!test->run(bytes, engines, figures)) {
			if (prints)
				warnx("%s: messages of %zu bytes arrived wrong", test->name, bytes);
			return false;
		}
		if (prints)
			print_row(test, engines, bytes, figures);
		if (!has_queue || figures[ENGINE_SDMA] >= CLEAR_WIN * figures[ENGINE_MTE])
			queue_wins_from = 0;
		else if (!queue_wins_from)
			queue_wins_from = bytes;
	}
	if (prints && test == &tests[TEST_CROSSOVER])
		print_crossover(queue_wins_from);
	return true;
}

static int run_tests(bool prints)
{
	if (!tests_init(options.most_bytes)) {
		if (prints)
			warnx("the heap must hold 4 messages of --max-size: raise ACLSHMEM_HEAP_SIZE");
		return EXIT_FAILURE;
	}
	if (prints)
		describe_path();
	if (prints && options.csv)
		puts("test,engine,bytes,value,unit");
	for (int i = 0; i < TESTS; i++)
		if ((options.tests >> i & 1) && !sweep(&tests[i], prints))
			return EXIT_WRONG_DATA;
	flush_output();
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	int status;

	options = parse_options(argc, argv);
	if (aclshmem_init())
		return EXIT_FAILURE;
	if (aclshmem_n_pes() == 1) {
		aclshmem_finalize();
		restart_on_two_pes(argc, argv);
	}
	status = run_tests(aclshmem_my_pe() == 0);
	return aclshmem_finalize() ? EXIT_FAILURE : status;
}
