// SPDX-License-Identifier: GPL-2.0-only
/*
 * Every collective against a serial model, on seeded teams, sizes and alignments. No barrier
 * separates the calls, and each PE spoils its buffers as soon as a call returns.
 */
#include "model.h"

#define MOST_BYTES (40 * KIB) /* from one member to one member */
#define GUARD 64
#define MOST_PES 16

typedef aclshmem_team_t team_t;
typedef void (*function)(void);

/* A call's blocking form and its form on a stream. */
#define FORMS(PREFIX, CALL)                                                        \
	{                                                                          \
		(function) PREFIX##_##CALL, (function)aclshmemx_##CALL##_on_stream \
	}
#define INVOKE(forms, on_stream, TYPES, ...)                                                      \
	do {                                                                                      \
		if (on_stream) {                                                                  \
			CHECK_OK(((int (*)(TYPES, aclrtStream))(forms)[1])(__VA_ARGS__, stream)); \
			CHECK_OK(aclrtSynchronizeStream(stream));                                 \
		} else {                                                                          \
			CHECK_OK(((int (*)(TYPES))(forms)[0])(__VA_ARGS__));                      \
		}                                                                                 \
	} while (0)
#define PLAIN team_t, void *, const void *, size_t
#define ROOTED PLAIN, int
#define VARYING team_t, void *, size_t *, size_t *, const void *, size_t *, size_t *

enum kind {
	BROADCAST,
	FCOLLECT,
	COLLECT,
	ALLTOALL,
	ALLTOALLV,
	REDUCE,
	REDUCE_SCATTER,
};

