// SPDX-License-Identifier: MIT
#include "plugins/ucx.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <ucp/api/ucp.h>
#include <unistd.h>

#define MESSAGE_ID 0
/* Half the size from which we let UCX pin a buffer, in place of copying it. */
#define MOST_UNPINNED 8192
#define PIN_THRESHOLD "16384"
#define TCP_SEGMENT "256K"

#define NO_TRANSPORT                                                                                     \
	"UCX has no RDMA device to use. Set UCX_TLS=tcp to use TCP instead, on a trusted network only: " \
	"UCX neither encrypts nor authenticates, so whoever reaches its TCP port may be able to read and write this process's memory"

struct ucx_port {
	ucp_context_h context;
	ucp_worker_h worker;
	ucp_address_t *address;
	struct ucx_events events;
	bool rdma;
	pid_t owner;
	LIST_ENTRY(ucx_port) open;
};

static LIST_HEAD(, ucx_port) ports;
static pthread_mutex_t ports_lock = PTHREAD_MUTEX_INITIALIZER;

/* Runs before UCX's own destructors, since this plug-in depends on its libraries. */
__attribute__((destructor)) static void unload(void)
{
	struct ucx_port *port;

	/* A forked child may have inherited the lock held. */
	if (pthread_mutex_trylock(&ports_lock))
		return;
	LIST_FOREACH(port, &ports, open)
		if (port->owner == getpid())
			port->events.unloading(port->events.context);
	pthread_mutex_unlock(&ports_lock);
}

struct ucx_region {
	ucp_mem_h memory;
	void *packed_key;
};

/* A struct ucx_endpoint is a ucp_ep, and a struct ucx_key a ucp_rkey. */
static ucp_ep_h ep_of(struct ucx_endpoint *endpoint)
{
	return (ucp_ep_h)endpoint;
}

static bool list_names(const char *list, const char *name)
{
	size_t length = strlen(name);

	for (const char *at = list; (at = strstr(at, name)); at += length)
		if ((at == list || strchr(",\\ ", at[-1])) && strchr(",: \r", at[length]))
			return true;
	return false;
}

/* UCX would fall back to TCP by itself. It may only if UCX_TLS names it. */
static ucs_status_t choose_transports(ucp_config_t *config, bool *tcp_allowed)
{
	const char *given = getenv("UCX_TLS") ?: "";
	char list[512];

	*tcp_allowed = given[0] != '^' && list_names(given, "tcp");
	if (!given[0] || list_names(given, "all"))
		snprintf(list, sizeof(list), "%s", *tcp_allowed ? "all" : "^tcp,sm");
	else if (given[0] == '^')
		snprintf(list, sizeof(list), "^tcp,%s", given + 1);
	else
		snprintf(list, sizeof(list), "%.*s", (int)strcspn(given, "\r\n"), given);
	return ucp_config_modify(config, "TLS", list);
}

struct transports {
	bool tcp, rdma, shared_memory;
};

/* UCP has no query for the transports it opened, only a report with lines of "... tcp/eth0". */
static struct transports find_transports(ucp_context_h context)
{
	struct transports found = { 0 };
	char *report = NULL;
	size_t size;
	FILE *stream = open_memstream(&report, &size);

	if (!stream)
		return found;
	ucp_context_print_info(context, stream);
	fclose(stream);
	found.tcp = strstr(report, " tcp/");
	found.rdma = strstr(report, " rc_") || strstr(report, " dc_") || strstr(report, " ud_") ||
		     strstr(report, " srd/");
	found.shared_memory =
		strstr(report, " posix/") || strstr(report, " sysv/") || strstr(report, " xpmem/");
	free(report);
	return found;
}

/* Sets UCX_@prefix@name, unless the user has. UCP takes a transport's names without the prefix. */
static ucs_status_t suggest(ucp_config_t *config, const char *prefix, const char *name,
			    const char *value)
{
	char variable[64];

	snprintf(variable, sizeof(variable), "UCX_%s%s", prefix, name);
	return getenv(variable) ? UCS_OK : ucp_config_modify(config, name, value);
}

