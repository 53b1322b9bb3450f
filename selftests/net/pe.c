// SPDX-License-Identifier: GPL-2.0-only
/*
 * One PE, started by hand, for the shell tests.
 *
 *	pe [OPTION...] [ACTION]
 *
 * With no -a, -u or -m it calls aclshmem_init. It exits with 2 if init fails.
 */
#include <netinet/in.h>
#include <shmem.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static aclshmemx_init_attr_t attr = ACLSHMEMX_INIT_ATTR_INITIALIZER;
static aclshmemx_bootstrap_t mode;
static const char *id_file;
static int rounds = 1;
/* The PE that the action singles out, or its count. */
static int special;

static void require(bool ok, const char *what)
{
	if (ok)
		return;
	printf("failed: %s\n", what);
	exit(3);
}

static size_t read_file(const char *name, void *bytes, size_t size)
{
	FILE *file = fopen(name, "r");

	if (!file)
		return 0;
	size = fread(bytes, 1, size, file);
	fclose(file);
	return size;
}

/* The password on the command line is written backwards. */
static int reverse(const char *cipher, size_t length, char *plain, size_t *plain_length)
{
	for (size_t i = 0; i < length; i++)
		plain[i] = cipher[length - 1 - i];
	*plain_length = length;
	return 0;
}

static void set_key(const char *file, const char *password)
{
	char key[8192];
	size_t size = read_file(file, key, sizeof(key));

	aclshmemx_set_config_store_tls_key(key, size, password, password ? strlen(password) : 0,
					   reverse);
}

/* Bound without SO_REUSEADDR, so that the library could not bind the port itself. */
static int bound_socket(int port)
{
	struct sockaddr_in address = { .sin_family = AF_INET, .sin_port = htons(port) };
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	require(fd >= 0 && !bind(fd, (struct sockaddr *)&address, sizeof(address)), "bind");
	return fd;
}

static void read_options(int argc, char **argv)
{
	const char *password = NULL;
	int option;

	attr.local_mem_size = 4 << 20;
	attr.option_attr.control_operation_timeout = 60;
	while ((option = getopt(argc, argv, "a:b:f:i:K:mn:P:p:R:r:s:T:t:u:")) != -1) {
		long number = optarg ? strtol(optarg, NULL, 0) : 0;

		switch (option) {
		case 'a':
			mode = ACLSHMEMX_INIT_WITH_DEFAULT;
			snprintf(attr.ip_port, sizeof(attr.ip_port), "%s", optarg);
			break;
		case 'b':
			attr.option_attr.sockFd = bound_socket(number);
			break;
		case 'f':
			mode = number;
			break;
		case 'i':
			attr.instance_id = number;
			break;
		case 'K':
			set_key(optarg, password);
			break;
		case 'm':
			mode = ACLSHMEMX_INIT_WITH_MPI;
			break;
		case 'n':
			attr.n_pes = number;
			break;
		case 'P':
			password = optarg;
			break;
		case 'p':
			special = number;
			break;
		case 'R':
			rounds = number;
			break;
		case 'r':
			attr.my_pe = number;
			break;
		case 's':
			attr.local_mem_size = number << 20;
			break;
		case 'T':
			aclshmemx_set_conf_store_tls(true, optarg, optarg ? strlen(optarg) : 0);
			break;
		case 't':
			attr.option_attr.control_operation_timeout = number;
			break;
		case 'u':
			mode = ACLSHMEMX_INIT_WITH_UNIQUEID;
			id_file = optarg;
			break;
		default:
			exit(3);
		}
	}
}

static int share_id(void)
{
	static aclshmemx_uniqueid_t uid;
	int ret = attr.my_pe ? 0 : aclshmemx_get_uniqueid(&uid);

	if (!attr.my_pe && !ret) {
		FILE *file = fopen(id_file, "w");

		require(file && fwrite(&uid, sizeof(uid), 1, file) == 1 && !fclose(file), id_file);
	}
	while (attr.my_pe && read_file(id_file, &uid, sizeof(uid)) != sizeof(uid))
		usleep(2000);
	attr.comm_args = &uid;
	return ret;
}

static void ring(int *word, int me, int n_pes)
{
	int neighbours = 0;

	aclshmem_int32_p(word, me + 100, (me + 1) % n_pes);
	aclshmem_barrier_all();
	require(*word == (me + n_pes - 1) % n_pes + 100, "the value from the left");
	for (int pe = 0; pe < n_pes; pe++)
		neighbours += aclshmem_ptr(word, pe) != NULL;
	printf("PE %d of %d, %d here%s%s\n", me, n_pes, neighbours, attr.instance_id ? ", at " : "",
	       attr.instance_id ? attr.ip_port : "");
}

static void on_error(int code, const char *message, void *unused)
{
	(void)unused;
	printf("handler: %d %s\n", code, message);
}

static void survive(int *word, int me, int n_pes)
{
	int failed[8], count;

	aclshmem_barrier_all();
	count = aclshmemx_failed_pes(failed, 8);
	require(count > 0, "a failed PE");
	printf("%d failed, first PE %d\n", count, failed[0]);
	/* The survivors still reach each other, and none leaves before all have counted. */
	for (int pe = 0; pe < n_pes; pe++)
		if (pe != special && pe != me)
			aclshmem_int32_atomic_inc(word, pe);
	while (__atomic_load_n(word, __ATOMIC_RELAXED) < n_pes - 2)
		usleep(1000);
}

