/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Resolves the kernel addresses that a tracepoint's print format shows with %pS and the like. */
#pragma once

#include "tracepoint/value.h"

/* A kernel_resolver, whose context is a struct resolver. Its locations own the names. */
struct kernel_symbol kernel_symbol__resolve(void *context, u64 address);
