// SPDX-License-Identifier: GPL-2.0-only
#include "copy_model.h"

enum {
	SLOTS = 8,
	MARGIN = 64,
	UNTOUCHED = 0xee,
	FIRST_SIGNAL = 100,
	INLINE_BYTES = 128
};

/* One call's transfers run side by side, a slot each. Odd slots have a private local side. */
struct trial {
	const struct copy_call *call;
	size_t slot_bytes;
	char *src[2], *dst[2]; /* symmetric, private */
	char *peer_src, *expected;
	uint64_t *signals;
	struct shape {
		non_contiguous_copy_param rows;
		size_t src_at, dst_at;
	} shapes[SLOTS];
};

static uint32_t pick_count(int slot, size_t size, size_t room)
{
	switch (slot) {
	case 0:
		return 0;
	case 1:
		return 1;
	case 2:
	case 3:
		return 1 + test_random_below(INLINE_BYTES / size);
	case 4:
		return INLINE_BYTES / size;
	case 5:
		return INLINE_BYTES / size + 1;
	default:
		return 1 + test_random_below(room);
	}
}

static non_contiguous_copy_param pick_rows(int kind, uint32_t count, size_t room)
{
	non_contiguous_copy_param rows = { 1, kind & ONE ? 1 : count, 0, 0 };
	uint32_t widest;

	if (!(kind & (STRIDED | ROWS)))
		return rows;
	rows.length = kind & STRIDED ? 1 : 1 + test_random_below(count ?: 1);
	rows.repeat = count / rows.length;
	widest = room / (rows.repeat ?: 1);
	rows.src_ld = rows.length + test_random_below(widest - rows.length + 1);
	rows.dst_ld = rows.length + test_random_below(widest - rows.length + 1);
	/* Dense sides take other paths. */
	if (!test_random_below(4))
		rows.src_ld = rows.length;
	if (!test_random_below(4))
		rows.dst_ld = rows.length;
	return rows;
}

static void pick_shape(struct trial *t, int slot)
{
	size_t size = t->call->element_size, room = (t->slot_bytes - 2 * MARGIN) / size;
	struct shape *shape = &t->shapes[slot];

	shape->rows = pick_rows(t->call->kind, pick_count(slot, size, room), room);
	shape->src_at = slot * t->slot_bytes + test_random_below(MARGIN / size) * size;
	shape->dst_at = slot * t->slot_bytes + (1 + test_random_below(MARGIN / size)) * size;
}

static int signal_op(int slot)
{
	return slot / 2 % 2 ? ACLSHMEM_SIGNAL_ADD : ACLSHMEM_SIGNAL_SET;
}

static void transfer(const struct trial *t, int slot, int pe, int relay_pe)
{
	const struct shape *shape = &t->shapes[slot];
	bool get = t->call->kind & GET;
	struct copy_arguments arguments = {
		.dst = t->dst[get && slot % 2] + shape->dst_at,
		.src = t->src[!get && slot % 2] + shape->src_at,
		.n = (size_t)shape->rows.repeat * shape->rows.length,
		.rows = shape->rows,
		.sig = &t->signals[slot],
		.value = -1 - slot,
		.op = signal_op(slot),
		.pe = pe,
		.relay_pe = relay_pe,
	};

	t->call->wrapper(&arguments);
}

static void await_signal(const struct trial *t, int slot)
{
	int32_t *sig = (int32_t *)&t->signals[slot], want = -1 - slot;

	aclshmem_signal_wait_until(sig, ACLSHMEM_CMP_NE, FIRST_SIGNAL);
	if (t->call->kind & SIGNAL && signal_op(slot) == ACLSHMEM_SIGNAL_ADD)
		want += FIRST_SIGNAL;
	CHECK_THAT(sig[0] == want && sig[1] == (t->call->kind & SIGNAL64 ? -1 : FIRST_SIGNAL),
		   "%s: the signal is %d and the word after it %d", t->call->name, sig[0], sig[1]);
}

static void check_slot(const struct trial *t, int slot)
{
	const struct shape *shape = &t->shapes[slot];
	const non_contiguous_copy_param *rows = &shape->rows;
	size_t size = t->call->element_size, start = slot * t->slot_bytes;
	const char *got = t->dst[t->call->kind & GET && slot % 2];

	memset(t->expected + start, UNTOUCHED, t->slot_bytes);
	for (size_t r = 0; r < rows->repeat; r++)
		memcpy(t->expected + shape->dst_at + r * rows->dst_ld * size,
		       t->peer_src + shape->src_at + r * rows->src_ld * size, rows->length * size);
	CHECK_THAT(!memcmp(got + start, t->expected + start, t->slot_bytes),
		   "%s: wrong bytes in slot %d after %u rows of %u, %u and %u apart", t->call->name,
		   slot, rows->repeat, rows->length, rows->src_ld, rows->dst_ld);
}

static void run_trial(struct trial *t)
{
	int kind = t->call->kind,
	    distance = kind & RELAY ? 1 : 1 + test_random_below(n_pes - 1 ?: 1);
	int target = (my_pe + distance) % n_pes, origin = (my_pe + n_pes - distance) % n_pes;
	size_t bytes = SLOTS * t->slot_bytes;
	uint64_t key = test_random();

	fill_pattern(t->src[0], bytes, key + my_pe);
	memcpy(t->src[1], t->src[0], bytes);
	fill_pattern(t->peer_src, bytes, key + (kind & GET ? target : origin));
	memset(t->dst[0], UNTOUCHED, bytes);
	memset(t->dst[1], UNTOUCHED, bytes);
	for (int slot = 0; slot < SLOTS; slot++) {
		pick_shape(t, slot);
		t->signals[slot] = FIRST_SIGNAL * 0x100000001;
	}
	aclshmem_barrier_all();

	for (int slot = 0; slot < SLOTS; slot++) {
		transfer(t, slot, target, prev_pe);
		if (kind & GET)
			check_slot(t, slot);
	}
	for (int slot = 0; slot < SLOTS && kind & (SIGNAL | SIGNAL64); slot++) {
		await_signal(t, slot);
		check_slot(t, slot);
	}
	aclshmem_barrier_all();
	for (int slot = 0; slot < SLOTS; slot++)
		check_slot(t, slot);
}

void check_copy_calls(const struct copy_call *calls, size_t count, size_t most_bytes)
{
	struct trial t = { .slot_bytes = most_bytes + 2 * MARGIN };
	size_t bytes = SLOTS * t.slot_bytes;
	char *symmetric = symmetric_zeros(2 * bytes + SLOTS * sizeof(*t.signals));
	char *private = malloc(4 * bytes);

	CHECK(private);
	t.src[0] = symmetric;
	t.dst[0] = symmetric + bytes;
	t.signals = (uint64_t *)(symmetric + 2 * bytes);
	t.src[1] = private;
	t.dst[1] = private + bytes;
	t.peer_src = private + 2 * bytes;
	t.expected = private + 3 * bytes;
	for (t.call = calls; t.call < calls + count; t.call++)
		run_trial(&t);
	free(private);
	aclshmem_free(symmetric);
}
