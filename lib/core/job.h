/* SPDX-License-Identifier: MIT */
/* Joining and leaving a job. Both return 0 or an error that they have reported. */
#ifndef CORE_JOB_H
#define CORE_JOB_H

#include "core/instance.h"

/* With no @attr, the launcher and the settings describe the job. */
int job_join(unsigned int flags, aclshmemx_init_attr_t *attr);
/* Releases the instance whatever the result. */
int job_leave(struct instance *instance, const char *call);
_Noreturn void job_exit(struct instance *instance, int status);

#endif
