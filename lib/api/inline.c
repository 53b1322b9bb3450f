// SPDX-License-Identifier: MIT
/* The exported copies of the inline calls, and the slow paths that both fall back on. */
#define ACLSHMEMX_INLINE
#include "aclshmem/inline.h"

#include "api/api.h"
#include "api/shortcut.h"
#include "core/window.h"

static NOINLINE void copy_in_core(void *dst, const void *src, size_t n, int pe, size_t size,
				  int how, const char *call)
{
	struct instance *instance;
	size_t bytes;

	if (!n || bytes_of(call, n, size, &bytes))
		return;
	instance = instance_require(call);
	if (instance)
		rma_copy(instance, dst, src, bytes, pe, how, call);
}

void aclshmemx_abi_copy(void *dst, const void *src, size_t n, int pe, size_t size, int how,
			const char *call)
{
	if (!shortcut_copy(dst, src, 0, 0, n, 1, size, pe, how))
		copy_in_core(dst, src, n, pe, size, how, call);
}

uint64_t aclshmemx_abi_atomic(const void *dst, uint64_t value, uint64_t expected, int pe,
			      size_t size, int op, const char *call)
{
	const struct update update = { dst, size, op, value, expected };
	struct instance *instance = instance_require(call);
	uint64_t old = 0;

	if (instance)
		rma_update(instance, call, &update, pe, &old);
	return old;
}

void aclshmemx_abi_p(void *dst, uint64_t value, int pe, size_t size, const char *call)
{
	uint64_t element;

	/* An aligned element must not be seen half written, as a copy might leave it. */
	if ((uintptr_t)dst % size == 0) {
		aclshmemx_abi_atomic(dst, value, 0, pe, size,
				     ACLSHMEMX_ABI_SET | ACLSHMEMX_ABI_NO_RESULT, call);
		return;
	}
	aclshmemx_fast_unpack(&element, value, size);
	aclshmemx_abi_copy(dst, &element, 1, pe, size, ACLSHMEMX_ABI_PUT, call);
}

uint64_t aclshmemx_abi_g(const void *src, int pe, size_t size, const char *call)
{
	uint64_t element = 0;

	if ((uintptr_t)src % size == 0)
		return aclshmemx_abi_atomic(src, 0, 0, pe, size, ACLSHMEMX_ABI_FETCH, call);
	aclshmemx_abi_copy(&element, src, 1, pe, size, ACLSHMEMX_ABI_GET, call);
	return aclshmemx_fast_pack(&element, size);
}

void aclshmemx_abi_signal(void *sig, int32_t value, int op, int pe, const char *call)
{
	struct update signal;

	if (!signal_of(call, sig, value, op, &signal))
		aclshmemx_abi_atomic(sig, signal.value, 0, pe, signal.size, signal.op, call);
}

void aclshmemx_abi_quiet(const char *call)
{
	struct instance *instance = instance_require(call);

	if (instance)
		rma_quiet(instance, call);
	aclshmemx_abi_fence();
}

void aclshmemx_abi_wake(const struct aclshmemx_abi_peer *peer)
{
	window_wake(peer);
}
