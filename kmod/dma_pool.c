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

/*
 * A provider may take milliseconds to hand over a channel or take it back. Only supply_lock is held
 * meanwhile, so that copies and closing queues, which need pool_lock, go on. Changing the list or a
 * channel's state takes both, and reading them takes either.
 */
static DEFINE_MUTEX(supply_lock);
static DEFINE_MUTEX(pool_lock);
static unsigned int nr_growing; /* callers of grow(); under pool_lock */
static LIST_HEAD(pool);
static u32 last_id = ACLSHMEM_CPU_ENGINE_ID;
static DECLARE_DELAYED_WORK(review_work, review_work_fn);

struct search {
	int node; /* NUMA_NO_NODE for any */
	bool only_count;
	unsigned int count;
	struct dma_chan_dev *found; /* with a reference */
};

/* The usable channels, as seen from one node. */
struct census {
	struct aclshmem_channel *least_busy; /* of those near it */
	unsigned int nr_held;
	unsigned int nr_on_node;
};

static bool is_near(int channel_node, int node)
{
	return channel_node == node || channel_node == NUMA_NO_NODE || node == NUMA_NO_NODE;
}

static bool is_usable(const struct aclshmem_channel *channel)
{
	return channel->info.state == ACLSHMEM_ENGINE_STATE_ACTIVE &&
	       aclshmem_chan_of(channel->identity);
}

static struct aclshmem_channel *find_record(struct dma_chan_dev *identity)
{
	struct aclshmem_channel *channel;

	list_for_each_entry(channel, &pool, node)
		if (channel->identity == identity)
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
	if (!chan->dev || !chan->device->chancnt || !aclshmem_chan_of(chan->dev))
		return false;
	record = find_record(chan->dev);
	if (record && record->info.state == ACLSHMEM_ENGINE_STATE_RETIRED)
		return false;
	dev = dmaengine_get_dma_device(chan);
	if (!reaches_memory(dev) || dst_alignment(chan) > min(max_length(chan), PAGE_SIZE) ||
	    !is_near(dev_to_node(dev), search->node))
		return false;
	search->count++;
	if (search->only_count)
		return false;
	/* Here dmaengine's lock keeps the channel. If it then cannot be had, the search goes on. */
	if (search->found)
		put_device(&search->found->device);
	search->found = chan->dev;
	get_device(&search->found->device);
	return true;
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
	channel->identity = chan->dev;
	get_device(&channel->identity->device);
	channel->info.id = ++last_id;
	channel->info.type = ACLSHMEM_ENGINE_TYPE_DMA;
	channel->info.node = dev_to_node(dmaengine_get_dma_device(chan));
	strscpy(channel->info.name, dma_chan_name(chan), sizeof(channel->info.name));
	channel->info.state = ACLSHMEM_ENGINE_STATE_RELEASED;
	mutex_lock(&pool_lock);
	list_add_tail(&channel->node, &pool);
	mutex_unlock(&pool_lock);
	return channel;
}

static void remove_record(struct aclshmem_channel *channel)
{
	mutex_lock(&pool_lock);
	list_del(&channel->node);
	mutex_unlock(&pool_lock);
	put_device(&channel->identity->device);
	kfree(channel);
}

static unsigned long review_interval(void)
{
	u64 timeout = aclshmem_setting(dma_timeout_ms), idle = aclshmem_setting(dma_idle_ms);

	return msecs_to_jiffies(clamp_t(u64, min(timeout, idle) / 4, 5, MAX_REVIEW_INTERVAL_MS));
}

static bool adopt(struct dma_chan *chan)
{
	struct aclshmem_channel *channel = find_record(chan->dev) ?: add_record(chan);
	bool may_bounce;

	if (!channel) {
		dma_release_channel(chan);
		return false;
	}
	mutex_lock(&pool_lock);
	channel->dev = get_device(dmaengine_get_dma_device(chan));
	channel->src_align = BIT(chan->device->copy_align);
	channel->dst_align = dst_alignment(chan);
	channel->max_length = max_length(chan);
	channel->in_order = !dma_has_cap(DMA_COMPLETION_NO_ORDER, chan->device->cap_mask);
	may_bounce = dma_max_mapping_size(channel->dev) < ACLSHMEM_CHUNK_SIZE;
	channel->max_issued = may_bounce ? MAX_ISSUED_BOUNCING : ACLSHMEM_MAX_ISSUED;
	channel->keeps_mappings = !may_bounce;
	spin_lock_irq(&channel->lock);
	channel->info.state = ACLSHMEM_ENGINE_STATE_ACTIVE;
	channel->last_used = jiffies;
	spin_unlock_irq(&channel->lock);
	mutex_unlock(&pool_lock);
	queue_delayed_work(aclshmem_dma_workqueue, &review_work, review_interval());
	return true;
}

static bool take_channel(int node)
{
	struct search search = { .node = node };
	struct dma_chan *chan = search_dmaengine(&search);
	bool taken;

	if (!search.found)
		return false;
	device_lock(&search.found->device);
	taken = chan && aclshmem_chan_of(search.found) && adopt(chan);
	device_unlock(&search.found->device);
	put_device(&search.found->device);
	return taken;
}

