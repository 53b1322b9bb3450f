/* SPDX-License-Identifier: MIT */
/* The state that the public headers' inline code reads: see include/aclshmem/abi.h. */
#ifndef CORE_WINDOW_H
#define CORE_WINDOW_H

#include "core/instance.h"

/* Returns 0 or a logged error. */
int window_open(struct instance *instance);
void window_close(struct instance *instance);
/* Points inline code at @window, or with NULL makes it call the library. The caller serialises. */
void window_show(struct window *window);
/* In a forked child. */
void window_forget(void);
/* Wakes the sleepers of the PE that an entry of any window describes. */
void window_wake(const struct aclshmemx_abi_peer *peer);

/* While more reasons have been added than removed, an inline quiet calls the library. */
static inline void window_add_quiet_work(int reasons)
{
	__atomic_fetch_add(&aclshmemx_abi.quiet_has_work, reasons, __ATOMIC_SEQ_CST);
}

/* Follows a store to the heaps of the PE whose rank on this host is @local. */
static inline void window_wake_local(struct instance *instance, int local)
{
	struct event *bell = &instance->control.records[local].bell;

	/* The sleeper's membarrier() stands in for a fence here. */
	atomic_signal_fence(memory_order_seq_cst);
	if (unlikely(event_disarm(bell)))
		instance->backend.ops->wake(&instance->backend, bell, local);
}

#endif
