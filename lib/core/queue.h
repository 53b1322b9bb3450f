/* SPDX-License-Identifier: MIT */
/*
 * The instance's copy queue, which all its threads share. It is made on first use, and never on a
 * back end without one. Addresses here are those of this process's mapping, not symmetric ones.
 */
#ifndef CORE_QUEUE_H
#define CORE_QUEUE_H

#include "core/rma.h"

/* Returns 0 or a logged error. */
int queue_open(struct instance *instance);
void queue_close(struct instance *instance);

/* Whether there is a queue, and it can do this transfer. */
bool queue_reaches(struct instance *instance, const struct transfer *transfer);
/* These two return 0 or an error that they have raised. */
int queue_transfer(struct instance *instance, const struct transfer *transfer);
int queue_drain(struct instance *instance, const char *call);
/* Returns false if the queue cannot do it. */
bool queue_prefetch(struct instance *instance, const char *call, const void *src, size_t bytes);

/* If a transfer has failed since the last call: adds why and returns ACLSHMEM_SMEM_ERROR. */
int queue_take_error(struct instance *instance, struct text *why);
bool queue_is_idle(struct instance *instance);

#endif
