// SPDX-License-Identifier: GPL-2.0-only
/*
 * Threads, streams, launches, teams, heap calls and two instances all at once, over several inits,
 * while the PEs are signalled, stopped and continued. TEST_ROUNDS sets the length.
 */
#include "meet.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#define WORLD ACLSHMEM_TEAM_WORLD

enum {
	PES = 4,
	INITS = 3,
	BLOCKS = 3,
	MESSAGE = 3 * 4096
};
enum {
	WORD_DONE,
	WORD_CALM,
	WORD_HANDLING
};

/* Each activity passes messages round the ring of a team of its own. */
struct lane {
	aclshmem_team_t team;
	aclrtStream stream;
	pthread_t thread;
	int round;
	char *src, *dst;
};

static int rounds;

static int neighbour(aclshmem_team_t team, int distance)
{
	int size = aclshmem_team_n_pes(team);

	return aclshmem_team_pe_mapping(team, (aclshmem_team_my_pe(team) + size + distance) % size);
}

static aclshmem_team_t copy_of(aclshmem_team_t parent)
{
	aclshmem_team_t team;

	CHECK_OK(aclshmem_team_split_strided(parent, 0, 1, aclshmem_team_n_pes(parent), &team));
	return team;
}

static void open_lane(struct lane *lane)
{
	*lane = (struct lane){ .team = copy_of(WORLD), .src = symmetric_zeros(2 * MESSAGE) };
	lane->dst = lane->src + MESSAGE;
	CHECK_OK(aclrtCreateStream(&lane->stream));
}

/* Outside a launch, the one block sends the whole message. */
static void pass_message(struct lane *lane, aclshmem_team_t team, int round)
{
	size_t bytes = MESSAGE / aclshmemx_block_count(), at = bytes * aclshmemx_block_index();

	fill_pattern(lane->src + at, bytes, round * PES + aclshmem_my_pe());
	if (round % 2)
		aclshmem_putmem_nbi(lane->dst + at, lane->src + at, bytes, neighbour(team, 1));
	else
		aclshmemx_sdma_put_nbi(lane->dst + at, lane->src + at, NULL, 0, bytes,
				       neighbour(team, 1), 0);
	aclshmem_barrier(team);
	CHECK_PATTERN(lane->dst + at, bytes, round * PES + neighbour(team, -1));
	aclshmem_sync(team);
}

static void *in_fresh_teams(void *arg)
{
	struct lane *lane = arg;

	for (int round = 0; round < rounds; round++) {
		aclshmem_team_t row, column;

		CHECK_OK(aclshmem_team_split_2d(lane->team, 1 + round % PES, &row, &column));
		pass_message(lane, round / PES % 2 ? row : column, round);
		aclshmem_team_destroy(row);
		aclshmem_team_destroy(column);
	}
	return NULL;
}

static void message_kernel(void *arg)
{
	struct lane *lane = arg;

	pass_message(lane, lane->team, lane->round);
	aclshmemx_sync_blocks();
	if (!aclshmemx_block_index())
		lane->round++;
}

static void queue_launches(struct lane *lane)
{
	for (int round = 0; round < rounds; round++) {
		CHECK_OK(aclshmemx_launch(message_kernel, lane, BLOCKS, lane->stream));
		aclshmemx_barrier_on_stream(lane->team, lane->stream);
	}
}

static void in_fresh_blocks(void)
{
	for (int round = 0; round < rounds; round++) {
		aclshmem_mem_type_t side = round / 2 % 2;
		struct lane lane = { .src = aclshmemx_malloc(MESSAGE, side),
				     .dst = aclshmemx_calloc(1, MESSAGE + round, side) };

		CHECK(lane.src && lane.dst);
		pass_message(&lane, WORLD, round);
		aclshmemx_free(lane.src, side);
		aclshmemx_free(lane.dst, side);
	}
}

static void do_everything(int init)
{
	struct lane lanes[4], *threaded = &lanes[0], *launched = &lanes[2];

	CHECK_OK(init_by_unique_id(init, 1, (my_pe + init + 1) % PES, PES));
	open_lane(&launched[1]);
	queue_launches(&launched[1]);
	CHECK_OK(aclshmem_init());
	for (int i = 0; i < 3; i++)
		open_lane(&lanes[i]);
	queue_launches(&launched[0]);
	for (int i = 0; i < 2; i++)
		CHECK_OK(pthread_create(&threaded[i].thread, NULL, in_fresh_teams, &threaded[i]));
	in_fresh_blocks();
	for (int i = 0; i < 2; i++)
		CHECK_OK(pthread_join(threaded[i].thread, NULL));
	CHECK_OK(aclshmem_finalize() ?: aclshmemx_finalize(1));
	CHECK(launched[0].round == rounds && launched[1].round == rounds);
	for (size_t i = 0; i < COUNT_OF(lanes); i++)
		CHECK_OK(aclrtDestroyStream(lanes[i].stream));
}

static void ignore(int signal)
{
	(void)signal;
}

static void weather_the_storm(int unused)
{
	struct sigaction action = { .sa_handler = ignore };

	(void)unused;
	CHECK_OK(sigaction(SIGUSR1, &action, NULL));
	action.sa_flags = SA_RESTART;
	CHECK_OK(sigaction(SIGUSR2, &action, NULL));
	job_post(WORD_HANDLING + my_pe, 1);
	for (int init = 0; init < INITS; init++)
		do_everything(init);
	/* LeakSanitizer stops the process at exit, and hangs if a SIGCONT cancels that. */
	job_post(WORD_DONE, 1);
	job_await(WORD_CALM);
}

static bool any_has_ended(void)
{
	siginfo_t info = { 0 };

	CHECK_OK(waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT));
	return info.si_pid;
}

JOB_TEST(everything_at_once_under_signals)
{
	struct job *job;

	rounds = scaled(atoi(getenv("TEST_ROUNDS") ?: "64"));
	job = job_start(PES, weather_the_storm, 0, JOB_NO_INIT);
	for (int pe = 0; pe < PES; pe++)
		job_await(WORD_HANDLING + pe);
	while (!__atomic_load_n(&job_shared[WORD_DONE], __ATOMIC_RELAXED) && !any_has_ended()) {
		pid_t pid = job->process[test_random_below(PES)].pid;
		bool stop = !test_random_below(8);

		kill(pid, stop ? SIGSTOP : test_random_below(2) ? SIGUSR1 : SIGUSR2);
		/* Some stops are long enough for the others to search for a deadlock. */
		sleep_ms(stop && !test_random_below(16) ? 80 : 1);
		if (stop)
			kill(pid, SIGCONT);
	}
	job_post(WORD_CALM, 1);
	job_wait(job);
	CHECK_JOB_OK(job);
}
