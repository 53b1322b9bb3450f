/* SPDX-License-Identifier: MIT */
#ifndef BASE_SIZE_H
#define BASE_SIZE_H

/* Reads "512m", "1.5 GiB" and the like, whatever the program's locale. Returns -1 for other text. */
double size_parse(const char *text);

#endif
