/* SPDX-License-Identifier: MIT */
/*
 * How the PEs of a job find each other. Every PE calls, in this order:
 *
 *	bootstrap_open()	learns the job's layout and gets its host's descriptors
 *	bootstrap_gather()	only if job->networked
 *	bootstrap_confirm()	agrees on whether init worked
 *	bootstrap_close()
 *
 * Calls return 0 or an ACLSHMEM_* error code whose cause they have already logged.
 */
#ifndef BOOTSTRAP_BOOTSTRAP_H
#define BOOTSTRAP_BOOTSTRAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "aclshmem/setup.h"

#define BOOTSTRAP_FDS 2

struct bootstrap_request {
	/*
	 * NULL takes rank, size and rendezvous from the launcher, with the default timeout.
	 * Otherwise the caller has checked my_pe, n_pes and the timeouts; the mode, the address
	 * and the instance port rule (which rewrites ip_port) are checked here.
	 */
	aclshmemx_init_attr_t *attr;
	unsigned int flags;
	/* Must be equal on all PEs. */
	uint64_t heap_size;
	uint64_t instance_id;
	/* 0 accepts any. PEs of one host that name different ones fail. */
	uint32_t backend;
	/* This PE wants the network transport even if the job has one host. */
	bool networked;
	/*
	 * Runs on exactly one PE of each host, of any rank, once the whole job has arrived.
	 * @backend is the one that the host's PEs named, or 0. Returns 0 with @fds filled in, or
	 * an error code, which fails the job. That PE gets @fds back in the job like the others.
	 */
	int (*create)(void *context, int n_local, uint32_t backend, int fds[BOOTSTRAP_FDS]);
	void *context;
};

struct bootstrap_job {
	int my_pe, n_pes;
	/* Hosts are numbered by their lowest rank, and a host's PEs in rank order. */
	int my_host, n_hosts;
	int my_local, n_local;
	/* The PE of this host that holds the links to the other hosts. */
	int hub;
	/* Both have n_pes entries. */
	const uint16_t *host_of, *local_of;
	/* Random, not secret, the same on all PEs. */
	uint64_t id;
	/* Some PE asked for the network transport, even within a host. */
	bool network_only;
	/* That, or there are several hosts. */
	bool networked;
	/* Close-on-exec. The caller owns them from bootstrap_open() on. */
	int fds[BOOTSTRAP_FDS];
};

struct bootstrap;

/* On failure there is nothing to close. */
int bootstrap_open(const struct bootstrap_request *request, struct bootstrap **bootstrap);

/* Valid until bootstrap_close(). */
const struct bootstrap_job *bootstrap_job(const struct bootstrap *bootstrap);

/* Collective. Publishes up to BOOTSTRAP_BLOB_MAX bytes for bootstrap_blob(). */
#define BOOTSTRAP_BLOB_MAX 16384
int bootstrap_gather(struct bootstrap *bootstrap, const void *blob, size_t size);

/* What @pe published, in memory that the host's PEs share. Valid until bootstrap_close(). */
const void *bootstrap_blob(const struct bootstrap *bootstrap, int pe, size_t *size);

/*
 * Collective, and a barrier. Returns 0 on all PEs if all passed a @status of 0, and otherwise
 * fails on all, naming the PE that failed or died. A PE with a failure to report may skip
 * bootstrap_gather().
 */
int bootstrap_confirm(struct bootstrap *bootstrap, int status);

/*
 * After bootstrap_confirm() only the links between the hubs of different hosts remain, to carry
 * news. The calls below do nothing on any other PE.
 */
enum {
	/* The hub @pe has closed its link or ended. @value is the last word it left, or 0. */
	NEWS_HUB_ENDED,
	/* The host of @pe does not answer. */
	NEWS_CUT_OFF,
	NEWS_OWN_KINDS
};

struct news {
	uint32_t kind, pe, value;
};

/* Both run on a thread of their own. */
struct news_desk {
	void (*hear)(void *context, const struct news *news);
	/* Ten times a second. */
	void (*look)(void *context);
	void *context;
};

int bootstrap_watch(struct bootstrap *bootstrap, const struct news_desk *desk);
/* To every other host. Any thread may call it. */
void bootstrap_tell(struct bootstrap *bootstrap, const struct news *news, size_t count);
void bootstrap_leave_word(struct bootstrap *bootstrap, uint32_t word);
void bootstrap_unwatch(struct bootstrap *bootstrap);

/* Call it at finalize, after bootstrap_unwatch(). Accepts NULL. */
void bootstrap_close(struct bootstrap *bootstrap);

/* The bodies of aclshmemx_get_uniqueid() and of the two TLS calls. */
int bootstrap_unique_id(aclshmemx_uniqueid_t *uid);
int bootstrap_set_tls(bool enable, const char *info, uint32_t length);
int bootstrap_set_tls_key(const char *key, uint32_t key_length, const char *password,
			  uint32_t password_length, aclshmem_decrypt_handler decrypt);

#endif
