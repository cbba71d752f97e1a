// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/suggest.h"

#include <ctype.h>

#include "base/text.h"

#define MAX_LENGTH 127

/* Levenshtein distance, with a transposition as one edit. Stops early once past @limit. */
static size_t edit_distance(const char *a, size_t a_len, const char *b, size_t b_len, size_t limit)
{
	size_t rows[3][MAX_LENGTH + 1];

	for (size_t j = 0; j <= b_len; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_len; i++) {
		size_t *row = rows[i % 3], *above = rows[(i - 1) % 3], least = row[0] = i;

		for (size_t j = 1; j <= b_len; j++) {
			size_t change = tolower((u8)a[i - 1]) != tolower((u8)b[j - 1]);

			row[j] = min(above[j - 1] + change, min(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = min(row[j], rows[(i - 2) % 3][j - 2] + 1);
			least = min(least, row[j]);
		}
		if (least > limit)
			return least;
	}
	return rows[a_len % 3][b_len];
}

static void clear_names(struct suggestions *near)
{
	while (near->count)
		free(near->names[--near->count]);
}

void suggestions__consider(struct suggestions *near, const char *name)
{
	size_t typed = strlen(near->typed), length = strlen(name);
	size_t limit = min(typed / 3 + 1, 3), distance = SIZE_MAX;

	if (max(typed, length) <= MAX_LENGTH && max(typed, length) - min(typed, length) <= limit)
		distance = edit_distance(near->typed, typed, name, length, limit);
	/* A name that contains the typed one ranks after every near miss, the shortest first. */
	if (distance > limit) {
		if (typed < 3 || !strstr(name, near->typed))
			return;
		distance = limit + length - typed;
	}
	if (near->count && distance > near->distance)
		return;
	if (distance < near->distance)
		clear_names(near);
	near->distance = distance;
	for (size_t i = 0; i < near->count; i++)
		if (streq(near->names[i], name))
			return;
	if (near->count < SUGGESTIONS_MAX)
		near->names[near->count++] = xstrdup(name);
}

struct error *suggestions__offer(struct suggestions *near, const char *prefix, struct error *err)
{
	for (size_t i = 0; i < near->count; i++) {
		bool last = i + 1 == near->count;
		const char *separator = !i ? "; did you mean" : last ? " or" : ",";

		error__append(err, "%s '%s%s'%s", separator, prefix, near->names[i],
			      last ? "?" : "");
	}
	clear_names(near);
	return err;
}
