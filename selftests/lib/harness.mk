# SPDX-License-Identifier: GPL-2.0-only
# An area whose programs use lib/harness.h includes this before ../area.mk.

vpath harness%.c ../lib
COMMON_OBJS += harness.o harness_check.o harness_job.o
LDLIBS += $(LINK_ACLSHMEM) -lm
