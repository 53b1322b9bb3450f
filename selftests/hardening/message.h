/* SPDX-License-Identifier: GPL-2.0-only */
/* Generic netlink by hand, because libnl would not send a malformed message. */
#ifndef SELFTESTS_MESSAGE_H
#define SELFTESTS_MESSAGE_H

#include <linux/genetlink.h>
#include <sys/socket.h>

#include "hardening.h"

struct message {
	struct nlmsghdr header;
	struct genlmsghdr generic;
	uint8_t attributes[512];
};

static inline struct message message_new(uint16_t family, uint8_t command, uint16_t flags)
{
	return (struct message){
		.header = { .nlmsg_len = NLMSG_LENGTH(GENL_HDRLEN),
			    .nlmsg_type = family,
			    .nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags },
		.generic = { .cmd = command, .version = ACLSHMEM_GENL_VERSION },
	};
}

static inline void message_add(struct message *message, uint16_t type, const void *data,
			       size_t length)
{
	struct nlattr *attribute = (void *)((uint8_t *)message + message->header.nlmsg_len);

	*attribute = (struct nlattr){ NLA_HDRLEN + length, type };
	memcpy(attribute + 1, data, length);
	message->header.nlmsg_len += NLA_ALIGN(attribute->nla_len);
}

static inline int netlink_open(void)
{
	return socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_GENERIC);
}

/* Sends, and reads all replies, which the kernel makes at once. Returns the first error. */
static inline int message_exchange(int socket, const struct message *message)
{
	static uint32_t replies[8192];
	int length, result = 0;

	if (send(socket, message, message->header.nlmsg_len, 0) < 0)
		return -errno;
	while ((length = recv(socket, replies, sizeof(replies), 0)) > 0)
		for (struct nlmsghdr *reply = (void *)replies; NLMSG_OK(reply, length);
		     reply = NLMSG_NEXT(reply, length))
			if (reply->nlmsg_type == NLMSG_ERROR || reply->nlmsg_type == NLMSG_DONE)
				result = result ?: *(int *)NLMSG_DATA(reply);
	return result ?: errno == EAGAIN ? 0 : -errno;
}

static inline uint16_t netlink_family(void)
{
	struct message message = message_new(GENL_ID_CTRL, CTRL_CMD_GETFAMILY, 0);
	struct nlattr *attribute = (void *)message.attributes;
	int socket = netlink_open();

	message_add(&message, CTRL_ATTR_FAMILY_NAME, ACLSHMEM_GENL_NAME,
		    sizeof(ACLSHMEM_GENL_NAME));
	REQUIRE(send(socket, &message, message.header.nlmsg_len, 0) > 0);
	REQUIRE(recv(socket, &message, sizeof(message), 0) > 0);
	REQUIRE(message.header.nlmsg_type == GENL_ID_CTRL);
	close(socket);
	while (attribute->nla_type != CTRL_ATTR_FAMILY_ID)
		attribute = (void *)((uint8_t *)attribute + NLA_ALIGN(attribute->nla_len));
	return *(uint16_t *)(attribute + 1);
}

#endif
