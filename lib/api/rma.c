// SPDX-License-Identifier: MIT
/* Strided and 2-D copies, and puts with a signal. */
#include "aclshmem/rma.h"

#include "api/api.h"
#include "api/shortcut.h"

static void transfer_now(const struct transfer *transfer)
{
	struct instance *instance;

	if (!transfer->signal.size && !(transfer->rows && transfer->row_bytes))
		return;
	instance = instance_require(transfer->call);
	if (instance)
		rma_transfer(instance, transfer);
}

static NOINLINE void strided_in_core(void *dst, const void *src, ptrdiff_t dst_stride,
				     ptrdiff_t src_stride, size_t n, int pe, size_t size, int how,
				     const char *call)
{
	struct transfer transfer = { .call = call,
				     .dst = dst,
				     .src = src,
				     .row_bytes = size,
				     .rows = n,
				     .pe = pe,
				     .how = how };

	if (!n)
		return;
	if (dst_stride < 1 || src_stride < 1)
		error_raise(ACLSHMEM_INVALID_PARAM, "%s: %s %td is less than 1", call,
			    dst_stride < 1 ? "dst_stride" : "src_stride",
			    dst_stride < 1 ? dst_stride : src_stride);
	else if (n == 1 || (!bytes_of(call, dst_stride, size, &transfer.dst_pitch) &&
			    !bytes_of(call, src_stride, size, &transfer.src_pitch)))
		transfer_now(&transfer);
}

static void strided(void *dst, const void *src, ptrdiff_t dst_stride, ptrdiff_t src_stride,
		    size_t n, int pe, size_t size, int how, const char *call)
{
	if (!dst_stride || !src_stride ||
	    !shortcut_copy(dst, src, dst_stride, src_stride, 1, n, size, pe, how))
		strided_in_core(dst, src, dst_stride, src_stride, n, pe, size, how, call);
}

static void copy_2d(struct transfer *transfer, const non_contiguous_copy_param *rows, size_t size)
{
	if (!rows) {
		error_raise(ACLSHMEM_INVALID_PARAM, "%s: the copy parameters are NULL",
			    transfer->call);
		return;
	}
	if (rows->repeat > 1 && MIN(rows->dst_ld, rows->src_ld) < rows->length) {
		error_raise(ACLSHMEM_INVALID_PARAM, "%s: %s %u is less than the length %u",
			    transfer->call, rows->dst_ld < rows->src_ld ? "dst_ld" : "src_ld",
			    MIN(rows->dst_ld, rows->src_ld), rows->length);
		return;
	}
	transfer->rows = rows->repeat;
	transfer->row_bytes = rows->length * size;
	transfer->dst_pitch = rows->dst_ld * size;
	transfer->src_pitch = rows->src_ld * size;
	transfer_now(transfer);
}

void aclshmemx_abi_copy_2d(void *dst, const void *src, const non_contiguous_copy_param *rows,
			   int pe, size_t size, int how, const char *call)
{
	if (rows && MIN(rows->dst_ld, rows->src_ld) >= rows->length &&
	    shortcut_copy(dst, src, rows->dst_ld, rows->src_ld, rows->length, rows->repeat, size,
			  pe, how))
		return;
	copy_2d(&(struct transfer){ .call = call, .dst = dst, .src = src, .pe = pe, .how = how },
		rows, size);
}

static void put_signal_2d(void *dst, const void *src, const non_contiguous_copy_param *rows,
			  void *sig, int32_t value, int op, int pe, size_t size, const char *call)
{
	struct transfer transfer = { .call = call, .dst = dst, .src = src, .pe = pe };

	if (!signal_of(call, sig, value, op, &transfer.signal))
		copy_2d(&transfer, rows, size);
}

static inline bool put_signal_quickly(void *dst, const void *src, size_t bytes,
				      const struct update *signal, int pe, int how)
{
	const struct aclshmemx_abi_peer *peer;
	char *word;

	if ((uintptr_t)signal->word % sizeof(int32_t) ||
	    !aclshmemx_fast_find(signal->word, pe, &peer, &word) ||
	    !shortcut_move(dst, src, 0, 0, bytes, 1, 1, pe, how))
		return false;
	aclshmemx_fast_apply(word, signal->value, 0, sizeof(int32_t), signal->op);
	aclshmemx_fast_wake(peer);
	return true;
}

