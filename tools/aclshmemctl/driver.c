// SPDX-License-Identifier: MIT
#include "driver.h"

#include <err.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <stdlib.h>

#include "../common/tool.h"
#include "ctl.h"

int check_netlink(int ret)
{
	if (ret == -NLE_PERM)
		errx(EXIT_NOT_PERMITTED, "this needs CAP_NET_ADMIN; run it as root");
	if (ret < 0)
		errx(EXIT_FAILURE, "netlink: %s", nl_geterror(ret));
	return ret;
}

void driver_open(struct driver *driver)
{
	driver->socket = nl_socket_alloc();
	check_netlink(driver->socket ? genl_connect(driver->socket) : -NLE_NOMEM);
	driver->family = genl_ctrl_resolve(driver->socket, ACLSHMEM_GENL_NAME);
	if (driver->family == -NLE_OBJ_NOTFOUND)
		errx(EXIT_NO_DRIVER,
		     "the aclshmem module is not loaded (modprobe aclshmem); 'why' works without it");
	check_netlink(driver->family);
}

void driver_close(struct driver *driver)
{
	nl_socket_free(driver->socket);
}

static struct nl_msg *new_request(const struct driver *driver, int command, int flags)
{
	struct nl_msg *request = nlmsg_alloc();

	if (!request || !genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, driver->family, 0, flags,
				     command, ACLSHMEM_GENL_VERSION))
		check_netlink(-NLE_NOMEM);
	return request;
}

static int keep_reply(struct nl_msg *message, void *argument)
{
	struct records *replies = argument;

	record_parse(APPEND(replies), message);
	return NL_OK;
}

/* Sends and frees @request. A dump ends by itself; any other reply is followed by an ACK. */
static struct records query(struct driver *driver, struct nl_msg *request)
{
	bool is_dump = nlmsg_hdr(request)->nlmsg_flags & NLM_F_DUMP;
	struct records replies = { 0 };

	nl_socket_modify_cb(driver->socket, NL_CB_VALID, NL_CB_CUSTOM, keep_reply, &replies);
	check_netlink(nl_send_auto(driver->socket, request));
	nlmsg_free(request);
	check_netlink(nl_recvmsgs_default(driver->socket));
	if (!is_dump)
		check_netlink(nl_wait_for_ack(driver->socket));
	return replies;
}

struct record driver_status(struct driver *driver)
{
	struct records replies = query(driver, new_request(driver, ACLSHMEM_CMD_STATUS_GET, 0));
	struct record status;

	if (!replies.count)
		errx(EXIT_FAILURE, "the driver sent no status");
	status = replies.items[0];
	free(replies.items);
	return status;
}

struct records driver_dump(struct driver *driver, enum aclshmem_genl_cmd command, long job)
{
	struct nl_msg *request = new_request(driver, command, NLM_F_DUMP);
	struct records records;

	if (job != ALL_JOBS)
		check_netlink(nla_put_u32(request, ACLSHMEM_A_JOB_ID, (uint32_t)job));
	records = query(driver, request);
	if (records.count && command != ACLSHMEM_CMD_SETTING_GET)
		qsort(records.items, records.count, sizeof(*records.items), record_compare);
	return records;
}

void driver_set(struct driver *driver, const char *name, uint64_t value)
{
	struct nl_msg *request = new_request(driver, ACLSHMEM_CMD_SETTING_SET, 0);

	check_netlink(nla_put_string(request, ACLSHMEM_A_NAME, name));
	check_netlink(nla_put_u64(request, ACLSHMEM_A_VALUE, value));
	check_netlink(nl_send_sync(driver->socket, request));
}
