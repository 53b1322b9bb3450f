// SPDX-License-Identifier: GPL-2.0-only
/*
 * The pool of channels. One is taken from dmaengine when all that are held are busy, and is given
 * back when it has been idle for a while.
 */
#include <linux/dma-mapping.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "dma.h"
#include "settings.h"

/* Longer pieces are cut, so that they spread over the channels. */
#define STRIPE_SIZE SZ_256K
/* Bounce buffers are few, and disks need them too. */
#define MAX_ISSUED_BOUNCING 4
#define MAX_REVIEW_INTERVAL_MS 250

static void review_work_fn(struct work_struct *work);

/* Covers the list, and the taking, retiring and giving back of channels. */
static DEFINE_MUTEX(pool_lock);
static LIST_HEAD(pool);
static u32 last_id = ACLSHMEM_CPU_ENGINE_ID;
static DECLARE_DELAYED_WORK(review_work, review_work_fn);

struct search {
	int node; /* NUMA_NO_NODE for any */
	bool only_count;
	unsigned int count;
};

static bool is_near(int channel_node, int node)
{
	return channel_node == node || channel_node == NUMA_NO_NODE || node == NUMA_NO_NODE;
}

static bool is_usable(const struct aclshmem_channel *channel)
{
	return channel->info.state == ACLSHMEM_ENGINE_STATE_ACTIVE &&
	       aclshmem_channel_is_registered(channel);
}

static struct aclshmem_channel *find_record(struct dma_chan *chan)
{
	struct aclshmem_channel *channel;

	list_for_each_entry(channel, &pool, node)
		if (channel->identity == &chan->dev->device)
			return channel;
	return NULL;
}

/*
 * A non-coherent device must own the cache lines it writes, for the rest of a line belongs to
 * other writers. On an architecture whose devices are all coherent, the cache alignment is 1.
 */
static size_t dst_alignment(struct dma_chan *chan)
{
	return max_t(size_t, BIT(chan->device->copy_align), dma_get_cache_alignment());
}

static size_t max_length(struct dma_chan *chan)
{
	struct device *dev = dmaengine_get_dma_device(chan);

	return min3((size_t)STRIPE_SIZE, (size_t)dma_get_max_seg_size(dev),
		    dma_max_mapping_size(dev));
}

/* Bounce buffers are below 4 GiB, and mapping for a device that cannot reach them warns. */
static bool reaches_memory(struct device *dev)
{
	return dev->dma_mask && (dma_get_mask(dev) >= DMA_BIT_MASK(32) ||
				 dma_get_mask(dev) >= dma_get_required_mask(dev));
}

/* dmaengine calls this for each free DMA_MEMCPY channel. */
static bool filter(struct dma_chan *chan, void *argument)
{
	struct search *search = argument;
	struct aclshmem_channel *record;
	struct device *dev;

	/*
	 * It also offers channels that idxd has yet to register, and those of a provider that has
	 * been unbound while a client holds it.
	 */
	if (!chan->dev || !chan->device->chancnt)
		return false;
	record = find_record(chan);
	if (record && record->info.state == ACLSHMEM_ENGINE_STATE_RETIRED)
		return false;
	dev = dmaengine_get_dma_device(chan);
	if (!reaches_memory(dev) || dst_alignment(chan) > min(max_length(chan), PAGE_SIZE) ||
	    !is_near(dev_to_node(dev), search->node))
		return false;
	search->count++;
	return !search->only_count;
}

static struct dma_chan *search_dmaengine(struct search *search)
{
	dma_cap_mask_t mask;

	dma_cap_zero(mask);
	dma_cap_set(DMA_MEMCPY, mask);
	return dma_request_channel(mask, filter, search);
}

static struct aclshmem_channel *add_record(struct dma_chan *chan)
{
	struct aclshmem_channel *channel = kzalloc(sizeof(*channel), GFP_KERNEL);

	if (!channel)
		return NULL;
	aclshmem_channel_init(channel);
	channel->identity = get_device(&chan->dev->device);
	channel->info.id = ++last_id;
	channel->info.type = ACLSHMEM_ENGINE_TYPE_DMA;
	channel->info.node = dev_to_node(dmaengine_get_dma_device(chan));
	strscpy(channel->info.name, dma_chan_name(chan), sizeof(channel->info.name));
	list_add_tail(&channel->node, &pool);
	return channel;
}

