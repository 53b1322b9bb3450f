// SPDX-License-Identifier: MIT
#include "core/window.h"

#include <sys/mman.h>

#include "base/error.h"

/*
 * A thread of another instance may look at a window at any time, so none is ever unmapped. One is
 * used again only for an equal heap size: an old address with a new, larger limit would be wrong.
 */
struct window {
	struct aclshmemx_abi_peer peers[ACLSHMEM_MAX_PES];
	struct window *next;
	struct instance *_Atomic instance;
	size_t heap_size;
};

static struct aclshmemx_abi_peer no_peers[ACLSHMEM_MAX_PES];
static struct window *_Atomic windows;

/* Having no instance is one reason for a quiet to call the library, which then says so. */
struct aclshmemx_abi_state aclshmemx_abi = { .peers = no_peers, .quiet_has_work = 1 };

static struct window *take_window(struct instance *instance)
{
	struct window *window;

	for (window = windows; window; window = window->next) {
		struct instance *none = NULL;

		if (window->heap_size == instance->heap_size &&
		    atomic_compare_exchange_strong(&window->instance, &none, instance))
			return window;
	}
	window = mmap(NULL, sizeof(*window), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		      -1, 0);
	if (window == MAP_FAILED)
		return NULL;
	window->instance = instance;
	window->heap_size = instance->heap_size;
	window->next = windows;
	while (!atomic_compare_exchange_weak(&windows, &window->next, window))
		;
	return window;
}

int window_open(struct instance *instance)
{
	bool by_cpu = instance->engine == ENGINE_AUTO || instance->engine == ENGINE_MTE;

	instance->window = take_window(instance);
	if (!instance->window)
		return error_report(ACLSHMEM_MALLOC_FAILED, "init: out of memory");
	if (!by_cpu || instance->check_blocks)
		return 0;
	for (int pe = 0; pe < instance->n_pes; pe++) {
		struct aclshmemx_abi_peer *peer = &instance->window->peers[pe];
		int local = instance_local_rank(instance, pe);

		if (local < 0)
			continue;
		__atomic_store_n(&peer->own_heap, (uintptr_t)instance->own_heap, __ATOMIC_RELAXED);
		peer->heap = backend_heaps_of(&instance->backend, local);
		peer->bell = (const uint32_t *)&instance->control.records[local].bell.word;
		__atomic_store_n(&peer->limit, instance->heap_size - ACLSHMEMX_ABI_SMALL + 1,
				 __ATOMIC_RELAXED);
	}
	return 0;
}

void window_close(struct instance *instance)
{
	if (!instance->window)
		return;
	for (int pe = 0; pe < instance->n_pes; pe++)
		__atomic_store_n(&instance->window->peers[pe].limit, 0, __ATOMIC_RELAXED);
	instance->window->instance = NULL;
}

void window_show(struct window *window)
{
	const struct aclshmemx_abi_peer *peers = window ? window->peers : no_peers;

	window_add_quiet_work((peers == no_peers) - (aclshmemx_abi.peers == no_peers));
	__atomic_store_n(&aclshmemx_abi.peers, peers, __ATOMIC_RELEASE);
}

void window_forget(void)
{
	aclshmemx_abi = (struct aclshmemx_abi_state){ .peers = no_peers, .quiet_has_work = 1 };
}

void window_wake(const struct aclshmemx_abi_peer *peer)
{
	for (struct window *window = windows; window; window = window->next) {
		size_t pe = ((uintptr_t)peer - (uintptr_t)window->peers) / sizeof(*peer);

		if (pe < ACLSHMEM_MAX_PES) {
			window_wake_local(window->instance,
					  instance_local_rank(window->instance, (int)pe));
			return;
		}
	}
}
