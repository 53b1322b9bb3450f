// SPDX-License-Identifier: MIT
/*
 * One mixture-of-experts layer. Each PE routes its tokens to their top-k experts, an all-to-all-v
 * dispatches them to the PEs that hold those experts, and a second brings the results back to be
 * weighted and combined. Routing is skewed, and expert 1 gets no token at all.
 *
 *   aclshmem-run -n 4 moe
 */
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HIDDEN 7168
#define TOKENS 24 /* on each PE */
#define TOP_K 2
#define PE_EXPERTS 4
#define ROUTES (TOKENS * TOP_K)

typedef bfloat16_t token_t[HIDDEN];

static struct route {
	int expert;
	float weight;
	int slot; /* in the outbox, which is sorted by expert */
} routes[TOKENS][TOP_K];

static token_t tokens[TOKENS];
static int me, pes;

/* A repeatable number from 0 up to 1. */
static float noise(int a, int b)
{
	uint32_t bits = ((uint32_t)a * 2654435761U) ^ ((uint32_t)b * 40503U + 12345U);

	return (float)((bits * 2246822519U) >> 16) / 65536;
}

static void run_expert(int expert, bfloat16_t *out, const bfloat16_t *in)
{
	for (int h = 0; h < HIDDEN; h++) {
		float value = aclshmemx_bfloat16_to_float(in[h]) * (1 + noise(expert, h)) - 0.25F;

		out[h] = aclshmemx_bfloat16_from_float(value > 0 ? value : value / 8);
	}
}

static void pick_experts(int token)
{
	struct route *best = routes[token];

	for (int expert = 0; expert < pes * PE_EXPERTS; expert++) {
		struct route next = { .expert = expert };

		if (expert != 1)
			next.weight =
				(0.01F + noise(me * TOKENS + token, -expert)) / (4.0F + expert);
		for (int k = 0; k < TOP_K; k++) {
			struct route old = best[k];

			if (next.weight > old.weight) {
				best[k] = next;
				next = old;
			}
		}
	}
}

/* Fills @outbox, and counts the tokens for each expert. */
static void route(token_t *outbox, int32_t *counts)
{
	int slot = 0;

	for (int token = 0; token < TOKENS; token++) {
		for (int h = 0; h < HIDDEN; h++)
			tokens[token][h] =
				aclshmemx_bfloat16_from_float(noise(me * TOKENS + token, h));
		pick_experts(token);
	}
	for (int expert = 0; expert < pes * PE_EXPERTS; expert++) {
		for (int i = 0; i < ROUTES; i++) {
			struct route *route = &routes[i / TOP_K][i % TOP_K];

			if (route->expert != expert)
				continue;
			route->slot = slot++;
			memcpy(outbox[route->slot], tokens[i / TOP_K], sizeof(token_t));
			counts[expert]++;
		}
	}
}

/* From tokens per expert to packed elements per PE. */
static void pack(const int32_t *expert_counts, size_t *counts, size_t *offsets)
{
	for (int pe = 0; pe < pes; pe++) {
		offsets[pe] = pe ? offsets[pe - 1] + counts[pe - 1] : 0;
		counts[pe] = 0;
		for (int e = 0; e < PE_EXPERTS; e++)
			counts[pe] += (size_t)expert_counts[pe * PE_EXPERTS + e] * HIDDEN;
	}
}

static void combine(bfloat16_t *out, int token, const bfloat16_t *results[TOP_K])
{
	for (int h = 0; h < HIDDEN; h++) {
		float sum = 0;

		for (int k = 0; k < TOP_K; k++)
			sum += routes[token][k].weight * aclshmemx_bfloat16_to_float(results[k][h]);
		out[h] = aclshmemx_bfloat16_from_float(sum);
	}
}

/* Compares each combined token with that of running its experts here. */
static int count_wrong(token_t *returned)
{
	static token_t serial[TOP_K], got, want;
	const bfloat16_t *ours[TOP_K], *theirs[TOP_K];
	int wrong = 0;

	for (int token = 0; token < TOKENS; token++) {
		for (int k = 0; k < TOP_K; k++) {
			run_expert(routes[token][k].expert, serial[k], tokens[token]);
			ours[k] = serial[k];
			theirs[k] = returned[routes[token][k].slot];
		}
		combine(got, token, theirs);
		combine(want, token, ours);
		wrong += memcmp(got, want, sizeof(got)) != 0;
	}
	return wrong;
}

/* @sent counts this PE's tokens by expert, and @received its experts' tokens by sender. */
static int dispatch_and_return(token_t *outbox, token_t *inbox, int32_t *sent, int32_t *received)
{
	size_t out_counts[pes], out_offsets[pes], in_counts[pes], in_offsets[pes];
	token_t *next = inbox;

	if (aclshmem_int32_alltoall(ACLSHMEM_TEAM_WORLD, received, sent, PE_EXPERTS))
		return -1;
	pack(sent, out_counts, out_offsets);
	pack(received, in_counts, in_offsets);
	if (aclshmemx_bfloat16_alltoallv(ACLSHMEM_TEAM_WORLD, *inbox, in_counts, in_offsets,
					 *outbox, out_counts, out_offsets))
		return -1;
	for (int i = 0; i < pes * PE_EXPERTS; i++)
		for (int n = 0; n < received[i]; n++, next++)
			run_expert(me * PE_EXPERTS + i % PE_EXPERTS, *next, *next);
	return aclshmemx_bfloat16_alltoallv(ACLSHMEM_TEAM_WORLD, *outbox, out_counts, out_offsets,
					    *inbox, in_counts, in_offsets);
}

int main(void)
{
	int32_t *sent, *received, *wrong;
	int experts, most = 0, idle = 0;
	token_t *outbox, *inbox;

	if (aclshmem_init())
		return EXIT_FAILURE;
	me = aclshmem_my_pe();
	pes = aclshmem_n_pes();
	experts = pes * PE_EXPERTS;
	outbox = aclshmem_malloc(ROUTES * sizeof(token_t));
	inbox = aclshmem_malloc((size_t)pes * ROUTES * sizeof(token_t));
	sent = aclshmem_calloc(2 * experts + 1, sizeof(int32_t));
	if (!outbox || !inbox || !sent)
		return EXIT_FAILURE;
	received = sent + experts;
	wrong = received + experts;

	route(outbox, sent);
	if (dispatch_and_return(outbox, inbox, sent, received))
		return EXIT_FAILURE;
	*wrong = count_wrong(outbox);
	if (aclshmem_int32_sum_reduce(ACLSHMEM_TEAM_WORLD, wrong, wrong, 1) ||
	    aclshmem_int32_sum_reduce(ACLSHMEM_TEAM_WORLD, sent, sent, experts))
		return EXIT_FAILURE;
	for (int expert = 0; expert < experts; expert++) {
		most = sent[expert] > most ? sent[expert] : most;
		idle += !sent[expert];
	}
	if (me == 0)
		printf("moe: %s, %d tokens on %d experts; the busiest had %d and %d had none\n",
		       *wrong ? "FAILED" : "ok", pes * TOKENS, experts, most, idle);
	return *wrong || aclshmem_finalize() ? EXIT_FAILURE : EXIT_SUCCESS;
}
