/* SPDX-License-Identifier: MIT */
/* Every environment variable that the library reads. Each is read when it is needed. */
#ifndef BASE_SETTINGS_H
#define BASE_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

/* clang-format off */
/* F(id, variable, values, default, meaning). Choices are split by '|' and numbered from 0. */
#define SETTINGS(F) \
	F(BACKEND, "ACLSHMEM_BACKEND", "auto|device|memfd", "auto", \
	  "Where the heaps live. A named back end never falls back.") \
	F(ENGINE, "ACLSHMEM_ENGINE", "auto|mte|sdma|roce", "auto", \
	  "A named engine carries every transfer that it can.") \
	F(HEAP_SIZE, "ACLSHMEM_HEAP_SIZE", "size", "1G", \
	  "Heap of each PE under aclshmem_init, up to 40G. Only what is allocated uses memory.") \
	F(TIMEOUT, "ACLSHMEM_TIMEOUT", "seconds", "", \
	  "Under aclshmem_init, how long init, finalize and heap calls wait for other PEs. " \
	  "If unset, init waits 120 s and the others as long as those PEs live.") \
	F(CHECK, "ACLSHMEM_CHECK", "flag", "0", \
	  "Also catch remote access past the end of a block or into a freed one. Slower.") \
	F(JOB_SECRET, "ACLSHMEM_JOB_SECRET", "text", "", \
	  "Shared secret that admits PEs of other hosts.") \
	F(PE, "ACLSHMEM_PE", "number", "", "This PE's rank. Set by aclshmem-run.") \
	F(N_PES, "ACLSHMEM_N_PES", "number", "", "The number of PEs. Set by aclshmem-run.") \
	F(JOB, "ACLSHMEM_JOB", "text", "", "Names the job's rendezvous. Set by aclshmem-run.") \
	F(RANK, "RANK", "number", "", "This PE's rank. Set by torchrun.") \
	F(WORLD_SIZE, "WORLD_SIZE", "number", "", "The number of PEs. Set by torchrun.") \
	F(MASTER_ADDR, "MASTER_ADDR", "host", "", "The host of PE 0. Set by torchrun.") \
	F(MASTER_PORT, "MASTER_PORT", "number", "", "Names the job on that host. Set by torchrun.") \
	F(UID_SESSION_ID, "SHMEM_UID_SESSION_ID", "host:port", "", \
	  "The address of PE 0 in a unique id; [address]:port for IPv6.") \
	F(UID_SOCK_IFNAME, "SHMEM_UID_SOCK_IFNAME", "name[:inet4 or :inet6]", "", \
	  "The interface whose address goes in a unique id.") \
	F(INSTANCE_PORT_RANGE, "SHMEM_INSTANCE_PORT_RANGE", "low:high", "", \
	  "An instance whose ip_port has port 0 meets on port low + id.") \
	F(LOG_LEVEL, "SHMEM_LOG_LEVEL", "DEBUG|INFO|WARN|ERROR|FATAL", "WARN", \
	  "The least level that is logged. Other text is ignored.") \
	F(LOG_TO_STDOUT, "SHMEM_LOG_TO_STDOUT", "flag", "0", "Log to stdout instead of stderr.") \
	F(LOG_PATH, "SHMEM_LOG_PATH", "folder", "", "Log to aclshmem_PID.log in this folder.") \
	F(CYCLE_PROF_PE, "SHMEM_CYCLE_PROF_PE", "number", "", "The PE that collects profiles.")

#define SETTING_ID(id, ...) SETTING_##id,
enum setting { SETTINGS(SETTING_ID) };
/* clang-format on */

#define SETTING_MAX 4096

const char *setting_name(enum setting id);
/* Copies the variable without white space at its ends. Returns false if it is unset or blank. */
bool setting_text(enum setting id, char value[SETTING_MAX]);
/* 1 for "1", "on", "yes" or "true"; 0 for their opposites; otherwise -1. */
int setting_truth(const char *value);

/*
 * These return 0, or log what is wrong and return ACLSHMEM_INVALID_VALUE. An unset variable has the
 * table's default; if there is none, *@result stays as it is.
 */
int setting_integer(enum setting id, long least, long most, long *result);
int setting_size(enum setting id, uint64_t most, uint64_t *result);
int setting_choice(enum setting id, int *result);
int setting_flag(enum setting id, bool *result);

#endif
