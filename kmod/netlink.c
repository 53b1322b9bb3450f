// SPDX-License-Identifier: GPL-2.0-only
/*
 * The generic netlink family. Dumps go by rising ID and remember only the next one, so objects may
 * come and go between two messages.
 */
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <net/genetlink.h>

#include "account.h"
#include "compat.h"
#include "engine.h"
#include "netlink.h"
#include "settings.h"

static struct genl_family family;

/* A message being written, and the namespaces of its reader. */
struct message {
	struct sk_buff *skb;
	void *header;
	struct user_namespace *user_ns;
	struct pid_namespace *pid_ns;
	bool full;
};

static void put_u32(struct message *message, int attribute, u32 value)
{
	message->full = message->full || nla_put_u32(message->skb, attribute, value);
}

static void put_u64(struct message *message, int attribute, u64 value)
{
	message->full =
		message->full || nla_put_u64_64bit(message->skb, attribute, value, ACLSHMEM_A_PAD);
}

static void put_string(struct message *message, int attribute, const char *value)
{
	message->full = message->full || nla_put_string(message->skb, attribute, value);
}

static struct message begin(struct sk_buff *skb, u32 port, u32 sequence, int flags, u8 command)
{
	struct message message = {
		.skb = skb,
		.header = genlmsg_put(skb, port, sequence, &family, flags, command),
		.user_ns = current_user_ns(),
		.pid_ns = task_active_pid_ns(current),
	};

	message.full = !message.header;
	return message;
}

static struct message begin_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct genlmsghdr *request = nlmsg_data(cb->nlh);

	return begin(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, NLM_F_MULTI,
		     request->cmd);
}

/* Returns false, and takes the message out again, if it did not fit. */
static bool end(struct message *message)
{
	if (message->full)
		genlmsg_cancel(message->skb, message->header);
	else
		genlmsg_end(message->skb, message->header);
	return !message->full;
}

static struct aclshmem_job *job_of(struct aclshmem_object *object)
{
	while (object->parent)
		object = object->parent;
	return container_of(object, struct aclshmem_job, object);
}

static void put_creator(struct message *message, const struct aclshmem_creator *creator)
{
	put_u32(message, ACLSHMEM_A_PID, pid_nr_ns(creator->pid, message->pid_ns));
	put_string(message, ACLSHMEM_A_COMM, creator->comm);
}

static void put_job(struct message *message, struct aclshmem_job *job,
		    const struct aclshmem_totals *totals)
{
	put_u32(message, ACLSHMEM_A_UID, from_kuid_munged(message->user_ns, job->uid));
	put_creator(message, &job->creator);
	put_u32(message, ACLSHMEM_A_NR_PES, job->nr_pes);
	put_u32(message, ACLSHMEM_A_NR_JOINED, totals->objects[ACLSHMEM_KIND_PE]);
	put_u32(message, ACLSHMEM_A_NR_HEAPS, job->nr_heaps);
	put_u64(message, ACLSHMEM_A_HEAP_SIZE, job->heap_size);
	put_u64(message, ACLSHMEM_A_PINNED_BYTES, atomic64_read(&job->heaps.pinned_bytes));
	put_u32(message, ACLSHMEM_A_NR_QUEUES, totals->objects[ACLSHMEM_KIND_QUEUE]);
}

static void put_pe(struct message *message, struct aclshmem_pe *pe,
		   const struct aclshmem_totals *totals)
{
	u64 buffer_bytes;

	put_u32(message, ACLSHMEM_A_PE, pe->number);
	put_creator(message, &pe->creator);
	put_u64(message, ACLSHMEM_A_PINNED_BYTES, aclshmem_pe_pinned_bytes(pe));
	put_u32(message, ACLSHMEM_A_NR_QUEUES, totals->objects[ACLSHMEM_KIND_QUEUE]);
	put_u32(message, ACLSHMEM_A_NR_BUFFERS, aclshmem_buffers_count(pe, &buffer_bytes));
	put_u64(message, ACLSHMEM_A_BUFFER_BYTES, buffer_bytes);
}

static void put_queue(struct message *message, struct aclshmem_queue *queue)
{
	put_u32(message, ACLSHMEM_A_PE, queue->pe->number);
	put_u32(message, ACLSHMEM_A_QUEUE_ID, queue->object.id);
	put_u32(message, ACLSHMEM_A_ENTRIES, queue->entries);
	put_u32(message, ACLSHMEM_A_QUEUE_STATE, aclshmem_queue_state(queue));
}

