/* SPDX-License-Identifier: MIT */
/* The one header that ACLSHMEM programs include, from C11 or C++14. */
#ifndef ACLSHMEM_SHMEM_H
#define ACLSHMEM_SHMEM_H

/* Arm's intrinsics have a bfloat16_t of their own. This lets a program include both headers. */
#ifdef __aarch64__
#include <arm_neon.h>
#define bfloat16_t aclshmemx_bfloat16_t
#endif

#include "aclshmem/setup.h"
#include "aclshmem/errors.h"
#include "aclshmem/profile.h"
#include "aclshmem/heap.h"
#include "aclshmem/team.h"
#include "aclshmem/rma.h"
#include "aclshmem/atomic.h"
#include "aclshmem/wait.h"
#include "aclshmem/sync.h"
#include "aclshmem/stream.h"
#include "aclshmem/engine.h"
#include "aclshmem/collective.h"
#include "aclshmem/tile.h"
#include "aclshmem/mc2.h"

#if defined(__OPTIMIZE__) && !defined(ACLSHMEM_NO_INLINE)
#include "aclshmem/inline.h"
#endif

/* These define macros with the names of functions, so they come after every declaration. */
#ifdef __cplusplus
#include "aclshmem/generic_cxx.h"
#else
#include "aclshmem/generic_c.h"
#endif
#include "aclshmem/aliases.h"

#endif
