# SPDX-License-Identifier: GPL-2.0-only
# The copy and scan kernels against plain models. The library hides them, so they are linked in.
TEST_GEN_PROGS := copy scan scalar
COMMON_OBJS := base/copy.o base/cpu.o base/scalar.o base/scan.o
CFLAGS += -I$(TOP)/lib

RUN_native := copy scan scalar
RUN_arm64 := $(RUN_native)
RUN_asan := $(RUN_native)
RUN_tsan := scan

vpath base/%.c ../../lib

include ../area.mk
