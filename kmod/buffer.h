/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ACLSHMEM_BUFFER_H
#define ACLSHMEM_BUFFER_H

#include "memory.h"

struct aclshmem_call;
struct aclshmem_pe;

/* Referenced by its PE while registered, and by each descriptor that names it. */
struct aclshmem_buffer {
	struct kref kref;
	struct aclshmem_memory memory;
	u64 start; /* of the first byte, in its page */
	u64 length;
	kuid_t uid;
	bool writable;
};

/* Whose limits a buffer counts against. */
struct aclshmem_payer {
	kuid_t uid; /* the pin limits */
	struct user_struct *locked_by; /* RLIMIT_MEMLOCK; NULL if exempt */
};

/* buffer_charge.c */
int aclshmem_buffer_may_charge(const struct aclshmem_payer *payer, unsigned long nr_pages);
struct aclshmem_buffer_charge *aclshmem_buffer_charge(const struct aclshmem_payer *payer,
						      struct page **pages, unsigned int nr_pages);
void aclshmem_buffer_uncharge(struct aclshmem_buffer_charge *charge);

/* buffer.c */
int aclshmem_buffer_register_ioctl(struct aclshmem_call *call);
int aclshmem_buffer_unregister_ioctl(struct aclshmem_call *call);
void aclshmem_buffers_destroy(struct aclshmem_pe *pe);
u32 aclshmem_buffers_count(struct aclshmem_pe *pe, u64 *bytes);
struct aclshmem_buffer *aclshmem_buffer_get(struct aclshmem_pe *pe, u32 id);
void aclshmem_buffer_put(struct aclshmem_buffer *buffer);

#endif
