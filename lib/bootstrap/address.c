// SPDX-License-Identifier: MIT
#include "bootstrap/address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_v6(const struct address *address)
{
	return address->any.sa_family == AF_INET6;
}

socklen_t address_length(const struct address *address)
{
	return is_v6(address) ? sizeof(address->v6) : sizeof(address->v4);
}

unsigned int address_port(const struct address *address)
{
	return ntohs(is_v6(address) ? address->v6.sin6_port : address->v4.sin_port);
}

void address_set_port(struct address *address, unsigned int port)
{
	*(is_v6(address) ? &address->v6.sin6_port : &address->v4.sin_port) = htons(port);
}

bool address_is_loopback(const struct address *address)
{
	if (is_v6(address))
		return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
	return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

void address_make_wildcard(struct address *address)
{
	if (is_v6(address))
		address->v6.sin6_addr = in6addr_any;
	else
		address->v4.sin_addr.s_addr = INADDR_ANY;
}

static void take(struct address *address, const struct sockaddr *from)
{
	*address = (struct address){ .any.sa_family = from->sa_family };
	memcpy(address, from, address_length(address));
}

int address_bind(const struct address *address)
{
	int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	int on = 1;

	if (fd >= 0 && (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
			bind(fd, &address->any, address_length(address)))) {
		int error = errno;

		close(fd);
		errno = error;
		return -1;
	}
	return fd;
}

bool address_is_local(const struct address *address)
{
	struct address any_port = *address;
	int fd;

	if (address_is_loopback(address))
		return true;
	address_set_port(&any_port, 0);
	fd = address_bind(&any_port);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

struct address_text address_format(const struct address *address)
{
	char host[INET6_ADDRSTRLEN];
	struct address_text out;

	if (is_v6(address))
		inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof(host));
	else
		inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof(host));
	snprintf(out.text, sizeof(out.text), is_v6(address) ? "[%s]:%hu" : "%s:%hu", host,
		 (unsigned short)address_port(address));
	return out;
}

int address_resolve(const char *host, int family, unsigned int port, struct address *address,
		    struct text *why)
{
	struct addrinfo hints = { .ai_family = family, .ai_socktype = SOCK_STREAM }, *found;
	const char *digits = "0123456789.";
	bool numeric = strchr(host, ':') || !host[strspn(host, digits)];
	int error;

	hints.ai_flags = numeric ? AI_NUMERICHOST : 0;
	error = getaddrinfo(host, NULL, &hints, &found);
	if (error)
		return text_set(why, "cannot resolve the host \"%s\": %s", host,
				gai_strerror(error));
	take(address, found->ai_addr);
	freeaddrinfo(found);
	address_set_port(address, port);
	address->named = !numeric && strcasecmp(host, "localhost") != 0;
	return 0;
}

int address_parse(const char *text, int family, struct address *address, struct text *why)
{
	const char *colon = strrchr(text, ':');
	char host[NI_MAXHOST], *end;
	unsigned long port;
	size_t length;

	if (!colon || colon[1] < '0' || colon[1] > '9')
		return text_set(why, "it does not end in :PORT");
	port = strtoul(colon + 1, &end, 10);
	if (end[strspn(end, " \t\r\n")] || port > UINT16_MAX || (port && port < 1025))
		return text_set(why, "the port is not a number from 1025 to 65535");

	length = colon - text;
	if (length > 2 && text[0] == '[' && colon[-1] == ']') {
		text++;
		length -= 2;
	} else if (memchr(text, ':', length)) {
		return text_set(why, "an IPv6 address goes in square brackets");
	}
	if (!length || length >= sizeof(host))
		return text_set(why, "it names no host");
	memcpy(host, text, length);
	host[length] = '\0';
	return address_resolve(host, family, port, address, why);
}

/* Bridges and tunnels that a container engine made, which other hosts cannot reach. */
static bool is_host_only(const char *name)
{
	static const char *const prefixes[] = { "docker", "br-", "virbr", "cni", "podman", "lxc" };

	for (size_t i = 0; i < sizeof(prefixes) / sizeof(*prefixes); i++)
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}

/* Higher is better; 0 is unusable. */
static int merit(const struct ifaddrs *entry, const char *name, int family)
{
	struct address address;
	int reach = 3;

	if (!entry->ifa_addr || !(entry->ifa_flags & IFF_UP) ||
	    (entry->ifa_addr->sa_family != AF_INET && entry->ifa_addr->sa_family != AF_INET6))
		return 0;
	take(&address, entry->ifa_addr);
	if ((name[0] && strcmp(name, entry->ifa_name) != 0) ||
	    (family != AF_UNSPEC && family != address.any.sa_family))
		return 0;
	/* A link-local address needs an interface number, which differs from host to host. */
	if (is_v6(&address) && IN6_IS_ADDR_LINKLOCAL(&address.v6.sin6_addr))
		return 0;
	if (entry->ifa_flags & IFF_LOOPBACK)
		reach = 2;
	else if (is_host_only(entry->ifa_name) || !(entry->ifa_flags & IFF_RUNNING))
		reach = 1;
	return 2 * reach + !is_v6(&address);
}

int address_of_interface(const char *wanted, struct address *address, struct text *why)
{
	int family = AF_UNSPEC, best = 0;
	struct ifaddrs *list;
	char name[64], *suffix;

	snprintf(name, sizeof(name), "%s", wanted ?: "");
	suffix = strrchr(name, ':');
	if (suffix && (!strcmp(suffix, ":inet4") || !strcmp(suffix, ":inet6"))) {
		family = suffix[5] == '4' ? AF_INET : AF_INET6;
		*suffix = '\0';
	}

	if (!getifaddrs(&list)) {
		for (const struct ifaddrs *entry = list; entry; entry = entry->ifa_next) {
			int value = merit(entry, name, family);

			if (value > best) {
				best = value;
				take(address, entry->ifa_addr);
			}
		}
		freeifaddrs(list);
	}
	if (best)
		return 0;
	if (wanted)
		return text_set(
			why,
			"no such interface is up with an address; write NAME, NAME:inet4 or NAME:inet6");
	/* A job on one host needs no interface at all. */
	return address_resolve("127.0.0.1", AF_INET, 0, address, why);
}
