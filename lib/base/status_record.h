/* SPDX-License-Identifier: MIT */
/*
 * What a process tells aclshmem-run and aclshmemctl about itself: the content of a memfd that they
 * find under /proc/PID/fd. It exists from the first init, or error handler, until exit.
 */
#ifndef BASE_STATUS_RECORD_H
#define BASE_STATUS_RECORD_H

#include <stdint.h>

#define STATUS_FILE_NAME "aclshmem-status"
#define STATUS_MAGIC 0x31545353484c4341ULL /* "ACLHSST1" */
#define STATUS_SLOTS 64
/* The exit status of a PE that ends only because another one died or left. */
#define STATUS_EXIT_PEER_FAILED 69

/* One blocked thread. It appears after about 20 ms, and its text is renewed every 50 ms. */
struct status_slot {
	uint32_t taken;
	uint32_t sequence; /* odd while the rest changes */
	uint64_t since; /* CLOCK_MONOTONIC nanoseconds; 0 if the slot is empty */
	char text[496]; /* "CALL: what it waits for" */
};

struct status_record {
	uint64_t magic;
	uint64_t job; /* the same on every PE of the current instance; 0 until init has finished */
	int32_t pe; /* -1 if not known */
	int32_t n_pes;
	uint32_t survives; /* the program handles the death of other PEs */
	uint32_t reserved;
	struct status_slot slots[STATUS_SLOTS];
};

#endif
