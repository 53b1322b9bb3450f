// SPDX-License-Identifier: GPL-2.0-only
/*
 * A dmaengine memcpy provider that misbehaves on request, and warns when its client breaks a rule
 * that real hardware would punish. It copies with the CPU at the DMA addresses, so it needs a
 * machine with no IOMMU; swiotlb bounce buffers work.
 */
#include <linux/delay.h>
#include <linux/dma-direct.h>
#include <linux/dmaengine.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/prandom.h>
#include <linux/workqueue.h>

#define MOCK_MAX_CHANNELS 8

#define MOCK_PARAMETER(name, initial, mode, description) \
	static unsigned int name = initial;              \
	module_param(name, uint, mode);                  \
	MODULE_PARM_DESC(name, description)

MOCK_PARAMETER(channels, 4, 0444, "number of channels");
MOCK_PARAMETER(descriptors, 64, 0444, "descriptors per channel");
MOCK_PARAMETER(align_shift, 0, 0444, "log2 of the alignment of addresses and lengths");
MOCK_PARAMETER(max_segment, SZ_4M, 0444, "longest transfer, as told to the client");
MOCK_PARAMETER(secret_segment, UINT_MAX, 0444, "prep refuses more, as idxd's does");
MOCK_PARAMETER(mask_bits, 64, 0444, "width of a DMA address");
MOCK_PARAMETER(nodes, 0, 0444, "be one device on each of this many NUMA nodes");
MOCK_PARAMETER(ioat, 0, 0444, "no terminate; prep returns holding a lock that submit drops");
MOCK_PARAMETER(idxd, 0, 0444, "no terminate or status; prep sleeps; submit starts the transfer");
MOCK_PARAMETER(reorder, 0, 0444, "complete in random order");
MOCK_PARAMETER(delay_ms, 0, 0644, "pause for up to this long between bursts of transfers");
MOCK_PARAMETER(fail_every, 0, 0644, "every Nth transfer stops halfway with an error");
MOCK_PARAMETER(refuse_every, 0, 0644, "every Nth prep returns NULL");
MOCK_PARAMETER(reject_every, 0, 0644, "every Nth submit returns an error");
MOCK_PARAMETER(reject_callback, 0, 0644, "and calls back, as idxd can: 1 before, 2 afterwards");
MOCK_PARAMETER(reset, 0, 0644, "once, as ioat does: forget the oldest transfer, abort the rest");
MOCK_PARAMETER(stall, 0, 0644, "bit mask of the channels that do nothing for now");
MOCK_PARAMETER(slow_acquire, 0, 0644, "a request for a channel does not return for now");

/* Counters, one element per channel, under its lock. */
#define MOCK_COUNTER(name, description)               \
	static unsigned long name[MOCK_MAX_CHANNELS]; \
	module_param_array(name, ulong, NULL, 0444);  \
	MODULE_PARM_DESC(name, description)

MOCK_COUNTER(held, "1 while a client has the channel");
MOCK_COUNTER(in_flight, "descriptors between prep and the end of their callback");
MOCK_COUNTER(sleepers, "preps that are waiting for a descriptor");
MOCK_COUNTER(transfers, "transfers that succeeded");
MOCK_COUNTER(bytes, "their bytes");
MOCK_COUNTER(failures, "transfers that failed");

struct mock_transfer {
	struct dma_async_tx_descriptor tx;
	struct list_head node;
	dma_addr_t dst;
	dma_addr_t src;
	size_t length; /* 0 for an interrupt */
	bool aborted;
};

/* Lock order: prep_lock, then lock. */
struct mock_channel {
	struct dma_chan chan;
	unsigned int index;
	bool removed;
	spinlock_t prep_lock; /* ioat: held from prep to submit */
	spinlock_t lock; /* everything below */
	struct list_head submitted;
	struct list_head issued;
	struct rnd_state random;
	unsigned int preps, submits, starts;
	struct delayed_work work;
	wait_queue_head_t descriptor_freed;
};

struct mock_device {
	struct dma_device dma;
	struct mock_channel channel[MOCK_MAX_CHANNELS];
};