static void put_signal(void *dst, const void *src, size_t n, void *sig, int32_t value, int op,
		       int pe, size_t size, int how, const char *call)
{
	struct update signal;
	size_t bytes;

	if (bytes_of(call, n, size, &bytes) || signal_of(call, sig, value, op, &signal) ||
	    put_signal_quickly(dst, src, bytes, &signal, pe, how))
		return;
	transfer_now(&(struct transfer){ .call = call,
					 .dst = dst,
					 .src = src,
					 .row_bytes = bytes,
					 .rows = 1,
					 .pe = pe,
					 .how = how,
					 .signal = signal });
}

void aclshmemx_abi_put_signal64(void *dst, const void *src, size_t n, uint64_t *sig, uint64_t value,
				int pe, size_t size)
{
	struct transfer transfer = {
		.call = "aclshmemx_udma_put_signal_nbi",
		.dst = dst,
		.src = src,
		.rows = 1,
		.pe = pe,
		.how = ACLSHMEMX_ABI_NBI | ACLSHMEMX_ABI_BY_QUEUE,
		.signal = { sig, sizeof(*sig), ACLSHMEMX_ABI_SET | ACLSHMEMX_ABI_NO_RESULT, value,
			    0 },
	};

	if (!bytes_of(transfer.call, n, size, &transfer.row_bytes))
		transfer_now(&transfer);
}

/* clang-format off */
#define DEFINE_STRIDED(FUNCTION, TYPE, SIZE, HOW)						\
	void FUNCTION(TYPE *dst, const TYPE *src, ptrdiff_t dst_stride, ptrdiff_t src_stride,	\
		      size_t n, int pe)								\
	{											\
		strided(dst, src, dst_stride, src_stride, n, pe, SIZE, HOW, __func__);		\
	}

#define DEFINE_SIGNAL(FUNCTION, TYPE, SIZE, HOW)						\
	void FUNCTION(TYPE *dst, const TYPE *src, size_t n, void *sig, int32_t value, int op,	\
		      int pe)									\
	{											\
		put_signal(dst, src, n, sig, value, op, pe, SIZE, HOW, __func__);		\
	}

#define DEFINE_SIGNALS(FUNCTION, TYPE, SIZE)							\
	DEFINE_SIGNAL(FUNCTION, TYPE, SIZE, ACLSHMEMX_ABI_PUT)					\
	DEFINE_SIGNAL(FUNCTION##_nbi, TYPE, SIZE, ACLSHMEMX_ABI_NBI)

#define DEFINE_2D(FUNCTION, TYPE, HOW)								\
	void FUNCTION(TYPE *dst, const TYPE *src, const non_contiguous_copy_param *rows, int pe) \
	{											\
		aclshmemx_abi_copy_2d(dst, src, rows, pe, sizeof(TYPE), HOW, __func__);		\
	}

#define DEFINE_TYPED(NAME, TYPE)								\
	DEFINE_STRIDED(aclshmem_##NAME##_iput, TYPE, sizeof(TYPE), ACLSHMEMX_ABI_PUT)		\
	DEFINE_STRIDED(aclshmem_##NAME##_iget, TYPE, sizeof(TYPE), ACLSHMEMX_ABI_GET)		\
	DEFINE_SIGNALS(aclshmem_##NAME##_put_signal, TYPE, sizeof(TYPE))			\
	DEFINE_2D(aclshmemx_##NAME##_put_2d, TYPE, ACLSHMEMX_ABI_PUT)				\
	DEFINE_2D(aclshmemx_##NAME##_get_2d, TYPE, ACLSHMEMX_ABI_GET)				\
	void aclshmemx_##NAME##_put_signal_2d(TYPE *dst, const TYPE *src,			\
		const non_contiguous_copy_param *rows, void *sig, int32_t value, int op, int pe) \
	{											\
		put_signal_2d(dst, src, rows, sig, value, op, pe, sizeof(TYPE), __func__);	\
	}

#define DEFINE_SIZED(BITS)									\
	DEFINE_STRIDED(aclshmem_iput##BITS, void, (BITS) / 8, ACLSHMEMX_ABI_PUT)		\
	DEFINE_STRIDED(aclshmem_iget##BITS, void, (BITS) / 8, ACLSHMEMX_ABI_GET)		\
	DEFINE_SIGNALS(aclshmem_put##BITS##_signal, void, (BITS) / 8)

ACLSHMEMX_RMA_TYPES(DEFINE_TYPED)
ACLSHMEMX_RMA_BITS(DEFINE_SIZED)
DEFINE_SIGNALS(aclshmem_putmem_signal, void, 1)
DEFINE_SIGNALS(aclshmemx_putmem_signal, void, 1)
/* clang-format on */
