// SPDX-License-Identifier: MIT
/*
 * The tiling configuration. A setter checks its own value. What depends on the op_type is
 * checked when they are written out, so that they may be set in any order.
 */
#include <assert.h>
#include <string.h>

#include "base/error.h"
#include "mc2/record.h"

#define FAILED 1
#define DEV_TYPE_OTHER 255

static_assert(sizeof(aclshmemx_mc2_init_tiling_t) == 64, "the header's size is fixed");
static_assert(sizeof(aclshmemx_mc2_cc_tiling_t) == 512, "a record's size is fixed");

/* Is @condition true? If not, logs the rest. */
#define HOLDS(condition, ...) ((condition) || error_report(false, __VA_ARGS__))

static const struct {
	uint32_t op_type;
	const char *text;
} algorithms[] = {
	{ ACLSHMEMX_MC2_CMD_ALLREDUCE, "AllReduce=level0:ring" },
	{ ACLSHMEMX_MC2_CMD_ALLREDUCE, "AllReduce=level0:doublering" },
	{ ACLSHMEMX_MC2_CMD_ALLREDUCE, "AllReduce=level0:fullmesh" },
	{ ACLSHMEMX_MC2_CMD_ALLGATHER, "AllGather=level0:ring" },
	{ ACLSHMEMX_MC2_CMD_ALLGATHER, "AllGather=level0:doublering" },
	{ ACLSHMEMX_MC2_CMD_ALLGATHER, "AllGather=level0:fullmesh" },
	{ ACLSHMEMX_MC2_CMD_REDUCE_SCATTER, "ReduceScatter=level0:ring" },
	{ ACLSHMEMX_MC2_CMD_REDUCE_SCATTER, "ReduceScatter=level0:doublering" },
	{ ACLSHMEMX_MC2_CMD_REDUCE_SCATTER, "ReduceScatter=level0:fullmesh" },
	{ ACLSHMEMX_MC2_CMD_ALLTOALL, "AlltoAll=level0:fullmesh;level1:pairwise" },
	{ ACLSHMEMX_MC2_CMD_ALLTOALL, "AlltoAll=level0:fullmesh;level1:hierarchy" },
	{ ACLSHMEMX_MC2_CMD_ALLTOALL, "AlltoAll=level1:hierarchy" },
	{ ACLSHMEMX_MC2_CMD_BATCH_WRITE, "BatchWrite=level0:fullmesh" },
	{ ACLSHMEMX_MC2_CMD_BATCH_WRITE, "BatchWrite=level1:fullmesh" },
	{ ACLSHMEMX_MC2_CMD_BATCH_WRITE, "BatchWrite=level1:hierarchy" },
};

/* The operation that @text is an algorithm of, or INVALID. */
static uint32_t algorithm_op(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(algorithms); i++)
		if (!strcmp(text, algorithms[i].text))
			return algorithms[i].op_type;
	return ACLSHMEMX_MC2_CMD_INVALID;
}

static bool given(const void *pointer, const char *what, const char *call)
{
	if (!pointer)
		error_report(FAILED, "%s: %s is NULL", call, what);
	return pointer;
}

static bool at_most(uint32_t value, uint32_t most, const char *what, const char *call)
{
	return HOLDS(value <= most, "%s: %s %u is not in 0..%u", call, what, value, most);
}

bool mc2_text_is_valid(const char *text, const char *what, const char *call)
{
	return given(text, what, call) &&
	       HOLDS(strnlen(text, ACLSHMEMX_MC2_TEXT_SIZE) < ACLSHMEMX_MC2_TEXT_SIZE,
		     "%s: %s is longer than %d bytes", call, what, ACLSHMEMX_MC2_TEXT_SIZE - 1);
}

static bool algorithm_is_valid(const char *text, const char *call)
{
	return mc2_text_is_valid(text, "alg_config", call) &&
	       HOLDS(!*text || algorithm_op(text),
		     "%s: alg_config \"%s\" is not known; one that is: \"%s\"", call, text,
		     algorithms[0].text);
}

static bool op_is_valid(uint32_t op, const char *call)
{
	return HOLDS((op >= ACLSHMEMX_MC2_CMD_BROADCAST && op <= ACLSHMEMX_MC2_CMD_BATCH_WRITE) ||
			     op == ACLSHMEMX_MC2_CMD_HALF_ALLTOALLV,
		     "%s: op_type %u is not in 1..18 or 20", call, op);
}

static bool type_is_valid(uint32_t type, const char *what, const char *call)
{
	return HOLDS(type <= ACLSHMEMX_MC2_INT128 ||
			     (type >= ACLSHMEMX_MC2_HIF8 && type <= ACLSHMEMX_MC2_MXFP8),
		     "%s: %s %u is not in 0..12 or 14..18", call, what, type);
}

