// SPDX-License-Identifier: MIT
/* Rank, size and rendezvous from whatever started this process. */
#include <stdlib.h>

#include "base/error.h"
#include "base/settings.h"
#include "base/thread.h"
#include "bootstrap/meeting.h"
#include "bootstrap/plugin.h"
#include "plugins/launcher.h"

static bool is_set(enum setting id)
{
	char text[SETTING_MAX];

	return setting_text(id, text);
}

static int read_rank(enum setting rank_id, enum setting size_id, struct meeting *meeting)
{
	long rank = 0, size = 1;
	int ret = setting_integer(size_id, 1, ACLSHMEM_MAX_PES, &size);

	ret = ret ?: setting_integer(rank_id, 0, size - 1, &rank);
	meeting->my_pe = rank;
	meeting->n_pes = size;
	return ret;
}

static int from_aclshmem_run(struct meeting *meeting)
{
	char job[SETTING_MAX];

	if (!is_set(SETTING_PE) || !is_set(SETTING_N_PES) || !setting_text(SETTING_JOB, job))
		return error_report(
			ACLSHMEM_INVALID_PARAM,
			"init: set all of ACLSHMEM_PE, ACLSHMEM_N_PES and ACLSHMEM_JOB, a name that only the PEs of this job share");
	meeting_set_name(meeting, "job", job);
	return read_rank(SETTING_PE, SETTING_N_PES, meeting);
}

/* torchrun listens on MASTER_PORT itself, so PE 0 takes the next one. */
static int from_torchrun(struct meeting *meeting)
{
	int ret = read_rank(SETTING_RANK, SETTING_WORLD_SIZE, meeting);
	enum setting source =
		is_set(SETTING_UID_SESSION_ID) ? SETTING_UID_SESSION_ID : SETTING_MASTER_ADDR;
	char text[SETTING_MAX];
	struct text why;
	long port = 0;

	if (ret || meeting->n_pes == 1)
		return ret;
	ret = setting_integer(SETTING_MASTER_PORT, 1, UINT16_MAX, &port);
	if (ret)
		return ret;
	if (!setting_text(source, text) || (source == SETTING_MASTER_ADDR && !port))
		return error_report(
			ACLSHMEM_INVALID_PARAM,
			"init: RANK and WORLD_SIZE are set, so MASTER_ADDR and MASTER_PORT must be too");
	if (source == SETTING_MASTER_ADDR)
		ret = address_resolve(text, AF_UNSPEC, port < UINT16_MAX ? port + 1 : port - 1,
				      &meeting->address, &why);
	else
		ret = address_parse(text, AF_UNSPEC, &meeting->address, &why);
	if (ret)
		return error_report(ACLSHMEM_INVALID_PARAM, "init: %s: %s", setting_name(source),
				    why.chars);
	meeting_set_name(meeting, "torchrun", address_format(&meeting->address).text);
	return 0;
}

static int from_pmix(struct meeting *meeting)
{
	/* One id serves all of this process's inits, which the caller serialises. */
	static aclshmemx_uniqueid_t uid;
	bool had_one_thread = thread_program_has_one();
	aclshmemx_uniqueid_t fresh;
	struct text why;
	const struct pmix_plugin *pmix = plugin_load(PLUGIN_PMIX, &why);
	int ret;

	if (!pmix)
		return error_report(ACLSHMEM_INVALID_VALUE, "init: %s", why.chars);
	if (pmix->start(&meeting->my_pe, &meeting->n_pes, &why))
		return error_report(ACLSHMEM_INNER_ERROR, "init: %s", why.chars);
	/* PMIx runs one thread from its first start. */
	if (had_one_thread && !thread_program_has_one())
		thread_adopt(1);
	if (meeting->n_pes > ACLSHMEM_MAX_PES)
		return error_report(ACLSHMEM_INVALID_VALUE,
				    "init: the launcher started %d PEs; the limit is %d",
				    meeting->n_pes, ACLSHMEM_MAX_PES);
	if (!unique_id_is_valid(&uid)) {
		ret = meeting->my_pe ? 0 : bootstrap_unique_id(&fresh);
		if (ret)
			return ret;
		if (pmix->broadcast(&fresh, sizeof(fresh), meeting->timeout_s, &why))
			return error_report(ACLSHMEM_INNER_ERROR, "init: %s", why.chars);
		uid = fresh;
	}
	return meeting_from_unique_id(&uid, meeting);
}

/* Running as N jobs of one PE each would look like success. */
static int refuse_other_launchers(void)
{
	static const char *const sizes[] = { "SLURM_STEP_NUM_TASKS", "PMI_SIZE" };

	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++) {
		const char *text = getenv(sizes[i]);

		if (text && strtol(text, NULL, 10) > 1)
			return error_report(
				ACLSHMEM_INVALID_PARAM,
				"init: %s is %s, but the launcher offers no PMIx; use srun --mpi=pmix, Open MPI's mpirun or ACLSHMEMX_INIT_WITH_MPI",
				sizes[i], text);
	}
	return 0;
}

int meeting_from_launcher(struct meeting *meeting)
{
	if (is_set(SETTING_PE) || is_set(SETTING_N_PES))
		return from_aclshmem_run(meeting);
	if (is_set(SETTING_RANK) && is_set(SETTING_WORLD_SIZE))
		return from_torchrun(meeting);
	if (getenv("PMIX_NAMESPACE"))
		return from_pmix(meeting);
	meeting->n_pes = 1;
	return refuse_other_launchers();
}

int meeting_from_mpi(void *comm, struct meeting *meeting)
{
	aclshmemx_uniqueid_t uid = { 0 };
	struct text why;
	const struct mpi_plugin *mpi = plugin_load(PLUGIN_MPI, &why);
	int ret;

	if (!mpi)
		return error_report(ACLSHMEM_INVALID_VALUE, "init: %s", why.chars);
	/* Even without an id PE 0 takes part, so that the others learn of it. */
	ret = meeting->my_pe ? 0 : bootstrap_unique_id(&uid);
	if (mpi->merge(comm, meeting->n_pes, &uid, sizeof(uid), meeting->timeout_s, &why))
		return error_report(ACLSHMEM_INNER_ERROR, "init: %s", why.chars);
	if (!ret && !unique_id_is_valid(&uid))
		ret = error_report(
			ACLSHMEM_INNER_ERROR,
			"init: PE 0 failed, or no member of the communicator has my_pe 0");
	return ret ?: meeting_from_unique_id(&uid, meeting);
}
