// SPDX-License-Identifier: GPL-2.0-only
/* Registered buffers: ordinary user memory, pinned so that descriptors can name it. */
#include <linux/cred.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "account.h"
#include "buffer.h"
#include "compat.h"
#include "ioctl.h"
#include "job.h"

/* Room to put one chunk together. */
struct scratch {
	struct page *pages[ACLSHMEM_CHUNK_PAGES];
	struct aclshmem_extent extents[ACLSHMEM_CHUNK_PAGES];
};

static void release_buffer_chunk(const struct aclshmem_chunk *chunk)
{
	const struct aclshmem_extent *extent;

	aclshmem_buffer_uncharge(chunk->pin.charge);
	for (extent = chunk->extents; extent < chunk->extents + chunk->nr_extents; extent++)
		unpin_user_page_range_dirty_lock(extent->page, extent->length >> PAGE_SHIFT,
						 chunk->pin.writable);
}

/* Pins all of them or none. */
static int pin_pages(unsigned long address, int nr_pages, bool writable, struct page **pages)
{
	int count, pinned;

	for (count = 0; count < nr_pages; count += pinned, address += pinned * PAGE_SIZE) {
		if (writable)
			pinned = pin_user_pages_fast(address, nr_pages - count,
						     FOLL_LONGTERM | FOLL_WRITE, pages + count);
		else
			pinned = aclshmem_pin_for_reading(address, nr_pages - count, pages + count);
		if (pinned <= 0) {
			unpin_user_pages(pages, count);
			return pinned == -ENOMEM || pinned == -EINTR ? pinned : -EFAULT;
		}
	}
	return 0;
}

/* Takes over the pinned pages, even if it fails. */
static int add_chunk(struct aclshmem_buffer *buffer, unsigned long index, struct scratch *scratch,
		     int nr_pages, const struct aclshmem_payer *payer)
{
	struct page **pages = scratch->pages;
	const struct aclshmem_pin pin = {
		.release = release_buffer_chunk,
		.charge = aclshmem_buffer_charge(payer, pages, nr_pages),
		.writable = buffer->writable,
	};
	int i, error = PTR_ERR_OR_ZERO(pin.charge);
	unsigned int nr_extents = 0;

	if (error)
		goto unpin;
	for (i = 0; i < nr_pages; i++)
		aclshmem_extents_append(scratch->extents, &nr_extents, pages[i], 1);
	error = aclshmem_memory_add(&buffer->memory, index, scratch->extents, nr_extents, &pin);
	if (!error)
		return 0;

	aclshmem_buffer_uncharge(pin.charge);
unpin:
	unpin_user_pages(pages, nr_pages);
	return error;
}

static int pin_buffer(struct aclshmem_buffer *buffer, unsigned long address)
{
	const struct aclshmem_payer payer = {
		.uid = buffer->uid,
		.locked_by = capable(CAP_IPC_LOCK) ? NULL : current_user(),
	};
	unsigned long index, left = PFN_UP(buffer->start + buffer->length);
	struct scratch *scratch;
	int error;

	error = aclshmem_buffer_may_charge(&payer, left);
	if (error)
		return error;
	scratch = kmalloc(sizeof(*scratch), GFP_KERNEL);
	if (!scratch)
		return -ENOMEM;

	for (index = 0; !error && left; index++, address += ACLSHMEM_CHUNK_SIZE) {
		int nr_pages = min_t(unsigned long, left, ACLSHMEM_CHUNK_PAGES);

		if (fatal_signal_pending(current))
			error = -EINTR;
		else
			error = pin_pages(address, nr_pages, buffer->writable, scratch->pages);
		if (!error)
			error = add_chunk(buffer, index, scratch, nr_pages, &payer);
		left -= nr_pages;
		cond_resched();
	}
	kfree(scratch);
	return error;
}

static void buffer_release(struct kref *kref)
{
	struct aclshmem_buffer *buffer = container_of(kref, struct aclshmem_buffer, kref);

	aclshmem_memory_destroy(&buffer->memory);
	aclshmem_uncharge(buffer->uid, ACLSHMEM_BUFFERS, 1);
	kfree(buffer);
}

/* May sleep. */
void aclshmem_buffer_put(struct aclshmem_buffer *buffer)
{
	if (buffer)
		kref_put(&buffer->kref, buffer_release);
}

