/* SPDX-License-Identifier: MIT */
/* Devices, memory, streams and events of the ACL runtime. None of them needs an init. */
#ifndef ACLSHMEM_ACL_RT_H
#define ACLSHMEM_ACL_RT_H

#include "../aclshmem/compiler.h"

typedef int aclError;
typedef void *aclrtStream;
typedef void *aclrtEvent;
typedef void *aclrtNotify;

#define ACL_SUCCESS 0
#define ACL_ERROR_NONE 0
#define ACL_ERROR_INVALID_PARAM 100000
#define ACL_ERROR_UNINITIALIZE 100001
#define ACL_ERROR_REPEAT_INITIALIZE 100002
#define ACL_ERROR_RT_PARAM_INVALID 107000
#define ACL_ERROR_RT_INVALID_DEVICEID 107001
#define ACL_ERROR_RT_CONTEXT_NULL 107002
#define ACL_ERROR_BAD_ALLOC 200000
#define ACL_ERROR_RT_FEATURE_NOT_SUPPORT 207000
#define ACL_ERROR_RT_MEMORY_ALLOCATION 207001
#define ACL_ERROR_INTERNAL_ERROR 500000
#define ACL_ERROR_RT_STREAM_SYNC_TIMEOUT 507046

typedef enum aclrtMemcpyKind {
	ACL_MEMCPY_HOST_TO_HOST,
	ACL_MEMCPY_HOST_TO_DEVICE,
	ACL_MEMCPY_DEVICE_TO_HOST,
	ACL_MEMCPY_DEVICE_TO_DEVICE,
	ACL_MEMCPY_DEFAULT,
} aclrtMemcpyKind;

typedef enum aclrtMemMallocPolicy {
	ACL_MEM_MALLOC_HUGE_FIRST,
	ACL_MEM_MALLOC_HUGE_ONLY,
	ACL_MEM_MALLOC_NORMAL_ONLY,
	ACL_MEM_MALLOC_HUGE_FIRST_P2P,
	ACL_MEM_MALLOC_HUGE_ONLY_P2P,
	ACL_MEM_MALLOC_NORMAL_ONLY_P2P,
} aclrtMemMallocPolicy;

typedef enum aclrtMemAttr {
	ACL_DDR_MEM,
	ACL_HBM_MEM,
} aclrtMemAttr;

typedef enum aclrtCmoType {
	ACL_RT_CMO_TYPE_PREFETCH,
	ACL_RT_CMO_TYPE_WRITEBACK,
	ACL_RT_CMO_TYPE_INVALID,
	ACL_RT_CMO_TYPE_FLUSH,
} aclrtCmoType;

ACLSHMEMX_BEGIN_DECLS

/**
 * aclrtSetDevice, aclrtResetDevice, aclrtGetDevice, aclrtDeviceEnablePeerAccess,
 * aclrtGetSocName - choose a device
 *
 * Every @device from 0 up is this machine; a negative one gives ACL_ERROR_RT_INVALID_DEVICEID.
 * aclrtGetDevice() gives the one last set, or ACL_ERROR_RT_CONTEXT_NULL if none is set.
 * aclrtResetDevice() first waits for the default stream. aclrtGetSocName() gives "CPU".
 */
ACLSHMEM_HOST_API aclError aclrtSetDevice(int32_t device);
ACLSHMEM_HOST_API aclError aclrtResetDevice(int32_t device);
ACLSHMEM_HOST_API aclError aclrtGetDevice(int32_t *device);
ACLSHMEM_HOST_API aclError aclrtDeviceEnablePeerAccess(int32_t device, uint32_t flags);
ACLSHMEM_HOST_API const char *aclrtGetSocName(void);

/**
 * aclrtMalloc, aclrtFree, aclrtMallocHost, aclrtFreeHost, aclrtGetMemInfo - private memory
 *
 * Device and host memory are both ordinary memory of this process, aligned to 64 bytes and not
 * symmetric. Blocks of 2 MiB or more ask for huge pages unless @policy is NORMAL_ONLY. Zero @bytes,
 * or freeing anything but a live block, gives ACL_ERROR_INVALID_PARAM.
 */
