// SPDX-License-Identifier: MIT
/* The first phase: the tree forms, the root counts the PEs, and the layout comes down. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/error.h"
#include "base/log.h"
#include "bootstrap/node.h"

/* A job that is complete on one host by then never opens a TCP port. */
#define LOCAL_WAIT (50 * NS_PER_MS)
#define WARN_WAIT (5 * NS_PER_SECOND)
#define RETRY_MAX (100 * NS_PER_MS)
/* Descriptors that a hub leaves to the program. */
#define SPARE_FDS 256

struct joining {
	const struct bootstrap_request *request;
	/* This PE's, with what a hub has merged in from others. */
	struct wire_join own;
	bool root_is_here;
	uint64_t next_try, retry_delay;

	/* The rest is a hub's. */
	bool *present;
	/* The PE that speaks for each PE's host. */
	uint16_t *hub_of;
	int n_present, n_arrivals, n_expected;
	int backend_pe;
	/* PE 0's sockFd. */
	int bound_fd;
	uint64_t listen_at, warn_at;
};

static void send_join(struct bootstrap *node, const struct joining *joining, int pe)
{
	uint64_t now = clock_now();
	struct wire_join join = joining->own;
	struct link_message message = { WIRE_JOIN, &join, sizeof(join), &node->meeting.bound_fd,
					node->meeting.bound_fd >= 0 };

	join.pe = pe;
	join.patience_ms = node->deadline > now ? (node->deadline - now) / NS_PER_MS : 0;
	link_send(&node->parent->link, &message, node->deadline);
}

static bool agrees(struct bootstrap *node, const struct joining *joining,
		   const struct wire_join *join, bool remote)
{
	const struct wire_join *own = &joining->own;
	const int code = ACLSHMEM_INNER_ERROR;

	if (join->n_pes != own->n_pes)
		node_fail(node, code, GRACE_AFTER_MISTAKE,
			  "n_pes differs: PE %u gave %u and PE %u gave %u", own->pe, own->n_pes,
			  join->pe, join->n_pes);
	else if (join->instance_id != own->instance_id)
		node_fail(node, code, GRACE_AFTER_MISTAKE,
			  "instance_id differs: PE %u gave %" PRIu64 " and PE %u gave %" PRIu64,
			  own->pe, own->instance_id, join->pe, join->instance_id);
	else if (joining->present[join->pe])
		node_fail(
			node, code, GRACE_AFTER_MISTAKE,
			"duplicate rank: two processes claim to be PE %u; give each its own my_pe, and each job its own port",
			join->pe);
	else if (join->heap_size != own->heap_size)
		node_fail(node, code, GRACE_AFTER_MISTAKE,
			  "heap sizes differ: PE %u asked for %" PRIu64
			  " bytes and PE %u for %" PRIu64
			  "; local_mem_size or ACLSHMEM_HEAP_SIZE must be the same on all PEs",
			  own->pe, own->heap_size, join->pe, join->heap_size);
	else if (!remote && join->backend && own->backend && join->backend != own->backend)
		node_fail(
			node, code, GRACE_AFTER_MISTAKE,
			"PE %d and PE %u share a host but name different back ends in ACLSHMEM_BACKEND",
			joining->backend_pe, join->pe);
	else
		return true;
	return false;
}

/* @from is NULL for the hub's own PE. */
static void admit(struct bootstrap *node, struct joining *joining, const struct peer *from,
		  const struct wire_join *join)
{
	uint64_t now = clock_now(), deadline = now + join->patience_ms * NS_PER_MS;
	bool remote = from && from->remote;

	if ((int)join->n_pes > joining->n_expected)
		joining->n_expected = join->n_pes;
	node->expecting = ++joining->n_arrivals < joining->n_expected;
	if (from && deadline < node->deadline && !node->failure.code)
		node->deadline = deadline;
	if (!join->pe && !remote)
		joining->listen_at = now + LOCAL_WAIT;
	if (!agrees(node, joining, join, remote))
		return;

	joining->present[join->pe] = true;
	joining->hub_of[join->pe] = remote ? from->pe : node->meeting.my_pe;
	joining->n_present++;
	joining->own.networked |= join->networked;
	if (!remote && join->backend) {
		joining->own.backend = join->backend;
		joining->backend_pe = join->pe;
	}
	if (node->parent && node->parent->told)
		send_join(node, joining, join->pe);
}

