/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
#ifndef _UAPI_LINUX_ACLSHMEM_H
#define _UAPI_LINUX_ACLSHMEM_H

#include <linux/ioctl.h>
#include <linux/types.h>

/**
 * DOC: Objects
 *
 * /dev/aclshmem creates jobs. A job owns the heaps of its PEs (processing
 * elements), and a PE owns queues and registered buffers. Jobs, PEs and queues
 * are close-on-exec file descriptors, returned as the result of the ioctl that
 * makes them. Holding one is the only permission needed to use it. Each object
 * keeps its parent alive, and a mapping keeps its object alive.
 *
 * mmap(MAP_SHARED) of a job maps its heaps: heap h of PE p is at offset
 * p * stride + h * heap_size. Touching a page commits it, or raises SIGBUS at
 * the pin limit.
 */

/**
 * DOC: ioctl format
 *
 * Every ioctl takes a structure that starts with its own size. Structures may
 * grow: the driver accepts a longer one if the part it does not know is zero.
 * Output fields are ignored on input. Deadlines are absolute CLOCK_MONOTONIC
 * nanoseconds, and 0 means none, so an interrupted call can be repeated as is.
 *
 * An errno means the same from an ioctl and in a completion:
 *
 * - ENOTTY: this kind of file has no such ioctl
 * - E2BIG: the unknown end of the structure is not zero
 * - EOPNOTSUPP: an unknown flag or opcode, or an unused field that is not zero
 * - EINVAL: a known field has a value that is never right
 * - ENXIO: no such PE or heap in this job
 * - ENOENT: no such registered buffer
 * - ERANGE: the bytes are not all inside the PE's heaps or the buffer
 * - EACCES: a write to a read-only buffer
 * - EBUSY: the PE has already joined
 * - EOVERFLOW: the ring's indices are inconsistent
 * - EDQUOT: the module's or the user's limit on pinned bytes
 * - ENOBUFS: RLIMIT_MEMLOCK
 * - ENOSPC: the limit on jobs, queues, buffers or ring entries
 * - ETIMEDOUT: the deadline passed, or a DMA channel stalled
 * - EIO: a DMA channel reported an error
 * - ECANCELED: an earlier descriptor failed, or the queue was reset
 * - EFAULT, EINTR, EMFILE, ENOMEM: as usual
 */

#define ACLSHMEM_DEVICE_PATH "/dev/aclshmem"

#define ACLSHMEM_JOB_MAX_PES 16384
#define ACLSHMEM_JOB_MAX_HEAPS 2
#define ACLSHMEM_JOB_MAX_HEAP_SIZE (40ULL << 30)
/* Heaps are sized and committed in chunks of this many bytes. */
#define ACLSHMEM_CHUNK_SIZE (2ULL << 20)

#define ACLSHMEM_IOC_TYPE 0xB9

/* On /dev/aclshmem */
#define ACLSHMEM_IOC_INFO _IO(ACLSHMEM_IOC_TYPE, 0x80)
#define ACLSHMEM_IOC_JOB_CREATE _IO(ACLSHMEM_IOC_TYPE, 0x81)
/* On a job */
#define ACLSHMEM_IOC_JOB_INFO _IO(ACLSHMEM_IOC_TYPE, 0x90)
#define ACLSHMEM_IOC_JOIN _IO(ACLSHMEM_IOC_TYPE, 0x91)
/* On a PE, which also takes ACLSHMEM_IOC_INFO */
#define ACLSHMEM_IOC_COMMIT _IO(ACLSHMEM_IOC_TYPE, 0xa0)
#define ACLSHMEM_IOC_SLEEP _IO(ACLSHMEM_IOC_TYPE, 0xa1)
#define ACLSHMEM_IOC_WAKE _IO(ACLSHMEM_IOC_TYPE, 0xa2)
#define ACLSHMEM_IOC_BUFFER_REGISTER _IO(ACLSHMEM_IOC_TYPE, 0xa3)
#define ACLSHMEM_IOC_BUFFER_UNREGISTER _IO(ACLSHMEM_IOC_TYPE, 0xa4)
#define ACLSHMEM_IOC_QUEUE_CREATE _IO(ACLSHMEM_IOC_TYPE, 0xa5)
/* On a queue */
#define ACLSHMEM_IOC_DOORBELL _IO(ACLSHMEM_IOC_TYPE, 0xb0)
#define ACLSHMEM_IOC_QUEUE_RESET _IO(ACLSHMEM_IOC_TYPE, 0xb1)