/* clang-format off */
#define MOVES(NAME_, MEM) {									\
	FORMS(aclshmem, NAME_##broadcast##MEM), FORMS(aclshmem, NAME_##fcollect##MEM),		\
	FORMS(aclshmem, NAME_##collect##MEM), FORMS(aclshmem, NAME_##alltoall##MEM),		\
	FORMS(aclshmemx, NAME_##alltoallv##MEM) },
#define TYPED_MOVES(NAME, TYPE) MOVES(NAME##_, )
/* The row after the types has the mem forms. */
static const function moves[TYPES + 1][REDUCE][2] = { ACLSHMEMX_RMA_TYPES(TYPED_MOVES) MOVES(, mem) };

#define REDUCTION(NAME, OP) [TYPE_##NAME][OP_##OP] = {						\
	FORMS(aclshmem, NAME##_##OP##_reduce), FORMS(aclshmemx, NAME##_##OP##_reduce_scatter) },
#define ARITHMETIC(NAME, TYPE) \
	REDUCTION(NAME, sum) REDUCTION(NAME, prod) REDUCTION(NAME, min) REDUCTION(NAME, max)
#define BITWISE(NAME, TYPE) REDUCTION(NAME, and) REDUCTION(NAME, or) REDUCTION(NAME, xor)
static const function reductions[TYPES][OP_xor + 1][2][2] = {
	ACLSHMEMX_RMA_TYPES(ARITHMETIC) ACLSHMEMX_INTEGER_TYPES(BITWISE)
};
/* clang-format on */

enum placement {
	APART,
	SAME_ADDRESS,
	OWN_BLOCK,
};

struct trial {
	enum kind kind;
	const function *forms;
	bool on_stream;
	enum type type;
	enum op op;
	struct test_team team;
	enum placement placement;
	uint64_t key;
	size_t size, n;
	int root;
	size_t counts[MOST_PES][MOST_PES]; /* from, to */
	size_t shifts[2];
};

static char *source_area, *dest_area, *inputs, *want;
static size_t area_bytes;
static aclrtStream stream;
static bool exact;

/* Where the block between two members starts in an alltoallv. Gaps separate the blocks. */
static size_t offset_of(const struct trial *trial, int member, int peer, bool sending)
{
	size_t offset = 0;

	for (int p = trial->team.size - 1; p > peer; p--)
		offset += 1 + (sending ? trial->counts[member][p] : trial->counts[p][member]);
	return offset;
}

static size_t source_count(const struct trial *trial, int member)
{
	switch (trial->kind) {
	case COLLECT:
		return trial->counts[member][0];
	case ALLTOALL:
	case REDUCE_SCATTER:
		return trial->n * trial->team.size;
	case ALLTOALLV:
		return offset_of(trial, member, -1, true);
	default:
		return trial->n;
	}
}

static char *input_of(int member)
{
	return inputs + member * area_bytes;
}

/* Writes the caller's result to @out, and returns its extent in bytes. */
static size_t model(const struct trial *trial, char *out)
{
	size_t size = trial->size, bytes = trial->n * size, done = 0;
	int me = trial->team.rank;

	if (trial->kind == BROADCAST)
		memcpy(out, input_of(trial->root), bytes);
	if (trial->kind >= REDUCE)
		model_reduce(out, inputs + (trial->kind == REDUCE ? 0 : me * bytes), trial->n,
			     area_bytes / size, trial->team.size, trial->type, trial->op);
	if (trial->kind == BROADCAST || trial->kind >= REDUCE)
		return bytes;
	for (int p = 0; p < trial->team.size; p++, done += bytes) {
		size_t from = trial->kind == ALLTOALL ? me * bytes : 0;

		if (trial->kind == COLLECT)
			bytes = trial->counts[p][0] * size;
		if (trial->kind == ALLTOALLV) {
			bytes = trial->counts[p][me] * size;
			from = offset_of(trial, p, me, true) * size;
			done = offset_of(trial, me, p, false) * size;
		}
		memcpy(out + done, input_of(p) + from, bytes);
	}
	return trial->kind == ALLTOALLV ? offset_of(trial, me, -1, false) * size : done;
}

static void call(const struct trial *trial, char *dest, const char *source)
{
	size_t counts[2][MOST_PES], offsets[2][MOST_PES];
	int me = trial->team.rank;
	team_t team = trial->team.handle;

	if (trial->kind == BROADCAST) {
		INVOKE(trial->forms, trial->on_stream, ROOTED, team, dest, source, trial->n,
		       trial->root);
	} else if (trial->kind == ALLTOALLV) {
		for (int p = 0; p < trial->team.size; p++) {
			counts[0][p] = trial->counts[p][me];
			counts[1][p] = trial->counts[me][p];
			offsets[0][p] = offset_of(trial, me, p, false);
			offsets[1][p] = offset_of(trial, me, p, true);
		}
		INVOKE(trial->forms, trial->on_stream, VARYING, team, dest, counts[0], offsets[0],
		       source, counts[1], offsets[1]);
	} else {
		INVOKE(trial->forms, trial->on_stream, PLAIN, team, dest, source,
		       trial->kind == COLLECT ? trial->counts[me][0] : trial->n);
	}
}

static void run(const struct trial *trial)
{
	int me = trial->team.rank;
	size_t size = trial->size, source_bytes = source_count(trial, me) * size, own = 0, checked;
	char *dest = dest_area + GUARD + trial->shifts[0] * size;
	char *source = source_area + trial->shifts[1] * size;

	for (int p = 0; p < trial->team.size; p++)
		model_fill(input_of(p), source_count(trial, p), trial->type, trial->key + p, exact);
	for (int p = 0; p < me; p++)
		own += (trial->kind == COLLECT ? trial->counts[p][0] : trial->n) * size;
	if (trial->placement != APART)
		source = dest;
	if (trial->placement == OWN_BLOCK && trial->kind == REDUCE_SCATTER)
		dest += own;
	else if (trial->placement == OWN_BLOCK &&
		 (trial->kind == FCOLLECT || trial->kind == COLLECT))
		source += own;

	checked = 3 * (size_t)GUARD + (trial->n + 1) * size * trial->team.size;
	memset(dest_area, 0xa5, checked);
	memcpy(source, input_of(me), source_bytes);
	memcpy(want, dest_area, checked);
	if (trial->kind == REDUCE_SCATTER && trial->placement == SAME_ADDRESS)
		model(trial, want + (dest - dest_area) + own);
	model(trial, want + (dest - dest_area));

	call(trial, dest, source);
	if (trial->placement == APART) {
		check_bytes("the source", source, input_of(me), source_bytes);
		memset(source, 0x3c, source_bytes);
	}
	check_bytes(text_of("type %d op %d n %zu placement %d stream %d team of %d", trial->type,
			    trial->op, trial->n, trial->placement, trial->on_stream,
			    trial->team.size),
		    dest_area, want, checked);
	memset(dest_area, 0x5a, checked);
}

static void draw_and_run(struct trial *trial, size_t most_bytes)
{
	size_t most = most_bytes / type_size(trial->type);

	trial->size = type_size(trial->type);
	trial->n = most_bytes > MOST_BYTES ? most - test_random_below(9) : random_count(most);
	trial->key = test_random();
	trial->root = (int)test_random_below(trial->team.size);
	trial->placement = trial->kind == ALLTOALLV ? APART : test_random_below(3);
	for (int i = 0; i < 2; i++)
		trial->shifts[i] = test_random_below(8);
	for (int from = 0; from < trial->team.size; from++)
		for (int to = 0; to < trial->team.size; to++)
			trial->counts[from][to] =
				test_random_below(4) ? test_random_below(trial->n + 1) : 0;
	if (trial->team.rank >= 0)
		run(trial);
}

static void set_up(size_t most_bytes)
{
	CHECK(n_pes <= MOST_PES);
	exact = spans_hosts();
	area_bytes = 4 * (size_t)GUARD + (most_bytes + 8) * n_pes;
	source_area = symmetric_zeros(area_bytes);
	dest_area = symmetric_zeros(area_bytes);
	inputs = malloc(area_bytes * n_pes);
	want = malloc(area_bytes);
	CHECK(inputs && want);
	CHECK_OK(aclrtCreateStream(&stream));
}

static void tear_down(void)
{
	CHECK_OK(aclrtDestroyStream(stream));
	aclshmem_free(source_area);
	aclshmem_free(dest_area);
	free(inputs);
	free(want);
}

static const function *forms_of(enum kind kind, int row, enum op op)
{
	if (kind < REDUCE)
		return op == OP_sum ? moves[row][kind] : NULL;
	return row < TYPES && reductions[row][op][0][0] ? reductions[row][op][kind - REDUCE] : NULL;
}

static void every_form(int kind)
{
	set_up(MOST_BYTES);
	for (int row = 0; row <= TYPES; row++) {
		struct trial trial = { .kind = kind,
				       .type = row < TYPES ? row : TYPE_uint8,
				       .team = random_team() };

		for (trial.op = OP_sum; trial.op <= OP_xor; trial.op++) {
			trial.forms = forms_of(kind, row, trial.op);
			for (int i = 0; trial.forms && i < (kind < REDUCE ? 4 : 2); i++) {
				trial.on_stream = i % 2;
				draw_and_run(&trial, kind < REDUCE ? MOST_BYTES : MOST_BYTES / 8);
			}
		}
		aclshmem_team_destroy(trial.team.handle);
	}
	tear_down();
}

/* Past the size of any piece in which the library works. */
static void large_blocks(int kind)
{
	const size_t bytes = (kind == REDUCE ? 600 : 200) * KIB;
	struct trial trial = { .kind = kind, .team = { ACLSHMEM_TEAM_WORLD, my_pe, n_pes } };

	set_up(bytes);
	for (int i = 0; i < 3; i++) {
		trial.type = kind == REDUCE && i ? TYPE_bfloat16 : TYPE_int64;
		trial.forms = forms_of(kind, trial.type, OP_sum);
		draw_and_run(&trial, bytes);
	}
	tear_down();
}

BEFORE_MAIN(add_tests)
{
	static const char *const names[] = { "broadcast", "fcollect", "collect",       "alltoall",
					     "alltoallv", "reduce",   "reduce_scatter" };

	setenv("TEST_PES", "1 2 3 4 5 6 7 8 9", 0);
	for (int kind = BROADCAST; kind <= REDUCE_SCATTER; kind++) {
		test_add(every_form, kind, 1, "%s_in_every_form", names[kind]);
		test_add(large_blocks, kind, 1, "%s_of_large_blocks", names[kind]);
	}
}
