// SPDX-License-Identifier: GPL-2.0-only
/*
 * The operations, one row each. Preparing runs in the submitter's context: it checks the
 * descriptor, takes its buffers and commits its pages. Issuing may run on a worker.
 */
#include <linux/overflow.h>
#include <linux/prefetch.h>
#include <linux/sizes.h>

#include "engine.h"
#include "ioctl.h"
#include "trace.h"

/* The fields of a descriptor, beside its opcode, flags and user data. */
enum {
	USES_DST = BIT(0),
	USES_SRC = BIT(1),
	USES_LENGTH = BIT(2),
	USES_ROWS = BIT(3), /* and the strides */
	USES_VALUE = BIT(4),
	USES_CONDITION = BIT(5), /* compare and deadline_ns */
	USES_RESERVED = BIT(6),
};

#define COPY_FLAGS (ACLSHMEM_SQE_PREFER_DMA | ACLSHMEM_SQE_CPU_ONLY)

/* What a contiguous piece costs apart from its bytes, in the unit of the budget. */
#define PIECE_COST 128

struct op {
	unsigned int fields;
	u16 flags;
	/* It starts only when all before it have completed. */
	bool ordered;
	/* Optional. The addresses have been resolved. */
	int (*check)(struct aclshmem_request *request);
	/* Returns enum aclshmem_progress or an errno, and takes what it spent off the budget. */
	int (*issue)(struct aclshmem_request *request, long *budget);
	/* For issue_pieces(): does the start of a piece, and shortens the piece to that. */
	int (*piece)(struct aclshmem_request *request, struct aclshmem_piece *piece);
};

static int issue_pieces(struct aclshmem_request *request, long *budget);

static int check_copy(struct aclshmem_request *request)
{
	const struct aclshmem_place *dst = &request->dst, *src = &request->src;
	struct aclshmem_sqe *sqe = &request->sqe;

	if ((sqe->flags & COPY_FLAGS) == COPY_FLAGS)
		return -EINVAL;
	if (sqe->rows > 1 && sqe->dst_stride < sqe->length)
		return -EINVAL;

	/* Rows without gaps are one long row, which a DMA channel can take. */
	if (sqe->rows > 1 && sqe->dst_stride == sqe->length && sqe->src_stride == sqe->length) {
		sqe->length *= sqe->rows;
		sqe->rows = 1;
	}
	if (sqe->rows == 1 && dst->memory == src->memory && dst->offset != src->offset &&
	    dst->offset < src->offset + sqe->length && src->offset < dst->offset + sqe->length)
		return -EINVAL;
	return 0;
}

static int check_fill(struct aclshmem_request *request)
{
	return request->sqe.value > U8_MAX ? -EINVAL : 0;
}

/* An aligned word never crosses an extent. */
static int check_word(const struct aclshmem_place *place, u64 length)
{
	if (length != sizeof(u32) && length != sizeof(u64))
		return -EINVAL;
	return IS_ALIGNED(place->offset, length) ? 0 : -EINVAL;
}

static int check_signal(struct aclshmem_request *request)
{
	return check_word(&request->dst, request->sqe.length);
}

static int check_wait_until(struct aclshmem_request *request)
{
	if (request->sqe.compare > ACLSHMEM_COMPARE_LE)
		return -EINVAL;
	request->deadline = aclshmem_deadline(request->sqe.deadline_ns);
	return check_word(&request->src, request->sqe.length);
}

static int issue_fence(struct aclshmem_request *request, long *budget)
{
	/* All earlier data is visible before any later data. Pairs with the reader's barrier. */
	smp_mb();
	return ACLSHMEM_ISSUED;
}

static int issue_signal(struct aclshmem_request *request, long *budget)
{
	struct aclshmem_span span = aclshmem_place_span(&request->dst, 0);
	const struct aclshmem_sqe *sqe = &request->sqe;
	bool add = sqe->opcode == ACLSHMEM_OP_SIGNAL_ADD;
	void *word = aclshmem_span_address(&span);

	/* Each is a release, which pairs with the acquire of whoever waits for the word. */
	if (sqe->length == sizeof(u32) && add)
		atomic_fetch_add_release(sqe->value, word);
	else if (sqe->length == sizeof(u32))
		atomic_set_release(word, sqe->value);
	else if (add)
		atomic64_fetch_add_release(sqe->value, word);
	else
		atomic64_set_release(word, sqe->value);
	trace_aclshmem_issue(request, ACLSHMEM_CPU_ENGINE_ID, sqe->length);
	return ACLSHMEM_ISSUED;
}

