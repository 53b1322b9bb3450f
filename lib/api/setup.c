// SPDX-License-Identifier: MIT
#include "aclshmem/setup.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/descriptors.h"
#include "core/job.h"

int aclshmem_init(void)
{
	return job_join(0, NULL);
}

int aclshmemx_init_attr(aclshmemx_bootstrap_t flags, aclshmemx_init_attr_t *attr)
{
	if (!attr)
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: attr is NULL", __func__);
	return job_join(flags, attr);
}

int aclshmemx_init_status(void)
{
	return instance_is_live(instance_current()) ? ACLSHMEM_STATUS_IS_INITIALIZED :
						      ACLSHMEM_STATUS_NOT_INITIALIZED;
}

int aclshmemx_get_uniqueid(aclshmemx_uniqueid_t *uid)
{
	if (!uid)
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: uid is NULL", __func__);
	descriptors_reserve_standard();
	return bootstrap_unique_id(uid);
}

int aclshmemx_set_attr_uniqueid_args(int my_pe, int n_pes, int64_t local_mem_size,
				     aclshmemx_uniqueid_t *uid, aclshmemx_init_attr_t *attr)
{
	if (!uid || !attr)
		return error_report(ACLSHMEM_INVALID_PARAM, "%s: %s is NULL", __func__,
				    uid ? "attr" : "uid");
	if ((uint64_t)local_mem_size > ACLSHMEM_MAX_LOCAL_SIZE)
		return error_report(ACLSHMEM_INVALID_VALUE,
				    "%s: local_mem_size %" PRId64 " is not from 0 to 40 GiB",
				    __func__, local_mem_size);
	if (n_pes > ACLSHMEM_MAX_PES || my_pe >= ACLSHMEM_MAX_PES)
		return error_report(ACLSHMEM_INVALID_VALUE,
				    "%s: my_pe %d of n_pes %d is past the limit of %d PEs",
				    __func__, my_pe, n_pes, ACLSHMEM_MAX_PES);
	attr->my_pe = my_pe;
	attr->n_pes = n_pes;
	attr->local_mem_size = local_mem_size;
	attr->comm_args = uid;
	return 0;
}

int aclshmem_finalize(void)
{
	struct instance *instance = instance_current();

	return instance_is_live(instance) ? job_leave(instance, __func__) : 0;
}

int aclshmemx_finalize(uint64_t instance_id)
{
	struct instance *instance = instance_find(instance_id);

	if (!instance)
		return error_report(ACLSHMEM_INNER_ERROR, "%s: there is no instance %" PRIu64,
				    __func__, instance_id);
	return instance_is_live(instance) ? job_leave(instance, __func__) : instance_select(0);
}

void aclshmem_global_exit(int status)
{
	struct instance *instance = instance_request(__func__);

	if (instance)
		job_exit(instance, status);
}

aclshmem_instance_ctx *aclshmemx_instance_ctx_get(void)
{
	return &instance_current()->ctx;
}

int aclshmemx_instance_ctx_set(uint64_t instance_id)
{
	return instance_select(instance_id);
}

void aclshmem_info_get_version(int *major, int *minor)
{
	if (!major || !minor)
		return;
	*major = ACLSHMEM_MAJOR_VERSION;
	*minor = ACLSHMEM_MINOR_VERSION;
}

void aclshmem_info_get_name(char *name)
{
	if (name)
		snprintf(name, ACLSHMEM_MAX_NAME_LEN, "ACLSHMEM v%d.%d.%d",
			 ACLSHMEM_VENDOR_MAJOR_VER, ACLSHMEM_VENDOR_MINOR_VER,
			 ACLSHMEM_VENDOR_PATCH_VER);
}

const char *aclshmemx_backend(void)
{
	struct instance *instance = instance_current();

	return instance_is_live(instance) ? instance->backend.ops->name : "none";
}

int32_t aclshmemx_set_conf_store_tls(bool enable, const char *info, uint32_t len)
{
	return bootstrap_set_tls(enable, info, len);
}

int32_t aclshmemx_set_config_store_tls_key(const char *key, uint32_t key_len, const char *password,
					   uint32_t password_len, aclshmem_decrypt_handler decrypt)
{
	return bootstrap_set_tls_key(key, key_len, password, password_len, decrypt);
}