static struct platform_device *mock_devices[MOCK_MAX_CHANNELS];

static struct mock_channel *to_mock(struct dma_chan *chan)
{
	return container_of(chan, struct mock_channel, chan);
}

static bool is_nth(unsigned int *count, unsigned int every)
{
	return every && ++*count % every == 0;
}

static void mock_free(struct mock_channel *channel, struct mock_transfer *transfer)
{
	kfree(transfer);
	spin_lock_bh(&channel->lock);
	in_flight[channel->index]--;
	spin_unlock_bh(&channel->lock);
	wake_up(&channel->descriptor_freed);
}

static struct mock_transfer *mock_next(struct mock_channel *channel)
{
	struct mock_transfer *transfer, *chosen = NULL;
	unsigned int skip;

	spin_lock_bh(&channel->lock);
	skip = reorder ? prandom_u32_state(&channel->random) % 16 : 0;
	list_for_each_entry(transfer, &channel->issued, node) {
		chosen = transfer;
		if (!skip--)
			break;
	}
	if (chosen)
		list_del(&chosen->node);
	spin_unlock_bh(&channel->lock);
	return chosen;
}

static void mock_call_back(struct mock_channel *channel, struct mock_transfer *transfer,
			   enum dmaengine_tx_result status)
{
	/* Neither ioat nor idxd initialises the residue. */
	struct dmaengine_result result = { status, ioat || idxd ? 0xdeadbeef : 0 };
	struct dma_async_tx_descriptor *tx = &transfer->tx;

	/* Callbacks come from a tasklet, except for idxd's, which come from a thread. */
	if (!idxd)
		local_bh_disable();
	if (tx->callback_result)
		tx->callback_result(tx->callback_param, &result);
	else if (tx->callback)
		tx->callback(tx->callback_param);
	if (!idxd)
		local_bh_enable();
	mock_free(channel, transfer);
}

static void mock_execute(struct mock_channel *channel, struct mock_transfer *transfer)
{
	struct device *dev = channel->chan.device->dev;
	bool fails;

	if (!transfer->length)
		WRITE_ONCE(channel->chan.completed_cookie, transfer->tx.cookie);
	if (transfer->aborted || !transfer->length) {
		mock_call_back(channel, transfer, DMA_TRANS_ABORTED);
		return;
	}
	fails = is_nth(&channel->starts, READ_ONCE(fail_every));
	/* KASAN reports it here if the client has let go of the pages. */
	memcpy(phys_to_virt(dma_to_phys(dev, transfer->dst)),
	       phys_to_virt(dma_to_phys(dev, transfer->src)), transfer->length >> fails);

	spin_lock_bh(&channel->lock);
	channel->chan.completed_cookie = transfer->tx.cookie;
	failures[channel->index] += fails;
	transfers[channel->index] += !fails;
	bytes[channel->index] += fails ? 0 : transfer->length;
	spin_unlock_bh(&channel->lock);
	mock_call_back(channel, transfer, fails ? DMA_TRANS_WRITE_FAILED : DMA_TRANS_NOERROR);
}

static void mock_reset(struct mock_channel *channel, struct mock_transfer *oldest)
{
	struct mock_transfer *transfer;

	spin_lock_bh(&channel->lock);
	list_for_each_entry(transfer, &channel->issued, node)
		transfer->aborted = true;
	spin_unlock_bh(&channel->lock);
	mock_free(channel, oldest);
}

static void mock_schedule(struct mock_channel *channel, unsigned int ms)
{
	queue_delayed_work(system_unbound_wq, &channel->work, msecs_to_jiffies(ms));
}

static void mock_work(struct work_struct *work)
{
	struct mock_channel *channel = container_of(work, struct mock_channel, work.work);
	struct mock_transfer *transfer;
	unsigned int burst = 4;

	while (!(READ_ONCE(stall) & BIT(channel->index))) {
		if (READ_ONCE(delay_ms) && !burst--)
			break;
		transfer = mock_next(channel);
		if (!transfer)
			return;
		if (xchg(&reset, 0))
			mock_reset(channel, transfer);
		else
			mock_execute(channel, transfer);
		cond_resched();
	}
	mock_schedule(channel, 1 + get_random_u32() % (READ_ONCE(delay_ms) ?: 5));
}

