// SPDX-License-Identifier: MIT
#include "plugins/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const unsigned char psk_identity[] = "aclshmem";
/* TLS_AES_128_GCM_SHA256. A pre-shared key belongs to one hash function. */
static const unsigned char psk_cipher[] = { 0x13, 0x01 };

struct tls_context {
	SSL_CTX *ssl;
	unsigned char psk[SHA256_DIGEST_LENGTH];
};

/* A struct tls_session is an SSL between two memory BIOs. */
static SSL *ssl_of(const struct tls_session *session)
{
	return (SSL *)session;
}

/* Takes the oldest queued error, which is the cause of the others. */
static const char *openssl_error(void)
{
	unsigned long error = ERR_get_error();
	const char *text = ERR_SYSTEM_ERROR(error) ? strerror(ERR_GET_REASON(error)) :
						     ERR_reason_error_string(error);

	ERR_clear_error();
	return text ?: "unknown error";
}

static SSL_SESSION *psk_session(SSL *ssl)
{
	const struct tls_context *context = SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl));
	SSL_SESSION *session = SSL_SESSION_new();

	if (session && SSL_SESSION_set1_master_key(session, context->psk, sizeof(context->psk)) &&
	    SSL_SESSION_set1_id_context(session, psk_identity, sizeof(psk_identity)) &&
	    SSL_SESSION_set_cipher(session, SSL_CIPHER_find(ssl, psk_cipher)) &&
	    SSL_SESSION_set_protocol_version(session, TLS1_3_VERSION))
		return session;
	SSL_SESSION_free(session);
	return NULL;
}

static int offer_psk(SSL *ssl, const EVP_MD *digest, const unsigned char **identity, size_t *size,
		     SSL_SESSION **session)
{
	(void)digest;
	*identity = psk_identity;
	*size = sizeof(psk_identity) - 1;
	*session = psk_session(ssl);
	return *session != NULL;
}

static int find_psk(SSL *ssl, const unsigned char *identity, size_t size, SSL_SESSION **session)
{
	bool known = size == sizeof(psk_identity) - 1 && !memcmp(identity, psk_identity, size);

	*session = known ? psk_session(ssl) : NULL;
	return 1;
}

/*
 * Neither end has a certificate or trusts an authority, so the key is the only way through the
 * handshake. OpenSSL adds an ephemeral key exchange unless told otherwise.
 */
static int use_secret(struct tls_context *context, const struct tls_proof *proof, struct text *why)
{
	if (!SHA256(proof->secret, proof->secret_size, context->psk) ||
	    !SSL_CTX_set_session_id_context(context->ssl, psk_identity, sizeof(psk_identity)) ||
	    !SSL_CTX_set_app_data(context->ssl, context) ||
	    !SSL_CTX_set_ciphersuites(context->ssl, "TLS_AES_128_GCM_SHA256"))
		return text_set(why, "cannot set up a pre-shared key: %s", openssl_error());
	SSL_CTX_set_psk_use_session_callback(context->ssl, offer_psk);
	SSL_CTX_set_psk_find_session_callback(context->ssl, find_psk);
	return 0;
}

static int use_key(SSL_CTX *ssl, const struct tls_proof *proof, struct text *why)
{
	BIO *text = BIO_new_mem_buf(proof->key, -1);
	/* Without a password OpenSSL would prompt on the terminal. */
	void *password = (void *)(proof->password ?: "");
	EVP_PKEY *key = text ? PEM_read_bio_PrivateKey(text, NULL, NULL, password) : NULL;
	int ret = 0;

	if (!key)
		ret = text_set(why, "the private key is not PEM text, or its password is wrong: %s",
			       openssl_error());
	else if (!SSL_CTX_use_PrivateKey(ssl, key) || !SSL_CTX_check_private_key(ssl))
		ret = text_set(why, "the private key does not belong to %s: %s", proof->certificate,
			       openssl_error());
	EVP_PKEY_free(key);
	BIO_free(text);
	return ret;
}

