/* SPDX-License-Identifier: MIT */
#ifndef BENCH_API_ACLSHMEM_H
#define BENCH_API_ACLSHMEM_H

#include <shmem.h>

#define sym_init aclshmem_init
#define sym_finalize aclshmem_finalize
#define sym_my_pe aclshmem_my_pe
#define sym_n_pes aclshmem_n_pes
#define sym_malloc aclshmem_malloc
#define sym_align aclshmem_align
#define sym_free aclshmem_free
#define sym_ptr aclshmem_ptr

#define sym_p aclshmem_int64_p
#define sym_g aclshmem_int64_g
#define sym_put aclshmem_putmem
#define sym_get aclshmem_getmem
#define sym_iput(bits) aclshmem_iput##bits
#define sym_iget(bits) aclshmem_iget##bits
#define sym_add aclshmem_int64_atomic_add
#define sym_fetch_add aclshmem_int64_atomic_fetch_add
#define sym_compare_swap aclshmem_int64_atomic_compare_swap
#define sym_quiet aclshmem_quiet
#define sym_barrier aclshmem_barrier_all

static inline void sym_put_rows(char *dst, const char *src, size_t dst_pitch, size_t src_pitch,
				size_t row_bytes, size_t rows, int pe)
{
	const non_contiguous_copy_param shape = { rows, row_bytes, src_pitch, dst_pitch };

	aclshmem_char_put_nbi(dst, src, &shape, pe);
}

#define sym_put_signal(dst, src, bytes, signal, value, pe) \
	aclshmem_putmem_signal(dst, src, bytes, signal, value, ACLSHMEM_SIGNAL_SET, pe)
#define sym_wait(flag, value) aclshmem_int64_wait_until(flag, ACLSHMEM_CMP_EQ, value)
#define sym_wait_signal(signal, value) aclshmem_signal_wait_until(signal, ACLSHMEM_CMP_EQ, value)

#define SYM_FLAG_TYPES(X) \
	X(int8, int8_t) X(int16, int16_t) X(int32, int32_t) X(int64, int64_t) X(float, float)
#define sym_test_any(name, flags, count, status, value) \
	aclshmem_##name##_test_any(flags, count, status, ACLSHMEM_CMP_EQ, value)
#define sym_test_any_vector(name, flags, count, status, values) \
	aclshmem_##name##_test_any_vector(flags, count, status, ACLSHMEM_CMP_EQ, values)

#define sym_sum(dst, src, count) aclshmem_float_sum_reduce(ACLSHMEM_TEAM_WORLD, dst, src, count)
#define sym_all_gather(dst, src, bytes) aclshmem_fcollectmem(ACLSHMEM_TEAM_WORLD, dst, src, bytes)
#define sym_all_to_all(dst, src, bytes) aclshmem_alltoallmem(ACLSHMEM_TEAM_WORLD, dst, src, bytes)
#define sym_broadcast(dst, src, bytes) \
	aclshmem_broadcastmem(ACLSHMEM_TEAM_WORLD, dst, src, bytes, 0)

#endif
