#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2317 # check calls the functions.
. ./tap.sh

out=$(mktemp)
trap 'rm -f "$out"' EXIT

# ends_with STATUS TEXT COMMAND...
ends_with() {
	expected=$1 text=$2
	shift 2
	"$@" >"$out" 2>&1
	[ $? = "$expected" ] && grep -q -- "$text" "$out" && return
	sed 's/^/# /' "$out"
	return 1
}

refuses() {
	text=$1
	shift
	ends_with 2 "$text" ../../bin/aclshmem-perftest "$@"
}

# Two sizes, of three tests on three engines and two tests on two.
csv_has_every_figure() {
	../../bin/aclshmem-run -n "$1" ../../bin/aclshmem-perftest --csv -b '0.5 MiB' -m 1m >"$out" &&
		[ "$(head -n 1 "$out")" = test,engine,bytes,value,unit ] &&
		[ "$(awk -F, 'NF == 5 && $1 != "crossover-size" && $4 + 0 > 0' "$out" | wc -l)" = 26 ]
}

picks_tests_and_engines() {
	../../bin/aclshmem-perftest -c -t 'Latency, post' -e sdma -m 15 >"$out" &&
		[ "$(cut -d, -f1-3 "$out" | xargs)" = "test,engine,bytes latency,sdma,8 post,sdma,8" ]
}

cannot_write() {
	../../bin/aclshmem-perftest -t post -m 8 >/dev/full
}

check "--help" ends_with 0 '^Usage: aclshmem-perftest' ../../bin/aclshmem-perftest --help
check "--version" ends_with 0 '^aclshmem-perftest [0-9]' ../../bin/aclshmem-perftest --version
check "an unknown option" refuses 'see .*--help' --fast
check "an unknown test" refuses "no test 'speed'" -t latency,speed
check "an empty list" refuses 'at least one' -e ,
check "a size that is no size" refuses "not '12 parsecs'" -m '12 parsecs'
check "a size that splits a word" refuses 'multiple of 8' -b 12
check "sizes out of order" refuses 'below --min-size' -b 1k -m 64
check "a heap that is too small" ends_with 1 'raise ACLSHMEM_HEAP_SIZE' \
	env ACLSHMEM_HEAP_SIZE=4M ../../bin/aclshmem-perftest -m 2M
check "a full disk" ends_with 1 'cannot write' cannot_write
check "with no launcher it prints tables" ends_with 0 '^The copy queue' \
	../../bin/aclshmem-perftest -m 16
check "CSV on 2 PEs" csv_has_every_figure 2
check "CSV on 3 PEs" csv_has_every_figure 3
check "tests and engines can be picked" picks_tests_and_engines
finish
