// SPDX-License-Identifier: MIT
#include "base/size.h"

#include <ctype.h>
#include <string.h>

#include "base/common.h"

#define SPACES " \t\r\n"

double size_parse(const char *text)
{
	static const char units[] = "kmgt";
	double size = 0, divisor = 1;
	const char *unit;

	text += strspn(text, SPACES);
	if (!isdigit((unsigned char)text[*text == '.']))
		return -1;
	for (; isdigit((unsigned char)*text); text++)
		size = size * 10 + (*text - '0');
	if (*text == '.') {
		for (text++; isdigit((unsigned char)*text); text++) {
			size = size * 10 + (*text - '0');
			divisor *= 10;
		}
	}
	text += strspn(text, " \t");
	unit = *text ? strchr(units, tolower((unsigned char)*text)) : NULL;
	if (unit) {
		size *= (double)(KIB << (10 * (unit - units)));
		text += 1 + (tolower((unsigned char)text[1]) == 'i');
	} else if (divisor > 1) {
		return -1;
	}
	text += tolower((unsigned char)*text) == 'b';
	return text[strspn(text, SPACES)] ? -1 : size / divisor;
}
