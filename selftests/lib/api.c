// SPDX-License-Identifier: GPL-2.0-only
/* From C, with small calls inline. */
#include "calls/all.h"
