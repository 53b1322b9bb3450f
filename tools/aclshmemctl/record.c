// SPDX-License-Identifier: MIT
#include "record.h"

#include <err.h>
#include <inttypes.h>
#include <netlink/genl/genl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/tool.h"

#define CELL_SIZE 64

enum style {
	NUMBER,
	SIZE,
	TEXT,
	ERROR_NUMBER
};

struct field {
	const char *key; /* in JSON */
	const char *heading; /* in a table */
	uint16_t type;
	enum style style;
	const char *names[4]; /* of the values of an enum */
};

#define FIELD(key_, heading_, type_, ...)                   \
	{                                                   \
		key_, heading_, type_, .style = __VA_ARGS__ \
	}

static const struct field all_fields[FIELD_COUNT] = {
	[ACLSHMEM_A_JOB_ID] = FIELD("job", "JOB", NLA_U32, NUMBER),
	[ACLSHMEM_A_UID] = FIELD("uid", "UID", NLA_U32, NUMBER),
	[ACLSHMEM_A_PID] = FIELD("pid", "PID", NLA_U32, NUMBER),
	[ACLSHMEM_A_COMM] = FIELD("command", "COMMAND", NLA_STRING, TEXT),
	[ACLSHMEM_A_NR_PES] = FIELD("n_pes", "PES", NLA_U32, NUMBER),
	[ACLSHMEM_A_NR_JOINED] = FIELD("n_joined", "JOINED", NLA_U32, NUMBER),
	[ACLSHMEM_A_NR_HEAPS] = FIELD("n_heaps", "HEAPS", NLA_U32, NUMBER),
	[ACLSHMEM_A_HEAP_SIZE] = FIELD("heap_size", "HEAP", NLA_U64, SIZE),
	[ACLSHMEM_A_PINNED_BYTES] = FIELD("pinned_bytes", "PINNED", NLA_U64, SIZE),
	[ACLSHMEM_A_NR_JOBS] = FIELD("n_jobs", "JOBS", NLA_U32, NUMBER),
	[ACLSHMEM_A_NR_QUEUES] = FIELD("n_queues", "QUEUES", NLA_U32, NUMBER),
	[ACLSHMEM_A_NR_BUFFERS] = FIELD("n_buffers", "BUFFERS", NLA_U32, NUMBER),
	[ACLSHMEM_A_BUFFER_BYTES] = FIELD("buffer_bytes", "REGISTERED", NLA_U64, SIZE),
	[ACLSHMEM_A_PE] = FIELD("pe", "PE", NLA_U32, NUMBER),
	[ACLSHMEM_A_QUEUE_ID] = FIELD("queue", "QUEUE", NLA_U32, NUMBER),
	[ACLSHMEM_A_ENTRIES] = FIELD("entries", "ENTRIES", NLA_U32, NUMBER),
	[ACLSHMEM_A_QUEUE_STATE] =
		FIELD("state", "STATE", NLA_U32, NUMBER, { "idle", "running", "held", "failed" }),
	[ACLSHMEM_A_DOORBELLS] = FIELD("doorbells", "DOORBELLS", NLA_U64, NUMBER),
	[ACLSHMEM_A_SUBMITTED] = FIELD("submitted", "SUBMITTED", NLA_U64, NUMBER),
	[ACLSHMEM_A_COMPLETED] = FIELD("completed", "COMPLETED", NLA_U64, NUMBER),
	[ACLSHMEM_A_ERRORS] = FIELD("errors", "ERRORS", NLA_U64, NUMBER),
	[ACLSHMEM_A_CPU_BYTES] = FIELD("cpu_bytes", "BY-CPU", NLA_U64, SIZE),
	[ACLSHMEM_A_DMA_BYTES] = FIELD("dma_bytes", "BY-DMA", NLA_U64, SIZE),
	[ACLSHMEM_A_ENGINE_ID] = FIELD("engine", "ENGINE", NLA_U32, NUMBER),
	[ACLSHMEM_A_ENGINE_TYPE] = FIELD("type", "TYPE", NLA_U32, NUMBER, { "none", "cpu", "dma" }),
	[ACLSHMEM_A_ENGINE_STATE] =
		FIELD("state", "STATE", NLA_U32, NUMBER, { "active", "released", "retired" }),
	[ACLSHMEM_A_NAME] = FIELD("name", "NAME", NLA_STRING, TEXT),
	[ACLSHMEM_A_NUMA_NODE] = FIELD("numa_node", "NODE", NLA_U32, NUMBER),
	[ACLSHMEM_A_BYTES] = FIELD("bytes", "BYTES", NLA_U64, SIZE),
	[ACLSHMEM_A_TRANSFERS] = FIELD("transfers", "TRANSFERS", NLA_U64, NUMBER),
	[ACLSHMEM_A_IN_FLIGHT] = FIELD("in_flight", "IN-FLIGHT", NLA_U32, NUMBER),
	[ACLSHMEM_A_ERRNO] = FIELD("errno", "ERROR", NLA_U32, ERROR_NUMBER),
	[ACLSHMEM_A_VALUE] = FIELD("value", "VALUE", NLA_U64, NUMBER),
	[ACLSHMEM_A_MIN] = FIELD("min", "MIN", NLA_U64, NUMBER),
	[ACLSHMEM_A_MAX] = FIELD("max", "MAX", NLA_U64, NUMBER),
	[FIELD_DOORBELL_RATE] = FIELD("doorbells_per_second", "DOORBELLS/s", NLA_U64, NUMBER),
	[FIELD_COMPLETED_RATE] = FIELD("completed_per_second", "COMPLETED/s", NLA_U64, NUMBER),
	[FIELD_CPU_RATE] = FIELD("cpu_bytes_per_second", "BY-CPU/s", NLA_U64, SIZE),
	[FIELD_DMA_RATE] = FIELD("dma_bytes_per_second", "BY-DMA/s", NLA_U64, SIZE),
	[FIELD_BYTE_RATE] = FIELD("bytes_per_second", "BYTES/s", NLA_U64, SIZE),
	[FIELD_TRANSFER_RATE] = FIELD("transfers_per_second", "TRANSFERS/s", NLA_U64, NUMBER),
};

