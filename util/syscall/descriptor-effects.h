/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the system calls do to a process's descriptors. */
#pragma once

#include "syscall/call.h"

/* NULL for a call that changes no name. */
const struct descriptor_effect *descriptor_effect__of(const char *call);

/*
 * A descriptor is forgotten when a call starts to close it, since another thread may get its number
 * before that call returns. It is named when the call that opens it has returned. Both may replace
 * *@table by a copy that is not shared.
 */
void descriptors__enter(struct descriptor_table **table, const struct call *call);
void descriptors__return(struct descriptor_table **table, const struct call *call);
/* The table of the task that @parent makes. Its ->syscall is NULL if that call was not seen. */
struct descriptor_table *descriptors__inherit(struct descriptor_table *table,
					      const struct call *parent, bool is_thread);
void descriptors__exec(struct descriptor_table **table, u64 time);
