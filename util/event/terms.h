/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The events that are more than a name: PMU/TERMS/, NAME/TERMS/, rHEX and mem:ADDRESS. */
#pragma once

#include "event/selection.h"

#define MODIFIERS "ukhIGHpPSDeW"

/* @pmu is NULL for an event that the kernel defines, which takes only the common terms. */
struct error *event_terms__apply(struct selection *selection, struct event *event, const char *pmu,
				 const char *terms);

bool event_terms__parse_raw(const char *name, struct perf_event_attr *attr);
/* Parses ADDRESS[/LENGTH][:ACCESS] off *@rest, which is left at any modifiers or NULL. */
struct error *event_terms__parse_breakpoint(char **rest, struct perf_event_attr *attr);
/* TOOL_NONE if it is none of the times of stat. */
enum tool_event event_terms__find_tool(const char *name);
/* A hardware, software or cache event that the kernel knows by a number. */
bool event_terms__find_generic(const char *name, struct perf_event_attr *attr);
