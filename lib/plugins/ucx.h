/* SPDX-License-Identifier: MIT */
/*
 * UCX, without its types. Nothing here blocks or locks: the caller serialises all calls on a port
 * but wake(), and callbacks run inside them.
 */
#ifndef PLUGINS_UCX_H
#define PLUGINS_UCX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "plugins/plugin.h"

struct ucx_port;
struct ucx_endpoint;
struct ucx_region;
struct ucx_key;

/* Counts operations in flight. Must outlive them; disconnect() ends an endpoint's. */
struct ucx_counter {
	/* Falls with release order, so it may be read without the caller's lock. */
	_Atomic uint32_t pending;
	_Atomic bool failed;
};

struct ucx_events {
	/* @bytes has no alignment. @reply_to is valid until this returns. */
	void (*message)(void *context, const char *bytes, size_t size,
			struct ucx_endpoint *reply_to);
	/* The process is exiting with the port open: nothing may be called from now on. */
	void (*unloading)(void *context);
	void *context;
};

/* Part of whatever owns an endpoint. */
struct ucx_watcher {
	void (*broken)(struct ucx_watcher *watcher, const char *cause);
};

struct ucx_info {
	const void *address;
	size_t address_size;
	/* Readable when progress() has work, after arm(). */
	int fd;
	/* Whether any transport moves data without the target's CPU. */
	bool rdma;
	/* fence() is enough to order puts and messages; otherwise that takes a flush(). */
	bool ordered;
	/*
	 * Unless 0, UCX would pin the local buffer of a larger put or get, for writing. That fails
	 * for constants and mapped files, and counts against the limit on locked memory.
	 */
	size_t most_unpinned;
};

struct ucx_target {
	struct ucx_endpoint *endpoint;
	struct ucx_key *key;
	uint64_t address;
};

struct ucx_plugin {
	struct plugin plugin;
	struct ucx_port *(*open)(const struct ucx_events *events, struct ucx_info *info,
				 struct text *why);
	/* Keys and regions must be gone. Endpoints go with it, and tell their watchers nothing. */
	void (*close)(struct ucx_port *port);

	/* Returns whether anything happened. */
	bool (*progress)(struct ucx_port *port);
	/* False if there is work already. */
	bool (*arm)(struct ucx_port *port);
	void (*wake)(struct ucx_port *port);

	struct ucx_endpoint *(*connect)(struct ucx_port *port, const void *address,
					struct ucx_watcher *watcher, struct text *why);
	/* Tells the peer nothing, and fails whatever is in flight. Not from a callback. */
	void (*disconnect)(struct ucx_endpoint *endpoint, struct ucx_counter *counter);

	/* @packed_key, for a peer's key_open(), lives as long as the region. */
	struct ucx_region *(*region_open)(struct ucx_port *port, void *base, size_t size,
					  const void **packed_key, size_t *key_size,
					  struct text *why);
	void (*region_close)(struct ucx_port *port, struct ucx_region *region);
	struct ucx_key *(*key_open)(struct ucx_endpoint *endpoint, const void *packed_key);
	void (*key_close)(struct ucx_key *key);

	/* Each counts until its local buffer is free. */
	void (*put)(const struct ucx_target *to, const void *bytes, size_t size,
		    struct ucx_counter *counter);
	void (*get)(const struct ucx_target *from, void *bytes, size_t size,
		    struct ucx_counter *counter);
	/* Copies both parts into one message. Messages on an endpoint arrive in order. */
	void (*send)(struct ucx_port *port, struct ucx_endpoint *endpoint, const void *head,
		     size_t head_size, const void *body, size_t body_size,
		     struct ucx_counter *counter);
	/* Counts until the endpoint's earlier puts and gets are complete at both ends. */
	void (*flush)(struct ucx_endpoint *endpoint, struct ucx_counter *counter);
	void (*fence)(struct ucx_port *port);
};

#endif
