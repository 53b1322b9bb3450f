// SPDX-License-Identifier: MIT
/* Opens and closes the UCX port, and keeps it served: by waiting threads, or else by our own. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/thread.h"
#include "bootstrap/plugin.h"
#include "core/remote_port.h"
#include "core/window.h"

/* The most that an operation waits for a target which has just gone from waiting to computing. */
#define PARK_TIME NS_PER_MS
/* Not all of UCX's timers have a descriptor. */
#define IDLE_PERIOD_MS 100

/* UCX runs one thread for all of them. */
static atomic_uint open_ports;

void remote_post(struct remote *remote, struct ucx_endpoint *to, struct note *note,
		 const void *body, size_t size, struct ucx_counter *counter)
{
	note->from = remote->instance->my_pe;
	remote->n_sent += note->type < NOTE_INQUIRY;
	remote->ucx->send(remote->port, to, note, sizeof(*note), body, size, counter);
}

void remote_reply(struct remote *remote, struct ucx_endpoint *to, struct note *note,
		  const void *body, size_t size)
{
	remote_post(remote, to, note, body, size, &remote->replies);
}

static void on_message(void *context, const char *bytes, size_t size, struct ucx_endpoint *reply_to)
{
	struct remote *remote = context;
	struct note note;

	if (size < sizeof(note))
		return;
	memcpy(&note, bytes, sizeof(note));
	bytes += sizeof(note);
	size -= sizeof(note);
	if (note.from >= remote->instance->n_pes)
		return;
	switch (note.type) {
	case NOTE_UPDATE:
	case NOTE_GET_ROWS:
		rma_serve(remote, &note, bytes, size, reply_to);
		break;
	case NOTE_GET_SPAN:
		span_serve(remote, &note, reply_to);
		break;
	case NOTE_REPLY:
		errand_take_reply(remote, &note, bytes, size);
		break;
	case NOTE_PING:
		remote_reply(remote, reply_to, &(struct note){ .type = NOTE_PONG }, NULL, 0);
		break;
	case NOTE_PONG:
		if (remote->contacts[note.from])
			remote->contacts[note.from]->pings--;
		break;
	case NOTE_MAIL:
		mail_deliver(remote, &note, bytes, size);
		break;
	case NOTE_INQUIRY:
	case NOTE_REPORT:
		remote->probed = true;
		probe_serve(remote, &note, reply_to);
		break;
	}
}

/* Under the lock. Returns whether there was traffic. */
static bool remote_progress(struct remote *remote)
{
	if (remote->frozen || !remote->ucx->progress(remote->port))
		return false;
	if (!remote->probed)
		remote->traffic++;
	remote->probed = false;
	event_wake(&remote->event);
	/* UCX does not say whether that was a put to our heap. */
	window_wake_local(remote->instance, remote->instance->backend.pe);
	return true;
}

bool remote_drain(struct remote *remote, struct ucx_counter *counter, uint64_t deadline)
{
	while (counter->pending && clock_now() < deadline)
		if (!remote_progress(remote))
			sched_yield();
	return !counter->pending;
}

static void set_alarm(struct remote *remote, uint64_t time)
{
	timerfd_settime(remote->alarm_fd, TFD_TIMER_ABSTIME,
			&(struct itimerspec){ .it_value = clock_timespec(time) }, NULL);
}

/* Waking only to find that it must stay parked would take a tenth of a busy waiter's time. */
static void keep_parked(struct remote *remote, uint64_t now)
{
	uint64_t until = remote->parked_until;

	if (until && until < now + PARK_TIME / 2 &&
	    atomic_compare_exchange_strong(&remote->parked_until, &until, now + PARK_TIME))
		set_alarm(remote, now + PARK_TIME);
}

bool remote_poll(struct remote *remote, uint64_t now)
{
	bool traffic;

	atomic_store_explicit(&remote->last_poll, now, memory_order_relaxed);
	keep_parked(remote, now);
	if (pthread_mutex_trylock(&remote->lock)) {
		/* The holder may be waiting for this CPU. */
		sched_yield();
		return false;
	}
	traffic = remote_progress(remote);
	remote_unlock(remote);
	/* Left in poll(), it would be woken for every message, find it taken, and never return. */
	if (traffic)
		remote_nudge(remote);
	return traffic;
}

void remote_nudge(struct remote *remote)
{
	if (remote->asleep && atomic_exchange(&remote->asleep, false))
		remote->ucx->wake(remote->port);
}

void remote_rest(struct remote *remote)
{
	remote->last_poll = 0;
	if (atomic_exchange(&remote->parked_until, 0))
		set_alarm(remote, 1);
	remote_nudge(remote);
}

