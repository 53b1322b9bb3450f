// SPDX-License-Identifier: MIT
/* Streams, and the notifications that they can wait for. */
#include "api/acl.h"
#include "core/rma.h"
#include "core/stream.h"

aclError aclrtCreateStream(aclrtStream *stream)
{
	if (!stream)
		return acl_null(__func__, "the output");
	*stream = stream_create();
	return *stream ? ACL_SUCCESS :
			 error_report(ACL_ERROR_BAD_ALLOC, "%s: out of memory", __func__);
}

aclError aclrtDestroyStream(aclrtStream handle)
{
	struct stream *stream;

	if (!handle)
		return acl_null(__func__, "stream");
	stream = stream_find(__func__, handle, false);
	return stream ? acl_error_of(stream_destroy(stream, __func__)) : ACL_ERROR_INVALID_PARAM;
}

static aclError synchronize(const char *call, aclrtStream handle, uint64_t timeout)
{
	struct stream *stream = stream_find(call, handle, false);

	return stream ? acl_error_of(stream_synchronize(stream, call, timeout)) :
			ACL_ERROR_INVALID_PARAM;
}

aclError aclrtSynchronizeStream(aclrtStream stream)
{
	return synchronize(__func__, stream, 0);
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout_ms)
{
	if (timeout_ms < -1)
		return error_report(ACL_ERROR_INVALID_PARAM, "%s: timeout %d is less than -1",
				    __func__, timeout_ms);
	return synchronize(__func__, stream, timeout_ms < 0 ? 0 : wait_timeout_ms(timeout_ms));
}

struct notify_wait {
	struct wait wait;
	struct notify *notify;
};

static bool take_notification(struct wait *wait)
{
	struct notify *notify = container_of(wait, struct notify_wait, wait)->notify;
	uint32_t count = notify->count;

	while (count && !atomic_compare_exchange_weak(&notify->count, &count, count - 1))
		;
	return count;
}

static void describe_notify(struct wait *wait, struct text *text)
{
	text_add(text, "waiting for block %td to call aclshmemx_sdma_notify_record",
		 container_of(wait, struct notify_wait, wait)->notify - wait->instance->notifies);
}

static int run_notify_wait(void *args)
{
	struct wait *wait = &((struct notify_wait *)args)->wait;

	return wait_until_ready(wait) ?: rma_quiet(wait->instance, wait->call);
}

aclError aclrtWaitAndResetNotify(aclrtNotify handle, aclrtStream stream, uint32_t timeout_s)
{
	static const struct work_type type = { .run = run_notify_wait, .flags = WORK_HOLDS };
	struct instance *instance = instance_current();
	size_t offset = (uintptr_t)handle - (uintptr_t)instance->notifies;
	struct notify *notify = handle;
	struct notify_wait wait;

	if (!instance_is_live(instance) || offset >= sizeof(instance->notifies) ||
	    offset % sizeof(*notify))
		return error_report(ACL_ERROR_INVALID_PARAM,
				    "%s: %p is not a notify object of the current instance",
				    __func__, handle);
	wait = (struct notify_wait){
		.wait = { .call = __func__,
			  .instance = instance,
			  .flags = WAIT_KNOWS_ITS_PES | (timeout_s ? WAIT_RETURNS_ERRORS : 0),
			  .timeout = timeout_s * NS_PER_SECOND,
			  .event = &notify->event,
			  .ready = take_notification,
			  .describe = describe_notify },
		.notify = notify,
	};
	return acl_error_of(stream_submit(__func__, stream, &type, &wait, sizeof(wait), false));
}
