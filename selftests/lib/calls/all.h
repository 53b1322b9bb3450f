/* SPDX-License-Identifier: GPL-2.0-only */
/* Every typed and generic call, in text that is both C and C++. */
#include "atomics.h"
#include "constants.h"
#include "copies.h"
#include "untyped.h"
#include "waits.h"
