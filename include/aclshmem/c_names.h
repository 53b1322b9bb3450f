/* SPDX-License-Identifier: MIT */
/* Written by scripts/c-names. Do not edit. */
#ifndef ACLSHMEM_C_NAMES_H
#define ACLSHMEM_C_NAMES_H

/* clang-format off */
#define aclshmem_double_put_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_double_put_2d, aclshmem_double_put_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_double_get_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_double_get_2d, aclshmem_double_get_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_double_put_signal(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_double_put_signal_2d, aclshmem_double_put_signal)(dst, src, n, __VA_ARGS__)
#define aclshmem_double_put_signal_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_double_put_signal_2d, aclshmem_double_put_signal_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_float_put_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_float_put_2d, aclshmem_float_put_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_float_get_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_float_get_2d, aclshmem_float_get_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_float_put_signal(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_float_put_signal_2d, aclshmem_float_put_signal)(dst, src, n, __VA_ARGS__)
#define aclshmem_float_put_signal_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_float_put_signal_2d, aclshmem_float_put_signal_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_int8_put_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_int8_put_2d, aclshmem_int8_put_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_int8_get_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_int8_get_2d, aclshmem_int8_get_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_int8_put_signal(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_int8_put_signal_2d, aclshmem_int8_put_signal)(dst, src, n, __VA_ARGS__)
#define aclshmem_int8_put_signal_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_int8_put_signal_2d, aclshmem_int8_put_signal_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_int16_put_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_int16_put_2d, aclshmem_int16_put_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_int16_get_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_int16_get_2d, aclshmem_int16_get_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_int16_put_signal(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_int16_put_signal_2d, aclshmem_int16_put_signal)(dst, src, n, __VA_ARGS__)
#define aclshmem_int16_put_signal_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_int16_put_signal_2d, aclshmem_int16_put_signal_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_uint8_put_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_uint8_put_2d, aclshmem_uint8_put_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_uint8_get_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_uint8_get_2d, aclshmem_uint8_get_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_uint8_put_signal(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_uint8_put_signal_2d, aclshmem_uint8_put_signal)(dst, src, n, __VA_ARGS__)
#define aclshmem_uint8_put_signal_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_uint8_put_signal_2d, aclshmem_uint8_put_signal_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_uint16_put_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_uint16_put_2d, aclshmem_uint16_put_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_uint16_get_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_uint16_get_2d, aclshmem_uint16_get_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_uint16_put_signal(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_uint16_put_signal_2d, aclshmem_uint16_put_signal)(dst, src, n, __VA_ARGS__)
#define aclshmem_uint16_put_signal_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_uint16_put_signal_2d, aclshmem_uint16_put_signal_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_int32_put_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_int32_put_2d, aclshmem_int32_put_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_int32_get_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_int32_get_2d, aclshmem_int32_get_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_int32_put_signal(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_int32_put_signal_2d, aclshmem_int32_put_signal)(dst, src, n, __VA_ARGS__)
#define aclshmem_int32_put_signal_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_int32_put_signal_2d, aclshmem_int32_put_signal_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_int64_put_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_int64_put_2d, aclshmem_int64_put_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_int64_get_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_int64_get_2d, aclshmem_int64_get_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_int64_put_signal(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_int64_put_signal_2d, aclshmem_int64_put_signal)(dst, src, n, __VA_ARGS__)
#define aclshmem_int64_put_signal_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_int64_put_signal_2d, aclshmem_int64_put_signal_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_uint32_put_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_uint32_put_2d, aclshmem_uint32_put_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_uint32_get_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_uint32_get_2d, aclshmem_uint32_get_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_uint32_put_signal(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_uint32_put_signal_2d, aclshmem_uint32_put_signal)(dst, src, n, __VA_ARGS__)
#define aclshmem_uint32_put_signal_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_uint32_put_signal_2d, aclshmem_uint32_put_signal_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_uint64_put_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_uint64_put_2d, aclshmem_uint64_put_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_uint64_get_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_uint64_get_2d, aclshmem_uint64_get_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_uint64_put_signal(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_uint64_put_signal_2d, aclshmem_uint64_put_signal)(dst, src, n, __VA_ARGS__)
#define aclshmem_uint64_put_signal_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_uint64_put_signal_2d, aclshmem_uint64_put_signal_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_char_put_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_char_put_2d, aclshmem_char_put_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_char_get_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_char_get_2d, aclshmem_char_get_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_char_put_signal(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_char_put_signal_2d, aclshmem_char_put_signal)(dst, src, n, __VA_ARGS__)
#define aclshmem_char_put_signal_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_char_put_signal_2d, aclshmem_char_put_signal_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_half_put_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_half_put_2d, aclshmem_half_put_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_half_get_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_half_get_2d, aclshmem_half_get_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_half_put_signal(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_half_put_signal_2d, aclshmem_half_put_signal)(dst, src, n, __VA_ARGS__)
#define aclshmem_half_put_signal_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_half_put_signal_2d, aclshmem_half_put_signal_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_bfloat16_put_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_bfloat16_put_2d, aclshmem_bfloat16_put_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_bfloat16_get_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_bfloat16_get_2d, aclshmem_bfloat16_get_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_bfloat16_put_signal(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_bfloat16_put_signal_2d, aclshmem_bfloat16_put_signal)(dst, src, n, __VA_ARGS__)
#define aclshmem_bfloat16_put_signal_nbi(dst, src, n, ...) \
	ACLSHMEMX_IF_ROWS(n, aclshmemx_bfloat16_put_signal_2d, aclshmem_bfloat16_put_signal_nbi)(dst, src, n, __VA_ARGS__)
