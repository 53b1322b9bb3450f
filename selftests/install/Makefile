# SPDX-License-Identifier: GPL-2.0-only
# The product as a stranger gets it: installed from a clone, from packages, and in a new Debian root.
TEST_PROGS := install.sh packages.sh fresh_root.sh
TEST_FILES := helpers.sh outside.sh hello.c

RUN_install := $(TEST_PROGS)

include ../area.mk
