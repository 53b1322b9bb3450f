// SPDX-License-Identifier: GPL-2.0-only
/* Fuzzes ioctls, on a changing pool of the driver's files, and netlink messages to its family. */
#include <poll.h>

#include "fuzz.h"
#include "message.h"

#define POOL_SIZE 4

enum kind {
	DEVICE,
	JOB,
	PE,
	QUEUE,
	KINDS,
	NOTHING = KINDS
};

/* 0 marks an empty place. */
static int pool[KINDS][POOL_SIZE];
static uint8_t memory[16 * KIB];

struct request {
	unsigned long number;
	enum kind on, makes;
	/* A right argument, which starts with its size. */
	const void *argument;
};

#define REQUEST(name, type, on, makes, ...)                                         \
	{                                                                           \
		ACLSHMEM_IOC_##name, on, makes, &(const struct aclshmem_ioc_##type) \
		{                                                                   \
			.size = sizeof(struct aclshmem_ioc_##type), __VA_ARGS__     \
		}                                                                   \
	}

static const struct request requests[] = {
	REQUEST(INFO, info, DEVICE, NOTHING),
	REQUEST(JOB_CREATE, job_create, DEVICE, JOB, .nr_pes = 2, .nr_heaps = 1,
		.heap_size = CHUNK),
	REQUEST(JOB_INFO, job_info, JOB, NOTHING),
	REQUEST(JOIN, join, JOB, PE),
	REQUEST(COMMIT, commit, PE, NOTHING),
	REQUEST(SLEEP, sleep, PE, NOTHING, .deadline_ns = 1),
	REQUEST(WAKE, wake, PE, NOTHING),
	REQUEST(BUFFER_REGISTER, buffer_register, PE, NOTHING, .address = (uintptr_t)memory,
		.length = 5000),
	REQUEST(BUFFER_UNREGISTER, buffer_unregister, PE, NOTHING, .id = 1),
	REQUEST(QUEUE_CREATE, queue_create, PE, QUEUE, .entries = 4),
	REQUEST(DOORBELL, doorbell, QUEUE, NOTHING, .flags = ACLSHMEM_DOORBELL_WAIT),
	REQUEST(QUEUE_RESET, queue_reset, QUEUE, NOTHING),
};

static void replace(int *place, int fd)
{
	if (*place)
		close(*place);
	*place = fd;
}

static void mutate_words(uint64_t *seed, uint8_t *bytes, size_t size)
{
	while (one_in(seed, 2)) {
		size_t offset = 4 * random_below(seed, size / 4);
		uint64_t value = random_edge(seed);

		memcpy(bytes + offset, &value, offset % 8 || offset + 8 > size ? 4 : 8);
	}
}

/* The end of a page that has nothing mapped after it. */
static uint8_t *cliff(void)
{
	static uint8_t *page;

	if (!page) {
		page = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			    0);
		REQUIRE(!mprotect(page + PAGE, PAGE, PROT_NONE));
	}
	return page + PAGE;
}

static int map_and_poll(uint64_t *seed, int fd)
{
	size_t size = one_in(seed, 2) ? PAGE : random_edge(seed);
	void *map =
		mmap(NULL, size, random_below(seed, 8), one_in(seed, 8) ? MAP_PRIVATE : MAP_SHARED,
		     fd, one_in(seed, 2) ? 0 : random_edge(seed) * PAGE);

	poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, 0);
	fdinfo_value(fd, "pinned_bytes");
	return map == MAP_FAILED ? -errno : munmap(map, size);
}

void ioctls_step(uint64_t *seed, struct tally *tally)
{
	const struct request *request = &random_pick(seed, requests);
	enum kind on = one_in(seed, 16) ? random_below(seed, KINDS) : request->on;
	uint32_t size = *(const uint32_t *)request->argument;
	uint8_t *argument = cliff() - size - 8 * random_below(seed, 3);
	int fd, result;

	if (!pool[DEVICE][0])
		for (int i = 0; i < POOL_SIZE; i++)
			pool[DEVICE][i] = device_open();
	fd = random_pick(seed, pool[on]);
	if (fd <= 0)
		return;
	if (one_in(seed, 32)) {
		tally_add(tally, map_and_poll(seed, fd));
		return;
	}

	memset(argument, 0, cliff() - argument);
	memcpy(argument, request->argument, size);
	mutate_words(seed, argument, cliff() - argument);
	if (one_in(seed, 32))
		argument = cliff() - random_below(seed, size);
	if (one_in(seed, 64))
		/* Only the gaps in the numbering: what the others return must be kept track of. */
		result = call(fd, request->number + 8, argument);
	else
		result = call(fd, request->number, argument);
	tally_add(tally, result);
	REQUIRE(result <= 0 || request->makes != NOTHING);
	if (result > 0)
		replace(&random_pick(seed, pool[request->makes]), result);
}

void ioctls_stop(void)
{
	for (int kind = 0; kind < KINDS; kind++)
		for (int i = 0; i < POOL_SIZE; i++)
			replace(&pool[kind][i], 0);
}

static void add_random_attribute(uint64_t *seed, struct message *message)
{
	uint64_t data[8];

	for (size_t i = 0; i < ARRAY_SIZE(data); i++)
		data[i] = random_edge(seed);
	if (one_in(seed, 2))
		message_add(message, ACLSHMEM_A_JOB_ID, data, 4);
	else
		message_add(message, random_below(seed, ACLSHMEM_GENL_ATTR_COUNT + 2), data,
			    one_in(seed, 2) ? 4U << random_below(seed, 2) : random_below(seed, 64));
}

void messages_step(uint64_t *seed, struct tally *tally)
{
	/* The one setting whose value the other targets do not depend on, and near misses. */
	static const char *const names[] = { "dma_threshold", "dma_threshold\n", "dma_", "" };
	static uint16_t family;
	static int socket;
	uint8_t command = random_below(seed, one_in(seed, 8) ? 256 : ACLSHMEM_CMD_JOB_START);
	bool dump = command > ACLSHMEM_CMD_STATUS_GET && command < ACLSHMEM_CMD_SETTING_SET;
	struct message message;

	if (!family) {
		family = netlink_family();
		socket = netlink_open();
	}
	message = message_new(family, command, dump != one_in(seed, 8) ? NLM_F_DUMP : 0);
	if (command == ACLSHMEM_CMD_SETTING_SET) {
		const char *name = random_pick(seed, names);
		uint64_t value = random_edge(seed);

		message_add(&message, ACLSHMEM_A_NAME, name, strlen(name) + !one_in(seed, 8));
		message_add(&message, ACLSHMEM_A_VALUE, &value, sizeof(value));
	}
	for (int i = 0; i < 4 && one_in(seed, 3); i++)
		add_random_attribute(seed, &message);
	if (one_in(seed, 8))
		mutate_words(seed, (uint8_t *)&message.generic,
			     message.header.nlmsg_len - NLMSG_HDRLEN);
	if (one_in(seed, 16))
		message.header.nlmsg_len -=
			random_below(seed, message.header.nlmsg_len - NLMSG_HDRLEN);
	tally_add(tally, message_exchange(socket, &message));
}
