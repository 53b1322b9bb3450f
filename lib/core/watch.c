// SPDX-License-Identifier: MIT
#include "core/watch.h"

#include "aclshmem/fast_path.h"
#include "base/log.h"
#include "core/crowd.h"
#include "core/liveness.h"
#include "core/queue.h"
#include "core/stream.h"

#define CURSORS 8
#define CHECKS_BEFORE_WARNING 20

struct watch {
	struct wait wait;
	const struct scan *scan;
	const char *quantity; /* for messages */
	size_t at; /* where the next look starts */
	size_t result;
	size_t *indices;
	void *seen;
	uint64_t bits; /* of *seen */
	int checks;
};

/* Where the last "any" call on an array stopped, so that no true element is passed over for ever. */
static THREAD_LOCAL struct {
	const void *ivars[CURSORS];
	size_t next[CURSORS];
	unsigned int misses;
} cursors;

static struct watch *watch_of(struct wait *wait)
{
	return container_of(wait, struct watch, wait);
}

/* Scans load with relaxed order. This makes the data that a flag announces visible. */
static void acquire(const struct scan *scan, size_t i)
{
	size_t size = scalar_size(scan->type);

	aclshmemx_fast_apply_integer((char *)scan->ivars + i * size, 0, 0, size,
				     ACLSHMEMX_ABI_FETCH);
#ifndef __SANITIZE_THREAD__
	atomic_thread_fence(memory_order_acquire);
#endif
}

static bool one_is_true(struct wait *wait)
{
	struct watch *watch = watch_of(wait);
	struct scan copy = *watch->scan;
	size_t size = scalar_size(copy.type);
	uint64_t bits =
		aclshmemx_fast_apply_integer((void *)copy.ivars, 0, 0, size, ACLSHMEMX_ABI_FETCH);

	/* While the bits stay the same, so does the answer. */
	if (watch->at && bits == watch->bits)
		return false;
	watch->at = 1;
	watch->bits = bits;
	aclshmemx_fast_unpack(watch->seen, bits, size);
	copy.ivars = watch->seen;
	return scan_find(&copy, 0, 1, true) == 0;
}

static bool one_is_next(struct wait *wait)
{
	const struct watch *watch = watch_of(wait);

	crowd_wait_for(wait->instance, watch->scan->ivars, scalar_size(watch->scan->type),
		       watch->bits);
	return crowd_is_next(wait->instance);
}

static bool all_are_true(struct wait *wait)
{
	struct watch *watch = watch_of(wait);

	watch->at = scan_find(watch->scan, watch->at, watch->scan->count, false);
	return watch->at == watch->scan->count;
}

static bool any_is_true(struct wait *wait)
{
	struct watch *watch = watch_of(wait);
	size_t found = scan_find(watch->scan, watch->at, watch->scan->count, true);

	if (found == watch->scan->count) {
		found = watch->at ? scan_find(watch->scan, 0, watch->at, true) : 0;
		if (found == watch->at)
			return false;
	}
	watch->result = found;
	return true;
}

static bool some_are_true(struct wait *wait)
{
	struct watch *watch = watch_of(wait);

	watch->result = scan_collect(watch->scan, watch->indices);
	return watch->result;
}

static void describe_watch(struct wait *wait, struct text *text)
{
	const struct scan *scan = watch_of(wait)->scan;
	size_t size = scalar_size(scan->type), offset = rma_offset(wait->instance, scan->ivars);
	size_t i = scan_find(scan, 0, scan->count, false) % scan->count;
	char expected[SCALAR_TEXT_SIZE], current[SCALAR_TEXT_SIZE];

	scalar_format(expected, sizeof(expected), scan->type,
		      (const char *)scan->values + (scan->vector ? i * size : 0));
	scalar_format(current, sizeof(current), scan->type, (const char *)scan->ivars + i * size);
	if (watch_of(wait)->quantity)
		text_add(text, "waiting for %s of %zu values at %p", watch_of(wait)->quantity,
			 scan->count, scan->ivars);
	else
		text_add(text, "waiting for the value at %p", scan->ivars);
	if (offset < wait->instance->reach)
		text_add(text, " (heap offset %zu)", offset);
	if (watch_of(wait)->quantity)
		text_add(text, ", such as element %zu,", i);
	text_add(text, " to be %s %s; it is %s", scan_cmp_symbol(scan->cmp), expected, current);
}

static bool others_are_gone(const struct instance *instance)
{
	for (int pe = 0; pe < instance->n_pes; pe++)
		if (pe != instance->my_pe && liveness_fate(instance, pe) == FATE_RUNNING)
			return false;
	return instance->n_pes > 1;
}

/* Nobody knows which PE a wait needs. It is hopeless only when no writer at all is left. */
static int watch_is_hopeless(struct wait *wait, struct verdict *verdict)
{
	struct instance *instance = wait->instance;
	struct watch *watch = watch_of(wait);
	int exited;

	if (wait->timeout || !rma_is_symmetric(instance, watch->scan->ivars, 1))
		return 0;
	if (others_are_gone(instance) && wait_is_only_thread() && queue_is_idle(instance)) {
		exited = liveness_find(instance, FATE_EXITED);
		verdict->pe = exited >= 0 ? exited : !instance->my_pe;
		liveness_describe(instance, verdict->pe, &verdict->reason);
		text_add(&verdict->reason, ", and no PE is left that could write");
		return exited >= 0 ? ACLSHMEMX_PEER_FAILED : ACLSHMEMX_MISMATCH;
	}
	if (watch->checks < CHECKS_BEFORE_WARNING) {
		exited = liveness_find(instance, FATE_EXITED);
		if (exited >= 0 && ++watch->checks == CHECKS_BEFORE_WARNING)
			log_message(
				LOG_WARN,
				"%s: still waiting, and PE %d has exited without calling aclshmem_finalize",
				wait->call, exited);
	}
	return 0;
}