void record_parse(struct record *record, struct nl_msg *message)
{
	struct nla_policy policy[ACLSHMEM_GENL_ATTR_COUNT] = { 0 };
	struct nlattr *attributes[ACLSHMEM_GENL_ATTR_COUNT];
	int ret;

	for (int id = 0; id < ACLSHMEM_GENL_ATTR_COUNT; id++)
		policy[id].type = all_fields[id].type;
	ret = genlmsg_parse(nlmsg_hdr(message), 0, attributes, ACLSHMEM_GENL_ATTR_COUNT - 1,
			    policy);
	if (ret)
		errx(EXIT_FAILURE, "malformed message from the driver: %s", nl_geterror(ret));

	memset(record, 0, sizeof(*record));
	for (int id = 0; id < ACLSHMEM_GENL_ATTR_COUNT; id++) {
		if (!attributes[id] || !all_fields[id].key)
			continue;
		record->has[id] = true;
		if (all_fields[id].type == NLA_STRING)
			copy_printable(record->text, nla_get_string(attributes[id]),
				       sizeof(record->text) - 1);
		else if (all_fields[id].type == NLA_U32)
			record->value[id] = nla_get_u32(attributes[id]);
		else
			record->value[id] = nla_get_u64(attributes[id]);
	}
}

int record_compare(const void *a, const void *b)
{
	static const int keys[] = { ACLSHMEM_A_JOB_ID, ACLSHMEM_A_PE, ACLSHMEM_A_QUEUE_ID,
				    ACLSHMEM_A_ENGINE_ID, FIELD_END };
	const struct record *left = a, *right = b;

	for (const int *key = keys; *key; key++)
		if (left->has[*key] && right->has[*key] && left->value[*key] != right->value[*key])
			return left->value[*key] < right->value[*key] ? -1 : 1;
	return 0;
}

/* The value of a field that is shown as a word, or NULL. */
static const char *word(const struct record *record, int id)
{
	const struct field *field = &all_fields[id];

	if (field->style == TEXT)
		return record->text;
	return record->value[id] < ARRAY_SIZE(field->names) ? field->names[record->value[id]] :
							      NULL;
}

static int format_size(char *cell, uint64_t bytes)
{
	const char *unit = "KMGTPE";
	double size = (double)bytes / 1024;

	for (; size >= 1023.95; unit++)
		size /= 1024;
	return snprintf(cell, CELL_SIZE, "%.1f%c", size, *unit);
}

/* Returns the length. */
static int format_cell(char *cell, const struct record *record, int id)
{
	uint64_t value = record->value[id];

	if (!record->has[id])
		return snprintf(cell, CELL_SIZE, "-");
	if (word(record, id))
		return snprintf(cell, CELL_SIZE, "%s", word(record, id));
	if (all_fields[id].style == ERROR_NUMBER)
		return snprintf(cell, CELL_SIZE, "%s", strerror((int)value));
	if (all_fields[id].style == SIZE && value >= 1024)
		return format_size(cell, value);
	return snprintf(cell, CELL_SIZE, "%" PRIu64, value);
}

void record_print(const struct record *record, const int *fields)
{
	char cell[CELL_SIZE];

	for (const int *id = fields; *id; id++) {
		format_cell(cell, record, *id);
		printf("%s=%s%c", all_fields[*id].key, cell, id[1] ? ' ' : '\n');
	}
}

/* Numbers go to the right of their column and text to the left. */
static void print_cell(const char *cell, const int *id, int width)
{
	if (all_fields[*id].style == TEXT)
		width = id[1] ? -width : 0;
	printf("%*s%s", width, cell, id[1] ? "  " : "\n");
}

void records_print(const struct records *records, const int *fields)
{
	int widths[FIELD_COUNT];
	char cell[CELL_SIZE];

	for (const int *id = fields; *id; id++) {
		widths[*id] = (int)strlen(all_fields[*id].heading);
		for (size_t row = 0; row < records->count; row++) {
			int width = format_cell(cell, &records->items[row], *id);

			if (width > widths[*id])
				widths[*id] = width;
		}
		print_cell(all_fields[*id].heading, id, widths[*id]);
	}
	for (size_t row = 0; row < records->count; row++) {
		for (const int *id = fields; *id; id++) {
			format_cell(cell, &records->items[row], *id);
			print_cell(cell, id, widths[*id]);
		}
	}
}

struct json_object *record_to_json(const struct record *record)
{
	struct json_object *json = json_object_new_object();

	for (int id = 0; id < FIELD_COUNT; id++)
		if (record->has[id])
			json_object_object_add(json, all_fields[id].key,
					       word(record, id) ?
						       json_object_new_string(word(record, id)) :
						       json_object_new_uint64(record->value[id]));
	return json;
}

struct json_object *records_to_json(const struct records *records)
{
	struct json_object *array = json_object_new_array();

	for (size_t i = 0; i < records->count; i++)
		json_object_array_add(array, record_to_json(&records->items[i]));
	return array;
}

void print_json(struct json_object *json)
{
	puts(json_object_to_json_string_ext(json, JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(json);
}

void print_json_member(const char *key, struct json_object *value)
{
	struct json_object *json = json_object_new_object();

	json_object_object_add(json, key, value);
	print_json(json);
}