static void make_room_for_sockets(int n_pes)
{
	rlim_t needed = (rlim_t)n_pes + SPARE_FDS;
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= needed)
		return;
	limit.rlim_cur = needed < limit.rlim_max ? needed : limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static void become_hub(struct bootstrap *node, struct joining *joining)
{
	node->is_hub = true;
	if (node->meeting.n_pes > 1)
		make_room_for_sockets(node->meeting.n_pes);
	if (node->meeting.bound_fd >= 0)
		joining->bound_fd = fcntl(node->meeting.bound_fd, F_DUPFD_CLOEXEC, 0);
	joining->next_try = 0;
	admit(node, joining, NULL, &joining->own);
}

/* The leading NUL makes it abstract: it needs no file, and ends with its process. */
static socklen_t socket_name(const struct bootstrap *node, const struct joining *joining,
			     struct sockaddr_un *name)
{
	*name = (struct sockaddr_un){ .sun_family = AF_UNIX };
	snprintf(name->sun_path + 1, sizeof(name->sun_path) - 1, "aclshmem/%u/%" PRIu64 "/%s",
		 geteuid(), joining->own.instance_id, node->meeting.name);
	return offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name->sun_path + 1);
}

/* Becomes the hub or connects to it. Returns false, with errno set, if neither can ever work. */
static bool find_hub(struct bootstrap *node, struct joining *joining)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), error;
	struct sockaddr_un name;
	socklen_t length = socket_name(node, joining, &name);

	if (fd < 0)
		return false;
	if (!bind(fd, (struct sockaddr *)&name, length)) {
		if (!node_listen(node, &node->local, fd))
			return false;
		become_hub(node, joining);
		return true;
	}
	if (errno != EADDRINUSE || connect(fd, (struct sockaddr *)&name, length)) {
		error = errno;
		text_set(&node->obstacle, "the socket @%s: %s", name.sun_path + 1, strerror(error));
		close(fd);
		errno = error;
		/* A hub that is about to listen, has just finished, or is swamped. */
		return error == ECONNREFUSED || error == EAGAIN;
	}
	if (is_same_user(fd))
		return node_add_parent(node, fd, false);
	close(fd);
	node_fail(
		node, ACLSHMEM_INNER_ERROR, 0,
		"a process of another user holds this job's socket @%s; use another port, or a unique id",
		name.sun_path + 1);
	return true;
}

static bool dial_root(struct bootstrap *node)
{
	const struct address *root = &node->meeting.address;
	struct text why;
	int fd;

	if (proof_load(&node->proof, &node->meeting, &why)) {
		node_fail(node, ACLSHMEM_INNER_ERROR, 0, "%s", why.chars);
		return true;
	}
	fd = socket(root->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0)
		return false;
	if (!connect(fd, &root->any, address_length(root)) || errno == EINPROGRESS)
		return node_add_parent(node, fd, true);
	text_set(&node->obstacle, "%s", strerror(errno));
	close(fd);
	return true;
}

static bool needs_parent(const struct bootstrap *node, const struct joining *joining)
{
	return !node->parent && !(node->is_hub && joining->root_is_here) && !node->job.n_pes;
}

