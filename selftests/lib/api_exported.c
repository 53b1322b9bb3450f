// SPDX-License-Identifier: GPL-2.0-only
/* From C, with every call going to the library. */
#define ACLSHMEM_NO_INLINE
#include "calls/all.h"
