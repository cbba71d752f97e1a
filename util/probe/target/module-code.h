/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which of a module's code the kernel will not probe, as the module's file shows. The kernel takes
 * any probe for a module that is not loaded, and when it loads only logs those that it drops.
 */
#pragma once

#include "probe/target/target.h"

/* Whether @address is in the __init code of a module that has finished loading. */
bool module_code__is_freed(const struct probe_target *target, u64 address);
/* Why the kernel will refuse a probe there, as a constant; NULL if it will not, or for no module.
 */
const char *module_code__refusal_reason(const struct probe_target *target, u64 address);