/**
 * struct aclshmem_ioc_info - ioctl(ACLSHMEM_IOC_INFO)
 * @size: sizeof(struct aclshmem_ioc_info)
 * @flags: Must be 0
 * @dma_channels: Output, DMA channels that the driver holds or could take now
 * @max_queue_entries: Output, the largest ring
 * @dma_threshold: Output, copies of fewer bytes go by CPU
 * @pin_limit: Output, the most that one user can pin, in bytes
 */
struct aclshmem_ioc_info {
	__u32 size;
	__u32 flags;
	__u32 dma_channels;
	__u32 max_queue_entries;
	__aligned_u64 dma_threshold;
	__aligned_u64 pin_limit;
};

/**
 * struct aclshmem_ioc_job_create - ioctl(ACLSHMEM_IOC_JOB_CREATE)
 * @size: sizeof(struct aclshmem_ioc_job_create)
 * @flags: Must be 0
 * @nr_pes: 1 to ACLSHMEM_JOB_MAX_PES
 * @nr_heaps: Heaps per PE, 1 to ACLSHMEM_JOB_MAX_HEAPS
 * @heap_size: A multiple of ACLSHMEM_CHUNK_SIZE, up to ACLSHMEM_JOB_MAX_HEAP_SIZE
 *
 * Returns the job's file descriptor. No heap memory is committed. Whatever the
 * job later pins or creates counts against the caller's real user ID.
 */
struct aclshmem_ioc_job_create {
	__u32 size;
	__u32 flags;
	__u32 nr_pes;
	__u32 nr_heaps;
	__aligned_u64 heap_size;
};

/**
 * struct aclshmem_ioc_job_info - ioctl(ACLSHMEM_IOC_JOB_INFO)
 * @size: sizeof(struct aclshmem_ioc_job_info)
 * @flags: Must be 0
 * @nr_pes: Output, as created
 * @nr_heaps: Output, as created
 * @heap_size: Output, as created
 * @stride: Output, bytes from one PE's heaps to the next: @nr_heaps * @heap_size
 * @pinned_bytes: Output, heap bytes committed so far
 * @id: Output, the job's number in netlink, fdinfo and traces
 * @reserved: Must be 0
 */
struct aclshmem_ioc_job_info {
	__u32 size;
	__u32 flags;
	__u32 nr_pes;
	__u32 nr_heaps;
	__aligned_u64 heap_size;
	__aligned_u64 stride;
	__aligned_u64 pinned_bytes;
	__u32 id;
	__u32 reserved;
};

/**
 * struct aclshmem_ioc_join - ioctl(ACLSHMEM_IOC_JOIN)
 * @size: sizeof(struct aclshmem_ioc_join)
 * @flags: Must be 0
 * @pe: The PE to become
 * @reserved: Must be 0
 *
 * Returns the PE's file descriptor. The number is taken until that file and
 * the PE's queues are closed.
 */
struct aclshmem_ioc_join {
	__u32 size;
	__u32 flags;
	__u32 pe;
	__u32 reserved;
};

/**
 * struct aclshmem_ioc_commit - ioctl(ACLSHMEM_IOC_COMMIT)
 * @size: sizeof(struct aclshmem_ioc_commit)
 * @flags: Must be 0
 * @heap: Which of the calling PE's heaps
 * @reserved: Must be 0
 * @offset: First byte, from the start of that heap; any alignment
 * @length: Number of bytes; may be 0
 *
 * Zeroes and pins, until the job ends, each chunk of the range that is not yet
 * committed. The caller's memory cgroup and NUMA policy apply. EDQUOT is
 * returned before anything is committed.
 */
