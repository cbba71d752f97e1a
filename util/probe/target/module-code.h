/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Predicts from a module's file where the kernel will refuse a kprobe. For a module that is not
 * loaded the kernel accepts any kprobe, and at load time only logs those that it drops.
 */
#pragma once

#include "probe/target/target.h"

/* Whether @address is in the __init code of a module that has finished loading. */
bool module_code__is_freed(const struct probe_target *target, u64 address);
/* Why the kernel will refuse a kprobe there, as a static string. NULL if it will not. */
const char *module_code__refusal_reason(const struct probe_target *target, u64 address);
