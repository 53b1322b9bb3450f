// SPDX-License-Identifier: MIT
/*
 * Each PE sends a message to the next one. It queues the receiving side first: a stream that waits
 * for a signal holds neither its caller nor the stream that sends.
 *
 *   aclshmem-run -n 4 streams
 */
#include <acl/acl.h>
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	LENGTH = 64
};

int main(void)
{
	char sent[LENGTH] = "", received[LENGTH] = "", expected[LENGTH], *mailbox;
	aclrtStream sender, receiver;
	int me, pes, ok;
	int32_t *full;

	if (aclshmem_init() || aclrtCreateStream(&sender) || aclrtCreateStream(&receiver))
		return EXIT_FAILURE;
	me = aclshmem_my_pe();
	pes = aclshmem_n_pes();
	mailbox = aclshmem_malloc(LENGTH);
	full = aclshmem_calloc(1, sizeof(*full));
	if (!mailbox || !full)
		return EXIT_FAILURE;

	aclshmemx_signal_wait_until_on_stream(full, ACLSHMEM_CMP_EQ, 1, receiver);
	aclshmemx_getmem_on_stream(received, mailbox, LENGTH, me, receiver);

	snprintf(sent, LENGTH, "greetings from PE %d", me);
	aclshmemx_putmem_on_stream(mailbox, sent, LENGTH, (me + 1) % pes, sender);
	aclshmemx_signal_op_on_stream(full, 1, ACLSHMEM_SIGNAL_SET, (me + 1) % pes, sender);

	if (aclrtSynchronizeStream(receiver) || aclrtSynchronizeStream(sender))
		return EXIT_FAILURE;
	snprintf(expected, LENGTH, "greetings from PE %d", (me + pes - 1) % pes);
	ok = !strcmp(received, expected);
	printf("streams: %s, PE %d got \"%s\"\n", ok ? "ok" : "FAILED", me, received);

	aclrtDestroyStream(sender);
	aclrtDestroyStream(receiver);
	return aclshmem_finalize() || !ok ? EXIT_FAILURE : EXIT_SUCCESS;
}
