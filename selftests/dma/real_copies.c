// SPDX-License-Identifier: GPL-2.0-only
#define REAL_PROVIDER
#include "copies.c" /* NOLINT(bugprone-suspicious-include) */
