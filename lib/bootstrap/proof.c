// SPDX-License-Identifier: MIT
#include "bootstrap/proof.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/settings.h"
#include "bootstrap/plugin.h"

#define INFO_MAX (10 * 1024)
#define FILES_MAX 32
#define PASSWORD_MAX 1024
#define BLANKS " \t\r\n"

/* Copies of what the two TLS calls were given, so that the caller's buffers may go. */
static struct {
	pthread_mutex_t lock;
	bool enabled;
	struct given_text {
		char *bytes;
		size_t length;
	} info, key, password;
	aclshmem_decrypt_handler decrypt;
} given = { .lock = PTHREAD_MUTEX_INITIALIZER };

static int keep(struct given_text *text, const char *bytes, size_t length)
{
	if (text->bytes)
		explicit_bzero(text->bytes, text->length);
	free(text->bytes);
	*text = (struct given_text){ 0 };
	if (!bytes || !length)
		return 0;
	text->bytes = calloc(1, length + 1);
	if (!text->bytes)
		return error_report(ACLSHMEM_MALLOC_FAILED, "no memory for the TLS settings");
	memcpy(text->bytes, bytes, length);
	text->length = length;
	return 0;
}

int bootstrap_set_tls(bool enable, const char *info, uint32_t length)
{
	int ret;

	pthread_mutex_lock(&given.lock);
	given.enabled = enable;
	/* One byte over the limit is enough for init to refuse it. */
	ret = keep(&given.info, enable ? info : NULL, length > INFO_MAX ? INFO_MAX + 1 : length);
	pthread_mutex_unlock(&given.lock);
	return ret;
}

int bootstrap_set_tls_key(const char *key, uint32_t key_length, const char *password,
			  uint32_t password_length, aclshmem_decrypt_handler decrypt)
{
	int ret;

	pthread_mutex_lock(&given.lock);
	given.decrypt = decrypt;
	ret = keep(&given.key, key, key_length) ?: keep(&given.password, password, password_length);
	pthread_mutex_unlock(&given.lock);
	return ret;
}

bool proof_is_demanded(void)
{
	bool enabled;

	pthread_mutex_lock(&given.lock);
	enabled = given.enabled;
	pthread_mutex_unlock(&given.lock);
	return enabled;
}

static char *trim(char *text)
{
	size_t length;

	text += strspn(text, BLANKS);
	length = strlen(text);
	while (length && strchr(BLANKS, text[length - 1]))
		text[--length] = '\0';
	return text;
}

enum {
	CERT,
	CA_PATH,
	CA_FILE,
	CRL_PATH,
	CRL_FILE,
	KEYS
};

/* Splits "key: value; ..." in place. Other keys are ignored. */
static void split_info(char *info, char *values[KEYS])
{
	static const char *const keys[KEYS] = { "tlsCert", "tlsCaPath", "tlsCaFile", "tlsCrlPath",
						"tlsCrlFile" };

	while (info) {
		char *value = strsep(&info, ";");
		const char *key = trim(strsep(&value, ":"));

		for (int i = 0; value && i < KEYS; i++)
			if (!strcmp(key, keys[i]))
				values[i] = trim(value);
	}
}

/* Turns a comma list of names in @folder into allocated paths. */
static int list_files(const char *folder, char *names, char *paths[FILES_MAX + 1], struct text *why)
{
	int count = 0;

	while (names) {
		const char *name = trim(strsep(&names, ","));
		bool in_folder = folder && *folder && *name != '/';
		char *path;

		if (!*name)
			continue;
		if (count == FILES_MAX)
			return text_set(why, "a list names more than %d files", FILES_MAX);
		if (asprintf(&path, "%s%s%s", in_folder ? folder : "", in_folder ? "/" : "", name) <
		    0)
			return text_set(why, "out of memory");
		paths[count++] = path;
	}
	return 0;
}

static int open_context(struct proof *proof, const struct tls_proof *shown, struct text *why)
{
	proof->context = proof->tls->context_new(shown, why);
	return proof->context ? 0 : -1;
}