static void mock_start(struct mock_channel *channel)
{
	spin_lock_bh(&channel->lock);
	list_splice_tail_init(&channel->submitted, &channel->issued);
	spin_unlock_bh(&channel->lock);
	mock_schedule(channel, READ_ONCE(delay_ms));
}

static void mock_issue_pending(struct dma_chan *chan)
{
	if (!idxd)
		mock_start(to_mock(chan));
}

/* sparse cannot follow a lock that is held, in one mode only, from prep to submit. */
static void mock_set_prep_lock(struct mock_channel *channel, bool locked)
{
#ifndef __CHECKER__
	if (ioat && locked)
		spin_lock_bh(&channel->prep_lock);
	else if (ioat)
		spin_unlock_bh(&channel->prep_lock);
#endif
}

static void mock_reject(struct mock_channel *channel, struct mock_transfer *transfer)
{
	switch (READ_ONCE(reject_callback)) {
	case 1:
		mock_call_back(channel, transfer, DMA_TRANS_ABORTED);
		break;
	case 2:
		transfer->aborted = true;
		spin_lock_bh(&channel->lock);
		list_add_tail(&transfer->node, &channel->issued);
		spin_unlock_bh(&channel->lock);
		mock_schedule(channel, 10);
		break;
	default:
		mock_free(channel, transfer);
	}
}

static dma_cookie_t mock_submit(struct dma_async_tx_descriptor *tx)
{
	struct mock_transfer *transfer = container_of(tx, struct mock_transfer, tx);
	struct mock_channel *channel = to_mock(tx->chan);
	dma_cookie_t cookie = -EIO;

	spin_lock_bh(&channel->lock);
	if (!is_nth(&channel->submits, READ_ONCE(reject_every))) {
		cookie = channel->chan.cookie % INT_MAX + 1;
		channel->chan.cookie = cookie;
		tx->cookie = cookie;
		list_add_tail(&transfer->node, &channel->submitted);
	}
	spin_unlock_bh(&channel->lock);
	mock_set_prep_lock(channel, false);

	if (cookie < 0)
		mock_reject(channel, transfer);
	else if (idxd)
		mock_start(channel);
	return cookie;
}

static bool mock_take_descriptor(struct mock_channel *channel)
{
	bool taken;

	spin_lock_bh(&channel->lock);
	taken = in_flight[channel->index] < descriptors &&
		!is_nth(&channel->preps, READ_ONCE(refuse_every));
	in_flight[channel->index] += taken;
	spin_unlock_bh(&channel->lock);
	return taken;
}

/* Like idxd_alloc_desc(): sleeps once for a free descriptor, and may still find none. */
static void mock_await_descriptor(struct mock_channel *channel)
{
	might_sleep();
	if (READ_ONCE(in_flight[channel->index]) < descriptors)
		return;
	WRITE_ONCE(sleepers[channel->index], 1);
	wait_event_interruptible(channel->descriptor_freed,
				 READ_ONCE(in_flight[channel->index]) < descriptors);
	WRITE_ONCE(sleepers[channel->index], 0);
}

static struct dma_async_tx_descriptor *mock_describe(struct dma_chan *chan, dma_addr_t dst,
						     dma_addr_t src, size_t length,
						     unsigned long flags)
{
	struct mock_channel *channel = to_mock(chan);
	struct mock_transfer *transfer;

	if (idxd)
		mock_await_descriptor(channel);
	if (!mock_take_descriptor(channel))
		return NULL;
	transfer = kzalloc(sizeof(*transfer), GFP_NOWAIT | __GFP_NOWARN);
	if (!transfer) {
		mock_free(channel, NULL);
		return NULL;
	}
	dma_async_tx_descriptor_init(&transfer->tx, chan);
	transfer->tx.tx_submit = mock_submit;
	transfer->tx.flags = flags;
	transfer->dst = dst;
	transfer->src = src;
	transfer->length = length;
	mock_set_prep_lock(channel, true);
	return &transfer->tx;
}

