# SPDX-License-Identifier: MIT
# The tools. Only aclshmem-perftest links with the library.

TOOLS_COMMON := $(call objects,$(wildcard tools/common/*.c))
RUN_OBJECTS := $(call objects,$(wildcard tools/aclshmem-run/*.c))

$(TOOLS_COMMON) $(RUN_OBJECTS): OBJ_CFLAGS = -Ilib $(HWLOC_CFLAGS)

ifneq ($(call have,hwloc),)
HWLOC_CFLAGS := -DHAVE_HWLOC=1 $(shell $(PKG_CONFIG) --cflags hwloc)
HWLOC_LIBS := $(shell $(PKG_CONFIG) --libs hwloc)
else
LEFT_OUT += "binding by cores in aclshmem-run (needs libhwloc-dev)"
endif

# This file changes only when hwloc comes or goes, as it does between "make demo" and "make deps".
$(call objects,tools/aclshmem-run/placement.c): $(BUILD)/obj/hwloc.flags
$(BUILD)/obj/hwloc.flags: FORCE
	@mkdir -p $(@D)
	@echo '$(HWLOC_CFLAGS)' | cmp -s - $@ || echo '$(HWLOC_CFLAGS)' >$@

$(BUILD)/bin/aclshmem-run: $(RUN_OBJECTS) $(TOOLS_COMMON)
	@mkdir -p $(@D)
	$(CC) $(ALL_LDFLAGS) -o $@ $^ $(HWLOC_LIBS)

all: $(BUILD)/bin/aclshmem-run

CTL_MODULES := libnl-genl-3.0 json-c
CTL_OBJECTS := $(call objects,$(wildcard tools/aclshmemctl/*.c))

$(CTL_OBJECTS): OBJ_CFLAGS = -Ilib $(shell $(PKG_CONFIG) --cflags $(CTL_MODULES))

$(BUILD)/bin/aclshmemctl: $(CTL_OBJECTS) $(TOOLS_COMMON) $(call objects,lib/base/size.c)
	@mkdir -p $(@D)
	$(CC) $(ALL_LDFLAGS) -o $@ $^ $(shell $(PKG_CONFIG) --libs $(CTL_MODULES))

ifneq ($(call have,$(CTL_MODULES)),)
all: $(BUILD)/bin/aclshmemctl
else
LEFT_OUT += "aclshmemctl (needs libnl-genl-3-dev and libjson-c-dev)"
endif

# It measures with the benchmark's code.
PERFTEST_OBJECTS := $(call objects,$(wildcard tools/aclshmem-perftest/*.c) bench/measure.c)
PERFTEST_PARTS := $(PERFTEST_OBJECTS) $(call objects,tools/common/tool.c lib/base/size.c)

$(PERFTEST_OBJECTS): OBJ_CFLAGS = -Ilib

$(BUILD)/bin/aclshmem-perftest: $(PERFTEST_PARTS) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(ALL_LDFLAGS) -o $@ $(PERFTEST_PARTS) $(LINK_ACLSHMEM)

all: $(BUILD)/bin/aclshmem-perftest
