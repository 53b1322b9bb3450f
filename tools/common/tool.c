// SPDX-License-Identifier: MIT
#include "tool.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#define WHITE_SPACE " \t\r\n"
#define MAX_SECONDS 1e9

static void *must(void *memory)
{
	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

void *allocate(size_t count, size_t size)
{
	return must(calloc(count ? count : 1, size));
}

/* The capacity is the next power of two, so it need not be stored. */
void *grow(void *items, size_t count, size_t size)
{
	if (count & (count - 1))
		return items;
	return must(reallocarray(items, count ? 2 * count : 1, size));
}

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

struct timespec to_timespec(double seconds)
{
	struct timespec span = { .tv_sec = (time_t)seconds };

	span.tv_nsec = (long)((seconds - (double)span.tv_sec) * 1e9);
	return span;
}

static void flush_or_exit(int failure)
{
	if (fflush(stdout) || ferror(stdout))
		err(failure, "cannot write");
}

void print_and_exit(const char *text, int failure)
{
	fputs(text, stdout);
	flush_or_exit(failure);
	exit(EXIT_SUCCESS);
}

void flush_output(void)
{
	flush_or_exit(EXIT_FAILURE);
}

static bool is_blank(const char *text)
{
	return !text[strspn(text, WHITE_SPACE)];
}

bool parse_integer(const char *text, long min, long max, long *value)
{
	char *end;

	errno = 0;
	*value = strtol(text, &end, 10);
	return !errno && end != text && is_blank(end) && *value >= min && *value <= max;
}

bool parse_seconds(const char *text, double *seconds)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = { { "", 1 },     { "s", 1 },    { "ms", 1e-3 }, { "m", 60 },
		      { "min", 60 }, { "h", 3600 }, { "d", 86400 } };
	char *unit;
	double value = strtod(text, &unit);

	if (unit == text)
		return false;
	unit += strspn(unit, WHITE_SPACE);
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		size_t length = strlen(units[i].name);

		if (!strncmp(unit, units[i].name, length) && is_blank(unit + length)) {
			*seconds = value * units[i].seconds;
			return *seconds >= 0 && *seconds <= MAX_SECONDS;
		}
	}
	return false;
}

void copy_printable(char *out, const char *text, size_t length)
{
	length = strnlen(text, length);
	memcpy(out, text, length);
	out[length] = '\0';
	for (size_t at = 0; at < length;) {
		mbstate_t state = { 0 };
		wchar_t character;
		size_t size = mbrtowc(&character, out + at, length - at, &state);

		if (size <= length - at && iswprint(character))
			at += size;
		else
			out[at++] = '?';
	}
}
