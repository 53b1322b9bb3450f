// SPDX-License-Identifier: MIT
#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR_BYTES 32
/* F16C is older than AVX2, and part of the same level of x86-64. */
#define TARGET __attribute__((target("avx2,f16c")))
#include "base/reduce_kernels.h"

INLINE floats widen_half(shorts bits)
{
	return _mm256_cvtph_ps((__m128i)bits);
}

INLINE shorts narrow_half(floats values)
{
	return (shorts)_mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT);
}

const reduce_kernel reduce_kernels_avx2[SCALAR_TYPES][REDUCE_OPS] = KERNEL_TABLE;
#endif
