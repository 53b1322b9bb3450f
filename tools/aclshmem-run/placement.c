// SPDX-License-Identifier: MIT
#include "placement.h"

#include <stdlib.h>
#include <string.h>

#include "../common/tool.h"

#ifdef HAVE_HWLOC
#include <hwloc.h>
#include <hwloc/glibc-sched.h>

/* hwloc's plug-ins find I/O devices, and loading them takes longer than the rest of a launch. */
static int init_without_plugins(hwloc_topology_t *topology)
{
	static const char name[] = "HWLOC_PLUGINS_PATH";
	bool user_set = getenv(name);
	int ret;

	setenv(name, "", 0);
	ret = hwloc_topology_init(topology);
	if (!user_set)
		unsetenv(name);
	return ret;
}

static int load_topology(hwloc_topology_t topology, const cpu_set_t *allowed)
{
	hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
	int ret;

	hwloc_topology_set_cache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
	hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
	ret = !cpus || hwloc_topology_load(topology) ||
	      hwloc_cpuset_from_glibc_sched_affinity(topology, cpus, allowed, sizeof(*allowed)) ||
	      hwloc_topology_restrict(topology, cpus, HWLOC_RESTRICT_FLAG_REMOVE_CPULESS);
	hwloc_bitmap_free(cpus);
	return ret;
}

/* Each PE gets a run of neighbouring cores or, if those are too few, of hardware threads. */
static cpu_set_t *deal_runs(hwloc_topology_t topology, int n_pes)
{
	hwloc_obj_type_t type = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE) >= n_pes ?
					HWLOC_OBJ_CORE :
					HWLOC_OBJ_PU;
	int n_units = hwloc_get_nbobjs_by_type(topology, type);
	cpu_set_t *places, cpus;

	if (n_units < n_pes)
		return NULL;
	places = allocate(n_pes, sizeof(*places));
	for (int i = 0; i < n_units; i++) {
		hwloc_obj_t unit = hwloc_get_obj_by_type(topology, type, i);
		cpu_set_t *place = &places[i * n_pes / n_units];

		hwloc_cpuset_to_glibc_sched_affinity(topology, unit->cpuset, &cpus, sizeof(cpus));
		CPU_OR(place, place, &cpus);
	}
	return places;
}

static cpu_set_t *place_with_room(const cpu_set_t *allowed, int n_pes)
{
	hwloc_topology_t topology;
	cpu_set_t *places = NULL;

	if (init_without_plugins(&topology))
		return NULL;
	if (!load_topology(topology, allowed))
		places = deal_runs(topology, n_pes);
	hwloc_topology_destroy(topology);
	return places;
}
#else
/* Going by CPU number alone could put two PEs on one core while another core idles. */
static cpu_set_t *place_with_room(const cpu_set_t *allowed, int n_pes)
{
	(void)allowed;
	(void)n_pes;
	return NULL;
}
#endif

/*
 * One CPU each, dealt in turn. Waiters hand a CPU over by yielding, which is fast only while the PEs
 * stay evenly spread, and in a ring one CPU can switch PEs while the token is on another.
 */
static cpu_set_t *place_crowded(const cpu_set_t *allowed, int n_pes)
{
	cpu_set_t *places = allocate(n_pes, sizeof(*places));
	int cpus[CPU_SETSIZE], n_cpus = 0;

	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, allowed))
			cpus[n_cpus++] = cpu;
	for (int pe = 0; n_cpus && pe < n_pes; pe++)
		CPU_SET(cpus[pe % n_cpus], &places[pe]);
	return places;
}

cpu_set_t *place_pes(const cpu_set_t *allowed, int n_pes)
{
	if (n_pes == 1)
		return NULL;
	return n_pes >= CPU_COUNT(allowed) ? place_crowded(allowed, n_pes) :
					     place_with_room(allowed, n_pes);
}
