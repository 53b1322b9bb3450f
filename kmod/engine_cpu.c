// SPDX-License-Identifier: GPL-2.0-only
/* The engine that is always there: the CPU that runs the queue. */
#include <linux/percpu.h>
#include <linux/string.h>

#include "engine.h"
#include "trace.h"

/* The compiler copies this much with plain loads and stores. */
#define BLOCK_LENGTH 32

static DEFINE_PER_CPU(u64, total_bytes);
static DEFINE_PER_CPU(u64, total_transfers);

/* Shortens the piece to fit its budget, and pays for it. */
void aclshmem_cpu_take(struct aclshmem_request *request, struct aclshmem_piece *piece)
{
	/* Whole pages, so that the rest is aligned as the start was. */
	piece->length = min_t(size_t, piece->length, PAGE_ALIGN(piece->budget));
	piece->budget -= piece->length;
	trace_aclshmem_issue(request, ACLSHMEM_CPU_ENGINE_ID, piece->length);
}

void aclshmem_cpu_count(struct aclshmem_request *request, size_t length)
{
	atomic64_add(length, &request->bytes[ACLSHMEM_ENGINE_TYPE_CPU]);
	this_cpu_add(total_bytes, length);
	this_cpu_inc(total_transfers);
}

void aclshmem_cpu_copy(const struct aclshmem_piece *piece)
{
	const char *src = aclshmem_span_address(&piece->src);
	char *dst = aclshmem_span_address(&piece->dst);
	unsigned long ahead = offset_in_page(dst - src);
	size_t done = 0;

	/*
	 * On x86 memcpy() is "rep movsb", which AMD Zen runs a byte at a time, ten times slower,
	 * if the destination is slightly further into its page than the source.
	 */
	if (IS_ENABLED(CONFIG_X86) && ahead && ahead < BLOCK_LENGTH)
		for (; done + BLOCK_LENGTH <= piece->length; done += BLOCK_LENGTH)
			memcpy(dst + done, src + done, BLOCK_LENGTH);
	memcpy(dst + done, src + done, piece->length - done);
}

static int cpu_copy(struct aclshmem_request *request, struct aclshmem_piece *piece)
{
	aclshmem_cpu_take(request, piece);
	aclshmem_cpu_copy(piece);
	aclshmem_cpu_count(request, piece->length);
	return 0;
}

static bool cpu_describe(u32 id, struct aclshmem_engine_info *info)
{
	int cpu;

	if (id > ACLSHMEM_CPU_ENGINE_ID)
		return false;
	*info = (struct aclshmem_engine_info){
		.id = ACLSHMEM_CPU_ENGINE_ID,
		.type = ACLSHMEM_ENGINE_TYPE_CPU,
		.state = ACLSHMEM_ENGINE_STATE_ACTIVE,
		.name = "cpu",
		.node = NUMA_NO_NODE,
	};
	for_each_cpu(cpu, cpu_possible_mask) {
		info->bytes += per_cpu(total_bytes, cpu);
		info->transfers += per_cpu(total_transfers, cpu);
	}
	return true;
}

const struct aclshmem_engine aclshmem_cpu_engine = {
	.copy = cpu_copy,
	.describe = cpu_describe,
};
