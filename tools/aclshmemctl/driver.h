/* SPDX-License-Identifier: MIT */
/* Requests to the driver's generic netlink family. All exit with a message if they fail. */
#ifndef ACLSHMEMCTL_DRIVER_H
#define ACLSHMEMCTL_DRIVER_H

#include "record.h"

#define ALL_JOBS (-1L)

struct driver {
	struct nl_sock *socket;
	int family;
};

void driver_open(struct driver *driver);
void driver_close(struct driver *driver);

struct record driver_status(struct driver *driver);

/* Returns the objects in the order of record_compare(). The caller frees the items. */
struct records driver_dump(struct driver *driver, enum aclshmem_genl_cmd command, long job);

void driver_set(struct driver *driver, const char *name, uint64_t value);

/* Exits if @ret, from libnl, is an error. */
int check_netlink(int ret);

#endif
