// SPDX-License-Identifier: MIT
#include "bootstrap/wire.h"

#include <string.h>

#include "bootstrap/bootstrap.h"

static const struct {
	size_t fixed;
	bool has_tail;
} shapes[WIRE_TYPES] = {
	[WIRE_JOIN] = { sizeof(struct wire_join), false },
	[WIRE_WELCOME] = { sizeof(struct wire_welcome), false },
	[WIRE_LAYOUT] = { sizeof(struct wire_layout), true },
	[WIRE_GATHER] = { 0, true },
	[WIRE_FAIL] = { sizeof(struct wire_fail), false },
	[WIRE_NEWS] = { 0, true },
	[WIRE_LAST_WORD] = { sizeof(uint32_t), false },
};

/* The text goes to a terminal. */
static void make_printable(char text[WIRE_TEXT_MAX])
{
	text[WIRE_TEXT_MAX - 1] = '\0';
	for (; *text; text++)
		if (*text < ' ' || *text > '~')
			*text = '?';
}

static bool check_fields(struct wire_message *message)
{
	switch (message->type) {
	case WIRE_JOIN:
		return message->join.n_pes <= ACLSHMEM_MAX_PES &&
		       message->join.pe < message->join.n_pes &&
		       message->join.patience_ms <= UINT32_MAX * UINT64_C(1000);
	case WIRE_WELCOME:
		return message->welcome.pe < ACLSHMEM_MAX_PES;
	case WIRE_NEWS:
		return message->size % sizeof(struct news) == 0;
	case WIRE_FAIL:
		make_printable(message->fail.text);
		return message->fail.code != 0;
	default:
		return true;
	}
}

ptrdiff_t wire_parse(const char *bytes, size_t size, size_t limit, struct wire_message *message)
{
	struct wire_header header;
	size_t fixed;

	if (size < sizeof(header))
		return 0;
	memcpy(&header, bytes, sizeof(header));
	if (header.magic != WIRE_MAGIC || header.type >= WIRE_TYPES || header.size > limit)
		return -1;
	fixed = shapes[header.type].fixed;
	if (header.size < fixed || (header.size > fixed && !shapes[header.type].has_tail))
		return -1;
	if (size - sizeof(header) < header.size)
		return 0;

	message->type = header.type;
	message->body = bytes + sizeof(header);
	message->size = header.size;
	memcpy((char *)message + offsetof(struct wire_message, join), message->body, fixed);
	return check_fields(message) ? (ptrdiff_t)(sizeof(header) + header.size) : -1;
}

int wire_read_layout(const struct wire_message *message, int n_pes, uint16_t *host_of,
		     uint16_t *local_of)
{
	uint16_t population[ACLSHMEM_MAX_PES];
	int n_hosts = 0;

	if (message->size != sizeof(struct wire_layout) + n_pes * sizeof(*host_of))
		return -1;
	memcpy(host_of, message->body + sizeof(struct wire_layout), n_pes * sizeof(*host_of));
	for (int pe = 0; pe < n_pes; pe++) {
		if (host_of[pe] > n_hosts)
			return -1;
		if (host_of[pe] == n_hosts)
			population[n_hosts++] = 0;
		local_of[pe] = population[host_of[pe]]++;
	}
	return n_hosts;
}

bool wire_index_records(const char *records, size_t size, int n_pes, uint64_t *offsets)
{
	size_t at = 0;

	memset(offsets, 0xff, n_pes * sizeof(*offsets));
	for (int seen = 0; seen < n_pes; seen++) {
		struct wire_record record;

		if (size - at < sizeof(record))
			return false;
		memcpy(&record, records + at, sizeof(record));
		if (record.pe >= (uint32_t)n_pes || offsets[record.pe] != UINT64_MAX ||
		    record.size > BOOTSTRAP_BLOB_MAX || wire_record_length(record.size) > size - at)
			return false;
		offsets[record.pe] = at;
		at += wire_record_length(record.size);
	}
	return at == size;
}
