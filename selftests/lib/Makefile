# SPDX-License-Identifier: GPL-2.0-only

API := api api_exported api_cxx api_cxx_exported
MOVING_DATA := ordering streams storm
THREADED := $(MOVING_DATA) teams acl
OF_JOBS := heap setup environment misuse failures
# These measure or restrict the process, which a sanitizer would upset.
OF_PROCESSES := confined process
EVERYWHERE := $(API) $(THREADED) $(OF_JOBS)

TEST_GEN_PROGS := $(EVERYWHERE) $(OF_PROCESSES) engines float16 huge idle soak
TEST_PROGS := examples.sh interface.sh models.sh
with = $(addprefix $(1):,$(2))

RUN_native := $(EVERYWHERE) $(OF_PROCESSES) float16 soak $(TEST_PROGS)
RUN_guest := api engines $(OF_PROCESSES) examples.sh \
	     $(call with,TEST_PES=3,$(THREADED) $(OF_JOBS)) \
	     $(call with,TEST_PES=2:ACLSHMEM_ENGINE=sdma,api_cxx $(MOVING_DATA))
# Every PE count with both engines takes too long for "make test" when emulated.
RUN_bigmem := $(API) ordering streams teams heap misuse TEST_FULL_SIZE=1:confined TEST_JOBS=100:soak \
	      $(call with,ACLSHMEM_ENGINE=sdma,$(EVERYWHERE) huge)
RUN_arm64 := engines $(call with,TEST_PES=3,api $(MOVING_DATA) teams) \
	     $(call with,TEST_PES=2:ACLSHMEM_ENGINE=sdma,api $(MOVING_DATA))
RUN_asan := api api_cxx_exported $(THREADED) $(OF_JOBS) float16 examples.sh
RUN_tsan := $(THREADED)
RUN_slow := idle $(call with,TEST_TIMEOUT=900,huge TEST_ROUNDS=1000:storm TEST_EVERY_FLOAT=1:float16) \
	    TEST_JOBS=1000:soak \
	    TEST_LARGE_MODELS=1:models.sh

include harness.mk
include ../area.mk

$(addprefix $(OUTPUT)/,$(API)): $(OUTPUT)/copy_model.o $(OUTPUT)/wait_model.o
$(OUTPUT)/ordering: $(OUTPUT)/copy_model.o
