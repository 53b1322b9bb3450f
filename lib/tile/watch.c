// SPDX-License-Identifier: MIT
#include "tile/watch.h"

#include "base/error.h"
#include "base/scan.h"

int watch_init(struct tile_watch *watch, int cmp, int32_t expected, bool reset, const char *call)
{
	if (cmp < ACLSHMEM_CMP_EQ || cmp > ACLSHMEM_CMP_LE)
		return error_report(ACLSHMEM_INVALID_PARAM,
				    "%s: cmp %d is not an ACLSHMEM_CMP_ value", call, cmp);
	*watch = (struct tile_watch){ .expected = expected, .cmp = cmp, .reset = reset };
	return 0;
}

static bool meets(const struct tile_watch *watch, const int32_t *value)
{
	struct scan scan = { .ivars = value,
			     .count = 1,
			     .values = &watch->expected,
			     .type = SCALAR_INT32,
			     .cmp = watch->cmp };

	return scan_find(&scan, 0, 1, true) == 0;
}

bool watch_holds(const struct tile_watch *watch)
{
	return meets(watch, watch->counter);
}

bool watch_take(const struct tile_watch *watch, int32_t *taken)
{
	bool subtracts = watch->cmp == ACLSHMEM_CMP_EQ || watch->cmp == ACLSHMEM_CMP_GE;
	int32_t seen = __atomic_load_n(watch->counter, __ATOMIC_ACQUIRE);

	do {
		if (!meets(watch, &seen))
			return false;
		*taken = !watch->reset ? 0 : subtracts ? watch->expected : seen;
	} while (*taken &&
		 !__atomic_compare_exchange_n(watch->counter, &seen,
					      (int32_t)((uint32_t)seen - (uint32_t)*taken), true,
					      __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
	return true;
}

void watch_describe(const struct tile_watch *watch, struct text *text)
{
	text_add(text, "is %d, waiting for %s %d",
		 __atomic_load_n(watch->counter, __ATOMIC_RELAXED), scan_cmp_symbol(watch->cmp),
		 watch->expected);
}
