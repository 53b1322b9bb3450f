// SPDX-License-Identifier: GPL-2.0-only
/* Holds a status record as a PE that has overwritten its own memory might leave it. */
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../lib/base/status_record.h"

int main(int argc, char **argv)
{
	static struct status_record record = {
		.magic = STATUS_MAGIC,
		.job = 1,
		.pe = INT32_MAX,
		.n_pes = -5,
		.slots = {
			{ .taken = 1, .since = UINT64_MAX, .text = "a\033[2J\n\"\xff\xc2\x9bz" },
			{ .taken = 1, .since = 1 },
			{ .taken = 1, .since = 1, .sequence = 1, .text = "half written" },
		},
	};
	size_t size = argc > 1 && !strcmp(argv[1], "short") ? 100 : sizeof(record);
	int fd = memfd_create(STATUS_FILE_NAME, 0);

	memset(record.slots[1].text, 'x', sizeof(record.slots[1].text));
	if (write(fd, &record, size) != (ssize_t)size)
		err(1, "memfd");
	puts("ready");
	fflush(stdout);
	pause();
	return 0;
}
