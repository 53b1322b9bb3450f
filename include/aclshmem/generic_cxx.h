/* SPDX-License-Identifier: MIT */
/* The C++ templates and overloads. engine.h and rma.h describe them. */
#ifndef ACLSHMEM_GENERIC_CXX_H
#define ACLSHMEM_GENERIC_CXX_H

/* A program may include shmem.h inside extern "C". */
extern "C++" {

#include "atomic.h"
#include "engine.h"
#include "fast_path.h"
#include "host_forms.h"
#include "rma.h"

/* clang-format off */
#define ACLSHMEMX_OVERLOAD_SIGNAL_2D(FUNCTION, NAME, TYPE)					\
	inline void FUNCTION(TYPE *dst, const TYPE *src, const non_contiguous_copy_param &rows,	\
			     void *sig, int32_t value, int op, int pe)				\
	{											\
		aclshmemx_##NAME##_put_signal_2d(dst, src, &rows, sig, value, op, pe);		\
	}
#define ACLSHMEMX_OVERLOAD_COPY_2D(NAME, TYPE, DIRECTION)					\
	inline void aclshmem_##NAME##_##DIRECTION##_nbi(TYPE *dst, const TYPE *src,		\
		const non_contiguous_copy_param &rows, int pe)					\
	{											\
		aclshmemx_##NAME##_##DIRECTION##_2d(dst, src, &rows, pe);			\
	}
