/* SPDX-License-Identifier: GPL-2.0-only */
/* Init by aclshmemx_init_attr() in the PEs of a job test, and a proof that the job works. */
#ifndef SELFTESTS_LIB_MEET_H
#define SELFTESTS_LIB_MEET_H

#include "harness.h"

/* Rank 0 makes a unique id and hands it on in the @slot'th part of job_shared. */
static inline int init_by_unique_id(int slot, uint64_t instance, int rank, int size)
{
	enum {
		FIRST_WORD = 64,
		WORDS = 1 + sizeof(aclshmemx_uniqueid_t) / sizeof(long)
	};
	aclshmemx_init_attr_t attr = ACLSHMEMX_INIT_ATTR_INITIALIZER;
	int ready = FIRST_WORD + slot * WORDS;
	aclshmemx_uniqueid_t uid;

	if (!rank) {
		CHECK_OK(aclshmemx_get_uniqueid(&uid));
		memcpy(&job_shared[ready + 1], &uid, sizeof(uid));
		job_post(ready, 1);
	}
	job_await(ready);
	memcpy(&uid, &job_shared[ready + 1], sizeof(uid));
	CHECK_OK(aclshmemx_set_attr_uniqueid_args(rank, size, 2 * MIB, &uid, &attr));
	attr.instance_id = instance;
	return aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_UNIQUEID, &attr);
}

static inline void check_job_works(int rank, int size)
{
	int32_t *word = symmetric_zeros(sizeof(*word));

	CHECK_EQ(aclshmemx_init_status(), ACLSHMEM_STATUS_IS_INITIALIZED);
	CHECK_EQ(aclshmem_my_pe(), rank);
	CHECK_EQ(aclshmem_n_pes(), size);
	CHECK_EQ(aclshmem_team_n_pes(ACLSHMEM_TEAM_WORLD), size);
	aclshmem_int32_p(word, 100 + rank, (rank + 1) % size);
	aclshmem_barrier_all();
	CHECK_EQ(*word, 100 + (rank + size - 1) % size);
	aclshmem_free(word);
}

#endif
