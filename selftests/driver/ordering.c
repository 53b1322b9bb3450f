// SPDX-License-Identifier: GPL-2.0-only
/* What waits for what, what a failure cancels, and how completions are waited for. */
#include <poll.h>
#include <pthread.h>

#include "fixture.h"

#define GATE in_heap(2, 0)
#define FLAG in_heap(2, 64)
#define gate (*(volatile uint64_t *)self->heap[2])
#define flag __atomic_load_n(word_at(self->heap[2], 64), __ATOMIC_ACQUIRE)

DRIVER_TEST(a_signal_never_overtakes_its_data)
{
	const uint64_t length = MIB + 1000;

	for (uint64_t round = 1; round <= 20; round++) {
		memset(self->heap[0], round, 2 * length);
		queue_push(&self->queue, sqe_copy(in_heap(1, 0), in_heap(0, 0), length));
		queue_push(&self->queue, sqe_copy(in_heap(1, length), in_heap(0, length), length));
		queue_push(&self->queue, sqe_signal(FLAG, round));
		ASSERT_EQ(0, queue_submit(&self->queue));
		/* No system call from here on: the work goes on by itself. */
		for (uint64_t give_up = after_ms(PATIENCE_MS); flag != round;)
			ASSERT_GT(give_up, now_ns());
		ASSERT_EQ(round, self->heap[1][2 * length - 1]);
		ASSERT_TRUE(all_bytes_are(self->heap[1], 2 * length, round));
	}
}

DRIVER_TEST(a_fence_orders_dependent_copies)
{
	struct queue *queue = &self->queue;

	queue_push(queue, SQE(FILL, .dst = in_heap(0, 0), .length = 3 * MIB, .value = 7));
	queue_push(queue, SQE(FENCE));
	queue_push(queue, sqe_copy(in_heap(1, 0), in_heap(0, 0), 3 * MIB));
	queue_push(queue, SQE(FENCE));
	queue_push(queue, sqe_copy(in_heap(2, 0), in_heap(1, 3 * MIB - 100), 100));
	ASSERT_EQ(0, queue_wait(queue, PATIENCE_MS));
	EXPECT_TRUE(all_bytes_are(self->heap[2], 100, 7));
}

DRIVER_TEST(wait_until_holds_its_queue_alone_and_notices_a_plain_store)
{
	struct queue other;

	ASSERT_EQ(0, queue_open(&other, self->pe, 4));
	queue_push(&self->queue, SQE(FENCE));
	queue_push(&self->queue, sqe_wait(GATE, 1));
	queue_push(&self->queue, SQE(FILL, .dst = FLAG, .length = 8, .value = 1));
	EXPECT_EQ(-ETIMEDOUT, queue_wait(&self->queue, 30));
	EXPECT_EQ(1, queue_unread(&self->queue));
	EXPECT_EQ(0, flag);
	EXPECT_EQ(0, queue_run(&other, sqe_copy(in_heap(1, 0), in_heap(0, 0), MIB)).result);

	gate = 1;
	EXPECT_TRUE(eventually(queue_unread(&self->queue) == 3));
	EXPECT_NE(0, flag);
}

/* The word is true only from the store to the end of the wake, which is too short for the timer. */
DRIVER_TEST(a_wake_makes_a_held_wait_look_at_once)
{
	static const uint32_t own_and_watched[] = { 0, 2 };

	for (int round = 0; round < 20; round++) {
		queue_push(&self->queue, sqe_wait(GATE, 1));
		ASSERT_EQ(-ETIMEDOUT, queue_wait(&self->queue, 1));
		gate = 1;
		CALL(self->pe, WAKE, wake, .pe = own_and_watched[round % 2]);
		gate = 0;
		ASSERT_EQ(0, queue_wait(&self->queue, PATIENCE_MS));
		EXPECT_EQ(0, queue_pop(&self->queue).result);
	}
}

