/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The annotate browser: the instructions and source of one function. */
#pragma once

#include "annotate/annotation.h"
#include "ui/screen.h"

/* Shows the function that a location is in until the user leaves it. Fails if it cannot be read. */
struct error *annotate_browser__run(struct screen *screen, struct table *table, u32 event,
				    u32 location, const struct annotation_options *options);
