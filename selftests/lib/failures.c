// SPDX-License-Identifier: GPL-2.0-only
/* What the other PEs do when one dies, leaves, stalls or makes a different call. */
#include "meet.h"

#include <signal.h>
#include <sys/prctl.h>

#define WORLD ACLSHMEM_TEAM_WORLD
#define PEER_FAILED_STATUS 69

enum {
	WORD_BLOCKING,
	WORD_DIED_AT_US,
	WORD_OVER
};

static int32_t *never;

static void in_wait(void)
{
	aclshmem_int32_wait_until(never, ACLSHMEM_CMP_EQ, 1);
}

static void in_malloc(void)
{
	aclshmem_malloc(64);
}

static void in_free(void)
{
	aclshmem_free(never);
}

static void in_split(void)
{
	aclshmem_team_t team;

	aclshmem_team_split_strided(WORLD, 0, 1, n_pes, &team);
}

static void in_split_2d(void)
{
	aclshmem_team_t x, y;

	aclshmem_team_split_2d(WORLD, 2, &x, &y);
}

static void in_stream_barrier(void)
{
	aclshmemx_barrier_all_on_stream(NULL);
	aclrtSynchronizeStream(NULL);
}

static void barrier_kernel(void *unused)
{
	(void)unused;
	aclshmem_barrier_all();
}

static void in_launch(void)
{
	aclshmemx_launch(barrier_kernel, NULL, 3, NULL);
	aclrtSynchronizeStream(NULL);
}

static void in_finalize(void)
{
	aclshmem_finalize();
}

static void in_stream_wait(void)
{
	aclshmemx_signal_wait_until_on_stream(never, ACLSHMEM_CMP_EQ, 1, NULL);
	aclrtSynchronizeStream(NULL);
}

static const struct blocker {
	const char *call;
	void (*block)(void);
} blockers[] = {
	{ "aclshmem_barrier_all", aclshmem_barrier_all },
	{ "aclshmem_malloc", in_malloc },
	{ "aclshmem_free", in_free },
	{ "aclshmem_team_split_strided", in_split },
	{ "aclshmem_team_split_2d", in_split_2d },
	{ "aclshmemx_barrier_all_on_stream", in_stream_barrier },
	{ "aclshmem_barrier_all", in_launch },
	{ "aclshmem_finalize", in_finalize },
	/* No collectives. */
	{ "aclshmem_int32_wait_until", in_wait },
	{ "aclshmemx_signal_wait_until_on_stream", in_stream_wait },
};
#define BLOCKERS ((int)COUNT_OF(blockers))
#define COLLECTIVES (BLOCKERS - 2)

static void die_by_kill(void)
{
	raise(SIGKILL);
}

static void die_by_crash(void)
{
	prctl(PR_SET_DUMPABLE, 0);
	signal(SIGSEGV, SIG_DFL);
	raise(SIGSEGV);
}

/* The child holds copies of all descriptors and mappings until the survivors have ended. */
static void die_leaving_a_child(void)
{
	pid_t test = getppid();

	if (!fork()) {
		while (!job_shared[WORD_OVER] && !kill(test, 0))
			sleep_ms(5);
		_exit(0);
	}
	raise(SIGKILL);
}

static void leave_by_exit(void)
{
	exit(7);
}

static void leave_with_stream_work(void)
{
	aclrtStream stream;

	CHECK_OK(aclrtCreateStream(&stream));
	aclshmemx_signal_wait_until_on_stream(never, ACLSHMEM_CMP_EQ, 1, stream);
	aclshmemx_putmem_on_stream(never, never, 4, my_pe, stream);
	aclshmemx_signal_wait_until_on_stream(never, ACLSHMEM_CMP_EQ, 1, NULL);
	exit(0);
}

static const struct ending {
	const char *name;
	void (*end)(void);
	int victim, status;
	bool first; /* before the others block */
} endings[] = {
	{ "is killed", die_by_kill, 1, 128 + SIGKILL, false },
	{ "is killed", die_by_kill, 0, 128 + SIGKILL, true },
	{ "crashes", die_by_crash, 0, 128 + SIGSEGV, false },
	{ "is killed and its child lives", die_leaving_a_child, 0, 128 + SIGKILL, false },
	{ "exits", leave_by_exit, 1, 7, false },
	{ "exits with stream work pending", leave_with_stream_work, 0, 0, true },
};
#define ENDINGS ((int)COUNT_OF(endings))

