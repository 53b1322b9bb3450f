// SPDX-License-Identifier: GPL-2.0-only
/* The job file: creation, and the mapping of its heaps. */
#include <linux/anon_inodes.h>
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "account.h"
#include "ioctl.h"
#include "job.h"
#include "netlink.h"

static vm_fault_t heap_fault(struct vm_fault *vmf)
{
	struct file *job_file = vmf->vma->vm_private_data;
	struct aclshmem_job *job = job_file->private_data;
	u64 offset = (u64)vmf->pgoff << PAGE_SHIFT;
	struct aclshmem_span span;
	int error;

	error = aclshmem_heaps_commit(&job->heaps, offset, PAGE_SIZE);
	if (error)
		return vmf_error(error);

	/* If the page is part of a huge one, the core maps all of that. */
	span = aclshmem_memory_span(&job->heaps.memory, offset);
	vmf->page = aclshmem_span_page(&span);
	get_page(vmf->page);
	return 0;
}

static void heap_vma_open(struct vm_area_struct *vma)
{
	get_file(vma->vm_private_data);
}

static void heap_vma_close(struct vm_area_struct *vma)
{
	fput(vma->vm_private_data);
}

static const struct vm_operations_struct heap_vm_ops = {
	.open = heap_vma_open,
	.close = heap_vma_close,
	.fault = heap_fault,
};

static int job_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct aclshmem_job *job = file->private_data;
	int error = aclshmem_memory_map(vma, job->heaps.size, &heap_vm_ops);

	if (error)
		return error;
	vma->vm_private_data = get_file(file);
	/*
	 * Reverse mapping and huge pages need the VMA to belong to the pages' own file. Lending
	 * only its f_mapping to the job's file would make shmem_file() true of an inode that is
	 * not tmpfs's.
	 */
	vma_set_file(vma, job->heaps.backing);
	return 0;
}

/* tmpfs aligns the address for huge pages. */
static unsigned long job_get_unmapped_area(struct file *file, unsigned long address,
					   unsigned long length, unsigned long pgoff,
					   unsigned long flags)
{
	struct aclshmem_job *job = file->private_data;
	struct file *backing = job->heaps.backing;

	return backing->f_op->get_unmapped_area(backing, address, length, pgoff, flags);
}

static int job_info_ioctl(struct aclshmem_call *call)
{
	struct aclshmem_ioc_job_info *args = &call->args.job_info;
	struct aclshmem_job *job = call->file->private_data;

	if (args->reserved)
		return -EOPNOTSUPP;
	args->nr_pes = job->nr_pes;
	args->nr_heaps = job->nr_heaps;
	args->heap_size = job->heap_size;
	args->stride = job->heaps.stride;
	args->pinned_bytes = atomic64_read(&job->heaps.pinned_bytes);
	args->id = job->object.id;
	return aclshmem_reply(call);
}

static long job_ioctl(struct file *file, unsigned int number, unsigned long argument)
{
	static const struct aclshmem_command commands[] = {
		ACLSHMEM_COMMAND(JOB_INFO, job_info, reserved, 0, job_info_ioctl),
		ACLSHMEM_COMMAND(JOIN, join, reserved, 0, aclshmem_join_ioctl),
		{}
	};

	return aclshmem_ioctl(commands, file, number, argument);
}

static void job_show_fdinfo(struct seq_file *out, struct file *file)
{
	struct aclshmem_job *job = file->private_data;

	seq_printf(out, "job:\t%u\n", job->object.id);
	seq_printf(out, "pes:\t%u\n", job->nr_pes);
	seq_printf(out, "heaps:\t%u\n", job->nr_heaps);
	seq_printf(out, "heap_size:\t%llu\n", job->heap_size);
	seq_printf(out, "pinned_bytes:\t%lld\n", atomic64_read(&job->heaps.pinned_bytes));
	aclshmem_object_show(&job->object, out);
}

/* The tables of a large job count as pinned. Less than a page is covered by the limit on jobs. */
static u64 footprint(u32 nr_pes)
{
	return round_down(nr_pes * (sizeof(struct aclshmem_seat) + sizeof(struct aclshmem_region)),
			  PAGE_SIZE);
}

static struct aclshmem_job *job_alloc(const struct aclshmem_ioc_job_create *args, kuid_t uid)
{
	struct aclshmem_job *job;
	int error = -ENOMEM;
	u32 pe;

	job = kzalloc(sizeof(*job), GFP_KERNEL_ACCOUNT);
	if (!job)
		return ERR_PTR(error);
	job->uid = uid;
	job->nr_pes = args->nr_pes;
	job->nr_heaps = args->nr_heaps;
	job->heap_size = args->heap_size;

	job->seats = kvcalloc(job->nr_pes, sizeof(*job->seats), GFP_KERNEL_ACCOUNT);
	if (!job->seats)
		goto free_job;
	for (pe = 0; pe < job->nr_pes; pe++)
		init_waitqueue_head(&job->seats[pe].sleepers);

	error = aclshmem_heaps_init(&job->heaps, job->nr_pes, job->nr_heaps * job->heap_size, uid);
	if (error)
		goto free_seats;
	aclshmem_creator_init(&job->creator);
	return job;

free_seats:
	kvfree(job->seats);
free_job:
	kfree(job);
	return ERR_PTR(error);
}

static void job_free(struct aclshmem_job *job)
{
	aclshmem_heaps_destroy(&job->heaps);
	aclshmem_uncharge_object(job->uid, ACLSHMEM_JOBS, footprint(job->nr_pes));
	put_pid(job->creator.pid);
	kvfree(job->seats);
	kfree(job);
}

static void job_end(struct aclshmem_job *job)
{
	aclshmem_object_remove(&job->object);
	aclshmem_notify_object(ACLSHMEM_CMD_JOB_END, &job->object);
	job_free(job);
}

static int job_release(struct inode *inode, struct file *file)
{
	job_end(file->private_data);
	return 0;
}

static const struct file_operations job_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = job_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = job_mmap,
	.get_unmapped_area = job_get_unmapped_area,
	.show_fdinfo = job_show_fdinfo,
	.release = job_release,
};

int aclshmem_job_create_ioctl(struct aclshmem_call *call)
{
	const struct aclshmem_ioc_job_create *args = &call->args.job_create;
	kuid_t uid = current_uid();
	struct aclshmem_job *job;
	int error, fd;

	if (!args->nr_pes || args->nr_pes > ACLSHMEM_JOB_MAX_PES || !args->nr_heaps ||
	    args->nr_heaps > ACLSHMEM_JOB_MAX_HEAPS || !args->heap_size ||
	    args->heap_size > ACLSHMEM_JOB_MAX_HEAP_SIZE || args->heap_size % ACLSHMEM_CHUNK_SIZE)
		return -EINVAL;

	error = aclshmem_charge_object(uid, ACLSHMEM_JOBS, footprint(args->nr_pes));
	if (error)
		return error;
	job = job_alloc(args, uid);
	if (IS_ERR(job)) {
		aclshmem_uncharge_object(uid, ACLSHMEM_JOBS, footprint(args->nr_pes));
		return PTR_ERR(job);
	}
	error = aclshmem_object_add(&job->object, ACLSHMEM_KIND_JOB, NULL);
	if (error) {
		job_free(job);
		return error;
	}
	aclshmem_notify_object(ACLSHMEM_CMD_JOB_START, &job->object);

	/* Last, since another thread can close the descriptor at once. */
	fd = anon_inode_getfd("[aclshmem-job]", &job_fops, job, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		job_end(job);
	return fd;
}
