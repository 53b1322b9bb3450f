#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2317,SC2154 # Tests are called by name; helpers.sh sets $scratch.
# Builds the Debian packages, then runs itself in a guest to install, use and purge them.
. ./helpers.sh
. ./outside.sh

make_deb_builds_the_packages() {
	clone_checkout "$scratch/clone"
	DEB_BUILD_OPTIONS=parallel=$(nproc) make -C "$scratch/clone" deb
	mv "$scratch/clone/build/deb" "$scratch"
	ls "$scratch"/deb/{libaclshmem1,libaclshmem-dev,libaclshmem-plugins,aclshmem-tools,aclshmem-dkms}_*.deb
}

lintian_finds_no_error() {
	lintian --fail-on error "$scratch"/deb/*.changes
}

the_packages_work_in_a_guest() {
	exits 0 "$SRCTREE/selftests/vm/run" --no-module --timeout 2400 --env PACKAGES="$scratch/deb" -- \
		env -C "$PWD" ./packages.sh
	says '^1\.\.5$'
}

# Where DKMS and the maintainer scripts could leave something.
named_files() {
	find /etc /usr/src /usr/local /var/lib/dkms /var/lib/dpkg /lib/modules/ /lib/udev/ -maxdepth 5 \
		-name kernel -prune -o -path '/usr/local/*/*/*' -prune -o -name '*aclshmem*' -print | sort
}

DKMS_builds_the_module() {
	named_files >"$scratch/before"
	/lib/systemd/systemd-udevd --daemon
	# Indexing the host's manual would take minutes here.
	rm -f /var/lib/man-db/auto-update
	dpkg -i "$PACKAGES"/*.deb
	dkms status aclshmem | grep "$(uname -r).*installed"
}

modprobe_gives_the_device_to_the_group() {
	modprobe aclshmem
	udevadm settle
	[ "$(stat -c '%G %a' /dev/aclshmem)" = "aclshmem 660" ]
}

a_member_of_the_group_runs_on_the_device() {
	build_with_cc
	exits 0 setpriv --reuid 65534 --regid 65534 --groups aclshmem aclshmem-run -n 3 "$T/hello"
	[ "$(<"$T/out")" = "sum 6 on device" ]
	exits 0 as_nobody aclshmem-run -n 3 "$T/hello"
	says 'sum 6 on memfd'
	says 'group'
	as_nobody aclshmemctl engines
}

a_program_builds_with_CMake() {
	build_with_cmake
	runs "$T/cmake/hello"
}

purge_leaves_nothing() {
	local packages=(libaclshmem1 libaclshmem-dev libaclshmem-plugins aclshmem-tools aclshmem-dkms)

	rmmod aclshmem
	dpkg -L "${packages[@]}" | grep '^/.*aclshmem' >"$T/files"
	dpkg --purge "${packages[@]}"
	while read -r file; do
		[ ! -e "$file" ]
	done <"$T/files"
	named_files | diff "$scratch/before" -
	exits 2 getent group aclshmem
	exits 1 modprobe aclshmem
}

if [ -n "$PACKAGES" ] && [ -n "$VM_RIG" ]; then
	try DKMS_builds_the_module
	try modprobe_gives_the_device_to_the_group
	try a_member_of_the_group_runs_on_the_device
	try a_program_builds_with_CMake
	try purge_leaves_nothing
else
	[ -n "$SRCTREE" ] || skip_all "needs the source"
	try make_deb_builds_the_packages
	try lintian_finds_no_error
	try the_packages_work_in_a_guest
fi
finish
