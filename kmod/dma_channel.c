// SPDX-License-Identifier: GPL-2.0-only
/*
 * Carries transfers through one channel: waiting -> issued -> done, or through refused if the
 * channel cannot take them. It assumes only what ioat and idxd also provide:
 *
 * - Preparing may sleep for as long as the channel is stalled (idxd), so only the channel's own
 *   worker prepares, and nobody waits for that worker.
 * - Preparing may return with a lock held (ioat), so submission follows at once.
 * - Callbacks come in any order and are the only sign of completion. One may come even though
 *   submission fails (idxd), and one may be left out when the channel is reset (ioat). Neither
 *   provider sets the residue.
 * - There may be no way to stop the channel. Then what it was given stays mapped and pinned.
 */
#include <linux/module.h>
#include <linux/slab.h>

#include "dma.h"
#include "netlink.h"
#include "settings.h"

/* A provider may free a descriptor this many jiffies after its callback. */
#define RECYCLE_TIME 2
#define TICKET_QUARANTINE HZ

/* Tells the request, if there still is one, that the transfer is over. */
static void report(struct aclshmem_transfer *transfer, int error)
{
	if (transfer->request)
		aclshmem_transfer_end(transfer->request, error);
	transfer->request = NULL;
}

static void finish(struct aclshmem_transfer *transfer, int error)
{
	struct aclshmem_channel *channel = transfer->channel;

	lockdep_assert_held(&channel->lock);
	WRITE_ONCE(channel->info.in_flight, channel->info.in_flight - 1);
	channel->last_used = jiffies;
	list_move_tail(&transfer->node, &channel->done);
	queue_work(aclshmem_dma_workqueue, &channel->finish_work);
	report(transfer, error);
}

static void refuse(struct aclshmem_transfer *transfer)
{
	list_move_tail(&transfer->node, &transfer->channel->refused);
	queue_work(aclshmem_dma_workqueue, &transfer->channel->finish_work);
}

/* The transfer is about to leave the issued list. */
static void unissue(struct aclshmem_transfer *transfer)
{
	struct aclshmem_channel *channel = transfer->channel;

	if (list_is_first(&transfer->node, &channel->issued))
		channel->oldest_since = jiffies;
	channel->nr_issued--;
}

static struct aclshmem_ticket *free_ticket(struct aclshmem_channel *channel)
{
	struct aclshmem_ticket *ticket;
	u64 now = get_jiffies_64();

	for (ticket = channel->tickets; ticket < channel->tickets + ACLSHMEM_MAX_ISSUED; ticket++)
		/* Pairs with the exchange in take_back(), which sets the time first. */
		if (!smp_load_acquire(&ticket->transfer) && now >= READ_ONCE(ticket->reusable_at))
			return ticket;
	return NULL;
}

/* Returns false if the callback was first; it may then have freed the transfer. */
static bool take_back(struct aclshmem_ticket *ticket, struct aclshmem_transfer *transfer)
{
	WRITE_ONCE(ticket->reusable_at, get_jiffies_64() + TICKET_QUARANTINE);
	return cmpxchg(&ticket->transfer, transfer, NULL) == transfer;
}

/* Fails an issued transfer that the hardware has dropped without a callback. */
static void give_up(struct aclshmem_transfer *transfer, int error)
{
	if (!take_back(transfer->ticket, transfer))
		return;
	aclshmem_dma_unmap(transfer, false);
	unissue(transfer);
	finish(transfer, error);
}

/* When ioat resets a channel, it aborts every descriptor but the oldest, which it forgets. */
static void give_up_older(struct aclshmem_transfer *aborted)
{
	struct aclshmem_transfer *transfer, *next;

	list_for_each_entry_safe(transfer, next, &aborted->channel->issued, node) {
		if (transfer == aborted)
			break;
		give_up(transfer, -EIO);
	}
}