static void put_object(struct message *message, struct aclshmem_object *object)
{
	static const int attributes[ACLSHMEM_NR_COUNTERS] = {
		[ACLSHMEM_DOORBELLS] = ACLSHMEM_A_DOORBELLS,
		[ACLSHMEM_SUBMITTED] = ACLSHMEM_A_SUBMITTED,
		[ACLSHMEM_COMPLETED] = ACLSHMEM_A_COMPLETED,
		[ACLSHMEM_ERRORS] = ACLSHMEM_A_ERRORS,
		[ACLSHMEM_CPU_BYTES] = ACLSHMEM_A_CPU_BYTES,
		[ACLSHMEM_DMA_BYTES] = ACLSHMEM_A_DMA_BYTES,
	};
	struct aclshmem_totals totals = aclshmem_object_totals(object);
	unsigned int i;

	put_u32(message, ACLSHMEM_A_JOB_ID, job_of(object)->object.id);
	if (object->kind == ACLSHMEM_KIND_JOB)
		put_job(message, job_of(object), &totals);
	else if (object->kind == ACLSHMEM_KIND_PE)
		put_pe(message, container_of(object, struct aclshmem_pe, object), &totals);
	else
		put_queue(message, container_of(object, struct aclshmem_queue, object));
	for (i = 0; i < ACLSHMEM_NR_COUNTERS; i++)
		put_u64(message, attributes[i], totals.counters[i]);
}

static void put_engine(struct message *message, const struct aclshmem_engine_info *info)
{
	put_u32(message, ACLSHMEM_A_ENGINE_ID, info->id);
	put_u32(message, ACLSHMEM_A_ENGINE_TYPE, info->type);
	put_u32(message, ACLSHMEM_A_ENGINE_STATE, info->state);
	put_string(message, ACLSHMEM_A_NAME, info->name);
	if (info->node != NUMA_NO_NODE)
		put_u32(message, ACLSHMEM_A_NUMA_NODE, info->node);
	put_u64(message, ACLSHMEM_A_BYTES, info->bytes);
	put_u64(message, ACLSHMEM_A_TRANSFERS, info->transfers);
	put_u64(message, ACLSHMEM_A_ERRORS, info->errors);
	put_u32(message, ACLSHMEM_A_IN_FLIGHT, info->in_flight);
}

/* Whose jobs the sender of a request may see; INVALID_UID for everyone's. */
static kuid_t visible_uid(struct sk_buff *request)
{
	return netlink_capable(request, CAP_NET_ADMIN) ? INVALID_UID : NETLINK_CREDS(request)->uid;
}

static int status_get(struct sk_buff *request, struct genl_info *info)
{
	struct aclshmem_usage usage = aclshmem_usage(visible_uid(request));
	struct sk_buff *skb = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	struct message message;

	if (!skb)
		return -ENOMEM;
	message = begin(skb, info->snd_portid, info->snd_seq, 0, ACLSHMEM_CMD_STATUS_GET);
	put_u64(&message, ACLSHMEM_A_PINNED_BYTES, usage.of[ACLSHMEM_PINNED_BYTES]);
	put_u32(&message, ACLSHMEM_A_NR_JOBS, usage.of[ACLSHMEM_JOBS]);
	put_u32(&message, ACLSHMEM_A_NR_QUEUES, usage.of[ACLSHMEM_QUEUES]);
	put_u32(&message, ACLSHMEM_A_NR_BUFFERS, usage.of[ACLSHMEM_BUFFERS]);
	if (end(&message))
		return genlmsg_reply(skb, info);
	nlmsg_free(skb);
	return -EMSGSIZE;
}

static bool is_selected(struct aclshmem_object *object, kuid_t uid, const struct nlattr *only_job)
{
	struct aclshmem_job *job = job_of(object);

	return (!uid_valid(uid) || uid_eq(uid, job->uid)) &&
	       (!only_job || nla_get_u32(only_job) == job->object.id);
}

static int dump_objects(struct sk_buff *skb, struct netlink_callback *cb, enum aclshmem_kind kind)
{
	struct nlattr **attributes = genl_info_dump(cb)->attrs;
	struct nlattr *only_job = attributes ? attributes[ACLSHMEM_A_JOB_ID] : NULL;
	kuid_t uid = visible_uid(cb->skb);
	unsigned long id = cb->args[0];
	struct aclshmem_object *object;
	bool fits = true;

	/* The lock is dropped after each object: anyone may dump, and every close() needs it. */
	do {
		mutex_lock(&aclshmem_registry_lock);
		object = aclshmem_object_next(kind, &id);
		if (object && is_selected(object, uid, only_job)) {
			struct message message = begin_dump(skb, cb);

			put_object(&message, object);
			fits = end(&message);
		}
		mutex_unlock(&aclshmem_registry_lock);
		if (object && fits)
			cb->args[0] = ++id;
		cond_resched();
	} while (object && fits);
	return skb->len;
}

static int job_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	return dump_objects(skb, cb, ACLSHMEM_KIND_JOB);
}

static int pe_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	return dump_objects(skb, cb, ACLSHMEM_KIND_PE);
}

static int queue_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	return dump_objects(skb, cb, ACLSHMEM_KIND_QUEUE);
}

static int engine_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct aclshmem_engine_info info;

	while (aclshmem_engines_describe(cb->args[0], &info)) {
		struct message message = begin_dump(skb, cb);

		put_engine(&message, &info);
		if (!end(&message))
			break;
		cb->args[0] = info.id + 1;
	}
	return skb->len;
}

