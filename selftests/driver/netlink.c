// SPDX-License-Identifier: GPL-2.0-only
/* The generic netlink family, through libnl. */
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <sched.h>
#include <sys/prctl.h>

#include "dma/mock.h"
#include "fixture.h"

#define MANY_JOBS 1000
#define MAX_RECORDS (2 * MANY_JOBS + 100)
#define ABSENT UINT64_MAX

/* A message from the driver. */
struct record {
	uint8_t command;
	uint64_t number[ACLSHMEM_GENL_ATTR_COUNT];
	char text[64];
};

#define A(record, name) ((record)->number[ACLSHMEM_A_##name])

struct client {
	struct nl_sock *socket;
	int family;
	int error;
	struct record *records;
	size_t count;
	/* Optional: called for each record, while the dump goes on. */
	void (*on_record)(struct client *client);
};

static int take_record(struct nl_msg *message, void *argument)
{
	struct genlmsghdr *header = genlmsg_hdr(nlmsg_hdr(message));
	struct client *client = argument;
	struct nlattr *attribute;
	struct record *record;
	int left;

	if (client->count == MAX_RECORDS)
		abort();
	record = &client->records[client->count++];
	record->command = header->cmd;
	memset(record->number, 0xff, sizeof(record->number));
	nla_for_each_attr(attribute, genlmsg_attrdata(header, 0), genlmsg_attrlen(header, 0), left)
	{
		int type = nla_type(attribute);

		if (type == ACLSHMEM_A_NAME || type == ACLSHMEM_A_COMM)
			nla_strlcpy(record->text, attribute, sizeof(record->text));
		else if (type != ACLSHMEM_A_PAD && type != ACLSHMEM_A_HELP &&
			 type < ACLSHMEM_GENL_ATTR_COUNT)
			record->number[type] = nla_len(attribute) == 8 ? nla_get_u64(attribute) :
									 nla_get_u32(attribute);
	}
	if (client->on_record)
		client->on_record(client);
	return NL_OK;
}

static int take_error(struct sockaddr_nl *peer, struct nlmsgerr *error, void *argument)
{
	struct client *client = argument;

	(void)peer;
	client->error = error->error;
	return NL_STOP;
}

/* Exits on failure. The process ends with the test, so nothing needs closing. */
static void connect_client(struct client *client)
{
	*client = (struct client){ .socket = nl_socket_alloc() };
	client->records = map_private(MAX_RECORDS * sizeof(struct record));
	if (!client->socket || genl_connect(client->socket))
		abort();
	client->family = genl_ctrl_resolve(client->socket, ACLSHMEM_GENL_NAME);
	if (client->family < 0)
		abort();
	nl_socket_disable_seq_check(client->socket);
	nl_socket_disable_auto_ack(client->socket);
	nl_socket_modify_cb(client->socket, NL_CB_VALID, NL_CB_CUSTOM, take_record, client);
	nl_socket_modify_err_cb(client->socket, NL_CB_CUSTOM, take_error, client);
}

static struct nl_msg *new_request(const struct client *client, uint8_t command, int flags)
{
	struct nl_msg *message = nlmsg_alloc();

	genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, client->family, 0, flags, command,
		    ACLSHMEM_GENL_VERSION);
	return message;
}

/* Returns the number of records in the answer, or a negative errno. */
static int ask(struct client *client, struct nl_msg *message)
{
	int result = nl_send_auto(client->socket, message);

	nlmsg_free(message);
	client->count = 0;
	client->error = 0;
	if (result >= 0)
		result = nl_recvmsgs_default(client->socket);
	if (result < 0)
		return client->error ?: -EPROTO;
	return client->count;
}

/* A @job of 0 asks for all. */
static int dump(struct client *client, uint8_t command, uint32_t job)
{
	struct nl_msg *message = new_request(client, command, NLM_F_DUMP);

	if (job)
		nla_put_u32(message, ACLSHMEM_A_JOB_ID, job);
	return ask(client, message);
}

static int set(struct client *client, const char *name, uint64_t value)
{
	struct nl_msg *message = new_request(client, ACLSHMEM_CMD_SETTING_SET, NLM_F_ACK);

	if (name)
		nla_put_string(message, ACLSHMEM_A_NAME, name);
	if (value != ABSENT)
		nla_put_u64(message, ACLSHMEM_A_VALUE, value);
	return ask(client, message);
}

static int subscribe(struct client *client)
{
	struct client resolver;

	connect_client(&resolver);
	nl_socket_set_nonblocking(client->socket);
	return nl_socket_add_membership(client->socket,
					genl_ctrl_resolve_grp(resolver.socket, ACLSHMEM_GENL_NAME,
							      ACLSHMEM_GENL_MCGRP_EVENTS));
}