static ucs_status_t tune_tcp(ucp_config_t *config)
{
	/* A blocking connect to a host that is cut off would stop all else for minutes. */
	ucs_status_t status = suggest(config, "TCP_", "CONN_NB", "y");

	/* A put is acknowledged segment by segment. No segment may exceed the receiver's size. */
	if (getenv("UCX_TCP_RX_SEG_SIZE"))
		return status;
	status = status ?: suggest(config, "TCP_", "RX_SEG_SIZE", TCP_SEGMENT);
	return status ?: suggest(config, "TCP_", "TX_SEG_SIZE", TCP_SEGMENT);
}

static int open_context(struct ucx_port *port, struct ucx_info *info, struct text *why)
{
	const ucp_params_t params = {
		.field_mask = UCP_PARAM_FIELD_FEATURES,
		.features = UCP_FEATURE_RMA | UCP_FEATURE_AM | UCP_FEATURE_WAKEUP,
	};
	struct transports found;
	ucp_config_t *config;
	bool tcp_allowed;
	ucs_status_t status = ucp_config_read(NULL, NULL, &config);

	if (status != UCS_OK)
		return text_set(why, "a UCX_* variable is not valid: %s",
				ucs_status_string(status));
	status = choose_transports(config, &tcp_allowed);
	status = status ?: suggest(config, "", "ZCOPY_THRESH", PIN_THRESHOLD);
	if (status == UCS_OK && tcp_allowed)
		status = tune_tcp(config);
	if (status == UCS_OK)
		status = ucp_init(&params, config, &port->context);
	ucp_config_release(config);
	if (status == UCS_ERR_NO_DEVICE && !tcp_allowed)
		return text_set(why, NO_TRANSPORT);
	if (status != UCS_OK)
		return text_set(why, "UCX did not start: %s; check UCX_TLS and UCX_NET_DEVICES",
				ucs_status_string(status));

	found = find_transports(port->context);
	if (tcp_allowed && !found.tcp && !found.rdma)
		return text_set(why,
				"UCX found no network interface that is up; check UCX_NET_DEVICES");
	if (!tcp_allowed && (found.tcp || !found.rdma))
		return text_set(why, NO_TRANSPORT);
	/* UCX's fence orders each transport by itself, and RDMA may spread an endpoint over several. */
	info->ordered = !found.rdma && !found.shared_memory;
	port->rdma = found.rdma;
	info->rdma = found.rdma;
	info->most_unpinned = found.rdma ? MOST_UNPINNED : 0;
	return 0;
}

static ucs_status_t on_message(void *argument, const void *header, size_t header_size, void *data,
			       size_t size, const ucp_am_recv_param_t *param)
{
	struct ucx_port *port = argument;

	(void)header;
	(void)header_size;
	if (!(param->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV))
		port->events.message(port->events.context, data, size,
				     (struct ucx_endpoint *)param->reply_ep);
	return UCS_OK;
}

static int open_worker(struct ucx_port *port, struct ucx_info *info, struct text *why)
{
	const ucp_worker_params_t params = {
		.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
		.thread_mode = UCS_THREAD_MODE_SERIALIZED,
	};
	const ucp_am_handler_param_t handler = {
		.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
			      UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG,
		.id = MESSAGE_ID,
		.flags = UCP_AM_FLAG_WHOLE_MSG,
		.cb = on_message,
		.arg = port,
	};
	ucs_status_t status = ucp_worker_create(port->context, &params, &port->worker);

	if (status == UCS_OK)
		status = ucp_worker_set_am_recv_handler(port->worker, &handler);
	if (status == UCS_OK)
		status = ucp_worker_get_efd(port->worker, &info->fd);
	if (status == UCS_OK)
		status = ucp_worker_get_address(port->worker, &port->address, &info->address_size);
	if (status != UCS_OK)
		return text_set(why,
				"UCX cannot create a worker: %s; check ulimit -l and ulimit -n",
				ucs_status_string(status));
	info->address = port->address;
	return 0;
}

