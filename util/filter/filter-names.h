/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns the names of members, of enums' values and of errors in a filter into what the kernel has.
 */
#pragma once

#include "base/error.h"
#include "probe-fields/probe-field.h"

/* The length of the word, the quoted text or the single character that @text starts with. */
size_t filter__token_length(const char *text);
/* Replaces *@filter by one in @arena. @labels may be NULL. */
struct error *filter_names__resolve(const probe_field_vec *fields, const char *labels,
				    struct arena *arena, const char **filter);