static int fill_piece(struct aclshmem_request *request, struct aclshmem_piece *piece)
{
	aclshmem_cpu_take(request, piece);
	memset(aclshmem_span_address(&piece->dst), request->sqe.value, piece->length);
	aclshmem_cpu_count(request, piece->length);
	return 0;
}

static int prefetch_piece(struct aclshmem_request *request, struct aclshmem_piece *piece)
{
	const char *start = aclshmem_span_address(&piece->src);
	size_t offset;

	aclshmem_cpu_take(request, piece);
	for (offset = 0; offset < piece->length; offset += L1_CACHE_BYTES)
		prefetch(start + offset);
	return 0;
}

static const struct op ops[] = {
	[ACLSHMEM_OP_FENCE] = {
		.ordered = true,
		.issue = issue_fence,
	},
	[ACLSHMEM_OP_COPY] = {
		.fields = USES_DST | USES_SRC | USES_LENGTH,
		.flags = COPY_FLAGS,
		.check = check_copy,
		.issue = issue_pieces,
		.piece = aclshmem_engines_copy,
	},
	[ACLSHMEM_OP_COPY_2D] = {
		.fields = USES_DST | USES_SRC | USES_LENGTH | USES_ROWS,
		.flags = COPY_FLAGS,
		.check = check_copy,
		.issue = issue_pieces,
		.piece = aclshmem_engines_copy,
	},
	[ACLSHMEM_OP_FILL] = {
		.fields = USES_DST | USES_LENGTH | USES_VALUE,
		.check = check_fill,
		.issue = issue_pieces,
		.piece = fill_piece,
	},
	[ACLSHMEM_OP_PREFETCH] = {
		.fields = USES_SRC | USES_LENGTH,
		.issue = issue_pieces,
		.piece = prefetch_piece,
	},
	[ACLSHMEM_OP_SIGNAL_SET] = {
		.fields = USES_DST | USES_LENGTH | USES_VALUE,
		.ordered = true,
		.check = check_signal,
		.issue = issue_signal,
	},
	[ACLSHMEM_OP_SIGNAL_ADD] = {
		.fields = USES_DST | USES_LENGTH | USES_VALUE,
		.ordered = true,
		.check = check_signal,
		.issue = issue_signal,
	},
	[ACLSHMEM_OP_WAIT_UNTIL] = {
		.fields = USES_SRC | USES_LENGTH | USES_VALUE | USES_CONDITION,
		.flags = ACLSHMEM_SQE_SIGNED,
		.check = check_wait_until,
		.issue = aclshmem_wait_until_issue,
	},
};

static const struct op *op_of(const struct aclshmem_request *request)
{
	return &ops[array_index_nospec(request->sqe.opcode, ARRAY_SIZE(ops))];
}

/* Finds where the next piece is in @place, and ends the piece where that memory breaks. */
static void locate(struct aclshmem_piece *piece, struct aclshmem_span *span,
		   const struct aclshmem_place *place, u64 offset)
{
	if (!place->memory)
		return;
	*span = aclshmem_place_span(place, offset);
	piece->length = min(piece->length, aclshmem_span_length(span));
}

/* Goes through the rows in pieces that are physically contiguous on both sides. */
static int issue_pieces(struct aclshmem_request *request, long *budget)
{
	const struct aclshmem_sqe *sqe = &request->sqe;

	while (sqe->length && request->row < sqe->rows) {
		struct aclshmem_piece piece = {
			.length = sqe->length - request->column,
			.budget = *budget,
		};
		int error;

		if (*budget <= 0)
			return ACLSHMEM_MORE;
		locate(&piece, &piece.dst, &request->dst,
		       request->row * sqe->dst_stride + request->column);
		locate(&piece, &piece.src, &request->src,
		       request->row * sqe->src_stride + request->column);
		error = op_of(request)->piece(request, &piece);
		if (error)
			return error == -EBUSY ? ACLSHMEM_BLOCKED : error;

		*budget = piece.budget - PIECE_COST;
		request->column += piece.length;
		if (request->column == sqe->length) {
			request->column = 0;
			request->row++;
		}
	}
	return ACLSHMEM_ISSUED;
}