static void close_port(struct ucx_port *port)
{
	pthread_mutex_lock(&ports_lock);
	LIST_REMOVE(port, open);
	pthread_mutex_unlock(&ports_lock);
	if (port->address)
		ucp_worker_release_address(port->worker, port->address);
	if (port->worker)
		ucp_worker_destroy(port->worker);
	if (port->context)
		ucp_cleanup(port->context);
	free(port);
}

static struct ucx_port *open_port(const struct ucx_events *events, struct ucx_info *info,
				  struct text *why)
{
	struct ucx_port *port = calloc(1, sizeof(*port));

	if (!port) {
		text_set(why, "out of memory");
		return NULL;
	}
	port->events = *events;
	port->owner = getpid();
	pthread_mutex_lock(&ports_lock);
	LIST_INSERT_HEAD(&ports, port, open);
	pthread_mutex_unlock(&ports_lock);
	if (!open_context(port, info, why) && !open_worker(port, info, why))
		return port;
	close_port(port);
	return NULL;
}

static bool progress(struct ucx_port *port)
{
	return ucp_worker_progress(port->worker);
}

static bool arm(struct ucx_port *port)
{
	return ucp_worker_arm(port->worker) != UCS_ERR_BUSY;
}

static void wake(struct ucx_port *port)
{
	ucp_worker_signal(port->worker);
}

static void on_broken(void *argument, ucp_ep_h ep, ucs_status_t status)
{
	struct ucx_watcher *watcher = argument;

	(void)ep;
	watcher->broken(watcher, ucs_status_string(status));
}

static struct ucx_endpoint *connect_to(struct ucx_port *port, const void *address,
				       struct ucx_watcher *watcher, struct text *why)
{
	const ucp_ep_params_t params = {
		.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLER |
			      UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE,
		.address = address,
		.err_mode = UCP_ERR_HANDLING_MODE_PEER,
		.err_handler = { on_broken, watcher },
	};
	ucp_ep_h ep;
	ucs_status_t status = ucp_ep_create(port->worker, &params, &ep);

	if (status == UCS_OK)
		return (struct ucx_endpoint *)ep;
	text_set(why, "%s", ucs_status_string(status));
	return NULL;
}

static void on_done(void *request, ucs_status_t status, void *argument)
{
	struct ucx_counter *counter = argument;

	ucp_request_free(request);
	if (status != UCS_OK)
		counter->failed = true;
	atomic_fetch_sub_explicit(&counter->pending, 1, memory_order_release);
}

#define COUNTED(counter)                                                       \
	(&(ucp_request_param_t){ .op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK |  \
						 UCP_OP_ATTR_FIELD_USER_DATA | \
						 UCP_OP_ATTR_FIELD_FLAGS,      \
				 .cb.send = on_done,                           \
				 .user_data = (counter) })

/* Returns whether the operation is still in flight. */
static bool count(ucs_status_ptr_t request, struct ucx_counter *counter)
{
	if (UCS_PTR_IS_PTR(request))
		atomic_fetch_add_explicit(&counter->pending, 1, memory_order_relaxed);
	else if (UCS_PTR_IS_ERR(request))
		counter->failed = true;
	return UCS_PTR_IS_PTR(request);
}

static void disconnect(struct ucx_endpoint *endpoint, struct ucx_counter *counter)
{
	ucp_request_param_t *param = COUNTED(counter);

	param->flags = UCP_EP_CLOSE_FLAG_FORCE;
	count(ucp_ep_close_nbx(ep_of(endpoint), param), counter);
}

static void region_close(struct ucx_port *port, struct ucx_region *region)
{
	if (region->packed_key)
		ucp_rkey_buffer_release(region->packed_key);
	if (region->memory)
		ucp_mem_unmap(port->context, region->memory);
	free(region);
}

