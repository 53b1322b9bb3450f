// SPDX-License-Identifier: GPL-2.0-only
/* Teams. Tests named dN hold a case that CANN SHMEM gets wrong. */
#include "harness.h"

#include <pthread.h>

#define WORLD ACLSHMEM_TEAM_WORLD
#define INVALID ACLSHMEM_TEAM_INVALID

/* What a team should be: its members' world ranks. Non-members have no handle. */
struct model {
	aclshmem_team_t handle;
	int size;
	int members[JOB_MAX_PES];
};

static aclshmem_team_t split(aclshmem_team_t parent, int start, int stride, int size)
{
	aclshmem_team_t team = 12345;

	CHECK_OK(aclshmem_team_split_strided(parent, start, stride, size, &team));
	return team;
}

static int rank_in(const struct model *team, int pe)
{
	for (int rank = 0; rank < team->size; rank++)
		if (team->members[rank] == pe)
			return rank;
	return -1;
}

static struct model world_model(void)
{
	struct model world = { .handle = WORLD, .size = n_pes };

	for (int pe = 0; pe < n_pes; pe++)
		world.members[pe] = pe;
	return world;
}

static struct model subset(const struct model *parent, int start, int stride, int size)
{
	struct model team = { .handle = INVALID, .size = size };

	for (int rank = 0; rank < size; rank++)
		team.members[rank] = parent->members[start + rank * stride];
	return team;
}

static void check_description(const struct model *team)
{
	const aclshmemx_team_t *description = aclshmemx_team_ptr(team->handle);

	CHECK_EQ(description->mype, rank_in(team, my_pe));
	CHECK_EQ(description->size, team->size);
	CHECK_EQ(description->team_idx, team->handle);
	for (int rank = 0; rank < team->size; rank++) {
		CHECK_EQ(description->start + rank * description->stride, team->members[rank]);
		CHECK_EQ(description->pe_mapping[rank], team->members[rank]);
	}
	for (int pe = 0; pe < n_pes; pe++)
		CHECK_EQ(description->pe_mapping[ACLSHMEM_MAX_PES + pe], rank_in(team, pe));
}

static void check_team(const struct model *team, const struct model *other)
{
	if (rank_in(team, my_pe) < 0) {
		CHECK_EQ(team->handle, INVALID);
		return;
	}
	CHECK_EQ(aclshmem_team_my_pe(team->handle), rank_in(team, my_pe));
	CHECK_EQ(aclshmem_team_n_pes(team->handle), team->size);
	for (int rank = -1; rank <= team->size; rank++) {
		int pe = rank >= 0 && rank < team->size ? team->members[rank] : -1;

		CHECK_EQ(aclshmem_team_pe_mapping(team->handle, rank), pe);
		CHECK_EQ(aclshmem_team_translate_pe(team->handle, rank, other->handle),
			 other->handle == INVALID ? -1 : rank_in(other, pe));
	}
	check_description(team);
}

/* Every member counts itself on every member. @arrivals is zero before. */
static void check_barrier(aclshmem_team_t team, int32_t *arrivals, int round)
{
	int size = aclshmem_team_n_pes(team), seen;

	if (team == INVALID)
		return;
	for (int rank = 0; rank < size; rank++)
		aclshmem_int32_atomic_inc(arrivals, aclshmem_team_pe_mapping(team, rank));
	aclshmem_barrier(team);
	seen = aclshmem_int32_atomic_fetch(arrivals, my_pe);
	CHECK_THAT(seen >= (round + 1) * size && seen < (round + 2) * size,
		   "%d arrivals after barrier %d of %d PEs", seen, round, size);
}

static struct model random_strided(const struct model *parent)
{
	int size = parent->size - test_random_below(1 + test_random_below(parent->size));
	int stride = 1 + test_random_below(size > 1 ? (parent->size - 1) / (size - 1) : 9);
	int start = test_random_below(parent->size - (size - 1) * stride);
	struct model team = subset(parent, start, stride, size);
	bool outsiders_call = test_random_below(2);

	if (parent->handle != INVALID && (outsiders_call || rank_in(&team, my_pe) >= 0))
		team.handle = split(parent->handle, start, stride, size);
	return team;
}

