/* SPDX-License-Identifier: MIT */
/*
 * Small operations as inline code: no call, lock or system call. Whatever a range check does not
 * pass goes to the library, which does it another way or says what is wrong. Sizes and operations
 * are constants in every use, so each switch folds away.
 */
#ifndef ACLSHMEM_FAST_PATH_H
#define ACLSHMEM_FAST_PATH_H

#include "abi.h"

#define ACLSHMEMX_LIKELY(condition) __builtin_expect(!!(condition), 1)

/* Sets *@peer and *@remote if ACLSHMEMX_ABI_SMALL bytes from @symmetric on @pe are within reach. */
ACLSHMEMX_HELPER bool aclshmemx_fast_find(const void *symmetric, int pe,
					  const struct aclshmemx_abi_peer **peer, char **remote)
{
	uintptr_t offset;

	if (!ACLSHMEMX_LIKELY((unsigned int)pe < ACLSHMEM_MAX_PES))
		return false;
	*peer = __atomic_load_n(&aclshmemx_abi.peers, __ATOMIC_ACQUIRE) + (unsigned int)pe;
	offset = (uintptr_t)symmetric - __atomic_load_n(&(*peer)->own_heap, __ATOMIC_RELAXED);
	if (!ACLSHMEMX_LIKELY(offset < __atomic_load_n(&(*peer)->limit, __ATOMIC_RELAXED)))
		return false;
	*remote = (*peer)->heap + offset;
	return true;
}

/* Follows a store to @peer. The sleeper's membarrier() stands in for a fence between the two. */
ACLSHMEMX_HELPER void aclshmemx_fast_wake(const struct aclshmemx_abi_peer *peer)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	if (!ACLSHMEMX_LIKELY(!(__atomic_load_n(peer->bell, __ATOMIC_RELAXED) & 1)))
		aclshmemx_abi_wake(peer);
}

/* Loads @width bytes from each end before it stores any, and stores no byte twice if it can. */
#define ACLSHMEMX_MOVE_ENDS(dst, src, bytes, TYPE)                                             \
	do {                                                                                   \
		TYPE head, tail;                                                               \
                                                                                               \
		__builtin_memcpy(&head, src, sizeof(TYPE));                                    \
		__builtin_memcpy(&tail, (src) + (bytes) - sizeof(TYPE), sizeof(TYPE));         \
		__builtin_memcpy(dst, &head, sizeof(TYPE));                                    \
		if ((bytes) > sizeof(TYPE))                                                    \
			__builtin_memcpy((dst) + (bytes) - sizeof(TYPE), &tail, sizeof(TYPE)); \
	} while (0)

typedef char aclshmemx_fast_chunk __attribute__((__vector_size__(16)));

/* The same with @chunks of 16 bytes from each end. */
ACLSHMEMX_HELPER void aclshmemx_fast_move_chunks(char *dst, const char *src, size_t bytes,
						 size_t chunks)
{
	aclshmemx_fast_chunk head[4], tail[4];
	size_t i;

#pragma GCC unroll 4
	for (i = 0; i < chunks; i++) {
		__builtin_memcpy(&head[i], src + 16 * i, 16);
		__builtin_memcpy(&tail[i], src + bytes - 16 * (chunks - i), 16);
	}
#pragma GCC unroll 4
	for (i = 0; i < chunks; i++)
		__builtin_memcpy(dst + 16 * i, &head[i], 16);
#pragma GCC unroll 4
	for (i = 0; i < chunks; i++)
		__builtin_memcpy(dst + bytes - 16 * (chunks - i), &tail[i], 16);
}

/* memmove() of 1 to ACLSHMEMX_ABI_SMALL bytes. */
ACLSHMEMX_HELPER void aclshmemx_fast_move(char *dst, const char *src, size_t bytes)
{
	/* Hides the objects, or the compiler warns about the branches for sizes above theirs. */
	if (!__builtin_constant_p(bytes))
		__asm__("" : "+r"(dst), "+r"(src));
	if (bytes > 32) {
		if (bytes > 64)
			aclshmemx_fast_move_chunks(dst, src, bytes, 4);
		else
			aclshmemx_fast_move_chunks(dst, src, bytes, 2);
	} else if (bytes > 16) {
		aclshmemx_fast_move_chunks(dst, src, bytes, 1);
	} else if (bytes >= 8) {
		ACLSHMEMX_MOVE_ENDS(dst, src, bytes, uint64_t);
	} else if (bytes >= 4) {
		ACLSHMEMX_MOVE_ENDS(dst, src, bytes, uint32_t);
	} else if (bytes >= 2) {
		ACLSHMEMX_MOVE_ENDS(dst, src, bytes, uint16_t);
	} else {
		*dst = *src;
	}
}

ACLSHMEMX_HELPER void aclshmemx_fast_copy(void *dst, const void *src, size_t n, int pe, size_t size,
					  int how, const char *call)
{
	bool small = n - 1 < ACLSHMEMX_ABI_SMALL / size && !(how & ACLSHMEMX_ABI_BY_QUEUE);
	bool get = how & ACLSHMEMX_ABI_GET;
	const struct aclshmemx_abi_peer *peer;
	char *remote;

	if (!ACLSHMEMX_LIKELY(small && (get ? dst : src) &&
			      aclshmemx_fast_find(get ? src : dst, pe, &peer, &remote))) {
		aclshmemx_abi_copy(dst, src, n, pe, size, how, call);
	} else if (get) {
		/* A loop that polls with gets must load each time round. */
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		aclshmemx_fast_move((char *)dst, remote, n * size);
	} else {
		aclshmemx_fast_move(remote, (const char *)src, n * size);
		aclshmemx_fast_wake(peer);
	}
}

