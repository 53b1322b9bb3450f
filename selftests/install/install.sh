#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2317,SC2154 # Tests are called by name; helpers.sh sets $scratch.
# git clone, make install, and a program built outside the checkout.
. ./helpers.sh
. ./outside.sh

[ -n "$SRCTREE" ] || skip_all "needs the source"
clone=$scratch/clone prefix=$scratch/prefix
export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig

files_in() {
	find "$1" ! -type d -printf '%P\n' | sort
}

a_clone_installs_and_stays_clean() {
	clone_checkout "$clone"
	(umask 077 && make -s -C "$clone" -j"$(nproc)" install PREFIX="$prefix")
	[ -z "$(git -C "$clone" status --porcelain)" ]
	[ -z "$(find "$prefix"/* ! -perm -o=r)" ]
	readelf -d "$prefix/lib/libaclshmem.so" | grep -F 'soname: [libaclshmem.so.1]'
	ls "$prefix"/lib/udev/rules.d/*aclshmem.rules "$prefix"/lib/aclshmem/aclshmem-{ucx,tls,pmix,mpi}.so
	# From here on, nothing may lean on the build.
	mv "$clone" "$clone.away"
}

a_program_builds_with_cc() {
	build_with_cc
	runs "$T/hello"
}

a_program_builds_with_CMake() {
	build_with_cmake
	runs "$T/cmake/hello"
}

a_program_links_the_static_library() {
	# shellcheck disable=SC2046 # One word for each flag.
	cc hello.c $(pkg-config --static --cflags --libs aclshmem | sed 's/-laclshmem/-l:libaclshmem.a/') \
		-o "$T/hello"
	[ "$(ldd "$T/hello" | grep -c libaclshmem)" = 0 ]
	runs "$T/hello"
}

a_plug_in_is_found_without_any_setting() {
	build_with_cc
	export ACLSHMEM_ENGINE=roce UCX_TLS=tcp UCX_NET_DEVICES=lo
	LD_DEBUG=files LD_DEBUG_OUTPUT=$T/loader runs "$T/hello"
	grep -q "calling init: $prefix/lib/aclshmem/aclshmem-ucx.so" "$T"/loader.*
}

the_tools_and_the_manual_work() {
	for tool in aclshmem-run aclshmemctl aclshmem-perftest; do
		"$prefix/bin/$tool" --version
		man -M "$prefix/share/man" -w "$tool"
	done
	man -M "$prefix/share/man" aclshmem_int32_put | grep -F "void aclshmem_NAME_put("
}

DESTDIR_stages_the_same_files() {
	make -s -C "$clone.away" install DESTDIR="$T/a b" PREFIX=/usr
	diff <(files_in "$prefix") <(files_in "$T/a b/usr")
	exits 1 grep -rl "$T" "$T/a b"
	[ "$(PKG_CONFIG_PATH="$T/a b/usr/lib/pkgconfig" pkg-config --libs aclshmem | xargs)" = -laclshmem ]
	make -s -C "$clone.away" uninstall DESTDIR="$T/a b" PREFIX=/usr
	[ -z "$(files_in "$T/a b")" ]
}

the_tools_find_the_library_in_any_LIBDIR() {
	make -s -C "$clone.away" install PREFIX="$T/a b" LIBDIR="$T/a b/lib64"
	ldd "$T/a b/bin/aclshmem-perftest" | grep -F "$T/a b/lib64/libaclshmem.so.1"
	"$T/a b/bin/aclshmem-perftest" --test post --max-size 8
}

the_selftests_run_the_kselftest_way() {
	exits 0 make -s -C "$clone.away/selftests" -j"$(nproc)" run_tests TARGETS=kernels
	says '^ok [0-9]+ selftests: kernels: copy$'
}

installed_selftests_run_on_a_loaded_module() {
	make -s -C "$clone.away/selftests" -j"$(nproc)" install TARGETS=driver INSTALL_PATH="$T/tests"
	exits 0 "$SRCTREE/selftests/vm/run" -- "$T/tests/selftests/run_kselftest.sh" \
		-t driver:ops -t driver:raw_queue.sh
	says '^ok 1 selftests: driver: ops$'
	says '^ok 2 selftests: driver: raw_queue.sh$'
	never_says SKIP
}

uninstall_removes_only_its_own_files() {
	touch "$prefix"/{bin/aclshmem-mine,include/aclshmem/mine.h}
	make -s -C "$clone.away" uninstall PREFIX="$prefix"
	[ "$(files_in "$prefix" | xargs)" = "bin/aclshmem-mine include/aclshmem/mine.h" ]
}

try a_clone_installs_and_stays_clean
try a_program_builds_with_cc
try a_program_builds_with_CMake
try a_program_links_the_static_library
try a_plug_in_is_found_without_any_setting
try the_tools_and_the_manual_work
try DESTDIR_stages_the_same_files
try the_tools_find_the_library_in_any_LIBDIR
try the_selftests_run_the_kselftest_way
try installed_selftests_run_on_a_loaded_module
try uninstall_removes_only_its_own_files
finish
