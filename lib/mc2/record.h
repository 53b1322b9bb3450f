/* SPDX-License-Identifier: MIT */
/* What makes tiling records valid, for the code that writes them and the client that reads them. */
#ifndef MC2_RECORD_H
#define MC2_RECORD_H

#include "aclshmem/mc2.h"

/* Each logs what is wrong under the name @call. */
bool mc2_text_is_valid(const char *text, const char *what, const char *call);
bool mc2_header_is_valid(const aclshmemx_mc2_init_tiling_t *header, const char *call);
bool mc2_record_is_valid(const aclshmemx_mc2_cc_tiling_t *record, const char *call);

#endif
