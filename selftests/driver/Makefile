# SPDX-License-Identifier: GPL-2.0-only
# What the module does, through its own interfaces. They need it loaded, and some need root.
PKG_CONFIG ?= pkg-config
PORTABLE := ioctls heap ops ordering buffers limits tracing
NETLINK := $(shell $(PKG_CONFIG) --exists libnl-genl-3.0 && echo netlink)

TEST_GEN_PROGS := $(PORTABLE) $(NETLINK)
TEST_PROGS := raw_queue.sh

RUN_guest := $(PORTABLE) netlink raw_queue.sh
RUN_arm64 := $(PORTABLE) raw_queue.sh
# The debug kernel has no tracing.
RUN_debug := $(filter-out tracing,$(PORTABLE)) netlink

include ../area.mk

$(OUTPUT)/netlink.o: CFLAGS += $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags libnl-genl-3.0))
$(OUTPUT)/netlink: LDLIBS += $(shell $(PKG_CONFIG) --libs libnl-genl-3.0)
