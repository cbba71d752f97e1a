/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fills a plan from the command line, before any probe is placed. */
#pragma once

#include "analysis/latency/plan.h"

/* These have the form of an option's callback. */
struct error *latency_specs__add_function(void *plan, const char *text);
struct error *latency_specs__set_from(void *plan, const char *text);
struct error *latency_specs__set_to(void *plan, const char *text);

/* Checks the command line, and adds to each spec the values that --by needs. */
struct error *latency_specs__complete(struct latency_plan *plan);