/* Splits in two dimensions, checks the caller's row and column, and keeps one column. */
static struct model random_2d(const struct model *parent)
{
	int range = 1 + test_random_below(parent->size + 1), size = parent->size;
	int width = range < size ? range : size, x = test_random_below(width);
	struct model kept = subset(parent, x, width, (size - x + width - 1) / width), row, column;
	int rank = rank_in(parent, my_pe), first = rank - rank % width;

	if (rank < 0)
		return kept;
	row = subset(parent, first, 1, size - first < width ? size - first : width);
	column = subset(parent, rank % width, width, (size - rank % width + width - 1) / width);
	CHECK_OK(aclshmem_team_split_2d(parent->handle, range, &row.handle, &column.handle));
	check_team(&row, &column);
	check_team(&column, parent);
	aclshmem_sync(row.handle);
	aclshmem_team_destroy(row.handle);
	if (rank % width == x)
		kept.handle = column.handle;
	else
		aclshmem_team_destroy(column.handle);
	return kept;
}

PE_TEST(nested_splits_match_a_model)
{
	enum {
		POOL = 6,
		STEPS = 200
	};
	int32_t *arrivals = symmetric_zeros(STEPS * sizeof(*arrivals));
	struct model pool[POOL];

	for (int i = 0; i < POOL; i++)
		pool[i] = world_model();
	for (int step = 0; step < (int)scaled(STEPS); step++) {
		const struct model *parent = &pool[test_random_below(POOL)];
		struct model team =
			test_random_below(3) ? random_strided(parent) : random_2d(parent);
		struct model *replaced = &pool[1 + test_random_below(POOL - 1)];

		/* A team outlives its parent. */
		aclshmem_team_destroy(replaced->handle);
		*replaced = team;
		check_team(&team, &pool[test_random_below(POOL)]);
		check_barrier(team.handle, &arrivals[step], 0);
	}
	for (int i = 0; i < POOL; i++)
		aclshmem_team_destroy(pool[i].handle);
	aclshmem_free(arrivals);
}

static void check_refused(aclshmem_team_t parent, int start, int stride, int size)
{
	aclshmem_team_t team = WORLD;

	CHECK_LOGS(CHECK_EQ(aclshmem_team_split_strided(parent, start, stride, size, &team),
			    ACLSHMEM_INVALID_PARAM),
		   "split_strided");
	CHECK_EQ(team, INVALID);
}

PE_TEST(bad_splits_are_refused)
{
	aclshmem_team_t x = WORLD, y = WORLD;

	check_refused(77, 0, 1, 1);
	check_refused(WORLD, -1, 1, 1);
	check_refused(WORLD, n_pes, 1, 1);
	check_refused(WORLD, 0, 0, 1);
	check_refused(WORLD, 0, -1, 1);
	check_refused(WORLD, 0, 16384, 1);
	check_refused(WORLD, 0, 1, 0);
	check_refused(WORLD, 0, 1, n_pes + 1);
	check_refused(WORLD, 0, n_pes, 2);
	check_refused(WORLD, 0, 16383, INT_MAX);
	capture_begin(STDERR_FILENO);
	CHECK_EQ(aclshmem_team_split_strided(INVALID, 0, 1, 1, &x), ACLSHMEM_INVALID_PARAM);
	CHECK_EQ(aclshmem_team_split_strided(WORLD, 0, 1, 1, NULL), ACLSHMEM_INVALID_PARAM);
	CHECK_EQ(aclshmem_team_split_2d(WORLD, 1, NULL, &y), ACLSHMEM_INVALID_PARAM);
	CHECK_EQ(aclshmem_team_split_2d(WORLD, 1, &x, NULL), ACLSHMEM_INVALID_PARAM);
	CHECK_EQ(aclshmem_team_split_2d(77, 1, &x, &y), ACLSHMEM_INVALID_PARAM);
	CHECK_EQ(aclshmem_team_split_2d(WORLD, 0, &x, &y), ACLSHMEM_INVALID_PARAM);
	capture_end();
	CHECK(x == INVALID && y == INVALID);
}

