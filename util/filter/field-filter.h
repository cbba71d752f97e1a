/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel sees only the bits of a probe's floats, signed bit fields and char arrays. This turns
 * a filter's comparisons of those into comparisons of their bits.
 */
#pragma once

#include "event/selection.h"

/* Replaces *@filter, if need be, by one in @arena. */
struct error *field_filter__translate(const struct tracefs *tracefs,
				      const struct event_options *options, const char *name,
				      struct arena *arena, const char **filter);
/* Whether it names @field, with or without the tag of probe-fields/probe-field.h. */
bool field_filter__reads(const char *filter, const char *field);
