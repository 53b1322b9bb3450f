# SPDX-License-Identifier: MIT
# libaclshmem, shared and static, from the same objects.

SONAME := libaclshmem.so.1
STATIC_LIBRARY := $(BUILD)/lib/libaclshmem.a
LIB_SOURCES := $(wildcard $(patsubst %,lib/%/*.c,base transport bootstrap core collective tile mc2 api))
LIB_OBJECTS := $(call objects,$(LIB_SOURCES))
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

all: $(LIBRARY) $(STATIC_LIBRARY)

$(LIB_OBJECTS): OBJ_CFLAGS += -Ilib -fPIC -fvisibility=hidden -fno-semantic-interposition -fno-plt

# nodelete: the library's threads and exit handler must outlive a dlclose.
$(BUILD)/lib/$(SONAME): $(LIB_OBJECTS) lib/aclshmem.map
	@mkdir -p $(@D)
	$(CC) -shared $(ALL_LDFLAGS) -Wl,-soname,$(SONAME),--version-script=lib/aclshmem.map \
		-Wl,-z,nodelete,-z,relro,-z,now -o $@ $(LIB_OBJECTS)

$(LIBRARY): $(BUILD)/lib/$(SONAME)
	ln -sf $(SONAME) $@

# One object with its hidden symbols made local, so that they cannot clash with a program's.
$(STATIC_LIBRARY): $(LIB_OBJECTS)
	@mkdir -p $(@D)
	$(CC) -r -nostdlib -o $(BUILD)/obj/aclshmem.o $^
	$(OBJCOPY) --localize-hidden $(BUILD)/obj/aclshmem.o
	rm -f $@
	$(AR) rcs $@ $(BUILD)/obj/aclshmem.o