#define aclshmem_float_test(...) \
	ACLSHMEMX_FORM_OF_3(aclshmem_float_test, __VA_ARGS__)
#define aclshmem_float_test_all_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_float_test_all_vector, __VA_ARGS__)
#define aclshmem_float_wait_until_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_float_wait_until_any, __VA_ARGS__)
#define aclshmem_float_wait_until_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_float_wait_until_any_vector, __VA_ARGS__)
#define aclshmem_float_wait_until_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_float_wait_until_some, __VA_ARGS__)
#define aclshmem_float_wait_until_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_float_wait_until_some_vector, __VA_ARGS__)
#define aclshmem_float_test_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_float_test_any, __VA_ARGS__)
#define aclshmem_float_test_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_float_test_any_vector, __VA_ARGS__)
#define aclshmem_float_test_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_float_test_some, __VA_ARGS__)
#define aclshmem_float_test_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_float_test_some_vector, __VA_ARGS__)
#define aclshmem_int8_test(...) \
	ACLSHMEMX_FORM_OF_3(aclshmem_int8_test, __VA_ARGS__)
#define aclshmem_int8_test_all_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int8_test_all_vector, __VA_ARGS__)
#define aclshmem_int8_wait_until_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int8_wait_until_any, __VA_ARGS__)
#define aclshmem_int8_wait_until_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int8_wait_until_any_vector, __VA_ARGS__)
#define aclshmem_int8_wait_until_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_int8_wait_until_some, __VA_ARGS__)
#define aclshmem_int8_wait_until_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_int8_wait_until_some_vector, __VA_ARGS__)
#define aclshmem_int8_test_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int8_test_any, __VA_ARGS__)
#define aclshmem_int8_test_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int8_test_any_vector, __VA_ARGS__)
#define aclshmem_int8_test_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_int8_test_some, __VA_ARGS__)
#define aclshmem_int8_test_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_int8_test_some_vector, __VA_ARGS__)
#define aclshmem_int16_test(...) \
	ACLSHMEMX_FORM_OF_3(aclshmem_int16_test, __VA_ARGS__)
