#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# vm/run passes on the command's status, and fails when the guest does.
# shellcheck source=selftests/runner/tap.sh
. ./tap.sh
[ -n "${SRCTREE-}" ] || skip_all "needs the source tree"

# exits STATUS ARGUMENT...
exits() {
	"$SRCTREE/selftests/vm/run" "${@:2}" >/dev/null 2>&1
	[ $? = "$1" ]
}

# shellcheck disable=SC2016
check "arguments and status arrive" exits 7 -- sh -c '[ "$1" = "a'\'' \$b" ] && exit 7' sh "a' \$b"
check "a kernel warning fails" exits 125 -- sh -c 'echo "<4>WARNING: planted" >/dev/kmsg'
check "a panic fails" exits 125 -- sh -c 'echo c >/proc/sysrq-trigger'
check "a failed boot fails" exits 125 --append rdinit=/missing -- true
check "a timeout fails" exits 124 --timeout 3 -- sleep 600
finish
