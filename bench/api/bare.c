// SPDX-License-Identifier: MIT
/* With no launcher: sym_init() forks BENCH_PES processes. */
#include "bare.h"

#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

#define HUGE_PAGE (2UL << 20)
#define SHORT_SUM 8
#define MOST_PES 256

/* At the start of each heap. */
struct control {
	/* Only those of PE 0 are used. Sharing a line, they arrive with the right to write it. */
	_Alignas(2 * CACHE_LINE) int64_t barriers[MOST_PES];
	/* Sums alternate between two lines, since a PE can be one ahead. */
	struct addends {
		_Alignas(2 * CACHE_LINE) int64_t sum;
		float values[SHORT_SUM];
	} addends[2];
};

int bare_me, bare_pes;
bool bare_crowded;
static char *heap;
static size_t used = sizeof(struct control), collapsed;

static void bind_to_cpu(void)
{
	cpu_set_t allowed, one;
	int skip;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		err(1, "sched_getaffinity");
	bare_crowded = bare_pes > CPU_COUNT(&allowed);
	skip = bare_me % CPU_COUNT(&allowed);
	CPU_ZERO(&one);
	for (int i = 0; !CPU_COUNT(&one); i++)
		if (CPU_ISSET(i, &allowed) && !skip--)
			CPU_SET(i, &one);
	if (sched_setaffinity(0, sizeof(one), &one))
		err(1, "sched_setaffinity");
}

int sym_init(void)
{
	const char *pes = getenv("BENCH_PES");
	size_t bytes;
	char *space;
	int fd;

	bare_pes = pes ? (int)strtol(pes, NULL, 10) : 2;
	if (bare_pes < 1 || bare_pes > MOST_PES)
		errx(1, "BENCH_PES is not from 1 to %d", MOST_PES);
	bytes = bare_pes * BARE_HEAP_BYTES;
	fd = memfd_create("bare", 0);
	space = mmap(NULL, bytes + HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (fd < 0 || space == MAP_FAILED || ftruncate(fd, (off_t)bytes))
		err(1, "cannot make the heaps");
	space += -(uintptr_t)space % HUGE_PAGE;
	if (mmap(space, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED)
		err(1, "cannot map the heaps");
	for (int pe = 1; pe < bare_pes && !bare_me; pe++) {
		pid_t child = fork();

		if (child < 0)
			err(1, "fork");
		if (!child) {
			prctl(PR_SET_PDEATHSIG, SIGKILL);
			bare_me = pe;
		}
	}
	heap = space + bare_me * BARE_HEAP_BYTES;
	bind_to_cpu();
	return 0;
}

void sym_finalize(void)
{
	sym_barrier();
	while (wait(NULL) > 0)
		;
}

/* The heap is a stack: freeing a block frees all later ones. */
void *sym_align(size_t alignment, size_t bytes)
{
	size_t start = (used + alignment - 1) & -alignment;

	if (start + bytes > BARE_HEAP_BYTES)
		return NULL;
	used = start + bytes;
	for (; collapsed < used; collapsed += HUGE_PAGE) {
		heap[collapsed + HUGE_PAGE - 1] = 0;
		/* A kernel that refuses leaves small pages, as it would for the library. */
		madvise(heap + collapsed, HUGE_PAGE, MADV_COLLAPSE);
	}
	sym_barrier();
	return heap + start;
}

void sym_free(void *block)
{
	size_t start = (char *)block - heap;

	sym_barrier();
	if (start < used)
		used = start;
}

void sym_barrier(void)
{
	int64_t *barriers = BARE_AT((struct control *)heap, 0)->barriers;
	static int64_t done;

	__atomic_store_n(&barriers[bare_me], ++done, __ATOMIC_RELEASE);
	for (int pe = 0; pe < bare_pes; pe++)
		while (__atomic_load_n(&barriers[pe], __ATOMIC_ACQUIRE) < done)
			bare_pause(false);
}

static void add_floats(float *restrict dst, const float *restrict src, size_t count)
{
	for (size_t i = 0; i < count; i++)
		dst[i] += src[i];
}

/* The addends travel in the line of the flag that announces them. */
static void sum_short(float *dst, const float *src, size_t count)
{
	static int64_t done;
	struct addends *mine = &((struct control *)heap)->addends[++done % 2];

	copy_bytes(mine->values, src, count * sizeof(float));
	__atomic_store_n(&mine->sum, done, __ATOMIC_RELEASE);
	for (int pe = 0; pe < bare_pes; pe++) {
		const struct addends *theirs = BARE_AT(mine, pe);

		sym_wait(&theirs->sum, done);
		for (size_t i = 0; i < count; i++)
			dst[i] = (pe ? dst[i] : 0) + theirs->values[i];
	}
}

/* Each PE adds up one slice, a cached piece at a time, and stores it on every PE. */
void sym_sum(float *dst, const float *src, size_t count)
{
	const size_t piece = 1024, end = count * (bare_me + 1) / bare_pes;

	if (count <= SHORT_SUM) {
		sum_short(dst, src, count);
		return;
	}
	sym_barrier();
	for (size_t at = count * bare_me / bare_pes; at < end; at += piece) {
		size_t length = end - at < piece ? end - at : piece;

		sym_get(dst + at, src + at, length * sizeof(float), 0);
		for (int pe = 1; pe < bare_pes; pe++)
			add_floats(dst + at, BARE_AT(src + at, pe), length);
		for (int pe = 0; pe < bare_pes; pe++)
			if (pe != bare_me)
				sym_put(dst + at, dst + at, length * sizeof(float), pe);
	}
	sym_barrier();
}

void sym_all_gather(char *dst, const char *src, size_t bytes)
{
	sym_barrier();
	for (int pe = 0; pe < bare_pes; pe++)
		sym_get(dst + pe * bytes, src, bytes, pe);
	sym_barrier();
}

void sym_all_to_all(char *dst, const char *src, size_t bytes)
{
	sym_all_gather(dst, src + bare_me * bytes, bytes);
}

void sym_broadcast(char *dst, const char *src, size_t bytes)
{
	sym_barrier();
	if (bare_me)
		sym_get(dst, src, bytes, 0);
	sym_barrier();
}