/* PE 0 and the last wait for each other in barriers of two teams, through all the PEs between. */
static void wait_in_a_cycle(int me, int n_pes)
{
	aclshmem_team_t next = ACLSHMEM_TEAM_INVALID, team;

	for (int pe = 0; pe < n_pes; pe++) {
		bool last = pe == n_pes - 1;

		require(!aclshmem_team_split_strided(ACLSHMEM_TEAM_WORLD, last ? 0 : pe,
						     last ? pe : 1, 2, &team),
			"split");
		if (pe == me)
			next = team;
	}
	aclshmem_barrier(next);
}

/* A token goes round all PEs but one, which has exited, so slowly that the rest look stuck. */
static void pass_token(int *word, int me, int n_pes)
{
	int next = (me + 1 + ((me + 1) % n_pes == special)) % n_pes, first = !special;

	if (me != first)
		aclshmem_int32_wait_until(word, ACLSHMEM_CMP_EQ, 1);
	usleep(1500000);
	aclshmem_int32_p(word, 1, next);
	aclshmem_int32_wait_until(word, ACLSHMEM_CMP_EQ, 1);
	puts("had the token");
	exit(0);
}

/* Runs the collective of that name @special times, with 8 bytes from each PE for each. */
static bool repeat_collective(const char *name, int me, int n_pes)
{
	size_t counts[n_pes], offsets[n_pes];
	int64_t *source, *dest;

	if (!strstr("alltoallv reduce broadcast fcollect", name))
		return false;
	source = aclshmem_calloc(2 * (size_t)n_pes, sizeof(*source));
	require(source, "calloc");
	dest = source + n_pes;
	for (int pe = 0; pe < n_pes; pe++) {
		source[pe] = 100L * me + pe;
		counts[pe] = sizeof(*source);
		offsets[pe] = pe * sizeof(*source);
	}
	for (int i = 0; i < special; i++) {
		const aclshmem_team_t world = ACLSHMEM_TEAM_WORLD;
		int64_t last = 100L * (n_pes - 1), *result = &dest[n_pes - 1], expected = last + me;
		int error;

		*result = -1;
		if (!strcmp(name, "alltoall")) {
			error = aclshmem_int64_alltoall(world, dest, source, 1);
		} else if (!strcmp(name, "alltoallv")) {
			error = aclshmemx_alltoallvmem(world, dest, counts, offsets, source, counts,
						       offsets);
		} else if (!strcmp(name, "reduce")) {
			error = aclshmem_int64_max_reduce(world, result, source, 1);
			expected = last;
		} else if (!strcmp(name, "broadcast")) {
			error = aclshmem_int64_broadcast(world, result, source, 1, n_pes - 1);
			expected = last;
		} else {
			error = aclshmem_int64_fcollect(world, dest, source, 1);
			expected = last;
		}
		require(!error && *result == expected, name);
	}
	return true;
}

static void act(const char *action)
{
	int me = aclshmem_my_pe(), *word = aclshmem_calloc(1, sizeof(*word));
	pid_t test = getppid();

	require(word, "calloc");
	if (!strcmp(action, "ring")) {
		ring(word, me, aclshmem_n_pes());
		return;
	}
	if (repeat_collective(action, me, aclshmem_n_pes()))
		return;
	/* A child that outlives this PE, for as long as the test runs. */
	if (me == special && !strcmp(action, "fork") && !fork()) {
		while (!kill(test, 0))
			usleep(100000);
		_exit(0);
	}
	if (!strcmp(action, "survive"))
		aclshmemx_set_error_handler(on_error, NULL);
	aclshmem_barrier_all();
	puts("ready");

	if (me == special && !strcmp(action, "exit"))
		aclshmem_global_exit(42);
	if (!strcmp(action, "all-leave"))
		exit(0);
	if (me == special &&
	    (!strcmp(action, "leave") || !strcmp(action, "desert") || !strcmp(action, "token")))
		exit(0);
	if (!strcmp(action, "barriers")) {
		for (int i = 0; i < special; i++)
			aclshmem_barrier_all();
	} else if (!strcmp(action, "mismatch")) {
		if (me < special)
			aclshmem_barrier_all();
		else if (!aclshmem_malloc(8))
			exit(1);
	} else if (!strcmp(action, "cycle")) {
		wait_in_a_cycle(me, aclshmem_n_pes());
	} else if (!strcmp(action, "token")) {
		pass_token(word, me, aclshmem_n_pes());
	} else if (!strcmp(action, "late")) {
		sleep(me == special ? 3 : 0);
		aclshmem_barrier_all();
	} else if (!strcmp(action, "leave")) {
		aclshmem_barrier_all();
	} else if (!strcmp(action, "survive")) {
		if (me == special)
			pause();
		survive(word, me, aclshmem_n_pes());
	} else if (!strcmp(action, "poke") && !aclshmem_ptr(word, special)) {
		for (;;)
			aclshmem_int32_atomic_fetch_add(word, 1, special);
	} else {
		aclshmem_int32_wait_until(word, ACLSHMEM_CMP_EQ, -1);
	}
}

int main(int argc, char **argv)
{
	const char *mpi_rank = getenv("OMPI_COMM_WORLD_RANK");
	int ret;

	setvbuf(stdout, NULL, _IOLBF, 0);
	if (mpi_rank)
		attr.my_pe = strtol(mpi_rank, NULL, 10);
	read_options(argc, argv);
	ret = id_file ? share_id() : 0;
	while (!ret && rounds--) {
		ret = mode ? aclshmemx_init_attr(mode, &attr) : aclshmem_init();
		if (ret)
			break;
		act(argv[optind] ?: "ring");
		printf("finalize returned %d\n", aclshmem_finalize());
	}
	if (ret)
		printf("init returned %d\n", ret);
	return ret ? 2 : 0;
}
