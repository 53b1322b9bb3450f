# SPDX-License-Identifier: MIT
# aclshmem-run and aclshmemctl. Neither links with the library.

TOOLS_COMMON := $(call objects,$(wildcard tools/common/*.c))
RUN_OBJECTS := $(call objects,$(wildcard tools/aclshmem-run/*.c))

$(TOOLS_COMMON) $(RUN_OBJECTS): OBJ_CFLAGS = -Ilib $(HWLOC_CFLAGS)

ifneq ($(call have,hwloc),)
HWLOC_CFLAGS := -DHAVE_HWLOC=1 $(shell $(PKG_CONFIG) --cflags hwloc)
HWLOC_LIBS := $(shell $(PKG_CONFIG) --libs hwloc)
else
LEFT_OUT += "binding by cores in aclshmem-run (needs libhwloc-dev)"
endif

$(BUILD)/bin/aclshmem-run: $(RUN_OBJECTS) $(TOOLS_COMMON)
	@mkdir -p $(@D)
	$(CC) $(ALL_LDFLAGS) -o $@ $^ $(HWLOC_LIBS)

all: $(BUILD)/bin/aclshmem-run
