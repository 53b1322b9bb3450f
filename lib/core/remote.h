/* SPDX-License-Identifier: MIT */
/*
 * PEs that are reached over the network. Arguments are checked already, and addresses symmetric.
 * Unless said otherwise, calls return 0 or an error that they have raised.
 */
#ifndef CORE_REMOTE_H
#define CORE_REMOTE_H

#include "core/liveness.h"
#include "core/rma.h"
#include "core/round.h"

/* Runs between bootstrap_open() and bootstrap_confirm(). Sets instance->remote; logs its error. */
int remote_open(struct instance *instance);
/* @orderly: all PEs have passed finalize's round. Accepts an instance with no remote. */
void remote_close(struct instance *instance, bool orderly);
/* Lets other hosts reach newly committed heap. If it cannot, adds why and returns false. */
bool remote_expose(struct instance *instance, size_t offset, size_t bytes, struct text *why);

int remote_transfer(struct instance *instance, const struct transfer *transfer);
int remote_update(struct instance *instance, const char *call, const struct update *update, int pe,
		  uint64_t *old);
int remote_quiet(struct instance *instance, const char *call);
/* round_on_host() for a team that spans hosts: the summary covers all of its members. */
int remote_round(struct round *round);

/* The other hosts' side of liveness_announce() and liveness_fate(). @cause may be NULL. */
void remote_announce(struct instance *instance, enum fate fate, int cause);
enum fate remote_fate(const struct instance *instance, int pe, int *cause);
/* Makes every other host call liveness_request_exit(). */
void remote_request_exit(struct instance *instance, int status);

#endif
