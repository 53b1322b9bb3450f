/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ACLSHMEM_ACCOUNT_H
#define ACLSHMEM_ACCOUNT_H

#include <linux/types.h>
#include <linux/uidgid.h>

enum aclshmem_resource {
	ACLSHMEM_PINNED_BYTES,
	ACLSHMEM_JOBS,
	ACLSHMEM_QUEUES,
	ACLSHMEM_BUFFERS,
	ACLSHMEM_NR_RESOURCES
};

struct aclshmem_usage {
	u64 of[ACLSHMEM_NR_RESOURCES];
};

int aclshmem_may_charge(kuid_t uid, enum aclshmem_resource resource, u64 amount);
int aclshmem_charge(kuid_t uid, enum aclshmem_resource resource, u64 amount);
void aclshmem_uncharge(kuid_t uid, enum aclshmem_resource resource, u64 amount);
int aclshmem_charge_object(kuid_t uid, enum aclshmem_resource kind, u64 pinned_bytes);
void aclshmem_uncharge_object(kuid_t uid, enum aclshmem_resource kind, u64 pinned_bytes);
struct aclshmem_usage aclshmem_usage(kuid_t uid);

#endif
