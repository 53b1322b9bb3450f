// SPDX-License-Identifier: GPL-2.0-only
/* Registered buffers: ordinary user memory, pinned so that descriptors can name it. */
#include <linux/cred.h>
#include <linux/sched/signal.h>
#include <linux/sched/user.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "account.h"
#include "buffer.h"
#include "ioctl.h"
#include "job.h"

/* RLIMIT_MEMLOCK is counted per user, in the total that io_uring and iommufd also use. */
static int charge_memlock(struct user_struct *user, unsigned long nr_pages)
{
	unsigned long limit = rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT;
	long locked = atomic_long_read(&user->locked_vm);

	do {
		if (locked + nr_pages > limit)
			return -ENOBUFS;
	} while (!atomic_long_try_cmpxchg(&user->locked_vm, &locked, locked + nr_pages));
	return 0;
}

static void uncharge_memlock(struct user_struct *user, unsigned long nr_pages)
{
	if (user)
		atomic_long_sub(nr_pages, &user->locked_vm);
}

static void release_pages_of_buffer(const struct aclshmem_pin *pin,
				    const struct aclshmem_extent *extents, unsigned int nr_extents)
{
	unsigned long total = 0;
	unsigned int i;

	for (i = 0; i < nr_extents; i++) {
		unsigned long nr_pages = extents[i].length >> PAGE_SHIFT;

		unpin_user_page_range_dirty_lock(extents[i].page, nr_pages, pin->writable);
		total += nr_pages;
	}
	uncharge_memlock(pin->locked_by, total);
	free_uid(pin->locked_by);
}

static int pin_chunk(struct aclshmem_buffer *buffer, unsigned long index, unsigned long address,
		     int nr_pages, struct page **pages, const struct aclshmem_pin *pin)
{
	unsigned int flags = FOLL_LONGTERM | (pin->writable ? FOLL_WRITE : 0);
	int count = 0, error = 0;

	while (!error && count < nr_pages) {
		int pinned = pin_user_pages_fast(address + count * PAGE_SIZE, nr_pages - count,
						 flags, pages + count);

		if (pinned > 0)
			count += pinned;
		else
			error = pinned == -ENOMEM || pinned == -EINTR ? pinned : -EFAULT;
	}
	if (!error)
		error = aclshmem_memory_add(&buffer->memory, index, pages, count, pin);
	if (error)
		unpin_user_pages(pages, count);
	else if (pin->locked_by)
		get_uid(pin->locked_by);
	return error;
}

/* Charges for all pages first, so that a limit refuses at once. Each chunk takes over its part. */
static int pin_buffer(struct aclshmem_buffer *buffer, unsigned long address)
{
	const struct aclshmem_pin pin = {
		.release = release_pages_of_buffer,
		.uid = buffer->uid,
		.locked_by = capable(CAP_IPC_LOCK) ? NULL : current_user(),
		.writable = buffer->writable,
	};
	unsigned long index, left = PFN_UP(buffer->start + buffer->length);
	struct page **pages;
	int error;

	error = pin.locked_by ? charge_memlock(pin.locked_by, left) : 0;
	if (error)
		return error;
	error = aclshmem_charge(pin.uid, ACLSHMEM_PINNED_BYTES, left << PAGE_SHIFT);
	if (error)
		goto uncharge;

	pages = kmalloc_array(ACLSHMEM_CHUNK_PAGES, sizeof(*pages), GFP_KERNEL);
	if (!pages)
		error = -ENOMEM;
	for (index = 0; !error && left; index++) {
		int nr_pages = min_t(unsigned long, left, ACLSHMEM_CHUNK_PAGES);

		error = fatal_signal_pending(current) ?
				-EINTR :
				pin_chunk(buffer, index, address + index * ACLSHMEM_CHUNK_SIZE,
					  nr_pages, pages, &pin);
		if (!error)
			left -= nr_pages;
		cond_resched();
	}
	kfree(pages);
	aclshmem_uncharge(pin.uid, ACLSHMEM_PINNED_BYTES, left << PAGE_SHIFT);
uncharge:
	uncharge_memlock(pin.locked_by, left);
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
