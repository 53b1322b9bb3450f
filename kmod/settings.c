// SPDX-License-Identifier: GPL-2.0-only
/* The settings table, its module parameters, and the ioctl that reports it. */
#include <linux/capability.h>
#include <linux/ctype.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/overflow.h>
#include <linux/string.h>

#include "dma.h"
#include "ioctl.h"
#include "settings.h"

#define SETTING_ROW(name, ...) { #name, __VA_ARGS__ },
struct aclshmem_setting aclshmem_settings[] __read_mostly = { ACLSHMEM_SETTINGS(SETTING_ROW) };

struct aclshmem_setting *aclshmem_setting_find(const char *name)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(aclshmem_settings); i++)
		if (!strcmp(aclshmem_settings[i].name, name))
			return &aclshmem_settings[i];
	return NULL;
}

int aclshmem_setting_set(struct aclshmem_setting *setting, u64 value)
{
	if (value < setting->min || value > setting->max)
		return -ERANGE;
	WRITE_ONCE(setting->value, value);
	aclshmem_pool_review();
	return 0;
}

int aclshmem_info_ioctl(struct aclshmem_call *call)
{
	struct aclshmem_ioc_info *args = &call->args.info;
	u64 user_limit = aclshmem_setting(user_pin_limit);
	u64 limit = aclshmem_setting(pin_limit);

	args->dma_channels = aclshmem_pool_available();
	args->max_queue_entries = __rounddown_pow_of_two(aclshmem_setting(max_queue_entries));
	args->dma_threshold = aclshmem_setting(dma_threshold);
	args->pin_limit = min(limit, user_limit);
	return aclshmem_reply(call);
}

/* Takes "4096", "512m" or "1 GiB". memparse() would let an overflow wrap to a small limit. */
static int parse_number(const char *text, u64 *value)
{
	static const char *const spellings[] = { "", "b", "ib" };
	static const char units[] = "kmgt";
	char buffer[32], *digits, *unit;
	unsigned int shift = 0;
	size_t nr_digits;
	int error;

	if (strscpy(buffer, text, sizeof(buffer)) < 0)
		return -EINVAL;
	for (unit = buffer; *unit; unit++)
		*unit = tolower(*unit);
	digits = strim(buffer);
	nr_digits = strspn(digits, "0123456789");
	unit = skip_spaces(digits + nr_digits);
	if (*unit) {
		const char *found = strchr(units, *unit);

		if (!found || match_string(spellings, ARRAY_SIZE(spellings), unit + 1) < 0)
			return -EINVAL;
		shift = 10 * (found - units + 1);
	}
	digits[nr_digits] = '\0';
	error = kstrtou64(digits, 10, value);
	if (error)
		return error;
	if (*value > U64_MAX >> shift)
		return -ERANGE;
	*value <<= shift;
	return 0;
}

static int parameter_set(const char *text, const struct kernel_param *parameter)
{
	u64 value;

	if (!capable(CAP_NET_ADMIN))
		return -EPERM;
	return parse_number(text, &value) ?: aclshmem_setting_set(parameter->arg, value);
}

static int parameter_get(char *buffer, const struct kernel_param *parameter)
{
	const struct aclshmem_setting *setting = parameter->arg;

	return sysfs_emit(buffer, "%llu\n", READ_ONCE(setting->value));
}

static const struct kernel_param_ops parameter_ops = {
	.set = parameter_set,
	.get = parameter_get,
};

#define SETTING_PARAMETER(name, help, ...)                                                        \
	module_param_cb(name, &parameter_ops, &aclshmem_settings[ACLSHMEM_SETTING_##name], 0644); \
	MODULE_PARM_DESC(name, help);
ACLSHMEM_SETTINGS(SETTING_PARAMETER)

void __init aclshmem_settings_init(void)
{
	u64 *all = &aclshmem_settings[ACLSHMEM_SETTING_pin_limit].value;
	u64 *user = &aclshmem_settings[ACLSHMEM_SETTING_user_pin_limit].value;

	if (*all == ACLSHMEM_FROM_RAM)
		*all = (u64)(totalram_pages() / 2) << PAGE_SHIFT;
	if (*user == ACLSHMEM_FROM_RAM)
		*user = *all - *all / 4;
}
