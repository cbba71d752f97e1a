/* SPDX-License-Identifier: GPL-2.0-or-later */
/* "c2c report": the cache lines that CPUs take from each other, and the code that does it. */
#pragma once

#include "analysis/c2c/options.h"

/* An option's callback, which takes the struct c2c_options. */
struct error *c2c__parse_coalesce(void *options, const char *text);
struct error *c2c__report(struct session *session, struct c2c_options options, bool pages);
