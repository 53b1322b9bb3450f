/* SPDX-License-Identifier: MIT */
/*
 * What inline calls, macros and templates need from the library. Programs do not use these names,
 * but their binaries do: a change here needs a new version node in lib/aclshmem.map.
 */
#ifndef ACLSHMEM_ABI_H
#define ACLSHMEM_ABI_H

#include "types.h"

#define ACLSHMEMX_ABI_SMALL 128 /* the most bytes that inline code moves */

/* How to reach one PE's DEVICE_SIDE heap. All zero if inline code must call the library. */
struct aclshmemx_abi_peer {
	uintptr_t own_heap;
	uintptr_t limit; /* an offset below this has ACLSHMEMX_ABI_SMALL bytes of heap after it */
	char *heap;
	const uint32_t *bell; /* odd while a thread of that PE sleeps on its heap */
};

struct aclshmemx_abi_state {
	const struct aclshmemx_abi_peer *peers; /* ACLSHMEM_MAX_PES, of the current instance */
	uint32_t quiet_has_work; /* non-zero if a fence is not enough for a quiet */
};

/* The @how of a copy: a direction, and any of the rest. */
enum {
	ACLSHMEMX_ABI_PUT = 0,
	ACLSHMEMX_ABI_GET = 1,
	ACLSHMEMX_ABI_NBI = 2,
	ACLSHMEMX_ABI_BY_CPU = 4,
	ACLSHMEMX_ABI_BY_QUEUE = 8,
};

enum aclshmemx_abi_op {
	ACLSHMEMX_ABI_FETCH,
	ACLSHMEMX_ABI_SET,
	ACLSHMEMX_ABI_SWAP,
	ACLSHMEMX_ABI_COMPARE_SWAP,
	ACLSHMEMX_ABI_AND,
	ACLSHMEMX_ABI_OR,
	ACLSHMEMX_ABI_XOR,
	ACLSHMEMX_ABI_ADD,
	ACLSHMEMX_ABI_ADD_FLOAT,
	ACLSHMEMX_ABI_ADD_HALF,
	ACLSHMEMX_ABI_ADD_BFLOAT16,
	ACLSHMEMX_ABI_NO_RESULT = 0x100, /* a flag: the caller does not need the old value */
};

ACLSHMEMX_BEGIN_DECLS

extern __attribute__((__visibility__("default"))) struct aclshmemx_abi_state aclshmemx_abi;

/* Each checks everything. @call is the name that an error message gives. */
ACLSHMEM_HOST_API void aclshmemx_abi_copy(void *dst, const void *src, size_t n, int pe, size_t size,
					  int how, const char *call);
ACLSHMEM_HOST_API void aclshmemx_abi_copy_2d(void *dst, const void *src,
					     const non_contiguous_copy_param *rows, int pe,
					     size_t size, int how, const char *call);
ACLSHMEM_HOST_API void aclshmemx_abi_relay(void *dst, const void *src, size_t n, int pe,
					   int relay_pe, size_t size, int how, const char *call);
ACLSHMEM_HOST_API void aclshmemx_abi_put_signal64(void *dst, const void *src, size_t n,
						  uint64_t *sig, uint64_t value, int pe,
						  size_t size);
ACLSHMEM_HOST_API void aclshmemx_abi_prefetch(const void *src, size_t n, size_t size, uint32_t op);
ACLSHMEM_HOST_API void aclshmemx_abi_notify_record(void);
ACLSHMEM_HOST_API void aclshmemx_abi_quiet(const char *call);
ACLSHMEM_HOST_API void aclshmemx_abi_quiet_pe(int pe, const char *call);
ACLSHMEM_HOST_API bool aclshmemx_abi_host_form(const void *res_out, const char *call);
/* Values travel as their bits, in the low @size bytes. */
ACLSHMEM_HOST_API void aclshmemx_abi_p(void *dst, uint64_t value, int pe, size_t size,
				       const char *call);
ACLSHMEM_HOST_API uint64_t aclshmemx_abi_g(const void *src, int pe, size_t size, const char *call);
ACLSHMEM_HOST_API uint64_t aclshmemx_abi_atomic(const void *dst, uint64_t value, uint64_t expected,
						int pe, size_t size, int op, const char *call);
ACLSHMEM_HOST_API void aclshmemx_abi_signal(void *sig, int32_t value, int op, int pe,
					    const char *call);
ACLSHMEM_HOST_API void aclshmemx_abi_wake(const struct aclshmemx_abi_peer *peer);

ACLSHMEMX_END_DECLS

ACLSHMEMX_HELPER void aclshmemx_abi_fence(void)
{
#ifdef __x86_64__
	/* Some compilers would emit mfence, which costs several times as much. */
	__asm__ __volatile__("lock orl $0, -4(%%rsp)" ::: "memory", "cc");
#else
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

#endif
