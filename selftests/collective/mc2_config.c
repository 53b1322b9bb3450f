// SPDX-License-Identifier: GPL-2.0-only
/* MC2's tiling configuration, and the bytes that it writes. */
#include "lib/harness.h"

#define SET(name, ...) aclshmemx_mc2_config_set_##name(&config, __VA_ARGS__)
#define GET_HEADER() aclshmemx_mc2_get_init_tiling(&config, &tiling.header)
#define GET_RECORD(record) aclshmemx_mc2_get_cc_tiling(&config, record)

/* Fails with a message, and changes neither the configuration nor the output. */
#define REFUSED(call, regex)                                          \
	do {                                                          \
		aclshmemx_mc2_config_t old_config = config;           \
		__typeof__(tiling) old_tiling = tiling;               \
                                                                      \
		CHECK_LOGS(CHECK_EQ(call, 1), regex);                 \
		CHECK(!memcmp(&config, &old_config, sizeof(config))); \
		CHECK(!memcmp(&tiling, &old_tiling, sizeof(tiling))); \
	} while (0)

static aclshmemx_mc2_config_t config;
static struct {
	aclshmemx_mc2_cc_tiling_t before;
	aclshmemx_mc2_init_tiling_t header;
	aclshmemx_mc2_cc_tiling_t records[9];
} tiling;

static void set_up(void)
{
	memset(&tiling, 0xee, sizeof(tiling));
	CHECK_OK(aclshmemx_mc2_config_init(&config, "a longer name", ACLSHMEMX_MC2_CMD_ALLREDUCE,
					   "AllReduce=level0:doublering"));
}

static void put32(unsigned char *bytes, uint32_t value)
{
	memcpy(bytes, &value, sizeof(value));
}

JOB_TEST(every_byte_of_a_header_and_a_record)
{
	unsigned char header[64] = { [40] = 2, [46] = 255 };
	unsigned char record[512] = { 1, 2, 9, 1, [13] = 3, [14] = 15, [15] = 11, [16] = 'g' };

	set_up();
	CHECK_OK(SET(debug_mode, 2) | SET(queue_num, 2) | SET(comm_block_num, 24));
	CHECK_OK(GET_HEADER());
	CHECK_OK(GET_RECORD(&tiling.records[0]) | GET_RECORD(&tiling.records[1]));
	CHECK_OK(SET(group_name, "g") | SET(op_type, 7) | SET(step_size, 9) | SET(comm_engine, 3));
	CHECK_OK(SET(alg_config, "ReduceScatter=level0:ring") | SET(reduce_type, 2, 11, 15));
	CHECK_OK(SET(skip_local_rank_copy, 1) | SET(skip_buffer_window_copy, 2));
	CHECK_OK(SET(debug_mode, 0));
	CHECK_OK(GET_RECORD(&tiling.records[2]));

	memcpy(header, (uint32_t[]){ 100, 3, 64, 576, 1088 }, 20);
	memcpy(header + 42, (uint16_t[]){ 2, 24 }, 4);
	CHECK(!memcmp(&tiling.header, header, sizeof(header)));
	memcpy(record + 144, "ReduceScatter=level0:ring", 26);
	put32(record + 272, 7);
	put32(record + 276, 2);
	CHECK(!memcmp(&tiling.records[2], record, sizeof(record)));
	CHECK_EQ(tiling.records[1].op_type, 2);

	CHECK_OK(GET_HEADER());
	CHECK(tiling.header.count == 0 && tiling.header.offset[0] == 0);
	CHECK_EQ(tiling.header.debug_mode, 0);
	CHECK_EQ(sizeof(aclshmemx_mc2_write_item_t), 32);
	CHECK_EQ(offsetof(aclshmemx_mc2_write_item_t, remote_rank), 28);
}

