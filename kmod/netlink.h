/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ACLSHMEM_NETLINK_H
#define ACLSHMEM_NETLINK_H

#include <uapi/linux/aclshmem.h>

struct aclshmem_engine_info;
struct aclshmem_object;

int aclshmem_netlink_init(void);
void aclshmem_netlink_exit(void);
void aclshmem_notify_object(enum aclshmem_genl_cmd event, struct aclshmem_object *object);
void aclshmem_notify_engine_fault(const struct aclshmem_engine_info *info, int fault);

#endif