static struct ucx_region *region_open(struct ucx_port *port, void *base, size_t size,
				      const void **packed_key, size_t *key_size, struct text *why)
{
	const ucp_mem_map_params_t params = {
		.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH,
		.address = base,
		.length = size,
	};
	struct ucx_region *region = calloc(1, sizeof(*region));
	ucs_status_t status =
		region ? ucp_mem_map(port->context, &params, &region->memory) : UCS_ERR_NO_MEMORY;

	if (status == UCS_OK)
		status =
			ucp_rkey_pack(port->context, region->memory, &region->packed_key, key_size);
	if (status == UCS_OK) {
		*packed_key = region->packed_key;
		return region;
	}
	if (region)
		region_close(port, region);
	text_set(why, "%s", ucs_status_string(status));
	return NULL;
}

static struct ucx_key *key_open(struct ucx_endpoint *endpoint, const void *packed_key)
{
	ucp_rkey_h key;

	if (ucp_ep_rkey_unpack(ep_of(endpoint), packed_key, &key) != UCS_OK)
		return NULL;
	return (struct ucx_key *)key;
}

static void key_close(struct ucx_key *key)
{
	ucp_rkey_destroy((ucp_rkey_h)key);
}

static void put(const struct ucx_target *to, const void *bytes, size_t size,
		struct ucx_counter *counter)
{
	count(ucp_put_nbx(ep_of(to->endpoint), bytes, size, to->address, (ucp_rkey_h)to->key,
			  COUNTED(counter)),
	      counter);
}

static void get(const struct ucx_target *from, void *bytes, size_t size,
		struct ucx_counter *counter)
{
	count(ucp_get_nbx(ep_of(from->endpoint), bytes, size, from->address, (ucp_rkey_h)from->key,
			  COUNTED(counter)),
	      counter);
}

struct outgoing {
	struct ucx_counter *counter;
	ucp_dt_iov_t whole;
	char bytes[];
};

static void on_sent(void *request, ucs_status_t status, void *argument)
{
	struct outgoing *message = argument;

	on_done(request, status, message->counter);
	free(message);
}

static void send_message(struct ucx_port *port, struct ucx_endpoint *endpoint, const void *head,
			 size_t head_size, const void *body, size_t body_size,
			 struct ucx_counter *counter)
{
	struct outgoing *message = malloc(sizeof(*message) + head_size + body_size);
	ucp_request_param_t *param = COUNTED(message);
	size_t length = head_size + body_size;
	const void *buffer;

	if (!message) {
		counter->failed = true;
		return;
	}
	message->counter = counter;
	memcpy(message->bytes, head, head_size);
	if (body_size)
		memcpy(message->bytes + head_size, body, body_size);
	param->cb.send = on_sent;
	param->flags = UCP_AM_SEND_FLAG_EAGER | UCP_AM_SEND_FLAG_REPLY;
	buffer = message->bytes;
	/* Over TCP, UCX sends a plain buffer with sendmsg(), and a vector with the quicker send(). */
	if (!port->rdma) {
		message->whole = (ucp_dt_iov_t){ message->bytes, length };
		param->op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE;
		param->datatype = ucp_dt_make_iov();
		buffer = &message->whole;
		length = 1;
	}
	if (!count(ucp_am_send_nbx(ep_of(endpoint), MESSAGE_ID, NULL, 0, buffer, length, param),
		   counter))
		free(message);
} /* NOLINT(clang-analyzer-unix.Malloc): otherwise on_sent() frees it. */

static void flush(struct ucx_endpoint *endpoint, struct ucx_counter *counter)
{
	count(ucp_ep_flush_nbx(ep_of(endpoint), COUNTED(counter)), counter);
}

static void fence(struct ucx_port *port)
{
	ucp_worker_fence(port->worker);
}

PLUGIN_DEFINE(struct ucx_plugin) = {
	.plugin = { ACLSHMEM_RELEASE },
	.open = open_port,
	.close = close_port,
	.progress = progress,
	.arm = arm,
	.wake = wake,
	.connect = connect_to,
	.disconnect = disconnect,
	.region_open = region_open,
	.region_close = region_close,
	.key_open = key_open,
	.key_close = key_close,
	.put = put,
	.get = get,
	.send = send_message,
	.flush = flush,
	.fence = fence,
};
