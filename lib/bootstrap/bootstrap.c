// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/status.h"
#include "bootstrap/node.h"

static int start(struct bootstrap *node, const struct bootstrap_request *request)
{
	int ret = meeting_plan(request, &node->meeting);
	uint16_t *tables;

	if (ret)
		return ret;
	/* A hang report must be able to name this PE even if init never ends. */
	if (!request->instance_id)
		status_set_identity(0, node->meeting.my_pe, node->meeting.n_pes);
	node->meeting.tls_demanded = proof_is_demanded();
	tables = calloc(node->meeting.n_pes, 2 * sizeof(*tables));
	node->job.host_of = tables;
	node->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (!tables || node->epoll_fd < 0)
		return error_report(ACLSHMEM_INNER_ERROR, "init: %s", strerror(errno));
	node->job.local_of = tables + node->meeting.n_pes;

	node_start_clock(node);
	ret = join(node, request);
	meeting_release_port(&node->meeting);
	return ret;
}

int bootstrap_open(const struct bootstrap_request *request, struct bootstrap **bootstrap)
{
	struct bootstrap *node = calloc(1, sizeof(*node));
	int ret;

	*bootstrap = NULL;
	if (!node)
		return error_report(ACLSHMEM_MALLOC_FAILED, "init: out of memory");
	TAILQ_INIT(&node->children);
	node->epoll_fd = -1;
	node->local.fd = -1;
	node->tcp.fd = -1;

	ret = start(node, request);
	if (ret)
		bootstrap_close(node);
	else
		*bootstrap = node;
	return ret;
}

const struct bootstrap_job *bootstrap_job(const struct bootstrap *node)
{
	return &node->job;
}

void bootstrap_close(struct bootstrap *node)
{
	if (!node)
		return;
	node_disconnect(node);
	proof_free(&node->proof);
	if (node->table)
		munmap((void *)node->table, node->table_size);
	free((void *)node->job.host_of);
	explicit_bzero(node->meeting.secret, sizeof(node->meeting.secret));
	free(node);
}
