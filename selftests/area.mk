# SPDX-License-Identifier: GPL-2.0-only
# Takes the place of kselftest's lib.mk at the end of an area's Makefile; docs/testing.md has the
# variables. Everything is built or copied into $(OUTPUT), where the tests also run.

TOP := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))/..)
AREA := $(notdir $(CURDIR))
BUILD ?= build
BUILD_DIR := $(if $(filter /%,$(BUILD)),$(BUILD),$(TOP)/$(BUILD))
OUTPUT := $(BUILD_DIR)/selftests/$(AREA)
ifndef KSELFTEST
KSELFTEST := $(shell $(TOP)/scripts/kernel-cache source)/tools/testing/selftests
endif

PKG_CONFIG ?= pkg-config
LINK_ACLSHMEM = -L$(BUILD_DIR)/lib -laclshmem -Wl,-rpath,'$$ORIGIN/../../lib'
TEST_FLAGS = -O2 -g -Wall -Wextra -Werror -pthread -I$(TOP)/include -I$(TOP)/include/uapi \
	     -I$(TOP)/selftests -isystem $(KSELFTEST) $(CPPFLAGS) $(EXTRA_CFLAGS)

copies := $(addprefix $(OUTPUT)/,$(TEST_PROGS) $(TEST_PROGS_EXTENDED) $(TEST_FILES) \
	    $(wildcard settings))
# From runner/. With no settings file, kselftest's runner would allow a program only 45 s.
shared := $(addprefix $(OUTPUT)/,tap.sh $(if $(wildcard settings),,settings))
# An entry of RUN_<stage> is [NAME=VALUE:]...PROGRAM.
programs_of = $(foreach entry,$(1),$(lastword $(subst :, ,$(entry))))

OVERRIDE_TARGETS := 1
include $(KSELFTEST)/lib.mk

.PHONY: stage plan
.DELETE_ON_ERROR:
.SECONDARY:

TEST_GEN_FILES += $(shared)
all: $(copies) $(shared)

# Only what one stage runs, so that a cross or sanitizer build is not held to the rest.
stage: $(addprefix $(OUTPUT)/,$(call programs_of,$(RUN_$(STAGE)))) $(copies) \
       $(TEST_GEN_PROGS_EXTENDED) $(TEST_GEN_FILES)

plan:
	@for entry in $(RUN_$(STAGE)); do echo "$(AREA) $$entry"; done

# run_tests in one area runs the copies in $(OUTPUT).
RUN_TESTS = $(MAKE) -C $(TOP)/selftests run_tests TARGETS=$(AREA)

$(copies): $(OUTPUT)/%: %
	@mkdir -p $(@D)
	$(Q)cp $< $@

$(shared): $(OUTPUT)/%: $(TOP)/selftests/runner/%
	$(Q)install -D -m 644 $< $@

$(OUTPUT)/%.o: %.c
	$(call msg,CC,,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) -std=gnu11 $(TEST_FLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(OUTPUT)/%.o: %.cpp
	$(call msg,CXX,,$@)
	@mkdir -p $(@D)
	$(Q)$(CXX) -std=c++14 $(TEST_FLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

$(TEST_GEN_PROGS) $(TEST_GEN_PROGS_EXTENDED): %: %.o $(addprefix $(OUTPUT)/,$(COMMON_OBJS))
	$(Q)$(if $(wildcard $(@F).cpp),$(CXX),$(CC)) -pthread $(EXTRA_CFLAGS) $(LDFLAGS) \
		$(filter %.o %.a,$^) $(LDLIBS) -o $@

-include $(wildcard $(OUTPUT)/*.d $(OUTPUT)/*/*.d)
