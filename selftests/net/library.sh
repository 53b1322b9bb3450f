#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The selftests that $PROGRAMS names, with each PE on the host that $LAYOUT gives: by default, the
# library's own, as 2 hosts with 2 PEs each.
# shellcheck source-path=SCRIPTDIR source-path=SCRIPTDIR/../runner
. ./hosts.sh
. ./tap.sh

IFS=', ' read -ra layout <<<"${LAYOUT:-0,0,1,1}"
# The switch is up only with a second host on it.
make_hosts $(($(printf "%s\n" 1 "${layout[@]}" | sort -n | tail -n 1) + 1)) || skip_all 'needs veth and bridge devices'

passes() {
	local -x WORLD_SIZE=${#layout[@]} MASTER_ADDR=10.9.0.1 MASTER_PORT=29500 RANK
	local pids=() pid status=0

	for RANK in "${!layout[@]}"; do
		on "${layout[RANK]}" timeout 280 "../$1" >"$work/$RANK.log" 2>&1 &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do wait "$pid" || status=1; done
	echo "# $1: $(grep '^ok' "$work/0.log" | grep -vc SKIP) tests passed"
	[ "$status" = 0 ] && grep -q '^ok' "$work/0.log" && return
	tail -n 8 "$work"/*.log | sed 's/^/# /'
	return 1
}

suite=(lib/{api,teams,heap,streams,ordering})
[ "${SUITE:-}" != collective ] ||
	suite=(collective/{properties,rules,tiles,scheduler,mc2_data,mc2_client})
for program in ${PROGRAMS:-${suite[@]}}; do
	check "$program" passes "$program"
done
finish
