// SPDX-License-Identifier: MIT
/* Times the works named on the command line, on whichever implementation it was built for. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "distance.h"
#include "work.h"

#define PAGE 4096
#define MOST_TRIES 3

static struct work *works;

struct running {
	const struct work *work;
	struct trial trial;
};

struct result {
	struct timing timing;
	double distance;
};

void work_register(struct work *work)
{
	work->next = works;
	works = work;
}

static const struct work *find_work(const char *name, size_t length)
{
	for (const struct work *work = works; work; work = work->next)
		if (strlen(work->name) == length && !strncmp(work->name, name, length))
			return work;
	return NULL;
}

static void run_work(void *arg, size_t count)
{
	struct running *running = arg;

	if (!running->work->one_sided || !running->trial.me)
		running->work->run(&running->trial, (int64_t)count);
	running->trial.done += (int64_t)count;
}

/* Tries again if the CPUs moved meanwhile. */
static struct result time_at_one_distance(struct running *running, const struct plan *plan)
{
	int64_t *line = running->trial.flag + PAGE / 2 / sizeof(*line);
	struct result result = { 0 };
	double after;

	if (running->work->one_sided)
		return (struct result){ .timing = measure(plan, run_work, running) };
	after = measure_distance(line);
	for (int tries = 0; tries < MOST_TRIES; tries++) {
		result.distance = after;
		result.timing = measure(plan, run_work, running);
		after = measure_distance(line);
		if (after <= 2 * result.distance && result.distance <= 2 * after)
			break;
	}
	return result;
}

static bool time_work(const struct work *work, size_t size, size_t offset, const struct plan *plan,
		      struct result *result)
{
	struct running running = { work, { .me = sym_my_pe(), .pes = sym_n_pes(), .size = size } };
	struct trial *trial = &running.trial;
	size_t span;
	char *block;
	bool right;

	trial->next = (trial->me + 1) % trial->pes;
	trial->room = work->room ? work->room(trial) : size;
	span = (trial->room / PAGE + 2) * PAGE;
	block = sym_align(PAGE, PAGE + 2 * span);
	if (!block)
		errx(1, "%s: the heap has no room for %zu bytes", work->name, 2 * span);
	trial->flag = memset(block, 0, PAGE);
	trial->src = block + PAGE;
	trial->dst = memset(trial->src + span + offset, 0, trial->room);
	pattern_fill(trial->src, trial->room, trial->me);
	if (work->prepare)
		work->prepare(trial);
	*result = time_at_one_distance(&running, plan);
	right = !work->check || work->check(trial);
	right = true_on_all_pes(right && !trial->wrong);
	sym_free(block);
	return right;
}

/* A work that this implementation lacks is passed over. */
static bool report(const char *row, const struct plan *plan)
{
	char *rest = strchrnul(row, ':');
	const struct work *work = find_work(row, rest - row);
	size_t size = *rest == ':' ? strtoul(rest + 1, &rest, 10) : 0;
	size_t offset = *rest == ':' ? strtoul(rest + 1, &rest, 10) : 0;
	struct result result;

	if (!work)
		return true;
	if (*rest || size < work->least_size || size > 1UL << 30 || offset >= PAGE)
		errx(2, "%s: expected a size of %zu to 2^30 and an offset below %d", row,
		     work->least_size, PAGE);
	if (!time_work(work, size, offset, plan, &result)) {
		warnx("%s: wrong result", row);
		return false;
	}
	if (!sym_my_pe()) {
		printf("%s %.2f %.2f %.0f\n", row, result.timing.median, result.timing.best,
		       result.distance);
		fflush(stdout);
	}
	return true;
}

static void usage(void)
{
	fputs("usage: bench [-s SAMPLES] [-t MICROSECONDS] [WORK[:SIZE[:OFFSET]]]...\n"
	      "Prints each row, then in ns its median, its best and the distance of the CPUs.\nWorks:",
	      stderr);
	for (const struct work *work = works; work; work = work->next)
		fprintf(stderr, " %s", work->name);
	fputc('\n', stderr);
	exit(2);
}

int main(int argc, char **argv)
{
	struct plan plan = { .samples = 9, .sample_ns = 5000000 };
	bool right = true;
	int option;

	while ((option = getopt(argc, argv, "s:t:")) != -1) {
		if (option == 's')
			plan.samples = (int)strtol(optarg, NULL, 10);
		else if (option == 't')
			plan.sample_ns = strtol(optarg, NULL, 10) * 1000;
		else
			usage();
	}
	if (plan.samples < 1 || plan.samples > MEASURE_MAX_SAMPLES || plan.sample_ns < 1)
		usage();
	if (sym_init())
		errx(1, "init failed");
	if (optind < argc && (sym_n_pes() < 2 || !measure_init()))
		errx(1, "needs a heap and at least 2 PEs");
	for (int i = optind; i < argc; i++)
		right &= report(argv[i], &plan);
	sym_finalize();
	return !right;
}
