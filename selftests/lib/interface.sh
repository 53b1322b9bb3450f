#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What the library exports, and that its headers compile cleanly. promised/ lists the API's names.
. ./tap.sh
[ -n "$SRCTREE" ] || skip_all "needs the source tree"
export LC_ALL=C
library=../../lib/libaclshmem.so
promised=$SRCTREE/selftests/lib/promised
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Succeeds if its input is empty, and otherwise shows it.
none() {
	! sed 's/^/# /' | grep .
}

names() {
	cat "$promised/$1.txt"
}

# One "KIND NAME@@VERSION" line for each symbol, without the version nodes themselves.
nm -D --defined-only "$library" | awk '$2 != "A" { print $2, $3 }' >"$work/symbols"
sed -n 's/^T \([^@]*\).*/\1/p' "$work/symbols" | sort >"$work/functions"
printf '#include <shmem.h>\n#include <acl/acl.h>\n' >"$work/both.h"

promised_are_exported() {
	[ "$(names functions | wc -l)" = 449 ] && names functions | comm -23 - "$work/functions" | none
}

all_are_versioned() {
	grep -Ev '^[TBD] (aclshmemx_abi[a-z0-9_]*@@ACLSHMEM_ABI_1|[A-Za-z0-9_]*@@ACLSHMEM_1)$' \
		"$work/symbols" | none
}

# public COMMAND...: the public headers declare every name that COMMAND prints.
public() {
	cc -E -P -I"$SRCTREE/include" "$work/both.h" | grep -o '[A-Za-z0-9_]*' | sort -u >"$work/words"
	"$@" | sort | comm -23 - "$work/words" | none
}

static_symbols() {
	nm -g --defined-only "${library%so}a" | awk 'NF == 3 { print $3 }'
}

needs_only_libc() {
	readelf -d "$library" | grep NEEDED | grep -v -e 'libc\.so' -e 'ld-linux' | none
}

# compiles COMPILER FLAG...: standard input, after the headers.
compiles() {
	"$@" -I"$SRCTREE/include" -include "$work/both.h" -Wall -Wextra -Wpedantic -Wshadow -Wundef \
		-Wcast-qual -Wconversion -Werror -fsyntax-only - 2>&1 | head -n 20 | none
}

headers_are_clean() {
	compiles "$@" -O0 <<<'extern int unit;' && compiles "$@" -O2 <<<'extern int unit;'
}

inside_extern_c() {
	c++ -std=c++14 -O2 -I"$SRCTREE/include" -fsyntax-only -xc++ - <<<"extern \"C\" {
#include \"$work/both.h\"
}"
}

# The preprocessor turns each line "old new" into the same name twice.
aliases_expand_to_their_targets() {
	names aliases | cc -E -P -I"$SRCTREE/include" -imacros "$work/both.h" - |
		grep "^[^# ]" >"$work/pairs"
	[ "$(wc -l <"$work/pairs")" = 182 ] &&
		awk '{ gsub(/ /, ""); h = length($0) / 2 } substr($0, 1, h) != substr($0, h + 1)' \
			"$work/pairs" | none
}

# A using-declaration takes functions, templates and types alike.
names_exist_in_cxx() {
	{
		names generics
		names aliases | awk '$1 !~ /^[A-Z_]*$/ { print $1 }'
	} | sed 's/.*/namespace check { using ::&; }/' | compiles c++ -xc++ -std=c++14
}

generics_exist_in_c() {
	names generics | sed 's/.*/#ifndef &\n#error &\n#endif/' | compiles cc -xc -std=c11
}

# All areas count, so those that this run has left out are built first.
uncalled_functions() {
	local makefile area

	for makefile in "$SRCTREE"/selftests/*/Makefile; do
		grep -q 'harness.mk\|LINK_ACLSHMEM' "$makefile" || continue
		area=$(basename "$(dirname "$makefile")")
		[ -d "../$area" ] || make -s -C "$SRCTREE/selftests/$area" BUILD="$(realpath ../..)" \
			STAGE=native stage >/dev/null || return
	done
	find .. -name '*.o' -exec nm -u {} + | awk '{ print $2 }' | sort -u |
		comm -13 - "$work/functions" >"$work/uncalled"
	echo "# $(wc -l <"$work/uncalled") of $(wc -l <"$work/functions") functions are not called"
	none <"$work/uncalled"
}

# called_by OBJECT
called_by() {
	nm -u "$1" | grep -E ' aclshmem_[a-z0-9]*_([pg]|atomic_.*)$'
}

small_calls_are_inline() {
	{ called_by api.o; called_by api_cxx.o; } | none && called_by api_exported.o >/dev/null
}

links_statically() {
	cc -O2 -I"$SRCTREE/include" "$SRCTREE/examples/jacobi.c" "${library%so}a" -pthread \
		-o "$work/jacobi" && ../../bin/aclshmem-run -n 2 "$work/jacobi" >/dev/null
}

# Pieces of the messages in the first column of the page's tables.
troubleshooting_quotes_real_messages() {
	cat "$SRCTREE"/lib/*/*.[ch] >"$work/source"
	# shellcheck disable=SC2016 # Markdown's backquotes.
	sed -n '/^## Another/,$s/^| \(`[^|]*`\) |.*/\1/p' "$SRCTREE/docs/troubleshooting.md" |
		sed 's/`, `\| *… */\n/g; s/`//g' | while read -r words; do
		grep -qF -- "$words" "$work/source" || echo "no message has: $words"
	done | none
}

check "every promised function is exported" promised_are_exported
check "every export has a version" all_are_versioned
check "the shared library exports only public names" public sed 's/^. //; s/@.*//' "$work/symbols"
check "the static library exports only public names" public static_symbols
check "the library needs only libc" needs_only_libc
for compiler in 'gcc -xc -std=c11' 'clang -xc -std=c11' 'g++ -xc++ -std=c++14' \
	'clang++ -xc++ -std=c++14' 'g++ -xc++ -std=c++20'; do
	# shellcheck disable=SC2086 # A command and its flags.
	check "the headers are clean under $compiler" headers_are_clean $compiler
done
check 'the headers work inside extern "C"' inside_extern_c
check "every alias expands to its target" aliases_expand_to_their_targets
check "every alias and generic name exists in C++" names_exist_in_cxx
check "every generic name is a macro in C" generics_exist_in_c
check "p, g and atomics are inline" small_calls_are_inline
check "a program runs with the static library" links_statically
check "the selftests call every exported function" uncalled_functions
check "docs/troubleshooting.md quotes real messages" troubleshooting_quotes_real_messages
finish