static void lose_a_pe(int arg)
{
	const struct ending *ending = &endings[arg % ENDINGS];

	never = symmetric_zeros(sizeof(*never));
	if (my_pe == ending->victim) {
		while (!ending->first && job_await(WORD_BLOCKING) < n_pes - 1)
			sleep_ms(1);
		sleep_ms(ending->first ? 0 : 10);
		job_post(WORD_DIED_AT_US, seconds_now() * 1e6);
		ending->end();
	}
	if (ending->first && job_await(WORD_DIED_AT_US))
		sleep_ms(20);
	__atomic_fetch_add(&job_shared[WORD_BLOCKING], 1, __ATOMIC_RELEASE);
	blockers[arg / ENDINGS].block();
	FAIL("the call returned");
}

/* Returns how long the survivors took. */
static double check_loss(int arg, int flags)
{
	const struct ending *ending = &endings[arg % ENDINGS];
	struct job *job = job_run(3, lose_a_pe, arg, flags);
	double slowest = 0;

	job_post(WORD_OVER, 1);
	CHECK_EXIT(job, ending->victim, ending->status);
	if (flags & JOB_LAUNCHER)
		CHECK_JOB_STATUS(job, ending->status ?: PEER_FAILED_STATUS);
	for (int pe = 0; pe < 3; pe++) {
		if (pe == ending->victim)
			continue;
		CHECK_EXIT(job, pe, PEER_FAILED_STATUS);
		CHECK_SAID(job, pe,
			   text_of("fatal: (%s|aclrtSynchronizeStream)[^\n]*PE %d\\b",
				   blockers[arg / ENDINGS].call, ending->victim));
		if (job->process[pe].ended_at > slowest)
			slowest = job->process[pe].ended_at;
	}
	return (slowest ?: job->process[0].ended_at) - job_shared[WORD_DIED_AT_US] / 1e6;
}

/* A loaded machine can delay any one run, so the promised second gets three tries. */
static void survivors_end_and_name_it(int arg)
{
	int ending = arg % ENDINGS, flags = arg / ENDINGS;
	int count = endings[ending].status > 128 ? BLOCKERS : COLLECTIVES;

	for (int blocker = 0; blocker < count; blocker++) {
		double took;

		/* Jobs are slow when emulated, so there each call meets only one or two endings. */
		if (getenv("VM_RIG") &&
		    blocker % ENDINGS != (flags ? ENDINGS - 1 - ending : ending))
			continue;
		for (int try = 1; (took = check_loss(blocker * ENDINGS + ending, flags)) >= 1;
		     try++)
			CHECK_THAT(try < 3, "%s took %.1f s", blockers[blocker].call, took);
	}
}

BEFORE_MAIN(add_losses)
{
	for (int flags = 0; flags <= JOB_LAUNCHER; flags += JOB_LAUNCHER)
		for (int i = 0; i < ENDINGS; i++)
			test_add(survivors_end_and_name_it, flags * ENDINGS + i, 0,
				 "PE %d %s %s the others block, %s", endings[i].victim,
				 endings[i].name, endings[i].first ? "before" : "while",
				 flags ? "under aclshmem-run" : "started by hand");
}

static void work_on_after_an_exit(int unused)
{
	int32_t *flag = symmetric_zeros(sizeof(*flag));
	aclshmem_team_t pair;

	(void)unused;
	CHECK_OK(aclshmem_team_split_strided(WORLD, 0, 1, 2, &pair));
	if (my_pe == 2)
		exit(0);
	while (!aclshmemx_failed_pes(NULL, 0))
		sleep_ms(1);
	sleep_ms(30 * my_pe);
	aclshmem_barrier(pair);
	sleep_ms(30 * my_pe);
	aclshmemx_signal_op(flag, 1, ACLSHMEM_SIGNAL_SET, 1 - my_pe);
	aclshmem_signal_wait_until(flag, ACLSHMEM_CMP_EQ, 1);
	exit(0);
}

JOB_TEST(an_exit_fails_only_the_collectives_that_need_the_pe)
{
	CHECK_JOB_OK(job_run(3, work_on_after_an_exit, 0, 0));
}

enum {
	BY_ITSELF,
	ON_A_STREAM,
	ON_A_STREAM_IN_FINALIZE,
	PLACES
};

static void wait_for_leavers(int arg)
{
	never = symmetric_zeros(sizeof(*never));
	if (my_pe && arg >= PLACES)
		exit(0);
	if (my_pe)
		return;
	if (arg % PLACES == BY_ITSELF)
		in_wait();
	aclshmemx_signal_wait_until_on_stream(never, ACLSHMEM_CMP_EQ, 1, NULL);
	if (arg % PLACES == ON_A_STREAM)
		aclrtSynchronizeStream(NULL);
}

/* The others are in finalize, or have exited. */
JOB_TEST(a_wait_fails_once_nobody_is_left_to_end_it)
{
	for (int arg = 0; arg < 2 * PLACES; arg++) {
		struct job *job = job_run(3, wait_for_leavers, arg, 0);

		CHECK(job->process[0].status == 1 || job->process[0].status == PEER_FAILED_STATUS);
		CHECK_SAID(job, 0, "wait_until.*no PE is left");
	}
}

