// SPDX-License-Identifier: MIT
/* Prints the driver's events as they happen. */
#include <err.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <stdio.h>
#include <time.h>

#include "../common/tool.h"
#include "ctl.h"
#include "driver.h"

#define RECEIVE_BUFFER_BYTES (4 << 20)

static const struct event {
	int command;
	const char *name;
	int fields[8];
} events[] = {
	{ ACLSHMEM_CMD_JOB_START,
	  "job-start",
	  { ACLSHMEM_A_JOB_ID, ACLSHMEM_A_UID, ACLSHMEM_A_PID, ACLSHMEM_A_NR_PES,
	    ACLSHMEM_A_HEAP_SIZE, ACLSHMEM_A_COMM } },
	{ ACLSHMEM_CMD_JOB_END,
	  "job-end",
	  { ACLSHMEM_A_JOB_ID, ACLSHMEM_A_UID, ACLSHMEM_A_CPU_BYTES, ACLSHMEM_A_DMA_BYTES,
	    ACLSHMEM_A_ERRORS, ACLSHMEM_A_COMM } },
	{ ACLSHMEM_CMD_PE_EXIT,
	  "pe-exit",
	  { ACLSHMEM_A_JOB_ID, ACLSHMEM_A_PE, ACLSHMEM_A_PID, ACLSHMEM_A_ERRORS,
	    ACLSHMEM_A_COMM } },
	{ ACLSHMEM_CMD_ENGINE_FAULT,
	  "engine-fault",
	  { ACLSHMEM_A_ENGINE_ID, ACLSHMEM_A_NAME, ACLSHMEM_A_ENGINE_STATE, ACLSHMEM_A_ERRNO } },
};

struct monitor {
	const struct options *options;
	struct driver driver;
	long shown;
};

static void print_event(const struct event *event, const struct record *record, bool as_json)
{
	time_t seconds = time(NULL);
	char stamp[32];

	strftime(stamp, sizeof(stamp), "%FT%TZ", gmtime(&seconds));
	if (as_json) {
		struct json_object *json = record_to_json(record);

		json_object_object_add(json, "event", json_object_new_string(event->name));
		json_object_object_add(json, "time", json_object_new_string(stamp));
		print_json(json);
	} else {
		printf("%s %s ", stamp, event->name);
		record_print(record, event->fields);
	}
	flush_output();
}

/* Without this, we would wait for ever on a family that has gone. */
static void exit_if_unloaded(struct nlmsghdr *header, int family)
{
	struct nlattr *id = nlmsg_find_attr(header, GENL_HDRLEN, CTRL_ATTR_FAMILY_ID);

	if (genlmsg_hdr(header)->cmd == CTRL_CMD_DELFAMILY && id && nla_get_u16(id) == family)
		errx(EXIT_NO_DRIVER, "the aclshmem module was unloaded");
}

static int on_message(struct nl_msg *message, void *argument)
{
	struct nlmsghdr *header = nlmsg_hdr(message);
	struct monitor *monitor = argument;
	struct record record;

	if (header->nlmsg_type == GENL_ID_CTRL) {
		exit_if_unloaded(header, monitor->driver.family);
		return NL_OK;
	}
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		if (events[i].command == genlmsg_hdr(header)->cmd) {
			record_parse(&record, message);
			print_event(&events[i], &record, monitor->options->json);
			monitor->shown++;
		}
	}
	return NL_OK;
}

static void subscribe(struct monitor *monitor)
{
	struct nl_sock *socket = monitor->driver.socket;
	int driver_group =
		genl_ctrl_resolve_grp(socket, ACLSHMEM_GENL_NAME, ACLSHMEM_GENL_MCGRP_EVENTS);
	int control_group = genl_ctrl_resolve_grp(socket, "nlctrl", "notify");

	nl_socket_disable_seq_check(socket);
	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, on_message, monitor);
	check_netlink(nl_socket_set_buffer_size(socket, RECEIVE_BUFFER_BYTES, 0));
	check_netlink(nl_socket_add_membership(socket, check_netlink(control_group)));
	check_netlink(nl_socket_add_membership(socket, check_netlink(driver_group)));
}

void monitor_command(const struct options *options)
{
	struct monitor monitor = { .options = options };

	driver_open(&monitor.driver);
	subscribe(&monitor);
	/* Scripts wait for this line: no event after it is missed unannounced. */
	warnx("listening");
	while (!options->count || monitor.shown < options->count) {
		int ret = nl_recvmsgs_default(monitor.driver.socket);

		/* libnl's name for ENOBUFS */
		if (ret == -NLE_NOMEM)
			warnx("some events were lost: they came faster than they were read");
		else
			check_netlink(ret);
	}
	driver_close(&monitor.driver);
}
