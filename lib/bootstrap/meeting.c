// SPDX-License-Identifier: MIT
#include "bootstrap/meeting.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/settings.h"

void meeting_set_name(struct meeting *meeting, const char *kind, const char *text)
{
	uint64_t hash = 0xcbf29ce484222325;

	if (snprintf(meeting->name, sizeof(meeting->name), "%s/%s", kind, text) <
	    (int)sizeof(meeting->name))
		return;
	/* FNV-1a, so that long names which start alike stay apart. */
	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
	snprintf(meeting->name, sizeof(meeting->name), "%s#%" PRIx64, kind, hash);
}

static int parse_ip_port(const char *ip_port, struct address *address, struct text *why)
{
	if (!memchr(ip_port, '\0', ACLSHMEM_MAX_IP_PORT_LEN))
		return text_set(why, "it has no terminating NUL");
	if (!strncmp(ip_port, "tcp://", 6))
		return address_parse(ip_port + 6, AF_INET, address, why);
	if (!strncmp(ip_port, "tcp6://", 7))
		return address_parse(ip_port + 7, AF_INET6, address, why);
	return text_set(why, "write tcp://HOST:PORT or tcp6://[ADDRESS]:PORT");
}

/* Gives an instance its port in SHMEM_INSTANCE_PORT_RANGE, in @address and in ip_port. */
static int apply_port_range(aclshmemx_init_attr_t *attr, struct address *address)
{
	char *port_text = strrchr(attr->ip_port, ':') + 1, range[SETTING_MAX];
	size_t room = attr->ip_port + sizeof(attr->ip_port) - port_text;
	unsigned int low, high, port;
	int end = 0;

	if (!attr->instance_id || !setting_text(SETTING_INSTANCE_PORT_RANGE, range))
		return 0;
	/* NOLINTNEXTLINE(cert-err34-c): five digits cannot overflow. */
	if (sscanf(range, "%5u : %5u%n", &low, &high, &end) != 2 || range[end] || low < 1025 ||
	    low > high || high > UINT16_MAX)
		return error_report(
			ACLSHMEM_INVALID_VALUE,
			"init: SHMEM_INSTANCE_PORT_RANGE is \"%s\"; write LOW:HIGH, from 1025 to 65535",
			range);
	if (attr->instance_id > high - low)
		return error_report(ACLSHMEM_INVALID_VALUE,
				    "init: instance %" PRIu64
				    " has no port in SHMEM_INSTANCE_PORT_RANGE=%s",
				    attr->instance_id, range);
	port = low + attr->instance_id;
	/* The second case is an attribute struct that an earlier init rewrote. */
	if (address_port(address) && address_port(address) != port)
		return error_report(
			ACLSHMEM_INVALID_VALUE,
			"init: with SHMEM_INSTANCE_PORT_RANGE set, the port in an instance's ip_port must be 0, not %u",
			address_port(address));
	if (room < sizeof("65535"))
		return error_report(ACLSHMEM_INVALID_VALUE,
				    "init: ip_port has no room left for the instance's port");
	snprintf(port_text, room, "%u", port);
	address_set_port(address, port);
	return 0;
}

static int take_bound_socket(int fd, struct meeting *meeting)
{
	struct address bound = { 0 };
	socklen_t length = sizeof(bound.v6);

	if (fd <= 0 || meeting->my_pe)
		return 0;
	if (getsockname(fd, &bound.any, &length) ||
	    (bound.any.sa_family != AF_INET && bound.any.sa_family != AF_INET6))
		return error_report(ACLSHMEM_INVALID_PARAM,
				    "init: sockFd %d is not a TCP socket; set it to 0 for none",
				    fd);
	meeting->bound_fd = fd;
	return 0;
}

static int from_ip_port(aclshmemx_init_attr_t *attr, struct meeting *meeting)
{
	const aclshmemx_uniqueid_t *uid = attr->comm_args;
	struct address *address = &meeting->address;
	char job[SETTING_MAX];
	struct text why;
	int ret = parse_ip_port(attr->ip_port, address, &why);

	if (!ret && !address_port(address) && !attr->instance_id)
		ret = text_set(&why, "port 0 is only for an instance other than 0");
	if (ret && unique_id_is_valid(uid))
		return meeting_from_unique_id(uid, meeting);
	if (ret)
		return error_report(
			ACLSHMEM_INVALID_PARAM,
			"init: ip_port \"%.*s\" is not usable (%s), and comm_args holds no unique id",
			(int)sizeof(attr->ip_port), attr->ip_port, why.chars);

	ret = apply_port_range(attr, address);
	if (ret)
		return ret;
	/* With no port, only the launcher's token tells two jobs apart. */
	if (!address_port(address) && setting_text(SETTING_JOB, job))
		meeting_set_name(meeting, "instance", job);
	else
		meeting_set_name(meeting, "tcp", address_format(address).text);
	return take_bound_socket(attr->option_attr.sockFd, meeting);
}

int meeting_plan(const struct bootstrap_request *request, struct meeting *meeting)
{
	aclshmemx_init_attr_t *attr = request->attr;
	long timeout = DEFAULT_TIMEOUT;

	*meeting = (struct meeting){ .bound_fd = -1 };
	if (!attr) {
		int ret = setting_integer(SETTING_TIMEOUT, 1, INT32_MAX, &timeout);

		meeting->timeout_s = timeout;
		return ret ?: meeting_from_launcher(meeting);
	}

	meeting->my_pe = attr->my_pe;
	meeting->n_pes = attr->n_pes;
	meeting->timeout_s = attr->option_attr.control_operation_timeout;
	if (request->flags & ACLSHMEMX_INIT_WITH_UNIQUEID)
		return meeting_from_unique_id(attr->comm_args, meeting);
	if (request->flags & ACLSHMEMX_INIT_WITH_MPI)
		return meeting_from_mpi(attr->comm_args, meeting);
	if (request->flags & ACLSHMEMX_INIT_WITH_DEFAULT)
		return from_ip_port(attr, meeting);
	return error_report(
		ACLSHMEM_INVALID_PARAM,
		"init: the flags %#x hold none of ACLSHMEMX_INIT_WITH_DEFAULT, _MPI and _UNIQUEID",
		request->flags);
}