#define ACLSHMEMX_OVERLOAD_2D(NAME, TYPE)							\
	ACLSHMEMX_OVERLOAD_COPY_2D(NAME, TYPE, put)						\
	ACLSHMEMX_OVERLOAD_COPY_2D(NAME, TYPE, get)						\
	ACLSHMEMX_OVERLOAD_SIGNAL_2D(aclshmem_##NAME##_put_signal, NAME, TYPE)			\
	ACLSHMEMX_OVERLOAD_SIGNAL_2D(aclshmem_##NAME##_put_signal_nbi, NAME, TYPE)

ACLSHMEMX_RMA_TYPES(ACLSHMEMX_OVERLOAD_2D)

namespace aclshmemx_detail {

/* Scratch memory is never touched, so any pointer will do. */
typedef const volatile void *scratch;

/* atomics<T>::do_OP is the typed call for T. */
template <typename T> struct add_atomics;
template <typename T> struct plain_atomics;
template <typename T> struct bitwise_atomics;

#define ACLSHMEMX_FORWARD(NAME, OP)								\
	template <typename... Arguments> static auto do##OP(Arguments... arguments)		\
	{											\
		return aclshmem_##NAME##_atomic##OP(arguments...);				\
	}
#define ACLSHMEMX_ADD_ATOMICS(NAME, TYPE)							\
	template <> struct add_atomics<TYPE> {							\
		typedef TYPE value;								\
		ACLSHMEMX_FORWARD(NAME, _add)							\
	};
#define ACLSHMEMX_PLAIN_ATOMICS(NAME, TYPE)							\
	template <> struct plain_atomics<TYPE> {						\
		typedef TYPE value;								\
		ACLSHMEMX_FORWARD(NAME, _fetch) ACLSHMEMX_FORWARD(NAME, _set)			\
		ACLSHMEMX_FORWARD(NAME, _swap) ACLSHMEMX_FORWARD(NAME, _inc)			\
		ACLSHMEMX_FORWARD(NAME, _fetch_inc) ACLSHMEMX_FORWARD(NAME, _fetch_add)		\
	};
#define ACLSHMEMX_BITWISE_ATOMICS(NAME, TYPE)							\
	template <> struct bitwise_atomics<TYPE> {						\
		typedef TYPE value;								\
		ACLSHMEMX_FORWARD(NAME, _and) ACLSHMEMX_FORWARD(NAME, _fetch_and)		\
		ACLSHMEMX_FORWARD(NAME, _or) ACLSHMEMX_FORWARD(NAME, _fetch_or)			\
		ACLSHMEMX_FORWARD(NAME, _xor) ACLSHMEMX_FORWARD(NAME, _fetch_xor)		\
		ACLSHMEMX_FORWARD(NAME, _compare_swap)						\
	};

ACLSHMEMX_ATOMIC_ADD_TYPES(ACLSHMEMX_ADD_ATOMICS)
ACLSHMEMX_ATOMIC_TYPES(ACLSHMEMX_PLAIN_ATOMICS)
ACLSHMEMX_ATOMIC_BITWISE_TYPES(ACLSHMEMX_BITWISE_ATOMICS)

} /* namespace aclshmemx_detail */

#define ACLSHMEMX_FAMILY(FAMILY) aclshmemx_detail::FAMILY##_atomics<T>
#define ACLSHMEMX_VALUE(FAMILY) typename ACLSHMEMX_FAMILY(FAMILY)::value
#define ACLSHMEMX_UNARY(ENGINE, OP, RESULT, TARGET)						\
	template <typename T> RESULT aclshmemx_##ENGINE##_atomic##OP(TARGET *dst, int pe)	\
	{											\
		return ACLSHMEMX_FAMILY(plain)::do##OP(dst, pe);				\
	}
#define ACLSHMEMX_BINARY(ENGINE, OP, RESULT, FAMILY)						\
	template <typename T>									\
	RESULT aclshmemx_##ENGINE##_atomic##OP(T *dst, ACLSHMEMX_VALUE(FAMILY) value, int pe)	\
	{											\
		return ACLSHMEMX_FAMILY(FAMILY)::do##OP(dst, value, pe);			\
	}
#define ACLSHMEMX_ENGINE_ATOMICS(ENGINE)							\
	ACLSHMEMX_UNARY(ENGINE, _fetch, T, const T)						\
	ACLSHMEMX_UNARY(ENGINE, _inc, void, T)							\
	ACLSHMEMX_UNARY(ENGINE, _fetch_inc, T, T)						\
	ACLSHMEMX_BINARY(ENGINE, _add, void, add)						\
	ACLSHMEMX_BINARY(ENGINE, _set, void, plain)						\
	ACLSHMEMX_BINARY(ENGINE, _swap, T, plain)						\
	ACLSHMEMX_BINARY(ENGINE, _fetch_add, T, plain)						\
	ACLSHMEMX_BINARY(ENGINE, _and, void, bitwise)						\
	ACLSHMEMX_BINARY(ENGINE, _or, void, bitwise)						\
	ACLSHMEMX_BINARY(ENGINE, _xor, void, bitwise)						\
	ACLSHMEMX_BINARY(ENGINE, _fetch_and, T, bitwise)					\
	ACLSHMEMX_BINARY(ENGINE, _fetch_or, T, bitwise)						\
	ACLSHMEMX_BINARY(ENGINE, _fetch_xor, T, bitwise)					\
	template <typename T>									\
	T aclshmemx_##ENGINE##_atomic_compare_swap(T *dst, ACLSHMEMX_VALUE(bitwise) expected,	\
						   ACLSHMEMX_VALUE(bitwise) value, int pe)	\
	{											\
		return ACLSHMEMX_FAMILY(bitwise)::do_compare_swap(dst, expected, value, pe);	\
	}

ACLSHMEMX_ENGINE_ATOMICS(mte)
ACLSHMEMX_ENGINE_ATOMICS(udma)
ACLSHMEMX_ENGINE_ATOMICS(roce)

#define ACLSHMEMX_SCRATCH aclshmemx_detail::scratch
#define ACLSHMEMX_ROWS const non_contiguous_copy_param &rows
/* The parameters after dst and src are given; they include n or rows, and pe. */
#define ACLSHMEMX_COPY(FUNCTION, HOW, ...)							\
	void FUNCTION(T *dst, const T *src, __VA_ARGS__)					\
	{											\
		aclshmemx_fast_copy(dst, src, n, pe, sizeof(T), ACLSHMEMX_ABI_NBI | HOW, #FUNCTION); \
	}
#define ACLSHMEMX_COPY_2D(FUNCTION, HOW, ...)							\
	void FUNCTION(T *dst, const T *src, __VA_ARGS__)					\
	{											\
		aclshmemx_abi_copy_2d(dst, src, &rows, pe, sizeof(T), ACLSHMEMX_ABI_NBI | HOW,	\
				      #FUNCTION);						\
	}
#define ACLSHMEMX_ENGINE_COPIES(DIRECTION, CPU, QUEUE)						\
	template <typename T> ACLSHMEMX_COPY(aclshmemx_mte_##DIRECTION##_nbi, CPU,		\
		ACLSHMEMX_SCRATCH, uint32_t, size_t n, int pe, uint32_t, bool = false)		\
	template <typename T> ACLSHMEMX_COPY(aclshmemx_mte_##DIRECTION##_nbi, CPU,		\
		size_t n, int pe, uint32_t)							\
	template <typename T> ACLSHMEMX_COPY_2D(aclshmemx_mte_##DIRECTION##_nbi, CPU,		\
		ACLSHMEMX_SCRATCH, uint32_t, ACLSHMEMX_ROWS, int pe, uint32_t)			\
	template <typename T> ACLSHMEMX_COPY_2D(aclshmemx_mte_##DIRECTION##_nbi, CPU,		\
		ACLSHMEMX_ROWS, int pe, uint32_t)						\
	template <typename T> ACLSHMEMX_COPY(aclshmemx_sdma_##DIRECTION##_nbi, QUEUE,		\
		ACLSHMEMX_SCRATCH, uint32_t, size_t n, int pe, uint32_t)			\
	template <typename T> ACLSHMEMX_COPY(aclshmemx_roce_##DIRECTION##_nbi, CPU,		\
		ACLSHMEMX_SCRATCH, size_t n, int pe, uint32_t = 0)				\
	template <typename T, pipe_t = PIPE_MTE3>						\
	ACLSHMEMX_COPY(aclshmemx_udma_##DIRECTION##_nbi, QUEUE,					\
		ACLSHMEMX_SCRATCH, size_t n, int pe, uint32_t = 0)				\
	template <typename T, pipe_t = PIPE_MTE3>						\
	void aclshmemx_udma_relay_##DIRECTION##_nbi(T *dst, const T *src, ACLSHMEMX_SCRATCH,	\
						    size_t n, int pe, int relay_pe, uint32_t = 0) \
	{											\
		aclshmemx_abi_relay(dst, src, n, pe, relay_pe, sizeof(T), ACLSHMEMX_ABI_NBI | QUEUE, \
				    __func__);							\
	}

ACLSHMEMX_ENGINE_COPIES(put, ACLSHMEMX_ABI_BY_CPU, ACLSHMEMX_ABI_BY_QUEUE)
ACLSHMEMX_ENGINE_COPIES(get, ACLSHMEMX_ABI_GET | ACLSHMEMX_ABI_BY_CPU,
			ACLSHMEMX_ABI_GET | ACLSHMEMX_ABI_BY_QUEUE)

template <typename T, pipe_t = PIPE_MTE3>
void aclshmemx_udma_put_signal_nbi(T *dst, const T *src, size_t n, uint64_t *sig, uint64_t value,
				   int pe, ACLSHMEMX_SCRATCH = nullptr, uint32_t = 0)
{
	aclshmemx_abi_put_signal64(dst, src, n, sig, value, pe, sizeof(T));
}

template <typename T>
void aclshmemx_cmo_nbi(const T *src, size_t n, ACLSHMEMCMOTYPE op, ACLSHMEMX_SCRATCH, uint32_t,
		       uint32_t)
{
	aclshmemx_abi_prefetch(src, n, sizeof(T), static_cast<uint32_t>(op));
}

template <typename T = void> void aclshmemx_sdma_quiet(ACLSHMEMX_SCRATCH, uint32_t, uint32_t)
{
	aclshmemx_abi_quiet(__func__);
}

template <typename T = void>
void aclshmemx_sdma_notify_record(ACLSHMEMX_SCRATCH, uint32_t, uint32_t)
{
	aclshmemx_abi_notify_record();
}

template <typename T = void> void aclshmemx_roce_quiet(uint32_t pe, ACLSHMEMX_SCRATCH, uint32_t)
{
	aclshmemx_abi_quiet_pe(static_cast<int>(pe), __func__);
}

#define ACLSHMEMX_ROCE_BARRIERS(OF_TEAM, OF_ALL)						\
	template <typename T = void> int OF_TEAM(aclshmemx_team_t *team, ACLSHMEMX_SCRATCH, uint32_t) \
	{											\
		return OF_TEAM(team);								\
	}											\
	template <typename T = void> int OF_ALL(ACLSHMEMX_SCRATCH, uint32_t)			\
	{											\
		return OF_ALL();								\
	}

ACLSHMEMX_ROCE_BARRIERS(aclshmemx_roce_barrier, aclshmemx_roce_barrier_all)
ACLSHMEMX_ROCE_BARRIERS(aclshmemx_roce_team_sync, aclshmemx_roce_sync_all)
/* clang-format on */

} /* extern "C++" */

#endif
