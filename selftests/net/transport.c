// SPDX-License-Identifier: GPL-2.0-only
/*
 * What only a network could get wrong. Run it as an even number of PEs, in equal blocks on as
 * many hosts as the first argument says. A second argument divides the amount of work.
 */
#include <pthread.h>
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
#define THREADS 3

static int me, n_pes, n_hosts, divisor = 1;
/* On another host, if there is one; its partner is this PE. */
static int partner;

#define REQUIRE(condition) require(condition, #condition, __LINE__)

static void require(bool ok, const char *condition, int line)
{
	if (ok)
		return;
	printf("PE %d: line %d: %s is false\n", me, line, condition);
	aclshmem_global_exit(1);
	exit(1);
}

static void *zeroed(size_t size)
{
	void *block = aclshmem_calloc(1, size);

	REQUIRE(block);
	return block;
}

static void fill(uint32_t *words, size_t count, uint32_t seed)
{
	for (size_t i = 0; i < count; i++)
		words[i] = seed + i * 2654435761u;
}

/* From the end, which is what an early signal would leave unwritten. */
static bool holds(const uint32_t *words, size_t count, uint32_t seed)
{
	while (count--)
		if (words[count] != (uint32_t)(seed + count * 2654435761u))
			return false;
	return true;
}

static void pointers_reach_only_this_host(void)
{
	int *word = zeroed(sizeof(*word)), block = n_pes / n_hosts;

	for (int pe = 0; pe < n_pes; pe++)
		REQUIRE(!aclshmem_ptr(word, pe) == (pe / block != me / block));
	aclshmem_free(word);
}

static void target_need_not_call_the_library(void)
{
	int32_t *words = zeroed(4 * sizeof(*words));

	if (me < partner) {
		aclshmem_int32_p(&words[1], 11, partner);
		aclshmem_quiet();
		REQUIRE(aclshmem_int32_g(&words[1], partner) == 11);
		REQUIRE(aclshmem_int32_atomic_fetch_add(&words[1], 1, partner) == 11);
		/* No quiet: the put must leave by itself, too. */
		words[3] = 1;
		aclshmem_int32_put_nbi(&words[0], &words[3], 1, partner);
	}
	while (!__atomic_load_n(&words[0], __ATOMIC_ACQUIRE))
		usleep(100);
	if (me > partner) {
		REQUIRE(words[1] == 12);
		aclshmem_int32_p(&words[0], 1, partner);
	}
	aclshmem_free(words);
}

static void *add_to_pe_0(void *counter)
{
	for (int i = 0; i < 300 / divisor; i++) {
		aclshmem_int64_atomic_add(counter, 1, 0);
		aclshmem_int64_atomic_fetch_add(counter, 2, 0);
		if (i % 16 == 0)
			aclshmem_quiet();
	}
	return NULL;
}

