#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2016,SC2317 # The PEs expand their own scripts; tests are called by name.
# aclshmem-run, with shell scripts for PEs.
. ./helpers.sh

# Starts a child in a session of its own, notes both pids, and sleeps.
FAMILY='setsid sleep 600 & printf "%s\n" $! $$ >>$T/pids; exec sleep 600'

# With job control, a background job has its own process group and does not ignore SIGINT.
start() {
	set -m
	"$run" "$@" >"$T/out" 2>&1 &
	launcher=$!
	set +m
}

each_PE_learns_its_place() {
	ACLSHMEM_PE=9 exits 0 "$run" -n 3 sh -c 'echo $ACLSHMEM_PE/$ACLSHMEM_N_PES $ACLSHMEM_JOB'
	[ "$(cut -d' ' -f1 "$T/out" | sort | xargs)" = "0/3 1/3 2/3" ]
	token=$(cut -d' ' -f2 "$T/out" | sort -u)
	[[ $token =~ ^[0-9a-f]{32}$ ]]
	[ "$("$run" -n 1 printenv ACLSHMEM_JOB)" != "$token" ]
}

arguments_and_environment_arrive_unchanged() {
	exits 0 "$run" -n 1 printf '[%s]' -n 'a b' '' '$(x)' --timeout
	[ "$(<"$T/out")" = '[-n][a b][][$(x)][--timeout]' ]
	diff <(env | grep -v '^_=\|^ACLSHMEM_' | sort -u) \
		<("$run" -n 2 env | grep -v '^_=\|^ACLSHMEM_' | sort -u)
	[ "$("$run" -n 1 grep SigBlk /proc/self/status)" = "$(grep SigBlk /proc/self/status)" ]
	[ "$("$run" -n 1 ls /proc/self/fd)" = "$(ls /proc/self/fd)" ]
}

only_PE_0_reads_the_input() {
	echo hello | exits 0 "$run" -n 3 sh -c 'echo "$ACLSHMEM_PE:$(cat)"'
	[ "$(sort "$T/out" | xargs)" = "0:hello 1: 2:" ]
}

options_work_as_people_type_them() {
	for options in '-n2' '-np 2' '--pes=2' '-n 2 --' '-n 2 -t 10m' '-n 2 --timeout=0'; do
		# shellcheck disable=SC2086
		exits 0 "$run" $options echo
		[ "$(wc -l <"$T/out")" = 2 ]
	done
	exits 0 "$run" -n $' 2\r' --timeout $'90.5 s\r' true
	exits 0 "$run" --help
	says '^Usage: aclshmem-run'
	exits 0 "$run" --version
	says '^aclshmem-run [0-9.]+$'
}

bad_usage_is_explained() {
	for count in 0 -1 16385 2x '' 99999999999999999999; do
		exits 125 "$run" -n "$count" true
		says "from 1 to 16384, not '$count'"
	done
	for time in -1 soon nan inf 5x ''; do
		exits 125 "$run" -n 1 --timeout "$time" true
		says "takes a time .* not '$time'"
	done
	exits 125 "$run" true
	says 'number of PEs'
	exits 125 "$run" -n 2
	says 'name a program'
	exits 125 "$run" --frobnicate
}

a_program_that_cannot_run_is_reported_once() {
	exits 127 "$run" -n 8 "$T/missing"
	[ "$(<"$T/out")" = "aclshmem-run: cannot run $T/missing: No such file or directory" ]
	exits 126 "$run" -n 8 "$T"
}

the_first_failure_gives_the_status() {
	exits 7 "$run" -n 3 sh -c '[ $ACLSHMEM_PE = 1 ] && exit 7; trap "exit 9" TERM; sleep 600'
	says '^aclshmem-run: PE 1 exited with status 7$'
	never_says 'PE [02]'
	exits 137 "$run" -n 2 sh -c '[ $ACLSHMEM_PE = 0 ] && kill -KILL $$; exec sleep 600'
	says 'PE 0 was killed by signal 9'
}

the_status_survives_an_ignored_SIGCHLD() {
	exits 3 env --ignore-signal=CHLD "$run" -n 2 sh -c 'exit 3'
}

a_PE_that_succeeds_early_ends_nobody() {
	exits 0 "$run" -n 2 sh -c '[ $ACLSHMEM_PE = 0 ] || { sleep 1; echo late; }'
	says late
}

PEs_that_ignore_SIGTERM_are_killed() {
	exits 3 "$run" -n 2 sh -c 'trap "" TERM; [ $ACLSHMEM_PE = 0 ] && { '"$FAMILY"'; }
		until [ -s $T/pids ]; do sleep 0.02; done; exit 3'
	all_gone
}

a_successful_job_leaves_no_daemon() {
	exits 0 "$run" -n 2 sh -c 'setsid sleep 600 & echo $! >>$T/pids'
	says 'left running'
	all_gone
}

