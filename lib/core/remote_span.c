// SPDX-License-Identifier: MIT
/*
 * The heap is registered piece by piece as it is committed. Keys are not exchanged then: a PE asks
 * for one when it first touches that piece, so it holds keys only for what it uses.
 */
#include <stdlib.h>

#include "core/remote_port.h"

static size_t heaps_size(const struct remote *remote)
{
	return BACKEND_HEAPS * remote->instance->heap_size;
}

static struct span *span_at(const struct spans *spans, size_t offset)
{
	return spans->by_page ? spans->by_page[offset / ACLSHMEM_PAGE_SIZE] : NULL;
}

static struct span *span_new(const struct remote *remote, struct spans *spans)
{
	if (!spans->by_page)
		spans->by_page =
			calloc(heaps_size(remote) / ACLSHMEM_PAGE_SIZE, sizeof(struct span *));
	return spans->by_page ? calloc(1, sizeof(struct span)) : NULL;
}

static void span_add(struct spans *spans, struct span *span)
{
	SLIST_INSERT_HEAD(&spans->all, span, older);
	for (size_t at = span->offset; at < span->offset + span->size; at += ACLSHMEM_PAGE_SIZE)
		spans->by_page[at / ACLSHMEM_PAGE_SIZE] = span;
}

void spans_close(struct remote *remote, struct spans *spans)
{
	struct span *span, *older;

	for (span = SLIST_FIRST(&spans->all); span; span = older) {
		older = SLIST_NEXT(span, older);
		if (span->key)
			remote->ucx->key_close(span->key);
		else
			remote->ucx->region_close(remote->port, span->region);
		free(span);
	}
	free(spans->by_page);
}

static struct span *expose(struct remote *remote, size_t offset, size_t size, struct text *why)
{
	struct span *span = remote->frozen ? NULL : span_new(remote, &remote->spans);
	char *base = remote->instance->own_heap + offset;

	if (!span) {
		text_set(why, "out of memory");
		return NULL;
	}
	*span = (struct span){ .offset = offset, .size = size, .address = (uintptr_t)base };
	span->region = remote->ucx->region_open(remote->port, base, size, &span->packed_key,
						&span->key_size, why);
	if (!span->region) {
		free(span);
		return NULL;
	}
	span_add(&remote->spans, span);
	return span;
}

bool remote_expose(struct instance *instance, size_t offset, size_t bytes, struct text *why)
{
	struct text cause;
	bool done;

	remote_lock(instance->remote);
	done = expose(instance->remote, offset, bytes, &cause);
	remote_unlock(instance->remote);
	if (!done)
		text_add(why, "UCX cannot register %zu more bytes of heap (%s); raise ulimit -l",
			 bytes, cause.chars);
	return done;
}

void span_serve(struct remote *remote, const struct note *note, struct ucx_endpoint *reply_to)
{
	struct note reply = { .type = NOTE_REPLY, .id = note->id };
	size_t page = note->offset - note->offset % ACLSHMEM_PAGE_SIZE;
	struct span *span = NULL;
	struct text why;

	/* Heap that was never allocated works at first touch within a host, and so it must here. */
	if (page < heaps_size(remote))
		span = span_at(&remote->spans, page) ?:
						       expose(remote, page, ACLSHMEM_PAGE_SIZE, &why);
	if (span) {
		reply.offset = span->offset;
		reply.pitch = span->size;
		reply.value = span->address;
	}
	remote_reply(remote, reply_to, &reply, span ? span->packed_key : NULL,
		     span ? span->key_size : 0);
}

static void take_span(struct errand *errand, const struct note *note, const char *key, size_t size)
{
	struct contact *contact = errand->contact;
	struct remote *remote = contact->remote;
	struct span *span;

	if (!size || !contact_works(contact) || note->offset >= heaps_size(remote) ||
	    note->pitch > heaps_size(remote) - note->offset)
		return;
	span = span_new(remote, &contact->spans);
	if (!span)
		return;
	*span = (struct span){ .offset = note->offset,
			       .size = note->pitch,
			       .address = note->value,
			       .key = remote->ucx->key_open(contact->endpoint, key) };
	if (span->key)
		span_add(&contact->spans, span);
	else
		free(span);
}

int span_find(struct errand *errand, size_t offset, const struct span **span)
{
	struct contact *contact = errand->contact;
	const char *call = errand->wait.call;
	int error;

	*span = span_at(&contact->spans, offset);
	if (likely(*span))
		return 0;
	errand->replied = take_span;
	error = errand_ask(errand, &(struct note){ .type = NOTE_GET_SPAN, .offset = offset });
	error = error ?: errand_begin(errand, errand->wait.instance, call, contact->pe, 0);
	if (error)
		return error;
	*span = span_at(&contact->spans, offset);
	if (*span)
		return 0;
	remote_unlock(contact->remote);
	error_raise(
		ACLSHMEM_SMEM_ERROR,
		"%s: PE %d cannot register its heap at offset %zu with UCX; raise ulimit -l there",
		call, contact->pe, offset);
	return ACLSHMEM_SMEM_ERROR;
}
