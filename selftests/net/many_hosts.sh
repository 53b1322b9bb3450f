#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Jobs over several hosts: admission, the transport and failures.
# shellcheck source-path=SCRIPTDIR source-path=SCRIPTDIR/../runner
. ./hosts.sh
. ./tap.sh
. ./jobs.sh

make_hosts 3 || skip_all 'needs veth and bridge devices'
ADDRESS=tcp://10.9.0.1:8666

# pe HOST RANK SIZE OPTION...
pe() {
	host=$1 start "${label:-$2}" ./pe -a "$ADDRESS" -r "$2" -n "$3" "${@:4}"
}

# Two hosts with two PEs each. PEs 0 and 2 come first, and so hold the link between the hosts.
job() {
	pe 0 0 4 "$@"
	pe 1 2 4 "$@"
	eventually unix_sockets 1 && host=1 eventually unix_sockets 1 || return
	pe 0 1 4 "$@"
	pe 1 3 4 "$@"
}

is_listening() {
	[ -n "$(ss -Hlt "src ${1:-10.9.0.1:8666}")" ]
}

address_works() {
	job -a "$1" -R 2 && ends 0 'of 4, 2 here' 0 1 2 3
}

ranks_are_scattered_and_PE_0_is_last() {
	local rank

	for rank in 4 3 2 1; do pe $((rank % 3)) "$rank" 5; done
	eventually unix_sockets 1 || return
	pe 0 0 5
	ends 0 '2 here' 0 1 3 4 && ends 0 '1 here' 2
}

# unique_id_is_proof [SETTING]
unique_id_is_proof() {
	local -x ACLSHMEM_JOB_SECRET=

	start 0 env "${@:2}" ./pe -u "$work/id" -r 0 -n 2
	eventually is_listening "$1" || return
	pe 1 1 2 -u "$work/id"
	ends 0 'of 2, 1 here' 0 1
}

torchrun_variables_work() {
	local -x WORLD_SIZE=2 MASTER_ADDR=10.9.0.1 MASTER_PORT=29500

	start torchrun ./stranger squat 29500
	RANK=0 start 0 ./pe
	RANK=1 host=1 start 1 ./pe
	ends 0 'of 2, 1 here' 0 1
}

bound_socket_is_used_even_by_a_late_PE_0() {
	pe 0 1 3 -a tcp://10.9.0.1:8700
	pe 1 2 3 -a tcp://10.9.0.1:8700
	eventually unix_sockets 1 || return
	pe 0 0 3 -a tcp://10.9.0.1:8700 -b 8700
	succeed 0 1 2
}

instance_needs_a_port_range() {
	pe 1 1 2 -i 3 -a tcp://10.9.0.1:0
	ends 2 SHMEM_INSTANCE_PORT_RANGE 1 || return
	SHMEM_INSTANCE_PORT_RANGE=9000:9010 job -i 3 -a tcp://10.9.0.1:0 && succeed 0 1 2 3
}

# The job then goes on as if nothing had happened.
secret_is_refused() {
	pe 0 0 2
	ACLSHMEM_JOB_SECRET=$1 pe 1 1 2
	ends 2 "$2" 1 || return
	pe 1 1 2
	succeed 0 1
}

PE_0_without_a_secret_opens_no_port() {
	ACLSHMEM_JOB_SECRET='' pe 0 0 2 -t 1
	pe 1 1 2 -t 1
	ends 2 'waiting for PE 1 .*set ACLSHMEM_JOB_SECRET' 0 &&
		ends 2 'waiting for PE 0 at .*Connection refused' 1
}

certificates_are_proof() {
	local -x ACLSHMEM_JOB_SECRET=

	with_tls good ca.crt "tlsCrlPath: $work; tlsCrlFile: ca.crl"
	job "${tls[@]}" && succeed 0 1 2 3
}

# Each end trusts its own certificate, and only one of them the other's.
certificate_is_refused() {
	local good=$((1 - $2))

	with_tls good ca.crt "tlsCrlFile: $work/ca.crl"
	pe "$good" "$good" 2 "${tls[@]}"
	with_tls "$1" ca.crt,other-ca.crt
	pe "$2" "$2" 2 "${tls[@]}"
	ends 2 "refused each other.*$3" 1
}

