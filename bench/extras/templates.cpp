// SPDX-License-Identifier: MIT
#include "templates.h"

void cxx_mte_puts(char *dst, const char *src, size_t bytes, int pe, int64_t count)
{
	for (int64_t i = 0; i < count; i++)
		aclshmemx_mte_put_nbi(dst, src, bytes, pe, 0);
}

void cxx_mte_gets(char *dst, const char *src, size_t bytes, int pe, int64_t count)
{
	for (int64_t i = 0; i < count; i++)
		aclshmemx_mte_get_nbi(dst, src, bytes, pe, 0);
}

void cxx_sdma_puts(char *dst, const char *src, size_t bytes, int pe, int64_t count)
{
	for (int64_t i = 0; i < count; i++)
		aclshmemx_sdma_put_nbi(dst, src, nullptr, 0, bytes, pe, 0);
}

/* Rows of 24 bytes with no gap between them would be one copy, so this takes two passes. */
void cxx_row_puts(char *dst, const char *src, size_t bytes, int pe, int64_t count)
{
	const non_contiguous_copy_param rows = { static_cast<uint32_t>(bytes / 48), 24, 48, 48 };

	for (int64_t i = 0; i < count; i++) {
		aclshmem_char_put_nbi(dst, src, rows, pe);
		aclshmem_char_put_nbi(dst + 24, src + 24, rows, pe);
	}
}

void cxx_fetch_adds(int64_t *counter, int pe, int64_t count)
{
	for (int64_t i = 0; i < count; i++)
		aclshmemx_mte_atomic_fetch_add(counter, 1, pe);
}
