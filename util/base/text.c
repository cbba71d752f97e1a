// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <math.h>

#include "base/utf8.h"

#define NO_BREAK_SPACE "\xc2\xa0"

bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && streq(text + length - tail, suffix);
}

const char *path__base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

const char *path__directory(struct arena *arena, const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? arena__copy(arena, path, slash - path) : ".";
}

char *text__lower(char *text)
{
	for (char *c = text; *c; c++)
		*c = (char)tolower((u8)*c);
	return text;
}

char *text__trim(char *text)
{
	while (isspace((u8)*text))
		text++;

	char *end = text + strlen(text);

	while (end > text && isspace((u8)end[-1]))
		*--end = '\0';
	return text;
}

char *text__clean_pasted(char *text)
{
	char *out = text;

	for (const char *in = text; *in;) {
		if (skip_prefix(in, NO_BREAK_SPACE, &in))
			*out++ = ' ';
		else if (!skip_prefix(in, UTF8_BOM, &in))
			*out++ = *in++;
	}
	*out = '\0';
	return text__trim(text);
}

char *text__next_line(char **rest)
{
	while (*rest && **rest) {
		char *line = *rest, *end = strchrnul(line, '\n');

		*rest = *end ? end + 1 : end;
		*end = '\0';
		if (starts_with(line, UTF8_BOM))
			line += strlen(UTF8_BOM);
		line = text__trim(line);
		if (*line)
			return line;
	}
	return NULL;
}

char *text__next_word(char **rest)
{
	char *word = *rest;

	while (isspace((u8)*word))
		word++;

	char *end = word;

	while (*end && !isspace((u8)*end))
		end++;
	*rest = *end ? end + 1 : end;
	*end = '\0';
	return *word ? word : NULL;
}

void text__split_list(struct arena *arena, const char *list, string_vec *items)
{
	char *rest = arena__strdup(arena, list);

	for (char *item; (item = strsep(&rest, ","));) {
		item = text__trim(item);
		if (*item)
			vec__push(items, item);
	}
}

static bool read_number(const char *text, u64 *value, char **end)
{
	bool hex = text[0] == '0' && tolower((u8)text[1]) == 'x';

	if (!isdigit((u8)*text))
		return false;
	errno = 0;
	*value = strtoull(text, end, hex ? 16 : 10);
	return !errno;
}

bool text__to_u64(const char *text, u64 *value)
{
	char *end;

	return read_number(text, value, &end) && !*end;
}

bool text__to_size(const char *text, u64 *bytes)
{
	static const char units[] = "BKMGT";
	char *end;

	if (!read_number(text, bytes, &end))
		return false;
	end += strspn(end, " ");
	if (!*end)
		return true;

	const char *unit = strchr(units, toupper((u8)*end++));

	if (!unit || (*end && (unit == units || (strcasecmp(end, "B") && strcasecmp(end, "iB")))))
		return false;
	return !__builtin_mul_overflow(*bytes, 1ULL << (10 * (unit - units)), bytes);
}

#define SECOND 1000000000ULL

bool text__to_duration(const char *text, u64 *nanoseconds)
{
	static const struct {
		const char *name;
		u64 nanoseconds;
	} units[] = { { "ns", 1 },
		      { "us", 1000 },
		      { "µs", 1000 },
		      { "ms", 1000000 },
		      { "s", SECOND },
		      { "m", 60 * SECOND },
		      { "h", 3600 * SECOND },
		      { "d", 86400 * SECOND },
		      { "w", 604800 * SECOND } };
	double fraction = 0;
	char *end;

	if (!read_number(text, nanoseconds, &end))
		return false;
	if (*end == '.' && isdigit((u8)end[1]))
		for (double digit = 0.1; isdigit((u8) * ++end); digit /= 10)
			fraction += digit * (*end - '0');
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (streq(end, units[i].name))
			return !__builtin_mul_overflow(*nanoseconds, units[i].nanoseconds,
						       nanoseconds) &&
			       !__builtin_add_overflow(
				       *nanoseconds,
				       llround(fraction * (double)units[i].nanoseconds),
				       nanoseconds);
	return !*end && !*nanoseconds && !fraction;
}

bool glob__is_pattern(const char *text)
{
	return strpbrk(text, "*?[");
}

bool glob__matches(const char *pattern, const char *text)
{
	return fnmatch(pattern, text, 0) == 0;
}

int text__compare_pointers(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}
