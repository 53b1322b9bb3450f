/* SPDX-License-Identifier: MIT */
/* Starting and ending a job, and instances. */
#ifndef ACLSHMEM_SETUP_H
#define ACLSHMEM_SETUP_H

#include "types.h"

#define ACLSHMEM_MAX_NAME_LEN 256
#define ACLSHMEM_MAX_IP_PORT_LEN 64
#define ACLSHMEM_UNIQUE_ID_INNER_LEN 124
#define ACLSHMEM_UNIQUEID_VERSION 65672
#define DEFAULT_TIMEOUT 120 /* seconds */

ACLSHMEMX_ENUM(aclshmemx_bootstrap_t, unsigned int){
	ACLSHMEMX_INIT_WITH_DEFAULT = 1,
	ACLSHMEMX_INIT_WITH_MPI = 2,
	ACLSHMEMX_INIT_WITH_UNIQUEID = 8,
	ACLSHMEMX_INIT_MAX = 0x80000000,
};

typedef enum aclshmemx_init_status_t {
	ACLSHMEM_STATUS_NOT_INITIALIZED,
	ACLSHMEM_STATUS_SHM_CREATED,
	ACLSHMEM_STATUS_IS_INITIALIZED,
	ACLSHMEM_STATUS_INVALID = INT_MAX,
} aclshmemx_init_status_t;

typedef enum data_op_engine_type_t {
	ACLSHMEM_DATA_OP_MTE = 1,
	ACLSHMEM_DATA_OP_SDMA = 2,
	ACLSHMEM_DATA_OP_ROCE = 4,
	ACLSHMEM_DATA_OP_UDMA = 8,
	ACLSHMEM_DATA_OP_MAX = 8,
} data_op_engine_type_t;

ACLSHMEMX_ENUM(aclshmem_transport_t, uint8_t){
	ACLSHMEM_TRANSPORT_MTE = 1,
	ACLSHMEM_TRANSPORT_ROCE = 2,
	ACLSHMEM_TRANSPORT_SDMA = 4,
	ACLSHMEM_TRANSPORT_UDMA = 8,
};

typedef struct aclshmem_init_optional_attr_t {
	int version;
	data_op_engine_type_t data_op_engine_type;
	uint32_t shm_init_timeout;
	uint32_t shm_create_timeout;
	uint32_t control_operation_timeout;
	int32_t sockFd;
} aclshmem_init_optional_attr_t;

/* clang-format off */
#define ACLSHMEMX_OPTIONAL_ATTR_INITIALIZER \
	{ 65560, ACLSHMEM_DATA_OP_MTE, DEFAULT_TIMEOUT, DEFAULT_TIMEOUT, DEFAULT_TIMEOUT, 0 }
#define ACLSHMEMX_INIT_ATTR_INITIALIZER \
	{ 0, 0, { 0 }, 0, ACLSHMEMX_OPTIONAL_ATTR_INITIALIZER, NULL, 0 }
#define ACLSHMEM_UNIQUEID_INITIALIZER { ACLSHMEM_UNIQUEID_VERSION, 0, 0, { 0 } }
/* clang-format on */

typedef struct aclshmemx_init_attr_t {
	int my_pe;
	int n_pes;
	char ip_port[ACLSHMEM_MAX_IP_PORT_LEN] ACLSHMEMX_DEFAULT({});
	uint64_t local_mem_size;
	aclshmem_init_optional_attr_t option_attr
		ACLSHMEMX_DEFAULT(ACLSHMEMX_OPTIONAL_ATTR_INITIALIZER);
	void *comm_args ACLSHMEMX_DEFAULT(nullptr);
	uint64_t instance_id ACLSHMEMX_DEFAULT(0);
} aclshmemx_init_attr_t;

typedef struct aclshmemx_uniqueid_t {
	int32_t version;
	int my_pe;
	int n_pes;
	char internal[ACLSHMEM_UNIQUE_ID_INNER_LEN];
} aclshmemx_uniqueid_t;

typedef struct aclshmem_instance_ctx {
	uint64_t id;
	void *instance;
} aclshmem_instance_ctx;

#ifdef __cplusplus
typedef int (*aclshmem_decrypt_handler)(const char *cipher, size_t cipher_len, char *plain,
					size_t &plain_len);
#else
typedef int (*aclshmem_decrypt_handler)(const char *cipher, size_t cipher_len, char *plain,
					size_t *plain_len);
#endif

ACLSHMEMX_BEGIN_DECLS

