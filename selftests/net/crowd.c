// SPDX-License-Identifier: GPL-2.0-only
/*
 * One host's share of a very large rendezvous, with a thread in place of each PE. It runs the
 * library's own bootstrap code, with no heaps behind it.
 *
 *	crowd IP_PORT HOST HOSTS PES_PER_HOST
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bootstrap/bootstrap.h"

/* About the size of a UCX address. */
struct address {
	int pe;
	char rest[196];
};

static int host, n_hosts, per_host;

static int create(void *context, int n_local, uint32_t backend, int fds[BOOTSTRAP_FDS])
{
	(void)context;
	(void)backend;
	for (int i = 0; i < BOOTSTRAP_FDS; i++)
		fds[i] = memfd_create("crowd", MFD_CLOEXEC);
	return n_local == per_host ? 0 : ACLSHMEM_INNER_ERROR;
}

static bool knows_the_others(const struct bootstrap *bootstrap)
{
	const struct bootstrap_job *job = bootstrap_job(bootstrap);

	for (int pe = job->my_local; pe < job->n_pes; pe += per_host) {
		size_t size;
		const struct address *address = bootstrap_blob(bootstrap, pe, &size);

		if (size != sizeof(*address) || address->pe != pe ||
		    job->host_of[pe] != pe / per_host || job->local_of[pe] != pe % per_host)
			return false;
	}
	return job->n_hosts == n_hosts && job->my_host == host;
}

static void *run_pe(void *attr)
{
	struct bootstrap_request request = { .attr = attr,
					     .flags = ACLSHMEMX_INIT_WITH_DEFAULT,
					     .create = create };
	struct address own = { .pe = request.attr->my_pe };
	struct bootstrap *bootstrap;

	if (bootstrap_open(&request, &bootstrap) ||
	    bootstrap_gather(bootstrap, &own, sizeof(own)) ||
	    bootstrap_confirm(bootstrap, knows_the_others(bootstrap) ? 0 : ACLSHMEM_INNER_ERROR))
		exit(1);
	bootstrap_close(bootstrap);
	return NULL;
}

int main(int argc, char **argv)
{
	static struct {
		pthread_t thread;
		aclshmemx_init_attr_t attr;
	} pes[256];

	if (argc != 5)
		return 2;
	host = strtol(argv[2], NULL, 10);
	n_hosts = strtol(argv[3], NULL, 10);
	per_host = strtol(argv[4], NULL, 10);
	if (per_host > 256)
		return 2;
	for (int i = 0; i < per_host; i++) {
		aclshmemx_init_attr_t *attr = &pes[i].attr;

		*attr = (aclshmemx_init_attr_t)ACLSHMEMX_INIT_ATTR_INITIALIZER;
		attr->my_pe = host * per_host + i;
		attr->n_pes = n_hosts * per_host;
		snprintf(attr->ip_port, sizeof(attr->ip_port), "%s", argv[1]);
		if (pthread_create(&pes[i].thread, NULL, run_pe, attr))
			return 2;
	}
	for (int i = 0; i < per_host; i++)
		pthread_join(pes[i].thread, NULL);
	return 0;
}
