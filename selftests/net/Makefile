# SPDX-License-Identifier: GPL-2.0-only
# The rendezvous and the network transport, on loopback and in namespaces that the tests make.
PKG_CONFIG ?= pkg-config
HAVE_MPI := $(shell $(PKG_CONFIG) --exists mpi-c && echo yes)

TEST_GEN_PROGS := parser
TEST_GEN_PROGS_EXTENDED := pe stranger transport $(if $(HAVE_MPI),communicators)
TEST_PROGS := one_host.sh many_hosts.sh launchers.sh library.sh soft_roce.sh
TEST_FILES := hosts.sh jobs.sh
CFLAGS += -I$(TOP)/lib
LDLIBS += $(LINK_ACLSHMEM)

RUN_native := parser one_host.sh many_hosts.sh launchers.sh library.sh
RUN_asan := parser
RUN_slow := soft_roce.sh

vpath bootstrap/%.c ../../lib

include ../area.mk

$(OUTPUT)/parser: $(OUTPUT)/bootstrap/wire.o
$(OUTPUT)/communicators.o: CFLAGS += $(shell $(PKG_CONFIG) --cflags mpi-c)
$(OUTPUT)/communicators: LDLIBS += $(shell $(PKG_CONFIG) --libs mpi-c)
