// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/error.h"
#include "base/settings.h"
#include "bootstrap/meeting.h"
#include "bootstrap/wire.h"

struct unique_id {
	uint32_t magic;
	uint64_t tag;
	uint8_t secret[sizeof(((struct meeting *)0)->secret)];
	struct address address;
};

_Static_assert(sizeof(struct unique_id) <= ACLSHMEM_UNIQUE_ID_INNER_LEN, "the id must fit");

/*
 * A bound socket keeps the kernel from giving an id's port to anyone else before init. Programs
 * also make ids that they never use, so only the newest are held.
 */
#define RESERVATIONS 8
static struct reservation {
	unsigned int port;
	int fd;
} reservations[RESERVATIONS];
static unsigned int next_reservation;
static pthread_mutex_t reservations_lock = PTHREAD_MUTEX_INITIALIZER;

static void release(struct reservation *reservation)
{
	if (reservation->port)
		close(reservation->fd);
	reservation->port = 0;
}

void meeting_release_port(const struct meeting *meeting)
{
	if (!meeting->has_secret)
		return;
	pthread_mutex_lock(&reservations_lock);
	for (int i = 0; i < RESERVATIONS; i++)
		if (reservations[i].port == address_port(&meeting->address))
			release(&reservations[i]);
	pthread_mutex_unlock(&reservations_lock);
}

static int reserve_port(struct address *address, struct text *why)
{
	socklen_t length = address_length(address);
	int fd = address_bind(address);
	struct reservation *slot;

	if (fd < 0)
		return text_set(why, "cannot bind to %s: %s", address_format(address).text,
				strerror(errno));
	getsockname(fd, &address->any, &length);

	pthread_mutex_lock(&reservations_lock);
	slot = &reservations[next_reservation++ % RESERVATIONS];
	release(slot);
	*slot = (struct reservation){ address_port(address), fd };
	pthread_mutex_unlock(&reservations_lock);
	return 0;
}

static int choose_address(struct address *address)
{
	char session[SETTING_MAX], name[SETTING_MAX];
	bool has_session = setting_text(SETTING_UID_SESSION_ID, session);
	const char *interface = setting_text(SETTING_UID_SOCK_IFNAME, name) ? name : NULL;
	struct text why;

	if (has_session && address_parse(session, AF_UNSPEC, address, &why))
		return error_report(ACLSHMEM_INVALID_PARAM, "SHMEM_UID_SESSION_ID is \"%s\": %s",
				    session, why.chars);
	if (!has_session && address_of_interface(interface, address, &why))
		return error_report(ACLSHMEM_INVALID_PARAM, "SHMEM_UID_SOCK_IFNAME is \"%s\": %s",
				    interface ?: "", why.chars);
	if (!address_port(address) && !address_is_loopback(address) && reserve_port(address, &why))
		return error_report(ACLSHMEM_INVALID_PARAM, "no address for a unique id: %s",
				    why.chars);
	return 0;
}

int bootstrap_unique_id(aclshmemx_uniqueid_t *uid)
{
	struct unique_id id;
	int ret;

	if (!uid)
		return error_report(ACLSHMEM_INVALID_PARAM, "aclshmemx_get_uniqueid: uid is NULL");
	memset(&id, 0, sizeof(id));
	id.magic = WIRE_MAGIC;
	if (getentropy(&id.tag, sizeof(id.tag)) || getentropy(id.secret, sizeof(id.secret)))
		return error_report(ACLSHMEM_INNER_ERROR, "no random bytes for a unique id: %s",
				    strerror(errno));
	ret = choose_address(&id.address);
	if (ret)
		return ret;
	*uid = (aclshmemx_uniqueid_t){ .version = ACLSHMEM_UNIQUEID_VERSION };
	memcpy(uid->internal, &id, sizeof(id));
	return 0;
}

static bool unpack(const aclshmemx_uniqueid_t *uid, struct unique_id *id)
{
	if (!uid)
		return false;
	memcpy(id, uid->internal, sizeof(*id));
	id->address.named = false;
	return id->magic == WIRE_MAGIC &&
	       (id->address.any.sa_family == AF_INET || id->address.any.sa_family == AF_INET6);
}

bool unique_id_is_valid(const aclshmemx_uniqueid_t *uid)
{
	struct unique_id id;

	return unpack(uid, &id);
}

int meeting_from_unique_id(const aclshmemx_uniqueid_t *uid, struct meeting *meeting)
{
	struct unique_id id;

	if (!unpack(uid, &id))
		return error_report(
			ACLSHMEM_INVALID_PARAM,
			"init: comm_args %s; give every PE the bytes that aclshmemx_get_uniqueid made on PE 0",
			uid ? "holds no unique id" : "is NULL");
	snprintf(meeting->name, sizeof(meeting->name), "id/%" PRIx64, id.tag);
	meeting->address = id.address;
	meeting->has_secret = true;
	memcpy(meeting->secret, id.secret, sizeof(id.secret));
	return 0;
}
