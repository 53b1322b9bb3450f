// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include "api/acl.h"
#include "base/copy.h"
#include "base/handle.h"
#include "core/rma.h"
#include "core/stream.h"

static struct handles blocks;

static aclError allocate(const char *call, void **block, size_t bytes, bool huge)
{
	void *memory;

	if (!block)
		return acl_null(call, "the output");
	*block = NULL;
	if (!bytes)
		return error_report(ACL_ERROR_INVALID_PARAM, "%s: the size is 0", call);
	huge = huge && bytes >= ACLSHMEM_PAGE_SIZE;
	if (bytes > PTRDIFF_MAX / 2 ||
	    posix_memalign(&memory, huge ? ACLSHMEM_PAGE_SIZE : CACHE_LINE, bytes))
		memory = NULL;
	if (!memory || !handle_add(&blocks, memory)) {
		free(memory);
		return error_report(ACL_ERROR_RT_MEMORY_ALLOCATION, "%s: cannot allocate %zu bytes",
				    call, bytes);
	}
	if (huge)
		madvise(memory, bytes - bytes % ACLSHMEM_PAGE_SIZE, MADV_HUGEPAGE);
	*block = memory;
	return ACL_SUCCESS;
}

static aclError release(const char *call, void *block)
{
	if (!handle_remove(&blocks, block))
		return error_report(
			ACL_ERROR_INVALID_PARAM,
			"%s: %p is not a live block from aclrtMalloc or aclrtMallocHost", call,
			block);
	free(block);
	return ACL_SUCCESS;
}

aclError aclrtMalloc(void **block, size_t bytes, aclrtMemMallocPolicy policy)
{
	return allocate(__func__, block, bytes,
			policy != ACL_MEM_MALLOC_NORMAL_ONLY &&
				policy != ACL_MEM_MALLOC_NORMAL_ONLY_P2P);
}

aclError aclrtMallocHost(void **block, size_t bytes)
{
	return allocate(__func__, block, bytes, true);
}

aclError aclrtFree(void *block)
{
	return release(__func__, block);
}

aclError aclrtFreeHost(void *block)
{
	return release(__func__, block);
}

aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t *free_bytes, size_t *total_bytes)
{
	struct sysinfo machine;

	(void)attr;
	if (!free_bytes || !total_bytes)
		return acl_null(__func__, "an output");
	if (sysinfo(&machine))
		return error_report(ACL_ERROR_INTERNAL_ERROR, "%s: %m", __func__);
	*total_bytes = MIN((uint64_t)machine.totalram * machine.mem_unit, memory_limits().cgroup);
	*free_bytes = MIN((uint64_t)machine.freeram * machine.mem_unit, *total_bytes);
	return ACL_SUCCESS;
}

struct local_copy {
	void *dst;
	const void *src;
	size_t bytes;
};

static aclError check_fit(const char *call, const void *dst, size_t dst_max, size_t bytes)
{
	if (bytes > dst_max)
		return error_report(ACL_ERROR_INVALID_PARAM,
				    "%s: %zu bytes do not fit in dst_max %zu", call, bytes,
				    dst_max);
	return bytes && !dst ? acl_null(call, "dst") : ACL_SUCCESS;
}

static aclError check_copy(const char *call, const struct local_copy *copy, size_t dst_max,
			   aclrtMemcpyKind kind)
{
	if ((unsigned int)kind > ACL_MEMCPY_DEFAULT)
		return error_report(ACL_ERROR_INVALID_PARAM, "%s: kind %d is not in 0..4", call,
				    kind);
	if (copy->bytes && !copy->src)
		return acl_null(call, "src");
	return check_fit(call, copy->dst, dst_max, copy->bytes);
}

static int run_copy(void *args)
{
	const struct local_copy *copy = args;

	copy_bytes(copy->dst, copy->src, copy->bytes);
	return 0;
}

aclError aclrtMemcpy(void *dst, size_t dst_max, const void *src, size_t bytes, aclrtMemcpyKind kind)
{
	struct local_copy copy = { dst, src, bytes };

	return check_copy(__func__, &copy, dst_max, kind) ?: run_copy(&copy);
}

aclError aclrtMemcpyAsync(void *dst, size_t dst_max, const void *src, size_t bytes,
			  aclrtMemcpyKind kind, aclrtStream stream)
{
	static const struct work_type type = { .run = run_copy };
	struct local_copy copy = { dst, src, bytes };

	return check_copy(__func__, &copy, dst_max, kind) ?:
							    acl_error_of(
								    stream_submit(__func__, stream, &type, &copy, sizeof(copy), false));
}

aclError aclrtMemset(void *dst, size_t dst_max, int32_t byte, size_t bytes)
{
	aclError error = check_fit(__func__, dst, dst_max, bytes);

	if (!error && bytes)
		memset(dst, byte, bytes);
	return error;
}

static int run_prefetch(void *args)
{
	const struct local_copy *range = args;

	rma_prefetch(NULL, "aclrtCmoAsync", range->src, range->bytes);
	return 0;
}

aclError aclrtCmoAsync(void *src, size_t bytes, aclrtCmoType type, aclrtStream stream)
{
	static const struct work_type prefetch = { .run = run_prefetch };
	struct local_copy range = { .src = src,
				    .bytes = type == ACL_RT_CMO_TYPE_PREFETCH ? bytes : 0 };

	if ((unsigned int)type > ACL_RT_CMO_TYPE_FLUSH)
		return error_report(ACL_ERROR_INVALID_PARAM, "%s: type %d is not in 0..3", __func__,
				    type);
	if (bytes && !src)
		return acl_null(__func__, "src");
	return acl_error_of(
		stream_submit(__func__, stream, &prefetch, &range, sizeof(range), false));
}
