// SPDX-License-Identifier: MIT
#include "bootstrap/link.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"

#define CHUNK 16384

union fd_control {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(BOOTSTRAP_FDS * sizeof(int))];
};

bool buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
	if (size > buffer->room - buffer->size) {
		size_t room = 2 * buffer->size + size;
		char *grown = realloc(buffer->bytes, room);

		if (!grown)
			return false;
		buffer->bytes = grown;
		buffer->room = room;
	}
	if (size)
		memcpy(buffer->bytes + buffer->size, bytes, size);
	buffer->size += size;
	return true;
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->bytes);
	*buffer = (struct buffer){ 0 };
}

int poll_timeout(uint64_t deadline)
{
	uint64_t now = clock_now();
	uint64_t ms = deadline > now ? (deadline - now - 1) / NS_PER_MS + 1 : 0;

	return ms < INT_MAX ? (int)ms : INT_MAX;
}

bool link_open(struct link *link, int fd, const struct proof *proof, bool server)
{
	*link = (struct link){ .fd = fd, .limit = sizeof(struct wire_fail) };
	if (!proof)
		return true;
	link->tls = proof->tls;
	link->session = proof->tls->session_new(proof->context, server);
	if (!link->session)
		close(fd);
	return link->session;
}

void link_close(struct link *link)
{
	if (link->session)
		link->tls->session_free(link->session);
	while (link->n_fds)
		close(link->fds[--link->n_fds]);
	buffer_free(&link->in);
	close(link->fd);
}

bool link_is_ready(const struct link *link)
{
	return !link->session || link->tls->established(link->session);
}

bool link_take_fds(struct link *link, int *fds, int count)
{
	if (link->n_fds != count)
		return false;
	memcpy(fds, link->fds, count * sizeof(int));
	link->n_fds = 0;
	return true;
}

static void note_error(struct link *link, int error)
{
	link->cut |= error && error != ECONNRESET && error != EPIPE;
}

/* What is left to send of one message. The descriptors go with its first byte. */
struct sending {
	const int *fds;
	int n_fds;
	uint64_t deadline;
};

static ssize_t send_some(int fd, const char *bytes, size_t size, const struct sending *sending)
{
	struct iovec part = { (void *)bytes, size };
	struct msghdr header = { .msg_iov = &part, .msg_iovlen = 1 };
	size_t fd_bytes = sending->n_fds * sizeof(int);
	union fd_control control = { .bytes = { 0 } };

	if (fd_bytes) {
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		control.header.cmsg_len = CMSG_LEN(fd_bytes);
		memcpy(CMSG_DATA(&control.header), sending->fds, fd_bytes);
		header.msg_control = &control;
		header.msg_controllen = CMSG_SPACE(fd_bytes);
	}
	return sendmsg(fd, &header, MSG_NOSIGNAL);
}

static bool send_raw(struct link *link, const char *bytes, size_t size, struct sending *sending)
{
	while (size) {
		ssize_t done = send_some(link->fd, bytes, size, sending);
		struct pollfd room = { .fd = link->fd, .events = POLLOUT };

		if (done > 0) {
			bytes += done;
			size -= done;
			sending->n_fds = 0;
		} else if ((errno != EAGAIN && errno != ETOOMANYREFS) ||
			   clock_now() >= sending->deadline) {
			note_error(link, errno);
			return false;
		} else if (errno == EAGAIN) {
			poll(&room, 1, poll_timeout(sending->deadline));
		} else {
			/* This user has too many descriptors in flight, until other PEs take theirs. */
			poll(NULL, 0, 1);
		}
	}
	return true;
}

static bool flush_tls(struct link *link, struct sending *sending)
{
	char bytes[CHUNK];
	size_t size;

	while ((size = link->tls->drain(link->session, bytes, sizeof(bytes))))
		if (!send_raw(link, bytes, size, sending))
			return false;
	return true;
}

static bool send_plain(struct link *link, const char *bytes, size_t size, struct sending *sending)
{
	if (!link->session)
		return send_raw(link, bytes, size, sending);
	return link->tls->write(link->session, bytes, size) && flush_tls(link, sending);
}

