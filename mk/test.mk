# SPDX-License-Identifier: MIT
# TARGETS (folders of selftests/) and ONLY (a regular expression) narrow any test target.

.PHONY: deps deps-all test test-all

deps:
	@scripts/install-deps scripts/deps.d/*

deps-all:
	@scripts/install-deps scripts/deps.d/* scripts/deps-all.d/*

# With -j, "make deps test" must still install first.
AFTER_DEPS := $(filter deps deps-all,$(MAKECMDGOALS))
RUN_STAGES = MAKEFLAGS= BUILD=$(BUILD) selftests/run

test: | $(AFTER_DEPS)
	@$(RUN_STAGES) native guest

test-all: deps-all
	@$(RUN_STAGES) all

test-%: | $(AFTER_DEPS)
	@$(RUN_STAGES) $*
