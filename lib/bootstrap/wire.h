/* SPDX-License-Identifier: MIT */
/*
 * The rendezvous messages and their parser, which trusts nothing and does no I/O. Fields are in
 * host byte order: the PEs of a job share one, and the magic number turns away any other.
 */
#ifndef BOOTSTRAP_WIRE_H
#define BOOTSTRAP_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Changes whenever a message does. */
#define WIRE_MAGIC 0xac15e301u
#define WIRE_TEXT_MAX 600

enum wire_type {
	WIRE_JOIN, /* up: struct wire_join; PE 0 may attach a bound TCP socket */
	WIRE_WELCOME, /* down: struct wire_welcome */
	WIRE_LAYOUT, /* down: struct wire_layout; on a host, with the host's descriptors */
	WIRE_GATHER, /* both ways: records; down on a host, a memfd with the table instead */
	WIRE_CONFIRM, /* both ways: empty */
	WIRE_FAIL, /* both ways: struct wire_fail */
	WIRE_NEWS, /* between hosts, after init: any number of struct news */
	WIRE_LAST_WORD, /* between hosts, after init: 32 bits */
	WIRE_TYPES
};

struct wire_header {
	uint32_t magic;
	uint32_t type;
	uint32_t size;
};

struct wire_join {
	uint32_t pe, n_pes;
	uint64_t heap_size;
	uint64_t instance_id;
	uint64_t patience_ms;
	uint32_t backend;
	uint32_t networked;
};

struct wire_welcome {
	uint32_t pe;
};

/* Followed by a 16-bit host number for each PE. */
struct wire_layout {
	uint64_t id;
	uint64_t networked;
};

/* Followed by @size bytes, padded to a multiple of 8. */
struct wire_record {
	uint32_t pe, size;
};

struct wire_fail {
	int32_t code;
	char text[WIRE_TEXT_MAX];
};

struct wire_message {
	enum wire_type type;
	/* The whole body, in the caller's buffer and with no alignment. */
	const char *body;
	size_t size;
	/* A checked copy of its fixed part. */
	union {
		struct wire_join join;
		struct wire_welcome welcome;
		struct wire_layout layout;
		struct wire_fail fail;
		uint32_t last_word;
	};
};

/*
 * Returns the length of the message that starts @bytes, 0 if more bytes are needed, or -1 if they
 * are junk or announce a body larger than @limit.
 */
ptrdiff_t wire_parse(const char *bytes, size_t size, size_t limit, struct wire_message *message);

/* Fills two arrays of @n_pes entries from a WIRE_LAYOUT. Returns the number of hosts, or -1. */
int wire_read_layout(const struct wire_message *message, int n_pes, uint16_t *host_of,
		     uint16_t *local_of);

static inline size_t wire_record_length(size_t size)
{
	return sizeof(struct wire_record) + ((size + 7) & ~(size_t)7);
}

/* Finds each PE's record. False unless @records holds exactly one for each. */
bool wire_index_records(const char *records, size_t size, int n_pes, uint64_t *offsets);

#endif