/* The bits of the @size bytes at @value, as a number. */
ACLSHMEMX_HELPER uint64_t aclshmemx_fast_pack(const void *value, size_t size)
{
	uint64_t bits = 0;

	__builtin_memcpy((char *)&bits + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 8 - size : 0),
			 value, size);
	return bits;
}

ACLSHMEMX_HELPER void aclshmemx_fast_unpack(void *value, uint64_t bits, size_t size)
{
	__builtin_memcpy(value,
			 (char *)&bits + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 8 - size : 0),
			 size);
}

/* clang-format off */
#define ACLSHMEMX_DEFINE_APPLY(BITS)								\
	ACLSHMEMX_HELPER uint##BITS##_t aclshmemx_fast_apply##BITS(void *target,		\
		uint##BITS##_t value, uint##BITS##_t expected, int op)				\
	{											\
		uint##BITS##_t *word = (uint##BITS##_t *)target;				\
												\
		switch (op) {									\
		case ACLSHMEMX_ABI_FETCH:							\
			return __atomic_load_n(word, __ATOMIC_ACQUIRE);				\
		case ACLSHMEMX_ABI_SET:								\
			__atomic_store_n(word, value, __ATOMIC_RELEASE);			\
			return 0;								\
		case ACLSHMEMX_ABI_SWAP:							\
			return __atomic_exchange_n(word, value, __ATOMIC_ACQ_REL);		\
		case ACLSHMEMX_ABI_COMPARE_SWAP:						\
			__atomic_compare_exchange_n(word, &expected, value, false,		\
						    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);	\
			return expected;							\
		case ACLSHMEMX_ABI_AND:								\
			return __atomic_fetch_and(word, value, __ATOMIC_ACQ_REL);		\
		case ACLSHMEMX_ABI_OR:								\
			return __atomic_fetch_or(word, value, __ATOMIC_ACQ_REL);		\
		case ACLSHMEMX_ABI_XOR:								\
			return __atomic_fetch_xor(word, value, __ATOMIC_ACQ_REL);		\
		default:									\
			return __atomic_fetch_add(word, value, __ATOMIC_ACQ_REL);		\
		}										\
	}

ACLSHMEMX_DEFINE_APPLY(8)
ACLSHMEMX_DEFINE_APPLY(16)
ACLSHMEMX_DEFINE_APPLY(32)
ACLSHMEMX_DEFINE_APPLY(64)
/* clang-format on */

ACLSHMEMX_HELPER uint64_t aclshmemx_fast_apply_integer(void *target, uint64_t value,
						       uint64_t expected, size_t size, int op)
{
	switch (size) {
	case 1:
		return aclshmemx_fast_apply8(target, (uint8_t)value, (uint8_t)expected, op);
	case 2:
		return aclshmemx_fast_apply16(target, (uint16_t)value, (uint16_t)expected, op);
	case 4:
		return aclshmemx_fast_apply32(target, (uint32_t)value, (uint32_t)expected, op);
	default:
		return aclshmemx_fast_apply64(target, value, expected, op);
	}
}

ACLSHMEMX_HELPER uint64_t aclshmemx_fast_sum(uint32_t a, uint32_t b, int op)
{
	if (op == ACLSHMEMX_ABI_ADD_HALF)
		return aclshmemx_half_encode(aclshmemx_half_decode(a) + aclshmemx_half_decode(b));
	if (op == ACLSHMEMX_ABI_ADD_BFLOAT16)
		return aclshmemx_bfloat16_encode(aclshmemx_bfloat16_decode(a) +
						 aclshmemx_bfloat16_decode(b));
	return aclshmemx_float_bits(aclshmemx_float_of_bits(a) + aclshmemx_float_of_bits(b));
}

/* Does @op on memory that this process maps, and returns the old bits. */
ACLSHMEMX_HELPER uint64_t aclshmemx_fast_apply(void *target, uint64_t value, uint64_t expected,
					       size_t size, int op)
{
	uint64_t seen;

	op &= ~ACLSHMEMX_ABI_NO_RESULT;
	if (op <= ACLSHMEMX_ABI_ADD)
		return aclshmemx_fast_apply_integer(target, value, expected, size, op);
	seen = aclshmemx_fast_apply_integer(target, 0, 0, size, ACLSHMEMX_ABI_FETCH);
	do {
		expected = seen;
		seen = aclshmemx_fast_apply_integer(
			target, aclshmemx_fast_sum((uint32_t)expected, (uint32_t)value, op),
			expected, size, ACLSHMEMX_ABI_COMPARE_SWAP);
	} while (seen != expected);
	return seen;
}

ACLSHMEMX_HELPER uint64_t aclshmemx_fast_atomic(const void *dst, uint64_t value, uint64_t expected,
						int pe, size_t size, int op, const char *call)
{
	const struct aclshmemx_abi_peer *peer;
	char *remote;
	uint64_t old;

	if (!ACLSHMEMX_LIKELY((uintptr_t)dst % size == 0 &&
			      aclshmemx_fast_find(dst, pe, &peer, &remote)))
		return aclshmemx_abi_atomic(dst, value, expected, pe, size, op, call);
	old = aclshmemx_fast_apply(remote, value, expected, size, op);
	if (op != ACLSHMEMX_ABI_FETCH)
		aclshmemx_fast_wake(peer);
	return old;
}

#endif
