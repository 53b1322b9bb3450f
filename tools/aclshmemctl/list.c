// SPDX-License-Identifier: MIT
/* The commands that show the driver's state once: list, engines and settings. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "../common/tool.h"
#include "ctl.h"
#include "driver.h"

enum {
	JOBS,
	PES,
	QUEUES,
	N_LEVELS
};

static const struct level {
	enum aclshmem_genl_cmd command;
	const char *key;
	int fields[12];
} levels[N_LEVELS] = {
	[JOBS] = { ACLSHMEM_CMD_JOB_GET,
		   "jobs",
		   { ACLSHMEM_A_JOB_ID, ACLSHMEM_A_UID, ACLSHMEM_A_NR_PES, ACLSHMEM_A_NR_JOINED,
		     ACLSHMEM_A_HEAP_SIZE, ACLSHMEM_A_PINNED_BYTES, ACLSHMEM_A_NR_QUEUES,
		     ACLSHMEM_A_CPU_BYTES, ACLSHMEM_A_DMA_BYTES, ACLSHMEM_A_COMM } },
	[PES] = { ACLSHMEM_CMD_PE_GET,
		  "pes",
		  { ACLSHMEM_A_JOB_ID, ACLSHMEM_A_PE, ACLSHMEM_A_PID, ACLSHMEM_A_PINNED_BYTES,
		    ACLSHMEM_A_NR_QUEUES, ACLSHMEM_A_NR_BUFFERS, ACLSHMEM_A_BUFFER_BYTES,
		    ACLSHMEM_A_COMM } },
	[QUEUES] = { ACLSHMEM_CMD_QUEUE_GET,
		     "queues",
		     { ACLSHMEM_A_JOB_ID, ACLSHMEM_A_PE, ACLSHMEM_A_QUEUE_ID, ACLSHMEM_A_ENTRIES,
		       ACLSHMEM_A_QUEUE_STATE, ACLSHMEM_A_SUBMITTED, ACLSHMEM_A_COMPLETED,
		       ACLSHMEM_A_ERRORS, ACLSHMEM_A_CPU_BYTES, ACLSHMEM_A_DMA_BYTES } },
};

/*
 * Moves each child into the array @key of its parent. Both lists are sorted. The dumps are taken
 * one after the other, so a child may have no parent.
 */
static void nest(const struct records *parents, struct json_object *parents_json,
		 const struct records *children, struct json_object *children_json, const char *key)
{
	size_t child = 0;

	for (size_t parent = 0; parent < parents->count; parent++) {
		struct json_object *array = json_object_new_array();

		for (; child < children->count; child++) {
			struct json_object *json = json_object_array_get_idx(children_json, child);
			int order =
				record_compare(&children->items[child], &parents->items[parent]);

			if (order > 0)
				break;
			if (!order)
				json_object_array_add(array, json_object_get(json));
		}
		json_object_object_add(json_object_array_get_idx(parents_json, parent), key, array);
	}
	json_object_put(children_json);
}

static void print_as_json(const struct record *status, const struct records *objects)
{
	struct json_object *json = record_to_json(status);
	struct json_object *below = records_to_json(&objects[QUEUES]);

	for (int level = PES; level >= JOBS; level--) {
		struct json_object *array = records_to_json(&objects[level]);

		nest(&objects[level], array, &objects[level + 1], below, levels[level + 1].key);
		below = array;
	}
	json_object_object_add(json, levels[JOBS].key, below);
	print_json(json);
}

static void print_as_tables(const struct record *status, const struct records *objects)
{
	static const int totals[] = { ACLSHMEM_A_NR_JOBS, ACLSHMEM_A_NR_QUEUES,
				      ACLSHMEM_A_NR_BUFFERS, ACLSHMEM_A_PINNED_BYTES, FIELD_END };

	record_print(status, totals);
	for (int level = JOBS; level < N_LEVELS; level++) {
		if (objects[level].count) {
			putchar('\n');
			records_print(&objects[level], levels[level].fields);
		}
	}
}

void list_command(const struct options *options)
{
	const char *operand = options->operands[0];
	struct records objects[N_LEVELS];
	struct record status;
	struct driver driver;
	long job = ALL_JOBS;

	if (operand && !parse_integer(operand, 0, UINT32_MAX, &job))
		errx(EXIT_USAGE, "a job is a number from the JOB column, not '%s'", operand);
	driver_open(&driver);
	status = driver_status(&driver);
	for (int level = JOBS; level < N_LEVELS; level++)
		objects[level] = driver_dump(&driver, levels[level].command, job);
	driver_close(&driver);
	if (operand && !objects[JOBS].count)
		errx(EXIT_NO_SUCH_JOB, "there is no job %ld that you may see", job);

	if (options->json)
		print_as_json(&status, objects);
	else
		print_as_tables(&status, objects);
	for (int level = JOBS; level < N_LEVELS; level++)
		free(objects[level].items);
}

static void print_dump(const struct options *options, enum aclshmem_genl_cmd command,
		       const char *key, const int *fields)
{
	struct records records;
	struct driver driver;

	driver_open(&driver);
	records = driver_dump(&driver, command, ALL_JOBS);
	driver_close(&driver);
	if (options->json)
		print_json_member(key, records_to_json(&records));
	else
		records_print(&records, fields);
	free(records.items);
}

void engines_command(const struct options *options)
{
	static const int fields[] = { ACLSHMEM_A_ENGINE_ID,   ACLSHMEM_A_NAME,
				      ACLSHMEM_A_ENGINE_TYPE, ACLSHMEM_A_ENGINE_STATE,
				      ACLSHMEM_A_NUMA_NODE,   ACLSHMEM_A_BYTES,
				      ACLSHMEM_A_TRANSFERS,   ACLSHMEM_A_IN_FLIGHT,
				      ACLSHMEM_A_ERRORS,      FIELD_END };

	print_dump(options, ACLSHMEM_CMD_ENGINE_GET, "engines", fields);
}

void settings_command(const struct options *options)
{
	static const int fields[] = { ACLSHMEM_A_NAME, ACLSHMEM_A_VALUE, ACLSHMEM_A_MIN,
				      ACLSHMEM_A_MAX, FIELD_END };

	print_dump(options, ACLSHMEM_CMD_SETTING_GET, "settings", fields);
}