PE_TEST(bad_handles_are_harmless_in_queries)
{
	aclshmem_team_t destroyed = split(WORLD, 0, 1, n_pes);
	aclshmem_team_t bad[] = { destroyed, INVALID, 2047, 2048, INT_MAX, INT_MIN };
	aclshmem_team_config_t config;

	capture_begin(STDERR_FILENO);
	for (size_t i = 0; i < COUNT_OF(bad); i++) {
		aclshmem_team_destroy(bad[i]);
		CHECK_EQ(aclshmem_team_my_pe(bad[i]), -1);
		CHECK_EQ(aclshmem_team_n_pes(bad[i]), -1);
		CHECK_EQ(aclshmem_team_pe_mapping(bad[i], 0), -1);
		CHECK_EQ(aclshmem_team_translate_pe(bad[i], 0, WORLD), -1);
		CHECK_EQ(aclshmem_team_translate_pe(WORLD, 0, bad[i]), -1);
		CHECK_EQ(aclshmem_team_get_config(bad[i], &config), ACLSHMEM_INVALID_PARAM);
		CHECK(!aclshmemx_team_ptr(bad[i]));
	}
	CHECK_EQ(aclshmem_team_get_config(WORLD, NULL), ACLSHMEM_INVALID_PARAM);
	capture_end();
	if (!my_pe) {
		aclshmem_barrier(INVALID);
		aclshmem_sync(INVALID);
		aclshmemx_barrier_on_stream(INVALID, NULL);
	}
}

PE_TEST(d1_d6_2047_teams_and_no_more)
{
	static aclshmem_team_t teams[ACLSHMEM_MAX_TEAMS - 1];
	int32_t *arrivals = symmetric_zeros(COUNT_OF(teams) * sizeof(*arrivals));
	bool taken[ACLSHMEM_MAX_TEAMS] = { true };
	aclshmem_team_t x = WORLD, y = WORLD;

	for (size_t i = 0; i < COUNT_OF(teams); i++) {
		teams[i] = split(WORLD, 0, 1, n_pes);
		CHECK(teams[i] >= 0 && teams[i] < ACLSHMEM_MAX_TEAMS && !taken[teams[i]]);
		taken[teams[i]] = true;
	}
	for (size_t i = 0; i < COUNT_OF(teams); i += 31)
		check_barrier(teams[i], &arrivals[i], 0);

	/* It is enough that the last PE has no handle left. */
	for (int i = 0; i < 2 && my_pe < n_pes - 1; i++)
		aclshmem_team_destroy(teams[i]);
	CHECK_LOGS(
		CHECK_EQ(aclshmem_team_split_strided(WORLD, 0, 1, n_pes, &x), ACLSHMEM_INNER_ERROR),
		"204[78]");
	CHECK_EQ(x, INVALID);
	CHECK_LOGS(CHECK(aclshmem_team_split_2d(WORLD, 2, &x, &y)), "204[78]");
	CHECK(x == INVALID && y == INVALID);
	/* One free handle is too few for two teams, and must not be lost in the attempt. */
	if (my_pe == n_pes - 1)
		aclshmem_team_destroy(teams[0]);
	CHECK_LOGS(CHECK(aclshmem_team_split_2d(WORLD, 2, &x, &y)), "204[78]");
	CHECK(x == INVALID && y == INVALID);
	check_barrier(split(WORLD, 0, 1, n_pes), &arrivals[1], 0);

	for (size_t i = 0; i < COUNT_OF(teams); i++)
		aclshmem_team_destroy(teams[i]);
	aclshmem_free(arrivals);
}

PE_TEST_FROM(8, d2_d3_ranks_are_the_parents)
{
	aclshmem_team_t odd = split(WORLD, 1, 2, 4), inner;

	if (odd == INVALID)
		return;
	inner = split(odd, 0, 2, 2);
	CHECK_EQ(aclshmem_team_my_pe(inner), my_pe == 1 ? 0 : my_pe == 5 ? 1 : -1);
	CHECK_EQ(aclshmem_team_translate_pe(WORLD, 2, odd), -1);
	aclshmem_team_destroy(inner);
	aclshmem_team_destroy(odd);
}

