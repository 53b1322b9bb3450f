/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ACLSHMEM_SETTINGS_H
#define ACLSHMEM_SETTINGS_H

#include <linux/compiler.h>
#include <linux/limits.h>
#include <linux/sizes.h>
#include <linux/types.h>

/* A default that is worked out from the size of RAM when the module loads. */
#define ACLSHMEM_FROM_RAM U64_MAX

/* Each row is a module parameter and a netlink setting: name, help, default, minimum, maximum. */
/* clang-format off */
#define ACLSHMEM_SETTINGS(row)									\
	row(pin_limit, "Bytes that all users together may pin (default: half of RAM)",		\
	    ACLSHMEM_FROM_RAM, 0, S64_MAX)							\
	row(user_pin_limit, "Bytes that one user may pin (default: 3/4 of pin_limit)",		\
	    ACLSHMEM_FROM_RAM, 0, S64_MAX)							\
	row(user_max_jobs, "Jobs per user", 1024, 0, SZ_1M)					\
	row(user_max_queues, "Queues per user", 4096, 0, SZ_1M)					\
	row(user_max_buffers, "Registered buffers per user", 65536, 0, SZ_16M)			\
	row(max_queue_entries, "Slots in a queue's rings", 32768, 1, SZ_1M)			\
	row(dma_channels, "DMA channels to hold at most; 0 turns DMA off", 4, 0, 256)		\
	row(dma_threshold, "Copies of fewer bytes go by CPU", SZ_256K, 0, S64_MAX)		\
	row(dma_timeout_ms, "Time after which a stalled channel is retired", 5000, 10, 600000)	\
	row(dma_idle_ms, "Time after which an unused channel is given back", 1000, 0, 86400000)
/* clang-format on */

#define ACLSHMEM_SETTING_INDEX(name, ...) ACLSHMEM_SETTING_##name,
enum {
	ACLSHMEM_SETTINGS(ACLSHMEM_SETTING_INDEX) ACLSHMEM_NR_SETTINGS
};

struct aclshmem_setting {
	const char *name;
	const char *help;
	u64 value;
	u64 min;
	u64 max;
};

extern struct aclshmem_setting aclshmem_settings[ACLSHMEM_NR_SETTINGS];

/* A setting can change at any moment, so read it once for each decision. */
#define aclshmem_setting(name) READ_ONCE(aclshmem_settings[ACLSHMEM_SETTING_##name].value)

struct aclshmem_call;

void aclshmem_settings_init(void);
int aclshmem_info_ioctl(struct aclshmem_call *call);
struct aclshmem_setting *aclshmem_setting_find(const char *name);
int aclshmem_setting_set(struct aclshmem_setting *setting, u64 value);

#endif