static int check_scan(const char *call, const struct scan *scan, bool raise)
{
	int (*fail)(int code, const char *format, ...) = raise ? error_raise : error_report;
	size_t size = scalar_size(scan->type);

	if (unlikely(!instance_is_live(instance_current())))
		return instance_missing(call, raise);
	if (unlikely((unsigned int)scan->cmp > ACLSHMEM_CMP_LE))
		return fail(ACLSHMEM_INVALID_PARAM,
			    "%s: cmp %d is no comparison: ACLSHMEM_CMP_* are 0..5", call,
			    scan->cmp);
	if (!scan->count)
		return 0;
	if (unlikely(!scan->ivars || !scan->values))
		return fail(ACLSHMEM_INVALID_PARAM, "%s: %s is NULL", call,
			    scan->ivars ? "values" : "ivar");
	if (unlikely((uintptr_t)scan->ivars & (size - 1)))
		return fail(ACLSHMEM_INVALID_PARAM, "%s: ivar %p is not aligned to %zu bytes", call,
			    scan->ivars, size);
	if (unlikely(scan->count > PTRDIFF_MAX / sizeof(uint64_t)))
		return fail(ACLSHMEM_INVALID_PARAM,
			    "%s: a count of %zu overflows the address space", call, scan->count);
	return 0;
}

int watch_check(const char *call, const struct scan *scan)
{
	return check_scan(call, scan, true);
}

static int block_on(struct watch *watch, const char *call, bool (*ready)(struct wait *wait),
		    uint64_t timeout)
{
	watch->wait = (struct wait){
		.call = call,
		.instance = instance_current(),
		.flags = timeout ? WAIT_TIMED | WAIT_MAY_EXPIRE : 0,
		.timeout = timeout,
		.ready = ready,
		.describe = describe_watch,
		.hopeless = watch_is_hopeless,
		.may_keep_cpu = ready == one_is_true ? one_is_next : NULL,
	};
	return (timeout ? 0 : stream_settle(call)) ?: wait_until_ready(&watch->wait);
}

static bool look(struct watch *watch, const char *call, bool (*ready)(struct wait *wait),
		 bool block)
{
	return block ? !block_on(watch, call, ready, 0) : ready(&watch->wait);
}

/* Leaves the wait unset, which a mere look would pay for zeroing. */
static void start_watch(struct watch *watch, const struct scan *scan, const char *quantity)
{
	watch->scan = scan;
	watch->quantity = quantity;
	watch->at = 0;
	watch->checks = 0;
}

static bool is_empty(const struct scan *scan)
{
	size_t i = 0;

	while (scan->status && i < scan->count && scan->status[i])
		i++;
	return i == scan->count;
}

int watch_one(const char *call, const struct scan *scan, uint64_t timeout, void *seen)
{
	int error = check_scan(call, scan, !timeout);
	struct watch watch;

	if (error)
		return error;
	start_watch(&watch, scan, NULL);
	watch.seen = seen;
	error = block_on(&watch, call, one_is_true, timeout);
	if (instance_is_live(watch.wait.instance) && instance_is_crowded(watch.wait.instance))
		crowd_stop_waiting(watch.wait.instance);
	return error;
}

bool watch_all(const char *call, const struct scan *scan, bool block)
{
	struct watch watch;

	start_watch(&watch, scan, "all");
	if (watch_check(call, scan))
		return false;
	if (!scan->count)
		return true;
	if (!look(&watch, call, all_are_true, block))
		return false;
	acquire(scan, scan->count - 1);
	return true;
}

static size_t *cursor_for(const struct scan *scan)
{
	unsigned int slot;

	for (slot = 0; slot < CURSORS; slot++)
		if (cursors.ivars[slot] == scan->ivars)
			return &cursors.next[slot];
	slot = cursors.misses++ % CURSORS;
	cursors.ivars[slot] = scan->ivars;
	/* A thread that takes turns among many arrays always misses; now and then, start elsewhere. */
	cursors.next[slot] = cursors.misses % 1021 ? 0 : cursors.misses / 1021 % scan->count;
	return &cursors.next[slot];
}

size_t watch_any(const char *call, const struct scan *scan, bool block)
{
	struct watch watch;
	size_t *cursor;

	start_watch(&watch, scan, "any");
	if (watch_check(call, scan) || !scan->count || (block && is_empty(scan)))
		return SIZE_MAX;
	cursor = cursor_for(scan);
	watch.at = *cursor < scan->count ? *cursor : 0;
	if (!look(&watch, call, any_is_true, block))
		return SIZE_MAX;
	*cursor = watch.result + 1;
	acquire(scan, watch.result);
	return watch.result;
}

size_t watch_some(const char *call, const struct scan *scan, size_t *indices, bool block)
{
	struct watch watch;

	start_watch(&watch, scan, "some");
	watch.indices = indices;
	if (watch_check(call, scan) || !scan->count || (block && is_empty(scan)))
		return 0;
	if (!indices) {
		error_raise(ACLSHMEM_INVALID_PARAM, "%s: indices is NULL", call);
		return 0;
	}
	if (!look(&watch, call, some_are_true, block))
		return 0;
	acquire(scan, indices[0]);
	return watch.result;
}
