/* SPDX-License-Identifier: MIT */
/* What a PE shows to be admitted over TLS: a certificate, a unique id's secret or the job's. */
#ifndef BOOTSTRAP_PROOF_H
#define BOOTSTRAP_PROOF_H

#include "bootstrap/meeting.h"
#include "plugins/tls.h"

struct proof {
	const struct tls_plugin *tls;
	/* NULL until loaded. */
	struct tls_context *context;
};

/* The program has turned TLS on. */
bool proof_is_demanded(void);

/* Returns 0 or -1. Does nothing the second time. */
int proof_load(struct proof *proof, const struct meeting *meeting, struct text *why);
void proof_free(struct proof *proof);

#endif