static void transfer_callback(void *argument, const struct dmaengine_result *result)
{
	enum dmaengine_tx_result status = result ? result->result : DMA_TRANS_NOERROR;
	struct aclshmem_ticket *ticket = argument;
	struct aclshmem_transfer *transfer = xchg(&ticket->transfer, NULL);
	bool copied = status == DMA_TRANS_NOERROR;
	struct aclshmem_channel *channel;
	unsigned long flags;

	if (!transfer)
		return;
	channel = transfer->channel;
	aclshmem_dma_unmap(transfer, copied);

	spin_lock_irqsave(&channel->lock, flags);
	channel->info.transfers++;
	if (copied) {
		channel->info.bytes += transfer->piece.length;
		if (transfer->request)
			atomic64_add(transfer->piece.length,
				     &transfer->request->bytes[ACLSHMEM_ENGINE_TYPE_DMA]);
	} else {
		channel->info.errors++;
		channel->fault = EIO;
	}
	if (status == DMA_TRANS_ABORTED && channel->in_order)
		give_up_older(transfer);
	channel->last_completion = jiffies;
	unissue(transfer);
	finish(transfer, copied ? 0 : -EIO);
	if (!list_empty(&channel->waiting))
		mod_delayed_work(aclshmem_dma_workqueue, &channel->issue_work, 0);
	spin_unlock_irqrestore(&channel->lock, flags);
}

/* Returns false if the provider did not get the transfer, which is then unmapped. */
static bool submit(struct aclshmem_channel *channel, struct aclshmem_transfer *transfer)
{
	struct dma_chan *chan = aclshmem_chan_of(channel->identity);
	struct aclshmem_ticket *ticket = free_ticket(channel);
	struct dma_async_tx_descriptor *descriptor;

	if (!chan || !ticket || aclshmem_dma_map(transfer))
		return false;
	descriptor = dmaengine_prep_dma_memcpy(chan, transfer->dst.address, transfer->src.address,
					       transfer->piece.length,
					       DMA_PREP_INTERRUPT | DMA_CTRL_ACK);
	if (descriptor) {
		transfer->ticket = ticket;
		/* Pairs with the exchange in the callback. */
		smp_store_release(&ticket->transfer, transfer);
		descriptor->callback_result = transfer_callback;
		descriptor->callback_param = ticket;
		if (!dma_submit_error(dmaengine_submit(descriptor))) {
			/* Now, since preparing the next one may wait for this one. */
			dma_async_issue_pending(chan);
			return true;
		}
		if (!take_back(ticket, transfer))
			return true;
	}
	aclshmem_dma_unmap(transfer, false);
	return false;
}

/*
 * Descriptors or bounce buffers have run out. Returns true if waiting will help; if not, the
 * transfer goes to the CPU.
 */
static bool put_back(struct aclshmem_channel *channel, struct aclshmem_transfer *transfer)
{
	bool just_completed = time_in_range(jiffies, channel->last_completion,
					    channel->last_completion + RECYCLE_TIME);

	unissue(transfer);
	if (channel->info.state != ACLSHMEM_ENGINE_STATE_ACTIVE || !transfer->request ||
	    (!channel->nr_issued && !just_completed)) {
		refuse(transfer);
		return false;
	}
	list_move(&transfer->node, &channel->waiting);
	if (!channel->nr_issued)
		queue_delayed_work(aclshmem_dma_workqueue, &channel->issue_work, 1);
	return true;
}

static void issue_work_fn(struct work_struct *work)
{
	struct aclshmem_channel *channel =
		container_of(to_delayed_work(work), struct aclshmem_channel, issue_work);

	spin_lock_irq(&channel->lock);
	while (!list_empty(&channel->waiting) && channel->nr_issued < channel->max_issued) {
		struct aclshmem_transfer *transfer =
			list_first_entry(&channel->waiting, struct aclshmem_transfer, node);
		bool submitted;

		if (!channel->nr_issued++)
			channel->oldest_since = jiffies;
		list_move_tail(&transfer->node, &channel->issued);
		channel->submitting = true;
		spin_unlock_irq(&channel->lock);

		device_lock(&channel->identity->device);
		submitted = submit(channel, transfer);
		device_unlock(&channel->identity->device);
		cond_resched();

		spin_lock_irq(&channel->lock);
		channel->submitting = false;
		if (!submitted && put_back(channel, transfer))
			break;
	}
	spin_unlock_irq(&channel->lock);
}

