// SPDX-License-Identifier: GPL-2.0-or-later
/* Command lines parse as perf's do. */
#include "unit.h"

#include "cli/command.h"

static struct parsed {
	bool all, raw, no_cache;
	unsigned int verbose;
	u64 frequency;
	const char *output, *list;
	string_vec events;
	const char *args[16];
} got;

static const struct option options[] = {
	OPT_FLAG('a', "all", &got.all, ""),
	OPT_FLAG('R', "raw", &got.raw, ""),
	OPT_FLAG('N', "no-cache", &got.no_cache, ""),
	OPT_COUNT('v', "verbose", &got.verbose, ""),
	OPT_NUMBER('F', "rate", &got.frequency, "n", ""),
	OPT_STRING('o', "output", &got.output, "file", ""),
	OPT_STRING('l', "list", &got.list, "glob", "", .fallback = "*"),
	OPT_LIST('e', "event", &got.events, "event", ""),
	{},
};

static struct error *parse_as(int operands, const char *line)
{
	static char words[200];
	char *rest = memcpy(words, line, strlen(line) + 1);
	const struct syntax syntax = { "test", options, .operands = operands };

	vec__free(&got.events);
	got = (struct parsed){};
	for (const char **arg = got.args; rest; arg++)
		*arg = strsep(&rest, " ");
	return command__parse(
		&(struct invocation){ "test", got.args, .globals = &(struct global_options){} },
		&syntax);
}

static struct error *parse(const char *line)
{
	return parse_as(OPERANDS_ANYWHERE, line);
}

TEST(letters_are_bundled)
{
	assert_ok(parse("-aRvvF99"));
	assert_true(got.all && got.raw);
	assert_int_equal(got.verbose, 2);
	assert_int_equal(got.frequency, 99);
}

TEST(a_value_is_attached_or_follows)
{
	const char *lines[] = {
		"-o-x", "-o -x", "-ao -x", "--output=-x", "--output -x", "--out -x"
	};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		assert_ok(parse(lines[i]));
		assert_string_equal(got.output, "-x");
		assert_null(got.args[0]);
	}
}

TEST(no_negates_in_both_directions)
{
	assert_ok(parse("-a --no-all -vv --no-verbose -N --cache"));
	assert_false(got.all || got.verbose || got.no_cache);
	assert_ok(parse("--no-cache"));
	assert_true(got.no_cache);
}

TEST(an_optional_value_falls_back)
{
	assert_ok(parse("-l -a"));
	assert_string_equal(got.list, "*");
	assert_true(got.all);
	assert_ok(parse("-l mine"));
	assert_string_equal(got.list, "mine");
}

TEST(a_list_keeps_every_use)
{
	assert_ok(parse("-e one --event=two"));
	assert_int_equal(got.events.len, 2);
	assert_string_equal(got.events.items[1], "two");
}

TEST(operands_mix_with_options_until_two_dashes)
{
	assert_ok(parse("- -a -- -R"));
	assert_true(got.all && !got.raw);
	assert_string_equal(got.args[0], "-");
	assert_string_equal(got.args[1], "-R");
	assert_null(got.args[2]);
}

TEST(a_command_ends_the_options)
{
	assert_ok(parse_as(OPERANDS_ARE_COMMAND, "-a ls -R --"));
	assert_false(got.raw);
	assert_string_equal(got.args[1], "-R");
	assert_string_equal(got.args[2], "--");
}

TEST(mistakes_are_explained)
{
	assert_error(parse("--ouptut x"), "did you mean '--output'");
	assert_error(parse("-output x"), "did you mean '--output'");
	assert_error(parse("--ra"), "ambiguous");
	assert_error(parse("-aZ"), "'-Z'");
	assert_error(parse("-o"), "needs a value");
	assert_error(parse("--all=yes"), "takes no value");
	assert_error(parse("-F -1"), "'-1'");
	assert_error(parse("--no-rate"), "cannot be negated");
	assert_error(parse_as(OPERANDS_NONE, "stray"), "'stray'");
}

RUN_TESTS(T(letters_are_bundled), T(a_value_is_attached_or_follows),
	  T(no_negates_in_both_directions), T(an_optional_value_falls_back),
	  T(a_list_keeps_every_use), T(operands_mix_with_options_until_two_dashes),
	  T(a_command_ends_the_options), T(mistakes_are_explained))
