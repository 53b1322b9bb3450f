# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# TAP output for shell tests.
tap_count=0 tap_failed=0
echo "TAP version 13"

# check NAME COMMAND...
check() {
	tap_name=$1
	shift
	tap_count=$((tap_count + 1))
	"$@" || { tap_failed=1 && printf 'not '; }
	echo "ok $tap_count $tap_name"
}

skip_all() {
	echo "1..0 # SKIP $*"
	exit 4
}

finish() {
	echo "1..$tap_count"
	exit $tap_failed
}