static void local_and_remote_atomics_agree(void)
{
	int64_t *counter = zeroed(2 * sizeof(*counter)), own = 0;
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		REQUIRE(!pthread_create(&threads[i], NULL, add_to_pe_0, counter));
	/* PE 0 races everyone with its CPU's own instruction. */
	while (!me && __atomic_load_n(&counter[1], __ATOMIC_ACQUIRE) < n_pes - 1) {
		__atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
		if (++own % 4096 == 0)
			usleep(50);
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	if (me)
		aclshmem_int64_atomic_inc(&counter[1], 0);
	aclshmem_barrier_all();
	REQUIRE(me || *counter == own + (int64_t)n_pes * THREADS * 3 * (300 / divisor));
	aclshmem_free(counter);
}

static void signal_never_overtakes_its_data(void)
{
	size_t most = MIB / divisor;
	uint32_t *data = zeroed(most * sizeof(*data)), *source = malloc(most * sizeof(*source));
	int32_t *signal = zeroed(sizeof(*signal)), round = 0;

	REQUIRE(source);
	for (size_t count = 1; count <= most; count += count / 2 + 1) {
		fill(source, count, ++round + me);
		if (round % 2) {
			aclshmem_uint32_put_signal_nbi(data, source, count, signal, round,
						       ACLSHMEM_SIGNAL_SET, partner);
		} else {
			aclshmem_uint32_put_nbi(data, source, count, partner);
			aclshmem_fence();
			aclshmem_int32_p(signal, round, partner);
		}
		aclshmem_signal_wait_until(signal, ACLSHMEM_CMP_EQ, round);
		REQUIRE(holds(data, count, round + partner));
		aclshmem_barrier_all();
	}
	free(source);
	aclshmem_free(signal);
	aclshmem_free(data);
}

static void fence_orders_an_atomic_before_a_put(void)
{
	int32_t *words = zeroed(2 * sizeof(*words));

	for (int round = 1; round <= 200 / divisor; round++) {
		aclshmem_int32_atomic_inc(&words[0], partner);
		aclshmem_fence();
		aclshmem_int32_p(&words[1], round, partner);
		aclshmem_int32_wait_until(&words[1], ACLSHMEM_CMP_GE, round);
		REQUIRE(__atomic_load_n(&words[0], __ATOMIC_RELAXED) >= round);
	}
	aclshmem_free(words);
}

static void signal_reaches_a_sleeper(void)
{
	int32_t *signal = zeroed(sizeof(*signal));

	if (me < partner) {
		usleep(100000);
		aclshmemx_signal_op(signal, 5, ACLSHMEM_SIGNAL_ADD, partner);
	} else {
		REQUIRE(aclshmem_signal_wait_until(signal, ACLSHMEM_CMP_NE, 0) == 5);
	}
	aclshmem_free(signal);
}

/* The heap is registered piece by piece as it grows. */
static void transfer_spans_registrations(void)
{
	size_t count = 7 * MIB / sizeof(uint32_t);
	uint32_t *pieces[4], *block, *copy = malloc(count * sizeof(*copy));

	REQUIRE(copy);
	for (int i = 0; i < 4; i++)
		pieces[i] = zeroed(2 * MIB + 64);
	for (int i = 0; i < 4; i++)
		aclshmem_free(pieces[i]);
	block = zeroed((count + 2) * sizeof(*block));
	fill(copy, count, me);
	aclshmem_uint32_put(block + 1, copy, count, partner);
	memset(copy, 0, count * sizeof(*copy));
	aclshmem_barrier_all();
	REQUIRE(holds(block + 1, count, partner) && !block[0] && !block[count + 1]);
	aclshmem_uint32_get(copy, block + 1, count, partner);
	REQUIRE(holds(copy, count, me));
	free(copy);
	aclshmem_free(block);
}

/* RDMA registers a large local buffer, which must work for one that cannot be written too. */
static void source_may_be_read_only(void)
{
	size_t count = MIB / sizeof(uint32_t);
	uint32_t *block = zeroed(MIB), *source = mmap(NULL, MIB, PROT_READ | PROT_WRITE,
						      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(source != MAP_FAILED);
	fill(source, count, me);
	REQUIRE(!mprotect(source, MIB, PROT_READ));
	aclshmem_uint32_put(block, source, count, partner);
	munmap(source, MIB);
	aclshmem_barrier_all();
	REQUIRE(holds(block, count, partner));
	aclshmem_free(block);
}

static void many_posts_need_one_quiet(void)
{
	size_t count = 20000 / divisor;
	uint32_t *data = zeroed(2 * count * sizeof(*data)), *source = data + count;

	fill(source, count, me);
	for (size_t i = 0; i < count; i++)
		aclshmem_uint32_put_nbi(&data[i], &source[i], 1, partner);
	aclshmem_barrier_all();
	REQUIRE(holds(data, count, partner));
	aclshmem_free(data);
}

#define RUN(step) run(step, #step)

static void run(void (*step)(void), const char *name)
{
	if (!me)
		fprintf(stderr, "%s\n", name);
	step();
}

int main(int argc, char **argv)
{
	if (argc < 2 || aclshmem_init())
		return 2;
	n_hosts = strtol(argv[1], NULL, 10);
	if (argc > 2)
		divisor = strtol(argv[2], NULL, 10);
	me = aclshmem_my_pe();
	n_pes = aclshmem_n_pes();
	partner = (me + n_pes / 2) % n_pes;

	RUN(pointers_reach_only_this_host);
	RUN(target_need_not_call_the_library);
	RUN(local_and_remote_atomics_agree);
	RUN(signal_never_overtakes_its_data);
	RUN(fence_orders_an_atomic_before_a_put);
	RUN(signal_reaches_a_sleeper);
	RUN(transfer_spans_registrations);
	RUN(many_posts_need_one_quiet);
	RUN(source_may_be_read_only);
	printf("all passed on the %s back end\n", aclshmemx_backend());
	return aclshmem_finalize() ? 1 : 0;
}
