# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Builds hello.c in $T as a user would, from whatever pkg-config finds, and runs it.
hello_source=$PWD/hello.c
unset MAKEFLAGS BUILD LD_LIBRARY_PATH

runs() {
	exits 0 aclshmem-run -n 3 --timeout 120 "$1"
	says '^sum 6 on '
}

build_with_cc() {
	# shellcheck disable=SC2046 # One word for each flag.
	cc -O2 -Wall -Werror "$hello_source" $(pkg-config --cflags --libs aclshmem) -o "$T/hello"
}

build_with_cmake() {
	cat >"$T/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.13)
project(hello C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ACLSHMEM REQUIRED IMPORTED_TARGET aclshmem)
add_executable(hello $hello_source)
target_link_libraries(hello PkgConfig::ACLSHMEM)
END
	cmake -S "$T" -B "$T/cmake"
	cmake --build "$T/cmake"
}

# Commits the checkout as it is now, and clones that into the given folder.
clone_checkout() {
	local git=(git --git-dir "$T/origin.git" --work-tree "$SRCTREE")

	git init -q --bare "$T/origin.git"
	(cd "$SRCTREE" && "${git[@]}" add -A)
	"${git[@]}" -c user.name=test -c user.email=test@example.org commit -qm Snapshot
	git clone -q "file://$T/origin.git" "$1"
}
