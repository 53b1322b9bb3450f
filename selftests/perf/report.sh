#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2317 # check calls the functions.
# The arithmetic of the benchmark's table, on times that are made up.
. ./tap.sh

[ -n "${SRCTREE-}" ] || skip_all "needs the source tree"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cat >"$work/times" <<END
aclshmem aclshmem p 2 3 0
aclshmem aclshmem p 2 2 0
peer slow p 2 100 0
peer fast p 2 16 0
limit limit p 2 0.5 0
aclshmem aclshmem p 8 1500 0
peer slow p 8 3000 0
aclshmem aclshmem busy 8+busy 150000 0
peer slow busy 8+busy 9000000 0
aclshmem aclshmem poll 2 140 0
limit limit poll 2 100 0
aclshmem aclshmem ring 2 500 480
peer fast ring 2 130 120
peer fast ring 2 1000 490
aclshmem aclshmem apart 2 130 120
peer fast apart 2 520 490
END
cat >"$work/rows" <<END
p 2 8x two PEs
p 8 2.5x eight PEs
busy 8+busy <100000 crowded
poll 2 1.5L poll
ring 2 2x ring
apart 2 - apart
lost 2 1x lost
END
awk -v mode=peers -v points="$work/points" -f "$SRCTREE/bench/report.awk" "$work/times" \
	"$work/rows" | tr -s ' ' >"$work/table"

has() {
	grep -qxF "$1" "$work/table"
}

check "the best round against the fastest peer" \
	has '| two PEs | 2.00 ns | 16.0 ns | 0.50 ns | 8.00x | - | 8x met | fast |'
check "a ratio below its goal" has '| eight PEs | 1.50 us | 3.00 us | - | 2.00x | - | 2.5x short | slow |'
check "a time above its goal" has '| crowded | 150 us | 9.00 ms | - | 60.0x | - | 100 us short | slow |'
check "a goal set by the limit" has '| poll | 140 ns | - | 100 ns | - | - | 1.5x limit met | |'
check "a row that did not run" has '| lost | - | - | - | - | - | not run | |'
check "like distances are compared" \
	has '| ring | 500 ns | 1.00 us | - | 2.00x | 490 ns | 2x met | fast |'
check "unlike distances are marked" has '| apart | 130 ns | 520 ns | - | 4.00x | mixed | | fast |'
check "times and limits do not count in the mean" has 'Geometric mean of 4 ratios: 3.36x'
finish