JOB_TEST(a_name_has_at_most_127_bytes)
{
	char name[129] = "";

	set_up();
	memset(name, 'x', 128);
	REFUSED(SET(group_name, name), "longer than 127");
	REFUSED(SET(alg_config, name), "longer than 127");
	REFUSED(aclshmemx_mc2_config_init(&config, name, 2, ""), "longer than 127");
	REFUSED(SET(group_name, NULL), "group_name is NULL");
	CHECK_OK(SET(group_name, name + 1));
	CHECK_OK(GET_HEADER());
	CHECK_OK(GET_RECORD(&tiling.records[0]));
	CHECK(!strcmp(tiling.records[0].group_name, name + 1));
}

JOB_TEST(records_follow_the_header_and_do_not_overlap)
{
	char *first = (char *)tiling.records;

	set_up();
	REFUSED(GET_RECORD(&tiling.records[0]), "get_init_tiling first");
	CHECK_OK(GET_HEADER());
	REFUSED(GET_RECORD(&tiling.before), "offset -512");
	REFUSED(GET_RECORD((void *)(first - 4)), "offset 60");
	REFUSED(GET_RECORD(NULL), "record is NULL");
	CHECK_OK(GET_RECORD(&tiling.records[1]));
	REFUSED(GET_RECORD((void *)(first + 4)), "overlaps the one at 576");
	REFUSED(GET_RECORD((void *)(first + 1020)), "overlaps the one at 576");
	for (int i = 0; i < 8; i++)
		if (i != 1)
			CHECK_OK(GET_RECORD(&tiling.records[i]));
	REFUSED(GET_RECORD(&tiling.records[8]), "already has 8");
}

JOB_TEST(each_setter_takes_exactly_its_values)
{
	set_up();
#define TAKES(condition, call)                                 \
	do {                                                   \
		if (condition)                                 \
			CHECK_OK(call);                        \
		else                                           \
			REFUSED(call, text_of(" %u ", value)); \
	} while (0)
	for (uint32_t value = 0; value <= 257; value++) {
		TAKES(value >= 1 && value <= 20 && value != 19, SET(op_type, value));
		TAKES(value <= 18 && value != 13, SET(reduce_type, 0, value, value));
		TAKES(value < 4, SET(reduce_type, value, 4, 4));
		TAKES(value <= 255, SET(step_size, value));
		TAKES(value <= 1, SET(skip_local_rank_copy, value));
		TAKES(value <= 2, SET(skip_buffer_window_copy, value));
		TAKES(value <= 4 || (value >= 250 && value <= 255), SET(debug_mode, value));
		TAKES(value <= 6, SET(comm_engine, value));
		TAKES(value <= 48, SET(queue_num, value));
	}
	REFUSED(SET(comm_block_num, 2), "48 times comm_block_num 2");
	REFUSED(SET(queue_num, 65537), "65537");
}

JOB_TEST(settings_must_fit_the_operation)
{
	set_up();
	CHECK_OK(GET_HEADER());
	REFUSED(SET(alg_config, "allreduce=level0:ring"), "not known");
	REFUSED(SET(alg_config, "AllReduce=level0:ring;"), "not known");
	REFUSED(SET(reduce_type, 0, ACLSHMEMX_MC2_FP32, ACLSHMEMX_MC2_FP16), "differs");
	CHECK_OK(SET(op_type, ACLSHMEMX_MC2_CMD_ALLTOALLV));
	REFUSED(GET_RECORD(&tiling.records[0]), "not for op_type 8");
	CHECK_OK(SET(alg_config, "AlltoAll=level0:fullmesh;level1:pairwise"));
	CHECK_OK(GET_RECORD(&tiling.records[0]));
	CHECK_OK(SET(reduce_type, 0, ACLSHMEMX_MC2_FP32, ACLSHMEMX_MC2_INT8));
	REFUSED(GET_RECORD(&tiling.records[1]), "only a ReduceScatter");
	config.next_record.reduce_type = ACLSHMEMX_MC2_REDUCE_RESERVED;
	REFUSED(GET_HEADER(), "reduce_type 4");
}
