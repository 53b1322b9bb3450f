// SPDX-License-Identifier: MIT
/*
 * Moves a paged key-value cache from prefill PEs (the lower half) to decode PEs. Pages lie in a
 * different order on each side, and requests of different lengths go to different decoders.
 *
 * Everything is queued on streams at once. A prefill PE computes layer after layer on one stream
 * while another sends the finished layers; a decode PE attends over each layer as it arrives.
 *
 *   aclshmem-run -n 4 kv_shuffle
 */
#include <acl/acl.h>
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>

#define LAYERS 4
#define REQUESTS 12
#define PAGES 5 /* the most that a request has */
#define PAGE_VALUES 4096 /* keys, then values */
#define SLOTS (REQUESTS * PAGES)

static struct shared {
	half prefill[LAYERS][SLOTS][PAGE_VALUES];
	half decode[LAYERS][SLOTS][PAGE_VALUES];
	int32_t arrived[LAYERS]; /* requests */
	float attention[LAYERS][REQUESTS];
} * shared;

static int layers[LAYERS];
static int me, prefillers, decoders, first_decoder;

static int pages_of(int request)
{
	return 1 + request * 7 % PAGES;
}

static int prefiller_of(int request)
{
	return request % prefillers;
}

static int decoder_of(int request)
{
	return first_decoder + request / 2 % decoders;
}

/* The two sides' page tables. Both multipliers are prime to SLOTS. */
static half *prefill_page(int layer, int request, int page)
{
	return shared->prefill[layer][(request * PAGES + page) * 7 % SLOTS];
}

static half *decode_page(int layer, int request, int page)
{
	return shared->decode[layer][(request * PAGES + page) * 13 % SLOTS];
}

static void compute_page(half *out, int layer, int request, int page)
{
	for (int i = 0; i < PAGE_VALUES; i++)
		out[i] = aclshmemx_half_from_float(
			(float)((i * (request + 3) + page * 17 + layer * 29) % 101 - 50) / 64);
}

/* Later pages weigh more, so their order matters. */
static float attend(float sum, const half *page)
{
	sum /= 2;
	for (int i = 0; i < PAGE_VALUES / 2; i++)
		sum += aclshmemx_half_to_float(page[i]) *
		       aclshmemx_half_to_float(page[PAGE_VALUES / 2 + i]);
	return sum;
}

static void prefill_layer(void *arg)
{
	int layer = *(int *)arg;

	for (int r = aclshmemx_block_index(); r < REQUESTS; r += aclshmemx_block_count())
		for (int page = 0; prefiller_of(r) == me && page < pages_of(r); page++)
			compute_page(prefill_page(layer, r, page), layer, r, page);
}

static void decode_layer(void *arg)
{
	int layer = *(int *)arg;
	float *attention = shared->attention[layer];

	for (int r = 0; r < REQUESTS; r++)
		for (int page = 0; decoder_of(r) == me && page < pages_of(r); page++)
			attention[r] = attend(attention[r], decode_page(layer, r, page));
}

static int queue_prefill(int layer, aclrtStream compute, aclrtStream transfer)
{
	aclrtEvent computed;

	if (aclshmemx_launch(prefill_layer, &layers[layer], 2, compute) ||
	    aclrtCreateEvent(&computed) || aclrtRecordEvent(computed, compute) ||
	    aclrtStreamWaitEvent(transfer, computed))
		return -1;
	for (int r = me; r < REQUESTS; r += prefillers) {
		for (int page = 0; page < pages_of(r); page++)
			aclshmemx_putmem_on_stream(
				decode_page(layer, r, page), prefill_page(layer, r, page),
				PAGE_VALUES * sizeof(half), decoder_of(r), transfer);
		aclshmemx_signal_op_on_stream(&shared->arrived[layer], 1, ACLSHMEM_SIGNAL_ADD,
					      decoder_of(r), transfer);
	}
	return aclrtDestroyEvent(computed);
}

static int queue_decode(int layer, aclrtStream compute)
{
	int requests = 0;

	for (int r = 0; r < REQUESTS; r++)
		requests += decoder_of(r) == me;
	aclshmemx_signal_wait_until_on_stream(&shared->arrived[layer], ACLSHMEM_CMP_EQ, requests,
					      compute);
	return aclshmemx_launch(decode_layer, &layers[layer], 1, compute);
}

static bool matches_serial(void)
{
	static half page_values[PAGE_VALUES];
	bool ok = true;

	for (int i = 0; i < LAYERS * REQUESTS; i++) {
		int layer = i / REQUESTS, r = i % REQUESTS;
		float want = 0;

		for (int page = 0; page < pages_of(r); page++) {
			compute_page(page_values, layer, r, page);
			want = attend(want, page_values);
		}
		ok &= shared->attention[layer][r] == want;
	}
	return ok;
}

int main(void)
{
	aclrtStream compute, transfer;
	bool ok;

	if (aclshmem_init() || aclrtCreateStream(&compute) || aclrtCreateStream(&transfer))
		return EXIT_FAILURE;
	me = aclshmem_my_pe();
	/* A lone PE plays both parts. */
	first_decoder = aclshmem_n_pes() / 2;
	prefillers = first_decoder ? first_decoder : 1;
	decoders = aclshmem_n_pes() - first_decoder;
	shared = aclshmem_calloc(1, sizeof(*shared));
	if (!shared)
		return EXIT_FAILURE;

	for (int layer = 0; layer < LAYERS; layer++) {
		layers[layer] = layer;
		if ((me < prefillers && queue_prefill(layer, compute, transfer)) ||
		    (me >= first_decoder && queue_decode(layer, compute)))
			return EXIT_FAILURE;
	}
	/* Only its decoder has a request's result; the other PEs add zeros. */
	if (aclshmemx_float_sum_reduce_on_stream(ACLSHMEM_TEAM_WORLD, *shared->attention,
						 *shared->attention, LAYERS * REQUESTS, compute) ||
	    aclrtDestroyStream(compute) || aclrtDestroyStream(transfer))
		return EXIT_FAILURE;

	ok = matches_serial();
	if (me == 0 || !ok)
		printf("kv_shuffle: %s, %d layers of %d requests from %d prefill to %d decode PEs\n",
		       ok ? "ok" : "FAILED", LAYERS, REQUESTS, prefillers, decoders);
	return aclshmem_finalize() || !ok ? EXIT_FAILURE : EXIT_SUCCESS;
}
