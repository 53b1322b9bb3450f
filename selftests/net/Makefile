# SPDX-License-Identifier: GPL-2.0-only
# The rendezvous and the network transport, on loopback and in namespaces that the tests make.
PKG_CONFIG ?= pkg-config
HAVE_MPI := $(shell $(PKG_CONFIG) --exists mpi-c && echo yes)

TEST_GEN_PROGS := parser
TEST_GEN_PROGS_EXTENDED := crowd pe stranger transport $(if $(HAVE_MPI),communicators)
TEST_PROGS := one_host.sh many_hosts.sh launchers.sh library.sh scale.sh soft_roce.sh
TEST_FILES := hosts.sh jobs.sh
CFLAGS += -I$(TOP)/lib
LDLIBS += $(LINK_ACLSHMEM)

RUN_native := parser one_host.sh many_hosts.sh launchers.sh library.sh scale.sh
RUN_asan := parser ONLY_CASE=transport:many_hosts.sh ONLY_CASE=bundle:scale.sh
RUN_slow := SUITE=collective:library.sh SUITE=collective:LAYOUT=0,1,0,2,0:library.sh \
	SUITE=collective:LAYOUT=0,0,0:ACLSHMEM_ENGINE=roce:library.sh HOSTS=17:scale.sh soft_roce.sh

include ../area.mk

# The library hides these, so its own objects are linked in.
LIB_OBJECTS = $(patsubst $(TOP)/%.c,$(BUILD_DIR)/obj/%.o,$(wildcard $(addprefix $(TOP)/lib/,$(1))))
$(OUTPUT)/parser: $(call LIB_OBJECTS,bootstrap/wire.c)
$(OUTPUT)/crowd: $(call LIB_OBJECTS,base/*.c bootstrap/*.c)
$(OUTPUT)/crowd: LDLIBS = -Wl,-rpath,'$$ORIGIN/../../lib/aclshmem'
$(OUTPUT)/communicators.o: CFLAGS += $(shell $(PKG_CONFIG) --cflags mpi-c)
$(OUTPUT)/communicators: LDLIBS += $(shell $(PKG_CONFIG) --libs mpi-c)

# library.sh and soft_roce.sh run other areas' programs.
BORROWED_native := lib/api lib/teams lib/heap lib/streams lib/ordering
BORROWED_slow := lib/teams lib/heap \
	$(addprefix collective/,properties rules tiles scheduler mc2_data mc2_client)
.PHONY: borrowed
stage: borrowed
borrowed:
	@for program in $(BORROWED_$(STAGE)); do \
		$(MAKE) -s -C ../$${program%/*} $(BUILD_DIR)/selftests/$$program || exit; \
	done
