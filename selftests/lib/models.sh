#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Has spin search every interleaving of the models, and find the fault in each broken variant.
. ./tap.sh
[ -n "$SRCTREE" ] || skip_all "needs the source tree"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$SRCTREE"/selftests/lib/models/*.pml "$work" && cd "$work" || exit

# search MODEL DEFINITION...
search() {
	local model=$1

	shift
	rm -f result
	spin "${@/#/-D}" -a "$model.pml" >&2 &&
		cc -O$((TEST_LARGE_MODELS ? 2 : 0)) -w -DSAFETY -DNOFAIR -DCOLLAPSE -o pan pan.c && ./pan -m1000000 >result
}

holds() {
	search "$@" && sed -n 's/^ *\(.* states\), stored.*/# \1/p' result &&
		grep -q 'errors: 0$' result && ! grep -q 'too small\|not completed' result && return
	sed 's/^/# /' result
	return 1
}

# fails_with TEXT MODEL DEFINITION...
fails_with() {
	search "${@:2}"
	grep -q "^pan:1: $1" result
}

hang='invalid end state'
check "barrier of 2 members, 6 rounds" holds barrier CPUS=2 ROUNDS=6
check "barrier with stamps" holds barrier CPUS=2 ROUNDS=$((TEST_LARGE_MODELS ? 9 : 4)) STAMPS
check "barrier of 3 members" holds barrier CPUS=3 ROUNDS=$((TEST_LARGE_MODELS ? 3 : 1))
for fault in NO_MEMBARRIER NO_SECOND_LOOK ONE_WORD; do
	check "barrier with $fault hangs" fails_with "$hang" barrier CPUS=2 ROUNDS=3 $fault
done
check "barrier with SHORT_NUMBER releases early" \
	fails_with 'assertion violated' barrier CPUS=2 ROUNDS=3 SHORT_NUMBER
check "barrier with stamps and NO_REFRESH releases early" \
	fails_with 'assertion violated' barrier CPUS=2 ROUNDS=9 STAMPS NO_REFRESH
check "biased lock of 2 threads" holds biased_lock CPUS=2 TURNS=3
check "biased lock of 3 threads" holds biased_lock CPUS=3 TURNS=1
for fault in NO_MEMBARRIER NO_SECOND_LOOK; do
	check "biased lock with $fault lets two in" \
		fails_with 'assertion violated' biased_lock CPUS=2 TURNS=1 $fault
done
check "biased lock with NO_WAKE hangs" fails_with "$hang" biased_lock CPUS=2 TURNS=1 NO_WAKE
for sleep in FUTEX DEVICE; do
	check "$sleep wakes one thread" holds wake SLEEPERS=1 PUTS=3 $sleep
	check "$sleep wakes two threads" holds wake SLEEPERS=2 PUTS=$((TEST_LARGE_MODELS ? 2 : 1)) $sleep
done
for fault in NO_MEMBARRIER NO_SECOND_LOOK NO_REARM; do
	check "wake with $fault is lost" fails_with "$hang" wake SLEEPERS=1 PUTS=2 DEVICE $fault
done
check "wake with LATE_COUNT is lost" fails_with "$hang" wake SLEEPERS=2 PUTS=1 DEVICE LATE_COUNT
finish
