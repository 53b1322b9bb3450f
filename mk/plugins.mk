# SPDX-License-Identifier: MIT
# Each plug-in is one source file around one outside library.

PLUGIN_DIR := $(BUILD)/lib/aclshmem

# $(call plugin,NAME,PKG-CONFIG MODULE,DEBIAN PACKAGE)
define plugin
ifneq ($$(call have,$(2)),)
PLUGINS += $$(PLUGIN_DIR)/aclshmem-$(1).so
$$(PLUGIN_DIR)/aclshmem-$(1).so $$(BUILD)/obj/lib/plugins/$(1).o: PLUGIN_MODULE := $(2)
else
LEFT_OUT += "the $(1) plug-in (needs $(3))"
endif
endef

$(eval $(call plugin,ucx,ucx,libucx-dev))
$(eval $(call plugin,tls,openssl,libssl-dev))
$(eval $(call plugin,pmix,pmix,libpmix-dev))
$(eval $(call plugin,mpi,mpi-c,libopenmpi-dev))

all: $(PLUGINS)

$(BUILD)/obj/lib/plugins/%.o: OBJ_CFLAGS = -Ilib -fPIC -fvisibility=hidden \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PLUGIN_MODULE)))

$(PLUGIN_DIR)/aclshmem-%.so: $(BUILD)/obj/lib/plugins/%.o $(BUILD)/obj/lib/base/text.o
	@mkdir -p $(@D)
	$(CC) -shared $(ALL_LDFLAGS) $^ $(shell $(PKG_CONFIG) --libs $(PLUGIN_MODULE)) -o $@
