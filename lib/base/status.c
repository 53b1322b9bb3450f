// SPDX-License-Identifier: MIT
#include "base/status.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "aclshmem/abi.h"
#include "base/descriptors.h"
#include "base/log.h"
#include "base/status_record.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct status_record *record;
static int record_fd = -1;

static void create_record(void)
{
	void *mapping = MAP_FAILED;
	int fd;

	descriptors_reserve_standard();
	fd = memfd_create(STATUS_FILE_NAME, MFD_CLOEXEC);
	if (fd < 0)
		return;
	if (!ftruncate(fd, sizeof(*record)))
		mapping = mmap(NULL, sizeof(*record), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (mapping == MAP_FAILED) {
		close(fd);
		return;
	}
	record_fd = fd;
	record = mapping;
	record->pe = -1;
	record->magic = STATUS_MAGIC;
}

/* Takes the lock, unless it returns false. */
static bool lock_record(void)
{
	pthread_mutex_lock(&lock);
	if (!record)
		create_record();
	if (record)
		return true;
	pthread_mutex_unlock(&lock);
	return false;
}

void status_set_identity(uint64_t job, int pe, int n_pes)
{
	log_set_pe(pe);
	if (!lock_record())
		return;
	record->job = job;
	record->pe = pe;
	record->n_pes = n_pes;
	pthread_mutex_unlock(&lock);
}

void status_set_survives(bool survives)
{
	if (!lock_record())
		return;
	record->survives = survives;
	pthread_mutex_unlock(&lock);
}

/* The fences pair with the reader's two loads of the sequence. */
static void write_slot(struct status_slot *slot, uint64_t since, const char *text)
{
	slot->sequence++;
	aclshmemx_abi_fence();
	slot->since = since;
	snprintf(slot->text, sizeof(slot->text), "%s", text);
	aclshmemx_abi_fence();
	slot->sequence++;
}

void status_blocked(struct status_slot **slot, uint64_t since, const char *text)
{
	if (!lock_record())
		return;
	for (int i = 0; !*slot && i < STATUS_SLOTS; i++)
		if (!record->slots[i].taken)
			*slot = &record->slots[i];
	if (*slot) {
		(*slot)->taken = true;
		write_slot(*slot, since, text);
	}
	pthread_mutex_unlock(&lock);
}

void status_unblocked(struct status_slot **slot)
{
	if (!*slot || !lock_record())
		return;
	write_slot(*slot, 0, "");
	(*slot)->taken = false;
	*slot = NULL;
	pthread_mutex_unlock(&lock);
}

void status_forget(void)
{
	pthread_mutex_init(&lock, NULL);
	if (!record)
		return;
	munmap(record, sizeof(*record));
	close(record_fd);
	record = NULL;
}
