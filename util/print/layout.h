/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The lines of one group of a table, for the text report and for the browser. It starts zeroed
 * except for its first group of members.
 */
#pragma once

#include "profile/table.h"

#define LEVEL_INDENT 3

struct layout {
	struct table *table;
	const char *separator; /* between columns, which are then not padded; or NULL */
	bool colour;
	const u32_vec *fixed_widths; /* as in struct table_text_options */

	u32 event;	/* the table's leader */
	u32 level;	/* in a hierarchy, that of the row that is laid out */
	u32_vec widths; /* by column; 0 for one that is left out */
	struct buf cell;
};

#define AUTO_LAYOUT GUARD(layout__free)

/* Makes the columns fit these rows of the table that @event leads. */
void layout__measure(struct layout *layout, u32 event, const row_vec *rows);
/* These append a line without its end. @lead goes before the first column. */
void layout__summary(const struct layout *layout, struct buf *out);
void layout__titles(struct layout *layout, const char *lead, struct buf *out);
void layout__rules(struct layout *layout, const char *lead, struct buf *out);
/* In a hierarchy, the caller sets ->level first. */
void layout__row(struct layout *layout, const struct row *row, const char *lead, struct buf *out);
void layout__free(struct layout *layout);

/* Appends the name of the event that leads a table, or of its group. */
void layout__events(const struct table *table, u32 event, struct buf *out);