/* Drops the lock meanwhile. Only this worker takes transfers off the refused list. */
static void copy_by_cpu(struct aclshmem_channel *channel, struct aclshmem_transfer *transfer)
{
	if (transfer->request) {
		spin_unlock_irq(&channel->lock);
		aclshmem_cpu_copy(&transfer->piece);
		cond_resched();
		spin_lock_irq(&channel->lock);
	}
	if (transfer->request)
		aclshmem_cpu_count(transfer->request, transfer->piece.length);
	finish(transfer, 0);
}

/* Does what a callback cannot, because it sleeps or takes long. */
static void finish_work_fn(struct work_struct *work)
{
	struct aclshmem_channel *channel = container_of(work, struct aclshmem_channel, finish_work);
	struct aclshmem_transfer *transfer, *next;
	struct aclshmem_engine_info info;
	unsigned int nr_freed = 0;
	LIST_HEAD(done);
	int fault;

	spin_lock_irq(&channel->lock);
	/* One at a time: finishing it queues this work again. */
	if (!list_empty(&channel->refused))
		copy_by_cpu(channel, list_first_entry(&channel->refused, typeof(*transfer), node));
	list_splice_init(&channel->done, &done);
	info = channel->info;
	fault = channel->fault;
	channel->fault = 0;
	spin_unlock_irq(&channel->lock);

	if (fault)
		aclshmem_notify_engine_fault(&info, fault);
	list_for_each_entry_safe(transfer, next, &done, node) {
		aclshmem_chunk_put(transfer->piece.dst.chunk);
		aclshmem_chunk_put(transfer->piece.src.chunk);
		kfree(transfer);
		nr_freed++;
	}

	spin_lock_irq(&channel->lock);
	channel->nr_transfers -= nr_freed;
	/* Unloading flushes this work, so the code stays until it has returned. */
	if (nr_freed && !channel->nr_transfers)
		module_put(THIS_MODULE);
	spin_unlock_irq(&channel->lock);
}

void aclshmem_channel_init(struct aclshmem_channel *channel)
{
	spin_lock_init(&channel->lock);
	INIT_LIST_HEAD(&channel->mappings);
	INIT_LIST_HEAD(&channel->waiting);
	INIT_LIST_HEAD(&channel->issued);
	INIT_LIST_HEAD(&channel->refused);
	INIT_LIST_HEAD(&channel->done);
	INIT_DELAYED_WORK(&channel->issue_work, issue_work_fn);
	INIT_WORK(&channel->finish_work, finish_work_fn);
}

/* The caller holds the pool's lock, so the channel is not being retired. */
int aclshmem_channel_add(struct aclshmem_channel *channel, struct aclshmem_request *request,
			 const struct aclshmem_piece *piece)
{
	struct aclshmem_transfer *transfer = kzalloc(sizeof(*transfer), GFP_KERNEL | __GFP_NOWARN);

	if (!transfer)
		return -ENOMEM;
	transfer->channel = channel;
	transfer->request = request;
	transfer->piece = *piece;
	kref_get(&piece->dst.chunk->kref);
	kref_get(&piece->src.chunk->kref);
	aclshmem_transfer_begin(request);

	spin_lock_irq(&channel->lock);
	if (!channel->nr_transfers++)
		__module_get(THIS_MODULE);
	WRITE_ONCE(channel->info.in_flight, channel->info.in_flight + 1);
	/* Otherwise the worker or a callback is already due to take the next one. */
	if (list_empty(&channel->waiting))
		queue_delayed_work(aclshmem_dma_workqueue, &channel->issue_work, 0);
	list_add_tail(&transfer->node, &channel->waiting);
	spin_unlock_irq(&channel->lock);
	return 0;
}

static bool disown(struct aclshmem_transfer *transfer, struct aclshmem_queue *queue)
{
	if (!transfer->request || transfer->request->queue != queue)
		return false;
	transfer->request = NULL;
	return true;
}

