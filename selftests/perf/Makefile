# SPDX-License-Identifier: GPL-2.0-only
# That the measuring tools run and verify their data, and that CPUs are lent. No time is judged.
TEST_GEN_PROGS := spare_cpu
TEST_PROGS := perftest.sh report.sh bench.sh
COMMON_OBJS := base/copy.o base/cpu.o
CFLAGS += -I$(TOP)/lib

RUN_native := spare_cpu perftest.sh report.sh
RUN_guest := perftest.sh
RUN_asan := spare_cpu perftest.sh
# No TSan stage: its background thread rightly keeps a PE from lending its CPU.
RUN_slow := bench.sh

vpath base/%.c ../../lib

include ../lib/harness.mk
include ../area.mk
