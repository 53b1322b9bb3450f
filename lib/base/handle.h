/* SPDX-License-Identifier: MIT */
/* The pointers that the program holds as opaque handles, so that a stale one is an error. */
#ifndef BASE_HANDLE_H
#define BASE_HANDLE_H

#include <stdbool.h>

/* One per kind of object; starts as zero. */
struct handles {
	void *tree;
};

/* Returns false if there is no memory. */
bool handle_add(struct handles *handles, void *object);
bool handle_exists(struct handles *handles, const void *object);
/* Returns whether it was there. */
bool handle_remove(struct handles *handles, const void *object);

#endif
