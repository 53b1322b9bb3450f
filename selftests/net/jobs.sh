# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Starts PEs by hand and checks how they end. Needs hosts.sh and tap.sh.
# shellcheck disable=SC2154 # $work comes from hosts.sh

declare -A pid

# start NAME COMMAND...: on host $host, with its output in a file of that name.
start() {
	: >"$work/$1.log"
	"${ENTER[@]}" "${host_pids[${host:-0}]}" "${@:2}" >>"$work/$1.log" 2>&1 &
	pid[$1]=$!
}

# says PATTERN NAME...
says() {
	local name

	for name in "${@:2}"; do
		grep -Eq -- "$1" "$work/$name.log" || return
	done
}

has_ended() {
	! kill -0 "${pid[$1]}" 2>/dev/null
}

# ends STATUS PATTERN NAME...
ends() {
	local name status

	for name in "${@:3}"; do
		eventually has_ended "$name" || return
		wait "${pid[$name]}"
		status=$?
		unset "pid[$name]"
		if [ $status != "$1" ] || { [ -n "$2" ] && ! says "$2" "$name"; }; then
			echo "# $name: status $status; wanted $1 and /$2/"
			return 1
		fi
	done
}

succeed() {
	ends 0 'finalize returned 0' "$@"
}

stop() {
	local name

	for name; do
		kill -9 "${pid[$name]}"
		wait "${pid[$name]}"
		unset "pid[$name]"
	done 2>/dev/null
	return 0
}

# unix_sockets COUNT: the rendezvous on this host has its listener and COUNT - 1 connections.
unix_sockets() {
	[ "$(on "${host:-0}" grep -c @aclshmem/ /proc/net/unix)" = "$1" ]
}

is_asleep() {
	[ "$(cut -d ' ' -f 3 "/proc/${pid[$1]}/stat")" = S ]
}

run_case() {
	local status

	rm -f "$work"/*.log "$work/id"
	"$@" 2> >(grep -v ' Killed ' >&2)
	status=$?
	stop "${!pid[@]}"
	[ $status = 0 ] || (cd "$work" && grep -s '' -- *.log | head -n 40 | sed 's/^/# /')
	return $status
}

# try FUNCTION ARGUMENT...: one test, named after the function. $ONLY_CASE picks by pattern.
try() {
	local title="${1//_/ }${2+ }${*:2}"

	[[ $title =~ ${ONLY_CASE:-.} ]] || return 0
	check "$title" run_case "$@"
}

skip() {
	check "${1//_/ } # SKIP $2" true
}

# Certificates in $work: good and locked (whose key has the password "sesame") from the authority
# ca, revoked from it too but listed in ca.crl, expired, and foreign from another authority.
make_certificates() (
	local key=(-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes) name

	cd "$work" || exit
	issue() {
		openssl req "${key[@]}" -keyout "$1.key" -subj "/CN=$1" |
			openssl x509 -req -CA "$2.crt" -CAkey "$2.key" -days "$3" -out "$1.crt"
	}
	for name in ca other-ca; do
		openssl req -x509 "${key[@]}" -keyout $name.key -subj /CN=$name -out $name.crt
	done
	issue good ca 2 && issue revoked ca 2 && issue expired ca -1 && issue foreign other-ca 2
	cp good.crt locked.crt
	openssl pkey -in good.key -aes128 -passout pass:sesame -out locked.key
	: >index
	printf '[ca]\ndefault_ca=own\n[own]\ndatabase=index\ndefault_md=sha256\n' >ca.conf
	openssl ca -config ca.conf -cert ca.crt -keyfile ca.key -revoke revoked.crt
	openssl ca -config ca.conf -cert ca.crt -keyfile ca.key -gencrl -crldays 2 -out ca.crl
) >/dev/null 2>&1

# with_tls CERTIFICATE [AUTHORITIES] [MORE INFO]: sets $tls to the options for pe.
# shellcheck disable=SC2034
with_tls() {
	tls=(-T "tlsCaPath: $work/; tlsCaFile: ${2:-ca.crt}; tlsCert: $work/$1.crt; ${3:-}"
		-K "$work/$1.key")
}
