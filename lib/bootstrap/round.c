// SPDX-License-Identifier: MIT
/* The phases after the first: every PE's part goes up the tree, and the whole comes down. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "bootstrap/node.h"

struct round {
	enum wire_type type;
	struct buffer parts;
	int n_awaited;
	bool sent_up;
};

static void fail_for_errno(struct bootstrap *node)
{
	node_fail(node, ACLSHMEM_INNER_ERROR, GRACE_AFTER_MISTAKE,
		  "PE %d cannot keep the table of addresses: %s", node->job.my_pe, strerror(errno));
}

static void *map_table(struct bootstrap *node, int fd, int protection)
{
	struct stat status;
	void *table;

	if (fstat(fd, &status))
		return NULL;
	table = mmap(NULL, status.st_size, protection, MAP_SHARED, fd, 0);
	if (table == MAP_FAILED)
		return NULL;
	node->table = table;
	node->table_size = status.st_size;
	return table;
}

/* One copy for the host, so that a PE's own memory does not grow with the job. */
static bool share_table(struct bootstrap *node, const char *records, size_t size)
{
	size_t index_size = node->job.n_pes * sizeof(uint64_t);
	int fd = memfd_create("aclshmem-addresses", MFD_CLOEXEC);
	uint64_t *index = NULL;
	bool ok = false;

	if (fd < 0)
		return false;
	if (!ftruncate(fd, index_size + size))
		index = map_table(node, fd, PROT_READ | PROT_WRITE);
	if (index) {
		memcpy(index + node->job.n_pes, records, size);
		ok = wire_index_records(records, size, node->job.n_pes, index);
		errno = EBADMSG;
	}
	if (ok)
		node_send_down(
			node, false,
			&(struct link_message){ .type = WIRE_GATHER, .fds = &fd, .n_fds = 1 });
	close(fd);
	return ok;
}

static bool receive_table(struct bootstrap *node)
{
	bool ok;
	int fd;

	errno = EMFILE;
	if (!link_take_fds(&node->parent->link, &fd, 1))
		return false;
	ok = map_table(node, fd, PROT_READ);
	close(fd);
	return ok;
}

static void finish(struct bootstrap *node, enum wire_type type, const char *whole, size_t size)
{
	struct link_message message = { .type = type, .body = whole, .size = size };

	node_send_down(node, true, &message);
	if (type == WIRE_CONFIRM) {
		node_send_down(node, false, &message);
	} else if (node->is_hub ? !share_table(node, whole, size) : !receive_table(node)) {
		fail_for_errno(node);
		return;
	}
	node->phase_done = true;
}

static uint64_t step(struct bootstrap *node, void *state)
{
	struct round *round = state;

	if (round->n_awaited || round->sent_up || node->failure.code)
		return NO_DEADLINE;
	round->sent_up = true;
	if (node->parent)
		node_send(node, node->parent, round->type, round->parts.bytes, round->parts.size);
	else
		finish(node, round->type, round->parts.bytes, round->parts.size);
	return NO_DEADLINE;
}

static bool receive(struct bootstrap *node, void *state, struct peer *from,
		    const struct wire_message *message)
{
	struct round *round = state;

	/* Only the verdict matters now; a PE that failed may also be a round ahead. */
	if (node->failure.code)
		return true;
	if (message->type == WIRE_JOIN && from->remote) {
		node_fail(node, ACLSHMEM_INNER_ERROR, GRACE_AFTER_DEATH,
			  "duplicate rank: two processes claim to be PE %u", message->join.pe);
		return true;
	}
	if (message->type != round->type || (from == node->parent ? !round->sent_up : from->told))
		return false;
	if (from == node->parent) {
		finish(node, round->type, message->body, message->size);
		return true;
	}
	from->told = true;
	round->n_awaited--;
	if (!buffer_append(&round->parts, message->body, message->size))
		fail_for_errno(node);
	return true;
}

static int late_pe(const void *late, int pe)
{
	return ((const bool *)late)[pe] ? pe : -1;
}

static void awaited(const struct bootstrap *node, void *state, struct text *who)
{
	bool late[ACLSHMEM_MAX_PES] = { false };
	const struct round *round = state;
	const struct peer *child;

	TAILQ_FOREACH(child, &node->children, siblings)
		late[child->pe] = !child->told;
	if (!round->n_awaited && node->parent)
		late[node->parent->pe] = true;
	text_clear(who);
	text_add_pes(who, ACLSHMEM_MAX_PES, late_pe, late);
}

static int run(struct bootstrap *node, struct round *round)
{
	struct peer *child;
	int ret;

	round->n_awaited = node->n_children;
	TAILQ_FOREACH(child, &node->children, siblings)
		child->told = false;
	ret = node_run(node, &(struct phase){ step, receive, awaited }, round);
	buffer_free(&round->parts);
	return ret;
}

int bootstrap_gather(struct bootstrap *node, const void *blob, size_t size)
{
	struct wire_record record = { node->job.my_pe, size };
	struct round round = { .type = WIRE_GATHER };
	const uint64_t padding = 0;

	node_start_clock(node);
	errno = EMSGSIZE;
	if (size > BOOTSTRAP_BLOB_MAX || !buffer_append(&round.parts, &record, sizeof(record)) ||
	    !buffer_append(&round.parts, blob, size) ||
	    !buffer_append(&round.parts, &padding, wire_record_length(size) - round.parts.size))
		fail_for_errno(node);
	return run(node, &round);
}

const void *bootstrap_blob(const struct bootstrap *node, int pe, size_t *size)
{
	const uint64_t *index = (const uint64_t *)node->table;
	const char *records = (const char *)(index + node->job.n_pes);
	const struct wire_record *record = (const struct wire_record *)(records + index[pe]);

	*size = record->size;
	return record + 1;
}

int bootstrap_confirm(struct bootstrap *node, int status)
{
	struct round round = { .type = WIRE_CONFIRM };
	int ret;

	/* bootstrap_gather() has had the verdict already. */
	if (node->failure.code)
		return node->failure.code;
	node_start_clock(node);
	if (status)
		node_fail(node, status, GRACE_AFTER_MISTAKE,
			  "PE %d could not set itself up; its log says why", node->job.my_pe);
	ret = run(node, &round);
	node_keep_only_hosts(node);
	return ret;
}
