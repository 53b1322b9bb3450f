#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Jobs under Open MPI's mpirun, through PMIx and through MPI.
# shellcheck source-path=SCRIPTDIR source-path=SCRIPTDIR/../runner
. ./hosts.sh
. ./tap.sh
. ./jobs.sh

command -v mpirun >/dev/null || skip_all 'needs mpirun'
make_hosts 2 || skip_all 'needs veth and bridge devices'
# The launcher's channel is all the proof there is.
unset ACLSHMEM_JOB_SECRET

# job HOSTS HERE OPTION...
job() {
	start job mpirun "${MPIRUN_OPTIONS[@]}" --host "$1" -n 4 ./pe -R 2 "${@:3}"
	succeed job && [ "$(grep -c "of 4, $2 here" "$work/job.log")" = 8 ]
}

PMIx_on_one_host() {
	job localhost:4 4
}

PMIx_on_two_hosts() {
	job localhost:2,10.9.0.2:2 2
}

PMIx_times_out_without_a_PE() {
	ACLSHMEM_TIMEOUT=1 start job mpirun "${MPIRUN_OPTIONS[@]}" -n 1 ./pe : -n 1 sleep 600
	ends 2 'called init within 1 s' job
}

# PMIx has a thread, which must not pass for one of the program's that could still write.
PMIx_job_sees_that_nobody_is_left() {
	start job mpirun "${MPIRUN_OPTIONS[@]}" -n 2 ./pe desert
	ends 69 'no PE is left' job
}

MPI_on_two_hosts() {
	job localhost:2,10.9.0.2:2 2 -m -n 4
}

MPI_refuses_another_size() {
	start job mpirun "${MPIRUN_OPTIONS[@]}" -n 2 ./pe -m -n 3
	ends 2 'n_pes is 3, but the MPI communicator has 2' job
}

MPI_splits_into_two_jobs() {
	start job mpirun "${MPIRUN_OPTIONS[@]}" -n 4 ./communicators
	ends 0 passed job && [ "$(grep -c passed "$work/job.log")" = 4 ]
}

try PMIx_on_one_host
try PMIx_on_two_hosts
try PMIx_times_out_without_a_PE
try PMIx_job_sees_that_nobody_is_left
try MPI_on_two_hosts
try MPI_refuses_another_size
try MPI_splits_into_two_jobs
finish
