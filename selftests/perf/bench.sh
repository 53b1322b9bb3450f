#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2317 # check calls the functions.
. ./tap.sh

[ -n "${SRCTREE-}" ] || skip_all "needs the source tree"
build=$(realpath ../..)

# Each work checks its own results, and a wrong one fails the run.
every_row_runs() {
	MAKEFLAGS='' make -s -C "$SRCTREE" BUILD="$build" "$1" \
		BENCH_ARGS='--no-peers --best --rounds 1' >&2 &&
		! grep 'not run' "$build/bench/table.md"
}

check "the main table" every_row_runs bench
check "the wide table" every_row_runs bench-wide
finish
