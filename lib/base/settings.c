// SPDX-License-Identifier: MIT
#include "base/settings.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/size.h"

#define SETTING_ROW(id, name, values, fallback, meaning) { name, values, fallback },
static const struct {
	const char *name;
	const char *values;
	const char *fallback;
} table[] = { SETTINGS(SETTING_ROW) };

const char *setting_name(enum setting id)
{
	return table[id].name;
}

bool setting_text(enum setting id, char value[SETTING_MAX])
{
	const char *text = secure_getenv(table[id].name);
	size_t length;

	if (!text)
		text = "";
	while (isspace((unsigned char)*text))
		text++;
	length = strnlen(text, SETTING_MAX - 1);
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	memcpy(value, text, length);
	value[length] = '\0';
	return length != 0;
}

static bool text_or_default(enum setting id, char value[SETTING_MAX])
{
	return setting_text(id, value) || snprintf(value, SETTING_MAX, "%s", table[id].fallback);
}

/* The place of @value among @choices, which are split by '|'; or -1. */
static int find_choice(const char *choices, const char *value)
{
	for (int i = 0; *choices; i++) {
		size_t length = strcspn(choices, "|");

		if (length == strlen(value) && !strncasecmp(choices, value, length))
			return i;
		choices += length + (choices[length] == '|');
	}
	return -1;
}

int setting_truth(const char *value)
{
	int choice = find_choice("0|1|off|on|no|yes|false|true", value);

	return choice < 0 ? -1 : choice % 2;
}

int setting_integer(enum setting id, long least, long most, long *result)
{
	char value[SETTING_MAX], *end;
	long number;

	if (!text_or_default(id, value))
		return 0;
	errno = 0;
	number = strtol(value, &end, 10);
	if (errno || *end || number < least || number > most)
		return error_report(ACLSHMEM_INVALID_VALUE,
				    "%s=%.100s is not a whole number from %ld to %ld",
				    table[id].name, value, least, most);
	*result = number;
	return 0;
}

int setting_size(enum setting id, uint64_t most, uint64_t *result)
{
	char value[SETTING_MAX];
	double size;

	if (!text_or_default(id, value))
		return 0;
	size = size_parse(value);
	if (size < 0)
		return error_report(ACLSHMEM_INVALID_VALUE,
				    "%s=%.100s is not a size such as 512M or 1.5 GiB",
				    table[id].name, value);
	if (!(size >= 1 && size <= (double)most))
		return error_report(ACLSHMEM_INVALID_VALUE,
				    "%s=%.100s is not from 1 byte to %g GiB", table[id].name, value,
				    (double)most / GIB);
	*result = (uint64_t)size;
	return 0;
}

int setting_choice(enum setting id, int *result)
{
	char value[SETTING_MAX];
	int choice;

	if (!text_or_default(id, value))
		return 0;
	choice = find_choice(table[id].values, value);
	if (choice < 0)
		return error_report(ACLSHMEM_INVALID_VALUE, "%s=%.100s is not one of %s",
				    table[id].name, value, table[id].values);
	*result = choice;
	return 0;
}

int setting_flag(enum setting id, bool *result)
{
	char value[SETTING_MAX];

	if (!text_or_default(id, value))
		return 0;
	if (setting_truth(value) < 0)
		return error_report(ACLSHMEM_INVALID_VALUE, "%s=%.100s is not 0 or 1",
				    table[id].name, value);
	*result = setting_truth(value);
	return 0;
}
