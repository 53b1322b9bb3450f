// SPDX-License-Identifier: MIT
#include "bootstrap/node.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/error.h"
#include "base/log.h"
#include "base/status.h"

/* How often a waiting PE says so, for hang reports. */
#define STATUS_PERIOD (250 * NS_PER_MS)

/* Connections kept beyond one for each PE. Past that, the oldest that has not joined goes. */
#define SPARE_CHILDREN 64

bool is_same_user(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) && peer.uid == geteuid();
}

static bool poll_for(struct bootstrap *node, int operation, int fd, uint32_t events,
		     enum endpoint *endpoint)
{
	struct epoll_event event = { .events = events, .data.ptr = endpoint };

	return !epoll_ctl(node->epoll_fd, operation, fd, &event);
}

static struct peer *peer_new(struct bootstrap *node, int fd, bool remote, bool is_parent)
{
	const struct proof *proof = remote || node->meeting.tls_demanded ? &node->proof : NULL;
	struct peer *peer = malloc(sizeof(*peer));
	int on = 1;

	if (!peer) {
		close(fd);
		return NULL;
	}
	*peer = (struct peer){ .remote = remote, .connecting = remote && is_parent, .pe = -1 };
	if (remote)
		setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
	if (link_open(&peer->link, fd, proof, !is_parent)) {
		if (poll_for(node, EPOLL_CTL_ADD, fd, peer->connecting ? EPOLLOUT : EPOLLIN,
			     &peer->endpoint))
			return peer;
		link_close(&peer->link);
	}
	free(peer);
	return NULL;
}

bool node_add_parent(struct bootstrap *node, int fd, bool remote)
{
	node->parent = peer_new(node, fd, remote, true);
	/* Reading is what starts a TLS handshake. */
	if (!remote)
		node->unread = node->parent;
	return node->parent;
}

void node_drop(struct bootstrap *node, struct peer *peer)
{
	if (peer == node->parent) {
		node->parent = NULL;
	} else {
		TAILQ_REMOVE(&node->children, peer, siblings);
		node->n_children--;
	}
	if (peer == node->unread)
		node->unread = NULL;
	/* Closing is not enough while a forked child holds the socket. */
	epoll_ctl(node->epoll_fd, EPOLL_CTL_DEL, peer->link.fd, NULL);
	link_close(&peer->link);
	free(peer);
}

bool node_listen(struct bootstrap *node, struct listener *listener, int fd)
{
	int error;

	listener->endpoint = ENDPOINT_LISTENER;
	if (!listen(fd, ACLSHMEM_MAX_PES) &&
	    poll_for(node, EPOLL_CTL_ADD, fd, EPOLLIN, &listener->endpoint)) {
		listener->fd = fd;
		return true;
	}
	error = errno;
	close(fd);
	errno = error;
	return false;
}

static void close_listener(struct bootstrap *node, struct listener *listener)
{
	if (listener->fd < 0)
		return;
	epoll_ctl(node->epoll_fd, EPOLL_CTL_DEL, listener->fd, NULL);
	/* A socket given in sockFd lives on in its owner, and must not go on listening. */
	shutdown(listener->fd, SHUT_RDWR);
	close(listener->fd);
	listener->fd = -1;
}

static bool is_stranger(const struct peer *child)
{
	return child->pe < 0;
}

static bool is_local(const struct peer *child)
{
	return !child->remote;
}

/* Drops up to @most, oldest first, of the children that @unwanted picks (NULL: any). */
static int drop_children(struct bootstrap *node, bool (*unwanted)(const struct peer *), int most)
{
	struct peer *child, *next;
	int dropped = 0;

	for (child = TAILQ_FIRST(&node->children); child && dropped < most; child = next) {
		next = TAILQ_NEXT(child, siblings);
		if (!unwanted || unwanted(child)) {
			node_drop(node, child);
			dropped++;
		}
	}
	return dropped;
}

void node_stop_listening(struct bootstrap *node)
{
	close_listener(node, &node->local);
	close_listener(node, &node->tcp);
	drop_children(node, is_stranger, INT_MAX);
	node->expecting = false;
	text_clear(&node->obstacle);
}

void node_disconnect(struct bootstrap *node)
{
	node_stop_listening(node);
	if (node->parent)
		node_drop(node, node->parent);
	drop_children(node, NULL, INT_MAX);
	if (node->epoll_fd >= 0)
		close(node->epoll_fd);
	node->epoll_fd = -1;
}

void node_keep_only_hosts(struct bootstrap *node)
{
	if (!node->is_hub || node->job.n_hosts == 1)
		node_disconnect(node);
	else
		drop_children(node, is_local, INT_MAX);
}

