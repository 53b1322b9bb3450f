#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The rendezvous on a machine that has only loopback.
# shellcheck source-path=SCRIPTDIR source-path=SCRIPTDIR/../runner
. ./hosts.sh
. ./tap.sh
. ./jobs.sh

ADDRESS=tcp://127.0.0.1:8666
SOCKET=@aclshmem/$(id -u)/0/tcp/127.0.0.1:8666
OTHER_USER=(setpriv --reuid 65534 --regid 65534 --clear-groups)

# pe RANK SIZE OPTION...
pe() {
	start "${label:-$1}" ./pe -a "$ADDRESS" -r "$1" -n "$2" "${@:3}"
}

PEs_start_in_order() {
	local rank count=0

	for rank; do
		pe "$rank" 3
		[ $((++count)) = 3 ] || eventually unix_sockets "$count" || return
	done
	ends 0 'of 3, 3 here' 0 1 2
}

address_works() {
	pe 0 2 -a "$1"
	pe 1 2 -a "${2:-$1}"
	succeed 0 1
}

address_is_refused() {
	pe 0 1 -a "$2"
	ends 2 "init returned $1" 0
}

unknown_flags_are_refused() {
	pe 0 1 -f 4
	ends 2 'init returned -1' 0
}

unique_id_works() {
	start 1 ./pe -u "$work/id" -r 1 -n 2 -R 3 "$@"
	start 0 ./pe -u "$work/id" -r 0 -n 2 -R 3 "$@"
	succeed 0 1
}

unique_id_stands_in_for_a_bad_address() {
	unique_id_works -a nonsense
}

blank_unique_id_is_refused() {
	head -c 136 /dev/zero >"$work/id"
	start 1 ./pe -u "$work/id" -r 1 -n 2
	ends 2 'init returned -1' 1
}

bad_setting_is_named() {
	start 0 env "$1" ./pe -u "$work/id" -n 1
	ends 2 "${1%%=*}" 0 && says 'init returned -1' 0
}

one_port_is_reused_at_once() {
	local rank

	for rank in 0 1 2; do pe "$rank" 3 -R 30; done
	succeed 0 1 2 && [ "$(grep -c 'of 3' "$work/2.log")" = 30 ]
}

jobs_and_instances_run_side_by_side() {
	local rank

	for rank in 1 0; do
		label=a$rank pe "$rank" 2
		label=b$rank pe "$rank" 2 -a tcp://127.0.0.1:8667
		label=c$rank pe "$rank" 2 -i 7
		label=d$rank pe "$rank" 2 -i 8 -a tcp://127.0.0.1:0
	done
	succeed {a,b,c,d}{0,1}
}

port_range_rewrites_the_address() {
	local -x SHMEM_INSTANCE_PORT_RANGE=$'9000:9005\r'

	pe 0 1 -i 5 -a tcp://127.0.0.1:0 -R 2
	ends 0 'at tcp://127.0.0.1:9005' 0 || return
	pe 0 1 -i 6 -a tcp://127.0.0.1:0
	pe 1 2 -i 1
	ends 2 'init returned -2' 0 1
}

torchrun_variables_work() {
	local -x WORLD_SIZE=2 MASTER_ADDR=localhost MASTER_PORT=29500

	start torchrun ./stranger squat 29500
	RANK=1 start 1 ./pe -R 2
	RANK=0 start 0 ./pe -R 2
	ends 0 'of 2, 2 here' 0 1
}

no_launcher_means_one_PE() {
	start 0 ./pe
	ends 0 'PE 0 of 1' 0
}

launcher_is_refused() {
	start 0 env "${@:2}" ./pe
	ends 2 "$1" 0
}

missing_PEs_are_named_on_every_PE() {
	pe 1 8 -t 600
	pe 3 8 -t 600
	eventually unix_sockets 2 || return
	pe 4 8 -t 1
	ends 2 'timed out waiting for PEs 0, 2, 5-7 ' 1 3 4 && says 'init returned -4' 1 3 4
}

duplicate_rank_is_named() {
	pe 0 3
	pe 1 3
	label=twin pe 1 3
	ends 2 'duplicate rank.* PE 1' 0 1 twin
}

unequal_heaps_are_named_on_a_late_PE_too() {
	pe 0 3
	pe 1 3 -s 8
	eventually unix_sockets 2 || return
	pe 2 3
	ends 2 'heap sizes differ.* 8388608' 0 1 2
}

unequal_sizes_are_named() {
	pe 0 2
	pe 1 3
	pe 2 3
	ends 2 'n_pes differs' 0 1 2
}

unequal_back_ends_are_named() {
	ACLSHMEM_BACKEND=memfd pe 0 2
	ACLSHMEM_BACKEND=device pe 1 2
	ends 2 'different back ends' 0 1
}

# The timeout is 10 minutes, so ending at all shows that the death was noticed.
death_during_init_is_named() {
	local rank survivors=()

	for rank in 0 1 2; do
		pe "$rank" 4 -t 600
		eventually unix_sockets $((rank + 1)) || return
		[ "$rank" = "$1" ] || survivors+=("$rank")
	done
	eventually is_asleep 2 && eventually is_asleep 0 && eventually is_asleep 2 || return
	stop "$1"
	ends 2 "PE $1 died during init" "${survivors[@]}"
}

