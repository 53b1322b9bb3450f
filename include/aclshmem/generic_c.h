/* SPDX-License-Identifier: MIT */
/* In C, what C++ does with templates, overloads and default arguments. */
#ifndef ACLSHMEM_GENERIC_C_H
#define ACLSHMEM_GENERIC_C_H

#include "atomic.h"
#include "engine.h"
#include "fast_path.h"
#include "heap.h"
#include "host_forms.h"
#include "rma.h"

/* clang-format off */
#define ACLSHMEMX_NINTH(a, b, c, d, e, f, g, h, ninth, ...) ninth
/* PREFIX followed by the number of arguments, 1 to 8. No argument counts as one. */
#define ACLSHMEMX_BY_COUNT(PREFIX, ...)								\
	ACLSHMEMX_NINTH(__VA_ARGS__, PREFIX##8, PREFIX##7, PREFIX##6, PREFIX##5, PREFIX##4,	\
			PREFIX##3, PREFIX##2, PREFIX##1, )
#define ACLSHMEMX_IF_ROWS(n, rows, count) \
	_Generic((n), non_contiguous_copy_param *: rows, const non_contiguous_copy_param *: rows, \
		 default: count)

/* Waits and tests: the host form has one argument more than the 3, 5 or 6 of the device form. */
#define ACLSHMEMX_FORM_OF_3(F, ...) ACLSHMEMX_NINTH(__VA_ARGS__, , , , , F##_host_form, F, , , )(__VA_ARGS__)
#define ACLSHMEMX_FORM_OF_5(F, ...) ACLSHMEMX_NINTH(__VA_ARGS__, , , F##_host_form, F, , , , , )(__VA_ARGS__)
#define ACLSHMEMX_FORM_OF_6(F, ...) ACLSHMEMX_NINTH(__VA_ARGS__, , F##_host_form, F, , , , , , )(__VA_ARGS__)

/* Heap calls: the side is optional. */
#define ACLSHMEMX_FIRST_2(a, b, ...) a, b
#define ACLSHMEMX_FIRST_3(a, b, c, ...) a, b, c
#define aclshmemx_malloc(...) aclshmemx_malloc(ACLSHMEMX_FIRST_2(__VA_ARGS__, DEVICE_SIDE, ))
#define aclshmemx_free(...) aclshmemx_free(ACLSHMEMX_FIRST_2(__VA_ARGS__, DEVICE_SIDE, ))
#define aclshmemx_calloc(...) aclshmemx_calloc(ACLSHMEMX_FIRST_3(__VA_ARGS__, DEVICE_SIDE, ))
#define aclshmemx_align(...) aclshmemx_align(ACLSHMEMX_FIRST_3(__VA_ARGS__, DEVICE_SIDE, ))
#define aclshmemx_get_heap_base(side) \
	aclshmemx_get_heap_base(sizeof(#side) == 1 ? DEVICE_SIDE : (aclshmem_mem_type_t)(side + 0))

/* Evaluates the arguments that only an NPU needs, so that none counts as unused. */
static inline void aclshmemx_ignore(int first, ...)
{
	(void)first;
}
#define ACLSHMEMX_IGNORING(call, ...) (aclshmemx_ignore(0, __VA_ARGS__), call)

#define ACLSHMEMX_HOW(DIRECTION, ENGINE) \
	(ACLSHMEMX_ABI_##DIRECTION | ACLSHMEMX_ABI_NBI | ACLSHMEMX_ABI_BY_##ENGINE)
#define ACLSHMEMX_COPY(how, name, dst, src, n, pe, ...)						\
	ACLSHMEMX_IGNORING(ACLSHMEMX_IF_ROWS(n, aclshmemx_abi_copy_2d, aclshmemx_fast_copy)	\
			   (dst, src, n, pe, sizeof(*(dst)), how, name), __VA_ARGS__)
#define ACLSHMEMX_COPY_BUF(how, name, dst, src, buf, n, ...) \
	ACLSHMEMX_COPY(how, name, dst, src, n, __VA_ARGS__, buf)
#define ACLSHMEMX_COPY_BUF_SIZE(how, name, dst, src, buf, ub_size, n, ...) \
	ACLSHMEMX_COPY(how, name, dst, src, n, __VA_ARGS__, buf, ub_size)
#define ACLSHMEMX_MTE_5 ACLSHMEMX_COPY
#define ACLSHMEMX_MTE_6 ACLSHMEMX_COPY
#define ACLSHMEMX_MTE_7 ACLSHMEMX_COPY_BUF_SIZE
#define ACLSHMEMX_MTE_8 ACLSHMEMX_COPY_BUF_SIZE
#define ACLSHMEMX_RELAY(how, name, dst, src, buf, n, pe, relay_pe, ...)				\
	ACLSHMEMX_IGNORING(aclshmemx_abi_relay(dst, src, n, pe, relay_pe, sizeof(*(dst)), how,	\
					       name), buf, __VA_ARGS__)
#define ACLSHMEMX_PUT_SIGNAL64(dst, src, n, sig, value, pe, ...)				\
	ACLSHMEMX_IGNORING(aclshmemx_abi_put_signal64(dst, src, n, sig, value, pe,		\
						      sizeof(*(dst))), __VA_ARGS__)

#define aclshmemx_mte_put_nbi(...) ACLSHMEMX_BY_COUNT(ACLSHMEMX_MTE_, __VA_ARGS__) \
	(ACLSHMEMX_HOW(PUT, CPU), "aclshmemx_mte_put_nbi", __VA_ARGS__)
#define aclshmemx_mte_get_nbi(...) ACLSHMEMX_BY_COUNT(ACLSHMEMX_MTE_, __VA_ARGS__) \
	(ACLSHMEMX_HOW(GET, CPU), "aclshmemx_mte_get_nbi", __VA_ARGS__)
#define aclshmemx_sdma_put_nbi(...) \
	ACLSHMEMX_COPY_BUF_SIZE(ACLSHMEMX_HOW(PUT, QUEUE), "aclshmemx_sdma_put_nbi", __VA_ARGS__)
#define aclshmemx_sdma_get_nbi(...) \
	ACLSHMEMX_COPY_BUF_SIZE(ACLSHMEMX_HOW(GET, QUEUE), "aclshmemx_sdma_get_nbi", __VA_ARGS__)
#define aclshmemx_udma_put_nbi(...) \
	ACLSHMEMX_COPY_BUF(ACLSHMEMX_HOW(PUT, QUEUE), "aclshmemx_udma_put_nbi", __VA_ARGS__)
#define aclshmemx_udma_get_nbi(...) \
	ACLSHMEMX_COPY_BUF(ACLSHMEMX_HOW(GET, QUEUE), "aclshmemx_udma_get_nbi", __VA_ARGS__)
#define aclshmemx_roce_put_nbi(...) \
	ACLSHMEMX_COPY_BUF(ACLSHMEMX_HOW(PUT, CPU), "aclshmemx_roce_put_nbi", __VA_ARGS__)
#define aclshmemx_roce_get_nbi(...) \
	ACLSHMEMX_COPY_BUF(ACLSHMEMX_HOW(GET, CPU), "aclshmemx_roce_get_nbi", __VA_ARGS__)
#define aclshmemx_udma_relay_put_nbi(...) \
	ACLSHMEMX_RELAY(ACLSHMEMX_HOW(PUT, QUEUE), "aclshmemx_udma_relay_put_nbi", __VA_ARGS__, 0)
#define aclshmemx_udma_relay_get_nbi(...) \
	ACLSHMEMX_RELAY(ACLSHMEMX_HOW(GET, QUEUE), "aclshmemx_udma_relay_get_nbi", __VA_ARGS__, 0)
#define aclshmemx_udma_put_signal_nbi(...) ACLSHMEMX_PUT_SIGNAL64(__VA_ARGS__, 0)

#define aclshmemx_cmo_nbi(src, n, op, buf, ub_size, sync_id) \
	ACLSHMEMX_IGNORING(aclshmemx_abi_prefetch(src, n, sizeof(*(src)), op), buf, ub_size, sync_id)
#define aclshmemx_sdma_quiet(buf, ub_size, sync_id) \
	ACLSHMEMX_IGNORING(aclshmemx_abi_quiet("aclshmemx_sdma_quiet"), buf, ub_size, sync_id)
#define aclshmemx_sdma_notify_record(buf, ub_size, sync_id) \
	ACLSHMEMX_IGNORING(aclshmemx_abi_notify_record(), buf, ub_size, sync_id)
#define aclshmemx_roce_quiet(pe, buf, sync_id) \
	ACLSHMEMX_IGNORING(aclshmemx_abi_quiet_pe((int)(pe), "aclshmemx_roce_quiet"), buf, sync_id)

/* RoCE barriers: buf and sync_id are optional. */
#define ACLSHMEMX_OF_TEAM_1(F, team) F(team)
#define ACLSHMEMX_OF_TEAM_3(F, team, buf, sync_id) ACLSHMEMX_IGNORING(F(team), buf, sync_id)
#define ACLSHMEMX_OF_ALL_1(F, nothing) F(nothing)
#define ACLSHMEMX_OF_ALL_2(F, buf, sync_id) ACLSHMEMX_IGNORING(F(), buf, sync_id)
#define aclshmemx_roce_barrier(...) \
	ACLSHMEMX_BY_COUNT(ACLSHMEMX_OF_TEAM_, __VA_ARGS__)((aclshmemx_roce_barrier), __VA_ARGS__)
#define aclshmemx_roce_team_sync(...) \
	ACLSHMEMX_BY_COUNT(ACLSHMEMX_OF_TEAM_, __VA_ARGS__)((aclshmemx_roce_team_sync), __VA_ARGS__)
#define aclshmemx_roce_barrier_all(...) \
	ACLSHMEMX_BY_COUNT(ACLSHMEMX_OF_ALL_, __VA_ARGS__)((aclshmemx_roce_barrier_all), __VA_ARGS__)
#define aclshmemx_roce_sync_all(...) \
	ACLSHMEMX_BY_COUNT(ACLSHMEMX_OF_ALL_, __VA_ARGS__)((aclshmemx_roce_sync_all), __VA_ARGS__)
/* clang-format on */

#include "c_names.h"

#endif
