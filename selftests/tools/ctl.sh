#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2016,SC2317 # jq has variables too; tests are called by name.
# aclshmemctl against the loaded module, which nothing else may be using.
. ./helpers.sh

[ -e /dev/aclshmem ] || skip_all "the module is not loaded"
[ "$(id -u)" = 0 ] || skip_all "needs root"
# A copy that any user can run, wherever the build is.
cp "$ctl" "$scratch"
ctl=$scratch/aclshmemctl

# start ARGUMENTS...: of driver_jobs. Its pid is in $!.
start() {
	rm -f "$T/ready"
	./driver_jobs "$@" >"$T/ready" &
	eventually test -s "$T/ready"
}

no_jobs() {
	"$ctl" --json list >"$T/out" && grep -q '"pinned_bytes":0,.*"jobs":\[\]' "$T/out"
}

setting() {
	cat "/sys/module/aclshmem/parameters/$1"
}

list_shows_jobs_PEs_and_queues() {
	eventually no_jobs
	start hold 1
	exits 0 "$ctl" list --json
	json_has '.n_jobs == 1 and (.jobs[0] | .n_pes == 2 and .pinned_bytes == 2097152 and
		.pid == '$!' and (.pes | map(.pe) == [0, 1] and .[0].queues == [] and
		(.[1].queues[0] | .entries == 8 and .state == "held" and .submitted == 2 and
		.completed == 1 and .cpu_bytes + .dma_bytes == 4096)))'
	job=$(grep -oP '"job":\K\d+' "$T/out" | head -n 1)
	start hold 1
	exits 0 "$ctl" list "$job"
	says "^ *$job +0 +2 +2 +2.0M +2.0M +1 .* driver_jobs$"
	says "^ *$job +1 +[0-9]+ +8 +held +2 +1 +0 "
	[ "$(grep -c driver_jobs "$T/out")" = 3 ]
	exits 5 "$ctl" list 4000000000
}

a_process_name_stays_text() {
	eventually no_jobs
	start hold 1 $'é"\\\e[2J\n\xff\xc2\x9b'
	exits 0 "$ctl" --json list
	json_has '.jobs[0].command == "é\"\\?[2J????"'
	LC_ALL=C exits 0 "$ctl" list
	says ' \?\?"\\\?\[2J\?\?\?\?$'
}

a_user_sees_only_their_own_jobs() {
	start hold 1
	exits 0 as_nobody "$ctl" --json list
	json_has '.jobs == [] and .pinned_bytes == 0'
}

a_thousand_jobs_are_listed_once_while_others_come_and_go() {
	eventually no_jobs
	limits="$(setting user_max_jobs) $(setting user_max_queues)"
	"$ctl" set user_max_jobs 2000
	"$ctl" set user_max_queues 2000
	start hold 1000
	start churn
	exits 0 "$ctl" --json list
	"$ctl" set user_max_jobs "${limits% *}"
	"$ctl" set user_max_queues "${limits#* }"
	json_has '[.jobs[] | select(.n_pes == 2)] | length == 1000 and
		(map(.job) | unique | length) == 1000 and
		all((.pes | length) == 2 and .pes[1].queues[0].job == .job)'
}

engines_count_the_bytes() {
	total() { "$ctl" --json engines | jq '[.engines[].bytes] | add'; }
	before=$(total)
	./driver_jobs once
	[ "$(total)" = $((before + 4096)) ]
	exits 0 "$ctl" engines
	says '^ +0 +cpu +cpu +active'
}

top_tells_busy_from_idle() {
	eventually no_jobs
	start hold 1 idle
	start copy
	exits 0 "$ctl" top --json --interval 500ms --count 1
	json_has '.seconds >= 0.5 and (.jobs | map(.cpu_bytes_per_second + .dma_bytes_per_second) |
		.[0] == 0 and .[1] > 0) and (.jobs[1] | .completed_per_second as $rate |
		(.cpu_bytes_per_second + .dma_bytes_per_second) / 4096 - $rate | fabs < 4)'
	exits 0 "$ctl" top -i 0.3 -c 2
	[ "$(grep -oE '(idle|driver_jobs)$' "$T/out" | xargs)" = "driver_jobs idle driver_jobs idle" ]
}

monitor_follows_a_job() {
	eventually no_jobs
	"$ctl" monitor --json --count 4 >"$T/out" 2>>"$T/err" &
	json=$!
	"$ctl" monitor --count 1 >"$T/text" 2>>"$T/err" &
	eventually has_lines 2 "$T/err"
	./driver_jobs once
	ends_with 0 $!
	ends_with 0 "$json"
	[ "$(jq -r .event "$T/out" | xargs)" = "job-start pe-exit pe-exit job-end" ]
	says '"(cpu|dma)_bytes":4096,.*"job-end"'
	grep -E 'Z job-start job=[0-9]+ uid=0 .* command=driver_jobs$' "$T/text"
}

settings_change_and_bad_ones_do_not() {
	before=$(setting dma_threshold)
	exits 0 "$ctl" set dma_threshold '48 KiB'
	[ "$(setting dma_threshold)" = 49152 ]
	exits 0 "$ctl" settings
	says '^dma_threshold +49152 '
	exits 2 "$ctl" set dma_threshold lots
	exits 2 "$ctl" set dma_channels 1G
	says 'dma_channels must be from 0 to [0-9]+'
	exits 2 "$ctl" set colour 1
	says "no setting 'colour'"
	[ "$(setting dma_threshold)" = 49152 ]
	"$ctl" set dma_threshold "$before"
}

events_and_changes_need_privilege() {
	exits 4 as_nobody "$ctl" monitor
	says CAP_NET_ADMIN
	exits 4 as_nobody "$ctl" set dma_threshold 4096
	says CAP_NET_ADMIN
}

unloading_the_module_ends_monitor() {
	eventually no_jobs
	"$ctl" monitor >"$T/out" 2>&1 &
	eventually says listening
	eventually rmmod aclshmem
	exits 3 "$ctl" list
	insmod "$VM_MODULES/aclshmem.ko"
	ends_with 3 $!
}

try list_shows_jobs_PEs_and_queues
try a_process_name_stays_text
try a_user_sees_only_their_own_jobs
try a_thousand_jobs_are_listed_once_while_others_come_and_go
try engines_count_the_bytes
try top_tells_busy_from_idle
try monitor_follows_a_job
try settings_change_and_bad_ones_do_not
try events_and_changes_need_privilege
[ -z "$VM_RIG" ] || try unloading_the_module_ends_monitor
finish
