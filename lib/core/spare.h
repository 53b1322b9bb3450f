/* SPDX-License-Identifier: MIT */
/* A PE that sleeps in the library lends its CPU, and a huge copy runs on that one too. */
#ifndef CORE_SPARE_H
#define CORE_SPARE_H

#include "core/instance.h"

/* Around a sleep during which nothing of this PE can run. */
void spare_offer(struct instance *instance);
void spare_withdraw(struct instance *instance);

/* copy_bytes() of a size that copy_streams(). */
void spare_copy(struct instance *instance, void *dst, const void *src, size_t bytes);

#endif
