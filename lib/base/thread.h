/* SPDX-License-Identifier: MIT */
/* The library's own threads. They take none of the program's signals. */
#ifndef BASE_THREAD_H
#define BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* Returns 0 or an errno. @name has at most 15 characters. */
int thread_start(pthread_t *thread, const char *name, void *(*run)(void *arg), void *arg);
void thread_join(pthread_t thread);
/* Counts, or with -1 stops counting, a thread that an outside library runs for us. */
void thread_adopt(int count);
/* Whether the process has exactly one thread that thread_start() did not make. */
bool thread_program_has_one(void);
/* In a forked child: the threads are gone. */
void thread_forget_all(void);

#endif
