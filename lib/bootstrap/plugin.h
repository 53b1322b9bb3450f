/* SPDX-License-Identifier: MIT */
#ifndef BOOTSTRAP_PLUGIN_H
#define BOOTSTRAP_PLUGIN_H

#include "plugins/plugin.h"

enum plugin_id {
	PLUGIN_UCX,
	PLUGIN_TLS,
	PLUGIN_PMIX,
	PLUGIN_MPI
};

/* Returns the plug-in's table, for the life of the process, or NULL. */
const void *plugin_load(enum plugin_id id, struct text *why);

#endif