struct aclshmem_ioc_commit {
	__u32 size;
	__u32 flags;
	__u32 heap;
	__u32 reserved;
	__aligned_u64 offset;
	__aligned_u64 length;
};

/**
 * struct aclshmem_ioc_sleep - ioctl(ACLSHMEM_IOC_SLEEP)
 * @size: sizeof(struct aclshmem_ioc_sleep)
 * @flags: Must be 0
 * @seen: In, the wake count last seen (it starts at 0). Out, the count now
 * @deadline_ns: When to stop sleeping
 *
 * Sleeps while the calling PE's wake count equals @seen. Reaching the deadline
 * is no error: the call returns 0 with @seen unchanged. The count rises with
 * ACLSHMEM_IOC_WAKE and with each descriptor that wrote to the PE's heaps.
 */
struct aclshmem_ioc_sleep {
	__u32 size;
	__u32 flags;
	__aligned_u64 seen;
	__aligned_u64 deadline_ns;
};

/**
 * struct aclshmem_ioc_wake - ioctl(ACLSHMEM_IOC_WAKE)
 * @size: sizeof(struct aclshmem_ioc_wake)
 * @flags: Must be 0
 * @pe: The PE to wake; it need not have joined
 * @reserved: Must be 0
 *
 * Raises the PE's wake count and wakes its sleepers. Held wait-until
 * descriptors look again if they are in its queues or watch its heaps.
 */
struct aclshmem_ioc_wake {
	__u32 size;
	__u32 flags;
	__u32 pe;
	__u32 reserved;
};

/* Descriptors may only read the buffer, which may then be read-only memory. */
#define ACLSHMEM_BUFFER_READ_ONLY (1U << 0)

/**
 * struct aclshmem_ioc_buffer_register - ioctl(ACLSHMEM_IOC_BUFFER_REGISTER)
 * @size: sizeof(struct aclshmem_ioc_buffer_register)
 * @flags: ACLSHMEM_BUFFER_*
 * @address: First byte; any alignment
 * @length: Number of bytes; not 0
 * @id: Output, the buffer's name in this PE's descriptors; never 0
 * @reserved: Must be 0
 *
 * Pins the pages that are mapped there now. They count against the pin limits
 * and, without CAP_IPC_LOCK, against RLIMIT_MEMLOCK. A huge page counts whole,
 * but once for all the buffers in it.
 */
struct aclshmem_ioc_buffer_register {
	__u32 size;
	__u32 flags;
	__aligned_u64 address;
	__aligned_u64 length;
	__u32 id;
	__u32 reserved;
};

/**
 * struct aclshmem_ioc_buffer_unregister - ioctl(ACLSHMEM_IOC_BUFFER_UNREGISTER)
 * @size: sizeof(struct aclshmem_ioc_buffer_unregister)
 * @flags: Must be 0
 * @id: The buffer
 * @reserved: Must be 0
 *
 * Descriptors already submitted still run, and keep the pages pinned meanwhile.
 * Closing their queue does not stop what a DMA channel already has, so wait for
 * the completions before reusing the memory.
 */
struct aclshmem_ioc_buffer_unregister {
	__u32 size;
	__u32 flags;
	__u32 id;
	__u32 reserved;
};

/**
 * struct aclshmem_ioc_queue_create - ioctl(ACLSHMEM_IOC_QUEUE_CREATE)
 * @size: sizeof(struct aclshmem_ioc_queue_create)
 * @flags: Must be 0
 * @entries: Slots in each ring; a power of two
 * @id: Output, the queue's number in netlink, fdinfo and traces
 * @map_size: Output, bytes to mmap(MAP_SHARED) at offset 0 of the queue
 * @sq_offset: Output, where the array of &struct aclshmem_sqe is in the mapping
 * @cq_offset: Output, where the array of &struct aclshmem_cqe is in the mapping
 *
 * Returns the queue's file descriptor. The mapping starts with a
 * &struct aclshmem_ring. poll(2) gives POLLIN while a completion is unread.
 */
