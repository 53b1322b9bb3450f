/* SPDX-License-Identifier: MIT */
/* What has become of each PE, and ending them all. */
#ifndef CORE_LIVENESS_H
#define CORE_LIVENESS_H

#include "base/text.h"
#include "core/instance.h"

enum fate {
	FATE_RUNNING,
	FATE_LEAVING, /* in finalize, with all its transfers complete */
	FATE_LEFT, /* past finalize */
	FATE_EXITED, /* exited with status 0, without finalize */
	FATE_FAILED, /* exited with another status, without finalize */
	FATE_DIED, /* killed, crashed, or ended in any other way */
	FATE_FOLLOWED, /* ended by the library, because another PE had */
	FATE_UNREACHABLE, /* on another host, to which the link is lost */
};

/* Starts the thread whose end tells the other PEs of this one's. Returns 0 or a logged error. */
int liveness_start(struct instance *instance);
void liveness_stop(struct instance *instance);
/* Tells the other PEs. @cause is a world rank, for FATE_FOLLOWED. */
void liveness_announce(struct instance *instance, enum fate fate, int cause);

/* Never blocks. @pe is a world rank. */
enum fate liveness_fate(const struct instance *instance, int pe);
/* The lowest world rank whose fate is @least or a later one, or -1. */
int liveness_find(const struct instance *instance, enum fate least);
/* The PE whose failure ended @pe; that is @pe itself unless it only followed. */
int liveness_culprit(const struct instance *instance, int pe);
/* Adds "PE 2 has died" or the like. */
void liveness_describe(const struct instance *instance, int pe, struct text *text);

/* Asks this host's PEs to exit with @status. Any thread may call it. */
void liveness_request_exit(struct instance *instance, int status);
/* Ends the process if a PE has asked for that. */
void liveness_obey_exit(const struct instance *instance);

#endif
