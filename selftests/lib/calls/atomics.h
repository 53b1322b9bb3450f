/* SPDX-License-Identifier: GPL-2.0-only */
/* Every atomic. Values travel as their bits, in the low bytes of a little-endian word. */
#include "types.h"

enum atomic_op {
	ADD,
	INC,
	FETCH,
	SET,
	AND,
	OR,
	XOR,
	COMPARE_SWAP
};

struct atomic_call {
	const char *name;
	const char *type;
	size_t size;
	enum atomic_op op;
	/* Returns whether it stored the old value. */
	bool (*wrapper)(void *dst, const uint64_t operands[2], int pe, uint64_t *old);
};

/* The encodings of 1.5, 2.25, their sum, 1.5 + 1, 1 and 240. */
static const struct float_facts {
	const char *type;
	uint64_t start, addend, sum, incremented, one, total;
} float_facts[] = {
	{ "float", 0x3fc00000, 0x40100000, 0x40700000, 0x40200000, 0x3f800000, 0x43700000 },
	{ "half", 0x3e00, 0x4080, 0x4380, 0x4100, 0x3c00, 0x5b80 },
	{ "bfloat16", 0x3fc0, 0x4010, 0x4070, 0x4020, 0x3f80, 0x4370 },
};

static const struct float_facts *float_facts_of(const struct atomic_call *call)
{
	for (size_t i = 0; i < COUNT_OF(float_facts); i++)
		if (!strcmp(float_facts[i].type, call->type))
			return &float_facts[i];
	return NULL;
}

static uint64_t atomic_model(const struct atomic_call *call, uint64_t old, const uint64_t *operands)
{
	const struct float_facts *facts = float_facts_of(call);

	switch (call->op) {
	case ADD:
		return facts ? facts->sum : old + operands[0];
	case INC:
		return facts ? facts->incremented : old + 1;
	case SET:
		return operands[0];
	case AND:
		return old & operands[0];
	case OR:
		return old | operands[0];
	case XOR:
		return old ^ operands[0];
	case COMPARE_SWAP:
		return memcmp(&old, &operands[1], call->size) ? old : operands[0];
	default:
		return old;
	}
}

/* Round 0 carries out of the top bit; in odd rounds only the top bit fails a comparison. */
static void check_atomic_once(const struct atomic_call *call, char *cell, int round)
{
	const struct float_facts *facts = float_facts_of(call);
	uint64_t start = facts ? facts->start : round ? test_random() : UINT64_MAX, old = 0, want;
	uint64_t operands[2] = { facts ? facts->addend : test_random(),
				 start ^ (uint64_t)(round % 2) << (8 * call->size - 1) };
	size_t at = 8 + test_random_below(8 / call->size) * call->size;
	char before[24], after[24];

	memset(before, GUARD_BYTE, sizeof(before));
	memcpy(before + at, &start, call->size);
	aclshmem_putmem(cell, before, sizeof(before), next_pe);
	aclshmem_fence();
	if (call->wrapper(cell + at, operands, next_pe, &old))
		CHECK_THAT(!memcmp(&old, &start, call->size), "%s gave %#lx, not %#lx", call->name,
			   old, start);
	aclshmem_quiet();
	aclshmem_getmem(after, cell, sizeof(after), next_pe);
	want = atomic_model(call, start, operands);
	memcpy(before + at, &want, call->size);
	CHECK_THAT(!memcmp(before, after, sizeof(after)), "%s on %#lx did not leave %#lx",
		   call->name, start, want);
}

/* All PEs together add 1 to one word 240 times, which every type counts exactly. */
static void check_contended_add(const struct atomic_call *call, uint64_t *counter)
{
	const struct float_facts *facts = float_facts_of(call);
	uint64_t operands[2] = { facts ? facts->one : 1, 0 }, old;

	for (int i = my_pe; i < 240; i += n_pes)
		call->wrapper(counter, operands, 0, &old);
	aclshmem_barrier_all();
	CHECK_THAT(aclshmem_uint64_g(counter, 0) == (facts ? facts->total : 240),
		   "%s lost an update", call->name);
}

static void check_atomic_calls(const struct atomic_call *calls, size_t count)
{
	uint64_t *words = (uint64_t *)symmetric_zeros((3 + count) * sizeof(*words));

	for (size_t i = 0; i < count; i++) {
		for (int round = 0; round < 4; round++)
			check_atomic_once(&calls[i], (char *)words, round);
		if (calls[i].op == ADD || calls[i].op == INC)
			check_contended_add(&calls[i], &words[3 + i]);
	}
	aclshmem_free(words);
}

/* clang-format off */
/*
 * Each list gives A(ID, NAME, TYPE, OP, RESULT, CALL) for its calls, and F(NAME, SUFFIX) makes a
 * function's name.
 */
