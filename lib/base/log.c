// SPDX-License-Identifier: MIT
#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "aclshmem/types.h"
#include "base/descriptors.h"
#include "base/settings.h"
#include "base/text.h"

static const char *const level_names[] = { "debug", "info", "warn", "error", "fatal" };

static atomic_int current_pe = -1;
static atomic_int chosen_level = LOG_WARN;
static void (*_Atomic extern_logger)(int level, const char *text);
static pthread_once_t output_once = PTHREAD_ONCE_INIT;
static int output = STDERR_FILENO;

void log_set_pe(int pe)
{
	current_pe = pe;
}

int log_pe(void)
{
	return current_pe;
}

static int level_from_setting_or(int level)
{
	char value[SETTING_MAX];

	if (setting_text(SETTING_LOG_LEVEL, value))
		for (int i = LOG_DEBUG; i <= LOG_FATAL; i++)
			if (!strcasecmp(value, level_names[i]))
				return i;
	return level;
}

int log_set_level(int level)
{
	level = level_from_setting_or(level);
	if (level < LOG_DEBUG || level > LOG_FATAL)
		return ACLSHMEM_INVALID_VALUE;
	chosen_level = level;
	return 0;
}

void log_set_logger(void (*logger)(int level, const char *text))
{
	void (*none)(int level, const char *text) = NULL;

	atomic_compare_exchange_strong(&extern_logger, &none, logger);
}

static void make_printable(struct text *line)
{
	for (size_t i = 0; i < line->length; i++)
		if ((unsigned char)line->chars[i] < ' ' || line->chars[i] == 0x7f)
			line->chars[i] = '?';
}

/* One write for a whole line, so that the lines of different PEs do not mix. */
static void write_line(int fd, struct text *line)
{
	make_printable(line);
	line->chars[line->length] = '\n';
	TEMP_FAILURE_RETRY(write(fd, line->chars, line->length + 1));
}

static int open_log_file(char *folder)
{
	char path[SETTING_MAX + 32];

	for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(folder, 0777);
		*slash = '/';
	}
	mkdir(folder, 0777);
	snprintf(path, sizeof(path), "%s/aclshmem_%d.log", folder, getpid());
	descriptors_reserve_standard();
	return open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0640);
}

static void choose_output(void)
{
	char value[SETTING_MAX];

	if (setting_text(SETTING_LOG_TO_STDOUT, value) && setting_truth(value) == 1) {
		output = STDOUT_FILENO;
	} else if (setting_text(SETTING_LOG_PATH, value)) {
		struct text line = { 0 };
		int fd = open_log_file(value);

		if (fd >= 0) {
			output = fd;
			return;
		}
		text_add(&line, "aclshmem: warn: cannot log to SHMEM_LOG_PATH=%s: %m", value);
		write_line(STDERR_FILENO, &line);
	}
}

void log_message(enum log_level level, const char *format, ...)
{
	void (*logger)(int level, const char *text) = extern_logger;
	int saved_errno = errno, pe = current_pe;
	struct text line = { 0 };
	va_list args;

	if (!logger && (int)level < level_from_setting_or(chosen_level))
		return;
	text_add(&line, "aclshmem: ");
	if (pe >= 0)
		text_add(&line, "PE %d: ", pe);
	text_add(&line, "%s: ", level_names[level]);
	va_start(args, format);
	text_vadd(&line, format, args);
	va_end(args);

	if (logger) {
		make_printable(&line);
		logger(level, line.chars);
	} else {
		pthread_once(&output_once, choose_output);
		write_line(output, &line);
		/* A process must not end with its reason hidden in a file. */
		if (level == LOG_FATAL && output > STDERR_FILENO)
			write_line(STDERR_FILENO, &line);
	}
	errno = saved_errno;
}
