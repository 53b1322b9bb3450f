// SPDX-License-Identifier: GPL-2.0-only
/*
 * What each user holds, and the limits on it. An account exists while any of its amounts is not
 * zero, so objects remember only a user ID.
 */
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/xarray.h>

#include "account.h"
#include "settings.h"

static DEFINE_MUTEX(accounts_lock);
static DEFINE_XARRAY(accounts);
static struct aclshmem_usage total;

static bool fits(u64 used, u64 amount, u64 limit)
{
	return amount <= limit && used <= limit - amount;
}

static int check_limits(const struct aclshmem_usage *account, enum aclshmem_resource resource,
			u64 amount)
{
	const u64 user_limit[] = {
		[ACLSHMEM_PINNED_BYTES] = aclshmem_setting(user_pin_limit),
		[ACLSHMEM_JOBS] = aclshmem_setting(user_max_jobs),
		[ACLSHMEM_QUEUES] = aclshmem_setting(user_max_queues),
		[ACLSHMEM_BUFFERS] = aclshmem_setting(user_max_buffers),
	};
	bool allowed = fits(account ? account->of[resource] : 0, amount, user_limit[resource]);

	if (resource != ACLSHMEM_PINNED_BYTES)
		return allowed ? 0 : -ENOSPC;
	if (!allowed || !fits(total.of[resource], amount, aclshmem_setting(pin_limit)))
		return -EDQUOT;
	return 0;
}

/* Fails as aclshmem_charge() would now. */
int aclshmem_may_charge(kuid_t uid, enum aclshmem_resource resource, u64 amount)
{
	int error;

	mutex_lock(&accounts_lock);
	error = check_limits(xa_load(&accounts, __kuid_val(uid)), resource, amount);
	mutex_unlock(&accounts_lock);
	return error;
}

/* @amount is not zero. */
int aclshmem_charge(kuid_t uid, enum aclshmem_resource resource, u64 amount)
{
	struct aclshmem_usage *account;
	int error;

	mutex_lock(&accounts_lock);
	account = xa_load(&accounts, __kuid_val(uid));
	error = check_limits(account, resource, amount);
	if (error)
		goto unlock;
	if (!account) {
		account = kzalloc(sizeof(*account), GFP_KERNEL);
		error = account ? xa_insert(&accounts, __kuid_val(uid), account, GFP_KERNEL) :
				  -ENOMEM;
		if (error) {
			kfree(account);
			goto unlock;
		}
	}
	account->of[resource] += amount;
	total.of[resource] += amount;
unlock:
	mutex_unlock(&accounts_lock);
	return error;
}

void aclshmem_uncharge(kuid_t uid, enum aclshmem_resource resource, u64 amount)
{
	struct aclshmem_usage *account;

	if (!amount)
		return;
	mutex_lock(&accounts_lock);
	account = xa_load(&accounts, __kuid_val(uid));
	account->of[resource] -= amount;
	total.of[resource] -= amount;
	if (!memchr_inv(account, 0, sizeof(*account)))
		kfree(xa_erase(&accounts, __kuid_val(uid)));
	mutex_unlock(&accounts_lock);
}

/* One job or queue, with the memory that it takes. */
int aclshmem_charge_object(kuid_t uid, enum aclshmem_resource kind, u64 pinned_bytes)
{
	int error = aclshmem_charge(uid, kind, 1);

	if (error || !pinned_bytes)
		return error;
	error = aclshmem_charge(uid, ACLSHMEM_PINNED_BYTES, pinned_bytes);
	if (error)
		aclshmem_uncharge(uid, kind, 1);
	return error;
}

void aclshmem_uncharge_object(kuid_t uid, enum aclshmem_resource kind, u64 pinned_bytes)
{
	aclshmem_uncharge(uid, ACLSHMEM_PINNED_BYTES, pinned_bytes);
	aclshmem_uncharge(uid, kind, 1);
}

/* What one user holds or, for INVALID_UID, what all do. */
struct aclshmem_usage aclshmem_usage(kuid_t uid)
{
	struct aclshmem_usage usage = {}, *account;

	mutex_lock(&accounts_lock);
	account = uid_valid(uid) ? xa_load(&accounts, __kuid_val(uid)) : &total;
	if (account)
		usage = *account;
	mutex_unlock(&accounts_lock);
	return usage;
}
