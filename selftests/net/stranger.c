// SPDX-License-Identifier: GPL-2.0-only
/*
 * Bad input for the rendezvous socket of a job that the test has started.
 *
 *	stranger junk|stall|join|squat @ABSTRACT-NAME|LOOPBACK-PORT
 *
 * It prints what happened and then keeps its sockets open until it is killed.
 */
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "../../lib/bootstrap/wire.h"

/* More than the library keeps. */
#define CONNECTIONS 200

static int open_socket(const char *where, bool as_server)
{
	struct sockaddr_in tcp = { .sin_family = AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	struct sockaddr_un local = { .sun_family = AF_UNIX };
	struct sockaddr *address = (struct sockaddr *)&tcp;
	socklen_t length = sizeof(tcp);
	int fd;

	tcp.sin_port = htons(strtol(where, NULL, 10));
	if (where[0] == '@') {
		snprintf(local.sun_path + 1, sizeof(local.sun_path) - 1, "%s", where + 1);
		address = (struct sockaddr *)&local;
		length = offsetof(struct sockaddr_un, sun_path) + strlen(where);
	}
	fd = socket(address->sa_family, SOCK_STREAM, 0);
	if (fd < 0 || (as_server ? bind(fd, address, length) || listen(fd, 8) :
				   connect(fd, address, length))) {
		perror(where);
		exit(1);
	}
	return fd;
}

static void send_junk(int fd, unsigned int seed)
{
	uint32_t words[256];

	for (size_t i = 0; i < 256; i++)
		words[i] = rand_r(&seed) * 3u;
	/* Half of it gets past the first check. */
	if (seed % 2) {
		words[0] = WIRE_MAGIC;
		words[1] %= WIRE_TYPES + 1;
		words[2] %= seed % 3 ? 64 : UINT32_MAX;
	}
	send(fd, words, 1 + rand_r(&seed) % sizeof(words), MSG_NOSIGNAL);
}

/* Exactly what the real PE 1 of 2 would send. */
static void join(int fd)
{
	struct {
		struct wire_header header;
		struct wire_join join;
	} __attribute__((packed)) message = {
		{ WIRE_MAGIC, WIRE_JOIN, sizeof(message.join) },
		{ .pe = 1, .n_pes = 2, .heap_size = 4 << 20, .patience_ms = 60000 },
	};
	uint32_t answer = 0;

	send(fd, &message, sizeof(message), MSG_NOSIGNAL);
	recv(fd, &answer, sizeof(answer), MSG_WAITALL);
	puts(answer == WIRE_MAGIC ? "welcomed" : "turned away");
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 1;
	if (!strcmp(argv[1], "squat")) {
		open_socket(argv[2], true);
	} else if (!strcmp(argv[1], "join")) {
		join(open_socket(argv[2], false));
	} else {
		for (int i = 0; i < CONNECTIONS; i++) {
			int fd = open_socket(argv[2], false);

			if (!strcmp(argv[1], "junk"))
				send_junk(fd, i);
			else
				send(fd, &(uint32_t){ WIRE_MAGIC }, i % 5, MSG_NOSIGNAL);
		}
	}
	puts("done");
	fflush(stdout);
	pause();
	return 0;
}
