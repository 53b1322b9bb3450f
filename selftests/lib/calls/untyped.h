/* SPDX-License-Identifier: GPL-2.0-only */
/* Barriers in all their spellings, and the other calls with optional or generic arguments. */
#include "types.h"

/* One PE comes late, and all PEs count themselves on each other before the barrier. */
static void arrive(int32_t *arrivals)
{
	if ((int)test_random_below(n_pes) == my_pe)
		sleep_ms(2);
	for (int pe = 0; pe < n_pes; pe++)
		aclshmem_int32_atomic_inc(arrivals, pe);
}

#define CHECK_BARRIER(statement)                                    \
	do {                                                        \
		arrive(++arrivals);                                 \
		statement;                                          \
		CHECK_EQ(aclshmem_int32_g(arrivals, my_pe), n_pes); \
	} while (0)
#define CHECK_QUEUED_BARRIER(call) CHECK_BARRIER(call; CHECK_OK(aclrtSynchronizeStream(stream)))

PE_TEST(barriers)
{
	int32_t *counters = (int32_t *)symmetric_zeros(32 * sizeof(*counters)),
		*arrivals = counters;
	aclshmemx_team_t *world = aclshmemx_team_ptr(ACLSHMEM_TEAM_WORLD);
	aclshmem_handle_t handle = { ACLSHMEM_TEAM_WORLD };
	aclrtStream stream;

	CHECK_BARRIER(aclshmem_barrier_all());
	CHECK_BARRIER(aclshmem_barrier(ACLSHMEM_TEAM_WORLD));
	CHECK_BARRIER(aclshmem_quiet(); aclshmem_sync_all());
	CHECK_BARRIER(aclshmem_quiet(); aclshmem_sync(ACLSHMEM_TEAM_WORLD));
	CHECK_BARRIER(aclshmemx_barrier_all_vec());
	CHECK_BARRIER(aclshmemx_barrier_vec(ACLSHMEM_TEAM_WORLD));
	CHECK_BARRIER(CHECK_OK(aclshmemx_barrier_timed(ACLSHMEM_TEAM_WORLD, 100000)));
	CHECK_BARRIER(CHECK_OK(aclshmemx_roce_barrier(world)));
	CHECK_BARRIER(CHECK_OK(aclshmemx_roce_barrier(world, SCRATCH(char), 0)));
	CHECK_BARRIER(CHECK_OK(aclshmemx_roce_barrier_all()));
	CHECK_BARRIER(CHECK_OK(aclshmemx_roce_barrier_all(SCRATCH(float), 0)));
	CHECK_BARRIER(CHECK_OK(aclshmemx_roce_team_sync(world)));
	CHECK_BARRIER(CHECK_OK(aclshmemx_roce_sync(world, SCRATCH(half), 0)));
	CHECK_BARRIER(CHECK_OK(aclshmemx_roce_sync_all()));
	CHECK_BARRIER(CHECK_OK(aclshmemx_roce_sync_all(SCRATCH(int8_t), 0)));
	CHECK_OK(aclrtCreateStream(&stream));
	CHECK_QUEUED_BARRIER(aclshmemx_barrier_all_on_stream(stream));
	CHECK_QUEUED_BARRIER(aclshmemx_barrier_on_stream(ACLSHMEM_TEAM_WORLD, stream));
	CHECK_QUEUED_BARRIER(aclshmemx_handle_wait(handle, stream));
	CHECK_OK(aclrtDestroyStream(stream));
	aclshmem_free(counters);
}

PE_TEST(signal_op)
{
	int32_t *words = (int32_t *)symmetric_zeros(4 * sizeof(*words));

	aclshmemx_signal_op(&words[0], 7, ACLSHMEM_SIGNAL_SET, next_pe);
	aclshmem_fence();
	aclshmemx_signal_op(&words[0], -2 - my_pe, ACLSHMEM_SIGNAL_SET, next_pe);
	for (int pe = 0; pe < n_pes; pe++)
		aclshmemx_signal_op(&words[2], -3, ACLSHMEM_SIGNAL_ADD, pe);
	aclshmem_barrier_all();
	CHECK_EQ(words[0], -2 - prev_pe);
	CHECK_EQ(words[2], -3 * n_pes);
	CHECK(!words[1] && !words[3]);
	aclshmem_free(words);
}

static bool in_heap(const void *block, aclshmem_mem_type_t side)
{
	const char *base = (const char *)aclshmemx_get_heap_base(side);

	return base && (size_t)((const char *)block - base) < MIB;
}