static void find_parent(struct bootstrap *node, struct joining *joining, uint64_t now)
{
	joining->next_try = now + joining->retry_delay;
	if (joining->retry_delay < RETRY_MAX)
		joining->retry_delay += joining->retry_delay / 2 + 50 * NS_PER_US;
	if (node->is_hub ? !dial_root(node) : !find_hub(node, joining))
		node_fail(node, ACLSHMEM_INNER_ERROR, 0, "PE %d cannot open a socket: %s",
			  node->meeting.my_pe, strerror(errno));
}

/* Our own join goes first: it tells the parent who is speaking. */
static void greet_parent(struct bootstrap *node, const struct joining *joining)
{
	send_join(node, joining, node->meeting.my_pe);
	for (int pe = 0; node->is_hub && pe < node->meeting.n_pes; pe++)
		if (joining->present[pe] && pe != node->meeting.my_pe)
			send_join(node, joining, pe);
	if (node->failure.code)
		node_send(node, node->parent, WIRE_FAIL, &node->failure, sizeof(node->failure));
	node->parent->told = true;
}

/* Failing to listen fails nothing yet: the missing PEs may be on this host, and merely late. */
static int listen_for_hosts(struct bootstrap *node, struct joining *joining, struct text *why)
{
	struct address address = node->meeting.address;
	int fd = joining->bound_fd;

	if (!address.any.sa_family)
		return 0;
	if (address_is_loopback(&address) && !address.named)
		return 0;
	if (!address_port(&address))
		return text_set(why,
				"PEs on other hosts need a port: set SHMEM_INSTANCE_PORT_RANGE");
	if (proof_load(&node->proof, &node->meeting, why))
		return -1;
	/* Debian resolves a host's own name to a loopback address, but only on that host. */
	if (address_is_loopback(&address))
		address_make_wildcard(&address);

	joining->bound_fd = -1;
	if (fd < 0)
		fd = address_bind(&address);
	else
		fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
	if (fd < 0 || !node_listen(node, &node->tcp, fd))
		return text_set(why, "PE 0 cannot listen at %s for other hosts: %s",
				address_format(&address).text, strerror(errno));
	return 0;
}

static bool read_layout(struct bootstrap *node, const struct wire_message *message)
{
	const struct meeting *meeting = &node->meeting;
	struct bootstrap_job *job = &node->job;

	job->n_hosts = wire_read_layout(message, meeting->n_pes, (uint16_t *)job->host_of,
					(uint16_t *)job->local_of);
	if (job->n_hosts < 0)
		return false;
	job->my_pe = meeting->my_pe;
	job->n_pes = meeting->n_pes;
	job->my_host = job->host_of[job->my_pe];
	job->my_local = job->local_of[job->my_pe];
	for (int pe = 0; pe < job->n_pes; pe++)
		job->n_local += job->host_of[pe] == job->my_host;
	job->hub = node->is_hub ? job->my_pe : node->parent->pe;
	job->id = message->layout.id;
	job->network_only = message->layout.networked;
	job->networked = job->network_only || job->n_hosts > 1;
	return true;
}

static void hand_out_layout(struct bootstrap *node, const struct joining *joining,
			    const struct wire_message *layout)
{
	const struct bootstrap_request *request = joining->request;
	struct link_message message = { WIRE_LAYOUT, layout->body, layout->size, node->job.fds, 0 };
	int fds[BOOTSTRAP_FDS], ret;

	/* From here on, the next init with this name is a meeting of its own. */
	node_stop_listening(node);
	node_send_down(node, true, &message);
	ret = request->create(request->context, node->job.n_local, joining->own.backend, fds);
	if (ret) {
		node_fail(node, ret, GRACE_AFTER_MISTAKE,
			  "PE %d could not create its host's heap; its log says why",
			  node->job.my_pe);
		return;
	}
	memcpy(node->job.fds, fds, sizeof(fds));
	message.n_fds = BOOTSTRAP_FDS;
	node_send_down(node, false, &message);
	node->phase_done = true;
}