static int open_with_key(struct proof *proof, struct tls_proof shown, struct text *why)
{
	char plain[PASSWORD_MAX + 1] = "";
	size_t length = PASSWORD_MAX;
	int ret = 0;

	shown.key = given.key.bytes;
	shown.password = given.password.bytes;
	if (!shown.key)
		return text_set(why, "no private key; call aclshmemx_set_config_store_tls_key");
	if (shown.password && given.decrypt) {
		if (given.decrypt(shown.password, given.password.length, plain, &length) ||
		    length > PASSWORD_MAX)
			ret = text_set(why, "the handler could not decrypt the key's password");
		else
			plain[length] = '\0';
		shown.password = plain;
	}
	ret = ret ?: open_context(proof, &shown, why);
	explicit_bzero(plain, sizeof(plain));
	return ret;
}

static int load_certificate(struct proof *proof, struct text *why)
{
	char *authorities[FILES_MAX + 1] = { 0 }, *revocations[FILES_MAX + 1] = { 0 };
	struct tls_proof shown = { .authorities = authorities, .revocations = revocations };
	char info[INFO_MAX + 1], *values[KEYS] = { 0 };
	int ret;

	if (given.info.length > INFO_MAX)
		return text_set(why, "the info text is longer than %d bytes", INFO_MAX);
	snprintf(info, sizeof(info), "%s", given.info.bytes ?: "");
	split_info(info, values);
	shown.certificate = values[CERT];

	ret = list_files(values[CA_PATH], values[CA_FILE], authorities, why) ?:
		      list_files(values[CRL_PATH], values[CRL_FILE], revocations, why);
	if (!ret && (!shown.certificate || !authorities[0]))
		ret = text_set(why, "the info text must name tlsCert and tlsCaFile");
	ret = ret ?: open_with_key(proof, shown, why);
	for (int i = 0; i < FILES_MAX; i++) {
		free(authorities[i]);
		free(revocations[i]);
	}
	return ret;
}

static int load_secret(struct proof *proof, const struct meeting *meeting, const char *job_secret,
		       struct text *why)
{
	struct tls_proof shown = { .secret = meeting->secret,
				   .secret_size = sizeof(meeting->secret) };

	if (!meeting->has_secret) {
		shown.secret = job_secret;
		shown.secret_size = strlen(job_secret);
	}
	/* Whoever records a handshake can try guesses at leisure. */
	if (shown.secret_size < MEETING_SECRET_MIN)
		return text_set(
			why,
			"ACLSHMEM_JOB_SECRET must have at least %d characters; try: openssl rand -hex 16",
			MEETING_SECRET_MIN);
	return open_context(proof, &shown, why);
}

int proof_load(struct proof *proof, const struct meeting *meeting, struct text *why)
{
	char job_secret[SETTING_MAX];
	struct text cause;
	int ret;

	if (proof->context)
		return 0;
	if (!meeting->tls_demanded && !meeting->has_secret &&
	    !setting_text(SETTING_JOB_SECRET, job_secret))
		return text_set(
			why,
			"PEs on other hosts than %s are admitted only with proof: set ACLSHMEM_JOB_SECRET to the same random text on all hosts, or use a unique id or certificates",
			address_format(&meeting->address).text);
	proof->tls = plugin_load(PLUGIN_TLS, why);
	if (!proof->tls)
		return -1;

	pthread_mutex_lock(&given.lock);
	ret = meeting->tls_demanded ? load_certificate(proof, &cause) :
				      load_secret(proof, meeting, job_secret, &cause);
	pthread_mutex_unlock(&given.lock);
	explicit_bzero(job_secret, sizeof(job_secret));
	return ret ? text_set(why, "cannot use TLS: %s", cause.chars) : 0;
}

void proof_free(struct proof *proof)
{
	if (proof->context)
		proof->tls->context_free(proof->context);
	proof->context = NULL;
}
