// SPDX-License-Identifier: MIT
#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/status.h"
#include "base/status_record.h"
#include "base/text.h"
#include "base/thread.h"

#define FLUSH_PATIENCE (300 * NS_PER_MS)

static pthread_mutex_t handler_lock = PTHREAD_MUTEX_INITIALIZER;
static aclshmemx_error_handler_t _Atomic handler;
static void *handler_arg;
static THREAD_LOCAL int raised;
static atomic_int exit_status = -1;

void error_set_handler(aclshmemx_error_handler_t new_handler, void *arg)
{
	pthread_mutex_lock(&handler_lock);
	handler = new_handler;
	handler_arg = arg;
	pthread_mutex_unlock(&handler_lock);
	status_set_survives(new_handler != NULL);
}

bool error_has_handler(void)
{
	return handler != NULL;
}

int error_take_raised(void)
{
	int code = raised;

	raised = 0;
	return code;
}

void error_keep_exit_status(int status)
{
	int none = -1;

	atomic_compare_exchange_strong(&exit_status, &none, status & 0xff);
}

static void *exit_later(void *unused)
{
	struct timespec patience = clock_timespec(FLUSH_PATIENCE);

	(void)unused;
	nanosleep(&patience, NULL);
	_exit(exit_status);
}

_Noreturn void error_exit(int status)
{
	pthread_t backstop;

	error_keep_exit_status(status);
	/* Another thread may hold a stream's lock for good, as one that reads stdin does. */
	if (!thread_start(&backstop, "aclshmem-exit", exit_later, NULL))
		pthread_detach(backstop);
	fflush(stdout);
	fflush(NULL);
	_exit(exit_status);
}

int error_report(int code, const char *format, ...)
{
	struct text message = { 0 };
	va_list args;

	va_start(args, format);
	text_vadd(&message, format, args);
	va_end(args);
	log_message(LOG_ERROR, "%s", message.chars);
	return code;
}

int error_raise(int code, const char *format, ...)
{
	aclshmemx_error_handler_t chosen;
	struct text message = { 0 };
	va_list args;
	void *arg;

	va_start(args, format);
	text_vadd(&message, format, args);
	va_end(args);

	pthread_mutex_lock(&handler_lock);
	chosen = handler;
	arg = handler_arg;
	pthread_mutex_unlock(&handler_lock);
	if (!chosen) {
		log_message(LOG_FATAL, "%s", message.chars);
		error_exit(code == ACLSHMEMX_PEER_FAILED ? STATUS_EXIT_PEER_FAILED : EXIT_FAILURE);
	}
	raised = code;
	chosen(code, message.chars, arg);
	return code;
}
