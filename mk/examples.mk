# SPDX-License-Identifier: MIT
# The examples of the base API, and the demo.

BASE_EXAMPLES := $(addprefix $(BUILD)/examples/,jacobi teams streams launch instances survive)

$(BASE_EXAMPLES): $(BUILD)/examples/%: $(BUILD)/obj/examples/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(ALL_LDFLAGS) -o $@ $< $(LINK_ACLSHMEM)

all: $(BASE_EXAMPLES)

.PHONY: demo

demo: $(BUILD)/bin/aclshmem-run $(BUILD)/examples/jacobi
	$(BUILD)/bin/aclshmem-run -n 4 $(BUILD)/examples/jacobi
