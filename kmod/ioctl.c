// SPDX-License-Identifier: GPL-2.0-only
/* What the ioctls of all four kinds of file have in common. */
#include <linux/time_namespace.h>
#include <linux/uaccess.h>

#include "ioctl.h"

long aclshmem_ioctl(const struct aclshmem_command *table, struct file *file, unsigned int number,
		    unsigned long argument)
{
	struct aclshmem_call call = { .file = file, .user_args = (void __user *)argument };
	const struct aclshmem_command *command = table;
	u32 size;
	int error;

	while (command->handler && command->number != number)
		command++;
	if (!command->handler)
		return -ENOTTY;

	if (get_user(size, (u32 __user *)call.user_args))
		return -EFAULT;
	if (size < command->min_size)
		return -EINVAL;
	if (size > PAGE_SIZE)
		return -E2BIG;
	error = copy_struct_from_user(&call.args, command->size, call.user_args, size);
	if (error)
		return error;
	if (call.args.header.flags & ~command->flags)
		return -EOPNOTSUPP;

	call.reply_size = min(size, command->size);
	return command->handler(&call);
}

/* Copies the arguments back. Call it while a failure can still be undone. */
int aclshmem_reply(struct aclshmem_call *call)
{
	if (WARN_ON_ONCE(call->reply_size > sizeof(call->args)))
		return -EINVAL;
	return copy_to_user(call->user_args, &call->args, call->reply_size) ? -EFAULT : 0;
}

/* Converts from the caller's time namespace. No deadline, or one centuries away, is KTIME_MAX. */
ktime_t aclshmem_deadline(u64 user_ns)
{
	struct timespec64 offset = {};

	if (!user_ns || user_ns > KTIME_MAX / 2)
		return KTIME_MAX;
	timens_add_monotonic(&offset);
	return ktime_sub(user_ns, timespec64_to_ktime(offset));
}
