// SPDX-License-Identifier: MIT
/* Says what running PEs wait for. It reads their own records, so it needs no driver. */
#include <err.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "../common/pe_status.h"
#include "../common/tool.h"
#include "ctl.h"
#include "record.h"

static struct json_object *pe_to_json(const struct pe_status *pe)
{
	struct json_object *json = json_object_new_object(), *waits = json_object_new_array();

	for (size_t i = 0; i < pe->waits.count; i++) {
		struct json_object *wait = json_object_new_object();

		json_object_object_add(wait, "seconds",
				       json_object_new_double(pe->waits.items[i].seconds));
		json_object_object_add(wait, "text",
				       json_object_new_string(pe->waits.items[i].text));
		json_object_array_add(waits, wait);
	}
	json_object_object_add(json, "pe", json_object_new_int(pe->pe));
	json_object_object_add(json, "pid", json_object_new_int(pe->process.pid));
	json_object_object_add(json, "stopped",
			       json_object_new_boolean(process_is_stopped(&pe->process)));
	json_object_object_add(json, "survives", json_object_new_boolean(pe->survives));
	json_object_object_add(json, "waits", waits);
	return json;
}

static struct json_object *job_to_json(const struct pe_status *pes, size_t count, const char *name)
{
	struct json_object *json = json_object_new_object(), *array = json_object_new_array();

	for (size_t i = 0; i < count; i++)
		json_object_array_add(array, pe_to_json(&pes[i]));
	json_object_object_add(json, "job", pes->job ? json_object_new_string(name) : NULL);
	json_object_object_add(json, "n_pes", json_object_new_int(pes->n_pes));
	json_object_object_add(json, "pes", array);
	return json;
}

/* Adds the job to @json_jobs or, if that is NULL, prints it. */
static void show_job(const struct pe_status *pes, size_t count, struct json_object *json_jobs)
{
	char name[17];

	snprintf(name, sizeof(name), "%016" PRIx64, pes->job);
	if (json_jobs) {
		json_object_array_add(json_jobs, job_to_json(pes, count, name));
		return;
	}
	if (pes->job)
		printf("job %s, %zu of %d PEs found on this host:\n", name, count, pes->n_pes);
	else
		puts("in init, or outside any job:");
	for (size_t i = 0; i < count; i++)
		pe_status_print(stdout, &pes[i]);
}

/* Shows each job that has a PE at or below process @pid, or all jobs if that is 0. */
static size_t show_jobs(pid_t pid, struct json_object *json_jobs)
{
	struct process_table table;
	struct pe_status_list pes;
	size_t shown = 0;

	if (process_table_load(&table))
		errx(EXIT_FAILURE, "/proc is not mounted for this PID namespace");
	pe_status_collect(&pes, &table, 0);
	for (size_t first = 0, end; first < pes.count; first = end) {
		bool selected = !pid;

		for (end = first; end < pes.count && pes.items[end].job == pes.items[first].job;
		     end++)
			selected = selected || pes.items[end].process.pid == pid ||
				   process_branch(&table, &pes.items[end].process, pid);
		if (selected) {
			show_job(&pes.items[first], end - first, json_jobs);
			shown++;
		}
	}
	pe_status_free(&pes);
	process_table_free(&table);
	return shown;
}

void why_command(const struct options *options)
{
	struct json_object *jobs = options->json ? json_object_new_array() : NULL;
	const char *operand = options->operands[0];
	size_t shown;
	long pid = 0;

	if (operand && !parse_integer(operand, 1, INT_MAX, &pid))
		errx(EXIT_USAGE, "why takes the pid of a PE or of its launcher, not '%s'", operand);
	shown = show_jobs((pid_t)pid, jobs);
	if (pid && !shown)
		errx(EXIT_NO_SUCH_JOB, "process %ld has no job that you may see", pid);
	if (jobs)
		print_json_member("jobs", jobs);
	else if (!shown)
		puts("no job that you may see is running");
}