#define ATOMIC(NAME, T, A, F, OP, SUFFIX, RESULT, ...) \
	A(F##_##NAME##SUFFIX, NAME, T, OP, RESULT, F(NAME, SUFFIX)(__VA_ARGS__, pe))
#define ALL_ATOMICS(A, F)									\
	ADD_TYPES(ATOMIC, A, F, ADD, _add, NO_RESULT, dst, value)				\
	INT4_AND_FLOAT(ATOMIC, A, F, INC, _inc, NO_RESULT, dst)					\
	INT4_AND_FLOAT(ATOMIC, A, F, FETCH, _fetch, OLD_VALUE, dst)				\
	INT4_AND_FLOAT(ATOMIC, A, F, INC, _fetch_inc, OLD_VALUE, dst)				\
	INT4_AND_FLOAT(ATOMIC, A, F, ADD, _fetch_add, OLD_VALUE, dst, value)			\
	INT4_AND_FLOAT(ATOMIC, A, F, SET, _set, NO_RESULT, dst, value)				\
	INT4_AND_FLOAT(ATOMIC, A, F, SET, _swap, OLD_VALUE, dst, value)				\
	INT4_TYPES(ATOMIC, A, F, COMPARE_SWAP, _compare_swap, OLD_VALUE, dst, expected, value)
#define BITWISE_ATOMICS(A, F)									\
	INT4_TYPES(ATOMIC, A, F, AND, _and, NO_RESULT, dst, value)				\
	INT4_TYPES(ATOMIC, A, F, OR, _or, NO_RESULT, dst, value)				\
	INT4_TYPES(ATOMIC, A, F, XOR, _xor, NO_RESULT, dst, value)				\
	INT4_TYPES(ATOMIC, A, F, AND, _fetch_and, OLD_VALUE, dst, value)			\
	INT4_TYPES(ATOMIC, A, F, OR, _fetch_or, OLD_VALUE, dst, value)				\
	INT4_TYPES(ATOMIC, A, F, XOR, _fetch_xor, OLD_VALUE, dst, value)

#define TYPED_NAME(NAME, SUFFIX) aclshmem_##NAME##_atomic##SUFFIX
#define MTE_NAME(NAME, SUFFIX) aclshmemx_mte_atomic##SUFFIX
#define UDMA_NAME(NAME, SUFFIX) aclshmemx_udma_atomic##SUFFIX
#define ROCE_NAME(NAME, SUFFIX) aclshmemx_roce_atomic##SUFFIX

#define NO_RESULT(TYPE, CALL) CALL; return (void)old, false
#define OLD_VALUE(TYPE, CALL) value = CALL; return memcpy(old, &value, sizeof(TYPE)), true
#define ATOMIC_WRAPPER(ID, NAME, TYPE, OP, RESULT, CALL)					\
	static bool atomic_##ID(void *target, const uint64_t operands[2], int pe, uint64_t *old) \
	{											\
		TYPE *dst = (TYPE *)target, value, expected;					\
												\
		memcpy((void *)&value, &operands[0], sizeof(TYPE));				\
		memcpy((void *)&expected, &operands[1], sizeof(TYPE));				\
		RESULT(TYPE, CALL);								\
	}
#define ATOMIC_ROW(ID, NAME, TYPE, OP, RESULT, CALL) { #ID, #NAME, sizeof(TYPE), OP, atomic_##ID },
#define ATOMIC_TEST(NAME, LIST, F)								\
	LIST(ATOMIC_WRAPPER, F)									\
	PE_TEST(NAME)										\
	{											\
		static const struct atomic_call calls[] = { LIST(ATOMIC_ROW, F) };		\
												\
		check_atomic_calls(calls, COUNT_OF(calls));					\
	}

ATOMIC_TEST(typed_atomics, ALL_ATOMICS, TYPED_NAME)
ATOMIC_TEST(d11_typed_bitwise_atomics, BITWISE_ATOMICS, TYPED_NAME)
ATOMIC_TEST(mte_atomics, ALL_ATOMICS, MTE_NAME)
ATOMIC_TEST(mte_bitwise_atomics, BITWISE_ATOMICS, MTE_NAME)
ATOMIC_TEST(udma_atomics, ALL_ATOMICS, UDMA_NAME)
ATOMIC_TEST(udma_bitwise_atomics, BITWISE_ATOMICS, UDMA_NAME)
ATOMIC_TEST(roce_atomics, ALL_ATOMICS, ROCE_NAME)
ATOMIC_TEST(roce_bitwise_atomics, BITWISE_ATOMICS, ROCE_NAME)
/* clang-format on */
