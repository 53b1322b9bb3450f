/* SPDX-License-Identifier: MIT */
/* Every way of starting a job comes down to a meeting: who this PE is, and where the others are. */
#ifndef BOOTSTRAP_MEETING_H
#define BOOTSTRAP_MEETING_H

#include "bootstrap/address.h"
#include "bootstrap/bootstrap.h"

#define MEETING_SECRET_MIN 16

struct meeting {
	int my_pe, n_pes;
	unsigned int timeout_s;
	/* Equal on the PEs of a host, and no other job's. Everyone on the host can read it. */
	char name[64];
	/* PE 0's TCP address. With none, or port 0, the job cannot leave this host. */
	struct address address;
	/* A socket that PE 0's caller has bound there already, or -1. */
	int bound_fd;
	/* The program asked for TLS, which then covers the links within a host too. */
	bool tls_demanded;
	/* From a unique id. */
	bool has_secret;
	uint8_t secret[32];
};

/* These return 0 or a logged error code. */
int meeting_plan(const struct bootstrap_request *request, struct meeting *meeting);
int meeting_from_launcher(struct meeting *meeting);
int meeting_from_mpi(void *comm, struct meeting *meeting);
int meeting_from_unique_id(const aclshmemx_uniqueid_t *uid, struct meeting *meeting);

void meeting_set_name(struct meeting *meeting, const char *kind, const char *text);

/* Accepts NULL. */
bool unique_id_is_valid(const aclshmemx_uniqueid_t *uid);

/* Lets go of the port that this process has held since it made the meeting's unique id. */
void meeting_release_port(const struct meeting *meeting);

#endif