static void remove_record(struct aclshmem_channel *channel)
{
	list_del(&channel->node);
	put_device(channel->identity);
	kfree(channel);
}

static void set_state(struct aclshmem_channel *channel, enum aclshmem_engine_state state)
{
	spin_lock_irq(&channel->lock);
	channel->info.state = state;
	channel->last_used = jiffies;
	spin_unlock_irq(&channel->lock);
}

static unsigned long review_interval(void)
{
	u64 timeout = aclshmem_setting(dma_timeout_ms), idle = aclshmem_setting(dma_idle_ms);

	return msecs_to_jiffies(clamp_t(u64, min(timeout, idle) / 4, 5, MAX_REVIEW_INTERVAL_MS));
}

static struct aclshmem_channel *take_channel(int node)
{
	struct search search = { .node = node };
	struct dma_chan *chan = search_dmaengine(&search);
	struct aclshmem_channel *channel;
	bool may_bounce;

	if (!chan)
		return NULL;
	channel = find_record(chan) ?: add_record(chan);
	if (!channel) {
		dma_release_channel(chan);
		return NULL;
	}
	channel->chan = chan;
	channel->dev = get_device(dmaengine_get_dma_device(chan));
	channel->src_align = BIT(chan->device->copy_align);
	channel->dst_align = dst_alignment(chan);
	channel->max_length = max_length(chan);
	channel->in_order = !dma_has_cap(DMA_COMPLETION_NO_ORDER, chan->device->cap_mask);
	may_bounce = dma_max_mapping_size(channel->dev) < ACLSHMEM_CHUNK_SIZE;
	channel->max_issued = may_bounce ? MAX_ISSUED_BOUNCING : ACLSHMEM_MAX_ISSUED;
	channel->keeps_mappings = !may_bounce;
	set_state(channel, ACLSHMEM_ENGINE_STATE_ACTIVE);
	queue_delayed_work(aclshmem_dma_workqueue, &review_work, review_interval());
	return channel;
}

/* The channel has no transfers, so its workers have nothing to block on. */
static void give_back(struct aclshmem_channel *channel)
{
	if (channel->info.state == ACLSHMEM_ENGINE_STATE_ACTIVE)
		set_state(channel, ACLSHMEM_ENGINE_STATE_RELEASED);
	cancel_delayed_work_sync(&channel->issue_work);
	flush_work(&channel->finish_work);
	aclshmem_dma_forget_channel(channel);
	if (aclshmem_channel_is_registered(channel))
		dma_release_channel(channel->chan);
	else
		pr_warn(KBUILD_MODNAME
			": %s was removed while in use, so its provider cannot be unloaded\n",
			channel->info.name);
	put_device(channel->dev);
	channel->chan = NULL;
}

/* The usable channel near @node with the least to do, among as many as the setting allows. */
static struct aclshmem_channel *least_busy(int node, unsigned int limit, unsigned int *nr_held,
					   unsigned int *nr_on_node)
{
	struct aclshmem_channel *channel, *best = NULL;

	*nr_held = 0;
	*nr_on_node = 0;
	list_for_each_entry(channel, &pool, node) {
		if (!is_usable(channel) || ++*nr_held > limit || !is_near(channel->info.node, node))
			continue;
		*nr_on_node += channel->info.node != NUMA_NO_NODE;
		if (!best || READ_ONCE(channel->info.in_flight) < READ_ONCE(best->info.in_flight))
			best = channel;
	}
	return best;
}

static struct aclshmem_channel *choose(int node, bool *exhausted)
{
	unsigned int limit = aclshmem_setting(dma_channels), nr_held, nr_on_node;
	/* One node may not take so many that the others find the pool full. */
	unsigned int share = DIV_ROUND_UP(limit, num_node_state(N_MEMORY));
	struct aclshmem_channel *best = least_busy(node, limit, &nr_held, &nr_on_node);
	struct aclshmem_channel *another;

	if (best && !READ_ONCE(best->info.in_flight))
		return best;
	if (!*exhausted && nr_held < limit && nr_on_node < share) {
		another = take_channel(node);
		/* A channel on another node is better than none. */
		if (!another && !best && nr_held < share)
			another = take_channel(NUMA_NO_NODE);
		if (another)
			return another;
		*exhausted = true;
	}
	return best ?: least_busy(NUMA_NO_NODE, limit, &nr_held, &nr_on_node);
}

