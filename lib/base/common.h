/* SPDX-License-Identifier: MIT */
/* Small macros that every layer uses. */
#ifndef BASE_COMMON_H
#define BASE_COMMON_H

#include <stddef.h>
#include <sys/param.h> /* MIN, MAX, roundup */

#define KIB (1ULL << 10)
#define MIB (1ULL << 20)
#define GIB (1ULL << 30)
#define CACHE_LINE 64

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(pointer, type, member) \
	((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define FLATTEN __attribute__((flatten)) /* inlines all that the function calls */
#define COLD __attribute__((cold, noinline))
/* The initial-exec model makes an access one load, with no call. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#endif
