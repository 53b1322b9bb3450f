// SPDX-License-Identifier: MIT
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/tool.h"
#include "base/size.h"
#include "perftest.h"

#define LARGEST_MESSAGE (8 * GIB)

static const char usage[] =
	"Usage: aclshmem-perftest [OPTION]...\n"
	"Measure puts from PE 0 to the last PE, at sizes that double, and verify the data.\n"
	"Started as a single process, it runs itself on 2 PEs of this host.\n"
	"\n"
	"  -t, --test LIST      any of latency,post,bandwidth,mixed,crossover (default: all)\n"
	"  -e, --engine LIST    for the first three, any of mte,sdma,roce (default: all)\n"
	"  -b, --min-size SIZE  the first size, a multiple of 8 bytes (default: 8)\n"
	"  -m, --max-size SIZE  the largest size, such as 64K or 1.5 MiB (default: 16M)\n"
	"  -c, --csv            print test,engine,bytes,value,unit in place of tables\n"
	"  -h, --help           show this help\n"
	"  -V, --version        show the version\n"
	"\n"
	"Exit status: 0; 1 if it could not run; 2 for a bad option; 3 if data arrived wrong.\n";

static const char *test_name(int index)
{
	return index < TESTS ? tests[index].name : NULL;
}

static const char *engine_name(int index)
{
	return index < ENGINES ? engine_names[index] : NULL;
}

static unsigned int parse_set(const char *option, char *list, const char *(*name_of)(int index))
{
	unsigned int set = 0;

	for (char *word; (word = strtok_r(list, ", \t\r\n", &list));) {
		int index = 0;

		while (name_of(index) && strcasecmp(name_of(index), word) != 0)
			index++;
		if (!name_of(index))
			errx(EXIT_USAGE, "there is no %s '%s'; see --help", option, word);
		set |= 1U << index;
	}
	if (!set)
		errx(EXIT_USAGE, "--%s needs at least one name", option);
	return set;
}

static size_t parse_bytes(const char *option, const char *text)
{
	double bytes = size_parse(text);

	if (bytes < 8 || bytes > LARGEST_MESSAGE)
		errx(EXIT_USAGE, "--%s needs a size from 8 to 8G, not '%s'", option, text);
	return (size_t)bytes;
}

struct options parse_options(int argc, char **argv)
{
	static const struct option known[] = {
		{ "test", required_argument, NULL, 't' },
		{ "engine", required_argument, NULL, 'e' },
		{ "min-size", required_argument, NULL, 'b' },
		{ "max-size", required_argument, NULL, 'm' },
		{ "csv", no_argument, NULL, 'c' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};
	struct options options = { (1 << TESTS) - 1, (1 << ENGINES) - 1, .least_bytes = 8 };
	int option;

	while ((option = getopt_long(argc, argv, "t:e:b:m:chV", known, NULL)) != -1) {
		char *copy = optarg ? strdupa(optarg) : NULL; /* argv may be passed on */

		if (option == 't')
			options.tests = parse_set("test", copy, test_name);
		else if (option == 'e')
			options.engines = parse_set("engine", copy, engine_name);
		else if (option == 'b')
			options.least_bytes = parse_bytes("min-size", optarg);
		else if (option == 'm')
			options.most_bytes = parse_bytes("max-size", optarg);
		else if (option == 'c')
			options.csv = true;
		else if (option == 'h')
			print_and_exit(usage, EXIT_FAILURE);
		else if (option == 'V')
			print_and_exit("aclshmem-perftest " ACLSHMEM_RELEASE "\n", EXIT_FAILURE);
		else
			errx(EXIT_USAGE, "see 'aclshmem-perftest --help'");
	}
	if (optind < argc)
		errx(EXIT_USAGE, "unexpected argument '%s'; see --help", argv[optind]);
	if (options.least_bytes % 8)
		errx(EXIT_USAGE, "--min-size must be a multiple of 8 bytes");
	if (!options.most_bytes)
		options.most_bytes = MAX(16 * MIB, options.least_bytes);
	if (options.most_bytes < options.least_bytes)
		errx(EXIT_USAGE, "--max-size is below --min-size");
	return options;
}
