# SPDX-License-Identifier: GPL-2.0-only
# Collectives, tile signals and MC2.
TEST_GEN_PROGS := kernels properties rules tiles scheduler mc2_config mc2_data mc2_client
TEST_PROGS := examples.sh
COMMON_OBJS := model.o

RUN_native := $(TEST_GEN_PROGS) $(TEST_PROGS)
RUN_guest := $(addprefix TEST_PES=2:,tiles mc2_data ACLSHMEM_ENGINE=sdma:properties)
RUN_arm64 := kernels $(addprefix TEST_PES=3:,properties tiles scheduler mc2_data)
RUN_asan := $(RUN_native)
RUN_tsan := $(addprefix TEST_PES=2:,rules scheduler mc2_client)

CFLAGS += -I$(TOP)/lib
vpath base/%.c ../../lib

include ../lib/harness.mk
include ../area.mk

$(OUTPUT)/kernels: $(addprefix $(OUTPUT)/base/,cpu.o reduce.o reduce_avx2.o)
