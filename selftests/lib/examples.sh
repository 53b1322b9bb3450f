#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Runs the examples of the base API. Each checks its own result.
. ./tap.sh

# runs STATUS LINES PES EXAMPLE: the job ends with STATUS after LINES lines that say "ok".
runs() {
	output=$(../../bin/aclshmem-run --timeout 100 -n "$3" "../../examples/$4" 2>&1)
	status=$?
	[ "$status" = "$1" ] && [ "$(echo "$output" | grep -c "^$4: ok")" = "$2" ] && return
	printf 'status %s\n%s\n' "$status" "$output" | sed 's/^/# /'
	return 1
}

# Starting programs is slow when emulated.
[ -n "$VM_RIG" ] && counts=3 || counts='1 2 3 8'
for pes in $counts; do
	check "jacobi on $pes PEs" runs 0 1 "$pes" jacobi
	check "teams on $pes PEs" runs 0 1 "$pes" teams
	check "streams on $pes PEs" runs 0 "$pes" "$pes" streams
	check "launch on $pes PEs" runs 0 "$pes" "$pes" launch
	check "instances on $pes PEs" runs 0 $(((pes + 1) / 2)) "$pes" instances
	[ "$pes" = 1 ] || check "survive on $pes PEs" runs 137 $((pes - 1)) "$pes" survive
done
finish