static struct dma_async_tx_descriptor *mock_prep(struct dma_chan *chan, dma_addr_t dst,
						 dma_addr_t src, size_t length, unsigned long flags)
{
	if (WARN(READ_ONCE(to_mock(chan)->removed), "the channel has been removed") ||
	    WARN(!length || length > max_segment, "transfer of %zu bytes", length) ||
	    WARN(!is_dma_copy_aligned(chan->device, src, dst, length), "misaligned transfer") ||
	    WARN(max(dst, src) + length - 1 > DMA_BIT_MASK(mask_bits), "address out of reach") ||
	    WARN(!(flags & DMA_PREP_INTERRUPT), "ioat and idxd would not call back") ||
	    length > secret_segment)
		return NULL;
	return mock_describe(chan, dst, src, length, flags);
}

static struct dma_async_tx_descriptor *mock_prep_interrupt(struct dma_chan *chan,
							   unsigned long flags)
{
	return mock_describe(chan, 0, 0, 0, flags);
}

static enum dma_status mock_status(struct dma_chan *chan, dma_cookie_t cookie,
				   struct dma_tx_state *state)
{
	if (dma_has_cap(DMA_COMPLETION_NO_ORDER, chan->device->cap_mask))
		return DMA_OUT_OF_ORDER;
	return dma_async_is_complete(cookie, chan->completed_cookie, chan->cookie);
}

/* Drops descriptors without their callbacks. One that is running goes on until synchronize. */
static int mock_terminate(struct dma_chan *chan)
{
	struct mock_channel *channel = to_mock(chan);
	struct mock_transfer *transfer, *next;
	LIST_HEAD(dropped);

	spin_lock_bh(&channel->lock);
	list_splice_init(&channel->submitted, &dropped);
	list_splice_init(&channel->issued, &dropped);
	spin_unlock_bh(&channel->lock);
	list_for_each_entry_safe(transfer, next, &dropped, node)
		mock_free(channel, transfer);
	return 0;
}

static void mock_synchronize(struct dma_chan *chan)
{
	flush_delayed_work(&to_mock(chan)->work);
}

static int mock_acquire(struct dma_chan *chan)
{
	WRITE_ONCE(held[to_mock(chan)->index], 1);
	while (READ_ONCE(slow_acquire))
		msleep(20);
	return 0;
}

static void mock_release(struct dma_chan *chan)
{
	struct mock_channel *channel = to_mock(chan);
	struct mock_transfer *transfer;

	cancel_delayed_work_sync(&channel->work);
	/* The client cannot know of a callback that is still due for a failed submit. */
	while ((transfer = mock_next(channel)) && (transfer->aborted || !transfer->length))
		mock_execute(channel, transfer);
	WARN(in_flight[channel->index], "channel released with descriptors in flight");
	WRITE_ONCE(held[channel->index], 0);
}

/* Where idxd would free the channel, this notes that nobody may use it any more. */
static void mock_remove_first_channel(struct work_struct *work)
{
	struct mock_device *mock = platform_get_drvdata(mock_devices[0]);
	struct mock_channel *channel = &mock->channel[0];

	dma_async_device_channel_unregister(&mock->dma, &channel->chan);
	WARN(READ_ONCE(sleepers[0]), "the channel was removed under a prep");
	WRITE_ONCE(channel->removed, true);
	list_del(&channel->chan.device_node);

	/* The client can no longer give it back, and the next test must be able to unload us. */
	wait_event(channel->descriptor_freed, !READ_ONCE(in_flight[0]));
	if (channel->chan.client_count)
		dma_release_channel(&channel->chan);
}

static DECLARE_WORK(remove_work, mock_remove_first_channel);

static int mock_start_removal(const char *text, const struct kernel_param *parameter)
{
	queue_work(system_unbound_wq, &remove_work);
	return 0;
}

