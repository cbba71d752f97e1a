// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/help.h"

#include "base/text.h"

#define HELP_COLUMN 30

static void describe_option(const struct option *option, struct buf *out)
{
	AUTO_ARENA struct arena arena = {};
	size_t start = out->len;

	if (option->letter)
		buf__printf(out, "    -%c%s", option->letter, option->name ? ", " : "");
	else
		buf__fill(out, ' ', 8);
	if (option->name)
		buf__printf(out, "--%s", option->name);
	if (option->argument)
		buf__printf(out,
			    option->attached ? "[=<%s>]" :
			    option->fallback ? " [<%s>]" :
					       " <%s>",
			    option__argument(option, &arena));
	if (out->len - start + 2 > HELP_COLUMN) {
		buf__putc(out, '\n');
		start = out->len;
	}
	buf__fill(out, ' ', HELP_COLUMN - (out->len - start));
	buf__printf(out, "%s\n", option->help);
}

static void describe_subcommands(const struct command *command, const char *name, struct buf *out)
{
	buf__puts(out, "The commands are:\n");
	for (; command->name; command++)
		buf__printf(out, "   %-15s %s\n", command->name, command->summary);
	if (*name)
		buf__printf(out, "\n'kperf help %s COMMAND' lists a command's options.\n", name);
	else
		buf__puts(
			out,
			"\n'kperf help COMMAND' lists a command's options, and 'man kperf-COMMAND' explains it.\n");
}

void help__describe(const struct syntax *syntax, const char *name, struct buf *out)
{
	AUTO_VEC option_vec options = {};
	const char *lead = "Usage:";

	for (const char *form = syntax->usage, *end; *form; form = end + !!*end, lead = "   or:") {
		end = strchrnul(form, '\n');
		buf__printf(out, "%s %.*s\n", lead, (int)(end - form), form);
	}
	buf__putc(out, '\n');
	options__flatten(syntax->options, &options);
	vec__for_each(option, &options)
		if ((*option)->help)
			describe_option(*option, out);
	if (syntax->subcommands) {
		buf__puts(out, options.len ? "\n" : "");
		describe_subcommands(syntax->subcommands, name, out);
	}
}

static void dump_option(const struct option *option, const char *command, struct buf *out)
{
	const char *kind = option->refusal ? "refused" : "option";

	if (option->letter)
		buf__printf(out, "%s\t%s\t-%c\n", command, kind, option->letter);
	if (option->name)
		buf__printf(out, "%s\t%s\t--%s\n", command, kind, option->name);
	if (option->key)
		buf__printf(out, "%s\tsetting\t%s\n", command, option->key);
	for (const char *const *value = option->values;
	     option->help && option->type == OPTION_ENUM && *value; value++)
		if (**value)
			buf__printf(out, "%s\tvalue\t%s\n", command, *value);
}

void help__dump(const struct syntax *syntax, const char *name, struct buf *out)
{
	AUTO_FREE char *command = xasprintf("kperf%s%s", *name ? " " : "", name);
	AUTO_VEC option_vec options = {};

	options__flatten(syntax->options, &options);
	vec__for_each(option, &options)
		dump_option(*option, command, out);
	for (const struct command *sub = syntax->subcommands; sub && sub->name; sub++)
		buf__printf(out, "%s\tcommand\t%s\n", command, sub->name);
}