static size_t drain(struct client *client)
{
	size_t before;

	do {
		before = client->count;
		nl_recvmsgs_default(client->socket);
	} while (client->count != before);
	return client->count;
}

DRIVER_TEST(jobs_pes_and_queues_are_listed)
{
	uint32_t id = fdinfo_value(self->job.fd, "job");
	struct client client;
	struct record *record;
	struct queue queue;
	int pe;

	connect_client(&client);
	record = client.records;
	prctl(PR_SET_NAME, "second \"pe\"\n");
	pe = job_join(&self->job, 2);
	ASSERT_EQ(0, queue_open(&queue, pe, 8));
	ASSERT_LT(0, buffer_register(pe, &client, 10, 0));
	queue_run(&queue, SQE(FILL, .dst = in_heap(2, 0), .length = 100));
	queue_push(&queue, sqe_wait(in_heap(0, 0), 1));
	ASSERT_EQ(0, queue_submit(&queue));

	ASSERT_EQ(1, dump(&client, ACLSHMEM_CMD_JOB_GET, id));
	EXPECT_EQ(ACLSHMEM_CMD_JOB_GET, record->command);
	EXPECT_EQ(id, A(record, JOB_ID));
	EXPECT_EQ(getuid(), A(record, UID));
	EXPECT_EQ(getpid(), A(record, PID));
	EXPECT_STREQ("netlink", record->text);
	EXPECT_EQ(NR_PES, A(record, NR_PES));
	EXPECT_EQ(2, A(record, NR_JOINED));
	EXPECT_EQ(1, A(record, NR_HEAPS));
	EXPECT_EQ(HEAP_SIZE, A(record, HEAP_SIZE));
	EXPECT_EQ(2 * CHUNK, A(record, PINNED_BYTES));
	EXPECT_EQ(2, A(record, NR_QUEUES));
	EXPECT_EQ(100, A(record, CPU_BYTES));

	ASSERT_EQ(2, dump(&client, ACLSHMEM_CMD_PE_GET, id));
	record++;
	EXPECT_EQ(2, A(record, PE));
	EXPECT_STREQ("second \"pe\"\n", record->text);
	EXPECT_EQ(CHUNK, A(record, PINNED_BYTES));
	EXPECT_EQ(1, A(record, NR_QUEUES));
	EXPECT_EQ(1, A(record, NR_BUFFERS));
	EXPECT_EQ(10, A(record, BUFFER_BYTES));

	ASSERT_EQ(2, dump(&client, ACLSHMEM_CMD_QUEUE_GET, id));
	EXPECT_EQ(queue.id, A(record, QUEUE_ID));
	EXPECT_EQ(8, A(record, ENTRIES));
	EXPECT_EQ(ACLSHMEM_QUEUE_HELD, A(record, QUEUE_STATE));
	EXPECT_EQ(2, A(record, DOORBELLS));
	EXPECT_EQ(2, A(record, SUBMITTED));
	EXPECT_EQ(1, A(record, COMPLETED));
	EXPECT_EQ(0, A(record, ERRORS));
	EXPECT_EQ(0, A(record, DMA_BYTES));

	EXPECT_EQ(0, dump(&client, ACLSHMEM_CMD_JOB_GET, id + 1000));
}

static int job_fds[MANY_JOBS];
static uint32_t job_ids[MANY_JOBS];

/* Ends odd jobs from the far end, so first ahead of the dump and then behind it. */
static void end_a_job_and_start_another(struct client *client)
{
	int victim = MANY_JOBS + 1 - 2 * (int)client->count;

	if (victim < 0)
		return;
	close(job_fds[victim]);
	job_fds[victim] = job_create(1, 1, CHUNK);
}

static size_t times_listed(const struct client *client, uint32_t id)
{
	size_t times = 0;

	for (size_t i = 0; i < client->count; i++)
		times += A(&client->records[i], JOB_ID) == id;
	return times;
}

