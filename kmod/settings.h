/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ACLSHMEM_SETTINGS_H
#define ACLSHMEM_SETTINGS_H

#include <linux/compiler.h>
#include <linux/limits.h>
#include <linux/sizes.h>
#include <linux/types.h>

/* A default that is worked out from the size of RAM when the module loads. */
#define ACLSHMEM_FROM_RAM U64_MAX

/* Each row is a module parameter and a netlink setting: name, default, minimum, maximum, help. */
/* clang-format off */
#define ACLSHMEM_SETTINGS(row)								\
	row(pin_limit, ACLSHMEM_FROM_RAM, 0, S64_MAX,					\
	    "Bytes that all users together may pin (default: half of RAM)")		\
	row(user_pin_limit, ACLSHMEM_FROM_RAM, 0, S64_MAX,				\
	    "Bytes that one user may pin (default: 3/4 of pin_limit)")			\
	row(user_max_jobs, 1024, 0, SZ_1M, "Jobs per user")				\
	row(user_max_queues, 4096, 0, SZ_1M, "Queues per user")				\
	row(user_max_buffers, 65536, 0, SZ_16M, "Registered buffers per user")		\
	row(max_queue_entries, 32768, 1, SZ_1M, "Slots in a queue's rings")		\
	row(dma_channels, 4, 0, 256, "DMA channels to hold at most; 0 turns DMA off")	\
	row(dma_threshold, SZ_256K, 0, S64_MAX, "Copies of fewer bytes go by CPU")	\
	row(dma_timeout_ms, 5000, 10, 600000,						\
	    "Time after which a channel that completes nothing is retired")		\
	row(dma_idle_ms, 1000, 0, 86400000, "Time after which an unused channel is given back")
/* clang-format on */

#define ACLSHMEM_SETTING_INDEX(name, ...) ACLSHMEM_SETTING_##name,
enum {
	ACLSHMEM_SETTINGS(ACLSHMEM_SETTING_INDEX) ACLSHMEM_NR_SETTINGS
};

struct aclshmem_setting {
	const char *name;
	u64 value;
	u64 min;
	u64 max;
};

extern struct aclshmem_setting aclshmem_settings[ACLSHMEM_NR_SETTINGS];

/* A setting can change at any moment, so read it once for each decision. */
#define aclshmem_setting(name) READ_ONCE(aclshmem_settings[ACLSHMEM_SETTING_##name].value)

void aclshmem_settings_init(void);
struct aclshmem_setting *aclshmem_setting_find(const char *name);
int aclshmem_setting_set(struct aclshmem_setting *setting, u64 value);

#endif