/* The barrier is complete for all before any PE can leave it. */
static void die_after_a_barrier(int unused)
{
	(void)unused;
	if (my_pe == 0)
		sleep_ms(5);
	aclshmem_barrier_all();
	if (my_pe == 0)
		raise(SIGKILL);
	_exit(0);
}

JOB_TEST(a_death_does_not_fail_a_completed_barrier)
{
	for (int round = 0; round < 5; round++) {
		struct job *job = job_run(4, die_after_a_barrier, 0, 0);

		for (int pe = 1; pe < 4; pe++)
			CHECK_EXIT(job, pe, 0);
	}
}

static void count_error(int code, const char *message, void *count)
{
	CHECK_THAT(code == ACLSHMEMX_PEER_FAILED, "error %d: %s", code, message);
	CHECK_MATCH(message, "PEs? [02]");
	__atomic_fetch_add((int *)count, 1, __ATOMIC_RELAXED);
}

static void survive_two_deaths(int unused)
{
	int errors = 0, dead[3] = { -1, -1, -1 };

	(void)unused;
	aclshmemx_set_error_handler(count_error, &errors);
	CHECK_OK(aclshmem_init());
	never = symmetric_zeros(sizeof(*never));
	__atomic_fetch_add(&job_shared[WORD_BLOCKING], 1, __ATOMIC_RELEASE);
	while (job_await(WORD_BLOCKING) < n_pes)
		sleep_ms(1);
	if (my_pe % 2 == 0)
		raise(SIGKILL);

	CHECK_EQ(aclshmemx_int32_wait_until_timed(never, ACLSHMEM_CMP_EQ, 1, 100000),
		 ACLSHMEMX_PEER_FAILED);
	while (aclshmemx_failed_pes(dead, 1) < 2)
		sleep_ms(1);
	CHECK(dead[0] == 0 && dead[1] == -1);
	CHECK(aclshmemx_failed_pes(dead, 3) == 2 && dead[1] == 2 && dead[2] == -1);
	CHECK_EQ(aclshmemx_barrier_timed(WORLD, 100000), ACLSHMEMX_PEER_FAILED);
	for (int i = 0; i < BLOCKERS; i++) {
		int before = errors;

		if (blockers[i].block == in_finalize)
			continue;
		blockers[i].block();
		CHECK_THAT(errors > before, "%s told the handler nothing", blockers[i].call);
	}
	CHECK(!aclshmem_malloc(8));
	CHECK_EQ(aclshmem_finalize(), ACLSHMEMX_PEER_FAILED);

	errors = 0;
	CHECK_OK(init_by_unique_id(0, 0, my_pe / 2, 2));
	check_job_works(my_pe / 2, 2);
	CHECK_OK(aclshmemx_failed_pes(NULL, 0) ?: aclshmem_finalize() ?: errors);
	printf("survived\n");
}

JOB_TEST(survivors_with_a_handler_start_again)
{
	for (int flags = 0; flags <= JOB_LAUNCHER; flags += JOB_LAUNCHER) {
		struct job *job = job_run(4, survive_two_deaths, 0, flags | JOB_NO_INIT);

		CHECK_JOB_STATUS(job, 128 + SIGKILL);
		for (int pe = 1; pe < 4; pe += 2) {
			CHECK_EXIT(job, pe, 0);
			CHECK_SAID(job, pe, "survived");
		}
	}
}

static void time_out(int unused)
{
	double began = seconds_now();
	aclshmem_team_t team;

	(void)unused;
	never = symmetric_zeros(sizeof(*never));
	CHECK_OK(aclshmem_team_split_strided(WORLD, 0, 1, n_pes, &team));
	if (my_pe == 0) {
		CHECK_EQ(aclshmemx_int32_wait_until_timed(never, ACLSHMEM_CMP_EQ, 1, 30),
			 ACLSHMEM_TIMEOUT_ERROR);
		CHECK_EQ(aclshmemx_barrier_timed(team, 30), ACLSHMEM_TIMEOUT_ERROR);
		CHECK(seconds_now() - began >= 0.06);
		job_post(WORD_OVER, 1);
	}
	job_await(WORD_OVER);
	/* PE 0's abandoned arrival must not pair with this barrier, on either side. */
	CHECK(aclshmemx_barrier_timed(team, 1000) < 0);
	CHECK_RAISES(aclshmem_barrier(team), "aclshmem_barrier");
	aclshmem_team_destroy(team);
	CHECK_OK(aclshmem_team_split_strided(WORLD, 0, 1, n_pes, &team));
	aclshmem_barrier(team);
	check_job_works(my_pe, n_pes);
}

