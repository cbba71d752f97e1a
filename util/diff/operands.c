// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/operands.h"

#include "io/file.h"
#include "reader/input.h"
#include "series/paths.h"

/* A run that counted twice would make the noise look smaller than it is. */
static struct error *check_distinct(string_vec *paths)
{
	vec__for_each(path, paths)
		if (streq(*path, "-") && paths->len > 1)
			return error__usage("standard input cannot be one of several runs");

	const char *repeated = series_paths__drop_repeats(paths);

	return repeated ? error__usage("%s is named twice on one side", repeated) : NULL;
}

static struct error *expand(const char *operand, struct arena *arena, string_vec *paths)
{
	AUTO_VEC string_vec items = {};

	if (strchr(operand, ',') && !file__exists(operand))
		text__split_list(arena, operand, &items);
	if (!items.len)
		vec__push(&items, operand);
	vec__for_each(item, &items)
		TRY(series_paths__expand(*item, arena, paths));
	return NULL;
}

static struct error *check_sides(struct diff_operands *operands)
{
	size_t streams = 0;

	vec__for_each(operand, &operands->all) {
		if (streq(operand->text, "-") && streams++)
			return error__usage("only one recording can come from standard input");
		TRY(check_distinct(&operand->paths));
	}
	return NULL;
}

struct error *diff_operands__choose(struct diff_operands *operands, const char **args,
				    const char *usual)
{
	const char *newest = args[0] ?: usual;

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
	vec__for_each(operand, &operands->all)
		TRY(expand(operand->text, &operands->arena, &operand->paths));
	return check_sides(operands);
}

struct error *diff_operands__take_inputs(struct diff_operands *operands, const string_vec *inputs)
{
	vec__for_each(input, inputs) {
		if (!*input) {
			vec__push(&operands->all, { .text = input[1] });
			continue;
		}

		struct diff_operand *operand = vec__last(&operands->all);

		if (input[-1] && !input[-2])
			operand->text = arena__printf(&operands->arena, "%s ...", operand->text);
		TRY(expand(*input, &operands->arena, &operand->paths));
	}
	if (operands->all.len < 2)
		return error__usage("each -i names one side, so there must be two or more");
	return check_sides(operands);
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
