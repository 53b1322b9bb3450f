/* SPDX-License-Identifier: MIT */
/* Writes this process's status record. If that cannot be made, these calls do nothing. */
#ifndef BASE_STATUS_H
#define BASE_STATUS_H

#include <stdbool.h>
#include <stdint.h>

struct status_slot;

/* Also gives the log its rank. */
void status_set_identity(uint64_t job, int pe, int n_pes);
void status_set_survives(bool survives);
/* Says that the calling thread is blocked. *@slot starts as NULL and goes to status_unblocked(). */
void status_blocked(struct status_slot **slot, uint64_t since, const char *text);
void status_unblocked(struct status_slot **slot);
/* In a forked child: the record is the parent's. */
void status_forget(void);

#endif
