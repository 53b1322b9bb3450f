/* SPDX-License-Identifier: GPL-2.0-only */
/* Every put and get. Each list gives C(ID, ELEMENT SIZE, TYPE, KIND, STATEMENTS) for its calls. */
#include "lib/copy_model.h"
#include "types.h"

/* clang-format off */
#define STRIDES a->rows.dst_ld, a->rows.src_ld
#define THE_ROWS BY_REFERENCE(a->rows)
#define THE_SIGNAL a->sig, a->value, a->op

#define CONTIGUOUS(C, ID, SIZE, TYPE, PUT_CALL, GET_CALL)					\
	C(ID##_put, SIZE, TYPE, PUT, PUT_CALL(dst, src, a->n, pe))				\
	C(ID##_get, SIZE, TYPE, GET, GET_CALL(dst, src, a->n, pe))				\
	C(ID##_put_nbi, SIZE, TYPE, PUT, PUT_CALL##_nbi(dst, src, a->n, pe))			\
	C(ID##_get_nbi, SIZE, TYPE, GET, GET_CALL##_nbi(dst, src, a->n, pe); aclshmem_quiet())	\
	WITH_SIGNAL(C, ID, SIZE, TYPE, PUT_CALL##_signal, 0, a->n)
#define WITH_SIGNAL(C, ID, SIZE, TYPE, CALL, KIND, N)						\
	C(ID##_signal, SIZE, TYPE, SIGNAL | KIND, CALL(dst, src, N, THE_SIGNAL, pe))		\
	C(ID##_signal_nbi, SIZE, TYPE, SIGNAL | KIND, CALL##_nbi(dst, src, N, THE_SIGNAL, pe))
#define WITH_STRIDES(C, ID, SIZE, TYPE, PUT_CALL, GET_CALL)					\
	C(ID##_iput, SIZE, TYPE, STRIDED, PUT_CALL(dst, src, STRIDES, a->n, pe))		\
	C(ID##_iget, SIZE, TYPE, STRIDED | GET, GET_CALL(dst, src, STRIDES, a->n, pe))

#define TYPED(NAME, T, C)									\
	CONTIGUOUS(C, NAME, sizeof(T), T, aclshmem_##NAME##_put, aclshmem_##NAME##_get)		\
	WITH_STRIDES(C, NAME, sizeof(T), T, aclshmem_##NAME##_iput, aclshmem_##NAME##_iget)	\
	C(NAME##_p, sizeof(T), T, ONE, aclshmem_##NAME##_p(dst, *src, pe))			\
	C(NAME##_g, sizeof(T), T, ONE | GET, *dst = aclshmem_##NAME##_g(src, pe))
#define SIZED(BITS, C)										\
	CONTIGUOUS(C, bits##BITS, BITS / 8, void, aclshmem_put##BITS, aclshmem_get##BITS)	\
	WITH_STRIDES(C, bits##BITS, BITS / 8, void, aclshmem_iput##BITS, aclshmem_iget##BITS)
#define TWO_D(NAME, T, C)									\
	C(NAME##_put_2d, sizeof(T), T, ROWS, aclshmem_##NAME##_put_nbi(dst, src, THE_ROWS, pe))	\
	C(NAME##_get_2d, sizeof(T), T, ROWS | GET,						\
	  aclshmem_##NAME##_get_nbi(dst, src, THE_ROWS, pe); aclshmem_fence())			\
	WITH_SIGNAL(C, NAME##_2d, sizeof(T), T, aclshmem_##NAME##_put_signal, ROWS, THE_ROWS)

/* A put and a get with the same arguments. The get is followed by its engine's own quiet. */
#define BOTH(C, ID, T, KIND, ENGINE, QUIET, ...)						\
	C(ID##_put, sizeof(T), T, KIND, aclshmemx_##ENGINE##_put_nbi(dst, src, __VA_ARGS__))	\
	C(ID##_get, sizeof(T), T, KIND | GET,							\
	  aclshmemx_##ENGINE##_get_nbi(dst, src, __VA_ARGS__); QUIET)
#define BY_MTE(C, ID, T, KIND, ...) BOTH(C, ID, T, KIND, mte, aclshmemx_mte_quiet(), __VA_ARGS__)
#define MTE(NAME, T, C)										\
	BY_MTE(C, mte_##NAME, T, 0, SCRATCH(T), 256, a->n, pe, 0)				\
	BY_MTE(C, mte_2d_##NAME, T, ROWS, SCRATCH(T), 256, THE_ROWS, pe, 0)			\
	BY_MTE(C, mte_ub_##NAME, T, 0, a->n, pe, 0)						\
	BY_MTE(C, mte_ub_2d_##NAME, T, ROWS, THE_ROWS, pe, 0)
#define SDMA(NAME, T, C)									\
	BOTH(C, sdma_##NAME, T, 0, sdma, aclshmemx_sdma_quiet(SCRATCH(T), 64, 0),		\
	     SCRATCH(T), 64, a->n, pe, 0)
/* The last argument, sync_id, is optional. */
#define TWICE(C, NAME, T, KIND, ENGINE, QUIET, ...)						\
	BOTH(C, ENGINE##_##NAME, T, KIND, ENGINE, QUIET, SCRATCH(T), a->n, __VA_ARGS__)		\
	BOTH(C, ENGINE##_id_##NAME, T, KIND, ENGINE, QUIET, SCRATCH(T), a->n, __VA_ARGS__, 3)
#define ROCE(NAME, T, C) TWICE(C, NAME, T, 0, roce, aclshmemx_roce_quiet(pe, SCRATCH(T), 0), pe)
#define UDMA_SIGNAL(C, ID, T, ...)								\
	C(ID, sizeof(T), T, SIGNAL64, aclshmemx_udma_put_signal_nbi(dst, src, a->n,		\
	  (uint64_t *)a->sig, (uint64_t)a->value, __VA_ARGS__))
#define UDMA(NAME, T, C)									\
	TWICE(C, NAME, T, 0, udma, aclshmemx_udma_quiet(pe), pe)				\
	UDMA_SIGNAL(C, udma_signal_##NAME, T, pe)						\
	UDMA_SIGNAL(C, udma_signal_buf_##NAME, T, pe, SCRATCH(uint8_t))				\
	UDMA_SIGNAL(C, udma_signal_id_##NAME, T, pe, SCRATCH(uint8_t), 3)
#define RELAYED(NAME, T, C) \
	TWICE(C, NAME, T, RELAY, udma_relay, aclshmemx_udma_quiet(pe), pe, a->relay_pe)

#define LIST_typed_copies(C) RMA_TYPES(TYPED, C)
#define LIST_sized_copies(C) RMA_BITS(SIZED, C)
#define LIST_byte_copies(C)									\
	CONTIGUOUS(C, mem, 1, void, aclshmem_putmem, aclshmem_getmem)				\
	WITH_SIGNAL(C, host_mem, 1, void, aclshmemx_putmem_signal, 0, a->n)			\
	C(put_on_stream, 1, void, PUT, aclshmemx_putmem_on_stream(dst, src, a->n, pe, NULL))	\
	C(get_on_stream, 1, void, GET, aclshmemx_getmem_on_stream(dst, src, a->n, pe, NULL);	\
	  CHECK_OK(aclrtSynchronizeStream(NULL)))
#define LIST_copies_in_2d(C) RMA_TYPES(TWO_D, C)
#define LIST_mte_copies(C)									\
	RMA_TYPES(MTE, C)									\
	BY_MTE(C, mte_hint, int8_t, 0, SCRATCH(int8_t), 256, a->n, pe, 0, true)			\
	BY_MTE(C, mte_ub_hint, int8_t, 0, a->n, pe, false)
#define LIST_sdma_copies(C) RMA_TYPES(SDMA, C)
#define LIST_roce_copies(C) RMA_TYPES(ROCE, C)
#define LIST_udma_copies(C) RMA_TYPES(UDMA, C)
#define LIST_relayed_copies(C) RMA_TYPES(RELAYED, C)
#define LIST_copies_by_old_names(C)								\
	C(old_put, 4, int32_t, PUT, shmem_put_int32_mem(dst, src, a->n, pe))			\
	C(old_get_2d, 4, float, ROWS | GET, shmem_get_float_mem_nbi(dst, src, THE_ROWS, pe);	\
	  shmem_quiet())									\
	C(old_signal, 8, double, SIGNAL, shmem_put_double_mem_signal(dst, src, a->n, THE_SIGNAL, pe)) \
	C(old_mte, 2, half, PUT, shmem_mte_put_mem_nbi(dst, src, SCRATCH(half), 64, a->n, pe, 0)) \
	C(old_roce, 1, char, PUT, shmem_roce_put_mem_nbi(dst, src, SCRATCH(char), a->n, pe))
#define LIST_explicit_template_arguments(C)							\
	C(pipe_s, 4, float, PUT,								\
	  aclshmemx_udma_put_nbi<float, PIPE_S>(dst, src, SCRATCH(float), a->n, pe))		\
	C(pipe_mte3, 2, half, GET,								\
	  aclshmemx_udma_get_nbi<half, PIPE_MTE3>(dst, src, nullptr, a->n, pe);			\
	  aclshmemx_sdma_quiet<half>(SCRATCH(half), 64, 0))					\
	C(named_type, 8, int64_t, PUT, aclshmemx_mte_put_nbi<int64_t>(dst, src, a->n, pe, 0))

#define COPY_WRAPPER(ID, SIZE, TYPE, KIND, ...)							\
	static void copy_##ID(const struct copy_arguments *a)					\
	{											\
		TYPE *dst = (TYPE *)a->dst, *src = (TYPE *)a->src;				\
		int pe = a->pe;									\
												\
		__VA_ARGS__;									\
	}
#define COPY_ROW(ID, SIZE, TYPE, KIND, ...) { #ID, SIZE, KIND, copy_##ID },
#define COPY_TEST(LEAST_PES, NAME)								\
	LIST_##NAME(COPY_WRAPPER)								\
	PE_TEST_FROM(LEAST_PES, NAME)								\
	{											\
		static const struct copy_call calls[] = { LIST_##NAME(COPY_ROW) };		\
												\
		check_copy_calls(calls, COUNT_OF(calls), 512);					\
	}

COPY_TEST(1, typed_copies)
COPY_TEST(1, sized_copies)
COPY_TEST(1, byte_copies)
COPY_TEST(1, copies_in_2d)
COPY_TEST(1, mte_copies)
COPY_TEST(1, sdma_copies)
COPY_TEST(1, roce_copies)
COPY_TEST(1, udma_copies)
COPY_TEST(3, relayed_copies)
COPY_TEST(1, copies_by_old_names)
#ifdef __cplusplus
COPY_TEST(1, explicit_template_arguments)
#endif
/* clang-format on */