PE_TEST(heap_side_is_optional)
{
	void *unsaid[] = { aclshmemx_malloc(8), aclshmemx_calloc(2, 4), aclshmemx_align(256, 8) };
	void *host[] = { aclshmemx_malloc(8, HOST_SIDE), aclshmemx_calloc(2, 4, HOST_SIDE),
			 aclshmemx_align(256, 8, HOST_SIDE) };

	CHECK(aclshmemx_get_heap_base() == aclshmemx_get_heap_base(DEVICE_SIDE));
	CHECK(aclshmemx_get_heap_base() != aclshmemx_get_heap_base(HOST_SIDE));
	for (size_t i = 0; i < COUNT_OF(host); i++) {
		CHECK(in_heap(unsaid[i], DEVICE_SIDE) && in_heap(host[i], HOST_SIDE));
		aclshmemx_free(unsaid[i]);
		aclshmemx_free(host[i], HOST_SIDE);
	}
}

PE_TEST(cache_operations_change_no_data)
{
	float *block = (float *)symmetric_zeros(4096), local[16] = { 0 };

	fill_pattern(block, 4096, 1);
	aclshmemx_cmo_nbi(block, 1024, CMO(CMO_TYPE_PREFETCH), SCRATCH(float), 64, 0);
	aclshmemx_cmo_nbi(local, 16, CMO(CMO_TYPE_PREFETCH), SCRATCH(float), 64, 0);
	aclshmemx_cmo_nbi(block, 1024, CMO(CMO_TYPE_WRITEBACK), SCRATCH(float), 64, 0);
	aclshmemx_cmo_nbi(block, 1024, CMO(CMO_TYPE_INVALID), SCRATCH(float), 64, 0);
	aclshmemx_cmo_nbi(block, 1024, CMO(CMO_TYPE_FLUSH), SCRATCH(float), 64, 0);
	aclshmemx_sdma_notify_record(SCRATCH(float), 64, 0);
	CHECK_OK(aclrtWaitAndResetNotify(aclshmemx_notify(0), NULL, 0));
	CHECK_OK(aclrtSynchronizeStream(NULL));
	dcci_cacheline((uint8_t *)block);
	dcci_cachelines((uint8_t *)block, 4096);
	dcci_entire_cache();
	CHECK_PATTERN(block, 4096, 1);
	CHECK_FILLED(local, sizeof(local), 0);
	aclshmem_free(block);
}

PE_TEST(scratch_settings)
{
	CHECK_OK(aclshmemx_set_mte_config(0, 16384, 0));
	CHECK_OK(aclshmemx_set_sdma_config(195584, 64, 0));
	CHECK_OK(aclshmemx_set_rdma_config(194560, 128, 0));
	CHECK_OK(aclshmemx_set_udma_config(193536, 128, 0));
	CHECK_LOGS(CHECK_EQ(aclshmemx_set_rdma_config(0, 127, 0), ACLSHMEM_INVALID_VALUE), "127");
	CHECK_LOGS(CHECK_EQ(aclshmemx_set_udma_config(0, 127, 0), ACLSHMEM_INVALID_VALUE), "127");
	util_set_ffts_config(42);
	CHECK_EQ(util_get_ffts_config(), 0);
}

/* Macros stand in for overloads in C, and must not repeat an argument's side effects. */
PE_TEST(arguments_are_evaluated_once)
{
	int32_t *word = (int32_t *)symmetric_zeros(sizeof(*word)), one = 1;
	int uses[7] = { 0 }, result;

#define USE(i, argument) (uses[i]++, (argument))
	aclshmem_int32_put_nbi(USE(0, word), USE(1, &one), USE(2, 1), USE(3, my_pe));
	aclshmemx_mte_put_nbi(USE(0, word), USE(1, &one), USE(4, word), USE(5, 64), USE(2, 1),
			      USE(3, my_pe), USE(6, 0));
	aclshmem_quiet();
	aclshmemx_udma_atomic_add(USE(4, word), USE(5, 1), USE(6, my_pe));
	aclshmem_quiet();
	aclshmem_int32_test(USE(0, word), USE(1, ACLSHMEM_CMP_EQ), USE(2, 2), USE(3, &result));
	CHECK(aclshmemx_get_heap_base(USE(4, DEVICE_SIDE)));
	aclshmemx_free(USE(5, word), USE(6, DEVICE_SIDE));
#undef USE
	CHECK_EQ(result, 1);
	for (size_t i = 0; i < COUNT_OF(uses); i++)
		CHECK_EQ(uses[i], 3);
}