static int setting_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	for (; cb->args[0] < ACLSHMEM_NR_SETTINGS; cb->args[0]++) {
		const struct aclshmem_setting *setting = &aclshmem_settings[cb->args[0]];
		struct message message = begin_dump(skb, cb);

		put_string(&message, ACLSHMEM_A_NAME, setting->name);
		put_string(&message, ACLSHMEM_A_HELP, setting->help);
		put_u64(&message, ACLSHMEM_A_VALUE, READ_ONCE(setting->value));
		put_u64(&message, ACLSHMEM_A_MIN, setting->min);
		put_u64(&message, ACLSHMEM_A_MAX, setting->max);
		if (!end(&message))
			break;
	}
	return skb->len;
}

static int setting_set(struct sk_buff *request, struct genl_info *info)
{
	struct nlattr *value = info->attrs[ACLSHMEM_A_VALUE];
	struct nlattr *name = info->attrs[ACLSHMEM_A_NAME];
	struct aclshmem_setting *setting;
	int error;

	if (GENL_REQ_ATTR_CHECK(info, ACLSHMEM_A_NAME) ||
	    GENL_REQ_ATTR_CHECK(info, ACLSHMEM_A_VALUE))
		return -EINVAL;
	setting = aclshmem_setting_find(nla_data(name));
	if (!setting) {
		NL_SET_ERR_MSG_ATTR(info->extack, name, "no such setting");
		return -ENOENT;
	}
	error = aclshmem_setting_set(setting, nla_get_u64(value));
	if (error)
		NL_SET_ERR_MSG_ATTR(info->extack, value, "value is outside the setting's range");
	return error;
}

static const struct nla_policy job_filter_policy[] = {
	[ACLSHMEM_A_JOB_ID] = { .type = NLA_U32 },
};

static const struct nla_policy setting_policy[] = {
	[ACLSHMEM_A_NAME] = { .type = NLA_NUL_STRING, .len = 63 },
	[ACLSHMEM_A_VALUE] = { .type = NLA_U64 },
};

#define POLICY(table) .policy = table, .maxattr = ARRAY_SIZE(table) - 1

static const struct genl_ops operations[] = {
	{ .cmd = ACLSHMEM_CMD_STATUS_GET, .doit = status_get },
	{ .cmd = ACLSHMEM_CMD_JOB_GET, .dumpit = job_dump, POLICY(job_filter_policy) },
	{ .cmd = ACLSHMEM_CMD_PE_GET, .dumpit = pe_dump, POLICY(job_filter_policy) },
	{ .cmd = ACLSHMEM_CMD_QUEUE_GET, .dumpit = queue_dump, POLICY(job_filter_policy) },
	{ .cmd = ACLSHMEM_CMD_ENGINE_GET, .dumpit = engine_dump },
	{ .cmd = ACLSHMEM_CMD_SETTING_GET, .dumpit = setting_dump },
	{
		.cmd = ACLSHMEM_CMD_SETTING_SET,
		.doit = setting_set,
		.flags = GENL_ADMIN_PERM,
		POLICY(setting_policy),
	},
};

static const struct genl_multicast_group groups[] = {
	{ .name = ACLSHMEM_GENL_MCGRP_EVENTS, .flags = GENL_MCAST_CAP_NET_ADMIN },
};

static struct genl_family family __ro_after_init = {
	.name = ACLSHMEM_GENL_NAME,
	.version = ACLSHMEM_GENL_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};

/*
 * Returns false if there is nothing to send. Events stay in the initial network namespace: in any
 * other, CAP_NET_ADMIN is to be had by creating a user namespace.
 */
static bool begin_event(struct message *message, enum aclshmem_genl_cmd event)
{
	struct sk_buff *skb;

	if (!genl_has_listeners(&family, &init_net, 0))
		return false;
	skb = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	if (!skb) {
		/* Listeners learn that they have missed something. */
		genl_set_err(&family, &init_net, 0, 0, -ENOBUFS);
		return false;
	}
	*message = begin(skb, 0, 0, 0, event);
	message->user_ns = &init_user_ns;
	message->pid_ns = &init_pid_ns;
	return true;
}

static void send_event(struct message *message)
{
	if (end(message))
		genlmsg_multicast(&family, message->skb, 0, 0, GFP_KERNEL);
	else
		nlmsg_free(message->skb);
}

void aclshmem_notify_object(enum aclshmem_genl_cmd event, struct aclshmem_object *object)
{
	struct message message;

	if (!begin_event(&message, event))
		return;
	mutex_lock(&aclshmem_registry_lock);
	put_object(&message, object);
	mutex_unlock(&aclshmem_registry_lock);
	send_event(&message);
}

void aclshmem_notify_engine_fault(const struct aclshmem_engine_info *info, int fault)
{
	struct message message;

	if (!begin_event(&message, ACLSHMEM_CMD_ENGINE_FAULT))
		return;
	put_engine(&message, info);
	put_u32(&message, ACLSHMEM_A_ERRNO, fault);
	send_event(&message);
}

int __init aclshmem_netlink_init(void)
{
	return genl_register_family(&family);
}

void aclshmem_netlink_exit(void)
{
	genl_unregister_family(&family);
}