stopped_first_PE_is_named() {
	pe 0 3
	eventually unix_sockets 1 || return
	kill -STOP "${pid[0]}"
	pe 1 3 -t 1
	ends 2 'timed out waiting for an answer from the first PE' 1
}

job_ignores() {
	pe 0 2
	eventually unix_sockets 1 || return
	start stranger ./stranger "$1" "$SOCKET"
	eventually says 'done' stranger || return
	pe 1 2
	succeed 0 1
}

# Shows that the next case is refused for its user, and not for its message.
same_user_is_welcomed() {
	pe 0 2
	eventually unix_sockets 1 || return
	start stranger ./stranger join "$SOCKET"
	eventually says 'done' stranger && says welcomed stranger
}

other_user_cannot_join() {
	pe 0 2
	eventually unix_sockets 1 || return
	start stranger "${OTHER_USER[@]}" ./stranger join "$SOCKET"
	eventually says 'done' stranger && says 'turned away' stranger || return
	pe 1 2
	succeed 0 1
}

other_user_cannot_pose_as_PE_0() {
	start stranger "${OTHER_USER[@]}" ./stranger squat "$SOCKET"
	eventually says 'done' stranger || return
	pe 1 2
	ends 2 'another user holds' 1
}

each_PE_has_its_own_PID_namespace() {
	local rank

	for rank in 0 1 2; do
		start "$rank" unshare --pid --kill-child ./pe -a "$ADDRESS" -r "$rank" -n 3
	done
	succeed 0 1 2
}

many_PEs_meet_with_few_descriptors() {
	start job prlimit --nofile=128: ../../bin/aclshmem-run -n "$1" ./pe
	succeed job && [ "$(grep -c "of $1, $1 here" "$work/job.log")" = "$1" ]
}

job_holds_no_socket_after_init() {
	pe 0 2 hold
	pe 1 2 hold
	eventually says ready 0 1 && [ -z "$(ss -Haxt)" ]
}

TLS_works_with_a_locked_key() {
	with_tls good other-ca.crt,ca.crt
	pe 0 2 "${tls[@]}"
	with_tls locked
	pe 1 2 -P emases "${tls[@]}"
	succeed 0 1
}

TLS_refuses_its_own_certificate() {
	with_tls "$1"
	pe 0 1 "${tls[@]}"
	ends 2 "cannot use TLS: .*$2" 0
}

TLS_refuses_a_PE_without_TLS() {
	with_tls good
	pe 0 2 "${tls[@]}"
	eventually unix_sockets 1 || return
	pe 1 2
	ends 2 'refused each other' 1
}

missing_plug-in_names_its_package() {
	mkdir -p "$work/lib" && cp ../../lib/libaclshmem.so.1 "$work/lib" || return
	LD_LIBRARY_PATH=$work/lib pe 0 1 -m
	ends 2 'libaclshmem-plugins.*libopenmpi-dev' 0 && says 'init returned -2' 0
}

try PEs_start_in_order 0 1 2
try PEs_start_in_order 2 1 0
try address_works tcp://localhost:8666 $ADDRESS
try address_works 'tcp6://[::1]:8666'
for address in '' 127.0.0.1:8666 tcp://127.0.0.1 tcp://:8666 tcp://127.0.0.1:{0,1024,65536,86x} \
	tcp://127.0.0.256:8666 tcp6://::1:8666; do
	try address_is_refused -1 "$address"
done
try address_is_refused -4 tcp://10.9.0.9:8666
try unknown_flags_are_refused
try unique_id_works
try unique_id_stands_in_for_a_bad_address
try blank_unique_id_is_refused
try bad_setting_is_named SHMEM_UID_SOCK_IFNAME=absent0
try bad_setting_is_named SHMEM_UID_SESSION_ID=127.0.0.1
try one_port_is_reused_at_once
try jobs_and_instances_run_side_by_side
try port_range_rewrites_the_address
try torchrun_variables_work
try no_launcher_means_one_PE
try launcher_is_refused MASTER_ADDR RANK=0 WORLD_SIZE=2
try launcher_is_refused RANK RANK=2 WORLD_SIZE=2
try launcher_is_refused mpi=pmix SLURM_STEP_NUM_TASKS=4
try missing_PEs_are_named_on_every_PE
try duplicate_rank_is_named
try unequal_heaps_are_named_on_a_late_PE_too
try unequal_sizes_are_named
try unequal_back_ends_are_named
try death_during_init_is_named 0
try death_during_init_is_named 1
try stopped_first_PE_is_named
try job_ignores junk
try job_ignores stall
try same_user_is_welcomed
for case in other_user_cannot_join other_user_cannot_pose_as_PE_0; do
	if "${OTHER_USER[@]}" true 2>/dev/null; then try $case; else skip $case 'needs root'; fi
done
try each_PE_has_its_own_PID_namespace
try many_PEs_meet_with_few_descriptors 256
try job_holds_no_socket_after_init
make_certificates
try TLS_works_with_a_locked_key
try TLS_refuses_its_own_certificate absent 'no private key'
cp "$work/good.key" "$work/absent.key"
try TLS_refuses_its_own_certificate absent 'No such file'
try TLS_refuses_its_own_certificate expired expired
try TLS_refuses_its_own_certificate foreign issuer
try TLS_refuses_its_own_certificate locked password
try TLS_refuses_a_PE_without_TLS
try missing_plug-in_names_its_package
finish
