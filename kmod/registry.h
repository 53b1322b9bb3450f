/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ACLSHMEM_REGISTRY_H
#define ACLSHMEM_REGISTRY_H

#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/sched.h>
#include <linux/seq_file.h>
#include <linux/xarray.h>

enum aclshmem_kind {
	ACLSHMEM_KIND_JOB,
	ACLSHMEM_KIND_PE,
	ACLSHMEM_KIND_QUEUE,
	ACLSHMEM_NR_KINDS
};

enum aclshmem_counter {
	ACLSHMEM_DOORBELLS,
	ACLSHMEM_SUBMITTED,
	ACLSHMEM_COMPLETED,
	ACLSHMEM_ERRORS,
	ACLSHMEM_CPU_BYTES,
	ACLSHMEM_DMA_BYTES,
	ACLSHMEM_NR_COUNTERS
};

/* A job, PE or queue as the control plane sees it. The data path uses only its own counters. */
struct aclshmem_object {
	enum aclshmem_kind kind;
	u32 id;
	struct aclshmem_object *parent;
	struct list_head sibling;
	struct list_head children;
	/* A queue's own counts. In a PE or job, those of its closed queues. */
	u64 counters[ACLSHMEM_NR_COUNTERS];
};

/* An object together with all below it. */
struct aclshmem_totals {
	u64 counters[ACLSHMEM_NR_COUNTERS];
	u32 objects[ACLSHMEM_NR_KINDS];
};

/* The process that made a job or PE. It is only ever displayed. */
struct aclshmem_creator {
	struct pid *pid;
	char comm[TASK_COMM_LEN];
};

/* Protects the tree. An object that is found under it stays alive until it is dropped. */
extern struct mutex aclshmem_registry_lock;

/* Each counter has one writer at a time. */
static inline void aclshmem_count(struct aclshmem_object *object, enum aclshmem_counter counter,
				  u64 amount)
{
	WRITE_ONCE(object->counters[counter], object->counters[counter] + amount);
}

static inline void aclshmem_creator_init(struct aclshmem_creator *creator)
{
	creator->pid = get_pid(task_tgid(current));
	get_task_comm(creator->comm, current->group_leader);
}

int aclshmem_object_add(struct aclshmem_object *object, enum aclshmem_kind kind,
			struct aclshmem_object *parent);
void aclshmem_object_remove(struct aclshmem_object *object);
struct aclshmem_object *aclshmem_object_next(enum aclshmem_kind kind, unsigned long *id);
struct aclshmem_totals aclshmem_object_totals(struct aclshmem_object *object);
void aclshmem_object_show(struct aclshmem_object *object, struct seq_file *file);

#endif