module_param_call(remove, mock_start_removal, NULL, NULL, 0200);
MODULE_PARM_DESC(remove, "once, as idxd does when unbound: remove channel 0, even if it is held");

/* Having one tells dmaengine that channels may be removed while they are held. */
static void mock_device_release(struct dma_device *dma)
{
}

static void mock_add_channel(struct dma_device *dma, struct mock_channel *channel,
			     unsigned int index)
{
	channel->index = index;
	channel->chan.device = dma;
	spin_lock_init(&channel->prep_lock);
	spin_lock_init(&channel->lock);
	INIT_LIST_HEAD(&channel->submitted);
	INIT_LIST_HEAD(&channel->issued);
	INIT_DELAYED_WORK(&channel->work, mock_work);
	init_waitqueue_head(&channel->descriptor_freed);
	prandom_seed_state(&channel->random, index);
	list_add_tail(&channel->chan.device_node, &dma->channels);
}

/* Device N has the Nth share of the channel numbers. */
static int mock_probe(struct platform_device *platform)
{
	struct device *dev = &platform->dev;
	unsigned int share = channels / (nodes ?: 1);
	struct mock_device *mock;
	struct dma_device *dma;
	unsigned int i;
	int error;

	mock = devm_kzalloc(dev, sizeof(*mock), GFP_KERNEL);
	if (!mock)
		return -ENOMEM;
	error = dma_coerce_mask_and_coherent(dev, DMA_BIT_MASK(mask_bits));
	if (error)
		return error;
	dma_set_max_seg_size(dev, max_segment);
	if (nodes)
		set_dev_node(dev, platform->id);

	platform_set_drvdata(platform, mock);
	dma = &mock->dma;
	dma->dev = dev;
	dma->copy_align = align_shift;
	dma_cap_set(DMA_MEMCPY, dma->cap_mask);
	if (reorder || idxd)
		dma_cap_set(DMA_COMPLETION_NO_ORDER, dma->cap_mask);
	dma->device_alloc_chan_resources = mock_acquire;
	dma->device_free_chan_resources = mock_release;
	dma->device_prep_dma_memcpy = mock_prep;
	dma->device_issue_pending = mock_issue_pending;
	dma->device_tx_status = mock_status;
	if (ioat) {
		dma_cap_set(DMA_INTERRUPT, dma->cap_mask);
		dma->device_prep_dma_interrupt = mock_prep_interrupt;
	}
	if (idxd)
		dma->device_release = mock_device_release;
	if (!ioat && !idxd) {
		dma->device_terminate_all = mock_terminate;
		dma->device_synchronize = mock_synchronize;
	}
	INIT_LIST_HEAD(&dma->channels);
	for (i = 0; i < share; i++)
		mock_add_channel(dma, &mock->channel[i], platform->id * share + i);
	return dmaenginem_async_device_register(dma);
}

static struct platform_driver mock_driver = {
	.driver = { .name = KBUILD_MODNAME, .suppress_bind_attrs = true },
	.probe = mock_probe,
};

static void mock_unregister(void)
{
	unsigned int i;

	flush_work(&remove_work);
	for (i = 0; i < MOCK_MAX_CHANNELS; i++)
		platform_device_unregister(mock_devices[i]);
	platform_driver_unregister(&mock_driver);
}

static int __init mock_init(void)
{
	unsigned int i;
	int error;

	if (!channels || channels > MOCK_MAX_CHANNELS || nodes > channels ||
	    nodes > num_online_nodes())
		return -EINVAL;
	error = platform_driver_register(&mock_driver);
	if (error)
		return error;
	for (i = 0; i < (nodes ?: 1); i++) {
		mock_devices[i] = platform_device_register_simple(KBUILD_MODNAME, i, NULL, 0);
		if (IS_ERR(mock_devices[i])) {
			mock_unregister();
			return PTR_ERR(mock_devices[i]);
		}
	}
	return 0;
}
module_init(mock_init);
module_exit(mock_unregister);

MODULE_DESCRIPTION("Mock dmaengine provider for the aclshmem selftests");
MODULE_LICENSE("GPL");
