// SPDX-License-Identifier: MIT
/*
 * Between hosts: binomial trees over the leaders, so a leader sends and receives a number of
 * messages that grows with the logarithm of the number of hosts. Their shape depends only on the
 * team, and so does the order in which values are combined.
 */
#include <stdlib.h>

#include "base/copy.h"
#include "collective/run.h"
#include "core/remote.h"

static int host_of_leader(const struct team *team, int place)
{
	return team_host_of(team, team_rank_of(team, team->leaders[place]));
}

int hosts_find(const struct team *team, int rank)
{
	int place = 0;

	while (host_of_leader(team, place) != team_host_of(team, rank))
		place++;
	return place;
}

bool roster_open(struct roster *roster, const struct team *team)
{
	int *starts = calloc(team->n_hosts + 1 + team->size + team->instance->n_pes, sizeof(int));
	int *by_host;

	*roster = (struct roster){ .starts = starts };
	if (!starts)
		return false;
	roster->ranks = starts + team->n_hosts + 1;
	/* First each host's number of members, then where its next one goes. */
	by_host = roster->ranks + team->size;
	for (int rank = 0; rank < team->size; rank++)
		by_host[team_host_of(team, rank)]++;
	for (int place = 0; place < team->n_hosts; place++) {
		int *entry = &by_host[host_of_leader(team, place)];

		roster->largest_host = MAX(roster->largest_host, *entry);
		starts[place + 1] = starts[place] + *entry;
		*entry = starts[place];
	}
	for (int rank = 0; rank < team->size; rank++)
		roster->ranks[by_host[team_host_of(team, rank)]++] = rank;
	return true;
}

void roster_close(struct roster *roster)
{
	free(roster->starts);
}

int hosts_send(const struct run *run, int rank, const void *bytes, size_t size)
{
	int error = 0;

	for (size_t at = 0; at < size && !error; at += HOST_PIECE)
		error = remote_send(&run->round, team_world_rank(run->team, rank),
				    (const char *)bytes + at, MIN(HOST_PIECE, size - at));
	return error;
}

int hosts_receive(const struct run *run, int rank, void *bytes, size_t size)
{
	int error = 0;

	for (size_t at = 0; at < size && !error; at += HOST_PIECE)
		error = remote_receive(&run->round, team_world_rank(run->team, rank),
				       (char *)bytes + at, MIN(HOST_PIECE, size - at));
	return error;
}

int hosts_reduce(const struct run *run, void *values, size_t count, enum scalar_type type,
		 enum reduce_op op)
{
	const size_t bytes = count * scalar_size(type);
	const struct team *team = run->team;
	const int host = team->host_rank;
	char more[HOST_PIECE];

	for (int distance = 1; distance < team->n_hosts; distance *= 2) {
		int error;

		if (host & distance)
			return remote_send(&run->round, team->leaders[host - distance], values,
					   bytes);
		if (host + distance >= team->n_hosts)
			continue;
		error = remote_receive(&run->round, team->leaders[host + distance], more, bytes);
		if (error)
			return error;
		reduce_into(values, more, count, type, op);
	}
	return 0;
}

static int broadcast_piece(const struct run *run, char *buffer, size_t bytes, int root_host)
{
	const struct team *team = run->team;
	const int hosts = team->n_hosts, place = (team->host_rank - root_host + hosts) % hosts;
	int distance = 1, error = 0;

	while (distance < hosts && !(place & distance))
		distance *= 2;
	if (place)
		error = remote_receive(&run->round,
				       team->leaders[(root_host + place - distance) % hosts],
				       buffer, bytes);
	for (distance /= 2; distance && !error; distance /= 2)
		if (place + distance < hosts)
			error = remote_send(&run->round,
					    team->leaders[(root_host + place + distance) % hosts],
					    buffer, bytes);
	return error;
}

int hosts_broadcast(const struct run *run, void *buffer, size_t bytes, int root_host)
{
	int error = 0;

	for (size_t at = 0; at < bytes && !error; at += HOST_PIECE)
		error = broadcast_piece(run, (char *)buffer + at, MIN(HOST_PIECE, bytes - at),
					root_host);
	return error;
}

int host_spread(struct run *run, void *buffer, size_t bytes)
{
	int error = 0;

	for (size_t at = 0; at < bytes && run->team->n_local > 1 && !error; at += SLOT_PAYLOAD) {
		size_t piece = MIN(SLOT_PAYLOAD, bytes - at);

		error = run_swap(run, run_is_leader(run) ? (char *)buffer + at : NULL, piece);
		if (!error && !run_is_leader(run))
			copy_bytes((char *)buffer + at, round_inbox(run->team, 0), piece);
	}
	return error;
}