void link_send(struct link *link, const struct link_message *message, uint64_t deadline)
{
	struct wire_header header = { WIRE_MAGIC, message->type, message->size };
	struct sending sending = { message->fds, message->n_fds, deadline };
	size_t filled = sizeof(header), sent = 0;
	char bytes[CHUNK];

	memcpy(bytes, &header, sizeof(header));
	do {
		size_t left = message->size - sent;
		size_t size = left < CHUNK - filled ? left : CHUNK - filled;

		if (size)
			memcpy(bytes + filled, (const char *)message->body + sent, size);
		if (!send_plain(link, bytes, filled + size, &sending)) {
			shutdown(link->fd, SHUT_RDWR);
			return;
		}
		sent += size;
		filled = 0;
	} while (sent < message->size);
}

static void keep_fds(struct link *link, struct msghdr *header)
{
	struct cmsghdr *control = CMSG_FIRSTHDR(header);

	if (!control || control->cmsg_level != SOL_SOCKET || control->cmsg_type != SCM_RIGHTS)
		return;
	for (size_t at = 0; CMSG_LEN(at) < control->cmsg_len; at += sizeof(int)) {
		int fd;

		memcpy(&fd, CMSG_DATA(control) + at, sizeof(fd));
		if (link->n_fds < BOOTSTRAP_FDS)
			link->fds[link->n_fds++] = fd;
		else
			close(fd);
	}
}

static ssize_t receive_raw(struct link *link, char bytes[CHUNK])
{
	struct iovec part = { bytes, CHUNK };
	union fd_control control;
	struct msghdr header = { .msg_iov = &part,
				 .msg_iovlen = 1,
				 .msg_control = &control,
				 .msg_controllen = sizeof(control) };
	ssize_t size = recvmsg(link->fd, &header, MSG_CMSG_CLOEXEC);

	if (size > 0)
		keep_fds(link, &header);
	return size;
}

/* Reads what TLS has ready. Its answers, alerts included, are small and never wait for room. */
static int decrypt(struct link *link, char bytes[CHUNK], struct text *why)
{
	int size = link->tls->read(link->session, bytes, CHUNK, why);

	flush_tls(link, &(struct sending){ 0 });
	return size;
}

/* Returns LINK_MESSAGE if there are more plain bytes. */
static enum link_result fill(struct link *link, struct text *why)
{
	char bytes[CHUNK];
	ssize_t size = link->session ? decrypt(link, bytes, why) : 0;

	/* One read only, so that a peer which floods its handshake cannot hold the caller here. */
	if (!size) {
		size = receive_raw(link, bytes);
		if (size < 0 && errno == EAGAIN)
			return LINK_IDLE;
		if (size <= 0) {
			note_error(link, size ? errno : 0);
			text_set(why, "%s", size ? strerror(errno) : "the connection was closed");
			return LINK_CLOSED;
		}
		if (link->session)
			size = link->tls->feed(link->session, bytes, size) ?
				       decrypt(link, bytes, why) :
				       text_set(why, "out of memory");
	}
	if (size > 0 && !buffer_append(&link->in, bytes, size))
		size = text_set(why, "out of memory");
	if (size < 0)
		return LINK_BROKEN;
	return size ? LINK_MESSAGE : LINK_IDLE;
}

enum link_result link_receive(struct link *link, struct wire_message *message, struct text *why)
{
	struct buffer *in = &link->in;

	for (;;) {
		size_t left = in->size - link->used;
		ptrdiff_t length =
			left ? wire_parse(in->bytes + link->used, left, link->limit, message) : 0;
		enum link_result result;

		if (length > 0) {
			link->used += length;
			return LINK_MESSAGE;
		}
		if (length < 0) {
			text_set(
				why,
				"it does not speak this release's protocol, or only one side has TLS on");
			return LINK_BROKEN;
		}
		if (!left) {
			buffer_free(in);
		} else if (link->used) {
			memmove(in->bytes, in->bytes + link->used, left);
			in->size = left;
		}
		link->used = 0;
		result = fill(link, why);
		if (result != LINK_MESSAGE)
			return result;
	}
}
