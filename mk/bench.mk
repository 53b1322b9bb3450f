# SPDX-License-Identifier: MIT
# The benchmark is one source, built for us, for the bare limit and for each Open MPI that is found.
# OPENMPI5=PREFIX adds a second Open MPI, such as conda-forge's. BENCH_ARGS go to bench/run.
# PUBLISH=1 also writes the results into docs/performance.md.

BENCH := $(BUILD)/bench
BENCH_CORE := bench/main.c bench/distance.c bench/measure.c
BENCH_SOURCES := $(BENCH_CORE) $(wildcard bench/works/*.c)
BENCH_HEADERS := $(wildcard bench/*.h bench/*/*.h)
# Plain -O2, whatever CFLAGS the library has.
BENCH_FLAGS = -std=gnu11 -O2 -g $(WARNINGS) -pthread -D_GNU_SOURCE
BENCH_RUN = BUILD=$(BUILD) bench/run
publish = $(if $(PUBLISH),| BUILD=$(BUILD) bench/publish $(1))

$(BENCH)/templates.o: bench/extras/templates.cpp $(BENCH_HEADERS) $(LIBRARY)
	@mkdir -p $(@D)
	$(CXX) -std=c++14 -O2 -g $(WARNINGS) -fno-exceptions -Iinclude -c $< -o $@

$(BENCH)/aclshmem: $(BENCH_SOURCES) $(wildcard bench/extras/*.c) $(BENCH)/templates.o \
		   $(BENCH_HEADERS) $(LIBRARY)
	$(CC) $(BENCH_FLAGS) -Iinclude $(filter %.c %.o,$^) $(LINK_ACLSHMEM) -o $@

$(BENCH)/bare: $(BENCH_SOURCES) $(wildcard bench/api/bare*.c) lib/base/copy.c lib/base/cpu.c \
	       $(BENCH_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(BENCH_FLAGS) -O3 -march=native -DBENCH_BARE -Ilib $(filter %.c,$^) -o $@

# $(call bench_peer,NAME,FOLDER OF ITS oshcc)
define bench_peer
$(BENCH)/$(1)/shmem: $(BENCH_SOURCES)
$(BENCH)/$(1)/mpi: $(BENCH_CORE) bench/works/collectives.c
$(BENCH)/$(1)/mpi: PEER_FLAGS := -DBENCH_MPI
$(BENCH)/$(1)/shmem $(BENCH)/$(1)/mpi: bench/api/openshmem.c $(BENCH_HEADERS)
	@mkdir -p $$(@D)
	OSHMEM_CC='$(CC)' $(2)/oshcc $(BENCH_FLAGS) -DBENCH_OPENSHMEM $$(PEER_FLAGS) \
		$$(filter %.c,$$^) -o $$@
	echo $(2)/oshrun >$$(@D)/oshrun
bench-programs: $(BENCH)/$(1)/shmem $(BENCH)/$(1)/mpi
endef

OSHCC := $(firstword $(wildcard $(addsuffix /oshcc,$(subst :, ,$(PATH)))))
$(if $(OSHCC),$(eval $(call bench_peer,ompi,$(OSHCC:/oshcc=))))
$(if $(OPENMPI5),$(eval $(call bench_peer,ompi5,$(abspath $(OPENMPI5))/bin)))

.PHONY: bench bench-programs bench-wide bench-guest

bench-programs: all $(BENCH)/aclshmem $(BENCH)/bare
	@$(if $(OSHCC),:,echo "left out: the peer (needs libopenmpi-dev and openmpi-bin)")

bench: bench-programs
	@$(BENCH_RUN) $(BENCH_ARGS) $(call publish,main)

bench-wide: bench-programs
	@$(BENCH_RUN) --wide $(BENCH_ARGS) $(call publish,wide)

bench-guest: bench-programs
	@selftests/vm/run --memory 4G --timeout 1200 -- env $(BENCH_RUN) \
		--backends $(BENCH_ARGS) $(call publish,backends)
