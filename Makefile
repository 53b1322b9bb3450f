# SPDX-License-Identifier: MIT
# Each area's rules are in mk/. Optional parts add to LEFT_OUT when their library is missing.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Werror
ALL_CPPFLAGS = -D_GNU_SOURCE -DACLSHMEM_RELEASE='"$(VERSION)"' -Iinclude $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 $(WARNINGS) -pthread $(CFLAGS) $(EXTRA_CFLAGS)
ALL_CXXFLAGS = -std=c++14 $(WARNINGS) -pthread $(CXXFLAGS) $(EXTRA_CFLAGS)
ALL_LDFLAGS = -pthread $(LDFLAGS) $(EXTRA_CFLAGS)

LIBRARY := $(BUILD)/lib/libaclshmem.so
# Links a program in a folder directly below $(BUILD) with the library beside it.
LINK_ACLSHMEM = -L$(BUILD)/lib -laclshmem -Wl,-rpath,'$$ORIGIN/../lib'

PKG_CONFIG ?= pkg-config
# $(call have,MODULES) is non-empty if pkg-config knows them all.
have = $(shell $(PKG_CONFIG) --exists $(1) 2>/dev/null && echo yes)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

.PHONY: all clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all:
	@for part in $(LEFT_OUT); do echo "left out: $$part"; done

clean::
	rm -rf $(BUILD)

# OBJ_CFLAGS is set per target by the fragments. -MT holds however BUILD is spelt next time.
$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(OBJ_CFLAGS) -MMD -MP -MT '$$(BUILD)/obj/$*.o' -c $< -o $@

include $(sort $(wildcard mk/*.mk))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
