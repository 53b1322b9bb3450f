# SPDX-License-Identifier: MIT
# The library's examples, and the demo.

EXAMPLES := $(addprefix $(BUILD)/examples/,jacobi teams streams launch instances survive \
	      moe allgather_matmul kv_shuffle)

$(EXAMPLES): $(BUILD)/examples/%: $(BUILD)/obj/examples/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(ALL_LDFLAGS) -o $@ $< $(LINK_ACLSHMEM)

all: $(EXAMPLES)

.PHONY: demo

demo: $(BUILD)/bin/aclshmem-run $(BUILD)/examples/jacobi
	$(BUILD)/bin/aclshmem-run -n 4 $(BUILD)/examples/jacobi
