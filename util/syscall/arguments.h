/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The text of a call's arguments and result. All of it is safe for a terminal. */
#pragma once

#include "syscall/call.h"

/* Such as 'dfd: CWD, filename: "a", flags: RDONLY'. */
void call__print_arguments(const struct call *call, struct buf *out);
/* Such as "3" or "-1 ENOENT (No such file or directory)". */
void call__print_result(const struct call *call, struct buf *out);
/* Whether one of its strings has not been read so far. */
bool call__lacks_string(const struct call *call);
/* Such as "127.0.0.1:80", not escaped. Returns false for a family that it does not know. */
bool socket_address__print(struct cursor address, struct buf *out);
