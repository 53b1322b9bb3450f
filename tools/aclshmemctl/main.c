// SPDX-License-Identifier: MIT
/* The command line. */
#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/tool.h"
#include "ctl.h"

static const struct command {
	const char *name, *operands, *help;
	int min_operands, max_operands;
	void (*run)(const struct options *options);
} commands[] = {
	{ "list", "[JOB]", "the driver's jobs, PEs, queues and pinned bytes", 0, 1, list_command },
	{ "engines", "", "the copy engines and their counters", 0, 0, engines_command },
	{ "top", "", "live rates of engines and jobs", 0, 0, top_command },
	{ "monitor", "", "events as they happen (needs CAP_NET_ADMIN)", 0, 0, monitor_command },
	{ "settings", "", "the driver's settings and their ranges", 0, 0, settings_command },
	{ "set", "NAME VALUE", "change a setting (needs CAP_NET_ADMIN)", 2, 2, set_command },
	{ "why", "[PID]", "what each PE waits for, with or without the driver", 0, 1, why_command },
};

static void print_help(void)
{
	puts("Usage: aclshmemctl [OPTION]... COMMAND [OPERAND]...\n"
	     "Inspect ACLSHMEM jobs and the aclshmem driver.\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %s %-*s  %s\n", commands[i].name, 21 - (int)strlen(commands[i].name),
		       commands[i].operands, commands[i].help);
	puts("\n"
	     "  -j, --json              print JSON, one document a line\n"
	     "  -i, --interval SECONDS  time between the samples of top (default 1)\n"
	     "  -c, --count N           end top after N samples, monitor after N events\n"
	     "  -h, --help              show this help\n"
	     "  -V, --version           show the version\n"
	     "\n"
	     "Exit status: 0 done, 1 failed, 2 bad usage, 3 module not loaded, 4 not permitted,\n"
	     "5 no such job.");
}

/* Returns false if the options asked for help or the version, and that is done. */
static bool parse_options(int argc, char **argv, struct options *options)
{
	static const struct option names[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "interval", required_argument, NULL, 'i' },
		{ "count", required_argument, NULL, 'c' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};
	int option;

	while ((option = getopt_long(argc, argv, "ji:c:hV", names, NULL)) != -1) {
		switch (option) {
		case 'j':
			options->json = true;
			break;
		case 'i':
			if (!parse_seconds(optarg, &options->interval) || options->interval <= 0)
				errx(EXIT_USAGE,
				     "--interval takes a time such as 2 or 100ms, not '%s'",
				     optarg);
			break;
		case 'c':
			if (!parse_integer(optarg, 1, LONG_MAX, &options->count))
				errx(EXIT_USAGE, "--count takes a number above 0, not '%s'",
				     optarg);
			break;
		case 'h':
			print_help();
			return false;
		case 'V':
			puts("aclshmemctl " ACLSHMEM_RELEASE);
			return false;
		default:
			errx(EXIT_USAGE, "see 'aclshmemctl --help'");
		}
	}
	return true;
}

static const struct command *find_command(const char *name)
{
	if (!name)
		errx(EXIT_USAGE, "name a command; see 'aclshmemctl --help'");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(commands[i].name, name))
			return &commands[i];
	errx(EXIT_USAGE, "there is no command '%s'; see 'aclshmemctl --help'", name);
}

int main(int argc, char **argv)
{
	struct options options = { .interval = 1 };

	setlinebuf(stderr);
	if (parse_options(argc, argv, &options)) {
		const struct command *command = find_command(argv[optind]);
		int n_operands = argc - optind - 1;

		if (n_operands < command->min_operands || n_operands > command->max_operands)
			errx(EXIT_USAGE, "usage: aclshmemctl %s %s", command->name,
			     command->operands);
		/* This decides which bytes of a process's name are printable. */
		setlocale(LC_CTYPE, options.json ? "C.UTF-8" : "");
		options.operands = argv + optind + 1;
		command->run(&options);
	}
	flush_output();
	return EXIT_SUCCESS;
}