#define aclshmem_int16_test_all_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int16_test_all_vector, __VA_ARGS__)
#define aclshmem_int16_wait_until_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int16_wait_until_any, __VA_ARGS__)
#define aclshmem_int16_wait_until_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int16_wait_until_any_vector, __VA_ARGS__)
#define aclshmem_int16_wait_until_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_int16_wait_until_some, __VA_ARGS__)
#define aclshmem_int16_wait_until_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_int16_wait_until_some_vector, __VA_ARGS__)
#define aclshmem_int16_test_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int16_test_any, __VA_ARGS__)
#define aclshmem_int16_test_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int16_test_any_vector, __VA_ARGS__)
#define aclshmem_int16_test_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_int16_test_some, __VA_ARGS__)
#define aclshmem_int16_test_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_int16_test_some_vector, __VA_ARGS__)
#define aclshmem_uint8_test(...) \
	ACLSHMEMX_FORM_OF_3(aclshmem_uint8_test, __VA_ARGS__)
#define aclshmem_uint8_test_all_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint8_test_all_vector, __VA_ARGS__)
#define aclshmem_uint8_wait_until_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint8_wait_until_any, __VA_ARGS__)
#define aclshmem_uint8_wait_until_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint8_wait_until_any_vector, __VA_ARGS__)
#define aclshmem_uint8_wait_until_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_uint8_wait_until_some, __VA_ARGS__)
#define aclshmem_uint8_wait_until_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_uint8_wait_until_some_vector, __VA_ARGS__)
#define aclshmem_uint8_test_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint8_test_any, __VA_ARGS__)
#define aclshmem_uint8_test_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint8_test_any_vector, __VA_ARGS__)
#define aclshmem_uint8_test_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_uint8_test_some, __VA_ARGS__)
#define aclshmem_uint8_test_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_uint8_test_some_vector, __VA_ARGS__)
#define aclshmem_uint16_test(...) \
	ACLSHMEMX_FORM_OF_3(aclshmem_uint16_test, __VA_ARGS__)
#define aclshmem_uint16_test_all_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint16_test_all_vector, __VA_ARGS__)
#define aclshmem_uint16_wait_until_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint16_wait_until_any, __VA_ARGS__)
#define aclshmem_uint16_wait_until_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint16_wait_until_any_vector, __VA_ARGS__)
#define aclshmem_uint16_wait_until_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_uint16_wait_until_some, __VA_ARGS__)
#define aclshmem_uint16_wait_until_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_uint16_wait_until_some_vector, __VA_ARGS__)
#define aclshmem_uint16_test_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint16_test_any, __VA_ARGS__)
#define aclshmem_uint16_test_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint16_test_any_vector, __VA_ARGS__)
#define aclshmem_uint16_test_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_uint16_test_some, __VA_ARGS__)
#define aclshmem_uint16_test_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_uint16_test_some_vector, __VA_ARGS__)
#define aclshmem_int32_test(...) \
	ACLSHMEMX_FORM_OF_3(aclshmem_int32_test, __VA_ARGS__)
#define aclshmem_int32_test_all_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int32_test_all_vector, __VA_ARGS__)
#define aclshmem_int32_wait_until_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int32_wait_until_any, __VA_ARGS__)
#define aclshmem_int32_wait_until_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int32_wait_until_any_vector, __VA_ARGS__)
#define aclshmem_int32_wait_until_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_int32_wait_until_some, __VA_ARGS__)
#define aclshmem_int32_wait_until_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_int32_wait_until_some_vector, __VA_ARGS__)
#define aclshmem_int32_test_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int32_test_any, __VA_ARGS__)
#define aclshmem_int32_test_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int32_test_any_vector, __VA_ARGS__)
#define aclshmem_int32_test_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_int32_test_some, __VA_ARGS__)
#define aclshmem_int32_test_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_int32_test_some_vector, __VA_ARGS__)
#define aclshmem_int64_test(...) \
	ACLSHMEMX_FORM_OF_3(aclshmem_int64_test, __VA_ARGS__)
