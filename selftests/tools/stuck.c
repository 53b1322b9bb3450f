// SPDX-License-Identifier: GPL-2.0-only
/* Jobs that hang or fail, for the tools to explain. The argument names the story. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <shmem.h>

static int32_t *flag;

/* PE 0 waits for a value, PE 1 for the others, and the rest are busy elsewhere. */
static void hang(int pe)
{
	*flag = 7;
	if (pe == 0)
		aclshmem_int32_wait_until(flag, ACLSHMEM_CMP_EQ, 42);
	if (pe == 1)
		aclshmem_barrier_all();
	pause();
}

static void crash(int pe)
{
	if (pe == 1)
		raise(SIGKILL);
	aclshmem_barrier_all();
}

static void leave(int pe)
{
	if (pe == 1)
		exit(0);
	aclshmem_barrier_all();
}

static void global_exit(int pe)
{
	if (pe == 1)
		aclshmem_global_exit(5);
	pause();
}

static void ignore_error(int code, const char *message, void *arg)
{
	(void)code;
	(void)message;
	(void)arg;
}

/* PE 1 fails. PE 0 has a handler and outlives PE 2, which is not in the library. */
static void survive(int pe)
{
	if (pe == 0)
		aclshmemx_set_error_handler(ignore_error, NULL);
	aclshmem_barrier_all();
	if (pe == 1)
		_exit(3);
	if (pe == 2)
		pause();
	while (aclshmemx_failed_pes(NULL, 0) < 2)
		usleep(10000);
	/* Past the time at which the launcher turns to SIGKILL. */
	sleep(3);
	puts("survived");
	exit(0);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*tell)(int pe);
	} stories[] = { { "hang", hang },
			{ "crash", crash },
			{ "leave", leave },
			{ "global-exit", global_exit },
			{ "survive", survive } };

	if (argc != 2 || aclshmem_init())
		return 2;
	flag = aclshmem_calloc(1, sizeof(*flag));
	for (size_t i = 0; flag && i < sizeof(stories) / sizeof(*stories); i++)
		if (!strcmp(argv[1], stories[i].name))
			stories[i].tell(aclshmem_my_pe());
	return 2;
}
