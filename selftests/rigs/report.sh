#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The runner counts every kind of failure, and never counts a skip as a pass.
# shellcheck source=selftests/runner/tap.sh
. ./tap.sh
[ -n "${SRCTREE-}" ] || skip_all "needs the source tree"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/selftests/area"
echo "area A=1:B=2:program" >"$work/plan"
echo timeout=300 >"$work/selftests/area/settings"

# counts "PASSED FAILED SKIPPED" SCRIPT [PROGRAMS]
counts() {
	printf '#!/bin/sh\n%s\n' "$2" >"$work/selftests/area/program"
	chmod +x "$work/selftests/area/program"
	: >"$work/totals"
	"$SRCTREE/selftests/runner/execute" "$work" "$work/plan" 1 2>/dev/null |
		"$SRCTREE/selftests/runner/report" "${3:-1}" "$work/totals" >/dev/null
	[ "$(xargs <"$work/totals")" = "$1" ]
}

check "passes" counts "2 0 0" 'echo 1..2; echo ok 1; echo ok 2'
# shellcheck disable=SC2016
check "settings reach the program" counts "1 0 0" '[ "$A$B" = 12 ] && echo ok 1'
check "not ok with status 0" counts "1 1 0" 'echo ok 1; echo not ok 2'
check "bad status after ok" counts "1 1 0" 'echo ok 1; exit 1'
check "killed" counts "1 1 0" 'echo ok 1; kill -9 $$'
check "fewer results than planned" counts "1 1 0" 'echo 1..2; echo ok 1'
check "no results" counts "0 1 0" 'true'
check "skipped test" counts "1 0 1" 'echo ok 1; echo "ok 2 name # SKIP why"'
check "skipped program" counts "0 0 1" 'echo "1..0 # SKIP why"; exit 4'
check "programs that never ran" counts "1 0 0 0 2 0" 'echo ok 1' 3
echo timeout=1 >"$work/selftests/area/settings"
check "timeout" counts "0 1 0" 'exec sleep 60'
finish
