/* SPDX-License-Identifier: MIT */
/* What the driver says of one object, and how to show it. */
#ifndef ACLSHMEMCTL_RECORD_H
#define ACLSHMEMCTL_RECORD_H

#include <json.h>
#include <netlink/msg.h>
#include <stdbool.h>
#include <stdint.h>

#include "uapi/linux/aclshmem.h"

/* A field is a netlink attribute, or one of these rates. */
enum {
	FIELD_END = ACLSHMEM_A_UNSPEC,
	FIELD_DOORBELL_RATE = ACLSHMEM_GENL_ATTR_COUNT,
	FIELD_COMPLETED_RATE,
	FIELD_CPU_RATE,
	FIELD_DMA_RATE,
	FIELD_BYTE_RATE,
	FIELD_TRANSFER_RATE,
	FIELD_COUNT,
};

struct record {
	bool has[FIELD_COUNT];
	uint64_t value[FIELD_COUNT];
	char text[64]; /* a message has at most one string; this is printable */
};

struct records {
	struct record *items;
	size_t count;
};

/* Exits if the message is malformed. */
void record_parse(struct record *record, struct nl_msg *message);

/* Orders by job, PE, queue and engine, as far as both records have them. */
int record_compare(const void *a, const void *b);

/* These take a list of fields that ends with FIELD_END. */
void record_print(const struct record *record, const int *fields);
void records_print(const struct records *records, const int *fields);

struct json_object *record_to_json(const struct record *record);
struct json_object *records_to_json(const struct records *records);

/* Prints @json on one line and releases it. */
void print_json(struct json_object *json);
/* The same, for an object with one member. */
void print_json_member(const char *key, struct json_object *value);

#endif