struct aclshmem_ioc_queue_create {
	__u32 size;
	__u32 flags;
	__u32 entries;
	__u32 id;
	__aligned_u64 map_size;
	__aligned_u64 sq_offset;
	__aligned_u64 cq_offset;
};

/* After submitting, wait until cq_tail reaches wait_for. */
#define ACLSHMEM_DOORBELL_WAIT (1U << 0)

/**
 * struct aclshmem_ioc_doorbell - ioctl(ACLSHMEM_IOC_DOORBELL)
 * @size: sizeof(struct aclshmem_ioc_doorbell)
 * @flags: ACLSHMEM_DOORBELL_*
 * @wait_for: The value of cq_tail to wait for; sq_tail waits for everything.
 *            EINVAL if it is ahead of sq_tail
 * @reserved: Must be 0
 * @deadline_ns: When to stop waiting, with ETIMEDOUT; the work goes on
 *
 * Submits every descriptor up to sq_tail and commits the heap chunks that they
 * name. A bad descriptor does not fail the call: its completion has the errno.
 * Small work runs before the call returns and the rest runs in the background,
 * or in the caller while it waits. Any number of threads may ring at once.
 * Without ACLSHMEM_DOORBELL_WAIT, @wait_for and @deadline_ns must be 0.
 */
struct aclshmem_ioc_doorbell {
	__u32 size;
	__u32 flags;
	__u32 wait_for;
	__u32 reserved;
	__aligned_u64 deadline_ns;
};

/**
 * struct aclshmem_ioc_queue_reset - ioctl(ACLSHMEM_IOC_QUEUE_RESET)
 * @size: sizeof(struct aclshmem_ioc_queue_reset)
 * @flags: Must be 0
 *
 * Cancels what is submitted and unfinished, waits until all of it has a
 * completion, and makes a failed queue usable again. The indices run on.
 * If the call is interrupted, the queue is left failed.
 */
struct aclshmem_ioc_queue_reset {
	__u32 size;
	__u32 flags;
};

/**
 * struct aclshmem_ring - the indices of a queue, at the start of its mapping
 * @sq_tail: Descriptors written. User space stores it with release order
 * @cq_head: Completions read. User space stores it with release order
 * @user_pad: Keeps the two writers on separate cache lines
 * @sq_head: Descriptors that the driver has taken
 * @cq_tail: Completions written. User space loads it with acquire order
 * @driver_pad: As @user_pad
 *
 * Indices start at 0 and wrap at 2^32; index i is slot i & (entries - 1).
 * Completion i belongs to descriptor i: they are posted in submission order.
 * User space keeps sq_tail - cq_head <= entries, so neither ring can overflow.
 */
struct aclshmem_ring {
	__u32 sq_tail;
	__u32 cq_head;
	__u32 user_pad[30];
	__u32 sq_head;
	__u32 cq_tail;
	__u32 driver_pad[30];
};

/**
 * enum aclshmem_space - what a &struct aclshmem_addr points into
 * @ACLSHMEM_SPACE_HEAP: The heaps of PE id; heap h starts at offset h * heap_size
 * @ACLSHMEM_SPACE_BUFFER: Registered buffer id of the queue's PE
 */
enum aclshmem_space {
	ACLSHMEM_SPACE_HEAP,
	ACLSHMEM_SPACE_BUFFER,
};

/**
 * struct aclshmem_addr - a place in memory
 * @space: &enum aclshmem_space
 * @id: A PE or a buffer
 * @offset: Bytes from its start
 */
struct aclshmem_addr {
	__u32 space;
	__u32 id;
	__aligned_u64 offset;
};

