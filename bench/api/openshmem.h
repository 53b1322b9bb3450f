/* SPDX-License-Identifier: MIT */
/* OpenSHMEM 1.4, the version that Open MPI implements. BENCH_MPI takes the collectives from MPI. */
#ifndef BENCH_API_OPENSHMEM_H
#define BENCH_API_OPENSHMEM_H

/* Its other path, since <shmem.h> may well be ours. */
#include <mpp/shmem.h>

int sym_init(void);
#define sym_finalize shmem_finalize
#define sym_my_pe shmem_my_pe
#define sym_n_pes shmem_n_pes
#define sym_malloc shmem_malloc
#define sym_align shmem_align
#define sym_free shmem_free
#define sym_ptr shmem_ptr

#define sym_p shmem_long_p
#define sym_g shmem_long_g
#define sym_put shmem_putmem
#define sym_get shmem_getmem
#define sym_iput(bits) shmem_iput##bits
#define sym_iget(bits) shmem_iget##bits
#define sym_add shmem_long_atomic_add
#define sym_fetch_add shmem_long_atomic_fetch_add
#define sym_compare_swap shmem_long_atomic_compare_swap
#define sym_quiet shmem_quiet
#define sym_barrier shmem_barrier_all

static inline void sym_put_rows(char *dst, const char *src, size_t dst_pitch, size_t src_pitch,
				size_t row_bytes, size_t rows, int pe)
{
	for (size_t row = 0; row < rows; row++)
		shmem_putmem_nbi(dst + row * dst_pitch, src + row * src_pitch, row_bytes, pe);
}

static inline void sym_put_signal(void *dst, const void *src, size_t bytes, int32_t *signal,
				  int32_t value, int pe)
{
	shmem_putmem(dst, src, bytes, pe);
	shmem_fence();
	shmem_int_p(signal, value, pe);
}

#define sym_wait(flag, value) shmem_long_wait_until(flag, SHMEM_CMP_EQ, value)
#define sym_wait_signal(signal, value) shmem_int_wait_until(signal, SHMEM_CMP_EQ, value)

#define SYM_FLAG_TYPES(X) X(int32, int32_t) X(int64, int64_t)
#define FIRST_TRUE(name, flags, count, status, value)                                             \
	({                                                                                        \
		size_t at = 0;                                                                    \
		while (at < (count) && (((status) && (status)[at]) ||                             \
					!shmem_##name##_test(&(flags)[at], SHMEM_CMP_EQ, value))) \
			at++;                                                                     \
		at < (count) ? at : SIZE_MAX;                                                     \
	})
#define sym_test_any FIRST_TRUE
#define sym_test_any_vector(name, flags, count, status, values) \
	FIRST_TRUE(name, flags, count, status, (values)[at])

/* Sizes are multiples of 4 bytes. */
void sym_sum(float *dst, const float *src, size_t count);
void sym_all_gather(void *dst, const void *src, size_t bytes);
void sym_all_to_all(void *dst, const void *src, size_t bytes);
void sym_broadcast(void *dst, const void *src, size_t bytes);

#endif