secret_does_not_replace_a_certificate() {
	with_tls good
	pe 0 0 2 "${tls[@]}"
	pe 1 1 2
	ends 2 'refused each other' 1
}

# client OPTION...: OpenSSL's own client, as a witness of what the port speaks.
client() {
	on 1 timeout 20 openssl s_client -connect 10.9.0.1:8666 -brief -CAfile "$work/ca.crt" \
		-verify_return_error -cert "$work/good.crt" -key "$work/good.key" "$@" \
		</dev/null >"$work/client.log" 2>&1
}

D13_TLS_stays_on_and_is_version_1.3() {
	with_tls good
	pe 0 0 2 "${tls[@]}"
	eventually is_listening || return
	client && says 'Protocol version: TLSv1.3' client && ! client -tls1_2
}

port_ignores() {
	pe 0 0 2 -a tcp://0.0.0.0:8666
	eventually is_listening 0.0.0.0:8666 || return
	start stranger ./stranger "$1" 8666
	eventually says 'done' stranger && ! says welcomed stranger || return
	pe 1 1 2
	succeed 0 1
}

missing_PE_is_named_on_every_host() {
	pe 0 0 4 -t 600
	pe 1 2 4 -t 600
	eventually is_listening || return
	pe 1 3 4 -t 3
	ends 2 'timed out waiting for PE 1 ' 0 2 3
}

unequal_heaps_are_named_on_every_host() {
	pe 0 0 2
	pe 1 1 2 -s 8
	ends 2 'heap sizes differ' 0 1
}

TCP_needs_consent() {
	UCX_NET_DEVICES=all UCX_TLS=$1 job && ends 2 'UCX_TLS=tcp.*read and write' 0 1 2 3
}

transport_works() {
	local -x WORLD_SIZE=4 MASTER_ADDR=10.9.0.1 MASTER_PORT=29500 RANK

	for RANK in 0 1 2 3; do
		host=$(($1 == 1 ? 0 : RANK / 2)) ACLSHMEM_ENGINE=$2 start "$RANK" ./transport "$1"
	done
	ends 0 'all passed' 0 1 2 3
}

perftest_runs_and_verifies() {
	local -x WORLD_SIZE=2 MASTER_ADDR=10.9.0.1 MASTER_PORT=29500 RANK

	for RANK in 0 1; do
		host=$RANK start "$RANK" ../../bin/aclshmem-perftest -c -e roce -t latency,post -b 4K -m 8K
	done
	ends 0 '' 0 1 && says '^latency,roce,8192,' 0
}

others_than() {
	seq 0 3 | grep -vx "$1"
}

# shellcheck disable=SC2046
killed_PE_is_named() {
	job -t 600 -p "$1" "$2" && eventually says ready 0 1 2 3 || return
	stop "$1"
	ends 69 "PE $1 " $(others_than "$1")
}

# shellcheck disable=SC2046
survivors_finalize() {
	job -t 600 -p "$1" survive && eventually says ready 0 1 2 3 || return
	stop "$1"
	ends 0 "1 failed, first PE $1" $(others_than "$1")
}

# shellcheck disable=SC2046
exit_without_finalize_is_named() {
	job -t 600 -p "$1" leave && ends 0 ready "$1" && ends 69 "PE $1 " $(others_than "$1")
}

global_exit_reaches_every_host() {
	job -t 600 -p "$1" exit && ends 42 '' 0 1 2 3
}

nobody_calls_finalize() {
	job all-leave && ends 0 ready 0 1 2 3 && [ "$(cat "$work"/[0-3].log | wc -l)" = 4 ]
}

# PE 0 held the link between the hosts, so no news of the others can come.
losses_are_found_after_the_link_has_gone() {
	pe 0 0 3 -t 600 -p 0 desert
	pe 1 1 3 -t 600 -p 0 desert
	pe 2 2 3 -t 600 -p 0 desert
	ends 0 ready 0 && eventually says ready 1 2 || return
	stop 1
	ends 69 'no PE is left' 2
}

