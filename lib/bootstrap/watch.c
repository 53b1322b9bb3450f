// SPDX-License-Identifier: MIT
/*
 * After init, the links between hubs carry news of PEs that are gone. The kernel's keepalive
 * watches them: unlike a heartbeat of ours, it goes on while a PE sits in a debugger.
 */
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/error.h"
#include "base/thread.h"
#include "bootstrap/node.h"

/* The largest that TCP_KEEPIDLE takes. */
#define PROBE_PERIOD_MAX 32767
#define LOOK_PERIOD (100 * NS_PER_MS)

/* Covers the list and the peers of the nodes on it. Never held around a call to a desk. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, bootstrap) watched;

/* The link fails between 5/8 and 7/8 of the timeout after it was cut. */
static void keep_alive(const struct peer *peer, unsigned int timeout_s)
{
	int on = 1, period = MIN(MAX(timeout_s / 8, 1), PROBE_PERIOD_MAX);
	unsigned int limit_ms = MIN(timeout_s * UINT64_C(750), INT32_MAX);

	setsockopt(peer->link.fd, IPPROTO_TCP, TCP_KEEPIDLE, &period, sizeof(period));
	setsockopt(peer->link.fd, IPPROTO_TCP, TCP_KEEPINTVL, &period, sizeof(period));
	setsockopt(peer->link.fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &limit_ms, sizeof(limit_ms));
	setsockopt(peer->link.fd, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof(on));
}

static void spread(struct bootstrap *node, const struct peer *source, enum wire_type type,
		   const void *body, size_t size)
{
	struct link_message message = { .type = type, .body = body, .size = size };
	uint64_t deadline = clock_now() + NS_PER_SECOND;
	struct peer *child;

	pthread_mutex_lock(&lock);
	if (node->watched && node->parent && node->parent != source)
		link_send(&node->parent->link, &message, deadline);
	for (child = node->watched ? TAILQ_FIRST(&node->children) : NULL; child;
	     child = TAILQ_NEXT(child, siblings))
		if (child != source)
			link_send(&child->link, &message, deadline);
	pthread_mutex_unlock(&lock);
}

void bootstrap_tell(struct bootstrap *node, const struct news *news, size_t count)
{
	spread(node, NULL, WIRE_NEWS, news, count * sizeof(*news));
}

void bootstrap_leave_word(struct bootstrap *node, uint32_t word)
{
	spread(node, NULL, WIRE_LAST_WORD, &word, sizeof(word));
}

/* The others come first, since hearing some news ends this process. */
static void pass_on(struct bootstrap *node, const struct peer *source, const void *body,
		    size_t size)
{
	struct news news;

	spread(node, source, WIRE_NEWS, body, size);
	for (size_t at = 0; at < size; at += sizeof(news)) {
		memcpy(&news, (const char *)body + at, sizeof(news));
		if (news.pe < (uint32_t)node->job.n_pes)
			node->desk.hear(node->desk.context, &news);
	}
}

/* Returns whether there may be more. Only this thread reads links, so a message stays valid. */
static bool listen_once(struct bootstrap *node)
{
	struct news end = { 0 };
	struct event event;
	bool happened;

	pthread_mutex_lock(&lock);
	happened = node_wait(node, 0, &event);
	if (happened && event.result != LINK_MESSAGE) {
		bool cut = event.peer->link.cut || event.result == LINK_BROKEN;

		end = (struct news){ cut ? NEWS_CUT_OFF : NEWS_HUB_ENDED, event.peer->pe,
				     event.peer->last_word };
		node_drop(node, event.peer);
	}
	pthread_mutex_unlock(&lock);
	if (!happened)
		return false;
	if (event.result != LINK_MESSAGE)
		pass_on(node, NULL, &end, sizeof(end));
	else if (event.message.type == WIRE_NEWS)
		pass_on(node, event.peer, event.message.body, event.message.size);
	else if (event.message.type == WIRE_LAST_WORD)
		event.peer->last_word = event.message.last_word;
	return true;
}

static void *run(void *argument)
{
	struct bootstrap *node = argument;
	struct pollfd fds[] = { { node->stop_fd, POLLIN, 0 }, { node->epoll_fd, POLLIN, 0 } };
	uint64_t next_look = clock_now() + LOOK_PERIOD;

	while (!fds[0].revents) {
		if (clock_now() >= next_look) {
			node->desk.look(node->desk.context);
			next_look = clock_now() + LOOK_PERIOD;
		}
		poll(fds, ARRAY_SIZE(fds), listen_once(node) ? 0 : poll_timeout(next_look));
	}
	return NULL;
}

static void before_fork(void)
{
	pthread_mutex_lock(&lock);
}

static void after_fork(void)
{
	pthread_mutex_unlock(&lock);
}

/* A child that kept the links open would hide its parent's death. */
static void close_in_child(void)
{
	struct bootstrap *node;
	struct peer *child;

	LIST_FOREACH(node, &watched, all_watched) {
		node->watched = false;
		if (node->parent)
			close(node->parent->link.fd);
		TAILQ_FOREACH(child, &node->children, siblings)
			close(child->link.fd);
	}
	LIST_INIT(&watched);
	after_fork();
}

static void watch_for_forks(void)
{
	pthread_atfork(before_fork, after_fork, close_in_child);
}

int bootstrap_watch(struct bootstrap *node, const struct news_desk *desk)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct peer *child;
	int error;

	if (node->epoll_fd < 0)
		return 0;
	pthread_once(&once, watch_for_forks);
	if (node->parent)
		keep_alive(node->parent, node->meeting.timeout_s);
	TAILQ_FOREACH(child, &node->children, siblings)
		keep_alive(child, node->meeting.timeout_s);

	pthread_mutex_lock(&lock);
	node->desk = *desk;
	node->stop_fd = eventfd(0, EFD_CLOEXEC);
	error = node->stop_fd < 0 ? errno :
				    thread_start(&node->watcher, "aclshmem-hosts", run, node);
	node->watched = !error;
	if (node->watched)
		LIST_INSERT_HEAD(&watched, node, all_watched);
	pthread_mutex_unlock(&lock);
	if (!error)
		return 0;
	if (node->stop_fd >= 0)
		close(node->stop_fd);
	return error_report(ACLSHMEM_INNER_ERROR, "init: cannot watch the other hosts: %s",
			    strerror(error));
}

void bootstrap_unwatch(struct bootstrap *node)
{
	if (!node->watched)
		return;
	eventfd_write(node->stop_fd, 1);
	thread_join(node->watcher);
	close(node->stop_fd);
	pthread_mutex_lock(&lock);
	node->watched = false;
	LIST_REMOVE(node, all_watched);
	pthread_mutex_unlock(&lock);
}