static unsigned int fields_set(const struct aclshmem_sqe *sqe)
{
	return (sqe->dst.space || sqe->dst.id || sqe->dst.offset ? USES_DST : 0) |
	       (sqe->src.space || sqe->src.id || sqe->src.offset ? USES_SRC : 0) |
	       (sqe->length ? USES_LENGTH : 0) |
	       (sqe->rows || sqe->dst_stride || sqe->src_stride ? USES_ROWS : 0) |
	       (sqe->value ? USES_VALUE : 0) |
	       (sqe->compare || sqe->deadline_ns ? USES_CONDITION : 0) |
	       (sqe->reserved ? USES_RESERVED : 0);
}

/* From the first byte of the first row to the end of the last; saturates. */
static u64 reach(const struct aclshmem_sqe *sqe, u64 stride)
{
	if (!sqe->rows || !sqe->length)
		return 0;
	return size_add(size_mul(sqe->rows - 1, stride), sqe->length);
}

static int resolve(struct aclshmem_pe *pe, const struct aclshmem_addr *addr, u64 length,
		   struct aclshmem_place *place)
{
	struct aclshmem_job *job = pe->job;
	u64 start, size;

	switch (addr->space) {
	case ACLSHMEM_SPACE_HEAP:
		if (addr->id >= job->nr_pes)
			return -ENXIO;
		place->seat = aclshmem_job_seat(job, addr->id);
		place->memory = &job->heaps.memory;
		start = addr->id * job->heaps.stride;
		size = job->heaps.stride;
		break;
	case ACLSHMEM_SPACE_BUFFER:
		place->buffer = aclshmem_buffer_get(pe, addr->id);
		if (!place->buffer)
			return -ENOENT;
		place->memory = &place->buffer->memory;
		start = place->buffer->start;
		size = place->buffer->length;
		break;
	default:
		return -EINVAL;
	}
	if (!aclshmem_range_fits(addr->offset, length, size))
		return -ERANGE;
	place->offset = start + addr->offset;
	if (place->offset % ACLSHMEM_CHUNK_SIZE + length <= ACLSHMEM_CHUNK_SIZE)
		place->chunk =
			aclshmem_memory_chunk(place->memory, place->offset / ACLSHMEM_CHUNK_SIZE);
	return 0;
}

static struct aclshmem_area heap_area(const struct aclshmem_sqe *sqe,
				      const struct aclshmem_place *place, u64 stride)
{
	return (struct aclshmem_area){
		.offset = place->offset,
		.length = place->seat && !place->chunk ? sqe->length : 0,
		.stride = stride,
		.rows = sqe->rows,
	};
}

static int commit(struct aclshmem_request *request)
{
	const struct aclshmem_sqe *sqe = &request->sqe;
	struct aclshmem_area dst = heap_area(sqe, &request->dst, sqe->dst_stride);
	struct aclshmem_area src = heap_area(sqe, &request->src, sqe->src_stride);

	if (!dst.length && !src.length)
		return 0;
	return aclshmem_heaps_commit_both(&request->queue->pe->job->heaps, &dst, &src);
}

static int prepare(struct aclshmem_request *request)
{
	struct aclshmem_pe *pe = request->queue->pe;
	struct aclshmem_sqe *sqe = &request->sqe;
	const struct op *op;
	int error = 0;

	if (sqe->opcode >= ARRAY_SIZE(ops))
		return -EOPNOTSUPP;
	op = op_of(request);
	if ((sqe->flags & ~op->flags) || (fields_set(sqe) & ~op->fields))
		return -EOPNOTSUPP;
	if (!(op->fields & USES_ROWS))
		sqe->rows = 1;

	if (op->fields & USES_DST)
		error = resolve(pe, &sqe->dst, reach(sqe, sqe->dst_stride), &request->dst);
	if (!error && request->dst.buffer && !request->dst.buffer->writable)
		error = -EACCES;
	if (!error && (op->fields & USES_SRC))
		error = resolve(pe, &sqe->src, reach(sqe, sqe->src_stride), &request->src);
	if (!error && op->check)
		error = op->check(request);
	return error ?: commit(request);
}

int aclshmem_request_prepare(struct aclshmem_request *request)
{
	int error = prepare(request);

	if (error)
		aclshmem_request_release(request);
	return error;
}

void aclshmem_request_release(struct aclshmem_request *request)
{
	aclshmem_buffer_put(request->dst.buffer);
	aclshmem_buffer_put(request->src.buffer);
	request->dst.buffer = NULL;
	request->src.buffer = NULL;
}

bool aclshmem_request_is_ordered(const struct aclshmem_request *request)
{
	return op_of(request)->ordered;
}

int aclshmem_request_issue(struct aclshmem_request *request, long *budget)
{
	return op_of(request)->issue(request, budget);
}