ACLSHMEM_HOST_API aclError aclrtMalloc(void **block, size_t bytes, aclrtMemMallocPolicy policy);
ACLSHMEM_HOST_API aclError aclrtFree(void *block);
ACLSHMEM_HOST_API aclError aclrtMallocHost(void **block, size_t bytes);
ACLSHMEM_HOST_API aclError aclrtFreeHost(void *block);
ACLSHMEM_HOST_API aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t *free_bytes,
					   size_t *total_bytes);

/**
 * aclrtMemcpy, aclrtMemcpyAsync, aclrtMemset, aclrtCmoAsync - copy, fill or prefetch local memory
 *
 * More @bytes than @dst_max gives ACL_ERROR_INVALID_PARAM and changes nothing. The Async forms run
 * in the order of @stream. Caches are coherent, so only ACL_RT_CMO_TYPE_PREFETCH has work to do.
 */
ACLSHMEM_HOST_API aclError aclrtMemcpy(void *dst, size_t dst_max, const void *src, size_t bytes,
				       aclrtMemcpyKind kind);
ACLSHMEM_HOST_API aclError aclrtMemcpyAsync(void *dst, size_t dst_max, const void *src,
					    size_t bytes, aclrtMemcpyKind kind, aclrtStream stream);
ACLSHMEM_HOST_API aclError aclrtMemset(void *dst, size_t dst_max, int32_t byte, size_t bytes);
ACLSHMEM_HOST_API aclError aclrtCmoAsync(void *src, size_t bytes, aclrtCmoType type,
					 aclrtStream stream);

/**
 * aclrtCreateStream, aclrtDestroyStream, aclrtSynchronizeStream,
 * aclrtSynchronizeStreamWithTimeout - ordered queues of work that run beside the caller
 *
 * NULL names the default stream. Destroying a stream first waits for its work. @timeout_ms is in
 * milliseconds, or -1 for none; when it ends the result is ACL_ERROR_RT_STREAM_SYNC_TIMEOUT and the
 * stream carries on.
 *
 * In a program with an error handler, work queued behind work that failed is dropped, up to the
 * next synchronize, which returns ACL_ERROR_INTERNAL_ERROR.
 */
ACLSHMEM_HOST_API aclError aclrtCreateStream(aclrtStream *stream);
ACLSHMEM_HOST_API aclError aclrtDestroyStream(aclrtStream stream);
ACLSHMEM_HOST_API aclError aclrtSynchronizeStream(aclrtStream stream);
ACLSHMEM_HOST_API aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream,
							     int32_t timeout_ms);

/**
 * aclrtCreateEvent, aclrtDestroyEvent, aclrtRecordEvent, aclrtSynchronizeEvent,
 * aclrtStreamWaitEvent, aclrtEventElapsedTime - mark and wait for a point in a stream
 *
 * A wait is for the latest record made before it; an event never recorded holds nobody. An event
 * may be destroyed while streams still use it. aclrtEventElapsedTime() needs both events reached.
 */
ACLSHMEM_HOST_API aclError aclrtCreateEvent(aclrtEvent *event);
ACLSHMEM_HOST_API aclError aclrtDestroyEvent(aclrtEvent event);
ACLSHMEM_HOST_API aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream);
ACLSHMEM_HOST_API aclError aclrtSynchronizeEvent(aclrtEvent event);
ACLSHMEM_HOST_API aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event);
ACLSHMEM_HOST_API aclError aclrtEventElapsedTime(float *ms, aclrtEvent start, aclrtEvent end);

/**
 * aclrtWaitAndResetNotify - hold a stream until a block records its notification
 *
 * @notify comes from aclshmemx_notify(). Each wait uses up one aclshmemx_sdma_notify_record().
 * @timeout_s is in seconds, or 0 for none; running out is an error of the stream's work.
 */
ACLSHMEM_HOST_API aclError aclrtWaitAndResetNotify(aclrtNotify notify, aclrtStream stream,
						   uint32_t timeout_s);

ACLSHMEMX_END_DECLS

#endif
