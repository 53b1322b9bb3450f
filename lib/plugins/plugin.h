/* SPDX-License-Identifier: MIT */
/*
 * A plug-in wraps one outside library, so that libaclshmem itself needs only libc. It exports one
 * table of functions and calls nothing in libaclshmem: a function that fails says why in a text,
 * for which each has its own copy of base/text.c.
 */
#ifndef PLUGINS_PLUGIN_H
#define PLUGINS_PLUGIN_H

#include "base/text.h"

/* Starts every table. The tables are private, so a plug-in serves only its own release. */
struct plugin {
	const char *release;
};

#define PLUGIN_SYMBOL "aclshmem_plugin"
#define PLUGIN_DEFINE(type) __attribute__((visibility("default"))) const type aclshmem_plugin

#endif
