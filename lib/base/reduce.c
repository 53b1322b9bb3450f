// SPDX-License-Identifier: MIT
/* The portable kernels, whose vectors the compiler maps to SSE2 or NEON, and the choice. */
#include "aclshmem/half.h"
#include "base/cpu.h"

#ifdef __aarch64__
/* Not from arm_neon.h, which has a bfloat16_t of its own. */
typedef __fp16 halves __attribute__((vector_size(8)));
#endif

#define VECTOR_BYTES 16
#define TARGET
#include "base/reduce_kernels.h"

static floats widen_half(shorts bits)
{
#ifdef __aarch64__
	return __builtin_convertvector((halves)bits, floats);
#else
	return (floats){ aclshmemx_half_decode(bits[0]), aclshmemx_half_decode(bits[1]),
			 aclshmemx_half_decode(bits[2]), aclshmemx_half_decode(bits[3]) };
#endif
}

static shorts narrow_half(floats values)
{
#ifdef __aarch64__
	return (shorts) __builtin_convertvector(values, halves);
#else
	return (shorts){ aclshmemx_half_encode(values[0]), aclshmemx_half_encode(values[1]),
			 aclshmemx_half_encode(values[2]), aclshmemx_half_encode(values[3]) };
#endif
}

void reduce(const struct reduction *job, size_t first, size_t end)
{
	static const reduce_kernel portable[SCALAR_TYPES][REDUCE_OPS] = KERNEL_TABLE;
	reduce_kernel kernel = portable[job->source_type][job->op];

#ifdef __x86_64__
	if (cpu.vectors >= CPU_VECTORS_AVX2)
		kernel = reduce_kernels_avx2[job->source_type][job->op];
#endif
	kernel(job, first, end);
}

void reduce_into(void *values, const void *more, size_t count, enum scalar_type type,
		 enum reduce_op op)
{
	const struct reduction job = { .op = op,
				       .source_type = type,
				       .dest_type = type,
				       .source_count = 2,
				       .dest_count = 1,
				       .sources = (const char *[]){ values, more },
				       .dests = (char *[]){ values } };

	reduce(&job, 0, count);
}

void reduce_convert(void *dest, enum scalar_type dest_type, const void *source,
		    enum scalar_type source_type, size_t count)
{
	const struct reduction job = { .source_type = source_type,
				       .dest_type = dest_type,
				       .source_count = 1,
				       .dest_count = 1,
				       .sources = (const char *[]){ source },
				       .dests = (char *[]){ dest } };

	reduce(&job, 0, count);
}
