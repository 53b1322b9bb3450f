/* SPDX-License-Identifier: GPL-2.0-only */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM aclshmem

#if !defined(ACLSHMEM_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define ACLSHMEM_TRACE_H

#include <linux/tracepoint.h>

#include "queue.h"

/* A queue's ID and a descriptor's index tie the three events together. */
/* clang-format off */
TRACE_EVENT(aclshmem_submit,
	    TP_PROTO(const struct aclshmem_request *request),
	    TP_ARGS(request),
	    TP_STRUCT__entry(__field(u32, job)
			     __field(u32, pe)
			     __field(u32, queue)
			     __field(u32, index)
			     __field(u64, length)
			     __field(u64, user_data)
			     __field(u32, rows)
			     __field(u8, opcode)),
	    TP_fast_assign(__entry->job = request->queue->pe->job->object.id;
			   __entry->pe = request->queue->pe->number;
			   __entry->queue = request->queue->object.id;
			   __entry->index = request->index;
			   __entry->length = request->sqe.length;
			   __entry->user_data = request->sqe.user_data;
			   __entry->rows = request->sqe.rows;
			   __entry->opcode = request->sqe.opcode;),
	    TP_printk("job=%u pe=%u queue=%u index=%u opcode=%u length=%llu rows=%u user_data=%#llx",
		      __entry->job, __entry->pe, __entry->queue, __entry->index, __entry->opcode,
		      __entry->length, __entry->rows, __entry->user_data));

TRACE_EVENT(aclshmem_issue,
	    TP_PROTO(const struct aclshmem_request *request, u32 engine_id, u64 length),
	    TP_ARGS(request, engine_id, length),
	    TP_STRUCT__entry(__field(u32, queue)
			     __field(u32, index)
			     __field(u64, length)
			     __field(u32, engine_id)),
	    TP_fast_assign(__entry->queue = request->queue->object.id;
			   __entry->index = request->index;
			   __entry->length = length;
			   __entry->engine_id = engine_id;),
	    TP_printk("queue=%u index=%u engine_id=%u length=%llu",
		      __entry->queue, __entry->index, __entry->engine_id, __entry->length));

TRACE_EVENT(aclshmem_complete,
	    TP_PROTO(const struct aclshmem_request *request, u32 engine_type),
	    TP_ARGS(request, engine_type),
	    TP_STRUCT__entry(__field(u32, queue)
			     __field(u32, index)
			     __field(int, result)
			     __field(u32, engine_type)),
	    TP_fast_assign(__entry->queue = request->queue->object.id;
			   __entry->index = request->index;
			   __entry->result = request->error;
			   __entry->engine_type = engine_type;),
	    TP_printk("queue=%u index=%u result=%d engine_type=%u",
		      __entry->queue, __entry->index, __entry->result, __entry->engine_type));
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