/* Drops the queue's transfers that have not started. The others run on without it. */
void aclshmem_channel_disown(struct aclshmem_channel *channel, struct aclshmem_queue *queue)
{
	struct aclshmem_transfer *transfer, *next;

	spin_lock_irq(&channel->lock);
	list_for_each_entry_safe(transfer, next, &channel->waiting, node)
		if (disown(transfer, queue))
			finish(transfer, -ECANCELED);
	list_for_each_entry(transfer, &channel->issued, node)
		disown(transfer, queue);
	list_for_each_entry(transfer, &channel->refused, node)
		disown(transfer, queue);
	spin_unlock_irq(&channel->lock);
}

static void retire_channel(struct aclshmem_channel *channel)
{
	dev_err(&channel->identity->device,
		KBUILD_MODNAME ": channel stalled and is taken out of use\n");
	channel->info.state = ACLSHMEM_ENGINE_STATE_RETIRED;
	channel->info.errors += channel->nr_issued;
	channel->fault = ETIMEDOUT;
	list_splice_tail_init(&channel->waiting, &channel->refused);
	queue_work(aclshmem_dma_workqueue, &channel->finish_work);
}

/*
 * A reset makes ioat forget its oldest descriptor, and only a later one can show that. So a marker
 * that moves no data is sent after them. It has no callback, and so needs nothing to be kept.
 */
static bool marker_has_passed(struct aclshmem_channel *channel, struct dma_chan *chan)
{
	struct dma_async_tx_descriptor *descriptor;

	if (channel->marker > 0)
		return dmaengine_tx_status(chan, channel->marker, NULL) == DMA_COMPLETE;
	if (!channel->in_order || !dma_has_cap(DMA_INTERRUPT, chan->device->cap_mask))
		return false;
	descriptor =
		chan->device->device_prep_dma_interrupt(chan, DMA_PREP_INTERRUPT | DMA_CTRL_ACK);
	if (descriptor) {
		channel->marker = dmaengine_submit(descriptor);
		dma_async_issue_pending(chan);
	}
	return false;
}

/* Returns true if the hardware has let go of all that it was given. */
static bool try_to_stop(struct aclshmem_channel *channel)
{
	struct dma_chan *chan;
	bool stopped;

	/* The issue worker may be asleep in the provider. */
	if (!device_trylock(&channel->identity->device))
		return false;
	chan = aclshmem_chan_of(channel->identity);
	stopped = chan && (!dmaengine_terminate_sync(chan) || marker_has_passed(channel, chan));
	device_unlock(&channel->identity->device);
	return stopped;
}

/* The caller holds the pool's lock. */
void aclshmem_channel_check_stall(struct aclshmem_channel *channel)
{
	unsigned long timeout = msecs_to_jiffies(aclshmem_setting(dma_timeout_ms));
	struct aclshmem_transfer *transfer, *next;
	bool stalled, submitting, stopped;

	spin_lock_irq(&channel->lock);
	if (channel->info.state == ACLSHMEM_ENGINE_STATE_ACTIVE && channel->nr_issued &&
	    time_after(jiffies, channel->oldest_since + timeout))
		retire_channel(channel);
	stalled = channel->info.state == ACLSHMEM_ENGINE_STATE_RETIRED && channel->nr_issued;
	submitting = channel->submitting;
	spin_unlock_irq(&channel->lock);
	if (!stalled)
		return;

	/* A submission in progress would slip past; the next review then tries again. */
	stopped = !submitting && try_to_stop(channel);

	spin_lock_irq(&channel->lock);
	list_for_each_entry_safe(transfer, next, &channel->issued, node) {
		if (stopped)
			give_up(transfer, -ETIMEDOUT);
		else
			report(transfer, -ETIMEDOUT);
	}
	spin_unlock_irq(&channel->lock);
}

void aclshmem_channel_describe(struct aclshmem_channel *channel, struct aclshmem_engine_info *info)
{
	spin_lock_irq(&channel->lock);
	*info = channel->info;
	spin_unlock_irq(&channel->lock);
}
