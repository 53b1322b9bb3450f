#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Each example compares its result with a serial one, and says "ok" once for each comparison.
# shellcheck disable=SC2317 # check calls the function.
# shellcheck source-path=SCRIPTDIR/../runner
. ./tap.sh

says_ok() {
	local example=$1 pes=$2 times=$3 output

	output=$(../../bin/aclshmem-run -n "$pes" --timeout 120 "../../examples/$example") &&
		[ "$(grep -c "^$example: ok" <<<"$output")" = "$times" ]
}

for pes in 1 2 5; do
	check "moe on $pes PEs" says_ok moe "$pes" 1
	check "allgather_matmul on $pes PEs" says_ok allgather_matmul "$pes" 2
	check "kv_shuffle on $pes PEs" says_ok kv_shuffle "$pes" 1
done
finish