/**
 * enum aclshmem_opcode - what a descriptor does, and the fields it uses
 * @ACLSHMEM_OP_FENCE: Completes after all before it, and holds all after it
 * @ACLSHMEM_OP_COPY: length bytes from src to dst, which are the same or do not
 *                    overlap
 * @ACLSHMEM_OP_COPY_2D: rows copies of length bytes, src_stride and dst_stride
 *                       bytes apart. Rows of dst must not overlap
 * @ACLSHMEM_OP_FILL: Sets length bytes at dst to value, 0 to 255
 * @ACLSHMEM_OP_PREFETCH: Commits length bytes at src and reads them into cache
 * @ACLSHMEM_OP_SIGNAL_SET: After all before it have succeeded, stores value in
 *                          the aligned word of length (4 or 8) bytes at dst
 * @ACLSHMEM_OP_SIGNAL_ADD: The same, but adds atomically
 * @ACLSHMEM_OP_WAIT_UNTIL: Holds all after it until "word compare value" is true
 *                          of the aligned word of length (4 or 8) bytes at src,
 *                          or fails at deadline_ns
 *
 * Copies and fills may run at the same time and in any order. A 4-byte word
 * uses the low half of value. Once a descriptor has failed, those not yet
 * started are cancelled until ACLSHMEM_IOC_QUEUE_RESET.
 */
enum aclshmem_opcode {
	ACLSHMEM_OP_FENCE,
	ACLSHMEM_OP_COPY,
	ACLSHMEM_OP_COPY_2D,
	ACLSHMEM_OP_FILL,
	ACLSHMEM_OP_PREFETCH,
	ACLSHMEM_OP_SIGNAL_SET,
	ACLSHMEM_OP_SIGNAL_ADD,
	ACLSHMEM_OP_WAIT_UNTIL,
};

enum aclshmem_compare {
	ACLSHMEM_COMPARE_EQ,
	ACLSHMEM_COMPARE_NE,
	ACLSHMEM_COMPARE_GT,
	ACLSHMEM_COMPARE_GE,
	ACLSHMEM_COMPARE_LT,
	ACLSHMEM_COMPARE_LE,
};

/* Copies: use a DMA channel, if one can do it, even below the threshold. */
#define ACLSHMEM_SQE_PREFER_DMA (1U << 0)
/* Copies: never use a DMA channel. */
#define ACLSHMEM_SQE_CPU_ONLY (1U << 1)
/* Wait-until: the word and the value are signed. */
#define ACLSHMEM_SQE_SIGNED (1U << 2)

/**
 * struct aclshmem_sqe - a descriptor; fields that its opcode does not use must be 0
 * @opcode: &enum aclshmem_opcode
 * @compare: &enum aclshmem_compare
 * @flags: ACLSHMEM_SQE_*
 * @rows: Rows of a 2-D copy; may be 0
 * @user_data: Copied to the completion
 * @dst: The memory written
 * @src: The memory read
 * @length: Bytes in all, in a row or in a word; may be 0 except for a word
 * @dst_stride: Bytes from the start of one row of @dst to the next
 * @src_stride: Likewise for @src
 * @value: What to fill with, store, add or compare with
 * @deadline_ns: When a wait-until fails
 * @reserved: Must be 0
 */
struct aclshmem_sqe {
	__u8 opcode;
	__u8 compare;
	__u16 flags;
	__u32 rows;
	__aligned_u64 user_data;
	struct aclshmem_addr dst;
	struct aclshmem_addr src;
	__aligned_u64 length;
	__aligned_u64 dst_stride;
	__aligned_u64 src_stride;
	__aligned_u64 value;
	__aligned_u64 deadline_ns;
	__aligned_u64 reserved;
};

/**
 * enum aclshmem_engine_type - what ran a descriptor
 * @ACLSHMEM_ENGINE_TYPE_NONE: Nothing: it was refused or cancelled before it began
 * @ACLSHMEM_ENGINE_TYPE_CPU: The CPU alone
 * @ACLSHMEM_ENGINE_TYPE_DMA: DMA channels; the CPU may have copied unaligned ends
 */
enum aclshmem_engine_type {
	ACLSHMEM_ENGINE_TYPE_NONE,
	ACLSHMEM_ENGINE_TYPE_CPU,
	ACLSHMEM_ENGINE_TYPE_DMA,
};

/**
 * struct aclshmem_cqe - a completion
 * @user_data: From the descriptor
 * @result: 0 or a negative errno
 * @engine: &enum aclshmem_engine_type
 */
