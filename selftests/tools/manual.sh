#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2016,SC2317 # Backquotes are Markdown's; tests are called by name.
# The manual and the docs agree with the product, and their code compiles.
. ./helpers.sh

[ -n "$SRCTREE" ] || skip_all "needs the source"
build=$(realpath ../..)
manual=$scratch/man
cd "$SRCTREE" || exit

the_manual_is_generated_without_complaint() {
	exits 0 man/generator/run "$manual" 0
	[ ! -s "$T/out" ]
	find "$manual" -type f -print0 | xargs -0 mandoc -T lint -W warning
}

every_exported_call_and_every_tool_has_a_page() {
	nm -D --defined-only "$build/lib/libaclshmem.so" |
		awk '$2 == "T" && !/aclshmemx_abi/ { sub(/@.*/, "", $3); print "man3/" $3 ".3" }' >"$T/pages"
	has_lines 449 "$T/pages"
	find "$build/bin" -type f -printf 'man1/%f.1\n' >>"$T/pages"
	(cd "$manual" && xargs ls >/dev/null) <"$T/pages"
}

a_typed_call_leads_to_its_prototype() {
	mandoc -T ascii -O width=200 "$manual/man3/aclshmem_int32_put.3" | sed 's/.\x08//g' >"$T/out"
	says 'void aclshmem_NAME_put\(TYPE \*dst, const TYPE \*src, size_t n,'
	says 'NAME is one of .*int32'
	says 'aclshmem_quiet\(3\)'
}

every_option_is_in_its_page() {
	for tool in "$build"/bin/*; do
		sed 's/\\-/-/g' "$manual/man1/${tool##*/}.1" >"$T/out"
		for option in $("$tool" --help | grep -oP '(?<= )--[a-z-]+'); do
			says "$option"
		done
	done
}

references_lead_to_pages() {
	find "$manual" -type f -exec cat {} + | sed 's/\\-/-/g' |
		sed -nE 's|^\.BR (acl[^ ]*) \(([0-9])\).*|man\2/\1.\2|p' >"$T/pages"
	has_lines 20 "$T/pages"
	(cd "$manual" && xargs ls >/dev/null) <"$T/pages"
}

the_settings_page_has_the_library_table() {
	man/generator/settings markdown >"$T/table"
	has_lines 10 "$T/table"
	grep '^| `.*` |.*|.*|.*|$' docs/settings.md | diff - "$T/table" ||
		{ echo "run: make docs" && false; }
}

# Writes each block of C or C++ to $T/FILE-LINE.c or .cpp.
extract_code() {
	awk -v folder="$T" '
		/^```/ && code { close(code); code = "" }
		code { print >code }
		/^```(c|cpp|c\+\+)$/ {
			name = FILENAME
			sub(/.*\//, "", name)
			code = folder "/" name "-" FNR ($0 == "```c" ? ".c" : ".cpp")
			printf "#line %d \"%s\"\n", FNR + 1, FILENAME >code
		}' ./*.md docs/*.md
	sed -n '/^#include <stdio.h>/,/^\.EE/ { /^\./d; s/\\e/\\/g; p }' man/aclshmem.7 >"$T/aclshmem.7.c"
}

compile() {
	local compiler=(cc -std=gnu11)

	[[ $1 = *.c ]] || compiler=(c++ -std=c++14)
	"${compiler[@]}" -Wall -Werror -Wno-unused -Iinclude -Iinclude/uapi "$@"
}

# A block is a program, definitions or statements. One with no #include takes the usual headers.
builds() {
	local headers=(-include{shmem.h,acl/acl.h,stdio.h,stdlib.h,string.h})

	! grep -q '^#include' "$1" || headers=()
	if grep -q '^int main(' "$1"; then
		compile "$1" "${headers[@]}" -L"$build/lib" -laclshmem -Wl,-rpath,"$build/lib" -lm -o "${1%.*}"
	elif ! compile "$1" "${headers[@]}" -fsyntax-only 2>"$T/out"; then
		sed -i -e '1i int statements(void) {' -e '$a return 0; }' "$1"
		compile "$1" "${headers[@]}" -fsyntax-only
	fi
}

the_code_in_the_docs_compiles_and_its_main_programs_run() {
	extract_code
	for block in "$T"/*.c*; do
		builds "$block" || broken+=" ${block##*/}"
	done
	[ -z "$broken" ] || { echo "do not compile:$broken" && false; }
	exits 0 "$run" -n 3 --timeout 60 "$T/aclshmem.7"
	says '^PE 0 got "hello from PE 2"$'
	for program in "$T"/{README.md,porting.md}-*; do
		[ ! -x "$program" ] || exits 0 "$run" -n 4 --timeout 60 "$program"
	done
}

try the_manual_is_generated_without_complaint
try every_exported_call_and_every_tool_has_a_page
try a_typed_call_leads_to_its_prototype
try every_option_is_in_its_page
try references_lead_to_pages
try the_settings_page_has_the_library_table
try the_code_in_the_docs_compiles_and_its_main_programs_run
finish
