// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/operands.h"

#include <glob.h>

#include "base/hashmap.h"
#include "data/format.h"
#include "data/input.h"
#include "io/file.h"

static bool is_directory_format(const char *path, struct arena *arena)
{
	return file__exists(arena__printf(arena, "%s/" DIRECTORY_DATA, path));
}

/*
 * NAME.old is what record found in its way, and NAME.tar.bz2 the binaries of NAME. What is named
 * like a recording is taken even if it is damaged, and so reported.
 */
static bool is_run(const char *path, struct arena *arena)
{
	const char *name = path__base(input__uncompressed_name(path, arena));

	if (*name == '.' || ends_with(name, ".old") || input__archived_name(path, arena))
		return false;
	return ends_with(name, ".data") || ends_with(name, ".tar") ||
	       glob__matches("*.data.[0-9]*", name) || input__kind(path) != INPUT_OTHER ||
	       is_directory_format(path, arena);
}

static struct error *add_path(const char *path, struct arena *arena, string_vec *paths)
{
	AUTO_VEC string_vec names = {};
	size_t before = paths->len;
	struct stat st;

	if (stat(path, &st) || !S_ISDIR(st.st_mode) || is_directory_format(path, arena)) {
		vec__push(paths, arena__strdup(arena, path));
		return NULL;
	}
	TRY(file__list_directory(path, arena, &names));
	vec__for_each(name, &names) {
		const char *child = arena__printf(arena, "%s%s%s", path,
						  ends_with(path, "/") ? "" : "/", *name);

		if (is_run(child, arena))
			vec__push(paths, child);
	}
	return paths->len > before ? NULL : error__new("the folder %s holds no recording", path);
}

static struct error *add_pattern(const char *pattern, struct arena *arena, string_vec *paths)
{
	GUARD(globfree) glob_t found = {};

	if (file__exists(pattern) || !glob__is_pattern(pattern))
		return add_path(pattern, arena, paths);
	if (glob(pattern, GLOB_ERR, NULL, &found))
		return error__new("no recording matches '%s'", pattern);
	for (size_t i = 0; i < found.gl_pathc; i++)
		TRY(add_path(found.gl_pathv[i], arena, paths));
	return NULL;
}

/* A run that counted twice would make the noise look smaller than it is. */
static struct error *check_distinct(const string_vec *paths)
{
	AUTO_HASHMAP struct hashmap seen = {};
	struct stat st;

	vec__for_each(path, paths) {
		if (streq(*path, "-") && paths->len > 1)
			return error__usage("standard input cannot be one of several runs");
		if (stat(*path, &st))
			continue;
		if (hashmap__get(&seen, file__key(&st)))
			return error__usage("%s is named twice on one side", *path);
		hashmap__set(&seen, file__key(&st), true);
	}
	return NULL;
}

static struct error *expand(const char *operand, struct arena *arena, string_vec *paths)
{
	AUTO_VEC string_vec items = {};

	if (strchr(operand, ',') && !file__exists(operand))
		text__split_list(arena, operand, &items);
	if (!items.len)
		vec__push(&items, operand);
	vec__for_each(item, &items)
		TRY(add_pattern(*item, arena, paths));
	return check_distinct(paths);
}

struct error *diff_operands__choose(struct diff_operands *operands, const char **args,
				    const char *usual)
{
	const char *newest = args[0] ?: usual;
	size_t streams = 0;

	TRY(newest ? NULL : input__choose("kperf diff " INPUT_DEFAULT, &newest));
	if (!args[0] && streq(newest, "-"))
		return error__usage("a recording is on standard input; use 'kperf diff OLD -'");
	if (!args[0] || !args[1])
		vec__push(&operands->all, { .text = arena__printf(&operands->arena, "%s.old",
								  usual ?: INPUT_DEFAULT) });
	if (!args[0])
		vec__push(&operands->all, { .text = newest });
	for (; *args; args++)
		vec__push(&operands->all, { .text = *args });
	vec__for_each(operand, &operands->all) {
		if (streq(operand->text, "-") && streams++)
			return error__usage("only one recording can come from standard input");
		TRY(expand(operand->text, &operands->arena, &operand->paths));
	}
	return NULL;
}

struct error *diff_operands__share_times(struct diff_operands *operands, const char *times)
{
	char *rest = times ? arena__strdup(&operands->arena, times) : NULL;
	const char *part = NULL;

	vec__for_each(operand, &operands->all)
		operand->times = part = rest ? strsep(&rest, ":") : part;
	if (rest)
		return error__usage("--time has more parts than the %zu recordings: '%s'",
				    operands->all.len, times);
	return NULL;
}

void diff_operands__free(struct diff_operands *operands)
{
	vec__for_each(operand, &operands->all)
		vec__free(&operand->paths);
	vec__free(&operands->all);
	arena__free(&operands->arena);
}
