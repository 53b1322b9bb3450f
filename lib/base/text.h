/* SPDX-License-Identifier: MIT */
/* Messages, built piece by piece in a fixed buffer. What does not fit is cut off. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdarg.h>
#include <stdint.h>

#include "base/common.h"

struct text {
	size_t length;
	char chars[1000];
};

/* Cheaper than zeroing the whole of it. */
static inline void text_clear(struct text *text)
{
	text->length = 0;
	text->chars[0] = '\0';
}

/* Replaces the text. Returns -1, for a function that says why it failed to pass on. */
int text_set(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_add(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vadd(struct text *text, const char *format, va_list args)
	__attribute__((format(printf, 2, 0)));
/* Adds "PE 3" or "PEs 1, 4-7 and 12 more": each i below @count whose @pe_at() is not negative. */
void text_add_pes(struct text *text, int count, int (*pe_at)(const void *context, int i),
		  const void *context);

#endif
