/* SPDX-License-Identifier: MIT */
/* Messages over a non-blocking stream socket, unix or TCP, with or without TLS. */
#ifndef BOOTSTRAP_LINK_H
#define BOOTSTRAP_LINK_H

#include "bootstrap/proof.h"
#include "bootstrap/wire.h"

struct buffer {
	char *bytes;
	size_t size, room;
};

/* False if memory ran out. */
bool buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_free(struct buffer *buffer);

struct link {
	int fd;
	const struct tls_plugin *tls;
	struct tls_session *session;
	/* Plain bytes received, of which the first @used have been handed out. */
	struct buffer in;
	size_t used;
	/* The largest body accepted; the owner raises it for a peer that it has admitted. */
	size_t limit;
	/* It ended with no word from the other kernel. */
	bool cut;
	/* Descriptors received and not yet taken. */
	int fds[BOOTSTRAP_FDS], n_fds;
};

struct link_message {
	enum wire_type type;
	const void *body;
	size_t size;
	const int *fds;
	int n_fds;
};

enum link_result {
	LINK_MESSAGE,
	LINK_IDLE,
	LINK_CLOSED,
	/* Junk, or a TLS failure. */
	LINK_BROKEN,
};

/* Takes @fd, even when it fails. @proof is NULL for no TLS. */
bool link_open(struct link *link, int fd, const struct proof *proof, bool server);
void link_close(struct link *link);

/* Whether the TLS handshake, which link_receive() advances, is over. */
bool link_is_ready(const struct link *link);

/* Never blocks. The message is valid until the next call; call again until there is none. */
enum link_result link_receive(struct link *link, struct wire_message *message, struct text *why);

/* Moves the received descriptors to @fds, if there are exactly @count. */
bool link_take_fds(struct link *link, int *fds, int count);

/*
 * Waits for room until @deadline. A failure shuts the link down, so callers may leave it to
 * link_receive(), which first delivers whatever the peer said before it went.
 */
void link_send(struct link *link, const struct link_message *message, uint64_t deadline);

/* A poll(2) timeout that ends no earlier than @deadline. */
int poll_timeout(uint64_t deadline);

#endif
