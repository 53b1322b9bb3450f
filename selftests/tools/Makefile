# SPDX-License-Identifier: GPL-2.0-only
TEST_GEN_PROGS := placement
TEST_GEN_PROGS_EXTENDED := driver_jobs
TEST_PROGS := run.sh ctl.sh
TEST_FILES := helpers.sh

RUN_native := placement run.sh
RUN_guest := ctl.sh

include ../area.mk

$(OUTPUT)/placement: $(BUILD_DIR)/obj/tools/aclshmem-run/placement.o \
		     $(BUILD_DIR)/obj/tools/common/tool.o
$(OUTPUT)/placement: LDLIBS += $(shell $(PKG_CONFIG) --libs hwloc)
