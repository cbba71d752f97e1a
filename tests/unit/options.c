// SPDX-License-Identifier: GPL-2.0-or-later
/* Command lines parse as perf's do, over the defaults of ~/.perfconfig. */
#include "unit.h"

#include "cli/command.h"

static struct parsed {
	bool all, raw, no_cache;
	unsigned int verbose;
	u64 frequency;
	const char *output, *list;
	string_vec events;
	enum {
		PLAIN,
		JSON,
		HTML
	} format;
	bool wide, output_given;
	struct global_options globals;
	const char *args[16];
} got;

static struct error *parse_as(int operands, const char *settings, const char *line)
{
	static char words[200];
	char *rest = memcpy(words, line, strlen(line) + 1);
	AUTO_FREE char *text = xstrdup(settings);
	const struct option options[] = {
		OPT_FLAG('a', "all", &got.all, "", .key = "t.all"),
		OPT_GROUP(OPT_FLAG('R', "raw", &got.raw, "", .key = "t.raw", .text_only = true),
			  OPT_GROUP(OPT_FLAG('N', "no-cache", &got.no_cache, "", .key = "t.cache",
					     .key_inverted = true))),
		OPT_COUNT('v', "verbose", &got.verbose, ""),
		OPT_NUMBER('F', "rate", &got.frequency, "n", "", .key = "t.rate"),
		OPT_STRING('o', "output", &got.output, "file", "", .given = &got.output_given,
			   .key = "t.output"),
		OPT_STRING('l', "list", &got.list, "glob", "", .fallback = "*"),
		OPT_LIST('e', "event", &got.events, "event", "", .key = "t.event"),
		OPT_ENUM(0, "format", &got.format, VALUES("", "json", "html"), "",
			 .replaces_text = true),
		OPT_SETTING(ENUM, "t.width", &got.wide, .values = VALUES("narrow", "wide")),
		{},
	};

	vec__free(&got.events);
	config__free(&got.globals.config);
	got = (struct parsed){ .globals.config.is_loaded = true };
	TRY(config__parse(&got.globals.config, text, "rc"));
	for (const char **arg = got.args; rest; arg++)
		*arg = strsep(&rest, " ");
	return command__parse(&(struct invocation){ "test", got.args, .globals = &got.globals },
			      SYNTAX("test", options, .operands = operands));
}

static struct error *parse_with(const char *settings, const char *line)
{
	return parse_as(OPERANDS_ANYWHERE, settings, line);
}

static struct error *parse(const char *line)
{
	return parse_with("", line);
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
	assert_ok(parse_as(OPERANDS_ARE_COMMAND, "", "-a ls -R --"));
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
	assert_error(parse_as(OPERANDS_NONE, "", "stray"), "'stray'");
}

TEST(an_enumeration_stores_the_index)
{
	assert_ok(parse("--format json --format=html"));
	assert_int_equal(got.format, HTML);
	assert_error(parse("--format jsno"),
		     "option --format takes json or html, not 'jsno'; did you mean 'json'?");
	assert_error(parse("--format="), "not ''");
	assert_error(parse("--format"), "needs a value: <json|html>");
}

TEST(a_text_option_does_not_go_with_a_format)
{
	assert_error(parse("-R --format json"),
		     "--raw is for the text report, not for --format json");
	assert_error(parse("--format html --no-raw"), "--raw is for the text report");
	assert_ok(parse_with("t.raw=true\nt.all=true", "--format json"));
	assert_true(got.all && !got.raw);
}

TEST(settings_give_defaults)
{
	assert_ok(parse_with("[t]\nall\nrate=5\nrate=7\noutput=x\ncache=off\nwidth=wide\nother=?",
			     "--"));
	assert_true(got.all && got.no_cache && got.wide);
	assert_int_equal(got.frequency, 7);
	assert_string_equal(got.output, "x");
	assert_false(got.output_given);
}

TEST(the_command_line_overrides_settings)
{
	assert_ok(
		parse_with("[t]\nall=1\nrate=bad\noutput=x\nevent=one", "--no-all -F2 -oy -e two"));
	assert_false(got.all);
	assert_int_equal(got.frequency, 2);
	assert_string_equal(got.output, "y");
	assert_true(got.output_given);
	assert_int_equal(got.events.len, 1);
	assert_string_equal(got.events.items[0], "two");
}

TEST(booleans_are_spelled_as_in_perf)
{
	const char *const lines[] = { "t.all=False", "t.all=TRUE", "t.all=no", "t.all=yes",
				      "t.all=off",   "t.all=on",   "t.all=0",  "t.all=2",
				      "t.all=",	     "t.all" };

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		assert_ok(parse_with(lines[i], "--"));
		assert_int_equal(got.all, i % 2);
	}
}

TEST(a_bad_setting_names_file_key_and_cause)
{
	assert_error(parse_with("t.rate=x", "--"), "rc:1: bad t.rate: it takes a whole number");
	assert_error(parse_with("t.width=x", "--"), "bad t.width: it takes narrow or wide");
}

RUN_TESTS(T(letters_are_bundled), T(a_value_is_attached_or_follows),
	  T(no_negates_in_both_directions), T(an_optional_value_falls_back),
	  T(a_list_keeps_every_use), T(operands_mix_with_options_until_two_dashes),
	  T(a_command_ends_the_options), T(mistakes_are_explained),
	  T(an_enumeration_stores_the_index), T(a_text_option_does_not_go_with_a_format),
	  T(settings_give_defaults), T(the_command_line_overrides_settings),
	  T(booleans_are_spelled_as_in_perf), T(a_bad_setting_names_file_key_and_cause))
