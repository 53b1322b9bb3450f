#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2016,SC2317,SC2154 # Tests are called by name; helpers.sh sets $scratch.
# The README's two commands in a new Debian root, as a new user would type them.
. ./helpers.sh
. ./outside.sh

[ -n "$SRCTREE" ] || skip_all "needs the source"
[ "$(id -u)" = 0 ] || skip_all "debootstrap needs root"
# shellcheck source=/dev/null
. /etc/os-release
root=$scratch/root

# in_root COMMAND: its mounts and processes end with it. Not chroot, which a test would leave by
# entering a mount namespace.
in_root() {
	unshare --mount --pid --kill-child sh -ec '
		mount --bind "$1" "$1"
		mount -t proc proc "$1/proc"
		mount --rbind /dev "$1/dev"
		mount --rbind /sys "$1/sys"
		cd "$1"
		pivot_root . mnt
		cd /
		umount --lazy /mnt
		exec env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin \
			DEBIAN_FRONTEND=noninteractive sh -ec "$2"' - "$root" "$1"
}

# The package sources of this machine's own release, one "URI SUITE" on a line.
debian_sources() {
	apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Created-By: Packages' 'Origin: Debian' \
		'Component: main' | grep " $VERSION_CODENAME" | sort -u
}

a_new_root_gets_a_compiler_and_make() {
	debootstrap --variant=minbase "$VERSION_CODENAME" "$root" \
		"$(debian_sources | sed -n "s/ $VERSION_CODENAME$//p" | head -n 1)"
	debian_sources | sed 's/.*/deb & main/' >"$root/etc/apt/sources.list"
	cp /etc/hosts "$root/etc"
	printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
	echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/no-sync"
	in_root 'apt-get -qq update; apt-get -qq install --no-install-recommends gcc libc6-dev make'
	clone_checkout "$root/aclshmem"
}

make_demo_needs_nothing_else_and_no_root() {
	in_root 'chown -R nobody /aclshmem'
	exits 0 in_root 'cd /aclshmem; setpriv --reuid nobody --regid nogroup --clear-groups make demo'
	says memfd
}

# In the same checkout, where what the demo built without the optional libraries must not stay.
make_deps_test_passes() {
	exits 0 in_root 'cd /aclshmem; make deps test'
	tail -n 1 "$T/out" | grep -E '^[1-9][0-9]* passed, 0 failed$'
}

try a_new_root_gets_a_compiler_and_make
try make_demo_needs_nothing_else_and_no_root
try make_deps_test_passes
finish