mismatched_collectives_are_named() {
	pe 0 0 2 -p 1 mismatch
	pe 1 1 2 -p 1 mismatch
	eventually has_ended 0 && eventually has_ended 1 &&
		grep -Eq 'is in aclshmem_(barrier|malloc) while PE . is in aclshmem_(barrier|malloc)' \
			"$work"/[01].log
}

# all_fail PATTERN NAME...: whichever PE is first says why.
all_fail() {
	local name

	for name in "${@:2}"; do
		eventually has_ended "$name" && ! says 'finalize returned' "$name" || return
	done
	grep -Eq "$1" "$work"/*.log
}

cycle_over_teams_is_named() {
	ACLSHMEM_ENGINE=$1 job -t 600 cycle && all_fail 'another team.*neither can finish' 0 1 2 3
}

late_PE_is_no_cycle() {
	job -p 3 late && succeed 0 1 2 3
}

# shellcheck disable=SC2046
waits_after_an_exit_fail() {
	job -t 600 -p "$1" desert && ends 0 ready "$1" &&
		all_fail "PE $1 has exited.*all the other PEs are waiting" $(others_than "$1")
}

slow_PEs_outlive_an_exit() {
	job -t 600 -p 3 token && ends 0 'had the token' 0 1 2
}

hangup_ends_a_PE() {
	job hold && eventually says ready 0 1 2 3 || return
	kill -HUP "${pid[1]}"
	ends 129 ready 1
}

cut_link_is_reported() {
	local status

	job -t 5 -p 2 "$1" && eventually says ready 0 1 2 3 || return
	bridge link set dev port1 state disabled
	ends 69 'PE [23] .*link' 0 1 && ends 69 'PE [01] .*link' 2 3
	status=$?
	bridge link set dev port1 state forwarding
	return "$status"
}

make_certificates
try address_works $ADDRESS
try address_works 'tcp6://[fd09::1]:8666'
try ranks_are_scattered_and_PE_0_is_last
try unique_id_is_proof 10.9.0.1
try unique_id_is_proof '[fd09::1]' SHMEM_UID_SOCK_IFNAME=net0:inet6
try unique_id_is_proof '[fd09::1]:7000' 'SHMEM_UID_SESSION_ID=[fd09::1]:7000'
try torchrun_variables_work
try bound_socket_is_used_even_by_a_late_PE_0
try instance_needs_a_port_range
try secret_is_refused not-the-secret-of-this-job 'ACLSHMEM_JOB_SECRET must be the same'
try secret_is_refused '' 'set ACLSHMEM_JOB_SECRET'
try secret_is_refused short 'at least 16 characters'
try PE_0_without_a_secret_opens_no_port
try certificates_are_proof
try certificate_is_refused foreign 1 'unknown ca'
try certificate_is_refused foreign 0 'certificate is refused'
try certificate_is_refused revoked 1 revoked
try secret_does_not_replace_a_certificate
try D13_TLS_stays_on_and_is_version_1.3
for input in junk stall join; do try port_ignores $input; done
try missing_PE_is_named_on_every_host
try unequal_heaps_are_named_on_every_host
for list in '' all ^sm sm,self; do
	if [ -d /sys/class/infiniband ]; then
		skip TCP_needs_consent 'this machine has RDMA'
	else
		try TCP_needs_consent "$list"
	fi
done
try transport_works 2 auto
try transport_works 1 roce
try perftest_runs_and_verifies
for victim in 0 1 2 3; do try killed_PE_is_named $victim hold; done
try killed_PE_is_named 3 poke
for victim in 2 3; do
	try survivors_finalize $victim
	try exit_without_finalize_is_named $victim
	try global_exit_reaches_every_host $victim
done
try killed_PE_is_named 2 fork
try nobody_calls_finalize
try losses_are_found_after_the_link_has_gone
try mismatched_collectives_are_named
for engine in auto roce; do try cycle_over_teams_is_named $engine; done
try late_PE_is_no_cycle
for deserter in 0 3; do try waits_after_an_exit_fail $deserter; done
try slow_PEs_outlive_an_exit
try hangup_ends_a_PE
try cut_link_is_reported hold
try cut_link_is_reported poke
finish
