# SPDX-License-Identifier: GPL-2.0-only
# That the measuring tools run and verify their data. No test here depends on a time.
TEST_PROGS := perftest.sh report.sh bench.sh

RUN_native := perftest.sh report.sh
RUN_guest := perftest.sh
RUN_slow := bench.sh

include ../area.mk
