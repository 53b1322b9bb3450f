# SPDX-License-Identifier: GPL-2.0-only

API := api api_exported api_cxx api_cxx_exported
MOVING_DATA := ordering streams
THREADED := $(MOVING_DATA) teams acl
OF_JOBS := heap setup settings misuse failures

TEST_GEN_PROGS := $(API) $(THREADED) $(OF_JOBS) confined engines process float16 huge idle soak
TEST_PROGS := examples.sh interface.sh models.sh

RUN_native := $(API) $(THREADED) $(OF_JOBS) confined process float16 soak $(TEST_PROGS)
RUN_guest := api TEST_PES=2:api_cxx_exported $(THREADED) $(OF_JOBS) confined process engines examples.sh \
	     $(addprefix ACLSHMEM_ENGINE=sdma:,api $(MOVING_DATA))
RUN_asan := $(API) $(THREADED) $(OF_JOBS) float16 examples.sh
RUN_tsan := $(THREADED)
RUN_arm64 := api ordering engines
RUN_bigmem := ACLSHMEM_ENGINE=sdma:huge TEST_FULL_SIZE=1:confined
RUN_slow := huge idle TEST_EVERY_FLOAT=1:float16 TEST_JOBS=1000:soak TEST_LARGE_MODELS=1:models.sh

include harness.mk
include ../area.mk

$(addprefix $(OUTPUT)/,$(API)): $(OUTPUT)/copy_model.o $(OUTPUT)/wait_model.o
$(OUTPUT)/ordering: $(OUTPUT)/copy_model.o
