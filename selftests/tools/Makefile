# SPDX-License-Identifier: GPL-2.0-only
TEST_GEN_PROGS := placement
TEST_GEN_PROGS_EXTENDED := driver_jobs stuck bad_record
TEST_PROGS := run.sh ctl.sh hangs.sh manual.sh
TEST_FILES := helpers.sh

RUN_native := placement run.sh hangs.sh manual.sh
RUN_guest := ctl.sh hangs.sh

include ../area.mk

$(OUTPUT)/placement: $(BUILD_DIR)/obj/tools/aclshmem-run/placement.o \
		     $(BUILD_DIR)/obj/tools/common/tool.o
$(OUTPUT)/placement: LDLIBS += $(shell $(PKG_CONFIG) --libs hwloc)
$(OUTPUT)/stuck: LDLIBS += $(LINK_ACLSHMEM)