/* The channel is out of use and has no transfers, so its workers have nothing to block on. */
static void give_back(struct aclshmem_channel *channel)
{
	struct dma_chan *chan;

	cancel_delayed_work_sync(&channel->issue_work);
	flush_work(&channel->finish_work);
	aclshmem_dma_forget_channel(channel);

	device_lock(&channel->identity->device);
	chan = aclshmem_chan_of(channel->identity);
	if (chan)
		dma_release_channel(chan);
	else
		pr_warn(KBUILD_MODNAME
			": %s was removed while in use, so its provider cannot be unloaded\n",
			channel->info.name);
	device_unlock(&channel->identity->device);

	put_device(channel->dev);
	WRITE_ONCE(channel->dev, NULL);
}

/* Of more channels than the setting allows, the last are counted but get no work. */
static struct census take_census(int node)
{
	unsigned int limit = aclshmem_setting(dma_channels);
	struct aclshmem_channel *channel;
	struct census census = {};

	list_for_each_entry(channel, &pool, node) {
		if (!is_usable(channel) || ++census.nr_held > limit ||
		    !is_near(channel->info.node, node))
			continue;
		census.nr_on_node += channel->info.node != NUMA_NO_NODE;
		if (!census.least_busy || READ_ONCE(channel->info.in_flight) <
						  READ_ONCE(census.least_busy->info.in_flight))
			census.least_busy = channel;
	}
	return census;
}

/* One node may not take so many that the others find the pool full. */
static unsigned int node_share(void)
{
	return DIV_ROUND_UP(aclshmem_setting(dma_channels), num_node_state(N_MEMORY));
}

static bool wants_another(const struct census *census)
{
	return (!census->least_busy || READ_ONCE(census->least_busy->info.in_flight)) &&
	       census->nr_held < aclshmem_setting(dma_channels) &&
	       census->nr_on_node < node_share();
}

/* Drops pool_lock meanwhile. Returns false if dmaengine had no channel to give. */
static bool grow(int node)
{
	struct census census;
	bool enough;

	nr_growing++;
	mutex_unlock(&pool_lock);
	mutex_lock(&supply_lock);
	census = take_census(node);
	enough = !wants_another(&census) || take_channel(node);
	/* A channel on another node is better than none. */
	if (!enough && !census.least_busy && census.nr_held < node_share())
		enough = take_channel(NUMA_NO_NODE);
	mutex_unlock(&supply_lock);
	mutex_lock(&pool_lock);
	nr_growing--;
	return enough;
}

/*
 * Picks a channel for memory on @node. Unless it returns NULL, the pool is locked, and the channel
 * stays usable until aclshmem_pool_unlock(). Once *@exhausted is set, no more are asked for.
 */
struct aclshmem_channel *aclshmem_pool_lock_channel(int node, bool *exhausted)
{
	struct aclshmem_channel *channel;
	struct census census;

	/* The common case of a machine without channels takes the locks once per request. */
	if (*exhausted && list_empty(&pool))
		return NULL;
	mutex_lock(&pool_lock);
	census = take_census(node);
	/* A busy channel is better than waiting in line for a new one. */
	if (!*exhausted && wants_another(&census) && !(nr_growing && census.least_busy)) {
		*exhausted = !grow(node);
		census = take_census(node);
	}
	channel = census.least_busy ?: take_census(NUMA_NO_NODE).least_busy;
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

	mutex_lock(&supply_lock);
	search_dmaengine(&search);
	search.count += take_census(NUMA_NO_NODE).nr_held;
	mutex_unlock(&supply_lock);
	return min_t(u64, search.count, aclshmem_setting(dma_channels));
}

static void review_channel(struct aclshmem_channel *channel, bool wanted)
{
	unsigned long idle_time = msecs_to_jiffies(aclshmem_setting(dma_idle_ms));
	bool unused;

	/* Transfers that have ended but are not yet freed should not delay it. */
	if (!wanted && !READ_ONCE(channel->info.in_flight))
		flush_work(&channel->finish_work);

	mutex_lock(&pool_lock);
	aclshmem_channel_check_stall(channel);
	spin_lock_irq(&channel->lock);
	unused = !channel->nr_transfers &&
		 (!wanted || time_after_eq(jiffies, channel->last_used + idle_time));
	if (unused && channel->info.state == ACLSHMEM_ENGINE_STATE_ACTIVE)
		channel->info.state = ACLSHMEM_ENGINE_STATE_RELEASED;
	spin_unlock_irq(&channel->lock);
	mutex_unlock(&pool_lock);
	if (unused)
		give_back(channel);
}

/* Retires stalled channels, and gives back those that are idle, retired or one too many. */
void aclshmem_pool_review(void)
{
	unsigned int limit = aclshmem_setting(dma_channels), nr_usable = 0;
	struct aclshmem_channel *channel, *next;
	bool any_held = false;

	mutex_lock(&supply_lock);
	list_for_each_entry_safe(channel, next, &pool, node) {
		if (channel->dev)
			review_channel(channel, is_usable(channel) && ++nr_usable <= limit);
		if (channel->dev)
			any_held = true;
		else if (!aclshmem_chan_of(channel->identity))
			remove_record(channel);
	}
	if (any_held)
		mod_delayed_work(aclshmem_dma_workqueue, &review_work, review_interval());
	mutex_unlock(&supply_lock);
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
		    (READ_ONCE(channel->dev) || aclshmem_chan_of(channel->identity))) {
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

	mutex_lock(&supply_lock);
	list_for_each_entry_safe(channel, next, &pool, node) {
		if (channel->dev)
			give_back(channel);
		remove_record(channel);
	}
	mutex_unlock(&supply_lock);
	cancel_delayed_work_sync(&review_work);
	/* Lets the last callback return from this module's code. */
	synchronize_rcu();
}