static bool take_layout(struct bootstrap *node, const struct joining *joining,
			const struct wire_message *message)
{
	if (node->job.n_pes || !read_layout(node, message))
		return false;
	/* The root has our failure by now, and its verdict follows. */
	if (node->failure.code)
		return true;
	if (node->is_hub)
		hand_out_layout(node, joining, message);
	else if (link_take_fds(&node->parent->link, node->job.fds, BOOTSTRAP_FDS))
		node->phase_done = true;
	else
		node_fail(node, ACLSHMEM_INNER_ERROR, GRACE_AFTER_MISTAKE,
			  "PE %d could not receive the heap's descriptors; raise ulimit -n",
			  node->job.my_pe);
	return true;
}

static void make_layout(struct bootstrap *node, const struct joining *joining)
{
	int n_pes = node->meeting.n_pes, n_hosts = 0;
	struct wire_message message = { .layout.networked = joining->own.networked };
	/* By a hub's PE: 1 more than its host's number. */
	uint16_t *numbers = calloc(n_pes, sizeof(*numbers));
	struct buffer body = { 0 };
	bool ok = numbers && !getentropy(&message.layout.id, sizeof(message.layout.id)) &&
		  buffer_append(&body, &message.layout, sizeof(message.layout));

	for (int pe = 0; ok && pe < n_pes; pe++) {
		uint16_t *number = &numbers[joining->hub_of[pe]], host;

		if (!*number)
			*number = ++n_hosts;
		host = *number - 1;
		ok = buffer_append(&body, &host, sizeof(host));
	}
	message.body = body.bytes;
	message.size = body.size;
	if (!ok || !take_layout(node, joining, &message))
		node_fail(node, ACLSHMEM_INNER_ERROR, 0, "PE %d cannot lay out the job: %s",
			  node->meeting.my_pe, strerror(errno));
	buffer_free(&body);
	free(numbers);
}

static int missing_pe(const void *present, int pe)
{
	return ((const bool *)present)[pe] ? -1 : pe;
}

static void name_missing(const struct bootstrap *node, struct joining *joining, struct text *out)
{
	text_clear(out);
	text_add_pes(out, node->meeting.n_pes, missing_pe, joining->present);
}

static uint64_t step_root(struct bootstrap *node, struct joining *joining, uint64_t now)
{
	struct text missing;

	if (joining->n_present == node->meeting.n_pes && !node->failure.code) {
		make_layout(node, joining);
		return now;
	}
	if (now >= joining->listen_at) {
		joining->listen_at = NO_DEADLINE;
		listen_for_hosts(node, joining, &node->obstacle);
	}
	if (now >= joining->warn_at) {
		joining->warn_at = now + WARN_WAIT;
		if (node->obstacle.length) {
			name_missing(node, joining, &missing);
			log_message(LOG_WARN, "init: still waiting for %s; %s", missing.chars,
				    node->obstacle.chars);
			joining->warn_at = NO_DEADLINE;
		}
	}
	return joining->listen_at < joining->warn_at ? joining->listen_at : joining->warn_at;
}

static uint64_t step(struct bootstrap *node, void *state)
{
	struct joining *joining = state;
	uint64_t now = clock_now();

	if (needs_parent(node, joining) && now >= joining->next_try)
		find_parent(node, joining, now);
	if (needs_parent(node, joining))
		return joining->next_try;
	if (!node->parent)
		return node->job.n_pes ? NO_DEADLINE : step_root(node, joining, now);
	if (!node->parent->told && !node->parent->connecting && link_is_ready(&node->parent->link))
		greet_parent(node, joining);
	return NO_DEADLINE;
}

/* Raises the size limit of a peer that has proved itself, to that of a table of all PEs. */
static void trust(const struct bootstrap *node, struct peer *peer, int pe)
{
	peer->pe = pe;
	peer->link.limit = node->meeting.n_pes * wire_record_length(BOOTSTRAP_BLOB_MAX);
}

