/* SPDX-License-Identifier: MIT */
/*
 * A plug-in wraps one outside library, so that libaclshmem itself needs only libc. It exports one
 * table of functions and calls nothing in libaclshmem: a function that fails says why in a buffer.
 */
#ifndef PLUGINS_PLUGIN_H
#define PLUGINS_PLUGIN_H

#include <stdarg.h>
#include <stdio.h>

/* Starts every table. The tables are private, so a plug-in serves only its own release. */
struct plugin {
	const char *release;
};

#define PLUGIN_SYMBOL "aclshmem_plugin"
#define PLUGIN_DEFINE(type) __attribute__((visibility("default"))) const type aclshmem_plugin

struct reason {
	char text[400];
};

/* Returns -1, for the caller to pass on. */
__attribute__((format(printf, 2, 3))) static inline int reason_set(struct reason *reason,
								   const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(reason->text, sizeof(reason->text), format, args);
	va_end(args);
	return -1;
}

#endif