static bool is_widening(uint32_t dst, uint32_t src)
{
	return (src == ACLSHMEMX_MC2_INT8 || src == ACLSHMEMX_MC2_UINT8 ||
		(src >= ACLSHMEMX_MC2_HIF8 && src <= ACLSHMEMX_MC2_FP8E8M0)) &&
	       (dst == ACLSHMEMX_MC2_FP16 || dst == ACLSHMEMX_MC2_BFP16 ||
		dst == ACLSHMEMX_MC2_FP32);
}

static bool reduction_is_valid(uint32_t op, uint32_t dst, uint32_t src, bool may_widen,
			       const char *call)
{
	return at_most(op, ACLSHMEMX_MC2_REDUCE_MIN, "reduce_type", call) &&
	       type_is_valid(dst, "dst_data_type", call) &&
	       type_is_valid(src, "src_data_type", call) &&
	       HOLDS(dst == src || (may_widen && is_widening(dst, src)),
		     "%s: dst_data_type %u differs from src_data_type %u; only a ReduceScatter may "
		     "widen, from 8 bits to FP16, BFP16 or FP32",
		     call, dst, src);
}

static bool debug_mode_is_valid(uint32_t mode, const char *call)
{
	return HOLDS(mode <= ACLSHMEMX_MC2_DEBUG_LOG_TIMINGS ||
			     (mode >= ACLSHMEMX_MC2_DEBUG_PREPARE_TIMEOUT &&
			      mode <= ACLSHMEMX_MC2_DEBUG_COPY_ERROR),
		     "%s: debug_mode %u is not in 0..4 or 250..255", call, mode);
}

static bool queues_are_valid(uint32_t queues, uint32_t blocks, const char *call)
{
	return HOLDS((uint64_t)MAX(queues, 1) * MAX(blocks, 1) <= ACLSHMEMX_MC2_MAX_QUEUES,
		     "%s: queue_num %u times comm_block_num %u is more than %d", call, queues,
		     blocks, ACLSHMEMX_MC2_MAX_QUEUES);
}

static bool fits_after(const aclshmemx_mc2_init_tiling_t *header, uint32_t earlier, int64_t offset,
		       const char *call)
{
	const int64_t size = sizeof(aclshmemx_mc2_cc_tiling_t);

	if (offset < (int64_t)sizeof(*header) || offset > UINT32_MAX - size)
		return error_report(false, "%s: a record at offset %lld is not %s", call,
				    (long long)offset, "after the header and within 4 GiB of it");
	for (uint32_t i = 0; i < earlier; i++)
		if (offset > header->offset[i] - size && offset < header->offset[i] + size)
			return error_report(false,
					    "%s: a record at offset %lld overlaps the one at %u",
					    call, (long long)offset, header->offset[i]);
	return true;
}

bool mc2_header_is_valid(const aclshmemx_mc2_init_tiling_t *header, const char *call)
{
	bool valid =
		given(header, "header", call) &&
		HOLDS(header->version == ACLSHMEMX_MC2_INIT_TILING_VERSION,
		      "%s: the header's version is %u, not %d", call, header->version,
		      ACLSHMEMX_MC2_INIT_TILING_VERSION) &&
		at_most(header->count, ACLSHMEMX_MC2_MAX_CC_TILINGS, "the header's count", call) &&
		debug_mode_is_valid(header->debug_mode, call) &&
		queues_are_valid(header->queue_num, header->comm_block_num, call);

	for (uint32_t i = 0; valid && i < header->count; i++)
		valid = fits_after(header, i, header->offset[i], call);
	return valid;
}

static bool algorithm_fits(const aclshmemx_mc2_cc_tiling_t *record, const char *call)
{
	uint32_t op = record->op_type;

	if (op == ACLSHMEMX_MC2_CMD_ALLTOALLV || op == ACLSHMEMX_MC2_CMD_HALF_ALLTOALLV)
		op = ACLSHMEMX_MC2_CMD_ALLTOALL;
	return HOLDS(!*record->alg_config || algorithm_op(record->alg_config) == op,
		     "%s: alg_config \"%s\" is not for op_type %u", call, record->alg_config,
		     record->op_type);
}

bool mc2_record_is_valid(const aclshmemx_mc2_cc_tiling_t *record, const char *call)
{
	return HOLDS(record->version == ACLSHMEMX_MC2_CC_TILING_VERSION,
		     "%s: the record's version is %u, not %d", call, record->version,
		     ACLSHMEMX_MC2_CC_TILING_VERSION) &&
	       mc2_text_is_valid(record->group_name, "group_name", call) &&
	       op_is_valid(record->op_type, call) && algorithm_is_valid(record->alg_config, call) &&
	       algorithm_fits(record, call) &&
	       reduction_is_valid(record->reduce_type, record->dst_data_type, record->src_data_type,
				  record->op_type == ACLSHMEMX_MC2_CMD_REDUCE_SCATTER, call) &&
	       at_most(record->skip_local_rank_copy, 1, "skip_local_rank_copy", call) &&
	       at_most(record->skip_buffer_window_copy, 2, "skip_buffer_window_copy", call) &&
	       at_most(record->comm_engine, ACLSHMEMX_MC2_ENGINE_CCU_SCHED, "comm_engine", call);
}

