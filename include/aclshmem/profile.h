/* SPDX-License-Identifier: MIT */
/* Counters of the time spent in marked stretches of a program. */
#ifndef ACLSHMEM_PROFILE_H
#define ACLSHMEM_PROFILE_H

#include "types.h"

#define ACLSHMEM_CYCLE_PROF_MAX_BLOCK 64
#define ACLSHMEM_CYCLE_PROF_FRAME_CNT 1024

typedef struct aclshmem_prof_block_t {
	int64_t ccount[ACLSHMEM_CYCLE_PROF_FRAME_CNT];
	int64_t cycles[ACLSHMEM_CYCLE_PROF_FRAME_CNT];
} aclshmem_prof_block_t;

typedef struct aclshmem_prof_pe_t {
	int32_t pe_id;
	aclshmem_prof_block_t block_prof[ACLSHMEM_CYCLE_PROF_MAX_BLOCK];
} aclshmem_prof_pe_t;

ACLSHMEMX_BEGIN_DECLS

/**
 * aclshmemx_prof_start, aclshmemx_prof_end, aclshmemx_get_prof, aclshmemx_show_prof - profile
 *
 * On the PE that SHMEM_CYCLE_PROF_PE names, a start and an end with the same @frame (0 to 1023) add
 * the time between them to cycles[frame], and 1 to ccount[frame], of the calling block. A cycle is
 * one nanosecond. SHMEMI_PROF_START and SHMEMI_PROF_END are other names for the two.
 *
 * aclshmemx_get_prof() points *@out at a snapshot that lasts until the next one or finalize, and
 * prints it if @verbose. aclshmemx_show_prof() only prints. On other PEs all four do nothing.
 */
ACLSHMEM_HOST_API void aclshmemx_prof_start(int frame);
ACLSHMEM_HOST_API void aclshmemx_prof_end(int frame);
ACLSHMEM_HOST_API void aclshmemx_get_prof(aclshmem_prof_pe_t **out, bool verbose);
ACLSHMEM_HOST_API void aclshmemx_show_prof(void);

ACLSHMEMX_END_DECLS

#define SHMEMI_PROF_START(frame) aclshmemx_prof_start(frame)
#define SHMEMI_PROF_END(frame) aclshmemx_prof_end(frame)

#endif