DRIVER_TEST(two_queues_play_ping_pong_by_themselves)
{
	const uint64_t rounds = ENTRIES / 2;
	struct queue other;

	ASSERT_EQ(0, queue_open(&other, job_join(&self->job, 1), ENTRIES));
	for (uint64_t round = 1; round <= rounds; round++) {
		queue_push(&self->queue, sqe_signal(in_heap(1, 0), round));
		queue_push(&self->queue, sqe_wait(in_heap(0, 0), round));
		queue_push(&other, sqe_wait(in_heap(1, 0), round));
		queue_push(&other, sqe_signal(in_heap(0, 0), round));
	}
	ASSERT_EQ(0, queue_submit(&other));
	ASSERT_EQ(0, queue_wait(&self->queue, PATIENCE_MS));
	EXPECT_EQ(rounds, *word_at(self->heap[0], 0));
	EXPECT_EQ(0, fdinfo_value(self->job.fd, "errors"));
}

DRIVER_TEST(a_wait_that_times_out_cancels_what_follows)
{
	struct aclshmem_sqe wait = sqe_wait(GATE, 1);

	wait.deadline_ns = after_ms(20);
	queue_push(&self->queue, wait);
	queue_push(&self->queue, sqe_signal(FLAG, 1));
	ASSERT_EQ(0, queue_wait(&self->queue, PATIENCE_MS));
	EXPECT_GE(now_ns(), wait.deadline_ns);
	EXPECT_EQ(-ETIMEDOUT, queue_pop(&self->queue).result);
	EXPECT_EQ(-ECANCELED, queue_pop(&self->queue).result);
	EXPECT_EQ(0, flag);
}

DRIVER_TEST(a_failure_spares_earlier_work_and_cancels_later_work_until_reset)
{
	struct queue *queue = &self->queue;

	memset(self->heap[0], 3, 3 * MIB);
	queue_push(queue, sqe_copy(in_heap(1, 0), in_heap(0, 0), 3 * MIB));
	queue_push(queue, sqe_copy(in_heap(NR_PES, 0), in_heap(0, 0), 1));
	queue_push(queue, sqe_copy(in_heap(2, 0), in_heap(0, 0), 8));
	queue_push(queue, sqe_signal(FLAG, 1));
	ASSERT_EQ(0, queue_wait(queue, PATIENCE_MS));
	EXPECT_EQ(0, queue_pop(queue).result);
	EXPECT_EQ(-ENXIO, queue_pop(queue).result);
	EXPECT_EQ(-ECANCELED, queue_pop(queue).result);
	EXPECT_EQ(-ECANCELED, queue_pop(queue).result);
	EXPECT_EQ(-ECANCELED, queue_run(queue, sqe_signal(FLAG, 1)).result);
	EXPECT_TRUE(all_bytes_are(self->heap[1], 3 * MIB, 3));
	EXPECT_TRUE(all_bytes_are(self->heap[2], PAGE, 0));

	ASSERT_EQ(0, queue_reset(queue));
	EXPECT_EQ(0, queue_run(queue, sqe_signal(FLAG, 1)).result);
	EXPECT_EQ(1, flag);
}

DRIVER_TEST(reset_cancels_a_held_queue_but_not_what_is_unsubmitted)
{
	struct queue *queue = &self->queue;

	queue_push(queue, sqe_wait(GATE, 1));
	queue_push(queue, sqe_signal(FLAG, 1));
	ASSERT_EQ(0, queue_submit(queue));
	queue_push(queue, sqe_signal(FLAG, 2));
	ASSERT_EQ(0, queue_reset(queue));
	EXPECT_EQ(-ECANCELED, queue_pop(queue).result);
	EXPECT_EQ(-ECANCELED, queue_pop(queue).result);
	EXPECT_EQ(0, flag);

	ASSERT_EQ(0, queue_wait(queue, PATIENCE_MS));
	EXPECT_EQ(0, queue_pop(queue).result);
	EXPECT_EQ(2, flag);
}

DRIVER_TEST(closing_a_held_queue_drops_its_work)
{
	queue_push(&self->queue, sqe_wait(GATE, 1));
	queue_push(&self->queue, sqe_signal(FLAG, 1));
	ASSERT_EQ(0, queue_submit(&self->queue));
	queue_close(&self->queue);
	gate = 1;
	EXPECT_EQ(0, CALL(self->pe, WAKE, wake, .pe = 2));
	usleep(20000);
	EXPECT_EQ(0, flag);
}

DRIVER_TEST(a_descriptor_is_read_once_at_submission)
{
	queue_push(&self->queue, sqe_wait(GATE, 1));
	queue_push(&self->queue, sqe_signal(FLAG, 1));
	ASSERT_EQ(0, queue_submit(&self->queue));
	memset(self->queue.sqes, 0xff, 2 * sizeof(*self->queue.sqes));
	gate = 1;
	ASSERT_EQ(0, queue_wait(&self->queue, PATIENCE_MS));
	EXPECT_EQ(1, flag);
}