/* A PE that is dropped before its welcome simply comes again. */
static void accept_child(struct bootstrap *node, struct listener *listener)
{
	int fd = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	bool remote = listener == &node->tcp;
	struct peer *child;

	if (fd < 0) {
		if ((errno == EMFILE || errno == ENFILE) && !drop_children(node, is_stranger, 1))
			node_fail(
				node, ACLSHMEM_INNER_ERROR, 0,
				"PE %d has no file descriptors left for its host's PEs; raise ulimit -n",
				node->meeting.my_pe);
		return;
	}
	if (!remote && !is_same_user(fd)) {
		text_set(&node->obstacle, "a process of another user was turned away");
		close(fd);
		return;
	}
	if (node->n_children >= node->meeting.n_pes + SPARE_CHILDREN)
		drop_children(node, is_stranger, 1);
	child = peer_new(node, fd, remote, false);
	if (child) {
		TAILQ_INSERT_TAIL(&node->children, child, siblings);
		node->n_children++;
	}
}

static bool finish_connecting(struct bootstrap *node, struct peer *peer, struct text *why)
{
	int error = 0;
	socklen_t size = sizeof(error);

	getsockopt(peer->link.fd, SOL_SOCKET, SO_ERROR, &error, &size);
	if (error)
		text_set(why, "%s", strerror(error));
	peer->connecting = false;
	return !error && poll_for(node, EPOLL_CTL_MOD, peer->link.fd, EPOLLIN, &peer->endpoint);
}

bool node_wait(struct bootstrap *node, uint64_t until, struct event *event)
{
	struct peer *peer = node->unread;
	struct epoll_event ready;

	if (!peer) {
		/* One at a time, since handling an event may free any peer. */
		if (epoll_wait(node->epoll_fd, &ready, 1, poll_timeout(until)) != 1 ||
		    !ready.data.ptr)
			return false;
		if (*(enum endpoint *)ready.data.ptr == ENDPOINT_LISTENER) {
			accept_child(node, ready.data.ptr);
			return false;
		}
		peer = ready.data.ptr;
	}
	event->peer = peer;
	if (peer->connecting && !finish_connecting(node, peer, &event->why))
		event->result = LINK_CLOSED;
	else
		event->result = link_receive(&peer->link, &event->message, &event->why);
	node->unread = event->result == LINK_MESSAGE ? peer : NULL;
	return event->result != LINK_IDLE;
}

void node_send(struct bootstrap *node, struct peer *to, enum wire_type type, const void *body,
	       size_t size)
{
	link_send(&to->link, &(struct link_message){ .type = type, .body = body, .size = size },
		  node->deadline);
}

void node_send_down(struct bootstrap *node, bool remote, const struct link_message *message)
{
	struct peer *child;

	TAILQ_FOREACH(child, &node->children, siblings)
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow TAILQ_REMOVE. */
		if (child->pe >= 0 && child->remote == remote)
			link_send(&child->link, message, node->deadline);
}

void node_fail(struct bootstrap *node, int code, uint64_t grace, const char *format, ...)
{
	uint64_t end = clock_now() + grace;
	va_list args;

	if (!node->failure.code) {
		node->failure.code = code;
		va_start(args, format);
		vsnprintf(node->failure.text, sizeof(node->failure.text), format, args);
		va_end(args);
		if (node->parent && node->parent->told)
			node_send(node, node->parent, WIRE_FAIL, &node->failure,
				  sizeof(node->failure));
	}
	if (end < node->deadline)
		node->deadline = end;
	if (!grace)
		node->phase_done = true;
}

static void lose_stranger(struct bootstrap *node, const struct event *event)
{
	static const char refusal[] = "aclshmem: refused\n";

	if (event->result == LINK_CLOSED)
		return;
	text_set(&node->obstacle, "a connection was refused (%s)", event->why.chars);
	log_message(LOG_DEBUG, "init: %s", node->obstacle.chars);
	/* Junk in either protocol, so that a PE with the wrong one gives up and says so. */
	send(event->peer->link.fd, refusal, sizeof(refusal) - 1, MSG_NOSIGNAL);
}

static void lose_unmet_parent(struct bootstrap *node, const struct event *event)
{
	const struct meeting *meeting = &node->meeting;

	if (event->result == LINK_CLOSED)
		node->obstacle = event->why;
	else
		node_fail(
			node, ACLSHMEM_INNER_ERROR, 0, "PE %d and %s%s refused each other (%s); %s",
			meeting->my_pe, node->is_hub ? "PE 0 at " : "the first PE on its host",
			node->is_hub ? address_format(&meeting->address).text : "",
			event->why.chars,
			meeting->tls_demanded ?
				"all PEs need TLS on, and certificates that the others accept" :
			!node->is_hub	    ? "all PEs need the same release and TLS setting" :
			meeting->has_secret ? "all PEs need the same unique id" :
					      "ACLSHMEM_JOB_SECRET must be the same on all hosts");
}

