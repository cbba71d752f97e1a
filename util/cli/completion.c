// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/completion.h"

#include "base/text.h"

static void offer_values(const struct option *option, const char *word, struct buf *out)
{
	const char *argument = option->argument ?: "";

	buf__puts(out, option->values		 ? "words\n" :
		       streq(argument, "events") ? "events\n" :
		       streq(argument, "dir")	 ? "directories\n" :
						   "files\n");
	for (const char *const *value = option->values; value && *value; value++)
		if (**value && starts_with(*value, word))
			buf__printf(out, "%s\n", *value);
}

static void offer_attached_values(const struct arguments *before, const char *word, struct buf *out)
{
	const char *equals = strchr(word, '=');
	AUTO_FREE char *name = xstrndup(word + 2, equals - word - 2);
	struct option_use use;

	if (failed(arguments__find_long(before, name, &use)))
		buf__puts(out, "words\n");
	else
		offer_values(use.option, equals + 1, out);
}

static void offer(const char *prefix, const char *name, const char *help, const char *word,
		  struct buf *out)
{
	AUTO_FREE char *candidate = xasprintf("%s%s", prefix, name);

	if (starts_with(candidate, word))
		buf__printf(out, "%s\t%s\n", candidate, help);
}

static void offer_options(const struct arguments *before, const char *word, struct buf *out)
{
	buf__puts(out, "words\n");
	vec__for_each(row, &before->options) {
		const struct option *option = *row;

		if (!option->name || option->refusal)
			continue;
		offer("--", option->name, option->help, word, out);
		/* Negations would double the list, so they wait until "--no" is typed. */
		if (starts_with(word, "--no") && !option->argument &&
		    !starts_with(option->name, "no-"))
			offer("--no-", option->name, "turn that off", word, out);
	}
}

static void offer_subcommands(const struct command *command, const char *word, struct buf *out)
{
	buf__puts(out, "words\n");
	for (; command->name; command++)
		offer("", command->name, command->summary, word, out);
}

void completion__describe(const struct syntax *syntax, const struct arguments *before,
			  const char *word, struct buf *out)
{
	const struct option *awaiting = before->awaits_value;
	bool is_option = *word == '-' && !before->options_ended;

	if (awaiting && !(awaiting->fallback && is_option))
		offer_values(awaiting, word, out);
	else if (is_option && word[1] == '-' && strchr(word, '='))
		offer_attached_values(before, word, out);
	else if (is_option)
		offer_options(before, word, out);
	else if (syntax->subcommands)
		offer_subcommands(syntax->subcommands, word, out);
	else if (syntax->operands == OPERANDS_ARE_COMMAND && before->options_ended)
		buf__printf(out, "command %zu\n", before->operands);
	else
		buf__puts(out, "files\n");
}
