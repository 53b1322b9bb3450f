/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ACLSHMEM_IOCTL_H
#define ACLSHMEM_IOCTL_H

#include <linux/fs.h>
#include <linux/ktime.h>
#include <linux/wait.h>
#include <uapi/linux/aclshmem.h>

/* An ioctl in progress. Its size and flags have been checked. */
struct aclshmem_call {
	struct file *file;
	void __user *user_args;
	u32 reply_size;
	union {
		struct {
			u32 size;
			u32 flags;
		} header;
		struct aclshmem_ioc_info info;
		struct aclshmem_ioc_job_create job_create;
		struct aclshmem_ioc_job_info job_info;
		struct aclshmem_ioc_join join;
		struct aclshmem_ioc_commit commit;
		struct aclshmem_ioc_sleep sleep;
		struct aclshmem_ioc_wake wake;
		struct aclshmem_ioc_buffer_register buffer_register;
		struct aclshmem_ioc_buffer_unregister buffer_unregister;
		struct aclshmem_ioc_queue_create queue_create;
		struct aclshmem_ioc_doorbell doorbell;
		struct aclshmem_ioc_queue_reset queue_reset;
	} args;
};

/* A row of a file's ioctl table, which ends with an empty row. */
struct aclshmem_command {
	unsigned int number;
	u32 size;
	u32 min_size;
	u32 flags;
	int (*handler)(struct aclshmem_call *call);
};

/* @last is the last field that the structure had when it was introduced. */
#define ACLSHMEM_COMMAND(NAME, name, last, known_flags, function)                                \
	{                                                                                        \
		.number = ACLSHMEM_IOC_##NAME, .size = sizeof(struct aclshmem_ioc_##name),       \
		.min_size = offsetofend(struct aclshmem_ioc_##name, last), .flags = known_flags, \
		.handler = function,                                                             \
	}

long aclshmem_ioctl(const struct aclshmem_command *table, struct file *file, unsigned int number,
		    unsigned long argument);
int aclshmem_reply(struct aclshmem_call *call);
ktime_t aclshmem_deadline(u64 user_ns);

/* The timeout to pass to wait_event_interruptible_hrtimeout(). */
static inline ktime_t aclshmem_time_left(ktime_t deadline)
{
	return deadline == KTIME_MAX ? KTIME_MAX : max_t(ktime_t, deadline - ktime_get(), 0);
}

#endif
