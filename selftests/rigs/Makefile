# SPDX-License-Identifier: GPL-2.0-only
# Tests of the test machinery: it must not turn a failure into a pass.
TEST_PROGS := report.sh vm.sh

RUN_native := report.sh
RUN_slow := vm.sh

include ../area.mk
