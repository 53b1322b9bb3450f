// SPDX-License-Identifier: MIT
#include "core/control.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "transport/backend.h"

/* Raise it when the area's layout or protocols change, so that mixed libraries refuse to meet. */
#define CONTROL_LAYOUT 1

static size_t control_bytes(int n_pes)
{
	return sizeof(struct control_header) + CPU_SETSIZE * sizeof(struct cpu_record) +
	       (size_t)n_pes * (sizeof(struct pe_record) + CONTROL_SLOTS * sizeof(struct slot) +
				sizeof(struct parcels));
}

int control_create(int n_pes, uint32_t backend, int *fd)
{
	const struct control_header header = { .layout = CONTROL_LAYOUT, .backend = backend };
	int error;

	*fd = backend_shared_file("aclshmem-control", control_bytes(n_pes));
	if (*fd >= 0 && pwrite(*fd, &header, sizeof(header), 0) == sizeof(header))
		return 0;
	error = *fd < 0 ? -*fd : errno;
	if (*fd >= 0)
		close(*fd);
	return error_report(ACLSHMEM_SMEM_ERROR, "init: cannot create the control area: %s",
			    strerror(error));
}

int control_map(struct control *control, int fd, int n_pes)
{
	void *area = mmap(NULL, control_bytes(n_pes), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (area == MAP_FAILED)
		return error_report(ACLSHMEM_SMEM_ERROR, "init: cannot map the control area: %m");
	madvise(area, control_bytes(n_pes), MADV_DONTDUMP);
	control->n_pes = n_pes;
	control->header = area;
	control->cpus = (void *)(control->header + 1);
	control->records = (void *)(control->cpus + CPU_SETSIZE);
	control->slots = (void *)(control->records + n_pes);
	control->parcels = (void *)control_slot(control, 0, CONTROL_SLOTS);
	if (control->header->layout != CONTROL_LAYOUT)
		return error_report(ACLSHMEM_INNER_ERROR,
				    "init: the PEs use different releases of libaclshmem");
	return 0;
}

void control_unmap(struct control *control)
{
	if (control->header)
		munmap(control->header, control_bytes(control->n_pes));
	*control = (struct control){ 0 };
}

void control_add_cpus(struct control *control)
{
	uint64_t own[ARRAY_SIZE(control->header->cpus)];

	/* It fails only on a machine with more CPUs than the set holds. */
	if (sched_getaffinity(0, sizeof(own), (cpu_set_t *)own))
		memset(own, 0xff, sizeof(own));
	for (size_t i = 0; i < ARRAY_SIZE(own); i++)
		control->header->cpus[i] |= own[i];
}

int control_pes_per_cpu(const struct control *control)
{
	int cpus = 0;

	for (size_t i = 0; i < ARRAY_SIZE(control->header->cpus); i++)
		cpus += __builtin_popcountll(control->header->cpus[i]);
	return howmany(control->n_pes, cpus);
}