#define aclshmem_int64_test_all_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int64_test_all_vector, __VA_ARGS__)
#define aclshmem_int64_wait_until_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int64_wait_until_any, __VA_ARGS__)
#define aclshmem_int64_wait_until_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int64_wait_until_any_vector, __VA_ARGS__)
#define aclshmem_int64_wait_until_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_int64_wait_until_some, __VA_ARGS__)
#define aclshmem_int64_wait_until_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_int64_wait_until_some_vector, __VA_ARGS__)
#define aclshmem_int64_test_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int64_test_any, __VA_ARGS__)
#define aclshmem_int64_test_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_int64_test_any_vector, __VA_ARGS__)
#define aclshmem_int64_test_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_int64_test_some, __VA_ARGS__)
#define aclshmem_int64_test_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_int64_test_some_vector, __VA_ARGS__)
#define aclshmem_uint32_test(...) \
	ACLSHMEMX_FORM_OF_3(aclshmem_uint32_test, __VA_ARGS__)
#define aclshmem_uint32_test_all_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint32_test_all_vector, __VA_ARGS__)
#define aclshmem_uint32_wait_until_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint32_wait_until_any, __VA_ARGS__)
#define aclshmem_uint32_wait_until_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint32_wait_until_any_vector, __VA_ARGS__)
#define aclshmem_uint32_wait_until_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_uint32_wait_until_some, __VA_ARGS__)
#define aclshmem_uint32_wait_until_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_uint32_wait_until_some_vector, __VA_ARGS__)
#define aclshmem_uint32_test_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint32_test_any, __VA_ARGS__)
#define aclshmem_uint32_test_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint32_test_any_vector, __VA_ARGS__)
#define aclshmem_uint32_test_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_uint32_test_some, __VA_ARGS__)
#define aclshmem_uint32_test_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_uint32_test_some_vector, __VA_ARGS__)
#define aclshmem_uint64_test(...) \
	ACLSHMEMX_FORM_OF_3(aclshmem_uint64_test, __VA_ARGS__)
#define aclshmem_uint64_test_all_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint64_test_all_vector, __VA_ARGS__)
#define aclshmem_uint64_wait_until_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint64_wait_until_any, __VA_ARGS__)
#define aclshmem_uint64_wait_until_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint64_wait_until_any_vector, __VA_ARGS__)
#define aclshmem_uint64_wait_until_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_uint64_wait_until_some, __VA_ARGS__)
#define aclshmem_uint64_wait_until_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_uint64_wait_until_some_vector, __VA_ARGS__)
#define aclshmem_uint64_test_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint64_test_any, __VA_ARGS__)
#define aclshmem_uint64_test_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_uint64_test_any_vector, __VA_ARGS__)
#define aclshmem_uint64_test_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_uint64_test_some, __VA_ARGS__)
#define aclshmem_uint64_test_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_uint64_test_some_vector, __VA_ARGS__)
#define aclshmem_char_test(...) \
	ACLSHMEMX_FORM_OF_3(aclshmem_char_test, __VA_ARGS__)
#define aclshmem_char_test_all_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_char_test_all_vector, __VA_ARGS__)
#define aclshmem_char_wait_until_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_char_wait_until_any, __VA_ARGS__)
#define aclshmem_char_wait_until_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_char_wait_until_any_vector, __VA_ARGS__)
#define aclshmem_char_wait_until_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_char_wait_until_some, __VA_ARGS__)
#define aclshmem_char_wait_until_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_char_wait_until_some_vector, __VA_ARGS__)
#define aclshmem_char_test_any(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_char_test_any, __VA_ARGS__)
#define aclshmem_char_test_any_vector(...) \
	ACLSHMEMX_FORM_OF_5(aclshmem_char_test_any_vector, __VA_ARGS__)
#define aclshmem_char_test_some(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_char_test_some, __VA_ARGS__)
#define aclshmem_char_test_some_vector(...) \
	ACLSHMEMX_FORM_OF_6(aclshmem_char_test_some_vector, __VA_ARGS__)
