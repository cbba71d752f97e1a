/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel leaves many enumerators in its print formats as names, which no reader of a recording
 * could look up. Their values are taken from the running kernel's BTF.
 */
#pragma once

#include "data/tracing.h"

/* Replaces the formats that it can improve with copies in @arena. */
void format_enums__resolve(struct tracing_source *source, struct arena *arena);