/* @text may be the field itself. */
static void set_text(char field[ACLSHMEMX_MC2_TEXT_SIZE], const char *text)
{
	size_t size = strlen(text) + 1;

	memmove(field, text, size);
	memset(field + size, 0, ACLSHMEMX_MC2_TEXT_SIZE - size);
}

int aclshmemx_mc2_config_init(aclshmemx_mc2_config_t *config, const char *group_name,
			      uint32_t op_type, const char *alg_config)
{
	aclshmemx_mc2_config_t made = {
		.next_header = { .version = ACLSHMEMX_MC2_INIT_TILING_VERSION,
				 .dev_type = DEV_TYPE_OTHER },
		.next_record = { .version = ACLSHMEMX_MC2_CC_TILING_VERSION, .op_type = op_type },
	};

	if (!given(config, "config", __func__) ||
	    !mc2_text_is_valid(group_name, "group_name", __func__) ||
	    !op_is_valid(op_type, __func__) || !algorithm_is_valid(alg_config, __func__))
		return FAILED;
	set_text(made.next_record.group_name, group_name);
	set_text(made.next_record.alg_config, alg_config);
	*config = made;
	return 0;
}

/* clang-format off */
/* @valid and @assignment may use config and value. */
#define SETTER(name, TYPE, valid, assignment)							\
	int aclshmemx_mc2_config_set_##name(aclshmemx_mc2_config_t *config, TYPE value)		\
	{											\
		if (!given(config, "config", __func__) || !(valid))				\
			return FAILED;								\
		assignment;									\
		return 0;									\
	}
#define TEXT_SETTER(name, valid) \
	SETTER(name, const char *, valid, set_text(config->next_record.name, value))
#define NUMBER_SETTER(part, name, valid) SETTER(name, uint32_t, valid, config->part.name = value)
#define BOUNDED_SETTER(name, most) \
	NUMBER_SETTER(next_record, name, at_most(value, most, #name, __func__))

TEXT_SETTER(group_name, mc2_text_is_valid(value, "group_name", __func__))
TEXT_SETTER(alg_config, algorithm_is_valid(value, __func__))
NUMBER_SETTER(next_record, op_type, op_is_valid(value, __func__))
BOUNDED_SETTER(step_size, UINT8_MAX)
BOUNDED_SETTER(skip_local_rank_copy, 1)
BOUNDED_SETTER(skip_buffer_window_copy, 2)
BOUNDED_SETTER(comm_engine, ACLSHMEMX_MC2_ENGINE_CCU_SCHED)
NUMBER_SETTER(next_header, debug_mode, debug_mode_is_valid(value, __func__))
NUMBER_SETTER(next_header, queue_num,
	      queues_are_valid(value, config->next_header.comm_block_num, __func__))
NUMBER_SETTER(next_header, comm_block_num,
	      queues_are_valid(config->next_header.queue_num, value, __func__))
/* clang-format on */

int aclshmemx_mc2_config_set_reduce_type(aclshmemx_mc2_config_t *config, uint32_t reduce_type,
					 uint32_t dst_data_type, uint32_t src_data_type)
{
	if (!given(config, "config", __func__) ||
	    !reduction_is_valid(reduce_type, dst_data_type, src_data_type, true, __func__))
		return FAILED;
	config->next_record.reduce_type = reduce_type;
	config->next_record.dst_data_type = dst_data_type;
	config->next_record.src_data_type = src_data_type;
	return 0;
}

int aclshmemx_mc2_get_init_tiling(aclshmemx_mc2_config_t *config,
				  aclshmemx_mc2_init_tiling_t *header)
{
	if (!given(config, "config", __func__) || !given(header, "header", __func__) ||
	    !mc2_header_is_valid(&config->next_header, __func__) ||
	    !at_most(config->next_record.reduce_type, ACLSHMEMX_MC2_REDUCE_MIN, "reduce_type",
		     __func__))
		return FAILED;
	*header = config->next_header;
	config->header = header;
	return 0;
}

int aclshmemx_mc2_get_cc_tiling(aclshmemx_mc2_config_t *config, aclshmemx_mc2_cc_tiling_t *record)
{
	aclshmemx_mc2_init_tiling_t *header;
	int64_t offset;

	if (!given(config, "config", __func__) || !given(record, "record", __func__))
		return FAILED;
	header = config->header;
	if (!header)
		return error_report(FAILED, "%s: call aclshmemx_mc2_get_init_tiling first",
				    __func__);
	if (header->count >= ACLSHMEMX_MC2_MAX_CC_TILINGS)
		return error_report(FAILED, "%s: the header already has %d records", __func__,
				    ACLSHMEMX_MC2_MAX_CC_TILINGS);
	offset = (intptr_t)record - (intptr_t)header;
	if (!mc2_record_is_valid(&config->next_record, __func__) ||
	    !fits_after(header, header->count, offset, __func__))
		return FAILED;
	*record = config->next_record;
	header->offset[header->count++] = (uint32_t)offset;
	return 0;
}