DRIVER_TEST(a_thousand_jobs_are_each_listed_once_while_others_end)
{
	struct client client;
	struct rlimit files;
	size_t missed = 0;

	ASSERT_EQ(0, getrlimit(RLIMIT_NOFILE, &files));
	files.rlim_cur = files.rlim_max;
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &files));
	for (int i = 0; i < MANY_JOBS; i++) {
		struct aclshmem_ioc_job_info info = { .size = sizeof(info) };

		job_fds[i] = job_create(1, 1, CHUNK);
		ASSERT_EQ(0, call(job_fds[i], ACLSHMEM_IOC_JOB_INFO, &info));
		job_ids[i] = info.id;
	}
	connect_client(&client);
	ASSERT_LT(MANY_JOBS, dump(&client, ACLSHMEM_CMD_JOB_GET, 0));
	for (int i = 0; i < MANY_JOBS; i++)
		ASSERT_EQ(1, times_listed(&client, job_ids[i]));

	client.on_record = end_a_job_and_start_another;
	ASSERT_LT(0, dump(&client, ACLSHMEM_CMD_JOB_GET, 0));
	for (int i = 0; i < MANY_JOBS; i += 2) {
		ASSERT_EQ(1, times_listed(&client, job_ids[i]));
		ASSERT_GE(1, times_listed(&client, job_ids[i + 1]));
		missed += !times_listed(&client, job_ids[i + 1]);
	}
	/* Or the dump was over before any job ended, and proved nothing. */
	EXPECT_LT(0, missed);
}

static void check_sees_one_job(struct __test_metadata *_metadata, uint32_t own, uint32_t foreign)
{
	static const uint8_t commands[] = { ACLSHMEM_CMD_JOB_GET, ACLSHMEM_CMD_PE_GET,
					    ACLSHMEM_CMD_QUEUE_GET };
	struct client client;

	connect_client(&client);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		EXPECT_EQ(1, dump(&client, commands[i], 0));
		EXPECT_EQ(own, A(client.records, JOB_ID));
		EXPECT_EQ(0, dump(&client, commands[i], foreign));
	}
	EXPECT_EQ(1, ask(&client, new_request(&client, ACLSHMEM_CMD_STATUS_GET, 0)));
	EXPECT_EQ(1, A(client.records, NR_JOBS));
	EXPECT_EQ(1, A(client.records, NR_QUEUES));
	EXPECT_GT(CHUNK, A(client.records, PINNED_BYTES));
	EXPECT_EQ(-EPERM, set(&client, "dma_threshold", 1));
}

DRIVER_TEST(a_user_sees_only_their_own_jobs_and_changes_nothing)
{
	uint32_t roots = fdinfo_value(self->job.fd, "job"), alices;
	int device = device_open(), job;
	struct client client;

	NEEDS_ROOT();
	self->heap[0][0] = 1;
	ASSERT_EQ(0, become(ALICE));
	job = CALL(device, JOB_CREATE, job_create, .nr_pes = 1, .nr_heaps = 1, .heap_size = CHUNK);
	ASSERT_LE(0, CALL(CALL(job, JOIN, join), QUEUE_CREATE, queue_create, .entries = 1));
	ASSERT_EQ(0, become(0));
	alices = fdinfo_value(job, "job");

	connect_client(&client);
	EXPECT_EQ(1, dump(&client, ACLSHMEM_CMD_JOB_GET, alices));
	EXPECT_EQ(ALICE, A(client.records, UID));
	EXPECT_EQ(1, ask(&client, new_request(&client, ACLSHMEM_CMD_STATUS_GET, 0)));
	EXPECT_EQ(pinned_bytes(), A(client.records, PINNED_BYTES));

	ASSERT_EQ(0, become(ALICE));
	check_sees_one_job(_metadata, alices, roots);
	connect_client(&client);
	EXPECT_GT(0, subscribe(&client));

	/* Being root in a container adds nothing, on kernels that allow it at all. */
	if (!unshare(CLONE_NEWUSER | CLONE_NEWNET))
		check_sees_one_job(_metadata, alices, roots);
}

DRIVER_TEST(settings_are_listed_and_changed)
{
	struct client client;

	NEEDS_ROOT();
	connect_client(&client);
	EXPECT_EQ(0, set(&client, "dma_threshold", 4321));
	EXPECT_EQ(4321, setting_get("dma_threshold"));
	EXPECT_EQ(-ENOENT, set(&client, "dma", 1));
	EXPECT_EQ(-ERANGE, set(&client, "dma_channels", 100000));
	EXPECT_EQ(-EINVAL, set(&client, NULL, 1));
	EXPECT_EQ(-EINVAL, set(&client, "dma_channels", ABSENT));

	ASSERT_EQ(ARRAY_SIZE(setting_names), dump(&client, ACLSHMEM_CMD_SETTING_GET, 0));
	for (size_t i = 0; i < client.count; i++) {
		const struct record *record = &client.records[i];

		EXPECT_STREQ(setting_names[i], record->text);
		EXPECT_EQ(setting_get(record->text), A(record, VALUE));
		EXPECT_LE(A(record, MIN), A(record, VALUE));
		EXPECT_GE(A(record, MAX), A(record, VALUE));
	}
}

