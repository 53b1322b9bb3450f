# SPDX-License-Identifier: GPL-2.0-only
# The kselftest way in: all, run_tests and install, for a machine that has the module loaded.
# Every folder with a Makefile is an area; TARGETS picks some.

TOP := $(abspath ..)
TARGETS ?= $(patsubst %/Makefile,%,$(wildcard */Makefile))
BUILD ?= build
BUILD_DIR := $(if $(filter /%,$(BUILD)),$(BUILD),$(TOP)/$(BUILD))
INSTALL_PATH ?= $(BUILD_DIR)/kselftest_install
export KSELFTEST := $(shell $(TOP)/scripts/kernel-cache source)/tools/testing/selftests
MAKEFLAGS += --no-print-directory

.PHONY: all product run_tests install clean

all: $(TARGETS:%=area-%)

product:
	$(MAKE) -C $(TOP) all

area-%: product
	$(MAKE) -C $* all

# $(call add_runner,FOLDER): kselftest's runner, listing RUN_native, RUN_guest and RUN_hardware.
define add_runner
	cp -r $(KSELFTEST)/run_kselftest.sh $(KSELFTEST)/kselftest $(1)
	for area in $(TARGETS); do for stage in native guest hardware; do \
		$(MAKE) -s -C $$area plan STAGE=$$stage; \
	done; done | sed -E 's/ (.*:)?/:/' | sort -u >$(1)/kselftest-list.txt
endef

# kselftest's runner exits with 0 whatever happens.
run_tests: all
	+@$(call add_runner,$(BUILD_DIR)/selftests)
	@SRCTREE=$(TOP) $(BUILD_DIR)/selftests/run_kselftest.sh | tee $(BUILD_DIR)/selftests/output.log
	@! grep '^not ok' $(BUILD_DIR)/selftests/output.log

# Tests find the library, tools and examples two folders up, here as in the build.
install: all
	mkdir -p $(INSTALL_PATH)/selftests
	cp -a $(wildcard $(addprefix $(BUILD_DIR)/,bin lib examples)) $(INSTALL_PATH)
	for area in $(TARGETS); do \
		$(MAKE) -C $$area install INSTALL_PATH=$(abspath $(INSTALL_PATH))/selftests/$$area || exit; \
	done
	+@$(call add_runner,$(INSTALL_PATH)/selftests)
	@echo "Run $(INSTALL_PATH)/selftests/run_kselftest.sh"

clean:
	rm -rf $(BUILD_DIR)/selftests