PE_TEST_FROM(2, d4_handles_may_differ)
{
	aclshmem_team_t odd = split(WORLD, 1, 2, n_pes / 2), all = split(WORLD, 0, 1, n_pes);
	int32_t *arrivals = symmetric_zeros(sizeof(*arrivals));

	check_barrier(all, arrivals, 0);
	aclshmem_team_destroy(odd);
	aclshmem_team_destroy(all);
	aclshmem_free(arrivals);
}

PE_TEST_FROM(8, d5_range_is_checked_against_the_parent)
{
	aclshmem_team_t parent = split(WORLD, 0, 1, 4);

	if (parent != INVALID)
		check_refused(parent, 2, 1, 4);
	aclshmem_team_destroy(parent);
}

PE_TEST_FROM(3, d7_a_reused_handle_starts_fresh)
{
	int32_t *arrivals = symmetric_zeros(40 * sizeof(*arrivals));

	for (int i = 0; i < 40; i++) {
		aclshmem_team_t team = split(WORLD, 0, 1, 2 + i % 2);
		aclshmem_team_config_t config;

		if (team == INVALID)
			continue;
		memset(&config, 0xff, sizeof(config));
		CHECK_OK(aclshmem_team_get_config(team, &config));
		CHECK_FILLED(&config, sizeof(config), 0);
		for (int round = 0; round < 2 + i % 3; round++)
			check_barrier(team, &arrivals[i], round);
		aclshmem_team_destroy(team);
	}
	aclshmem_free(arrivals);
}

PE_TEST(d19_the_world_cannot_be_destroyed)
{
	aclshmem_team_destroy(WORLD);
	CHECK_EQ(aclshmem_team_n_pes(WORLD), n_pes);
	CHECK_EQ(aclshmem_team_my_pe(WORLD), my_pe);
}

/* The members would wait for ever for PE 0's flag if the split held PE 0. */
PE_TEST_FROM(3, outsiders_do_not_wait_for_a_split)
{
	int32_t *returned = symmetric_zeros(sizeof(*returned));

	if (my_pe)
		aclshmem_signal_wait_until(returned, ACLSHMEM_CMP_EQ, 1);
	aclshmem_team_destroy(split(WORLD, 1, 1, n_pes - 1));
	for (int pe = 1; pe < n_pes && !my_pe; pe++)
		aclshmemx_signal_op(returned, 1, ACLSHMEM_SIGNAL_SET, pe);
	aclshmem_free(returned);
}

struct worker {
	pthread_t thread;
	aclshmem_team_t team;
	int32_t *arrivals;
};

static void *use_team(void *arg)
{
	struct worker *worker = arg;

	for (int round = 0; round < (int)scaled(100); round++)
		check_barrier(worker->team, worker->arrivals, round);
	return NULL;
}

static void *split_team(void *arg)
{
	struct worker *worker = arg;

	for (int round = 0; round < (int)scaled(30) && worker->team != INVALID; round++) {
		aclshmem_team_t child =
			split(worker->team, 0, 1, aclshmem_team_n_pes(worker->team));

		check_barrier(child, worker->arrivals, round);
		aclshmem_team_destroy(child);
	}
	return NULL;
}

static void in_overlapping_teams(void *(*work)(void *arg))
{
	struct worker workers[] = { { .team = split(WORLD, 0, 1, n_pes) },
				    { .team = split(WORLD, 0, 1, n_pes) },
				    { .team = split(WORLD, 0, 2, (n_pes + 1) / 2) },
				    { .team = split(WORLD, 1, 1, n_pes - 1) } };
	int32_t *arrivals = symmetric_zeros(COUNT_OF(workers) * sizeof(*arrivals));

	for (size_t i = 0; i < COUNT_OF(workers); i++) {
		workers[i].arrivals = &arrivals[i];
		CHECK_OK(pthread_create(&workers[i].thread, NULL, work, &workers[i]));
	}
	for (size_t i = 0; i < COUNT_OF(workers); i++) {
		CHECK_OK(pthread_join(workers[i].thread, NULL));
		aclshmem_team_destroy(workers[i].team);
	}
	aclshmem_free(arrivals);
}

PE_TEST_FROM(2, threads_use_overlapping_teams_at_once)
{
	in_overlapping_teams(use_team);
}

PE_TEST_FROM(2, threads_split_overlapping_teams_at_once)
{
	in_overlapping_teams(split_team);
}
