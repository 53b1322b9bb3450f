// SPDX-License-Identifier: GPL-2.0-only
/* The tree of jobs, PEs and queues, with their IDs and counters, for netlink and fdinfo. */
#include "registry.h"

DEFINE_MUTEX(aclshmem_registry_lock);

/* IDs start at 1 and are handed out in turn, so a stale one names nothing for a long time. */
static struct xarray objects[] = {
	[ACLSHMEM_KIND_JOB] = XARRAY_INIT(objects[ACLSHMEM_KIND_JOB], XA_FLAGS_ALLOC1),
	[ACLSHMEM_KIND_PE] = XARRAY_INIT(objects[ACLSHMEM_KIND_PE], XA_FLAGS_ALLOC1),
	[ACLSHMEM_KIND_QUEUE] = XARRAY_INIT(objects[ACLSHMEM_KIND_QUEUE], XA_FLAGS_ALLOC1),
};

static u32 next_id[ACLSHMEM_NR_KINDS];

/* Publishes an object, which must be complete. */
int aclshmem_object_add(struct aclshmem_object *object, enum aclshmem_kind kind,
			struct aclshmem_object *parent)
{
	int error;

	object->kind = kind;
	object->parent = parent;
	INIT_LIST_HEAD(&object->children);

	mutex_lock(&aclshmem_registry_lock);
	error = xa_alloc_cyclic(&objects[kind], &object->id, object, xa_limit_31b, &next_id[kind],
				GFP_KERNEL);
	if (error >= 0 && parent)
		list_add_tail(&object->sibling, &parent->children);
	mutex_unlock(&aclshmem_registry_lock);
	return min(error, 0);
}

void aclshmem_object_remove(struct aclshmem_object *object)
{
	unsigned int i;

	mutex_lock(&aclshmem_registry_lock);
	xa_erase(&objects[object->kind], object->id);
	if (object->parent) {
		list_del(&object->sibling);
		for (i = 0; i < ACLSHMEM_NR_COUNTERS; i++)
			aclshmem_count(object->parent, i, object->counters[i]);
	}
	mutex_unlock(&aclshmem_registry_lock);
}

/* The object with the lowest ID from *@id on, which becomes its ID. */
struct aclshmem_object *aclshmem_object_next(enum aclshmem_kind kind, unsigned long *id)
{
	lockdep_assert_held(&aclshmem_registry_lock);
	return xa_find(&objects[kind], id, ULONG_MAX, XA_PRESENT);
}

/* Recurses twice at most. */
static void add_up(struct aclshmem_object *object, struct aclshmem_totals *totals)
{
	struct aclshmem_object *child;
	unsigned int i;

	totals->objects[object->kind]++;
	for (i = 0; i < ACLSHMEM_NR_COUNTERS; i++)
		totals->counters[i] += READ_ONCE(object->counters[i]);
	list_for_each_entry(child, &object->children, sibling)
		add_up(child, totals);
}

struct aclshmem_totals aclshmem_object_totals(struct aclshmem_object *object)
{
	struct aclshmem_totals totals = {};

	lockdep_assert_held(&aclshmem_registry_lock);
	add_up(object, &totals);
	return totals;
}

void aclshmem_object_show(struct aclshmem_object *object, struct seq_file *file)
{
	static const char *const names[ACLSHMEM_NR_COUNTERS] = {
		[ACLSHMEM_DOORBELLS] = "doorbells", [ACLSHMEM_SUBMITTED] = "submitted",
		[ACLSHMEM_COMPLETED] = "completed", [ACLSHMEM_ERRORS] = "errors",
		[ACLSHMEM_CPU_BYTES] = "cpu_bytes", [ACLSHMEM_DMA_BYTES] = "dma_bytes",
	};
	struct aclshmem_totals totals;
	unsigned int i;

	mutex_lock(&aclshmem_registry_lock);
	totals = aclshmem_object_totals(object);
	mutex_unlock(&aclshmem_registry_lock);
	for (i = 0; i < ACLSHMEM_NR_COUNTERS; i++)
		seq_printf(file, "%s:\t%llu\n", names[i], totals.counters[i]);
}