struct aclshmem_buffer *aclshmem_buffer_get(struct aclshmem_pe *pe, u32 id)
{
	struct aclshmem_buffer *buffer;

	xa_lock(&pe->buffers);
	buffer = xa_load(&pe->buffers, id);
	if (buffer)
		kref_get(&buffer->kref);
	xa_unlock(&pe->buffers);
	return buffer;
}

/* Reserves an ID, replies, and only then lets other threads find the buffer. */
static int publish_buffer(struct aclshmem_pe *pe, struct aclshmem_buffer *buffer,
			  struct aclshmem_call *call)
{
	u32 *id = &call->args.buffer_register.id;
	int error;

	error = xa_alloc_cyclic(&pe->buffers, id, NULL, xa_limit_31b, &pe->next_buffer_id,
				GFP_KERNEL_ACCOUNT);
	if (error < 0)
		return error;
	error = aclshmem_reply(call);
	if (error) {
		xa_release(&pe->buffers, *id);
		return error;
	}

	xa_lock(&pe->buffers);
	/* The slot exists, so this needs no memory and cannot fail. */
	__xa_store(&pe->buffers, *id, buffer, GFP_NOWAIT);
	pe->nr_buffers++;
	pe->buffer_bytes += buffer->length;
	xa_unlock(&pe->buffers);
	return 0;
}

int aclshmem_buffer_register_ioctl(struct aclshmem_call *call)
{
	struct aclshmem_ioc_buffer_register *args = &call->args.buffer_register;
	struct aclshmem_pe *pe = call->file->private_data;
	kuid_t uid = pe->job->uid;
	struct aclshmem_buffer *buffer;
	int error;

	if (args->reserved)
		return -EOPNOTSUPP;
	if (!args->length)
		return -EINVAL;
	if (args->length > TASK_SIZE_MAX ||
	    !access_ok(u64_to_user_ptr(args->address), args->length))
		return -EFAULT;

	error = aclshmem_charge(uid, ACLSHMEM_BUFFERS, 1);
	if (error)
		return error;
	buffer = kzalloc(sizeof(*buffer), GFP_KERNEL_ACCOUNT);
	if (!buffer) {
		aclshmem_uncharge(uid, ACLSHMEM_BUFFERS, 1);
		return -ENOMEM;
	}
	kref_init(&buffer->kref);
	aclshmem_memory_init(&buffer->memory);
	buffer->start = offset_in_page(args->address);
	buffer->length = args->length;
	buffer->uid = uid;
	buffer->writable = !(args->flags & ACLSHMEM_BUFFER_READ_ONLY);

	error = pin_buffer(buffer, args->address & PAGE_MASK) ?: publish_buffer(pe, buffer, call);
	if (error)
		aclshmem_buffer_put(buffer);
	return error;
}

int aclshmem_buffer_unregister_ioctl(struct aclshmem_call *call)
{
	struct aclshmem_ioc_buffer_unregister *args = &call->args.buffer_unregister;
	struct aclshmem_pe *pe = call->file->private_data;
	struct aclshmem_buffer *buffer;

	if (args->reserved)
		return -EOPNOTSUPP;

	xa_lock(&pe->buffers);
	/* Look first: erasing would also take an ID that a registration has only reserved. */
	buffer = xa_load(&pe->buffers, args->id);
	if (buffer) {
		__xa_erase(&pe->buffers, args->id);
		pe->nr_buffers--;
		pe->buffer_bytes -= buffer->length;
	}
	xa_unlock(&pe->buffers);

	if (!buffer)
		return -ENOENT;
	aclshmem_buffer_put(buffer);
	return 0;
}

u32 aclshmem_buffers_count(struct aclshmem_pe *pe, u64 *bytes)
{
	u32 count;

	xa_lock(&pe->buffers);
	count = pe->nr_buffers;
	*bytes = pe->buffer_bytes;
	xa_unlock(&pe->buffers);
	return count;
}

void aclshmem_buffers_destroy(struct aclshmem_pe *pe)
{
	struct aclshmem_buffer *buffer;
	unsigned long id;

	xa_for_each(&pe->buffers, id, buffer)
		aclshmem_buffer_put(buffer);
	xa_destroy(&pe->buffers);
}