static bool receive_join(struct bootstrap *node, struct joining *joining, struct peer *from,
			 const struct wire_join *join)
{
	struct wire_welcome welcome = { node->meeting.my_pe };

	/* Only another host's hub speaks for more than one PE. */
	if (from->pe >= 0 && !from->remote)
		return false;
	if (from->pe < 0) {
		trust(node, from, join->pe);
		node_send(node, from, WIRE_WELCOME, &welcome, sizeof(welcome));
	}
	if (!join->pe && joining->bound_fd < 0)
		link_take_fds(&from->link, &joining->bound_fd, 1);
	admit(node, joining, from, join);
	return true;
}

static bool receive(struct bootstrap *node, void *state, struct peer *from,
		    const struct wire_message *message)
{
	if (from != node->parent)
		return message->type == WIRE_JOIN &&
		       receive_join(node, state, from, &message->join);
	if (from->pe >= 0)
		return message->type == WIRE_LAYOUT && take_layout(node, state, message);
	if (message->type != WIRE_WELCOME)
		return false;
	trust(node, from, message->welcome.pe);
	text_clear(&node->obstacle);
	return true;
}

static void awaited(const struct bootstrap *node, void *state, struct text *who)
{
	struct joining *joining = state;

	if (node->is_hub && joining->root_is_here)
		name_missing(node, joining, who);
	else if (node->parent && node->parent->pe >= 0)
		text_set(who, "word from PE %d, which counts the arrivals", node->parent->pe);
	else if (node->is_hub)
		text_set(who, "PE 0 at %s", address_format(&node->meeting.address).text);
	else
		text_set(who, "an answer from the first PE on this host");
}

/* Finds out what this PE can know alone. */
static int prepare(struct bootstrap *node, struct joining *joining)
{
	const struct meeting *meeting = &node->meeting;
	const struct address *root = &meeting->address;
	struct text why;

	if (!joining->present || !joining->hub_of) {
		error_report(ACLSHMEM_MALLOC_FAILED, "init: out of memory");
		return ACLSHMEM_MALLOC_FAILED;
	}
	joining->root_is_here = !root->any.sa_family || address_is_local(root);
	if (!joining->root_is_here && !meeting->my_pe)
		return error_report(
			ACLSHMEM_INNER_ERROR,
			"init: PE 0 cannot bind to %s, which is not an address of its host",
			address_format(root).text);
	if (!joining->root_is_here && !address_port(root))
		return error_report(
			ACLSHMEM_INVALID_VALUE,
			"init: PE 0 is on another host, so this instance needs a port: set SHMEM_INSTANCE_PORT_RANGE");
	if (meeting->tls_demanded && proof_load(&node->proof, meeting, &why))
		return error_report(ACLSHMEM_INNER_ERROR, "init: %s", why.chars);
	return 0;
}

int join(struct bootstrap *node, const struct bootstrap_request *request)
{
	const struct meeting *meeting = &node->meeting;
	struct joining joining = {
		.request = request,
		.own = { .pe = meeting->my_pe,
			 .n_pes = meeting->n_pes,
			 .heap_size = request->heap_size,
			 .instance_id = request->instance_id,
			 .backend = request->backend,
			 .networked = request->networked },
		.present = calloc(meeting->n_pes, sizeof(bool)),
		.hub_of = calloc(meeting->n_pes, sizeof(uint16_t)),
		.bound_fd = -1,
		.listen_at = NO_DEADLINE,
		.warn_at = clock_now() + WARN_WAIT,
	};
	int ret = prepare(node, &joining);

	if (!ret) {
		if (meeting->n_pes == 1)
			become_hub(node, &joining);
		ret = node_run(node, &(struct phase){ step, receive, awaited }, &joining);
	}
	if (joining.bound_fd >= 0)
		close(joining.bound_fd);
	free(joining.present);
	free(joining.hub_of);
	return ret;
}
