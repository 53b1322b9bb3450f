// SPDX-License-Identifier: MIT
#include "transport/backend.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"
#include "base/log.h"
#include "uapi/linux/aclshmem.h"

static const struct backend_ops *const backends[] = {
	[BACKEND_DEVICE] = &device_backend,
	[BACKEND_MEMFD] = &memfd_backend,
};

int backend_shared_file(const char *name, size_t bytes)
{
	struct rlimit file_size;
	int fd, error;

	/* ftruncate() would answer with SIGXFSZ. */
	if (!getrlimit(RLIMIT_FSIZE, &file_size) && bytes > file_size.rlim_cur)
		return -EFBIG;
	fd = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (fd < 0)
		return -errno;
	if (!ftruncate(fd, (off_t)bytes) && !fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW))
		return fd;
	error = errno;
	close(fd);
	return -error;
}

static const char *cure_for(int error)
{
	switch (error) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return "load the module with 'modprobe aclshmem'";
	case EACCES:
		return "join the group 'aclshmem' and log in again";
	case EPERM:
		return "allow the device in this container or service";
	case ENOSPC:
		return "end other jobs or raise the module's user_max_jobs";
	case EDQUOT:
		return "end other jobs or raise the module's pin_limit and user_pin_limit";
	case EFBIG:
		return "raise 'ulimit -f'";
	default:
		return "check 'ulimit -n' and free memory";
	}
}

int backend_create(enum backend_kind *kind, int n_pes, size_t heap_size, int *fd)
{
	static atomic_flag warned = ATOMIC_FLAG_INIT;

	if (*kind == BACKEND_AUTO) {
		*fd = device_backend.create(n_pes, heap_size);
		*kind = *fd >= 0 ? BACKEND_DEVICE : BACKEND_MEMFD;
		if (*fd >= 0)
			return 0;
		if (*fd != -ENOENT && !atomic_flag_test_and_set(&warned))
			log_message(
				LOG_WARN,
				"cannot use %s (%s), so the memfd back end runs instead; %s, or set ACLSHMEM_BACKEND=memfd",
				ACLSHMEM_DEVICE_PATH, strerror(-*fd), cure_for(-*fd));
	}
	*fd = backends[*kind]->create(n_pes, heap_size);
	if (*fd >= 0)
		return 0;
	return error_report(
		ACLSHMEM_SMEM_ERROR, "init: the %s back end cannot create heaps in %s: %s; %s",
		backends[*kind]->name, *kind == BACKEND_DEVICE ? ACLSHMEM_DEVICE_PATH : "a memfd",
		strerror(-*fd), cure_for(-*fd));
}

size_t backend_alignment(const struct backend *backend)
{
	return 1ULL << (64 - __builtin_clzll(backend_stride(backend) - 1));
}

static size_t mapped_bytes(const struct backend *backend)
{
	return (size_t)backend->n_pes * backend_stride(backend);
}

/* Reserves more address space than it needs, maps into it, and gives back both ends. */
static int map_heaps(struct backend *backend, int fd)
{
	size_t bytes = mapped_bytes(backend), alignment = backend_alignment(backend);
	size_t own = (size_t)backend->pe * backend_stride(backend), lead;
	char *space = mmap(NULL, bytes + alignment, PROT_NONE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (space == MAP_FAILED)
		return -errno;
	lead = -((uintptr_t)space + own) % alignment;
	if (mmap(space + lead, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) ==
	    MAP_FAILED) {
		int error = errno;

		munmap(space, bytes + alignment);
		return -error;
	}
	if (lead)
		munmap(space, lead);
	munmap(space + lead + bytes, alignment - lead);
	backend->heaps = space + lead;
	/* A core dump would read, and so commit, every page that was only reserved. */
	madvise(backend->heaps, bytes, MADV_DONTDUMP);
	return 0;
}

int backend_attach(struct backend *backend, enum backend_kind kind, int fd, int n_pes, int pe,
		   size_t heap_size)
{
	int error;

	*backend = (struct backend){
		.ops = backends[kind],
		.n_pes = n_pes,
		.pe = pe,
		.heap_size = heap_size,
		.fd = -1,
		.offload_size = SIZE_MAX,
	};
	error = map_heaps(backend, fd);
	if (error)
		return error_report(
			ACLSHMEM_SMEM_ERROR,
			"init: cannot map %zu MiB of address space for the heaps of %d PEs: %s; lower local_mem_size or ACLSHMEM_HEAP_SIZE, or raise 'ulimit -v'",
			(size_t)(mapped_bytes(backend) / MIB), n_pes, strerror(-error));
	error = backend->ops->join ? backend->ops->join(backend, fd) : 0;
	if (error)
		return error_report(ACLSHMEM_SMEM_ERROR, "init: cannot join the %s back end: %s",
				    backend->ops->name, strerror(-error));
	return 0;
}

void backend_detach(struct backend *backend)
{
	if (backend->heaps)
		munmap(backend->heaps, mapped_bytes(backend));
	if (backend->ops && backend->fd >= 0)
		close(backend->fd);
	*backend = (struct backend){ 0 };
}
