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

# barriers HOSTS COUNT: runs 2 PEs on each host; sets $messages and $endpoints by rank.
barriers() {
	local rank last=$((2 * $1 - 1))

	for ((rank = 0; rank <= last; rank++)); do
		SHMEM_LOG_LEVEL=INFO host=$((rank / 2)) start "$rank" ./pe -a "$ADDRESS" -r "$rank" \
			-n $((2 * $1)) -p "$2" barriers
	done
	for ((rank = 0; rank <= last; rank++)); do
		succeed "$rank" || return
		read -r "messages[$rank]" "endpoints[$rank]" < <(
			sed -En 's/.*network: ([0-9]+) messages sent, ([0-9]+) endpoints.*/\1 \2/p' \
				"$work/$rank.log")
	done
}

# Each run also has the rounds of a calloc, a barrier and finalize.
a_barrier_takes_log2_of_hosts_messages() {
	local messages=() endpoints=() rank steps

	barriers "$1" 20 || return
	for rank in "${!messages[@]}"; do
		steps=$((rank % 2 ? 0 : $2))
		[ "${messages[rank]} ${endpoints[rank]}" = "$((23 * steps)) $steps" ] || return
	done
	grep -ho 'network: .*' "$work/0.log" | sed 's/^/# PE 0: /'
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
try PEs_meet $((128 * HOSTS))
finish