static void lose_peer(struct bootstrap *node, const struct event *event)
{
	struct peer *peer = event->peer;
	bool met = peer->pe >= 0, is_parent = peer == node->parent;
	uint64_t grace = is_parent ? 0 : GRACE_AFTER_DEATH;

	if (!met && is_parent)
		lose_unmet_parent(node, event);
	else if (!met)
		lose_stranger(node, event);
	else if (event->result == LINK_CLOSED)
		node_fail(node, ACLSHMEM_INNER_ERROR, grace, "PE %d died during init%s", peer->pe,
			  peer->remote ? ", or the link to its host was cut" : "");
	else
		node_fail(node, ACLSHMEM_INNER_ERROR, grace, "the link to PE %d is broken: %s",
			  peer->pe, event->why.chars);
	node_drop(node, peer);
}

static void handle(struct bootstrap *node, const struct phase *phase, void *state,
		   struct event *event)
{
	const struct wire_message *message = &event->message;

	if (event->result != LINK_MESSAGE) {
		lose_peer(node, event);
	} else if (message->type == WIRE_FAIL && event->peer == node->parent) {
		node->failure = message->fail;
		node->phase_done = true;
	} else if (message->type == WIRE_FAIL && event->peer->pe >= 0) {
		node_fail(node, message->fail.code, GRACE_AFTER_DEATH, "%s", message->fail.text);
	} else if (!phase->receive(node, state, event->peer, message)) {
		text_set(&event->why, "a message came out of turn");
		event->result = LINK_BROKEN;
		lose_peer(node, event);
	}
}

/* Each level outwaits the one above it, which knows more about who is late. */
static uint64_t time_up(const struct bootstrap *node)
{
	const struct peer *child;
	bool late_here = false;

	if (node->failure.code)
		return node->deadline;
	if (!node->is_hub)
		return node->deadline + (node->parent ? 2 * NS_PER_SECOND : 0);
	if (!node->job.n_pes)
		return node->deadline + (node->parent && node->parent->pe >= 0 ? NS_PER_SECOND : 0);
	/* After the join, it is a PE's own hub that knows. */
	TAILQ_FOREACH(child, &node->children, siblings)
		late_here |= !child->told && !child->remote;
	return node->deadline + (late_here    ? 0 :
				 node->parent ? 3 * NS_PER_SECOND / 2 :
						NS_PER_SECOND);
}

static void expire(struct bootstrap *node, const struct phase *phase, void *state)
{
	const char *obstacle = node->obstacle.chars;
	struct text who;

	phase->awaited(node, state, &who);
	node->expecting = false;
	node_fail(node, ACLSHMEM_INNER_ERROR, GRACE_AFTER_DEATH,
		  "timed out waiting for %s (n_pes is %d)%s%s", who.chars, node->meeting.n_pes,
		  *obstacle ? "; " : "", obstacle);
}

static void publish_status(const struct bootstrap *node, const struct phase *phase, void *state,
			   struct status_slot **slot, uint64_t since)
{
	struct text who, text;

	phase->awaited(node, state, &who);
	text_set(&text, "init: waiting for %s", who.chars);
	status_blocked(slot, since, text.chars);
}

static int give_verdict(struct bootstrap *node)
{
	struct link_message verdict = { .type = WIRE_FAIL,
					.body = &node->failure,
					.size = sizeof(node->failure) };

	/* First, so that a PE which tries again at once does not find this meeting. */
	node_stop_listening(node);
	node_send_down(node, true, &verdict);
	node_send_down(node, false, &verdict);
	node_disconnect(node);
	return error_report(node->failure.code, "init: %s", node->failure.text);
}

int node_run(struct bootstrap *node, const struct phase *phase, void *state)
{
	uint64_t since = clock_now(), publish_at = since + STATUS_PERIOD;
	struct status_slot *slot = NULL;
	struct event event;

	node->phase_done = false;
	while (!node->phase_done) {
		uint64_t wake = phase->step(node, state), end = time_up(node);

		if (node->phase_done || (node->failure.code && !node->parent && !node->expecting))
			break;
		wake = MIN(wake, publish_at);
		if (node_wait(node, MIN(wake, end), &event)) {
			handle(node, phase, state, &event);
		} else if (clock_now() >= end) {
			if (node->failure.code)
				break;
			expire(node, phase, state);
		} else if (clock_now() >= publish_at) {
			publish_status(node, phase, state, &slot, since);
			/* Only a hub's story changes, and a host may have thousands of the others. */
			publish_at = node->is_hub ? clock_now() + STATUS_PERIOD : NO_DEADLINE;
		}
	}
	status_unblocked(&slot);
	return node->failure.code ? give_verdict(node) : 0;
}
