/* SPDX-License-Identifier: MIT */
#ifndef BOOTSTRAP_ADDRESS_H
#define BOOTSTRAP_ADDRESS_H

#include <netinet/in.h>
#include <stdbool.h>

#include "plugins/plugin.h"

struct address {
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	};
	/* Came from a host's name, which other hosts may resolve to another address. */
	bool named;
};

struct address_text {
	char text[INET6_ADDRSTRLEN + sizeof("[]:65535")];
};

/* Functions that take a reason return 0 or -1. @family may be AF_UNSPEC. */
int address_resolve(const char *host, int family, unsigned int port, struct address *address,
		    struct text *why);
/* Reads HOST:PORT or [ADDRESS]:PORT. */
int address_parse(const char *text, int family, struct address *address, struct text *why);
/* An address of the interface NAME[:inet4|:inet6], or with NULL of the best one. */
int address_of_interface(const char *wanted, struct address *address, struct text *why);

struct address_text address_format(const struct address *address);
socklen_t address_length(const struct address *address);
unsigned int address_port(const struct address *address);
void address_set_port(struct address *address, unsigned int port);
bool address_is_loopback(const struct address *address);
void address_make_wildcard(struct address *address);
/* Whether it belongs to this host. Sends nothing. */
bool address_is_local(const struct address *address);

/*
 * Returns a TCP socket bound to @address, or -1 with errno set. Several may hold one port as long
 * as only one listens.
 */
int address_bind(const struct address *address);

#endif
