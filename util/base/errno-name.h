/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names of error numbers, with those that the kernel keeps to itself. */
#pragma once

#define MAX_ERRNO 4095

/* Such as "ENOENT" for 2, or NULL. */
const char *errno__name(int number);
/* The number of such a name, or 0. */
int errno__number(const char *name);
/* Such as "No such file or directory", or NULL if the C library has none. */
const char *errno__description(int number);
