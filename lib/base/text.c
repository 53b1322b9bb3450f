// SPDX-License-Identifier: MIT
#include "base/text.h"

#include <stdio.h>

#define MOST_RANGES 16

void text_vadd(struct text *text, const char *format, va_list args)
{
	size_t room = sizeof(text->chars) - text->length;
	int added = vsnprintf(text->chars + text->length, room, format, args);

	if (added > 0)
		text->length += MIN((size_t)added, room - 1);
}

void text_add(struct text *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text_vadd(text, format, args);
	va_end(args);
}

int text_set(struct text *text, const char *format, ...)
{
	va_list args;

	text_clear(text);
	va_start(args, format);
	text_vadd(text, format, args);
	va_end(args);
	return -1;
}

void text_add_pes(struct text *text, int count, int (*pe_at)(const void *context, int i),
		  const void *context)
{
	int first[MOST_RANGES], last[MOST_RANGES];
	int ranges = 0, total = 0, more = 0;

	for (int i = 0; i < count; i++) {
		int pe = pe_at(context, i);

		if (pe < 0)
			continue;
		total++;
		if (ranges && pe == last[ranges - 1] + 1) {
			last[ranges - 1] = pe;
		} else if (ranges < MOST_RANGES) {
			first[ranges] = pe;
			last[ranges++] = pe;
		} else {
			more++;
		}
	}
	text_add(text, "%s", !total ? "no PE" : total == 1 ? "PE " : "PEs ");
	for (int i = 0; i < ranges; i++) {
		text_add(text, "%s%d", i ? ", " : "", first[i]);
		if (last[i] > first[i])
			text_add(text, "%s%d", last[i] == first[i] + 1 ? ", " : "-", last[i]);
	}
	if (more)
		text_add(text, " and %d more", more);
}
