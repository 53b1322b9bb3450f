# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Hosts made of network namespaces, so that nothing here touches a real network. Sourcing this
# restarts the calling script in a namespace of its own, which is host 0.

if [ -z "${ON_OWN_NETWORK:-}" ]; then
	[ "$(id -u)" = 0 ] && namespaces=(--net --mount) || namespaces=(--net --mount --map-root-user)
	if ! unshare "${namespaces[@]}" mount -t sysfs sysfs /sys; then
		echo "1..0 # SKIP cannot make network namespaces"
		exit 4
	fi
	ON_OWN_NETWORK=1 exec unshare "${namespaces[@]}" "$0" "$@"
fi
ip link set lo up
# UCX finds interfaces in /sys, which shows those of the namespace that mounted it.
mount -t sysfs sysfs /sys

host_pids=($$)
work=$(mktemp -d)
trap 'kill -9 $(jobs -p) "${host_pids[@]:1}" 2>/dev/null; rm -rf "$work"' EXIT
trap 'exit 1' INT TERM

# eventually COMMAND...
eventually() {
	local end=$((SECONDS + 60))

	until "$@"; do
		[ $SECONDS -lt $end ] || return 1
		sleep 0.01
	done
}

ENTER=(nsenter --net --mount --wd="$PWD" --target)

# on HOST COMMAND...
on() {
	"${ENTER[@]}" "${host_pids[$1]}" "${@:2}"
}

has_own_namespace() {
	[ "$(cat "/proc/${host_pids[$1]}/comm")" = tail ]
}

is_running() {
	on "$1" ip link show net0 | grep -q 'state UP'
}

# With MPIRUN_OPTIONS, mpirun starts its daemon for 10.9.0.2 through a script in place of ssh.
teach_mpirun() {
	cat >"$work/enter" <<-END
		#!/bin/sh
		shift
		exec nsenter --net --mount --wd --target ${host_pids[1]} unshare --uts sh -c "hostname host1; \$*"
	END
	chmod +x "$work/enter"
	# shellcheck disable=SC2034
	MPIRUN_OPTIONS=(--allow-run-as-root --oversubscribe --bind-to none --mca pml ob1
		--mca btl 'tcp,self' --mca plm_rsh_agent "$work/enter" --mca orte_tmpdir_base "$work")
}

# make_hosts COUNT: host N has 10.9.0.N+1 and fd09::N+1 on net0. Host 0 also holds the switch,
# whose port to host N is portN.
make_hosts() {
	local host

	ip link add name net0 type bridge || return
	for ((host = 1; host < $1; host++)); do
		unshare --net --mount tail --pid=$$ -f /dev/null &
		host_pids+=($!)
		disown
		eventually has_own_namespace $host && on $host mount -t sysfs sysfs /sys || return
		ip link add name port$host type veth peer name net0 netns $! || return
		ip link set port$host master net0 up
	done
	for ((host = 0; host < $1; host++)); do
		on $host ip -batch - <<-END || return
			link set lo up
			address add 10.9.0.$((host + 1))/24 dev net0
			address add fd09::$((host + 1))/64 dev net0 nodad
			link set net0 up
		END
	done
	for ((host = 0; host < $1; host++)); do
		eventually is_running $host || return
	done
	teach_mpirun
	export UCX_TLS=tcp UCX_NET_DEVICES=net0 ACLSHMEM_JOB_SECRET=only-for-this-selftest
}