DRIVER_TEST(the_cpu_engine_counts_its_bytes)
{
	struct client client;
	uint64_t before;

	connect_client(&client);
	ASSERT_LE(1, dump(&client, ACLSHMEM_CMD_ENGINE_GET, 0));
	before = A(client.records, BYTES);
	queue_run(&self->queue, SQE(FILL, .length = 12345));
	ASSERT_LE(1, dump(&client, ACLSHMEM_CMD_ENGINE_GET, 0));
	EXPECT_STREQ("cpu", client.records->text);
	EXPECT_EQ(0, A(client.records, ENGINE_ID));
	EXPECT_EQ(ACLSHMEM_ENGINE_TYPE_CPU, A(client.records, ENGINE_TYPE));
	EXPECT_EQ(before + 12345, A(client.records, BYTES));
}

DRIVER_TEST(a_job_s_life_is_announced)
{
	struct client client;
	struct queue queue;
	struct job job;
	uint32_t id;
	int pe;

	NEEDS_ROOT();
	connect_client(&client);
	ASSERT_EQ(0, subscribe(&client));
	ASSERT_EQ(0, job_open(&job, 2, CHUNK));
	id = fdinfo_value(job.fd, "job");
	pe = job_join(&job, 1);
	ASSERT_EQ(0, queue_open(&queue, pe, 1));
	queue_run(&queue, SQE(FILL, .length = 77));
	job_close(&job);
	close(pe);
	EXPECT_EQ(1, drain(&client));
	queue_close(&queue);

	ASSERT_EQ(3, drain(&client));
	EXPECT_EQ(3, times_listed(&client, id));
	EXPECT_EQ(ACLSHMEM_CMD_JOB_START, client.records[0].command);
	EXPECT_EQ(ACLSHMEM_CMD_PE_EXIT, client.records[1].command);
	EXPECT_EQ(1, A(&client.records[1], PE));
	EXPECT_EQ(getpid(), A(&client.records[1], PID));
	EXPECT_EQ(ACLSHMEM_CMD_JOB_END, client.records[2].command);
	EXPECT_EQ(77, A(&client.records[2], CPU_BYTES));
}

DRIVER_TEST(a_channel_s_faults_are_announced_and_listed)
{
	const struct aclshmem_sqe copy =
		SQE(COPY, .flags = ACLSHMEM_SQE_PREFER_DMA, .dst = in_heap(1, 0), .length = KIB);
	struct client events, client;

	if (!getenv("VM_MODULES"))
		SKIP(return, "needs the mock DMA provider");
	connect_client(&client);
	connect_client(&events);
	ASSERT_EQ(0, subscribe(&events));
	ASSERT_EQ(0, mock_load("channels=1 fail_every=2"));
	EXPECT_EQ(0, queue_run(&self->queue, copy).result);
	EXPECT_EQ(-EIO, queue_run(&self->queue, copy).result);
	EXPECT_TRUE(eventually(drain(&events) == 1));

	EXPECT_EQ(0, queue_reset(&self->queue));
	EXPECT_EQ(0, mock_set("stall", 1));
	EXPECT_EQ(0, set(&client, "dma_timeout_ms", 100));
	EXPECT_EQ(-ETIMEDOUT, queue_run(&self->queue, copy).result);
	EXPECT_TRUE(eventually(drain(&events) == 2));
	EXPECT_EQ(2, dump(&client, ACLSHMEM_CMD_ENGINE_GET, 0));
	EXPECT_EQ(0, mock_unload());

	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(ACLSHMEM_CMD_ENGINE_FAULT, events.records[i].command);
		EXPECT_EQ(i ? ETIMEDOUT : EIO, A(&events.records[i], ERRNO));
		EXPECT_EQ(A(&client.records[1], ENGINE_ID), A(&events.records[i], ENGINE_ID));
	}
	EXPECT_EQ(ACLSHMEM_ENGINE_STATE_RETIRED, A(&client.records[1], ENGINE_STATE));
	EXPECT_EQ(KIB, A(&client.records[1], BYTES));
	EXPECT_EQ(2, A(&client.records[1], ERRORS));
}

DRIVER_TEST(events_stay_out_of_other_network_namespaces)
{
	struct client client;

	if (unshare(CLONE_NEWNET))
		SKIP(return, "needs root and network namespaces");
	connect_client(&client);
	ASSERT_EQ(0, subscribe(&client));
	close(job_create(1, 1, CHUNK));
	EXPECT_EQ(0, drain(&client));
}

TEST_HARNESS_MAIN