static void serve_or_sleep(struct remote *remote)
{
	struct pollfd events = { .fd = remote->info.fd, .events = POLLIN };
	bool idle;

	remote_lock(remote);
	if (remote->frozen)
		events.fd = -1;
	idle = remote->frozen || (!remote_progress(remote) && remote->ucx->arm(remote->port));
	/* Set under the lock, so that whoever posts next sees it. */
	remote->asleep = idle;
	remote_unlock(remote);
	if (idle && !remote->stopping)
		poll(&events, 1, IDLE_PERIOD_MS);
	remote->asleep = false;
}

/* The alarm is never set further than PARK_TIME ahead, so a lost race costs no more than that. */
static void park(struct remote *remote, uint64_t until)
{
	uint64_t expirations;

	set_alarm(remote, until);
	/* Either remote_rest() sees this store, or we see its store to last_poll. */
	remote->parked_until = until;
	if (remote->last_poll && read(remote->alarm_fd, &expirations, sizeof(expirations)) < 0)
		sched_yield();
	remote->parked_until = 0;
}

static void *serve(void *arg)
{
	struct remote *remote = arg;

	while (!remote->stopping) {
		uint64_t resume = remote->last_poll + PARK_TIME;

		if (clock_now() < resume)
			park(remote, resume);
		else
			serve_or_sleep(remote);
	}
	return NULL;
}

bool remote_lock_briefly(struct remote *remote)
{
	struct timespec deadline;

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec++;
	return !pthread_mutex_timedlock(&remote->lock, &deadline);
}

static void on_unloading(void *context)
{
	struct remote *remote = context;
	bool locked = remote_lock_briefly(remote);

	remote->frozen = true;
	if (locked)
		remote_unlock(remote);
}

/* Merely loading UCX installs its handlers, and the one for SIGHUP would keep a PE from ending. */
static const struct ucx_plugin *load_ucx(struct text *why)
{
	static const int signals[] = { SIGHUP, SIGILL, SIGSEGV, SIGBUS, SIGFPE };
	struct sigaction actions[ARRAY_SIZE(signals)];
	const struct ucx_plugin *ucx;

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], NULL, &actions[i]);
	ucx = plugin_load(PLUGIN_UCX, why);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &actions[i], NULL);
	return ucx;
}

static int open_port(struct remote *remote)
{
	const struct ucx_events events = { on_message, on_unloading, remote };
	sigset_t all, mask;
	struct text why;

	remote->ucx = load_ucx(&why);
	if (!remote->ucx)
		return error_report(ACLSHMEM_INVALID_VALUE, "init: %s", why.chars);
	/* UCX starts a thread, which must take none of the program's signals either. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &mask);
	remote->port = remote->ucx->open(&events, &remote->info, &why);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	if (!remote->port)
		return error_report(ACLSHMEM_INNER_ERROR, "init: %s", why.chars);
	if (!open_ports++)
		thread_adopt(1);
	return 0;
}

int remote_open(struct instance *instance)
{
	struct remote *remote = calloc(1, sizeof(*remote));
	int error;

	if (!remote)
		return error_report(ACLSHMEM_MALLOC_FAILED, "init: out of memory");
	instance->remote = remote;
	window_add_quiet_work(1);
	remote->instance = instance;
	remote->alarm_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (remote->alarm_fd < 0)
		return error_report(ACLSHMEM_INNER_ERROR, "init: cannot make a timer: %s",
				    strerror(errno));
	pthread_mutex_init(&remote->lock, NULL);
	pthread_mutex_init(&remote->news_lock, NULL);
	TAILQ_INIT(&remote->mailbox);
	remote->contacts = calloc(instance->n_pes, sizeof(struct contact *));
	remote->told = calloc(instance->job->n_local, sizeof(*remote->told));
	if (!remote->contacts || !remote->told)
		return error_report(ACLSHMEM_MALLOC_FAILED, "init: out of memory");

	error = open_port(remote) ?:
				    bootstrap_gather(instance->bootstrap, remote->info.address,
						     remote->info.address_size);
	if (error)
		return error;
	error = thread_start(&remote->thread, "aclshmem-ucx", serve, remote);
	remote->has_thread = !error;
	if (error)
		return error_report(ACLSHMEM_INNER_ERROR, "init: cannot start a thread: %s",
				    strerror(error));
	return 0;
}

void remote_close(struct instance *instance)
{
	struct remote *remote = instance->remote;

	if (!remote)
		return;
	bootstrap_unwatch(instance->bootstrap);
	if (remote->has_thread) {
		remote->stopping = true;
		remote_rest(remote);
		thread_join(remote->thread);
	}
	window_add_quiet_work(-1);
	instance->remote = NULL;
	if (remote->port)
		contacts_close(remote);
	/* The plug-in still knows a port that cannot be closed, and so must we. */
	if (remote->frozen)
		return;
	if (remote->port) {
		spans_close(remote, &remote->spans);
		if (!--open_ports)
			thread_adopt(-1);
		remote->ucx->close(remote->port);
	}
	mailbox_close(remote);
	if (remote->alarm_fd >= 0)
		close(remote->alarm_fd);
	free(remote->contacts);
	free(remote->told);
	free(remote);
}
