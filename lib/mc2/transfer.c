// SPDX-License-Identifier: MIT
/*
 * One unit of a task, as collectives. Input that every rank has at the same symmetric address is
 * read where it lies. Other input goes through the staging area, a piece at a time.
 */
#include <assert.h>

#include "base/copy.h"
#include "core/rma.h"
#include "mc2/context.h"
#include "mc2/widen.h"

#define NOT_SYMMETRIC UINT64_MAX

/* The highest of a value and of its complement, over the ranks, show whether all have the same. */
struct spread {
	uint64_t high, not_low;
};

static struct spread spread_of(uint64_t value)
{
	return (struct spread){ value, ~value };
}

static bool is_shared(struct spread spread)
{
	return spread.high == ~spread.not_low && spread.high != NOT_SYMMETRIC;
}

static uint64_t checksum_of(const struct mc2_task *task)
{
	const struct collective *first = &task->first;
	const uint64_t parts[] = { first->kind,	    first->type,	first->op,
				   first->count,    first->dest_stride, first->source_stride,
				   first->skip_own, task->repeat,	task->step_size,
				   task->widens,    task->narrow_type };

	return checksum_of_all(parts, ARRAY_SIZE(parts)) >> 1;
}

/* Has the ranks compare their tasks, and choose one way to run them. */
static int agree(const aclshmemx_mc2_ctx_t *ctx, struct mc2_task *task,
		 const struct collective *base)
{
	const struct team *team = base->team;
	struct {
		struct spread checksum, source, dest;
		uint64_t largest_count;
	} plan = { spread_of(checksum_of(task)),
		   spread_of(team_offset_of(team, base->source, task->source_bytes)),
		   spread_of(team_offset_of(team, base->dest, task->dest_bytes)), 0 };
	const struct collective compare = { .call = base->call,
					    .team = base->team,
					    .kind = ROUND_REDUCE,
					    .type = SCALAR_UINT64,
					    .op = REDUCE_MAX,
					    .dest = (char *)&plan,
					    .source = (char *)&plan,
					    .count = sizeof(plan) / sizeof(uint64_t),
					    .flags = base->flags,
					    .timeout = base->timeout };
	int error;

	static_assert(sizeof(plan) <= COLLECTIVE_PRIVATE_BYTES, "the plan is on the stack");
	for (int p = 0; base->kind == ROUND_ALLTOALLV && p < team->size; p++)
		plan.largest_count = MAX(plan.largest_count, MAX(base->source_blocks.counts[p],
								 base->dest_blocks.counts[p]));
	error = collective_run(&compare);
	if (error)
		return error;
	if (!is_shared(plan.checksum))
		return error_report(
			ACLSHMEMX_MISMATCH,
			"%s: the ranks of group \"%s\" differ in the operation, type, count, stride, repeat or settings of task %td",
			base->call, ctx->name, task - ctx->tasks);
	task->private_dest = !is_shared(plan.dest);
	task->staged = task->widens || !is_shared(plan.source) ||
		       (base->kind == ROUND_REDUCE && task->private_dest);
	task->largest_count = plan.largest_count;
	return 0;
}

/* Does the elements from @at up to @at + @count of a round. */
static int run_piece(char *staging, const struct mc2_task *task, const struct collective *round,
		     size_t at, size_t count)
{
	const size_t size = scalar_size(round->type), narrow_size = task->widens ? 1 : size;
	const int blocks = round->source_stride ? round->team->size : 1;
	struct collective piece = *round;
	int error;

	for (int p = 0; p < blocks; p++) {
		const char *block = round->source + (p * round->source_stride + at) * narrow_size;

		if (task->widens)
			widen((float *)staging + p * count, (const uint8_t *)block, count,
			      task->narrow_type);
		else
			copy_bytes(staging + p * count * size, block, count * size);
	}
	piece.source = staging;
	piece.source_stride = round->source_stride ? count : 0;
	piece.count = count;
	piece.dest += at * size;
	if (round->kind != ROUND_REDUCE && !task->widens)
		return collective_run(&piece);

	piece.type = task->widens ? SCALAR_FLOAT : round->type;
	piece.dest = staging;
	piece.in_place = true;
	error = collective_run(&piece);
	if (!error)
		reduce_convert(round->dest + at * size, round->type, staging, piece.type, count);
	return error;
}

