# SPDX-License-Identifier: GPL-2.0-only
# The driver's dmaengine engine, on the mock provider in module/ and on real channels.
MOCKED := copies stalls aborts channels
TEST_GEN_PROGS := $(MOCKED) real_copies

RUN_guest := $(MOCKED)
RUN_debug := $(MOCKED)
RUN_swiotlb := copies stalls
RUN_arm64 := real_copies
RUN_hardware := real_copies

include ../area.mk
