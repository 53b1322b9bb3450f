/* SPDX-License-Identifier: MIT */
/* What differs between C and C++, and between compilers. */
#ifndef ACLSHMEM_COMPILER_H
#define ACLSHMEM_COMPILER_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define ACLSHMEMX_BEGIN_DECLS extern "C" {
#define ACLSHMEMX_END_DECLS }
#define ACLSHMEMX_DEFAULT(...) = __VA_ARGS__
#define ACLSHMEMX_ENUM(name, type) enum name : type
#else
#define ACLSHMEMX_BEGIN_DECLS
#define ACLSHMEMX_END_DECLS
#define ACLSHMEMX_DEFAULT(...)
#define ACLSHMEMX_ENUM(name, type) \
	typedef type name;         \
	__extension__ enum name
#endif

#if __has_attribute(__noplt__)
#define ACLSHMEM_HOST_API __attribute__((__visibility__("default"), __noplt__))
#else
#define ACLSHMEM_HOST_API __attribute__((__visibility__("default")))
#endif

/* Always inlined and never emitted. Unlike a static function, the calls in inline.h may use it. */
#define ACLSHMEMX_HELPER extern __inline__ __attribute__((__gnu_inline__, __always_inline__))

/* Device functions and kernels are ordinary functions here. */
#define ACLSHMEM_DEVICE static inline
#define ACLSHMEM_GLOBAL
#define ACLSHMEM_GLOBAL_VECTOR

#endif
