// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/stable-names.h"

#include <ctype.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define SEPARATORS "-_.+~ "
/* As git abbreviates one. */
#define SHORTEST_HASH 7

static size_t without_suffix(const char *name, size_t length, const char *suffix)
{
	size_t size = strlen(suffix);

	return length > size && !memcmp(name + length - size, suffix, size) ? length - size :
									      length;
}

static size_t without_any(const char *name, size_t length, const char *const *suffixes)
{
	for (; *suffixes; suffixes++)
		if (without_suffix(name, length, *suffixes) < length)
			return without_suffix(name, length, *suffixes);
	return length;
}

/* The names of Go, Java and Zig have dots of their own, as in main.part.String and main.init.0. */
static size_t without_last_mark(const char *name, size_t length)
{
	static const char *const numbered[] = {
		".isra.",     ".constprop.", ".part.",	".cold.",	 ".llvm.",
		".lto_priv.", ".__uniq.",    ".clone.", ".specialized.", ".localalias.",
		".bolt.org.", "__anon_",     NULL
	};
	static const char *const plain[] = { ".cold",	 ".warm",    ".localalias", ".cfi",
					     ".argelim", ".argprom", ".retelim",    NULL };
	size_t stem = length;

	while (stem && isdigit((u8)name[stem - 1]))
		stem--;
	if (stem == length)
		return without_any(name, length, plain);

	size_t shorter = without_any(name, stem, numbered);

	/* A link-time optimiser numbers the static functions of one name. */
	if (shorter == stem && stem > 1 && name[stem - 1] == '.' && !memchr(name, '.', stem - 1))
		return stem - 1;
	return shorter < stem ? shorter : length;
}

/* Node and Python put the path of a function's script after its name, and Node its line too. */
static const char *find_script(const char *name)
{
	if (starts_with(name, "py::"))
		return strstr(name, ":/");
	if (!starts_with(name, "JS:") && !starts_with(name, "LazyCompile:"))
		return NULL;
	return strstr(name, " /") ?: strstr(name, " file://");
}

size_t stable_name__function_length(const char *name)
{
	const char *version = strchr(name, '@'), *script = find_script(name);

	if (script)
		return script - name;

	size_t length =
		version && version > name && !streq(version, "@plt") && !strpbrk(name, " /(") ?
			(size_t)(version - name) :
			strlen(name);

	for (size_t shorter; (shorter = without_last_mark(name, length)) < length;)
		length = shorter;
	return length;
}

static bool is_version(const char *word, size_t length)
{
	size_t start = *word == 'v' || *word == 'g' || *word == 'r';

	return isdigit((u8)*word) || (start && isdigit((u8)word[1])) ||
	       (length - start >= SHORTEST_HASH &&
		strspn(word + start, DIGITS "abcdef") >= length - start);
}

bool stable_name__is_library(const char *name)
{
	return ends_with(name, ".so") || strstr(name, ".so.");
}

void stable_name__binary(const char *name, struct buf *out)
{
	const char *word = name;

	for (size_t length; *word; word += length + strspn(word + length, SEPARATORS)) {
		length = strcspn(word, SEPARATORS);
		if (word == name)
			buf__add(out, word, length);
		else if (!is_version(word, length))
			buf__add(out, word - 1, length + 1);
	}
}