struct aclshmem_cqe {
	__aligned_u64 user_data;
	__s32 result;
	__u32 engine;
};

#define ACLSHMEM_GENL_NAME "aclshmem"
#define ACLSHMEM_GENL_VERSION 1
/* Joining needs CAP_NET_ADMIN. Events are sent in the initial network namespace. */
#define ACLSHMEM_GENL_MCGRP_EVENTS "events"

/**
 * enum aclshmem_genl_cmd - generic netlink messages, and the attributes in them
 * @ACLSHMEM_CMD_UNSPEC: Unused
 * @ACLSHMEM_CMD_STATUS_GET: Request. The reply has the PINNED_BYTES, NR_JOBS,
 *                           NR_QUEUES and NR_BUFFERS of all jobs the caller may see
 * @ACLSHMEM_CMD_JOB_GET: Dump. JOB_ID, UID, PID and COMM (of the creator), NR_PES,
 *                        NR_JOINED, NR_HEAPS, HEAP_SIZE, PINNED_BYTES (of the
 *                        heaps), NR_QUEUES and the counters
 * @ACLSHMEM_CMD_PE_GET: Dump. JOB_ID, PE, PID, COMM, PINNED_BYTES (of its heaps),
 *                       NR_QUEUES, NR_BUFFERS, BUFFER_BYTES and the counters
 * @ACLSHMEM_CMD_QUEUE_GET: Dump. JOB_ID, PE, QUEUE_ID, ENTRIES, QUEUE_STATE and
 *                          the counters
 * @ACLSHMEM_CMD_ENGINE_GET: Dump. ENGINE_ID, ENGINE_TYPE, NAME, ENGINE_STATE, BYTES,
 *                           TRANSFERS, ERRORS, IN_FLIGHT, and NUMA_NODE if known.
 *                           Engine 0 is the CPU; the rest are channels used so far
 * @ACLSHMEM_CMD_SETTING_GET: Dump. NAME, HELP, VALUE, MIN, MAX
 * @ACLSHMEM_CMD_SETTING_SET: Request with NAME and VALUE; needs CAP_NET_ADMIN.
 *                            ENOENT for an unknown name, ERANGE for a bad value
 * @ACLSHMEM_CMD_JOB_START: Event, as a reply to JOB_GET
 * @ACLSHMEM_CMD_JOB_END: Event, as a reply to JOB_GET
 * @ACLSHMEM_CMD_PE_EXIT: Event, as a reply to PE_GET
 * @ACLSHMEM_CMD_ENGINE_FAULT: Event, as a reply to ENGINE_GET, with ERRNO
 *
 * The counters are DOORBELLS, SUBMITTED, COMPLETED, ERRORS, CPU_BYTES and
 * DMA_BYTES; those of a PE or job include its closed queues. A JOB_ID in a job,
 * PE or queue dump request selects that job. Without CAP_NET_ADMIN the caller
 * sees only jobs created by its real user ID. An object that exists throughout
 * a dump is listed exactly once.
 */
enum aclshmem_genl_cmd {
	ACLSHMEM_CMD_UNSPEC,
	ACLSHMEM_CMD_STATUS_GET,
	ACLSHMEM_CMD_JOB_GET,
	ACLSHMEM_CMD_PE_GET,
	ACLSHMEM_CMD_QUEUE_GET,
	ACLSHMEM_CMD_ENGINE_GET,
	ACLSHMEM_CMD_SETTING_GET,
	ACLSHMEM_CMD_SETTING_SET,
	ACLSHMEM_CMD_JOB_START,
	ACLSHMEM_CMD_JOB_END,
	ACLSHMEM_CMD_PE_EXIT,
	ACLSHMEM_CMD_ENGINE_FAULT,
};