a_timeout_ends_the_job() {
	exits 124 "$run" -n 2 --timeout 0.3 sh -c '[ $ACLSHMEM_PE = 0 ] || kill -STOP $$; sleep 600'
	says 'timed out after 0.3 s'
	says 'PE 0 \(pid [0-9]+\): has not called init'
	says 'PE 1 \(pid [0-9]+\)'
}

signals_reach_every_PE() {
	for signal in HUP INT TERM USR1 USR2; do
		rm -f "$T/ready"
		start -n 3 sh -c "trap 'kill \$!; echo got $signal; exit 0' $signal"'
			sleep 600 & echo >>$T/ready; wait; exit 0'
		eventually has_lines 3 "$T/ready"
		kill "-$signal" "$launcher"
		wait "$launcher" || true
		[ "$(grep -c "got $signal" "$T/out")" = 3 ]
	done
}

SIGTERM_leaves_nothing() {
	start -n 3 sh -c "$FAMILY"
	eventually has_lines 6 "$T/pids"
	kill -TERM "$launcher"
	ends_with 143 "$launcher"
	all_gone
}

a_second_interrupt_kills_the_job() {
	start -n 2 sh -c "trap '' INT TERM; $FAMILY"
	eventually has_lines 4 "$T/pids"
	interrupt_again() { kill -INT "$launcher" 2>/dev/null; all_gone; }
	eventually interrupt_again
}

SIGQUIT_to_the_group_reports_and_the_job_goes_on() {
	start -n 2 sh -c 'echo >>$T/ready; until [ -e $T/go ]; do sleep 0.02; done'
	eventually has_lines 2 "$T/ready"
	kill -QUIT -- "-$launcher"
	eventually says 'PE 1 \(pid'
	touch "$T/go"
	ends_with 0 "$launcher"
}

killing_the_launcher_leaves_nothing() {
	start -n 3 sh -c "$FAMILY"
	eventually has_lines 6 "$T/pids"
	kill -KILL "$launcher"
	eventually all_gone
}

killing_the_process_group_leaves_nothing() {
	start -n 3 sh -c 'until [ "$(cut -d" " -f5 /proc/$PPID/stat)" = $PPID ]; do sleep 0.02; done
		'"$FAMILY"
	eventually has_lines 6 "$T/pids"
	kill -KILL -- "-$launcher"
	eventually all_gone
}

killing_the_keeper_leaves_nothing() {
	start -n 3 sh -c 'echo $PPID >$T/keeper; '"$FAMILY"
	eventually has_lines 6 "$T/pids"
	kill -KILL "$(<"$T/keeper")"
	ends_with 125 "$launcher"
	all_gone
}

PE_0_reads_the_terminal_and_Ctrl_C_arrives_once() {
	cat >"$T/pe" <<'END'
trap 'echo interrupted >>$T/log' INT
[ $ACLSHMEM_PE != 0 ] || { read -r line && echo "read $line" >>$T/log; }
echo >>$T/ready
until [ -e $T/go ]; do sleep 0.02; done
END
	keys() {
		echo typed
		eventually has_lines 2 "$T/ready"
		printf '\003'
		eventually has_lines 3 "$T/log"
		sleep 0.3
		touch "$T/go"
	}
	keys | env --default-signal=INT script -qec "exec $run -n 2 sh $T/pe" /dev/null
	[ "$(sort "$T/log" | xargs)" = "interrupted interrupted read typed" ]
}

binding_stays_within_the_inherited_CPUs() {
	cpus() { grep -oP '^Cpus_allowed_list:\s*\K.*' "$@"; }
	all=$(cpus /proc/self/status)
	exits 0 "$run" -n "$(nproc)" cat /proc/self/status
	[ "$(cpus "$T/out" | grep -x '[0-9]*' | sort -u | wc -l)" = "$(nproc)" ]
	exits 0 taskset -c "${all##*[,-]}" "$run" -n 3 cat /proc/self/status
	[ "$(cpus "$T/out" | sort -u)" = "${all##*[,-]}" ]
	exits 0 "$run" --no-bind -n 4 cat /proc/self/status
	[ "$(cpus "$T/out" | sort -u)" = "$all" ]
}

try each_PE_learns_its_place
try arguments_and_environment_arrive_unchanged
try only_PE_0_reads_the_input
try options_work_as_people_type_them
try bad_usage_is_explained
try a_program_that_cannot_run_is_reported_once
try the_first_failure_gives_the_status
try the_status_survives_an_ignored_SIGCHLD
try a_PE_that_succeeds_early_ends_nobody
try PEs_that_ignore_SIGTERM_are_killed
try a_successful_job_leaves_no_daemon
try a_timeout_ends_the_job
try signals_reach_every_PE
try SIGTERM_leaves_nothing
try a_second_interrupt_kills_the_job
try SIGQUIT_to_the_group_reports_and_the_job_goes_on
try killing_the_launcher_leaves_nothing
try killing_the_process_group_leaves_nothing
try killing_the_keeper_leaves_nothing
try PE_0_reads_the_terminal_and_Ctrl_C_arrives_once
try binding_stays_within_the_inherited_CPUs
finish
