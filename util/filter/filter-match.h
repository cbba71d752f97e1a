/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A filter in the kernel's syntax, applied here to records whose values the kernel has not seen. */
#pragma once

#include "base/error.h"
#include "tracepoint/format.h"

struct filter_node;

/* The result is in @arena, and points to the tracepoint's fields. */
struct error *filter_match__compile(const struct tracepoint *tracepoint, const char *filter,
				    struct arena *arena, const struct filter_node **root);
bool filter_match__holds(const struct filter_node *node, struct cursor raw);
