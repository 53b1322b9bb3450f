#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Two guests with the module loaded and two PEs each, joined by Soft-RoCE. UCX_TLS is not set, so
# the data can only go by RDMA.
# shellcheck source-path=SCRIPTDIR source-path=SCRIPTDIR/../runner
PROGRAMS=('./transport 2 10' '../lib/teams nested' '../lib/heap second_heap')

in_guest() {
	local program rank pids status

	modprobe -a virtio_net crc32_generic rdma_rxe || exit
	ip link set lo up && ip address add "10.9.0.$(($1 + 1))/24" dev eth0 && ip link set eth0 up &&
		rdma link add rxe0 type rxe netdev eth0 || exit
	ulimit -l unlimited
	export WORLD_SIZE=4 MASTER_ADDR=10.9.0.1 MASTER_PORT=29500 ACLSHMEM_TIMEOUT=300
	export ACLSHMEM_JOB_SECRET=only-for-this-selftest ACLSHMEM_BACKEND=device
	# Soft-RoCE does not fill in the field that this check reads.
	export UCX_UD_VERBS_ETH_DGID_CHECK=n
	for program in "${PROGRAMS[@]}"; do
		pids=() status=0
		for rank in $((2 * $1)) $((2 * $1 + 1)); do
			# shellcheck disable=SC2086 # it has arguments
			RANK=$rank timeout 300 $program &
			pids+=($!)
		done
		for rank in 0 1; do wait "${pids[rank]}" || status=$?; done
		echo "$program: status $status"
	done
	rdma statistic show link rxe0/1
}

if [ "${1:-}" = --guest ]; then
	cd "$(dirname "$0")" && in_guest "$2"
	exit
fi

. ./hosts.sh
. ./tap.sh
[ -n "${SRCTREE:-}" ] || skip_all 'needs the checkout'

boot() {
	local cable="socket,id=n,udp=127.0.0.1:$((7001 - $1)),localaddr=127.0.0.1:$((7000 + $1))"

	"$SRCTREE/selftests/vm/run" --timeout 1000 \
		--qemu "-netdev $cable -device virtio-net-pci,netdev=n,mac=52:54:00:00:00:0$(($1 + 1))" \
		-- "$PWD/soft_roce.sh" --guest "$1" >"$work/$1.log" 2>&1
}

both_say() {
	grep -Eq -- "$1" "$work/0.log" && grep -Eq -- "$1" "$work/1.log"
}

# Also builds the module, which two guests must not do at once.
check 'a guest boots' "$SRCTREE/selftests/vm/run" -- true
boot 0 &
first=$!
check 'the second guest ends cleanly' boot 1
check 'the first guest ends cleanly' wait $first
sed 's/^/# /' "$work/0.log" "$work/1.log"
for program in "${PROGRAMS[@]}"; do
	check "$program passes" both_say "^$program: status 0"
done
check 'the heaps were in the module' both_say 'passed on the device back end'
check 'RDMA packets went both ways' both_say 'rcvd_pkts [1-9][0-9]{3}'
finish