enum aclshmem_genl_attr {
	ACLSHMEM_A_UNSPEC,
	ACLSHMEM_A_PAD,
	ACLSHMEM_A_JOB_ID, /* u32 */
	ACLSHMEM_A_UID, /* u32 */
	ACLSHMEM_A_PID, /* u32; 0 if outside the reader's PID namespace */
	ACLSHMEM_A_COMM, /* string of any bytes, chosen by the process */
	ACLSHMEM_A_NR_PES, /* u32 */
	ACLSHMEM_A_NR_JOINED, /* u32 */
	ACLSHMEM_A_NR_HEAPS, /* u32 */
	ACLSHMEM_A_HEAP_SIZE, /* u64 */
	ACLSHMEM_A_PINNED_BYTES, /* u64 */
	ACLSHMEM_A_NR_JOBS, /* u32 */
	ACLSHMEM_A_NR_QUEUES, /* u32 */
	ACLSHMEM_A_NR_BUFFERS, /* u32 */
	ACLSHMEM_A_BUFFER_BYTES, /* u64 */
	ACLSHMEM_A_PE, /* u32 */
	ACLSHMEM_A_QUEUE_ID, /* u32 */
	ACLSHMEM_A_ENTRIES, /* u32 */
	ACLSHMEM_A_QUEUE_STATE, /* u32, enum aclshmem_queue_state */
	ACLSHMEM_A_DOORBELLS, /* u64 */
	ACLSHMEM_A_SUBMITTED, /* u64, descriptors */
	ACLSHMEM_A_COMPLETED, /* u64, descriptors, with those that failed */
	ACLSHMEM_A_ERRORS, /* u64, failed or cancelled descriptors, or failed transfers */
	ACLSHMEM_A_CPU_BYTES, /* u64 */
	ACLSHMEM_A_DMA_BYTES, /* u64 */
	ACLSHMEM_A_ENGINE_ID, /* u32 */
	ACLSHMEM_A_ENGINE_TYPE, /* u32, enum aclshmem_engine_type */
	ACLSHMEM_A_ENGINE_STATE, /* u32, enum aclshmem_engine_state */
	ACLSHMEM_A_NAME, /* string */
	ACLSHMEM_A_NUMA_NODE, /* u32 */
	ACLSHMEM_A_BYTES, /* u64 */
	ACLSHMEM_A_TRANSFERS, /* u64, contiguous pieces of descriptors */
	ACLSHMEM_A_IN_FLIGHT, /* u32, transfers */
	ACLSHMEM_A_ERRNO, /* u32, positive */
	ACLSHMEM_A_VALUE, /* u64 */
	ACLSHMEM_A_MIN, /* u64 */
	ACLSHMEM_A_MAX, /* u64 */
	ACLSHMEM_A_HELP, /* string */

	ACLSHMEM_GENL_ATTR_COUNT /* grows; not part of the ABI */
};

/**
 * enum aclshmem_queue_state - what a queue is doing
 * @ACLSHMEM_QUEUE_IDLE: Everything submitted has completed
 * @ACLSHMEM_QUEUE_RUNNING: Descriptors are in progress
 * @ACLSHMEM_QUEUE_HELD: A wait-until holds it
 * @ACLSHMEM_QUEUE_FAILED: It cancels descriptors until it is reset
 */
enum aclshmem_queue_state {
	ACLSHMEM_QUEUE_IDLE,
	ACLSHMEM_QUEUE_RUNNING,
	ACLSHMEM_QUEUE_HELD,
	ACLSHMEM_QUEUE_FAILED,
};

/**
 * enum aclshmem_engine_state - whether an engine is in use
 * @ACLSHMEM_ENGINE_STATE_ACTIVE: The driver holds it
 * @ACLSHMEM_ENGINE_STATE_RELEASED: Given back to dmaengine until it is needed
 * @ACLSHMEM_ENGINE_STATE_RETIRED: It stalled; unused until its provider is rebound
 */
enum aclshmem_engine_state {
	ACLSHMEM_ENGINE_STATE_ACTIVE,
	ACLSHMEM_ENGINE_STATE_RELEASED,
	ACLSHMEM_ENGINE_STATE_RETIRED,
};

#endif /* _UAPI_LINUX_ACLSHMEM_H */