JOB_TEST(a_timeout_spoils_only_its_team)
{
	CHECK_JOB_OK(job_run(2, time_out, 0, 0));
}

static void stall(int blocker)
{
	never = symmetric_zeros(sizeof(*never));
	if (my_pe == 1) {
		job_await(WORD_OVER);
		_exit(0);
	}
	raised_begin();
	blockers[blocker].block();
	job_post(WORD_OVER, 1);
	_exit(0);
}

JOB_TEST(the_control_timeout_names_who_is_missing)
{
	struct job *job;

	setenv("ACLSHMEM_TIMEOUT", "2", 1);
	job = job_run(2, stall, 1, 0);
	CHECK_JOB_OK(job);
	CHECK_SAID(job, 0, "aclshmem_malloc.*PE 1");
}

static void in_other_free(void)
{
	aclshmem_free(never + 4);
}

static void in_other_split(void)
{
	aclshmem_team_t x, y;

	aclshmem_team_split_2d(WORLD, 1, &x, &y);
}

static const struct mismatch {
	void (*odd_one)(void), (*others)(void);
	const char *name, *words[2];
} mismatches[] = {
	{ in_malloc, aclshmem_barrier_all, "malloc and barrier", { "malloc", "barrier" } },
	{ aclshmem_barrier_all, in_free, "barrier and free", { "barrier", "free" } },
	{ in_malloc, in_free, "malloc and free", { "malloc", "free" } },
	{ in_other_free, in_free, "frees of different blocks", { "offset 0", "offset 16" } },
	{ in_finalize, aclshmem_barrier_all, "finalize and barrier", { "finalize", "barrier" } },
	{ in_finalize, in_malloc, "finalize and malloc", { "finalize", "malloc" } },
	{ in_stream_barrier, in_malloc, "stream barrier and malloc", { "barrier", "malloc" } },
	{ in_launch, in_finalize, "launched barrier and finalize", { "barrier", "finalize" } },
	{ in_split, aclshmem_barrier_all, "split and barrier", { "split", "barrier" } },
	{ in_split, in_malloc, "split and malloc", { "split", "malloc" } },
	{ in_other_split,
	  in_split_2d,
	  "2-D splits of different widths",
	  { "x_range 1", "x_range 2" } },
};

static void disagree(int which)
{
	never = symmetric_zeros(16);
	CHECK(symmetric_zeros(16) == never + 4);
	(my_pe == 1 ? mismatches[which].odd_one : mismatches[which].others)();
	/* A call that can return an error may do so. The job must not go on to succeed. */
	exit(2);
}

static void both_calls_are_named(int which)
{
	const struct mismatch *mismatch = &mismatches[which];
	struct job *job = job_run(3, disagree, which, 0);
	bool reported = false;

	for (int pe = 0; pe < 3; pe++) {
		CHECK(job->process[pe].status > 0 && job->process[pe].status < 128);
		CHECK_SAID(job, pe, "(error|fatal): ");
		/* The first PE to see it names both calls. The others may see only that PE fail. */
		reported |= strstr(job_output(job, pe), mismatch->words[0]) &&
			    strstr(job_output(job, pe), mismatch->words[1]);
	}
	CHECK(reported);
}

BEFORE_MAIN(add_mismatches)
{
	for (size_t i = 0; i < COUNT_OF(mismatches); i++)
		test_add(both_calls_are_named, i, 0, "mismatch of %s", mismatches[i].name);
}

JOB_TEST(a_mismatch_ends_the_job_under_the_launcher)
{
	int status = job_run(3, disagree, 0, JOB_LAUNCHER)->status;

	CHECK(status == 1 || status == 2);
}

/* PE 0 exits. If @relieved, PE 1 is only slow, and ends the others' waits. */
static void wait_in_a_ring_with_a_gap(int relieved)
{
	never = symmetric_zeros(sizeof(*never));
	if (!my_pe)
		exit(0);
	if (my_pe == 1 && relieved)
		sleep_ms(400);
	else
		aclshmem_int32_wait_until(never, ACLSHMEM_CMP_EQ, 1);
	aclshmem_int32_p(never, 1, next_pe);
	exit(0);
}

JOB_TEST(waits_fail_once_a_pe_has_exited_and_all_the_rest_wait)
{
	struct job *job = job_run(4, wait_in_a_ring_with_a_gap, false, 0);

	CHECK_EXIT(job, 0, 0);
	for (int pe = 1; pe < 4; pe++) {
		CHECK_EXIT(job, pe, PEER_FAILED_STATUS);
		CHECK_SAID(job, pe, "wait_until: PE 0 has exited without");
	}
	CHECK_JOB_OK(job_run(4, wait_in_a_ring_with_a_gap, true, 0));
}
