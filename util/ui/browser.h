/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The interactive views of a table. Each takes over the terminal until the user leaves. */
#pragma once

#include "annotate/annotation.h"
#include "print/view.h"
#include "ui/screen.h"

/* Fails if this build has no browser. */
struct error *browser__check(void);
/* Starts on the table. @live is NULL except in top. */
struct error *browser__run(struct view *view, const struct annotation_options *options,
			   struct live_source *live);
/* Shows only the function that a location is in, for the table that @event leads. */
struct error *browser__annotate(struct view *view, u32 event, u32 location,
				const struct annotation_options *options);
