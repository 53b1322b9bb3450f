#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What a job costs as it grows: counted on a few hosts, and the rendezvous run at $HOSTS hosts of
# 128 PEs.
# shellcheck source-path=SCRIPTDIR source-path=SCRIPTDIR/../runner
. ./hosts.sh
. ./tap.sh
. ./jobs.sh

HOSTS=${HOSTS:-5}
ADDRESS=tcp://10.9.0.1:8666
make_hosts "$HOSTS" || skip_all 'needs veth and bridge devices'

# count HOSTS PES_PER_HOST ACTION TIMES: sets $messages and $endpoints by rank.
count() {
	local rank last=$(($1 * $2 - 1))

	for ((rank = 0; rank <= last; rank++)); do
		SHMEM_LOG_LEVEL=INFO host=$((rank / $2)) start "$rank" ./pe -a "$ADDRESS" -r "$rank" \
			-n $((last + 1)) -p "$4" "$3"
	done
	for ((rank = 0; rank <= last; rank++)); do
		succeed "$rank" || return
		read -r "messages[$rank]" "endpoints[$rank]" <<<"$(
			sed -En 's/.*network: ([0-9]+) messages sent, ([0-9]+) endpoints.*/\1 \2/p' \
				"$work/$rank.log")"
	done
}

# Each run also has the rounds of a calloc, a barrier and finalize.
a_barrier_takes_log2_of_hosts_messages() {
	local messages=() endpoints=() rank steps

	count "$1" 2 barriers 20 || return
	for rank in "${!messages[@]}"; do
		steps=$((rank % 2 ? 0 : $2))
		[ "${messages[rank]} ${endpoints[rank]}" = "$((23 * steps)) $steps" ] || return
	done
	grep -ho 'network: .*' "$work/0.log" | sed 's/^/# PE 0: /'
}

# sent_by_each COUNT...: by rank.
sent_by_each() {
	echo "# messages sent: ${messages[*]}"
	[ "${messages[*]}" = "$*" ]
}

# On 2 hosts of 3 PEs, each PE is the relay for one of the other host. A leader also has the rounds:
# CALL's own, 10 times, and those of two callocs and finalize.
each_PE_gets_one_bundle_from_each_host() {
	local messages=() endpoints=() bundles=$((10 * $2)) leader=$((10 * $2 + 10 * $3 + 3))

	count 2 3 "$1" 10 &&
		sent_by_each "$leader" "$bundles" "$bundles" "$leader" "$bundles" "$bundles"
}

# Two PEs of one host. The last two arguments are the messages that each sends in a call.
roce_engine_carries() {
	local messages=() endpoints=()

	count 1 2 "$1" 1 && [ -z "${messages[0]}" ] || return
	ACLSHMEM_ENGINE=roce count 1 2 "$1" 10 && sent_by_each $((10 * $2 + 3)) $((10 * $3 + 3))
}

PEs_meet() {
	local host began=$SECONDS

	for ((host = 0; host < HOSTS; host++)); do
		start "$host" ./crowd "$ADDRESS" "$host" "$HOSTS" 128
	done
	# shellcheck disable=SC2046
	ends 0 '' $(seq 0 $((HOSTS - 1))) && echo "# in $((SECONDS - began)) s"
}

try a_barrier_takes_log2_of_hosts_messages 2 1
try a_barrier_takes_log2_of_hosts_messages 5 3
[ "$HOSTS" -lt 17 ] || try a_barrier_takes_log2_of_hosts_messages 17 5
try each_PE_gets_one_bundle_from_each_host alltoall 1 1
try each_PE_gets_one_bundle_from_each_host alltoallv 2 2
try roce_engine_carries barriers 1 1
try roce_engine_carries reduce 2 2
try roce_engine_carries broadcast 1 2
try roce_engine_carries fcollect 2 2
try roce_engine_carries alltoall 2 2
try PEs_meet $((128 * HOSTS))
finish
