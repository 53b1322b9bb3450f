# SPDX-License-Identifier: GPL-2.0-only
# Short runs in the ordinary guest, and the full ones on the debug rig. Each program runs its
# tests twice: by CPU and on the mock DMA provider.
TEST_GEN_PROGS := isolation lifetime kill fuzz fail_nth

RUN_guest := isolation lifetime kill fuzz
RUN_debug := isolation fail_nth STRIDE=1:lifetime ROUNDS=500:kill OPERATIONS=500000:fuzz

# On the debug rig each mapping of a process makes its fork and exit dearer.
LDFLAGS += -static

include ../area.mk

$(OUTPUT)/fuzz: $(OUTPUT)/fuzz_rings.o $(OUTPUT)/fuzz_calls.o
