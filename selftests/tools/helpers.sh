# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# Shared by the shell tests of the tools. A test is a function, run by "try".
. ./tap.sh

run=$PWD/../../bin/aclshmem-run
ctl=$PWD/../../bin/aclshmemctl
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"

# Runs a test in a subshell that stops at the first failing command, with an empty folder in $T.
# Its output is shown only if it fails.
try() {
	export T=$scratch/$1
	mkdir "$T"
	(
		set -eE
		trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR
		trap 'kill -KILL $(jobs -p) 2>/dev/null || true' EXIT
		"$1"
	) >"$T.log" 2>&1
	local status=$?

	[ $status = 0 ] || cat "$T.log" "$T/out" 2>/dev/null | cat -v | sed 's/^/# /'
	check "${1//_/ }" test $status = 0
}

# exits STATUS COMMAND...: the output goes to $T/out.
exits() {
	local expected=$1 status=0

	shift
	"$@" >"$T/out" 2>&1 || status=$?
	[ $status = "$expected" ] || { echo "status $status, not $expected: $*" && return 1; }
}

# ends_with STATUS PID: for a job in the background.
ends_with() {
	local status=0

	wait "$2" || status=$?
	[ $status = "$1" ] || { echo "status $status, not $1" && return 1; }
}

says() {
	grep -Eq -- "$1" "$T/out"
}

never_says() {
	! says "$1"
}

# json_has FILTER: the output is JSON of which jq's FILTER is true.
json_has() {
	[ -s "$T/out" ] && jq -e "$1" "$T/out" >/dev/null
}

# The limit is for an emulated guest on a busy host: only a real hang reaches it.
eventually() {
	local give_up=$((SECONDS + 60))

	until "$@"; do
		[ $SECONDS -lt $give_up ] || return 1
		sleep 0.02
	done
}

has_lines() {
	[ -e "$2" ] && [ "$(wc -l <"$2")" -ge "$1" ]
}

# Every process whose pid is in $T/pids has ended.
all_gone() {
	local pid

	[ -s "$T/pids" ] || return 1
	while read -r pid; do
		! grep -qs '^State:.[^Z]' "/proc/$pid/status" || return 1
	done <"$T/pids"
}

as_nobody() {
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}