/**
 * aclshmem_init, aclshmemx_init_attr, aclshmemx_init_status - join a job
 *
 * Collective. Each call creates an instance, with its heap and world team, and makes it current.
 * Init is allowed again after finalize. The result is 0 or a negative error code.
 *
 * aclshmem_init() takes rank, size and rendezvous from aclshmem-run, torchrun or PMIx, and is a job
 * of one PE without a launcher. The heap has ACLSHMEM_HEAP_SIZE bytes.
 *
 * aclshmemx_init_attr() takes them from @attr, which C programs start from
 * ACLSHMEMX_INIT_ATTR_INITIALIZER. local_mem_size is rounded up to 2 MiB, and is at most 40 GiB.
 * control_operation_timeout bounds, in seconds, how long init, finalize and the heap calls wait for
 * other PEs. With ACLSHMEMX_INIT_WITH_DEFAULT, ip_port is tcp://HOST:PORT or tcp6://[ADDR]:PORT of
 * PE 0. With ACLSHMEMX_INIT_WITH_UNIQUEID, comm_args points to a unique id. With
 * ACLSHMEMX_INIT_WITH_MPI it points to an MPI_Comm, or is NULL for MPI_COMM_WORLD.
 *
 * aclshmemx_init_status() gives ACLSHMEM_STATUS_IS_INITIALIZED or ACLSHMEM_STATUS_NOT_INITIALIZED.
 */
ACLSHMEM_HOST_API int aclshmem_init(void);
ACLSHMEM_HOST_API int aclshmemx_init_attr(aclshmemx_bootstrap_t flags, aclshmemx_init_attr_t *attr);
ACLSHMEM_HOST_API int aclshmemx_init_status(void);

/**
 * aclshmemx_get_uniqueid, aclshmemx_set_attr_uniqueid_args - meet by a unique id
 *
 * The future PE 0 makes @uid and the program passes it to the others. It holds the job's secret.
 * aclshmemx_set_attr_uniqueid_args() sets four fields of @attr; it keeps a pointer to @uid.
 */
ACLSHMEM_HOST_API int aclshmemx_get_uniqueid(aclshmemx_uniqueid_t *uid);
ACLSHMEM_HOST_API int aclshmemx_set_attr_uniqueid_args(int my_pe, int n_pes, int64_t local_mem_size,
						       aclshmemx_uniqueid_t *uid,
						       aclshmemx_init_attr_t *attr);

/**
 * aclshmem_finalize, aclshmemx_finalize, aclshmem_global_exit - leave a job
 *
 * Finalize is collective. It waits for the instance's stream work and for the other PEs, then
 * releases the current instance, or the one named; instance 0 is then current. It releases the
 * instance even when it returns an error. With nothing initialised it returns 0.
 *
 * aclshmem_global_exit() ends every PE with @status, wherever it is, and does not return. Before
 * init it logs an error and returns.
 */
ACLSHMEM_HOST_API int aclshmem_finalize(void);
ACLSHMEM_HOST_API int aclshmemx_finalize(uint64_t instance_id);
ACLSHMEM_HOST_API void aclshmem_global_exit(int status);

/**
 * aclshmemx_instance_ctx_get, aclshmemx_instance_ctx_set - choose among instances
 *
 * Up to 255 instances besides instance 0 live side by side, each with its own PEs, heap and teams.
 * Every call acts on the current one. Setting it affects the whole process or, inside a launch, the
 * calling block. Stream work keeps the instance that was current when it was queued. An unknown
 * @instance_id gives ACLSHMEM_INNER_ERROR; 0 always exists.
 */
ACLSHMEM_HOST_API aclshmem_instance_ctx *aclshmemx_instance_ctx_get(void);
ACLSHMEM_HOST_API int aclshmemx_instance_ctx_set(uint64_t instance_id);

/**
 * aclshmem_info_get_version, aclshmem_info_get_name, aclshmemx_backend - describe the library
 *
 * @name has room for ACLSHMEM_MAX_NAME_LEN bytes. aclshmemx_backend() gives "device" or "memfd",
 * and "none" before init.
 */
ACLSHMEM_HOST_API void aclshmem_info_get_version(int *major, int *minor);
ACLSHMEM_HOST_API void aclshmem_info_get_name(char *name);
ACLSHMEM_HOST_API const char *aclshmemx_backend(void);

/**
 * aclshmemx_set_conf_store_tls, aclshmemx_set_config_store_tls_key - admit hosts by certificate
 *
 * Both apply to later inits, which then use TLS 1.3 between hosts or fail. @info is at most 10 KiB
 * of "key: value" pairs split by ';', with the keys tlsCaPath, tlsCaFile, tlsCert, tlsCrlPath and
 * tlsCrlFile. @key is the private key's text; @password and @decrypt may be NULL.
 */
ACLSHMEM_HOST_API int32_t aclshmemx_set_conf_store_tls(bool enable, const char *info, uint32_t len);
ACLSHMEM_HOST_API int32_t aclshmemx_set_config_store_tls_key(const char *key, uint32_t key_len,
							     const char *password,
							     uint32_t password_len,
							     aclshmem_decrypt_handler decrypt);

ACLSHMEMX_END_DECLS

#endif
