// SPDX-License-Identifier: MIT
#include "pe_status.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tool.h"

#define RECORD_LINK "/memfd:" STATUS_FILE_NAME " (deleted)"
#define READ_ATTEMPTS 5

static bool links_to_record(int dir, const char *name)
{
	char target[sizeof(RECORD_LINK)];

	return readlinkat(dir, name, target, sizeof(target)) == sizeof(target) - 1 &&
	       !memcmp(target, RECORD_LINK, sizeof(target) - 1);
}

/*
 * The process could swap the descriptor for a FIFO or a device after we have looked. So take hold
 * of the file without opening it, and look again.
 */
static int open_if_record(int dir, const char *name)
{
	int handle, fd = -1;
	char path[32];

	if (!links_to_record(dir, name))
		return -1;
	handle = openat(dir, name, O_PATH | O_CLOEXEC);
	if (handle < 0)
		return -1;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", handle);
	if (links_to_record(AT_FDCWD, path))
		fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	close(handle);
	return fd;
}

static int open_record(pid_t pid)
{
	const struct dirent *entry;
	char path[32];
	int fd = -1;
	DIR *fds;

	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	fds = opendir(path);
	if (!fds)
		return -1;
	while (fd < 0 && (entry = readdir(fds)))
		fd = open_if_record(dirfd(fds), entry->d_name);
	closedir(fds);
	return fd;
}

/* Not mmap: the owner could shrink the file under a mapping. */
static bool read_at(int fd, void *buffer, size_t size, size_t offset)
{
	return pread(fd, buffer, size, (off_t)offset) == (ssize_t)size;
}

/* The two loads of the sequence pair with the fences in the library's write_slot(). */
static bool read_slot(int fd, int index, struct status_slot *slot)
{
	size_t offset = offsetof(struct status_record, slots) + index * sizeof(*slot);
	size_t sequence_offset = offset + offsetof(struct status_slot, sequence);
	uint32_t before, after;

	for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
		if (!read_at(fd, &before, sizeof(before), sequence_offset) ||
		    !read_at(fd, slot, sizeof(*slot), offset) ||
		    !read_at(fd, &after, sizeof(after), sequence_offset))
			return false;
		if (before == after && before % 2 == 0)
			return slot->since;
		usleep(100);
	}
	return false;
}

static bool read_record(int fd, struct pe_status *status)
{
	struct status_record record;

	if (!read_at(fd, &record, sizeof(record), 0) || record.magic != STATUS_MAGIC)
		return false;
	status->job = record.job;
	status->pe = record.pe;
	status->n_pes = record.n_pes;
	status->survives = record.survives;
	for (int i = 0; i < STATUS_SLOTS; i++) {
		struct status_slot *slot = &record.slots[i];
		struct pe_wait *wait;

		if (!slot->taken || !read_slot(fd, i, slot))
			continue;
		wait = APPEND(&status->waits);
		wait->seconds = now() - (double)slot->since * 1e-9;
		if (wait->seconds < 0)
			wait->seconds = 0;
		copy_printable(wait->text, slot->text, sizeof(wait->text) - 1);
	}
	return true;
}

static int compare_pes(const void *a, const void *b)
{
	const struct pe_status *left = a, *right = b;

	if (left->job != right->job)
		return left->job < right->job ? -1 : 1;
	return (left->pe > right->pe) - (left->pe < right->pe);
}

void pe_status_collect(struct pe_status_list *list, const struct process_table *table, pid_t root)
{
	*list = (struct pe_status_list){ 0 };
	for (size_t i = 0; i < table->count; i++) {
		struct pe_status status = { .process = table->items[i] };
		int fd;

		status.branch = process_branch(table, &status.process, root);
		fd = root && !status.branch ? -1 : open_record(status.process.pid);
		if (fd < 0)
			continue;
		if (read_record(fd, &status))
			*APPEND(list) = status;
		close(fd);
	}
	if (list->count)
		qsort(list->items, list->count, sizeof(*list->items), compare_pes);
}

void pe_status_free(struct pe_status_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i].waits.items);
	free(list->items);
}

static void print_name(FILE *out, const struct pe_status *status)
{
	if (status->pe < 0)
		fprintf(out, "  a PE with no rank yet (pid %d): ", status->process.pid);
	else
		fprintf(out, "  PE %d (pid %d): ", status->pe, status->process.pid);
	if (process_is_stopped(&status->process))
		fputs("stopped by a signal or debugger; ", out);
}

void pe_status_print(FILE *out, const struct pe_status *status)
{
	for (size_t i = 0; i < status->waits.count; i++) {
		print_name(out, status);
		fprintf(out, "blocked for %.1f s in %s\n", status->waits.items[i].seconds,
			status->waits.items[i].text);
	}
	if (!status->waits.count) {
		print_name(out, status);
		fputs("not blocked in the library\n", out);
	}
}
