/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Formats a kprobe fetch of a module's variable. @SYMBOL cannot name a module: the kernel takes the
 * first symbol of that name, in vmlinux and then in the modules from the newest on. It looks the
 * symbol up when the kprobe is added, and again whenever the probed module is loaded.
 */
#pragma once

#include "probe/target/target.h"

/* Appends a load from @offset bytes after the module's address @variable. */
struct error *module_data__format_fetch(struct probe_target *target, u64 variable, s64 offset,
					struct buf *out);
/* The same for a variable that the module imports. */
struct error *module_data__format_import(struct probe_target *target, const char *name, s64 offset,
					 struct buf *out);

/* Whether a probe's @arguments hold an address that is good for one load of its module only. */
bool module_data__is_by_address(const char *arguments);
/* Whether each such address is from the present load of @module. */
bool module_data__is_current(const char *module, const char *arguments);
