// SPDX-License-Identifier: MIT
/*
 * Preloaded into ucx_perftest's server. In a get test that side has nothing to wait for, so it goes
 * on to the closing barrier, where it serves UCX only once per poll() of 1 ms. Over TCP every get
 * needs that service. With this it never sleeps there, as in the other tests.
 */
#include <poll.h>
#include <stddef.h>
#include <time.h>

int poll(struct pollfd *fds, nfds_t nfds, int timeout)
{
	struct timespec time = { timeout / 1000, timeout == 1 ? 0 : timeout % 1000 * 1000000L };

	return ppoll(fds, nfds, timeout < 0 ? NULL : &time, NULL);
}
