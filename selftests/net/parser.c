// SPDX-License-Identifier: GPL-2.0-only
/* Seeded fuzzing of the rendezvous parser. Each input ends at a page that cannot be read. */
#include <kselftest_harness.h>
#include <sys/mman.h>

#include "bootstrap/bootstrap.h"
#include "bootstrap/wire.h"

#define ROUNDS 300000
#define ROOM 4096
#define N_PES 6

struct input {
	char bytes[ROOM];
	size_t size;
};

static unsigned int seed = 1;

static unsigned int below(unsigned int limit)
{
	return rand_r(&seed) % limit;
}

static void add(struct input *input, const void *bytes, size_t size)
{
	memcpy(input->bytes + input->size, bytes, size);
	input->size += size;
}

static void add_records(struct input *input)
{
	static const char zeros[40];
	unsigned int first = below(N_PES);

	for (int i = 0; i < N_PES; i++) {
		struct wire_record record = { (first + i) % N_PES, below(sizeof(zeros)) };

		add(input, &record, sizeof(record));
		add(input, zeros, wire_record_length(record.size) - sizeof(record));
	}
}

static void make_valid(struct input *input, enum wire_type type)
{
	static const uint16_t hosts[N_PES] = { 0, 1, 0, 2, 1, 2 };
	struct wire_header header = { WIRE_MAGIC, type, 0 };

	input->size = sizeof(header);
	if (type == WIRE_JOIN)
		add(input, &(struct wire_join){ .pe = 2, .n_pes = N_PES },
		    sizeof(struct wire_join));
	if (type == WIRE_WELCOME)
		add(input, &(struct wire_welcome){ 3 }, sizeof(struct wire_welcome));
	if (type == WIRE_FAIL)
		add(input, &(struct wire_fail){ -4, "text" }, sizeof(struct wire_fail));
	if (type == WIRE_NEWS)
		add(input, &(struct news){ .pe = 5 }, sizeof(struct news));
	if (type == WIRE_LAST_WORD)
		add(input, &(uint32_t){ 2 }, sizeof(uint32_t));
	if (type == WIRE_GATHER)
		add_records(input);
	if (type == WIRE_LAYOUT) {
		add(input, &(struct wire_layout){ .id = 7 }, sizeof(struct wire_layout));
		add(input, hosts, sizeof(hosts));
	}
	header.size = input->size - sizeof(header);
	memcpy(input->bytes, &header, sizeof(header));
}

static void mutate(struct input *input)
{
	static const uint32_t edges[] = { 0,	 1,	    N_PES,	    16384,
					  16385, INT32_MAX, UINT32_MAX - 7, UINT32_MAX };
	size_t at = below(input->size);

	switch (below(4)) {
	case 0:
		input->bytes[at] ^= 1 << below(8);
		break;
	case 1:
		memcpy(input->bytes + at / 4 * 4, &edges[below(ARRAY_SIZE(edges))], sizeof(*edges));
		break;
	case 2:
		memset(input->bytes + at, below(256), below(input->size - at + 1));
		break;
	default:
		/* A shorter body under a header that agrees. */
		input->size = at + 1;
		if (input->size >= sizeof(struct wire_header))
			memcpy(input->bytes + offsetof(struct wire_header, size),
			       &(uint32_t){ input->size - sizeof(struct wire_header) }, 4);
	}
}

static ptrdiff_t parse(const struct input *input, size_t limit, struct wire_message *message)
{
	static char *end;

	if (!end) {
		size_t page = getpagesize();

		end = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			   0);
		end += page;
		mprotect(end, page, PROT_NONE);
	}
	memcpy(end - input->size, input->bytes, input->size);
	return wire_parse(end - input->size, input->size, limit, message);
}

static bool layout_is_safe(const struct wire_message *message)
{
	uint16_t host_of[N_PES], local_of[N_PES], count[N_PES] = { 0 };
	int n_hosts = wire_read_layout(message, N_PES, host_of, local_of);

	for (int pe = 0; n_hosts >= 0 && pe < N_PES; pe++)
		if (host_of[pe] >= n_hosts || host_of[pe] > pe ||
		    local_of[pe] != count[host_of[pe]]++)
			return false;
	return true;
}

static bool records_are_safe(const struct wire_message *message)
{
	uint64_t offsets[N_PES];

	if (!wire_index_records(message->body, message->size, N_PES, offsets))
		return true;
	for (uint32_t pe = 0; pe < N_PES; pe++) {
		struct wire_record record;

		memcpy(&record, message->body + offsets[pe], sizeof(record));
		if (record.pe != pe || offsets[pe] + sizeof(record) + record.size > message->size)
			return false;
	}
	return true;
}

/* What the rest of the library relies on. */
static bool is_safe(const struct wire_message *message)
{
	switch (message->type) {
	case WIRE_JOIN:
		return message->join.pe < message->join.n_pes &&
		       message->join.n_pes <= ACLSHMEM_MAX_PES;
	case WIRE_WELCOME:
		return message->welcome.pe < ACLSHMEM_MAX_PES;
	case WIRE_FAIL:
		return message->fail.code && memchr(message->fail.text, 0, WIRE_TEXT_MAX) &&
		       !strpbrk(message->fail.text, "\033\n\r\x9b");
	case WIRE_LAYOUT:
		return layout_is_safe(message);
	case WIRE_GATHER:
		return records_are_safe(message);
	default:
		return message->type < WIRE_TYPES;
	}
}

TEST(valid_messages_parse_and_their_prefixes_wait)
{
	struct wire_message message;
	struct input input;

	for (int type = 0; type < WIRE_TYPES; type++) {
		make_valid(&input, type);
		ASSERT_EQ((ptrdiff_t)input.size, parse(&input, ROOM, &message));
		ASSERT_EQ(type, (int)message.type);
		while (input.size--)
			ASSERT_EQ(0, parse(&input, ROOM, &message));
	}
}

TEST(oversized_body_is_refused_from_its_header)
{
	struct wire_message message;
	struct input input;

	make_valid(&input, WIRE_GATHER);
	input.size = sizeof(struct wire_header);
	ASSERT_EQ(-1, parse(&input, 8, &message));
}

TEST(mutated_messages_are_refused_or_safe)
{
	int accepted = 0, refused = 0;
	struct wire_message message;
	struct input input;

	for (int round = 0; round < ROUNDS; round++) {
		ptrdiff_t length;

		make_valid(&input, below(WIRE_TYPES));
		for (int changes = 1 + below(3); changes; changes--)
			mutate(&input);
		length = parse(&input, ROOM, &message);
		ASSERT_LE(length, (ptrdiff_t)input.size);
		ASSERT_TRUE(length <= 0 || is_safe(&message));
		accepted += length > 0;
		refused += length < 0;
	}
	ASSERT_GT(accepted, ROUNDS / 10);
	ASSERT_GT(refused, ROUNDS / 10);
}

TEST_HARNESS_MAIN
