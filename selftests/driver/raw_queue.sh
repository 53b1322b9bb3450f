#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2317 # check calls the function.
# The example that uses the driver without the library.
. ./tap.sh

[ -w /dev/aclshmem ] || skip_all "needs /dev/aclshmem"

delivers() {
	output=$(../../examples/raw_queue) || return
	[ "$output" = 'descriptor 1 completed on the CPU
descriptor 2 completed on the CPU
PE 1 has "hello from PE 0"' ]
}

check "raw_queue copies, signals and reads both completions" delivers
finish