static int run_round(char *staging, const struct mc2_task *task, struct collective *round,
		     int number)
{
	const size_t size = scalar_size(round->type), first = number * round->count;
	const size_t piece = MC2_STAGING_BYTES / (task->widens ? sizeof(float) : size) /
			     (round->source_stride ? round->team->size : 1);
	int error = 0;

	round->source += first * (task->widens ? 1 : size);
	round->dest += first * size;
	if (!task->staged)
		return collective_run(round);
	for (size_t at = 0; at < round->count && !error; at += piece)
		error = run_piece(staging, task, round, at, MIN(piece, round->count - at));
	return error;
}

/* Some steps of one round of an alltoallv, and a window of the elements of each block. */
struct slice {
	int round, first_step, steps;
	size_t at, count;
	size_t counts[ACLSHMEMX_MC2_MAX_ALLTOALLV_RANKS];
	size_t offsets[ACLSHMEMX_MC2_MAX_ALLTOALLV_RANKS];
};

/* The peer of step k is @direction * k ranks away. */
static struct blocks cut(struct slice *slice, const struct blocks *all, const struct team *team,
			 int direction)
{
	for (int step = slice->first_step; step < slice->first_step + slice->steps; step++) {
		int p = (team->rank + team->size + direction * step) % team->size;
		size_t whole = all->counts[p], at = MIN(slice->at, whole);

		slice->counts[p] = MIN(slice->count, whole - at);
		slice->offsets[p] = all->offsets[p] + slice->round * whole + at;
	}
	return (struct blocks){ slice->counts, slice->offsets };
}

static int run_steps(char *staging, const struct mc2_task *task, const struct collective *base,
		     int unit)
{
	const int ranks = base->team->size, steps = task->step_size ?: ranks;
	const size_t size = scalar_size(base->type);
	const size_t count = task->staged ? MC2_STAGING_BYTES / size / ranks : task->largest_count;
	int error = 0;

	for (size_t at = 0; at < task->largest_count && !error; at += count) {
		struct slice sent = { .round = unit * steps / ranks,
				      .first_step = unit * steps % ranks,
				      .steps = steps,
				      .at = at,
				      .count = count };
		struct slice received = sent;
		struct collective piece = *base;

		piece.source_blocks = cut(&sent, &base->source_blocks, base->team, 1);
		piece.dest_blocks = cut(&received, &base->dest_blocks, base->team, -1);
		for (int p = 0; task->staged && p < ranks; p++) {
			copy_bytes(staging + p * count * size,
				   base->source + sent.offsets[p] * size, sent.counts[p] * size);
			sent.offsets[p] = p * count;
			piece.source = staging;
		}
		error = collective_run(&piece);
	}
	return error;
}

static int run_writes(const struct mc2_task *task, const struct team *team)
{
	const int how = ACLSHMEMX_ABI_PUT | ACLSHMEMX_ABI_NBI |
			(task->first.by_queue ? ACLSHMEMX_ABI_BY_QUEUE : ACLSHMEMX_ABI_BY_CPU);
	const struct mc2_write *write = task->owned;
	int error = 0;

	for (size_t i = 0; i < task->write_count && !error; i++, write++)
		error = rma_copy(team->instance, write->dest, write->source, write->bytes,
				 team_world_rank(team, write->rank), how, task->first.call);
	return rma_quiet(team->instance, task->first.call) ?: error;
}

int mc2_transfer(aclshmemx_mc2_ctx_t *ctx, struct mc2_task *task, int unit)
{
	struct collective args = task->first;
	int error;

	if (task->write_count)
		return run_writes(task, ctx->block.team);
	args.team = ctx->block.team;
	args.flags = WAIT_RETURNS_ERRORS;
	args.timeout = ctx->timeout;
	error = unit ? 0 : agree(ctx, task, &args);
	if (error)
		return error;
	args.private_dest = task->private_dest;
	if (args.kind == ROUND_ALLTOALLV)
		return run_steps(ctx->block.base, task, &args, unit);
	return run_round(ctx->block.base, task, &args, unit);
}
