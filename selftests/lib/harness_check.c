// SPDX-License-Identifier: GPL-2.0-only
/* Checks and test data. */
#include "harness.h"

#include <regex.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

int raised_code;
static atomic_int raised_count;
static char raised_message[2048];
static int captured_fd = -1, capture_file, capture_saved;
static uint64_t random_state;

void check_failed(const char *file, int line, const char *format, ...)
{
	char message[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	if (captured_fd >= 0)
		fputs(capture_end(), stderr);
	if (my_pe < 0)
		harness_show_job();
	fprintf(stderr, "# %s:%d: %s%s\n", file, line,
		my_pe < 0 ? "" : text_of("PE %d of %d: ", my_pe, n_pes), message);
	_exit(CHECK_FAILED_STATUS);
}

void check_equal(const char *file, int line, const char *text, long long got, long long want)
{
	if (got != want)
		check_failed(file, line, "%s is %lld (%#llx), not %lld (%#llx)", text, got, got,
			     want, want);
}

void check_match(const char *file, int line, const char *text, const char *regex, bool want)
{
	regex_t compiled;

	if (regcomp(&compiled, regex, REG_EXTENDED | REG_NOSUB))
		check_failed(file, line, "/%s/ is no regular expression", regex);
	if (!regexec(&compiled, text, 0, NULL, 0) != want)
		check_failed(file, line, "/%s/ is %s \"%s\"", regex, want ? "not in" : "in", text);
	regfree(&compiled);
}

static void note_raised(int code, const char *message, void *arg)
{
	CHECK(arg == &raised_code);
	if (atomic_fetch_add(&raised_count, 1))
		return;
	raised_code = code;
	snprintf(raised_message, sizeof(raised_message), "%s", message);
}

void raised_begin(void)
{
	raised_count = 0;
	aclshmemx_set_error_handler(note_raised, &raised_code);
}

const char *raised_end(const char *file, int line)
{
	aclshmemx_set_error_handler(NULL, NULL);
	check_equal(file, line, "the number of errors", raised_count, 1);
	return raised_message;
}

char *harness_read(int fd, char **text)
{
	struct stat info;

	CHECK_OK(fstat(fd, &info));
	free(*text);
	*text = calloc(info.st_size + 1, 1);
	CHECK(*text && pread(fd, *text, info.st_size, 0) >= 0);
	return *text;
}

void capture_begin(int fd)
{
	fflush(NULL);
	capture_file = memfd_create("capture", MFD_CLOEXEC);
	capture_saved = dup(fd);
	CHECK_EQ(dup2(capture_file, fd), fd);
	captured_fd = fd;
}

const char *capture_end(void)
{
	static char *text;

	fflush(NULL);
	dup2(capture_saved, captured_fd);
	captured_fd = -1;
	harness_read(capture_file, &text);
	close(capture_saved);
	close(capture_file);
	return text;
}

static uint64_t scramble(uint64_t x)
{
	x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
	x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
	return x ^ x >> 32;
}

void harness_reseed(void)
{
	random_state = scramble(strtoull(getenv("TEST_SEED") ?: "1", NULL, 0));
}

uint64_t test_random(void)
{
	return scramble(++random_state);
}

uint64_t test_random_below(uint64_t bound)
{
	return test_random() % bound;
}

size_t scaled(size_t amount)
{
	return getenv("VM_RIG") ? (amount + 7) / 8 : amount;
}

/* Cheap, since emulated guests fill and check many megabytes. */
static uint64_t pattern_word(uint64_t key, size_t offset)
{
	uint64_t word = (key * 0x9e6c63d0676a9a99 + offset + 1) * 0xd6e8feb86659fd93;

	return word ^ word >> 32;
}

void fill_pattern(void *buffer, size_t bytes, uint64_t key)
{
	size_t at = 0;
	uint64_t word;

	for (; word = pattern_word(key, at), at + 8 <= bytes; at += 8)
		memcpy((char *)buffer + at, &word, 8);
	if (at < bytes)
		memcpy((char *)buffer + at, &word, bytes - at);
}

void check_pattern(const char *file, int line, const void *buffer, size_t bytes, uint64_t key)
{
	for (size_t at = 0; at < bytes; at += 8) {
		uint64_t want = pattern_word(key, at), got = want;

		if (at + 8 <= bytes)
			memcpy(&got, (const char *)buffer + at, 8);
		else
			memcpy(&got, (const char *)buffer + at, bytes - at);
		if (got != want)
			check_failed(file, line, "word at byte %zu of %zu is %016lx, not %016lx",
				     at, bytes, got, want);
	}
}

void check_filled(const char *file, int line, const void *buffer, size_t bytes, int byte)
{
	const unsigned char *got = buffer;

	if (!bytes || (got[0] == byte && !memcmp(got, got + 1, bytes - 1)))
		return;
	for (size_t at = 0; at < bytes; at++)
		if (got[at] != byte)
			check_failed(file, line, "byte %zu of %zu is %#x, not %#x", at, bytes,
				     got[at], byte);
	check_failed(file, line, "the bytes changed while they were checked");
}

void *symmetric_zeros(size_t bytes)
{
	void *block = aclshmem_calloc(bytes, 1);

	CHECK(block);
	return block;
}

double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

void sleep_ms(int ms)
{
	struct timespec left = { ms / 1000, ms % 1000 * 1000000L };

	TEMP_FAILURE_RETRY(nanosleep(&left, &left));
}

const char *text_of(const char *format, ...)
{
	static char buffers[8][512];
	static unsigned int turn;
	char *text = buffers[turn++ % COUNT_OF(buffers)];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(buffers[0]), format, args);
	va_end(args);
	return text;
}
