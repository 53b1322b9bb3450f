/* SPDX-License-Identifier: MIT */
/* TLS 1.3 as a filter over bytes: the caller does all the I/O. */
#ifndef PLUGINS_TLS_H
#define PLUGINS_TLS_H

#include <stdbool.h>
#include <stddef.h>

#include "plugins/plugin.h"

/* What both ends must show: a certificate if @certificate is set, and otherwise the secret. */
struct tls_proof {
	const void *secret;
	size_t secret_size;
	/* File names; the lists end in NULL. */
	const char *certificate;
	char *const *authorities;
	char *const *revocations;
	/* PEM text, and its password or NULL. */
	const char *key;
	const char *password;
};

struct tls_context;
struct tls_session;

struct tls_plugin {
	struct plugin plugin;
	struct tls_context *(*context_new)(const struct tls_proof *proof, struct text *why);
	void (*context_free)(struct tls_context *context);
	struct tls_session *(*session_new)(struct tls_context *context, bool server);
	void (*session_free)(struct tls_session *session);
	/* Takes bytes that came from the socket. */
	bool (*feed)(struct tls_session *session, const void *bytes, size_t size);
	/* Gives bytes that must go to the socket, after any other call; 0 if there are none. */
	size_t (*drain)(struct tls_session *session, void *bytes, size_t size);
	/* Advances the handshake too. Returns 0 until more is fed, and -1 on failure. */
	int (*read)(struct tls_session *session, void *bytes, int size, struct text *why);
	/* Only once established. */
	bool (*write)(struct tls_session *session, const void *bytes, size_t size);
	bool (*established)(const struct tls_session *session);
};

#endif