static int use_certificate(SSL_CTX *ssl, const struct tls_proof *proof, struct text *why)
{
	X509_STORE *store = SSL_CTX_get_cert_store(ssl);
	X509_LOOKUP *files = X509_STORE_add_lookup(store, X509_LOOKUP_file());

	for (char *const *file = proof->authorities; *file; file++)
		if (!SSL_CTX_load_verify_file(ssl, *file))
			return text_set(why, "cannot load tlsCaFile %s: %s", *file,
					openssl_error());
	for (char *const *file = proof->revocations; *file; file++) {
		if (!files || X509_load_crl_file(files, *file, X509_FILETYPE_PEM) <= 0)
			return text_set(why, "cannot load tlsCrlFile %s: %s", *file,
					openssl_error());
		X509_STORE_set_flags(store, X509_V_FLAG_CRL_CHECK);
	}
	if (!SSL_CTX_use_certificate_chain_file(ssl, proof->certificate))
		return text_set(why, "cannot load tlsCert %s: %s", proof->certificate,
				openssl_error());
	/* The PE that happens to arrive first is the server, so a certificate serves both roles. */
	SSL_CTX_set_purpose(ssl, X509_PURPOSE_ANY);
	if (!SSL_CTX_build_cert_chain(ssl, SSL_BUILD_CHAIN_FLAG_UNTRUSTED)) {
		const char *detail = "";

		ERR_peek_last_error_data(&detail, NULL);
		text_set(why, "the certificate %s is not valid under tlsCaFile: %s",
			 proof->certificate, detail);
		ERR_clear_error();
		return -1;
	}
	return use_key(ssl, proof, why);
}

static void context_free(struct tls_context *context)
{
	SSL_CTX_free(context->ssl);
	OPENSSL_clear_free(context, sizeof(*context));
}

static int configure(struct tls_context *context, const struct tls_proof *proof, struct text *why)
{
	context->ssl = SSL_CTX_new(TLS_method());
	if (!context->ssl || !SSL_CTX_set_min_proto_version(context->ssl, TLS1_3_VERSION) ||
	    !SSL_CTX_set_num_tickets(context->ssl, 0))
		return text_set(why, "OpenSSL offers no TLS 1.3: %s", openssl_error());
	SSL_CTX_set_verify(context->ssl, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
	return proof->certificate ? use_certificate(context->ssl, proof, why) :
				    use_secret(context, proof, why);
}

static struct tls_context *context_new(const struct tls_proof *proof, struct text *why)
{
	struct tls_context *context;

	/* Sessions are in use on another thread while a PE that skipped finalize exits. */
	OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, NULL);
	ERR_clear_error();
	context = OPENSSL_zalloc(sizeof(*context));
	if (!context) {
		text_set(why, "out of memory");
		return NULL;
	}
	if (!configure(context, proof, why))
		return context;
	context_free(context);
	return NULL;
}

static struct tls_session *session_new(struct tls_context *context, bool server)
{
	SSL *ssl = SSL_new(context->ssl);

	if (!ssl)
		return NULL;
	SSL_set_bio(ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
	if (!SSL_get_rbio(ssl) || !SSL_get_wbio(ssl)) {
		SSL_free(ssl);
		return NULL;
	}
	if (server)
		SSL_set_accept_state(ssl);
	else
		SSL_set_connect_state(ssl);
	return (struct tls_session *)ssl;
}

static void session_free(struct tls_session *session)
{
	SSL_free(ssl_of(session));
}

static bool feed(struct tls_session *session, const void *bytes, size_t size)
{
	size_t done;

	return BIO_write_ex(SSL_get_rbio(ssl_of(session)), bytes, size, &done);
}

static size_t drain(struct tls_session *session, void *bytes, size_t size)
{
	size_t done;

	return BIO_read_ex(SSL_get_wbio(ssl_of(session)), bytes, size, &done) ? done : 0;
}

static int read_plain(struct tls_session *session, void *bytes, int size, struct text *why)
{
	SSL *ssl = ssl_of(session);
	long verdict;
	int done;

	ERR_clear_error();
	done = SSL_read(ssl, bytes, size);
	if (done > 0)
		return done;
	if (SSL_get_error(ssl, done) == SSL_ERROR_WANT_READ)
		return 0;
	verdict = SSL_get_verify_result(ssl);
	if (verdict == X509_V_OK)
		return text_set(why, "TLS: %s", openssl_error());
	ERR_clear_error();
	return text_set(why, "TLS: the peer's certificate is refused: %s",
			X509_verify_cert_error_string(verdict));
}

static bool write_plain(struct tls_session *session, const void *bytes, size_t size)
{
	size_t done;

	return SSL_write_ex(ssl_of(session), bytes, size, &done);
}

static bool established(const struct tls_session *session)
{
	return SSL_is_init_finished(ssl_of(session));
}

PLUGIN_DEFINE(struct tls_plugin) = {
	.plugin = { ACLSHMEM_RELEASE },
	.context_new = context_new,
	.context_free = context_free,
	.session_new = session_new,
	.session_free = session_free,
	.feed = feed,
	.drain = drain,
	.read = read_plain,
	.write = write_plain,
	.established = established,
};
