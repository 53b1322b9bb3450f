# SPDX-License-Identifier: MIT
# The kernel module, and the two programs that use it without the library.

KDIR ?= /lib/modules/$(shell uname -r)/build
# Where aclshmem.ko is built. Kbuild writes beside the sources, so another folder gets links to them.
KMOD_BUILD ?= kmod
KMOD_SOURCES := kmod/Kbuild $(filter-out %.mod.c,$(wildcard kmod/*.[ch]))

.PHONY: kmod
kmod:
	@test -f $(KDIR)/Makefile || { \
		echo "no kernel headers in $(KDIR): install them, or name them with KDIR=" >&2; exit 1; }
ifneq ($(abspath $(KMOD_BUILD)),$(abspath kmod))
	@mkdir -p $(KMOD_BUILD)
	@ln -sf $(abspath $(KMOD_SOURCES)) $(KMOD_BUILD)
endif
	$(MAKE) -C $(KDIR) M=$(abspath $(KMOD_BUILD)) modules

clean::
	rm -f kmod/*.o kmod/*.ko kmod/*.mod kmod/*.mod.c kmod/.*.cmd kmod/.*.o kmod/.*.d \
		kmod/Module.symvers kmod/modules.order

RAW_PROGRAMS := $(BUILD)/examples/raw_queue $(BUILD)/bench/queue
all: $(RAW_PROGRAMS)

$(call objects,examples/raw_queue.c bench/queue.c): OBJ_CFLAGS = -Iinclude/uapi
$(RAW_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o
	@mkdir -p $(@D)
	$(CC) $(ALL_LDFLAGS) $< -o $@

# On a loaded module. In a guest: selftests/vm/run -- build/bench/queue
.PHONY: bench-queue
bench-queue: $(BUILD)/bench/queue
	$<
