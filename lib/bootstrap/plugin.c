// SPDX-License-Identifier: MIT
#include "bootstrap/plugin.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static const struct {
	const char *name, *purpose, *build_package;
} plugins[] = {
	[PLUGIN_UCX] = { "ucx", "the network transport", "libucx-dev" },
	[PLUGIN_TLS] = { "tls", "TLS", "libssl-dev" },
	[PLUGIN_PMIX] = { "pmix", "a cluster launcher", "libpmix-dev" },
	[PLUGIN_MPI] = { "mpi", "ACLSHMEMX_INIT_WITH_MPI", "libopenmpi-dev" },
};

/*
 * Plug-ins are in aclshmem/ beside the shared library. A program linked with the static library
 * has no such place, and finds them on its run path.
 */
static void *open_file(const char *name)
{
	char folder[PATH_MAX], path[PATH_MAX + 64];
	struct link_map *library;
	Dl_info info;

	if (dladdr1(plugins, &info, (void **)&library, RTLD_DL_LINKMAP) && library->l_name[0] &&
	    !dlinfo(library, RTLD_DI_ORIGIN, folder))
		snprintf(path, sizeof(path), "%s/aclshmem/aclshmem-%s.so", folder, name);
	else
		snprintf(path, sizeof(path), "aclshmem-%s.so", name);
	return dlopen(path, RTLD_NOW | RTLD_NODELETE);
}

const void *plugin_load(enum plugin_id id, struct text *why)
{
	void *file = open_file(plugins[id].name);
	const struct plugin *plugin = file ? dlsym(file, PLUGIN_SYMBOL) : NULL;

	if (plugin && !strcmp(plugin->release, ACLSHMEM_RELEASE))
		return plugin;
	text_set(
		why,
		"%s needs the %s plug-in: install the package libaclshmem-plugins, or build aclshmem with %s installed (%s)",
		plugins[id].purpose, plugins[id].name, plugins[id].build_package,
		plugin ? "the one found is of another release" : dlerror());
	return NULL;
}