#define ACLSHMEMX_ATOMIC_ADD_TYPES_PICK(OP, dst) _Generic(*(dst) \
	, int32_t: aclshmem_int32_atomic##OP \
	, int64_t: aclshmem_int64_atomic##OP \
	, uint32_t: aclshmem_uint32_atomic##OP \
	, uint64_t: aclshmem_uint64_atomic##OP \
	, float: aclshmem_float_atomic##OP \
	, int8_t: aclshmem_int8_atomic##OP \
	, int16_t: aclshmem_int16_atomic##OP \
	, half: aclshmem_half_atomic##OP \
	, bfloat16_t: aclshmem_bfloat16_atomic##OP \
	)
#define aclshmemx_mte_atomic_add(dst, ...) \
	ACLSHMEMX_ATOMIC_ADD_TYPES_PICK(_add, dst)(dst, __VA_ARGS__)
#define aclshmemx_udma_atomic_add(dst, ...) \
	ACLSHMEMX_ATOMIC_ADD_TYPES_PICK(_add, dst)(dst, __VA_ARGS__)
#define aclshmemx_roce_atomic_add(dst, ...) \
	ACLSHMEMX_ATOMIC_ADD_TYPES_PICK(_add, dst)(dst, __VA_ARGS__)
#define ACLSHMEMX_ATOMIC_TYPES_PICK(OP, dst) _Generic(*(dst) \
	, int32_t: aclshmem_int32_atomic##OP \
	, int64_t: aclshmem_int64_atomic##OP \
	, uint32_t: aclshmem_uint32_atomic##OP \
	, uint64_t: aclshmem_uint64_atomic##OP \
	, float: aclshmem_float_atomic##OP \
	)
#define aclshmemx_mte_atomic_fetch(dst, ...) \
	ACLSHMEMX_ATOMIC_TYPES_PICK(_fetch, dst)(dst, __VA_ARGS__)
#define aclshmemx_udma_atomic_fetch(dst, ...) \
	ACLSHMEMX_ATOMIC_TYPES_PICK(_fetch, dst)(dst, __VA_ARGS__)
#define aclshmemx_roce_atomic_fetch(dst, ...) \
	ACLSHMEMX_ATOMIC_TYPES_PICK(_fetch, dst)(dst, __VA_ARGS__)
#define aclshmemx_mte_atomic_set(dst, ...) \
	ACLSHMEMX_ATOMIC_TYPES_PICK(_set, dst)(dst, __VA_ARGS__)
#define aclshmemx_udma_atomic_set(dst, ...) \
	ACLSHMEMX_ATOMIC_TYPES_PICK(_set, dst)(dst, __VA_ARGS__)
#define aclshmemx_roce_atomic_set(dst, ...) \
	ACLSHMEMX_ATOMIC_TYPES_PICK(_set, dst)(dst, __VA_ARGS__)
#define aclshmemx_mte_atomic_swap(dst, ...) \
	ACLSHMEMX_ATOMIC_TYPES_PICK(_swap, dst)(dst, __VA_ARGS__)
#define aclshmemx_udma_atomic_swap(dst, ...) \
	ACLSHMEMX_ATOMIC_TYPES_PICK(_swap, dst)(dst, __VA_ARGS__)
#define aclshmemx_roce_atomic_swap(dst, ...) \
	ACLSHMEMX_ATOMIC_TYPES_PICK(_swap, dst)(dst, __VA_ARGS__)
#define aclshmemx_mte_atomic_inc(dst, ...) \
	ACLSHMEMX_ATOMIC_TYPES_PICK(_inc, dst)(dst, __VA_ARGS__)
#define aclshmemx_udma_atomic_inc(dst, ...) \
	ACLSHMEMX_ATOMIC_TYPES_PICK(_inc, dst)(dst, __VA_ARGS__)
#define aclshmemx_roce_atomic_inc(dst, ...) \
	ACLSHMEMX_ATOMIC_TYPES_PICK(_inc, dst)(dst, __VA_ARGS__)
#define aclshmemx_mte_atomic_fetch_inc(dst, ...) \
	ACLSHMEMX_ATOMIC_TYPES_PICK(_fetch_inc, dst)(dst, __VA_ARGS__)
