// SPDX-License-Identifier: MIT
/* Every device is this machine, so these calls only keep the state that programs can ask for. */
#include <stdatomic.h>

#include "api/acl.h"

static atomic_bool initialised;
static atomic_int current_device = -1;

aclError aclInit(const char *config)
{
	(void)config;
	return atomic_exchange(&initialised, true) ? ACL_ERROR_REPEAT_INITIALIZE : ACL_SUCCESS;
}

aclError aclFinalize(void)
{
	initialised = false;
	return ACL_SUCCESS;
}

static aclError check_device(const char *call, int32_t device)
{
	if (device >= 0)
		return ACL_SUCCESS;
	return error_report(ACL_ERROR_RT_INVALID_DEVICEID, "%s: device %d is negative", call,
			    device);
}

aclError aclrtSetDevice(int32_t device)
{
	aclError error = check_device(__func__, device);

	if (!error)
		current_device = device;
	return error;
}

aclError aclrtResetDevice(int32_t device)
{
	aclError error = check_device(__func__, device) ?: aclrtSynchronizeStream(NULL);

	if (!error)
		atomic_compare_exchange_strong(&current_device, &device, -1);
	return error;
}

aclError aclrtGetDevice(int32_t *device)
{
	int32_t current = current_device;

	if (!device)
		return acl_null(__func__, "device");
	if (current < 0)
		return ACL_ERROR_RT_CONTEXT_NULL;
	*device = current;
	return ACL_SUCCESS;
}

aclError aclrtDeviceEnablePeerAccess(int32_t device, uint32_t flags)
{
	(void)flags;
	return check_device(__func__, device);
}

const char *aclrtGetSocName(void)
{
	return "CPU";
}