/*
 * Picks a channel for memory on @node. Unless it returns NULL, the pool is locked, and the channel
 * stays usable until aclshmem_pool_unlock(). Once *@exhausted is set, no more are asked for.
 */
struct aclshmem_channel *aclshmem_pool_lock_channel(int node, bool *exhausted)
{
	struct aclshmem_channel *channel;

	/* The common case of a machine without channels takes the lock once per request. */
	if (*exhausted && list_empty(&pool))
		return NULL;
	mutex_lock(&pool_lock);
	channel = choose(node, exhausted);
	if (!channel)
		mutex_unlock(&pool_lock);
	return channel;
}

void aclshmem_pool_unlock(void)
{
	mutex_unlock(&pool_lock);
}

/* How many channels are held or could be taken. */
unsigned int aclshmem_pool_available(void)
{
	struct search search = { .node = NUMA_NO_NODE, .only_count = true };
	struct aclshmem_channel *channel;

	mutex_lock(&pool_lock);
	search_dmaengine(&search);
	list_for_each_entry(channel, &pool, node)
		search.count += is_usable(channel);
	mutex_unlock(&pool_lock);
	return min_t(u64, search.count, aclshmem_setting(dma_channels));
}

static void review_channel(struct aclshmem_channel *channel, bool wanted)
{
	unsigned long idle_time = msecs_to_jiffies(aclshmem_setting(dma_idle_ms));
	bool unused;

	aclshmem_channel_check_stall(channel);
	/* Transfers that have ended but are not yet freed should not delay it. */
	if (!wanted && !READ_ONCE(channel->info.in_flight))
		flush_work(&channel->finish_work);

	spin_lock_irq(&channel->lock);
	unused = !channel->nr_transfers &&
		 (!wanted || time_after_eq(jiffies, channel->last_used + idle_time));
	spin_unlock_irq(&channel->lock);
	if (unused)
		give_back(channel);
}

/* Retires stalled channels, and gives back those that are idle, retired or one too many. */
void aclshmem_pool_review(void)
{
	unsigned int limit = aclshmem_setting(dma_channels), nr_usable = 0;
	struct aclshmem_channel *channel, *next;
	bool any_held = false;

	mutex_lock(&pool_lock);
	list_for_each_entry_safe(channel, next, &pool, node) {
		if (channel->chan)
			review_channel(channel, is_usable(channel) && ++nr_usable <= limit);
		if (channel->chan)
			any_held = true;
		else if (!aclshmem_channel_is_registered(channel))
			remove_record(channel);
	}
	if (any_held)
		mod_delayed_work(aclshmem_dma_workqueue, &review_work, review_interval());
	mutex_unlock(&pool_lock);
}

static void review_work_fn(struct work_struct *work)
{
	aclshmem_pool_review();
}

void aclshmem_pool_disown(struct aclshmem_queue *queue)
{
	struct aclshmem_channel *channel;

	/* Even with no transfers left, a callback may be about to kick the queue. */
	mutex_lock(&pool_lock);
	list_for_each_entry(channel, &pool, node)
		aclshmem_channel_disown(channel, queue);
	mutex_unlock(&pool_lock);
}

bool aclshmem_pool_describe(u32 id, struct aclshmem_engine_info *info)
{
	struct aclshmem_channel *channel;
	bool found = false;

	mutex_lock(&pool_lock);
	list_for_each_entry(channel, &pool, node) {
		if (channel->info.id >= id &&
		    (channel->chan || aclshmem_channel_is_registered(channel))) {
			aclshmem_channel_describe(channel, info);
			found = true;
			break;
		}
	}
	mutex_unlock(&pool_lock);
	return found;
}

/* No channel has transfers, for those hold the module. */
void aclshmem_pool_exit(void)
{
	struct aclshmem_channel *channel, *next;

	mutex_lock(&pool_lock);
	list_for_each_entry_safe(channel, next, &pool, node) {
		if (channel->chan)
			give_back(channel);
		remove_record(channel);
	}
	mutex_unlock(&pool_lock);
	cancel_delayed_work_sync(&review_work);
	/* Lets the last callback return from this module's code. */
	synchronize_rcu();
}
