// SPDX-License-Identifier: MIT
/* Changes a setting of the driver. */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/size.h"
#include "ctl.h"
#include "driver.h"

static const struct record *find_setting(const struct records *settings, const char *name)
{
	for (size_t i = 0; i < settings->count; i++)
		if (!strcmp(settings->items[i].text, name))
			return &settings->items[i];
	errx(EXIT_USAGE, "there is no setting '%s'; 'aclshmemctl settings' lists them", name);
}

void set_command(const struct options *options)
{
	const char *name = options->operands[0], *text = options->operands[1];
	double size = size_parse(text);
	const struct record *setting;
	struct records settings;
	struct driver driver;
	uint64_t value;

	if (size < 0 || size > 0x1p64)
		errx(EXIT_USAGE, "%s takes a number such as 4, 64k or 1 GiB, not '%s'", name, text);
	/* The largest value, which stands for no limit, rounds up in a double. */
	value = size < 0x1p64 ? (uint64_t)size : UINT64_MAX;
	driver_open(&driver);
	settings = driver_dump(&driver, ACLSHMEM_CMD_SETTING_GET, ALL_JOBS);
	setting = find_setting(&settings, name);
	if (value < setting->value[ACLSHMEM_A_MIN] || value > setting->value[ACLSHMEM_A_MAX])
		errx(EXIT_USAGE, "%s must be from %" PRIu64 " to %" PRIu64 ", not %" PRIu64, name,
		     setting->value[ACLSHMEM_A_MIN], setting->value[ACLSHMEM_A_MAX], value);
	free(settings.items);
	driver_set(&driver, name, value);
	driver_close(&driver);
}