DRIVER_TEST(the_doorbell_can_wait_for_a_prefix)
{
	queue_push(&self->queue, sqe_copy(in_heap(1, 0), in_heap(0, 0), 3 * MIB));
	queue_push(&self->queue, sqe_wait(GATE, 1));
	EXPECT_EQ(0, CALL(self->queue.fd, DOORBELL, doorbell, .flags = ACLSHMEM_DOORBELL_WAIT,
			  .wait_for = 1));
	EXPECT_EQ(1, queue_unread(&self->queue));
}

DRIVER_TEST(poll_reports_unread_completions)
{
	struct pollfd poller = { .fd = self->queue.fd, .events = POLLIN };
	pid_t child;

	queue_push(&self->queue, sqe_wait(GATE, 1));
	ASSERT_EQ(0, queue_submit(&self->queue));
	EXPECT_EQ(0, poll(&poller, 1, 0));

	child = fork();
	if (!child)
		_exit(poll(&poller, 1, -1) != 1 || poller.revents != POLLIN);
	ASSERT_TRUE(eventually(is_asleep(child)));
	gate = 1;
	EXPECT_EQ(0, reap(child));
	EXPECT_EQ(0, queue_pop(&self->queue).result);
	EXPECT_EQ(0, poll(&poller, 1, 0));
}

DRIVER_TEST(the_largest_batch_takes_one_call_and_completes_in_order)
{
	struct aclshmem_ioc_info info = { .size = sizeof(info) };
	struct queue queue;

	ASSERT_EQ(0, call(self->pe, ACLSHMEM_IOC_INFO, &info));
	ASSERT_EQ(0, queue_open(&queue, self->pe, info.max_queue_entries));
	for (uint32_t i = 0; i < queue.entries; i++)
		queue_push(&queue,
			   SQE(SIGNAL_ADD, .dst = FLAG, .length = 8, .value = 1, .user_data = i));
	ASSERT_EQ(0, queue_wait(&queue, PATIENCE_MS));
	for (uint32_t i = 0; i < queue.entries; i++)
		ASSERT_EQ(i, queue_pop(&queue).user_data);
	EXPECT_EQ(queue.entries, flag);
	EXPECT_EQ(1, fdinfo_value(queue.fd, "doorbells"));
}

#define NR_THREADS 4
#define ROUNDS_PER_THREAD 300

struct shared_queue {
	struct queue *queue;
	pthread_mutex_t lock;
	int errors;
};

/* Threads take turns at the rings, but ring and wait at the same time. */
static void *add_and_wait(void *argument)
{
	struct shared_queue *shared = argument;
	struct queue *queue = shared->queue;

	for (int round = 0; round < ROUNDS_PER_THREAD; round++) {
		uint32_t ticket;
		int error;

		pthread_mutex_lock(&shared->lock);
		while (queue_unread(queue))
			shared->errors += queue_pop(queue).result != 0;
		queue_push(queue, SQE(SIGNAL_ADD, .dst = FLAG, .length = 8, .value = 1));
		ticket = queue->ring->sq_tail;
		pthread_mutex_unlock(&shared->lock);

		error = CALL(queue->fd, DOORBELL, doorbell, .flags = ACLSHMEM_DOORBELL_WAIT,
			     .wait_for = ticket);
		pthread_mutex_lock(&shared->lock);
		shared->errors +=
			error || __atomic_load_n(&queue->ring->cq_tail, __ATOMIC_ACQUIRE) < ticket;
		pthread_mutex_unlock(&shared->lock);
	}
	return NULL;
}

DRIVER_TEST(threads_share_a_queue)
{
	struct shared_queue shared = { &self->queue, PTHREAD_MUTEX_INITIALIZER, 0 };
	pthread_t threads[NR_THREADS];

	for (int i = 0; i < NR_THREADS; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, add_and_wait, &shared));
	for (int i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
	EXPECT_EQ(0, shared.errors);
	EXPECT_EQ(NR_THREADS * ROUNDS_PER_THREAD, flag);
}

TEST_HARNESS_MAIN
