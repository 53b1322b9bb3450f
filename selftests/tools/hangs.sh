#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2016,SC2317 # The PEs expand their own scripts; tests are called by name.
# What the tools make of real jobs that hang or fail, on whichever back end is there.
. ./helpers.sh

explains_the_hang() {
	says 'PE 0 \(pid [0-9]+\): blocked for [0-9.]+ s in .*wait_until.*(42.*7|7.*42)' &&
		says 'PE 1 \(pid [0-9]+\): blocked for [0-9.]+ s in .*barrier.*PEs 0, 2' &&
		says 'PE 2 \(pid [0-9]+\): not blocked in the library'
}

why_explains() {
	"$ctl" why "$1" >"$T/out" 2>&1 && explains_the_hang
}

why_and_SIGQUIT_explain_a_hang_below_a_wrapper() {
	"$run" -n 3 sh -c './stuck hang; true' 2>"$T/err" &
	eventually why_explains $!
	says '3 of 3 PEs'
	exits 0 "$ctl" --json why $!
	json_has '.jobs | length == 1 and (.[0].pes | map(.pe) == [0, 1, 2] and
		map(.waits | length) == [1, 1, 0] and .[0].waits[0].seconds > 0)'
	kill -QUIT $!
	eventually grep -q 'PE 2' "$T/err"
	cp "$T/err" "$T/out"
	explains_the_hang
}

why_finds_PEs_started_by_hand() {
	for pe in 0 1 2; do
		ACLSHMEM_JOB=by-hand-$$ ACLSHMEM_N_PES=3 ACLSHMEM_PE=$pe ./stuck hang &
	done
	eventually why_explains $!
	exits 0 "$ctl" why
	says "PE 2 \(pid $!\)"
	kill -STOP $!
	is_stopped() { "$ctl" why $! | grep -q "PE 2 .*: stopped"; }
	eventually is_stopped
}

# The time that a job needs to get stuck depends on the machine.
a_timeout_explains_a_hang() {
	for seconds in 0.5 3 20; do
		exits 124 "$run" -n 3 --timeout "$seconds" ./stuck hang
		! explains_the_hang || return 0
	done
	false
}

a_PE_that_never_calls_init_is_named() {
	"$run" -n 2 sh -c '[ $ACLSHMEM_PE = 1 ] && exec sleep 600; exec ./stuck hang' 2>"$T/out" &
	is_blocked() { "$ctl" why $! 2>&1 | grep -q 'blocked for'; }
	eventually is_blocked
	kill -QUIT $!
	eventually says 'PE 1 \(pid [0-9]+\): has not called init'
	says 'blocked for .*init.*PE 1'
}

followers_do_not_hide_the_first_failure() {
	exits 137 "$run" -n 3 ./stuck crash
	# Here the followers are sure to be reaped first.
	exits 42 "$run" -n 3 sh -c '[ $ACLSHMEM_PE = 1 ] || { echo $$ >>$T/pids; exec ./stuck crash; }
		trap "" TERM; ./stuck crash
		for pid in $(cat $T/pids); do while [ -e /proc/$pid ]; do sleep 0.01; done; done
		exit 42'
	says 'aclshmem-run: PE 1 exited with status 42'
}

a_PE_that_leaves_early_fails_the_job() {
	exits 69 "$run" -n 3 ./stuck leave
	says 'barrier.*PE 1'
}

global_exit_gives_its_status() {
	exits 5 "$run" -n 3 ./stuck global-exit
}

a_PE_with_an_error_handler_is_left_running() {
	exits 3 "$run" -n 3 sh -c './stuck survive; exit $?'
	says survived
}

a_damaged_record_stays_text() {
	./bad_record >"$T/ready" &
	eventually test -s "$T/ready"
	exits 0 "$ctl" --json why $!
	json_has '.jobs[0].pes[0].waits | map(.text) == ["a?[2J?\"???z", "x" * 495] and
		.[0].seconds == 0'
	exits 0 "$ctl" why $!
	[ "$(wc -l <"$T/out")" = 3 ]
	./bad_record short >"$T/short" &
	eventually test -s "$T/short"
	exits 5 "$ctl" why $!
}

aclshmemctl_explains_its_usage() {
	exits 0 "$ctl" --help
	says '^Usage: aclshmemctl'
	exits 0 "$ctl" --version
	says '^aclshmemctl [0-9.]+$'
	for arguments in '' frobnicate 'why me' 'list 1 2' 'set x' 'top -i 0' 'top -c x' --bad; do
		# shellcheck disable=SC2086
		exits 2 "$ctl" $arguments
		says '^aclshmemctl: '
	done
	[ -e /sys/module/aclshmem ] || { exits 3 "$ctl" list && says 'module is not loaded'; }
	exits 1 sh -c '"$0" --help >/dev/full' "$ctl"
}

try why_and_SIGQUIT_explain_a_hang_below_a_wrapper
try why_finds_PEs_started_by_hand
try a_timeout_explains_a_hang
try a_PE_that_never_calls_init_is_named
try followers_do_not_hide_the_first_failure
try a_PE_that_leaves_early_fails_the_job
try global_exit_gives_its_status
try a_PE_with_an_error_handler_is_left_running
try a_damaged_record_stays_text
try aclshmemctl_explains_its_usage
finish
