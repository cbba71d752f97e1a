/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Small string helpers. Results point into their input unless they say otherwise. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

static inline bool streq(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool skip_prefix(const char *text, const char *prefix, const char **rest)
{
	if (!starts_with(text, prefix))
		return false;
	*rest = text + strlen(prefix);
	return true;
}

static inline const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

bool ends_with(const char *text, const char *suffix);
const char *path__base(const char *path);
/* A copy, in @arena, of all before the last slash; "." if there is none. */
const char *path__directory(struct arena *arena, const char *path);

/* Changes it to lower case, in place. */
char *text__lower(char *text);
/* Cuts white space from both ends, in place. */
char *text__trim(char *text);
/* Trims pasted text in place, drops byte order marks, and turns U+00A0 into a space. */
char *text__clean_pasted(char *text);
/*
 * Cuts the next line that is not blank off *@rest, in place and trimmed, or returns NULL. A byte
 * order mark and carriage returns are dropped.
 */
char *text__next_line(char **rest);
/* Cuts the next word off *@rest, in place, or returns NULL. */
char *text__next_word(char **rest);
/* Appends the trimmed, non-empty items of a comma-separated list, copied into @arena. */
void text__split_list(struct arena *arena, const char *list, string_vec *items);

/* The whole of @text as a decimal or 0x number. */
bool text__to_u64(const char *text, u64 *value);
/* A number of bytes, with an optional unit B, K, M, G or T in powers of 1024. */
bool text__to_size(const char *text, u64 *bytes);

/* A number, which may have decimals, with a unit: ns, us, ms, s, m, h, d or w. */
bool text__to_duration(const char *text, u64 *nanoseconds);

bool glob__is_pattern(const char *text);
bool glob__matches(const char *pattern, const char *text);

/* For sorting a string_vec. */
int text__compare_pointers(const void *a, const void *b);
