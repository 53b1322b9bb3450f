// SPDX-License-Identifier: MIT
/* Live rates of jobs and engines. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "../common/tool.h"
#include "ctl.h"
#include "driver.h"

#define CLEAR_SCREEN "\033[H\033[J"

struct sample {
	double time;
	struct records jobs, engines;
};

static struct sample take_sample(struct driver *driver)
{
	return (struct sample){
		.time = now(),
		.jobs = driver_dump(driver, ACLSHMEM_CMD_JOB_GET, ALL_JOBS),
		.engines = driver_dump(driver, ACLSHMEM_CMD_ENGINE_GET, ALL_JOBS),
	};
}

static void free_sample(struct sample *sample)
{
	free(sample->jobs.items);
	free(sample->engines.items);
}

static void add_rates(struct record *record, const struct records *earlier, double seconds)
{
	static const struct {
		int counter, rate;
	} rates[] = {
		{ ACLSHMEM_A_DOORBELLS, FIELD_DOORBELL_RATE },
		{ ACLSHMEM_A_COMPLETED, FIELD_COMPLETED_RATE },
		{ ACLSHMEM_A_CPU_BYTES, FIELD_CPU_RATE },
		{ ACLSHMEM_A_DMA_BYTES, FIELD_DMA_RATE },
		{ ACLSHMEM_A_BYTES, FIELD_BYTE_RATE },
		{ ACLSHMEM_A_TRANSFERS, FIELD_TRANSFER_RATE },
	};
	const struct record *before = NULL;

	if (earlier->count)
		before = bsearch(record, earlier->items, earlier->count, sizeof(*record),
				 record_compare);
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
		uint64_t gain = record->value[rates[i].counter];

		/* An object that is new, or has taken over a number, counts from zero. */
		if (before && before->value[rates[i].counter] <= gain)
			gain -= before->value[rates[i].counter];
		record->has[rates[i].rate] = record->has[rates[i].counter];
		record->value[rates[i].rate] = (uint64_t)((double)gain / seconds);
	}
}

static int busiest_first(const void *a, const void *b)
{
	const struct record *left = a, *right = b;
	uint64_t left_rate = left->value[FIELD_CPU_RATE] + left->value[FIELD_DMA_RATE];
	uint64_t right_rate = right->value[FIELD_CPU_RATE] + right->value[FIELD_DMA_RATE];

	if (left_rate == right_rate)
		return record_compare(a, b);
	return left_rate > right_rate ? -1 : 1;
}

static void print_as_tables(const struct sample *sample)
{
	static const int engine_fields[] = { ACLSHMEM_A_ENGINE_ID,    ACLSHMEM_A_NAME,
					     ACLSHMEM_A_ENGINE_STATE, FIELD_BYTE_RATE,
					     FIELD_TRANSFER_RATE,     ACLSHMEM_A_IN_FLIGHT,
					     ACLSHMEM_A_ERRORS,	      FIELD_END };
	static const int job_fields[] = { ACLSHMEM_A_JOB_ID,	   ACLSHMEM_A_NR_PES,
					  ACLSHMEM_A_PINNED_BYTES, FIELD_CPU_RATE,
					  FIELD_DMA_RATE,	   FIELD_COMPLETED_RATE,
					  FIELD_DOORBELL_RATE,	   ACLSHMEM_A_ERRORS,
					  ACLSHMEM_A_COMM,	   FIELD_END };
	/* Two headings, two empty lines and the cursor's. */
	size_t other_lines = sample->engines.count + 5;
	struct records jobs = { 0 };
	struct winsize window;

	/* A copy, since the next sample searches this one by job. */
	for (size_t i = 0; i < sample->jobs.count; i++)
		*APPEND(&jobs) = sample->jobs.items[i];
	if (jobs.count)
		qsort(jobs.items, jobs.count, sizeof(*jobs.items), busiest_first);
	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &window)) {
		fputs(CLEAR_SCREEN, stdout);
		if (window.ws_row > other_lines && jobs.count > window.ws_row - other_lines)
			jobs.count = window.ws_row - other_lines;
	}
	records_print(&sample->engines, engine_fields);
	putchar('\n');
	records_print(&jobs, job_fields);
	putchar('\n');
	free(jobs.items);
}

static void print_as_json(const struct sample *sample, double seconds)
{
	struct json_object *json = json_object_new_object();

	json_object_object_add(json, "seconds", json_object_new_double(seconds));
	json_object_object_add(json, "engines", records_to_json(&sample->engines));
	json_object_object_add(json, "jobs", records_to_json(&sample->jobs));
	print_json(json);
}

void top_command(const struct options *options)
{
	struct timespec interval = to_timespec(options->interval);
	struct sample earlier;
	struct driver driver;

	driver_open(&driver);
	earlier = take_sample(&driver);
	for (long shown = 0; !options->count || shown < options->count; shown++) {
		struct sample sample;
		double seconds;

		nanosleep(&interval, NULL);
		sample = take_sample(&driver);
		seconds = sample.time - earlier.time;
		for (size_t i = 0; i < sample.jobs.count; i++)
			add_rates(&sample.jobs.items[i], &earlier.jobs, seconds);
		for (size_t i = 0; i < sample.engines.count; i++)
			add_rates(&sample.engines.items[i], &earlier.engines, seconds);
		if (options->json)
			print_as_json(&sample, seconds);
		else
			print_as_tables(&sample);
		flush_output();
		free_sample(&earlier);
		earlier = sample;
	}
	free_sample(&earlier);
	driver_close(&driver);
}