#define aclshmemx_udma_atomic_fetch_inc(dst, ...) \
	ACLSHMEMX_ATOMIC_TYPES_PICK(_fetch_inc, dst)(dst, __VA_ARGS__)
#define aclshmemx_roce_atomic_fetch_inc(dst, ...) \
	ACLSHMEMX_ATOMIC_TYPES_PICK(_fetch_inc, dst)(dst, __VA_ARGS__)
#define aclshmemx_mte_atomic_fetch_add(dst, ...) \
	ACLSHMEMX_ATOMIC_TYPES_PICK(_fetch_add, dst)(dst, __VA_ARGS__)
#define aclshmemx_udma_atomic_fetch_add(dst, ...) \
	ACLSHMEMX_ATOMIC_TYPES_PICK(_fetch_add, dst)(dst, __VA_ARGS__)
#define aclshmemx_roce_atomic_fetch_add(dst, ...) \
	ACLSHMEMX_ATOMIC_TYPES_PICK(_fetch_add, dst)(dst, __VA_ARGS__)
#define ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(OP, dst) _Generic(*(dst) \
	, int32_t: aclshmem_int32_atomic##OP \
	, int64_t: aclshmem_int64_atomic##OP \
	, uint32_t: aclshmem_uint32_atomic##OP \
	, uint64_t: aclshmem_uint64_atomic##OP \
	)
#define aclshmemx_mte_atomic_and(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_and, dst)(dst, __VA_ARGS__)
#define aclshmemx_udma_atomic_and(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_and, dst)(dst, __VA_ARGS__)
#define aclshmemx_roce_atomic_and(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_and, dst)(dst, __VA_ARGS__)
#define aclshmemx_mte_atomic_or(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_or, dst)(dst, __VA_ARGS__)
#define aclshmemx_udma_atomic_or(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_or, dst)(dst, __VA_ARGS__)
#define aclshmemx_roce_atomic_or(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_or, dst)(dst, __VA_ARGS__)
#define aclshmemx_mte_atomic_xor(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_xor, dst)(dst, __VA_ARGS__)
#define aclshmemx_udma_atomic_xor(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_xor, dst)(dst, __VA_ARGS__)
#define aclshmemx_roce_atomic_xor(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_xor, dst)(dst, __VA_ARGS__)
#define aclshmemx_mte_atomic_fetch_and(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_fetch_and, dst)(dst, __VA_ARGS__)
#define aclshmemx_udma_atomic_fetch_and(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_fetch_and, dst)(dst, __VA_ARGS__)
#define aclshmemx_roce_atomic_fetch_and(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_fetch_and, dst)(dst, __VA_ARGS__)
#define aclshmemx_mte_atomic_fetch_or(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_fetch_or, dst)(dst, __VA_ARGS__)
#define aclshmemx_udma_atomic_fetch_or(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_fetch_or, dst)(dst, __VA_ARGS__)
#define aclshmemx_roce_atomic_fetch_or(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_fetch_or, dst)(dst, __VA_ARGS__)
#define aclshmemx_mte_atomic_fetch_xor(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_fetch_xor, dst)(dst, __VA_ARGS__)
#define aclshmemx_udma_atomic_fetch_xor(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_fetch_xor, dst)(dst, __VA_ARGS__)
#define aclshmemx_roce_atomic_fetch_xor(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_fetch_xor, dst)(dst, __VA_ARGS__)
#define aclshmemx_mte_atomic_compare_swap(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_compare_swap, dst)(dst, __VA_ARGS__)
#define aclshmemx_udma_atomic_compare_swap(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_compare_swap, dst)(dst, __VA_ARGS__)
#define aclshmemx_roce_atomic_compare_swap(dst, ...) \
	ACLSHMEMX_ATOMIC_BITWISE_TYPES_PICK(_compare_swap, dst)(dst, __VA_ARGS__)
/* clang-format on */

#endif
