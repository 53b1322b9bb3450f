# SPDX-License-Identifier: MIT
# Installation, the manual and the Debian packages. docs/install.md lists what goes where.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man
UDEVDIR ?= $(PREFIX)/lib/udev/rules.d
DKMSDIR ?= /usr/src/aclshmem-$(VERSION)

.PHONY: install uninstall install-dkms uninstall-dkms man docs deb

TOOLS := aclshmem-run aclshmemctl aclshmem-perftest
UDEV_RULES := $(wildcard udev/*.rules)
HEADERS := $(wildcard include/*.h include/acl/*.h include/aclshmem/*.h)
UAPI_HEADER := include/uapi/linux/aclshmem.h
MAKE_MAN = CC='$(CC)' man/generator/run
# Starts a recipe that has the manual in $man. Under sudo, it leaves no file of root's in $(BUILD).
WITH_MAN = set -e; man=$$(mktemp -d); trap 'rm -rf "$$man"' EXIT; umask 022; \
	$(MAKE_MAN) "$$man" $(VERSION); cd "$$man"

# $(call run_path,FOLDER): the loader searches /usr by itself; elsewhere a program carries the path.
run_path = $(if $(filter /usr,$(PREFIX:/=)),,-Wl$(comma)-rpath$(comma)$(1) )
comma := ,

# $(call destination,FOLDER): quoted, absolute and below DESTDIR. make leaves "~" to the shell in
# some assignments and not in others.
expand_home = $(patsubst ~/%,$(HOME)/%,$(1))
absolute = $(if $(filter /%,$(firstword $(1))),,$(CURDIR)/)$(1)
located = $(call absolute,$(call expand_home,$(1)))
destination = '$(if $(DESTDIR),$(call located,$(DESTDIR)))$(call located,$(1))'

# aclshmem-perftest is linked again, to find the library in LIBDIR wherever that is.
install: all
	install -D -m 644 -t $(call destination,$(LIBDIR)) $(BUILD)/lib/$(SONAME) $(STATIC_LIBRARY)
	ln -sf $(SONAME) $(call destination,$(LIBDIR)/libaclshmem.so)
	$(if $(PLUGINS),install -D -m 644 -t $(call destination,$(LIBDIR)/aclshmem) $(PLUGINS))
	install -D -t $(call destination,$(BINDIR)) $(BUILD)/bin/aclshmem*
	umask 022; $(CC) $(ALL_LDFLAGS) -o $(call destination,$(BINDIR)/aclshmem-perftest) \
		$(PERFTEST_PARTS) -L$(BUILD)/lib -laclshmem $(call run_path,'$(call located,$(LIBDIR))')
	install -D -m 644 -t $(call destination,$(INCLUDEDIR)/aclshmem) include/*.h
	install -D -m 644 -t $(call destination,$(INCLUDEDIR)/aclshmem/acl) include/acl/*.h
	install -D -m 644 -t $(call destination,$(INCLUDEDIR)/aclshmem/aclshmem) include/aclshmem/*.h
	install -D -m 644 -t $(call destination,$(INCLUDEDIR)/linux) $(UAPI_HEADER)
	install -D -m 644 -t $(call destination,$(UDEVDIR)) $(UDEV_RULES)
	@printf '%s\n' 'libdir=$(call located,$(LIBDIR))' 'includedir=$(call located,$(INCLUDEDIR))' '' \
		'Name: aclshmem' 'Description: One-sided communication with the ACLSHMEM API' \
		'Version: $(VERSION)' 'Cflags: -I$${includedir}/aclshmem -I$${includedir}' \
		'Libs: -L$${libdir} $(call run_path,$${libdir})-laclshmem' \
		'Libs.private: -pthread -Wl,-rpath,$${libdir}/aclshmem' | sed '/dir=/s/ /\\ /g' | \
		install -D -m 644 /dev/stdin $(call destination,$(LIBDIR)/pkgconfig/aclshmem.pc)
	@$(WITH_MAN); mkdir -p $(call destination,$(MANDIR)); \
		cp -RP --remove-destination man? $(call destination,$(MANDIR))

# $(call remove,FOLDER,FILES)
remove = rm -f $(foreach file,$(2),$(call destination,$(1)/$(file)))

uninstall:
	$(call remove,$(BINDIR),$(TOOLS))
	$(call remove,$(LIBDIR),$(SONAME) libaclshmem.so libaclshmem.a pkgconfig/aclshmem.pc)
	rm -f $(call destination,$(LIBDIR))/aclshmem/aclshmem-*.so
	@$(call remove,$(INCLUDEDIR),linux/aclshmem.h $(HEADERS:include/%=aclshmem/%))
	$(call remove,$(UDEVDIR),$(notdir $(UDEV_RULES)))
	@$(WITH_MAN); for page in man?/*; do rm -f $(call destination,$(MANDIR))/"$$page"; done
	@rmdir $(call destination,$(LIBDIR)/aclshmem) $(foreach folder,/acl /aclshmem /, \
		$(call destination,$(INCLUDEDIR)/aclshmem$(folder))) 2>/dev/null || true

install-dkms:
	install -D -m 644 -t $(call destination,$(DKMSDIR)) $(KMOD_SOURCES) kmod/dkms.conf
	install -D -m 644 -t $(call destination,$(DKMSDIR)/uapi/linux) $(UAPI_HEADER)
	sed -i 's/#MODULE_VERSION#/$(VERSION)/' $(call destination,$(DKMSDIR)/dkms.conf)

uninstall-dkms:
	rm -rf $(call destination,$(DKMSDIR))

# Read with: man -M build/man aclshmem
man:
	rm -rf $(BUILD)/man
	$(MAKE_MAN) $(BUILD)/man $(VERSION)

# Brings the table in docs/settings.md up to date with lib/base/settings.h.
docs:
	CC='$(CC)' man/generator/settings markdown | \
		sed -i -e '/^| `.*` |.*|.*|.*|$$/d' -e '/^|---|---|---|---|$$/r /dev/stdin' docs/settings.md

# From a copy, since dpkg-buildpackage writes into the source and beside it.
deb:
	rm -rf $(BUILD)/deb
	mkdir -p $(BUILD)/deb/aclshmem-$(VERSION)
	cp -a $(filter-out build $(BUILD),$(wildcard *)) $(BUILD)/deb/aclshmem-$(VERSION)
	cd $(BUILD)/deb/aclshmem-$(VERSION) && env -u MAKEFLAGS -u BUILD dpkg-buildpackage -b -us -uc
	rm -rf $(BUILD)/deb/aclshmem-$(VERSION)
	@ls $(BUILD)/deb/*.deb
